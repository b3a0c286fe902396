//! The floor: a picture of the fold. It moves only because an event said so.
//!
//! [`logic`] needs no window and is tested with stepped time. [`picture`] draws what it decided.

pub mod art;
pub mod avatars;
pub mod camera;
pub mod envelopes;
mod floor;
mod sprites;
pub mod walking;

use bevy::prelude::*;

use crate::model::{self, AgentId, Office, TILE, Tile};

/// The fold. Whoever feeds the simulation applies each event here and then writes it as [`Happened`].
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Fold(pub Office);

#[derive(Message)]
pub struct Happened(pub model::Event);

#[derive(Resource, Default)]
pub struct Selection(pub Option<AgentId>);

/// Where something touches the floor, in art pixels from the top left.
#[derive(Component, Debug, Clone, Copy, PartialEq, Deref, DerefMut)]
pub struct Spot(pub Vec2);

impl Spot {
    /// Feet stand on the middle of a tile's bottom edge.
    pub fn of(Tile(x, y): Tile) -> Self {
        Self(Vec2::new(x as f32 + 0.5, y as f32 + 1.0) * TILE as f32)
    }

    /// On whole art pixels, and in front of whatever stands further north. `layer` orders things on one line.
    fn translation(self, lift: Vec2, layer: f32) -> Vec3 {
        let at = self.round();
        Vec3::new(at.x + lift.x, lift.y - at.y, 10.0 + at.y * 0.1 + layer * 0.01)
    }
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Receive,
    Decide,
    Move,
    Draw,
}

pub fn logic(app: &mut App) {
    app.init_resource::<Fold>().init_resource::<Selection>().add_message::<Happened>();
    app.configure_sets(Update, (Step::Receive, Step::Decide, Step::Move, Step::Draw).chain());
    app.add_plugins((avatars::plugin, walking::plugin, envelopes::plugin));
}

pub fn picture(app: &mut App) {
    app.init_resource::<art::Art>().add_plugins((floor::plugin, sprites::plugin, camera::plugin));
}
