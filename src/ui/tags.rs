//! Name tags. Each says who it is and what it is doing, and none covers another.

use bevy::math;
use bevy_egui::egui::{
    Align, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, TextFormat, Vec2, pos2,
    text::{LayoutJob, TextWrapping},
    vec2,
};

use super::theme;
use crate::{
    model::{Activity, AgentId, Breaker, Status, text},
    sim::{
        Spot,
        avatars::Avatar,
        camera::View,
        poses::{Bearing, Pose},
    },
};

pub type Person<'a> = (&'a Avatar, &'a Spot, &'a Bearing);

/// Where a person is on the screen, in points.
pub struct Figure<'a> {
    pub avatar: &'a Avatar,
    pub body: Rect,
    pub tag: Option<Rect>,
}

/// Turns art pixels on the floor into points on the screen, and back.
#[derive(Clone, Copy)]
pub struct Lens<'a> {
    pub view: &'a View,
    pub pixels_per_point: f32,
}

impl Lens<'_> {
    /// Points to an art pixel.
    pub fn unit(self) -> f32 {
        self.view.zoom() / self.pixels_per_point
    }

    pub fn point(self, spot: math::Vec2) -> Pos2 {
        let pixel = self.view.to_screen(spot) / self.pixels_per_point;
        pos2(pixel.x, pixel.y)
    }
}

/// Paints the tags, and returns everyone in view, the frontmost last.
pub fn paint<'a>(
    painter: &Painter,
    lens: Lens,
    people: impl Iterator<Item = Person<'a>>,
    selected: &[AgentId],
) -> Vec<Figure<'a>> {
    let (unit, area) = (lens.unit(), painter.clip_rect());
    let is_shown = |(_, spot, bearing): &Person| {
        (bearing.pose != Pose::Absent || bearing.glyph.is_some())
            && area.expand(16.0 * unit).contains(lens.point(***spot))
    };
    let mut people: Vec<_> = people.filter(is_shown).collect();
    // It is a passer-by whose tag gives way, and never one who needs the human.
    people.sort_by_key(|(avatar, spot, bearing)| {
        let is_passing = matches!(bearing.pose, Pose::Walk(_) | Pose::Carry(_));
        (
            is_passing,
            avatar.status != Status::NeedsYou,
            !selected.contains(&avatar.id),
            **spot != Spot::of(avatar.seat),
            &avatar.id,
        )
    });
    let (mut figures, mut tags) = (Vec::<Figure>::new(), Vec::new());
    // A tag gives way to a glyph too, unless there is no room for both.
    let glyph = |(_, spot, bearing): &Person| {
        bearing
            .glyph
            .map(|_| Rect::from_center_size(lens.point(***spot) - vec2(0.0, 36.0 * unit), Vec2::splat(16.0 * unit)))
    };
    tags.extend(people.iter().filter(|_| unit >= 2.0).filter_map(glyph));
    for (avatar, spot, _) in people {
        let (feet, is_selected) = (lens.point(**spot), selected.contains(&avatar.id));
        // A sitter's tag is on the front of its desk.
        let drop = if *spot == Spot::of(avatar.seat) { 11.0 } else { 1.0 };
        let body = Rect::from_min_max(feet - vec2(9.0, 28.0) * unit, feet + vec2(9.0, drop) * unit);
        let (ink, paper) =
            if avatar.status == Status::NeedsYou { (theme::WELL, theme::HONEY) } else { (theme::TEXT, theme::BAR) };
        let galley = painter.layout_job(words(avatar, ink, unit));
        let size = (galley.size() + vec2(if unit < 2.0 { 4.0 } else { 8.0 }, 2.0)).round();
        let wanted = Rect::from_min_size((pos2(feet.x - size.x / 2.0, body.bottom())).round(), size);
        // Seen from far above there is no room for every name.
        let may_go_without = unit < 1.0 && !is_selected && avatar.status != Status::NeedsYou;
        let tag = place(wanted, area, &tags, may_go_without);
        tags.extend(tag);
        if let Some(tag) = tag {
            if (tag.center() - wanted.center()).length() > size.y {
                painter.line_segment([tag.center(), wanted.center_top()], Stroke::new(1.5, paper));
            }
            let edge = Stroke::new(1.0, if is_selected { theme::HONEY } else { theme::WELL });
            painter.rect(tag, 2.0, paper, edge, StrokeKind::Inside);
            painter.galley(pos2(tag.center().x.round(), tag.top() + 1.0), galley, ink);
        }
        figures.push(Figure { avatar, body, tag });
    }
    figures.sort_by(|one, other| one.body.top().total_cmp(&other.body.top()));
    figures
}

