//! The whiteboard mirrors the ledger: a card for each task, which slides to its column.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{Fold, Motion, Step};
use crate::model::{Lane, Office, Prop, TaskId};

/// In art pixels, as `docs/art.md` has them.
pub const CARD: Vec2 = vec2(5.0, 4.0);
const FIRST_CARD: Vec2 = vec2(4.0, 8.0);
const PITCH: Vec2 = vec2(6.0, 5.0);
const LANE_WIDTH: f32 = 18.0;
const ACROSS: usize = 3;
const IN_A_LANE: usize = 12;
const PIXELS_PER_SECOND: f32 = 30.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (pin.run_if(resource_changed::<Fold>).in_set(Step::Decide), slide.in_set(Step::Move)));
}

#[derive(Component)]
pub struct Card {
    pub task: TaskId,
    pub lane: Lane,
    /// It is blocked, or stuck.
    pub is_held_up: bool,
    /// Its top left corner on the floor, in art pixels.
    pub at: Vec2,
    target: Vec2,
}

pub fn board(fold: &Office) -> Option<&Prop> {
    fold.plan.props.iter().find(|prop| prop.sprite == "whiteboard")
}

fn pin(mut commands: Commands, fold: Res<Fold>, mut cards: Query<(Entity, &mut Card)>) {
    let mut wanted = HashMap::new();
    if let Some(board) = board(&fold) {
        let corner = ivec2(board.x, board.y - board.height).as_vec2() + FIRST_CARD;
        for (column, &lane) in Lane::ALL.iter().enumerate() {
            let tasks: Vec<_> = fold.tasks.iter().filter(|task| task.lane() == Some(lane)).collect();
            // What is next to be done, and what was done last.
            let skipped = if lane == Lane::Done { tasks.len().saturating_sub(IN_A_LANE) } else { 0 };
            for (index, task) in tasks.into_iter().skip(skipped).take(IN_A_LANE).enumerate() {
                let slot = vec2((index % ACROSS) as f32, (index / ACROSS) as f32) * PITCH;
                wanted.insert(task.id, (lane, task.is_held_up(), corner + slot + Vec2::X * LANE_WIDTH * column as f32));
            }
        }
    }
    for (entity, mut card) in &mut cards {
        match wanted.remove(&card.task) {
            Some(place) => (card.lane, card.is_held_up, card.target) = place,
            None => commands.entity(entity).despawn(),
        }
    }
    for (task, (lane, is_held_up, target)) in wanted {
        commands.spawn(Card { task, lane, is_held_up, at: target, target });
    }
}

fn slide(time: Res<Time>, motion: Res<Motion>, mut cards: Query<&mut Card>) {
    for mut card in cards.iter_mut().filter(|card| card.at != card.target) {
        let reach = if *motion == Motion::Full { PIXELS_PER_SECOND * time.delta_secs() } else { f32::MAX };
        card.at = card.at.move_towards(card.target, reach);
    }
}
