//! Events that show for a moment: the archive stamps a commit, and the bell rings when work lands.

use bevy::prelude::*;

use super::{Fold, Happened, Step};
use crate::model::{AgentId, Change};

const STAMP_SECONDS: f32 = 0.35;
const CHEER_SECONDS: f32 = 2.5;

pub fn plugin(app: &mut App) {
    app.init_resource::<Moments>().add_systems(Update, note.in_set(Step::Decide));
}

/// Times are on the simulation's clock.
#[derive(Resource, Default)]
pub struct Moments {
    stamped_at: Option<f32>,
    /// With the work's author.
    landed: Option<(f32, Option<AgentId>)>,
}

impl Moments {
    pub fn is_stamping(&self, now: f32) -> bool {
        self.stamped_at.is_some_and(|at| now - at < STAMP_SECONDS)
    }

    /// While the bell rings: whose work it is.
    pub fn landed(&self, now: f32) -> Option<Option<&AgentId>> {
        self.landed.as_ref().filter(|(at, _)| now - at < CHEER_SECONDS).map(|(_, author)| author.as_ref())
    }
}

fn note(mut events: MessageReader<Happened>, (fold, time): (Res<Fold>, Res<Time>), mut moments: ResMut<Moments>) {
    let now = time.elapsed_secs();
    for Happened(event) in events.read() {
        match &event.change {
            // The stamp must lift between two commits to be seen coming down.
            Change::Committed { .. } if moments.stamped_at.is_none_or(|at| now - at > 2.0 * STAMP_SECONDS) => {
                moments.stamped_at = Some(now)
            }
            Change::Landed { task, .. } => {
                moments.landed = Some((now, fold.task(*task).and_then(|card| Some(card.work.as_ref()?.author.clone()))))
            }
            _ => {}
        }
    }
}
