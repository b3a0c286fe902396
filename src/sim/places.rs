//! Where an agent's status sends it. No two are sent to one tile.

use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    Fold, Motion, Pace, Spot, Step,
    avatars::{Avatar, Roster},
    hand::Lifted,
    walking::Walk,
};
use crate::model::{Activity, Breaker, StationKind, Status, Tile};

/// A tool call shorter than this shows only as a glyph at the desk, so that nobody jitters.
const SET_OFF_SECONDS: f32 = 1.0;
/// An agent stays at a station for this long after the call, in case the next is of the same kind.
const LINGER_SECONDS: f32 = 1.5;
/// In tiles. From further away the call would be over before its agent arrived.
const FURTHEST_STATION: u32 = 36;
const FURTHEST_STROLL: u32 = 18;
/// An idle agent sits for at least this long, and at most twice as long, between two strolls.
const SIT_SECONDS: f32 = 20.0;
/// In a hurried replay an agent sits for about this long between two errands, or the desks would always be empty.
const HURRIED_SIT_SECONDS: f32 = 9.0;
const STROLL_SECONDS: f32 = 12.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, choose.in_set(Step::Decide).in_set(Choosing).after(Roster));
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Choosing;

#[derive(Component)]
pub struct Errand {
    pub place: Place,
    /// It is still carrying its things in.
    pub is_arriving: bool,
    /// It is put in its place, and does not walk there.
    is_unseen: bool,
    /// When it last did anything but sit idle.
    stirred_at: f32,
    /// When it was last on its way.
    pub(super) walked_at: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    Desk,
    Station(StationKind),
    /// It was dismissed.
    Exit,
}

impl Errand {
    pub(super) fn arriving() -> Self {
        Self { place: Place::Desk, is_arriving: true, is_unseen: false, stirred_at: 0.0, walked_at: 0.0 }
    }

    pub(super) fn settled(now: f32) -> Self {
        Self {
            place: Place::Desk,
            is_arriving: false,
            is_unseen: true,
            stirred_at: now,
            walked_at: now - HURRIED_SIT_SECONDS,
        }
    }
}

fn choose(
    (fold, time, motion, pace): (Res<Fold>, Res<Time>, Res<Motion>, Res<Pace>),
    mut avatars: Query<(&Avatar, &mut Errand, &mut Walk, &mut Spot), Without<Lifted>>,
    others: Query<&Walk, Or<(Without<Avatar>, With<Lifted>)>>,
) {
    let (now, plan) = (time.elapsed_secs(), &fold.plan);
    let mut taken: HashSet<Tile> = avatars.iter().map(|(_, _, walk, _)| walk).chain(&others).map(Walk::goal).collect();
    // The one who has waited longest is at the head of the queue, and all move up when it leaves.
    let mut queue: Vec<_> =
        avatars.iter().map(|(avatar, ..)| avatar).filter(|it| it.status == Status::NeedsYou).collect();
    queue.sort_by_key(|avatar| (avatar.since, &avatar.id));
    let queue: Vec<_> =
        queue.into_iter().map(|avatar| avatar.id.clone()).zip(plan.stations(StationKind::Human)).collect();

    for (avatar, mut errand, mut walk, mut spot) in avatars.iter_mut().filter(|(avatar, ..)| now >= avatar.enters_at) {
        errand.is_arriving &= walk.goal() == plan.door() || !walk.has_arrived();
        if avatar.status != Status::Idle || avatar.is_in_meeting || errand.is_arriving {
            errand.stirred_at = now;
        }
        if !walk.has_arrived() && errand.place != Place::Station(StationKind::Lounge) {
            errand.walked_at = now;
        }
        let wanted = wanted(avatar, &mut errand, now, *motion, *pace);
        let goal = match wanted {
            Place::Desk => None,
            Place::Exit => Some(plan.door()),
            Place::Station(StationKind::Human) if avatar.status == Status::NeedsYou => {
                queue.iter().find(|(id, _)| *id == avatar.id).map(|(_, tile)| *tile)
            }
            Place::Station(_) if wanted == errand.place => Some(walk.goal()),
            Place::Station(kind) => {
                let free = plan.stations(kind).filter(|tile| !taken.contains(tile));
                let chosen = if kind == StationKind::Lounge {
                    let near: Vec<_> = free.filter(|tile| tile.distance(avatar.seat) <= FURTHEST_STROLL).collect();
                    near.get((scatter(avatar, errand.stirred_at) * near.len() as f32) as usize).copied()
                } else {
                    let is_near = |tile: &Tile| {
                        matches!(kind, StationKind::Sofa | StationKind::Meeting)
                            || tile.distance(walk.goal()) <= FURTHEST_STATION
                    };
                    // A free neighbour leaves room for both names.
                    let is_crowded = |tile: &Tile| tile.neighbours().iter().any(|it| taken.contains(it));
                    free.filter(is_near).min_by_key(|tile| tile.distance(walk.goal()) + 4 * u32::from(is_crowded(tile)))
                };
                chosen.inspect(|tile| _ = taken.insert(*tile))
            }
        };
        // When a station is full, the glyph at the desk tells the same.
        errand.place = if goal.is_some() { wanted } else { Place::Desk };
        let goal = goal.unwrap_or(avatar.seat);
        walk.is_on_floor = avatar.is_here(now);
        if std::mem::take(&mut errand.is_unseen) || *motion == Motion::Reduced || !walk.is_on_floor {
            // The sign of one that has ended stands on its chair, and a restart puts it back there.
            walk.put(goal, &mut spot);
        } else {
            walk.go_to(goal, errand.place == Place::Station(StationKind::Lounge));
        }
    }
}

