//! One entity for each agent: when it comes and goes, where its status sends it, and what it does there.

use bevy::{platform::collections::HashSet, prelude::*};

use super::{Fold, Happened, Spot, Step, art::Pose, walking::Walk};
use crate::model::{Activity, AgentId, Change, Member, Office, StationKind, Status, Tile};

/// A tool call shorter than this shows only as a glyph at the desk, so that nobody jitters.
const SET_OFF_SECONDS: f32 = 1.0;
/// An agent stays at a station for this long after the call, in case the next is of the same kind.
const LINGER_SECONDS: f32 = 1.5;
const DOOR_GAP_SECONDS: f32 = 0.45;
/// However large the team, all have come through the door by then.
const ALL_IN_SECONDS: f32 = 8.0;
/// Those whose process began this long before the window opened are already at their desks.
const NEWCOMER_SECONDS: i64 = 10;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (admit, choose_places).chain().in_set(Step::Decide));
    app.add_systems(Update, strike_poses.after(Step::Move).before(Step::Draw));
}

#[derive(Component)]
pub struct Avatar {
    pub id: AgentId,
    /// Kept here, since one who walks out is off the roster.
    pub name: String,
    pub look: u32,
    pub status: Status,
    pub subagents: usize,
    /// On the simulation's clock, as is `enters_at`.
    status_since: f32,
    enters_at: f32,
    place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Place {
    Desk,
    Station(StationKind),
    /// It was dismissed.
    Exit,
}

fn admit(
    mut commands: Commands,
    mut events: MessageReader<Happened>,
    mut door_free_at: Local<f32>,
    (fold, time): (Res<Fold>, Res<Time>),
    avatars: Query<&Avatar>,
) {
    let snapshot = events.read().filter(|it| matches!(it.0.change, Change::Snapshot { .. })).last().map(|it| it.0.at);
    if !fold.is_changed() {
        return;
    }
    let known: HashSet<_> = avatars.iter().map(|avatar| &avatar.id).collect();
    let now = time.elapsed_secs();
    for member in fold.members.iter().filter(|member| !known.contains(&member.agent.id)) {
        let is_new = |at: crate::model::Timestamp| {
            member.process.is_some_and(|it| at.as_second() - it.started.as_second() < NEWCOMER_SECONDS)
        };
        let (tile, enters_at) = if snapshot.is_none_or(is_new) {
            let enters_at = door_free_at.max(now);
            *door_free_at = enters_at + DOOR_GAP_SECONDS.min(ALL_IN_SECONDS / fold.members.len() as f32);
            (door(&fold), enters_at)
        } else {
            (seat(&fold, member), now)
        };
        let (id, look, status) = (member.agent.id.clone(), member.agent.look, member.status);
        let avatar = Avatar {
            id,
            name: member.agent.name.clone(),
            look,
            status,
            subagents: 0,
            status_since: now,
            enters_at,
            place: Place::Desk,
        };
        commands.spawn((avatar, Spot::of(tile), Walk::at(tile), Pose::Absent));
    }
}

fn choose_places(
    mut commands: Commands,
    fold: Res<Fold>,
    time: Res<Time>,
    mut avatars: Query<(Entity, &mut Avatar, &mut Walk)>,
) {
    let now = time.elapsed_secs();
    let mut taken: HashSet<Tile> = avatars.iter().map(|(.., walk)| walk.goal()).collect();
    let members: bevy::platform::collections::HashMap<_, _> =
        fold.members.iter().map(|it| (&it.agent.id, it)).collect();
    for (entity, mut avatar, mut walk) in avatars.iter_mut().filter(|(_, avatar, _)| now >= avatar.enters_at) {
        let Some(member) = members.get(&avatar.id) else {
            walk.go_to(door(&fold), &fold.plan);
            (avatar.place, avatar.status) = (Place::Exit, Status::Idle);
            if walk.has_arrived() {
                commands.entity(entity).despawn();
            }
            continue;
        };
        if member.status != avatar.status {
            (avatar.status, avatar.status_since) = (member.status, now);
        }
        avatar.name.clone_from(&member.agent.name);
        (avatar.look, avatar.subagents) = (member.agent.look, member.subagents);

        let held = now - avatar.status_since;
        let wanted = match (station_for(member.status), avatar.place) {
            (Some(kind), _) if held >= SET_OFF_SECONDS => Place::Station(kind),
            (Some(_), place @ Place::Station(_)) => place,
            (None, place @ Place::Station(_))
                if member.status == Status::Working(Activity::Thinking) && held < LINGER_SECONDS =>
            {
                place
            }
            _ => Place::Desk,
        };
        let goal = match wanted {
            Place::Station(_) if wanted == avatar.place => Some(walk.goal()),
            Place::Station(kind) => fold.plan.stations(kind).find(|tile| taken.insert(*tile)),
            Place::Desk | Place::Exit => None,
        };
        // When a station is full, the glyph at the desk tells the same.
        avatar.place = if goal.is_some() { wanted } else { Place::Desk };
        walk.go_to(goal.unwrap_or_else(|| seat(&fold, member)), &fold.plan);
    }
}

fn strike_poses(time: Res<Time>, mut avatars: Query<(&Avatar, &mut Walk, &mut Spot, &mut Pose)>) {
    for (avatar, mut walk, mut spot, mut pose) in &mut avatars {
        let has_no_process = matches!(avatar.status, Status::Exited | Status::Stopped);
        if avatar.status == Status::Exited {
            // Its sign stands on its chair, and a restart puts it back there.
            (*spot, *walk) = (Spot::of(walk.goal()), Walk::at(walk.goal()));
        }
        pose.set_if_neq(match (walk.facing(), avatar.place, avatar.status) {
            _ if has_no_process || time.elapsed_secs() < avatar.enters_at => Pose::Absent,
            (Some(facing), ..) => Pose::Walk(facing),
            (_, Place::Station(kind), status) if station_for(status) == Some(kind) => match kind {
                StationKind::Human => Pose::Wave,
                StationKind::Library => Pose::Read,
                StationKind::Coffee => Pose::Drink,
                _ => Pose::Use,
            },
            (_, Place::Station(_) | Place::Exit, _) => Pose::Stand,
            (.., Status::Working(Activity::Thinking | Activity::Delegating | Activity::Compacting)) => Pose::Think,
            (.., Status::Working(_)) => Pose::Type,
            (.., Status::Waiting | Status::Paused | Status::Fault) => Pose::Slump,
            _ => Pose::Sit,
        });
    }
}

fn station_for(status: Status) -> Option<StationKind> {
    match status {
        Status::Working(Activity::Reading) => Some(StationKind::Library),
        Status::Working(Activity::Shell) => Some(StationKind::Server),
        Status::Working(Activity::Web) => Some(StationKind::Web),
        Status::Working(Activity::Mcp) => Some(StationKind::Gadget),
        Status::Working(Activity::Compacting) => Some(StationKind::Coffee),
        Status::NeedsYou => Some(StationKind::Human),
        _ => None,
    }
}

fn door(office: &Office) -> Tile {
    office.plan.stations(StationKind::Door).next().unwrap_or_default()
}

pub(super) fn seat(office: &Office, member: &Member) -> Tile {
    member.agent.seat.as_ref().and_then(|seat| office.plan.seat(seat)).map_or_else(|| door(office), |seat| seat.tile)
}
