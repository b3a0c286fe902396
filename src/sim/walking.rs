//! Paths round the furniture, and walking along them. Each person holds one tile, so no two ever stop on the same.

use std::{collections::VecDeque, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use pathfinding::prelude::astar;

use super::{Fold, Spot, Step, poses::Facing};
use crate::model::{self, FloorPlan, TILE, Tile};

const PIXELS_PER_SECOND: f32 = 104.0;
const STROLLING: f32 = 0.45;
/// A longer way is hurried along, so that nobody lags far behind what it is really doing.
const LONGEST_SECONDS: f32 = 5.0;
/// How long one waits for the person ahead before squeezing past.
const PATIENCE_SECONDS: f32 = 0.3;
/// A turn costs a little, so that people walk along corridors and not in stairs.
const STEP_COST: u32 = 4;
const TURN_COST: u32 = 1;
const PERSON_COST: u32 = 24;
/// Many who set off at once do so over a few frames.
const PATHS_PER_FRAME: usize = 3;

pub fn plugin(app: &mut App) {
    app.init_resource::<Ways>().add_systems(Update, (survey, walk).chain().in_set(Step::Move));
}

#[derive(Resource, Default, Deref)]
pub struct Ways(model::Ways);

#[derive(Component)]
pub struct Walk {
    goal: Tile,
    /// The tile that it stands on, or that `leg` ends on.
    held: Tile,
    /// The tiles up to the one that it holds.
    leg: VecDeque<Tile>,
    /// Those after it. Nothing, until it is worked out.
    route: Option<VecDeque<Tile>>,
    pub facing: Facing,
    speed: f32,
    is_strolling: bool,
    waited: f32,
    /// One that is not holds no tile.
    pub is_on_floor: bool,
}

impl Walk {
    pub fn at(tile: Tile) -> Self {
        Self {
            goal: tile,
            held: tile,
            leg: VecDeque::new(),
            route: None,
            facing: Facing::Down,
            speed: PIXELS_PER_SECOND,
            is_strolling: false,
            waited: 0.0,
            is_on_floor: false,
        }
    }

    pub fn goal(&self) -> Tile {
        self.goal
    }

    pub fn held(&self) -> Tile {
        self.held
    }

    pub fn has_arrived(&self) -> bool {
        self.held == self.goal && self.leg.is_empty()
    }

    pub fn is_moving(&self) -> bool {
        !self.leg.is_empty()
    }

    pub fn go_to(&mut self, goal: Tile, is_strolling: bool) {
        if goal != self.goal {
            (self.goal, self.route, self.is_strolling) = (goal, None, is_strolling);
        }
    }

    pub fn put(&mut self, tile: Tile, spot: &mut Mut<Spot>) {
        *self = Self { is_on_floor: self.is_on_floor, facing: self.facing, ..Self::at(tile) };
        spot.set_if_neq(Spot::of(tile));
    }

    fn next(&self) -> Option<Tile> {
        self.route.as_ref()?.front().copied()
    }
}

/// The tiles after `from`. It ends on a chair or a sofa if `to` is one, and crosses none.
pub fn path(ways: &model::Ways, from: Tile, to: Tile, is_stood_on: impl Fn(Tile) -> bool) -> Option<Vec<Tile>> {
    let steps = |&(tile, heading): &(Tile, usize)| {
        let cost =
            |way, next| STEP_COST + TURN_COST * u32::from(way != heading) + PERSON_COST * u32::from(is_stood_on(next));
        let open = tile.neighbours().into_iter().enumerate().filter(|(_, next)| *next == to || ways.is_open(*next));
        open.map(|(way, next)| ((next, way), cost(way, next))).collect::<Vec<_>>()
    };
    let (nodes, _) =
        astar(&(from, 4), steps, |(tile, _)| tile.distance(to) * (STEP_COST + 1), |(tile, _)| *tile == to)?;
    Some(nodes.into_iter().skip(1).map(|(tile, _)| tile).collect())
}

fn survey(fold: Res<Fold>, mut seen: Local<Arc<FloorPlan>>, mut ways: ResMut<Ways>, mut walkers: Query<&mut Walk>) {
    if super::is_new_plan(&mut seen, &fold) {
        ways.0 = model::Ways::of(&fold.plan);
        walkers.iter_mut().for_each(|mut walk| walk.route = None);
    }
}

/// What the holder of a tile is about to do.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Stays,
    Leaves(Option<Tile>),
}

