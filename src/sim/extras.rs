//! Those on the floor who are no agents: the user's own figure, and the candidates in reception.

use bevy::prelude::*;

use super::{
    Fold, Motion, Spot, Step,
    art::HUMAN_LOOK,
    hand::Lifted,
    poses::{Bearing, Facing, Pose},
    walking::{Walk, Ways},
};
use crate::model::{FIRST_NAMES, StationKind, Tile};

pub fn plugin(app: &mut App) {
    app.init_resource::<Steering>().insert_resource(IsHiring(true));
    app.add_systems(
        Update,
        ((invite.run_if(resource_changed::<Fold>), steer).chain().in_set(Step::Decide), strike.in_set(Step::Pose)),
    );
}

#[derive(Component, Clone, PartialEq)]
pub enum Extra {
    Player,
    Candidate(Candidate),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub name: String,
    pub look: u32,
    /// It was dismissed, and would come back with its memory.
    pub is_former: bool,
}

impl Extra {
    pub fn look(&self) -> u32 {
        if let Self::Candidate(candidate) = self { candidate.look } else { HUMAN_LOOK }
    }
}

/// Nobody can be hired in the past, so reception is then empty.
#[derive(Resource, PartialEq)]
pub struct IsHiring(pub bool);

/// Where the user wants to walk.
#[derive(Resource, Default)]
pub struct Steering {
    pub goal: Option<Tile>,
    /// While a key is held, in columns and rows.
    pub heading: Option<(i32, i32)>,
    pub has_walked: bool,
}

fn invite(
    mut commands: Commands,
    (fold, is_hiring): (Res<Fold>, Res<IsHiring>),
    extras: Query<(Entity, &Extra, &Walk)>,
) {
    if fold.plan.stations.is_empty() {
        return;
    }
    let everyone = || fold.members.iter().map(|member| &member.agent).chain(&fold.alumni);
    let names = FIRST_NAMES.iter().filter(|name| everyone().all(|agent| !agent.name.eq_ignore_ascii_case(name)));
    let looks = everyone().map(|agent| agent.look).max().unwrap_or(0).min(u32::MAX / 2) + 1..;
    let fresh = names.zip(looks).map(|(name, look)| Candidate { name: (*name).to_owned(), look, is_former: false });
    let former = fold.alumni.last().filter(|agent| fold.find(&agent.name).is_err());
    let former = former.map(|agent| Candidate { name: agent.name.clone(), look: agent.look, is_former: true });
    let mut wanted: Vec<_> = former
        .into_iter()
        .chain(fresh)
        .map(Extra::Candidate)
        .zip(fold.plan.stations(StationKind::Candidate))
        .filter(|_| is_hiring.0)
        .collect();
    // Behind the human's desk, or else by the door.
    let home =
        fold.plan.stations(StationKind::HumanDesk).next().map_or(fold.plan.door().plus(0, 1), |desk| desk.plus(-2, 1));
    wanted.extend(extras.iter().all(|(_, extra, _)| *extra != Extra::Player).then_some((Extra::Player, home)));

    for (entity, extra, walk) in extras.iter().filter(|(_, extra, _)| **extra != Extra::Player) {
        match wanted.iter().position(|(it, tile)| it == extra && *tile == walk.goal()) {
            Some(index) => drop(wanted.swap_remove(index)),
            None => commands.entity(entity).despawn(),
        }
    }
    commands.spawn_batch(
        wanted
            .into_iter()
            .map(|(extra, tile)| (extra, Spot::of(tile), Walk::at(tile), Bearing::default()))
            .collect::<Vec<_>>(),
    );
}

fn steer(
    (mut steering, ways, motion): (ResMut<Steering>, Res<Ways>, Res<Motion>),
    mut extras: Query<(&Extra, &mut Walk, &mut Spot), Without<Lifted>>,
) {
    for (extra, mut walk, mut spot) in &mut extras {
        walk.is_on_floor = true;
        if *extra != Extra::Player {
            continue;
        }
        steering.has_walked |= steering.goal.is_some() || steering.heading.is_some();
        // Furniture may have been put where it stands.
        let refuge = (!ways.is_open(walk.goal())).then(|| walk.goal());
        let clicked = steering.goal.take().or(refuge).and_then(|goal| ways.nearest(goal));
        let is_nearly_there = Spot::of(walk.held()).distance(**spot) < 4.0;
        let stepped =
            steering.heading.filter(|_| is_nearly_there).map(|(columns, rows)| walk.held().plus(columns, rows));
        match (stepped.filter(|tile| ways.is_open(*tile)), clicked) {
            (None, Some(goal)) if *motion == Motion::Reduced => walk.put(goal, &mut spot),
            (Some(goal), _) | (_, Some(goal)) => walk.go_to(goal, false),
            _ => {}
        }
    }
}

fn strike(mut extras: Query<(&Walk, Has<Lifted>, &mut Bearing), With<Extra>>) {
    for (walk, is_lifted, mut bearing) in &mut extras {
        bearing.pose = match walk.is_moving() {
            _ if is_lifted => Pose::Dangle,
            true => Pose::Walk(walk.facing),
            false if walk.facing == Facing::Down => Pose::Stretch,
            false => Pose::Stand(walk.facing),
        };
    }
}
