//! Paths round the furniture, and walking along them.

use std::collections::{HashSet, VecDeque};

use bevy::prelude::*;
use pathfinding::prelude::astar;

use super::{Spot, Step, art::Facing};
use crate::model::{FloorPlan, Tile};

const PIXELS_PER_SECOND: f32 = 104.0;
/// A turn costs a little, so that people walk along corridors and not in stairs.
const STEP_COST: u32 = 4;
const TURN_COST: u32 = 1;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, walk.in_set(Step::Move));
}

#[derive(Component)]
pub struct Walk {
    goal: Tile,
    /// The tiles still to reach, of which the first is being walked to.
    path: VecDeque<Tile>,
    facing: Facing,
}

impl Walk {
    pub fn at(tile: Tile) -> Self {
        Self { goal: tile, path: VecDeque::new(), facing: Facing::Down }
    }

    pub fn goal(&self) -> Tile {
        self.goal
    }

    pub fn has_arrived(&self) -> bool {
        self.path.is_empty()
    }

    /// Nothing, once it has arrived.
    pub fn facing(&self) -> Option<Facing> {
        (!self.has_arrived()).then_some(self.facing)
    }

    pub fn go_to(&mut self, goal: Tile, plan: &FloorPlan) {
        if goal != self.goal {
            let from = self.path.front().copied().unwrap_or(self.goal);
            // Where a map leaves no way, walking through the furniture is better than standing in the wrong place.
            (self.path, self.goal) = (path(plan, from, goal).unwrap_or_else(|| vec![goal]).into(), goal);
        }
    }
}

/// Includes both ends, and crosses nobody else's chair.
pub fn path(plan: &FloorPlan, from: Tile, to: Tile) -> Option<Vec<Tile>> {
    let chairs: HashSet<_> = plan.seats.iter().map(|seat| seat.tile).filter(|tile| *tile != to).collect();
    let steps = |&(Tile(x, y), heading): &(Tile, (i32, i32))| {
        let step =
            move |(dx, dy)| ((Tile(x + dx, y + dy), (dx, dy)), STEP_COST + TURN_COST * u32::from(heading != (dx, dy)));
        [(1, 0), (-1, 0), (0, 1), (0, -1)]
            .map(step)
            .into_iter()
            .filter(|((tile, _), _)| plan.is_walkable(*tile) && !chairs.contains(tile))
    };
    let estimate = |(Tile(x, y), _): &(Tile, _)| (x.abs_diff(to.0) + y.abs_diff(to.1)) * STEP_COST;
    let (nodes, _) = astar(&(from, (0, 0)), steps, estimate, |(tile, _)| *tile == to)?;
    Some(nodes.into_iter().map(|(tile, _)| tile).collect())
}

fn walk(time: Res<Time>, mut walkers: Query<(&mut Walk, &mut Spot)>) {
    for (mut walk, mut spot) in &mut walkers {
        let mut reach = PIXELS_PER_SECOND * time.delta_secs();
        while let Some(target) = walk.path.front().map(|tile| Spot::of(*tile)) {
            let gap = *target - **spot;
            walk.facing = match gap {
                Vec2::ZERO => walk.facing,
                _ if gap.x.abs() > gap.y.abs() => [Facing::Left, Facing::Right][usize::from(gap.x > 0.0)],
                _ => [Facing::Up, Facing::Down][usize::from(gap.y > 0.0)],
            };
            if gap.length() > reach {
                **spot += gap.normalize() * reach;
                break;
            }
            (*spot, reach) = (target, reach - gap.length());
            walk.path.pop_front();
        }
    }
}