fn walk(time: Res<Time>, ways: Res<Ways>, mut walkers: Query<(&mut Walk, &mut Spot)>) {
    if walkers.iter().all(|(walk, _)| walk.has_arrived()) {
        return;
    }
    let holder = |walk: &Walk| if walk.held == walk.goal { Holder::Stays } else { Holder::Leaves(walk.next()) };
    let mut held: HashMap<_, _> =
        walkers.iter().filter(|(walk, _)| walk.is_on_floor).map(|(walk, _)| (walk.held, holder(walk))).collect();
    let mut paths = 0;
    for (mut walk, mut spot) in walkers.iter_mut().filter(|(walk, _)| walk.is_on_floor && !walk.has_arrived()) {
        let mut seconds = time.delta_secs();
        loop {
            seconds = stride(&mut walk, &mut spot, seconds);
            if walk.is_moving() || walk.held == walk.goal || (walk.route.is_none() && paths == PATHS_PER_FRAME) {
                break;
            }
            if walk.route.is_none() {
                paths += 1;
                let route = path(&ways, walk.held, walk.goal, |tile| held.get(&tile) == Some(&Holder::Stays));
                // Where furniture has just closed the way, walking through it is better than standing in the wrong place.
                let route = route.unwrap_or_else(|| vec![walk.goal]);
                let hurried = (route.len() as f32 * TILE as f32 / LONGEST_SECONDS).max(PIXELS_PER_SECOND);
                walk.speed = if walk.is_strolling { PIXELS_PER_SECOND * STROLLING } else { hurried };
                walk.route = Some(route.into());
            }
            let Some(steps) = steps_to_take(&walk, &held) else {
                walk.waited += seconds;
                break;
            };
            held.remove(&walk.held);
            let leg: VecDeque<_> = walk.route.iter_mut().flat_map(|route| route.drain(..steps)).collect();
            (walk.held, walk.leg, walk.waited) = (leg[steps - 1], leg, 0.0);
            held.insert(walk.held, holder(&walk));
        }
    }
}

/// Up to the first tile that nobody holds: one, or more to get past someone who will not make way.
fn steps_to_take(walk: &Walk, held: &HashMap<Tile, Holder>) -> Option<usize> {
    let route = walk.route.as_ref()?;
    let ahead = held.get(route.front()?);
    let is_stuck = walk.waited > PATIENCE_SECONDS;
    let is_blocked =
        is_stuck || matches!(ahead, Some(Holder::Stays)) || ahead == Some(&Holder::Leaves(Some(walk.held)));
    match route.iter().position(|tile| !held.contains_key(tile)) {
        Some(free) => (free == 0 || is_blocked).then_some(free + 1),
        // Two who change places each wait for the other's tile.
        None => (is_stuck && held.get(&walk.goal) != Some(&Holder::Stays)).then_some(route.len()),
    }
}

/// Returns the time that is left when the leg is walked.
fn stride(walk: &mut Walk, spot: &mut Spot, seconds: f32) -> f32 {
    let mut reach = walk.speed * seconds;
    while let Some(target) = walk.leg.front().map(|tile| Spot::of(*tile)) {
        let gap = *target - **spot;
        walk.facing = match gap {
            Vec2::ZERO => walk.facing,
            _ if gap.x.abs() > gap.y.abs() => [Facing::Left, Facing::Right][usize::from(gap.x > 0.0)],
            _ => [Facing::Up, Facing::Down][usize::from(gap.y > 0.0)],
        };
        if gap.length() > reach {
            **spot += gap.normalize() * reach;
            return 0.0;
        }
        (*spot, reach) = (target, reach - gap.length());
        walk.leg.pop_front();
    }
    reach / walk.speed
}
