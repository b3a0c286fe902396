//! How an agent holds itself, and what floats over its head. The glyph follows the status at once, wherever the agent is.

use bevy::prelude::*;

use super::{
    Step,
    art::Icon,
    avatars::Avatar,
    hand::Lifted,
    moments::Moments,
    places::{Errand, Place, station_for},
    walking::Walk,
};
use crate::model::{Activity, Breaker, StationKind, Status};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, strike.in_set(Step::Pose));
}

#[derive(Component, Debug, Clone, Copy, PartialEq, Default)]
pub struct Bearing {
    pub pose: Pose,
    pub glyph: Option<Icon>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Pose {
    /// Not on the floor: yet to come in, or without a process.
    #[default]
    Absent,
    Stand(Facing),
    Walk(Facing),
    Carry(Facing),
    Stretch,
    Sit,
    Type,
    Think,
    Slump,
    Sleep,
    SitAndCheer,
    Lounge,
    Wave,
    Use,
    Drink,
    Cheer,
    Read,
    Dangle,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Facing {
    Down,
    Up,
    Left,
    Right,
}

impl Pose {
    /// The column of `cast.png` at this many seconds.
    pub fn column(self, seconds: f32) -> u32 {
        let turned = |facing| match facing {
            Facing::Down => 0,
            Facing::Up => 4,
            Facing::Left | Facing::Right => 8,
        };
        let (first, frames, per_second) = match self {
            Self::Absent => (0, 1, 0.0),
            Self::Stand(facing) => (turned(facing), 1, 0.0),
            Self::Walk(facing) => (turned(facing), 4, 10.0),
            Self::Carry(facing) => (29 + turned(facing), 4, 10.0),
            Self::Stretch => (if seconds % 6.0 < 1.5 { 44 } else { 0 }, 1, 0.0),
            Self::Sit => (if seconds % 4.0 > 3.85 { 45 } else { 12 }, 1, 0.0),
            Self::Type => (13, 2, 6.0),
            Self::Think => (15, 1, 0.0),
            Self::Slump => (16, 1, 0.0),
            Self::Sleep => (41, 2, 0.7),
            Self::SitAndCheer => (47, 2, 5.0),
            Self::Lounge => (46, 1, 0.0),
            Self::Wave => (17, 2, 4.0),
            Self::Use => (19, 2, 3.0),
            Self::Drink => (21, 2, 0.8),
            Self::Cheer => (23, 2, 5.0),
            Self::Read => (25, 2, 0.8),
            Self::Dangle => (27, 2, 5.0),
        };
        first + (seconds * per_second) as u32 % frames
    }

    pub fn is_mirrored(self) -> bool {
        matches!(self, Self::Stand(Facing::Left) | Self::Walk(Facing::Left) | Self::Carry(Facing::Left))
    }
}

fn strike(
    time: Res<Time>,
    moments: Res<Moments>,
    mut avatars: Query<(&Avatar, &Errand, &Walk, Has<Lifted>, &mut Bearing)>,
) {
    let now = time.elapsed_secs();
    for (avatar, errand, walk, is_lifted, mut bearing) in &mut avatars {
        // Those who are at work go on with it.
        let cheers =
            moments.landed(now).is_some_and(|author| avatar.status == Status::Idle || Some(&avatar.id) == author)
                && avatar.status != Status::NeedsYou;
        let pose = match (errand.place, avatar.status) {
            _ if is_lifted => Pose::Dangle,
            _ if !avatar.is_here(now) => Pose::Absent,
            (place, _) if walk.is_moving() && (errand.is_arriving || place == Place::Exit) => Pose::Carry(walk.facing),
            _ if walk.is_moving() => Pose::Walk(walk.facing),
            _ if !walk.has_arrived() => Pose::Stand(walk.facing),
            (_, Status::NeedsYou) => Pose::Wave,
            (Place::Desk, _) if cheers => Pose::SitAndCheer,
            (Place::Station(StationKind::Sofa), _) => Pose::Lounge,
            _ if cheers => Pose::Cheer,
            (Place::Station(StationKind::Lounge), _) => Pose::Stretch,
            (Place::Station(kind), status) if station_for(status) == Some(kind) => match kind {
                StationKind::Library => Pose::Read,
                StationKind::Coffee => Pose::Drink,
                _ => Pose::Use,
            },
            (Place::Station(_) | Place::Exit, _) => Pose::Stand(Facing::Down),
            (_, Status::Working(Activity::Thinking | Activity::Delegating | Activity::Compacting)) => Pose::Think,
            (_, Status::Working(_)) => Pose::Type,
            (_, Status::Waiting) => Pose::Sleep,
            (_, Status::Paused | Status::Fault) => Pose::Slump,
            _ => Pose::Sit,
        };
        let glyph = match avatar.status {
            _ if is_lifted => None,
            Status::Exited => Some(Icon::WARNING),
            Status::Working(_) if errand.place == Place::Station(StationKind::Meeting) => Some(Icon::TALKING),
            _ if pose == Pose::Absent => None,
            Status::Paused if avatar.breaker == Breaker::Stopped => Some(Icon::STOPPED),
            Status::Idle => avatar.awaits_review.then_some(Icon::FINISHED),
            status => Icon::of(status),
        };
        bearing.set_if_neq(Bearing { pose, glyph });
    }
}
