//! Draws people, what floats around them, and what flies between them.

use bevy::{prelude::*, sprite::Anchor};

use super::{
    Selection, Spot, Step,
    art::{Art, Facing, Icon, Pose},
    avatars::Avatar,
    envelopes::Flight,
};
use crate::model::Status;

/// Added to the depth of what no furniture may hide.
const OVERHEAD: f32 = 500.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (dress, draw_people, draw_flights).chain().in_set(Step::Draw));
}

#[derive(Component, Clone, Copy)]
enum Part {
    Ring,
    Body,
    Intern,
    Bubble,
}

fn dress(
    mut commands: Commands,
    art: Res<Art>,
    people: Query<Entity, Added<Avatar>>,
    flights: Query<(Entity, &Flight), Added<Flight>>,
) {
    for entity in &people {
        commands.entity(entity).insert((Transform::default(), Visibility::default())).with_children(|parts| {
            for (part, sheet) in [
                (Part::Ring, &art.icons),
                (Part::Body, &art.cast),
                (Part::Intern, &art.icons),
                (Part::Bubble, &art.icons),
            ] {
                parts.spawn((part, sheet.sprite(0, 0), Anchor::BOTTOM_CENTER));
            }
        });
    }
    for (entity, flight) in &flights {
        commands.entity(entity).insert((art.icons.sprite(flight.icon.0, 0), Anchor::BOTTOM_CENTER));
    }
}

fn draw_people(
    (art, time, selection): (Res<Art>, Res<Time>, Res<Selection>),
    people: Query<(&Avatar, &Spot, &Pose)>,
    mut parts: Query<(&Part, &ChildOf, &mut Sprite, &mut Transform, &mut Visibility)>,
) {
    for (part, owner, mut sprite, mut transform, mut visibility) in &mut parts {
        let Ok((avatar, spot, &pose)) = people.get(owner.parent()) else { continue };
        // Offset by the look, so that a row of typists is not in step.
        let seconds = time.elapsed_secs_wrapped() + avatar.look as f32 * 0.37;
        let is_here = pose != Pose::Absent;
        let icon = |icon: Icon| art.icons.rect(icon.0, 0);
        let (rect, lift, depth) = match part {
            Part::Ring => {
                ((is_here && selection.0.as_ref() == Some(&avatar.id)).then(|| icon(Icon::RING)), vec2(0.0, -2.0), 0.06)
            }
            Part::Body => {
                (is_here.then(|| art.cast.rect(pose.column(seconds), art.cast_row(avatar.look))), Vec2::ZERO, 0.07)
            }
            Part::Intern => (
                (is_here && avatar.subagents > 0).then(|| icon(Icon::intern((seconds * 2.0) as u32))),
                vec2(14.0, 4.0),
                0.08,
            ),
            Part::Bubble if avatar.status == Status::Exited => (Some(icon(Icon::WARNING)), vec2(0.0, 4.0), 0.08),
            Part::Bubble => {
                let hop = if avatar.status == Status::NeedsYou { (seconds * 3.0).floor() % 2.0 * 2.0 } else { 0.0 };
                (Icon::of(avatar.status).filter(|_| is_here).map(icon), vec2(0.0, 27.0 + hop), OVERHEAD)
            }
        };
        visibility.set_if_neq(if rect.is_some() { Visibility::Inherited } else { Visibility::Hidden });
        if rect.is_some() {
            (sprite.rect, sprite.flip_x) = (rect, matches!((part, pose), (Part::Body, Pose::Walk(Facing::Left))));
            transform.translation = spot.translation(lift, 0.0) + Vec3::Z * depth;
        }
    }
}

fn draw_flights(mut flights: Query<(&Flight, &Spot, &mut Transform)>) {
    for (flight, spot, mut transform) in &mut flights {
        transform.translation = spot.translation(Vec2::Y * flight.height.round(), 0.0) + Vec3::Z * (OVERHEAD + 100.0);
    }
}