fn words(avatar: &Avatar, ink: Color32, unit: f32) -> LayoutJob {
    let size = (8.0 + 1.75 * unit).round().min(16.0);
    let mut job = LayoutJob { halign: Align::Center, wrap: TextWrapping::no_max_width(), ..LayoutJob::default() };
    job.append(
        &text::line(&avatar.name, if unit < 2.0 { 10 } else { 16 }),
        0.0,
        TextFormat::simple(theme::bold(size - 1.0), ink),
    );
    let (word, colour) = match (avatar.status, avatar.breaker) {
        _ if avatar.has_left => ("leaving", theme::FAINT),
        (Status::NeedsYou, _) => ("needs you", ink),
        (Status::Exited, _) => ("down", theme::BAD),
        (_, Breaker::Steering) => ("looping?", theme::HONEY),
        (_, Breaker::Constrained) => ("restricted", theme::BAD),
        (_, Breaker::Stopped) => ("stopped", theme::BAD),
        (Status::Waiting, _) => ("API limit", theme::CALM),
        (Status::Working(Activity::Shell), _) => ("in a shell", theme::GOOD),
        (Status::Working(Activity::Mcp), _) => ("using a tool", theme::GOOD),
        (Status::Idle, _) if avatar.awaits_review => ("to review", theme::HONEY),
        (status, _) => (status.label(), theme::of_status(status)),
    };
    if unit >= 2.0 {
        job.append(
            &format!("\n{word}"),
            0.0,
            TextFormat {
                line_height: Some(size - 1.0),
                ..TextFormat::simple(FontId::proportional(size - 2.0), colour)
            },
        );
    }
    job
}

/// The nearest place to the wanted one that is free.
fn place(wanted: Rect, area: Rect, others: &[Rect], may_go_without: bool) -> Option<Rect> {
    let blocker = |tag: &Rect| others.iter().copied().find(|other| other.intersects(tag.shrink(0.5)));
    let inside = |tag: Rect| tag.translate((area.min - tag.min).max(Vec2::ZERO) + (area.max - tag.max).min(Vec2::ZERO));
    let mut tag = inside(wanted);
    let Some(other) = blocker(&tag) else { return Some(tag) };
    if may_go_without {
        return None;
    }
    let steps = [
        vec2(other.right() - tag.left(), 0.0),
        vec2(other.left() - tag.right(), 0.0),
        vec2(0.0, other.bottom() - tag.top()),
    ];
    let aside = steps
        .into_iter()
        .filter(|step| blocker(&tag.translate(*step)).is_none() && area.contains_rect(tag.translate(*step)));
    if let Some(step) = aside.min_by(|one, other| one.length().total_cmp(&other.length())) {
        return Some(tag.translate(step));
    }
    let is_low = wanted.center().y > area.center().y;
    while let Some(other) = blocker(&tag) {
        tag = tag.translate(vec2(0.0, if is_low { other.top() - tag.bottom() } else { other.bottom() - tag.top() }));
    }
    Some(tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_on_one_spot_gets_tags_that_do_not_overlap() {
        let area = Rect::from_min_size(Pos2::ZERO, vec2(800.0, 600.0));
        let mut random = fastrand::Rng::with_seed(1);
        let mut tags = Vec::new();
        for _ in 0..20 {
            let wanted = Rect::from_min_size(pos2(760.0 + random.f32() * 30.0, 560.0).round(), vec2(60.0, 24.0));
            let tag = place(wanted, area, &tags, false).unwrap();
            assert!(area.contains_rect(tag) && tags.iter().all(|other: &Rect| !other.intersects(tag.shrink(0.5))));
            tags.push(tag);
        }
    }
}
