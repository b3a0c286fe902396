//! One entity for each agent: when it comes in and goes out, and what the fold says of it.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    Fold, Happened, Motion, Pace, Spot, Step,
    places::{Errand, Place},
    poses::Bearing,
    walking::Walk,
};
use crate::model::{AgentId, Breaker, Change, Member, Office, Pending, Stage, Status, Tile, Timestamp};

const DOOR_GAP_SECONDS: f32 = 0.45;
/// Whoever would wait longer than this at the door is at its desk at once.
const DOOR_PATIENCE_SECONDS: f32 = 6.0;
/// Those whose process began this long before the window opened are in their places already.
const NEWCOMER_SECONDS: i64 = 10;

/// In a hurried replay, how long a status is shown once its agent has stopped walking.
const HURRIED_SECONDS: f32 = 1.4;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (admit, follow_fold).chain().in_set(Step::Decide).in_set(Roster));
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Roster;

/// A copy of what the fold has, since one who walks out is off the roster.
#[derive(Component)]
pub struct Avatar {
    pub id: AgentId,
    pub name: String,
    pub look: u32,
    pub seat: Tile,
    pub status: Status,
    pub since: Timestamp,
    pub breaker: Breaker,
    pub is_paused: bool,
    pub subagents: usize,
    /// Its finished work waits for the human.
    pub awaits_review: bool,
    pub is_in_meeting: bool,
    /// What waits for its turn to end.
    pub pending: Option<Pending>,
    pub blind_spot: Option<&'static str>,
    pub has_left: bool,
    /// On the simulation's clock, as is `enters_at`.
    pub(super) status_since: f32,
    pub(super) enters_at: f32,
}

impl Avatar {
    /// It has come through the door, and has a process.
    pub fn is_here(&self, now: f32) -> bool {
        now >= self.enters_at && !matches!(self.status, Status::Exited | Status::Stopped)
    }
}

fn admit(
    mut commands: Commands,
    mut events: MessageReader<Happened>,
    mut door_free_at: Local<f32>,
    (fold, time, motion, pace): (Res<Fold>, Res<Time>, Res<Motion>, Res<Pace>),
    avatars: Query<(Entity, &Avatar)>,
) {
    let snapshot = events.read().filter(|it| matches!(it.0.change, Change::Snapshot { .. })).last().map(|it| it.0.at);
    if !fold.is_changed() {
        return;
    }
    let now = time.elapsed_secs();
    let mut known = HashSet::new();
    for (entity, avatar) in &avatars {
        // What led from the last state to a snapshot was not seen, so nobody walks from one to the other.
        if snapshot.is_some() { commands.entity(entity).despawn() } else { _ = known.insert(&avatar.id) }
    }
    for member in fold.members.iter().filter(|member| !known.contains(&member.agent.id)) {
        let is_new =
            |at: Timestamp| member.process.is_some_and(|it| at.as_second() - it.started.as_second() < NEWCOMER_SECONDS);
        let walks_in = snapshot.is_none_or(|at| *pace == Pace::Real && is_new(at))
            && *door_free_at - now < DOOR_PATIENCE_SECONDS
            && *motion == Motion::Full;
        let (seat, enters_at) = (seat_of(&fold, member), if walks_in { door_free_at.max(now) } else { now });
        if walks_in {
            *door_free_at = enters_at + DOOR_GAP_SECONDS;
        }
        let avatar = Avatar {
            id: member.agent.id.clone(),
            name: String::new(),
            look: member.agent.look,
            seat,
            status: member.status,
            since: member.since,
            breaker: member.breaker,
            is_paused: false,
            subagents: 0,
            awaits_review: false,
            is_in_meeting: false,
            pending: None,
            blind_spot: None,
            has_left: false,
            status_since: if walks_in { now } else { f32::MIN },
            enters_at,
        };
        let (tile, errand) =
            if walks_in { (fold.plan.door(), Errand::arriving()) } else { (seat, Errand::settled(now)) };
        commands.spawn((avatar, errand, Spot::of(tile), Walk::at(tile), Bearing::default()));
    }
}

fn follow_fold(
    mut commands: Commands,
    (fold, time, pace): (Res<Fold>, Res<Time>, Res<Pace>),
    mut avatars: Query<(Entity, &mut Avatar, &Errand, &Walk)>,
) {
    for (entity, _, errand, walk) in &avatars {
        if errand.place == Place::Exit && walk.has_arrived() {
            commands.entity(entity).despawn();
        }
    }
    if !fold.is_changed() && !pace.is_changed() && *pace != Pace::Hurried {
        return;
    }
    let members: HashMap<_, _> = fold.members.iter().map(|it| (&it.agent.id, it)).collect();
    let seats = fold.plan.seat_tiles();
    let authors: HashSet<_> =
        fold.reviews().filter(|(_, work)| Stage::needs_human(work.stage)).map(|(_, work)| &work.author).collect();
    for (_, mut avatar, errand, _) in &mut avatars {
        let Some(member) = members.get(&avatar.id) else {
            // One that had no process has nothing to carry out.
            avatar.status =
                if matches!(avatar.status, Status::Exited | Status::Stopped) { Status::Stopped } else { Status::Idle };
            (avatar.has_left, avatar.subagents, avatar.awaits_review) = (true, 0, false);
            continue;
        };
        let is_routine = |status| matches!(status, Status::Idle | Status::Working(_));
        let is_busy = time.elapsed_secs() - avatar.status_since.max(errand.walked_at) < HURRIED_SECONDS;
        let is_put_off = *pace == Pace::Hurried
            && is_busy
            && is_routine(member.status)
            && (is_routine(avatar.status) || avatar.status == Status::NeedsYou);
        if member.status != avatar.status && !is_put_off {
            (avatar.status, avatar.status_since) = (member.status, time.elapsed_secs());
        }
        avatar.name.clone_from(&member.agent.name);
        avatar.seat =
            member.agent.seat.as_ref().and_then(|seat| seats.get(seat).copied()).unwrap_or_else(|| fold.plan.door());
        (avatar.look, avatar.since, avatar.subagents) = (member.agent.look, member.since, member.subagents);
        (avatar.breaker, avatar.is_paused, avatar.has_left) = (member.breaker, member.paused, false);
        avatar.blind_spot = fold.blind_spot(&member.agent);
        avatar.awaits_review = authors.contains(&avatar.id);
        avatar.is_in_meeting = fold.meeting.as_ref().is_some_and(|meeting| meeting.agents.contains(&avatar.id));
        avatar.pending = member.pending.last().copied().filter(|what| member.mid_turn || *what != Pending::Role);
    }
}

pub(super) fn seat_of(fold: &Office, member: &Member) -> Tile {
    member.agent.seat.as_ref().and_then(|seat| fold.plan.seat(seat)).map_or_else(|| fold.plan.door(), |seat| seat.tile)
}
