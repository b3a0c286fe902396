//! What lies over the floor: name tags, faults, and the pointer's panning, zooming and selecting.

use bevy::math;
use bevy_egui::egui::{
    self, CursorIcon, Event, FontId, Key, MouseWheelUnit, Rect, Response, Sense, Ui, Vec2, pos2, text::LayoutJob, vec2,
};

use super::{Shared, theme, widgets};
use crate::{
    model::{Member, Status, TILE},
    sim::{Spot, art::Pose, avatars::Avatar, camera::View},
};

/// Of a touchpad's travel, for one step of zoom.
const POINTS_PER_STEP: f32 = 60.0;

pub fn show<'a>(
    ui: &mut Ui,
    shared: &mut Shared,
    view: &mut View,
    usual_size: Vec2,
    avatars: impl Iterator<Item = (&'a Avatar, &'a Spot, &'a Pose)>,
) {
    let (area, scale) = (ui.available_rect_before_wrap(), ui.pixels_per_point());
    view.area = math::Rect::from_corners(physical(area.min.to_vec2(), scale), physical(area.max.to_vec2(), scale));
    view.usual_size = physical(usual_size, scale);
    let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);

    // Seated first, so that it is a passer-by whose tag gives way.
    let mut people: Vec<_> =
        avatars.filter(|(avatar, _, pose)| **pose != Pose::Absent || avatar.status == Status::Exited).collect();
    people.sort_by_key(|(avatar, _, pose)| (!pose.is_seated(), &avatar.id));
    let (painter, unit) = (ui.painter_at(area), view.zoom() / scale);
    let (mut tags, mut pointed) = (Vec::<Rect>::new(), None);
    for (avatar, spot, pose) in people {
        let feet = view.to_screen(**spot) / scale;
        let feet = pos2(feet.x, feet.y);
        if !area.expand(48.0 * unit).contains(feet) {
            continue;
        }
        let is_selected = shared.selected.as_ref() == Some(&avatar.id);
        let (ink, paper) = if is_selected { (theme::WELL, theme::HONEY) } else { (theme::TEXT, theme::BAR) };
        let font = FontId::proportional((8.0 + 1.5 * unit).min(15.0));
        let mut job = LayoutJob::simple_singleline(avatar.name.clone(), font, ink);
        job.wrap = egui::text::TextWrapping::truncate_at_width(3.0 * TILE as f32 * unit - 8.0);
        let name = painter.layout_job(job);
        let drop = if pose.is_seated() || *pose == Pose::Absent { 10.0 } else { 1.0 };
        let mut tag =
            Rect::from_center_size(feet + vec2(0.0, drop * unit + name.size().y / 2.0), name.size() + vec2(8.0, 2.0));
        while let Some(other) = tags.iter().find(|other| other.intersects(tag)) {
            tag = tag.translate(vec2(0.0, other.bottom() + 1.0 - tag.top()));
        }
        tags.push(tag);
        painter.rect_filled(tag, 3.0, paper);
        painter.galley(tag.min + vec2(4.0, 1.0), name, ink);

        let body = Rect::from_min_max(feet - vec2(9.0, 28.0) * unit, feet + vec2(9.0, drop) * unit);
        if response.hover_pos().is_some_and(|pointer| body.contains(pointer) || tag.contains(pointer)) {
            pointed = Some(avatar.id.clone());
        }
    }
    if pointed.is_some() {
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    }
    if response.clicked() {
        *shared.selected = pointed;
    }
    steer(ui, &response, view);
    warn(ui, shared, area);
}

fn physical(points: Vec2, scale: f32) -> math::Vec2 {
    math::vec2(points.x, points.y) * scale
}

fn steer(ui: &Ui, floor: &Response, view: &mut View) {
    let scale = ui.pixels_per_point();
    if floor.dragged() {
        view.pan(physical(floor.drag_delta(), scale));
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }
    if let Some(pointer) = floor.hover_pos() {
        let steps = wheel_steps(ui, POINTS_PER_STEP).clamp(-1, 1);
        if steps != 0 {
            view.zoom_by(steps, physical(pointer.to_vec2(), scale));
        }
    }
    // Keys meant for a terminal or a text box never move the camera.
    if ui.memory(|memory| memory.focused().is_none()) {
        ui.input(|input| {
            let axis = |less, more| f32::from(input.key_down(less)) - f32::from(input.key_down(more));
            let push = vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown));
            if push != Vec2::ZERO {
                view.pan(physical(push * 600.0 * input.stable_dt.min(0.1), scale));
            }
            let keys = [(Key::Plus, 1), (Key::Equals, 1), (Key::Minus, -1)];
            for (_, steps) in keys.into_iter().filter(|(key, _)| input.key_pressed(*key) && !input.modifiers.command) {
                view.zoom_by(steps, view.area.center());
            }
            view.is_steered &= !input.key_pressed(Key::Home);
        });
    }
}

/// This frame's whole steps of the wheel, upward. A touchpad's fractions are carried over to the next.
pub fn wheel_steps(ui: &Ui, points_per_step: f32) -> i32 {
    let turned = |event: &Event| match event {
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => delta.y / points_per_step,
        Event::MouseWheel { delta, .. } => delta.y,
        _ => 0.0,
    };
    let turned: f32 = ui.input(|input| input.events.iter().map(turned).sum());
    ui.data_mut(|data| {
        let carried = data.get_temp_mut_or_default::<f32>("wheel".into());
        let steps = (*carried + turned).trunc();
        *carried += turned - steps;
        steps as i32
    })
}

fn warn(ui: &mut Ui, shared: &mut Shared, area: Rect) {
    let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(12.0)));
    for (about, problem) in shared.office.faults.iter().take(3) {
        widgets::problem(ui, &format!("Fault in {about}: {problem}"));
    }
    let is_down = |it: &&Member| {
        matches!(it.status, Status::Exited | Status::Fault) && shared.selected.as_ref() != Some(&it.agent.id)
    };
    // Without a manager nothing happens, so that must not hide in the roster.
    if let Some(manager) = shared.office.manager().filter(is_down) {
        widgets::problem(ui, &format!("{}, the manager, is down: {}", manager.agent.name, manager.detail));
    }
    if let Some(error) = shared.session.error.clone() {
        widgets::card(ui, theme::ALARM, |ui| {
            widgets::prose(ui, &error);
            if ui.button("OK").clicked() {
                shared.session.error = None;
            }
        });
    }
}