fn wanted(avatar: &Avatar, errand: &mut Errand, now: f32, motion: Motion, pace: Pace) -> Place {
    let held = if pace == Pace::Real { now - avatar.status_since } else { f32::MAX };
    let has_sat = now - errand.walked_at > HURRIED_SIT_SECONDS * (0.5 + scatter(avatar, errand.walked_at));
    let is_lingering = matches!(errand.place, Place::Station(kind) if station_is_for_work(kind));
    match (avatar.status, station_for(avatar.status)) {
        _ if avatar.has_left => Place::Exit,
        (Status::NeedsYou, _) if held >= SET_OFF_SECONDS => Place::Station(StationKind::Human),
        // The tape goes round the desk, and the agent stays inside it.
        _ if avatar.breaker >= Breaker::Constrained => Place::Desk,
        (Status::Paused, _) if avatar.is_paused => Place::Station(StationKind::Sofa),
        (Status::Idle | Status::Working(Activity::Thinking | Activity::Mcp), _) if avatar.is_in_meeting => {
            Place::Station(StationKind::Meeting)
        }
        (Status::Idle, _)
            if motion == Motion::Full && !matches!(pace, Pace::Still(_)) && avatar.breaker == Breaker::Healthy =>
        {
            let (idle, sits_for) = (now - errand.stirred_at, SIT_SECONDS * (1.0 + scatter(avatar, errand.stirred_at)));
            if idle > sits_for + STROLL_SECONDS {
                errand.stirred_at = now;
            }
            if idle > sits_for { Place::Station(StationKind::Lounge) } else { Place::Desk }
        }
        (_, Some(kind)) if pace == Pace::Hurried && !has_sat && errand.place != Place::Station(kind) => Place::Desk,
        (_, Some(kind)) if held >= SET_OFF_SECONDS => Place::Station(kind),
        (_, Some(_)) if is_lingering => errand.place,
        (Status::Working(Activity::Thinking), _) if is_lingering && held < LINGER_SECONDS => errand.place,
        _ => Place::Desk,
    }
}

pub(super) fn station_for(status: Status) -> Option<StationKind> {
    match status {
        Status::Working(Activity::Reading) => Some(StationKind::Library),
        Status::Working(Activity::Shell) => Some(StationKind::Server),
        Status::Working(Activity::Web) => Some(StationKind::Web),
        Status::Working(Activity::Mcp) => Some(StationKind::Gadget),
        Status::Working(Activity::Compacting) => Some(StationKind::Coffee),
        _ => None,
    }
}

fn station_is_for_work(kind: StationKind) -> bool {
    Activity::ALL.iter().any(|activity| station_for(Status::Working(*activity)) == Some(kind))
}

/// From 0 to 1, and the same for the same events, so that a replay looks the same each time.
fn scatter(avatar: &Avatar, time: f32) -> f32 {
    fastrand::Rng::with_seed(u64::from(avatar.look) << 32 | time as u64).f32()
}
