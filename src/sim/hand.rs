//! Whoever the user has picked up dangles from the pointer, and walks on from where it is put down.

use bevy::prelude::*;

use super::{
    Spot, Step,
    avatars::Avatar,
    extras::{Candidate, Extra},
    places::Choosing,
    walking::{Walk, Ways},
};
use crate::model::AgentId;

/// From the pointer, which holds the collar, down to the feet.
const DROP: Vec2 = vec2(0.0, 18.0);
const SIDE_BY_SIDE: f32 = 11.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<Hand>().add_systems(Update, carry.in_set(Step::Decide).before(Choosing));
}

#[derive(Resource, Default)]
pub struct Hand {
    pub agents: Vec<AgentId>,
    pub candidate: Option<Candidate>,
    /// The pointer, in art pixels.
    pub at: Vec2,
}

#[derive(Component)]
pub struct Lifted;

fn carry(
    mut commands: Commands,
    (hand, ways): (Res<Hand>, Res<Ways>),
    mut people: Query<(Entity, AnyOf<(&Avatar, &Extra)>, &mut Spot, &mut Walk, Has<Lifted>)>,
) {
    for (entity, who, mut spot, mut walk, was_lifted) in &mut people {
        let place = match who {
            (Some(avatar), _) => hand.agents.iter().position(|id| *id == avatar.id),
            (_, Some(Extra::Candidate(candidate))) => (hand.candidate.as_ref() == Some(candidate)).then_some(0),
            _ => None,
        };
        match place {
            Some(place) => {
                (**spot, walk.is_on_floor) = (hand.at + DROP + Vec2::X * SIDE_BY_SIDE * place as f32, false);
                commands.entity(entity).insert(Lifted);
            }
            None if was_lifted => {
                // One that was only clicked has hardly moved, and goes back to its own tile.
                let is_near = Spot::of(walk.held()).distance(**spot) < 24.0;
                let (goal, landing) = (walk.goal(), if is_near { None } else { ways.nearest(spot.tile()) });
                let tile = landing.unwrap_or(walk.held());
                walk.put(tile, &mut spot);
                walk.go_to(goal, false);
                commands.entity(entity).remove::<Lifted>();
            }
            None => {}
        }
    }
}
