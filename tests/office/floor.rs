//! The floor's logic, with no window and with stepped time.

use std::{collections::HashSet, sync::Arc, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use hivefloor::{
    hive::{building::Extent, map},
    model::{
        self, Act, Activity, AgentId, Breaker, Change, FloorPlan, Lane, MessageId, Party, StationKind, Status, Tag,
        TaskId, Timestamp, Ways,
    },
    sim::{
        self, Fold, Happened, Motion, Spot,
        art::Icon,
        avatars::Avatar,
        envelopes::{Flight, MOST_IN_FLIGHT},
        moments::Moments,
        poses::{Bearing, Pose},
        walking::{self, Walk},
        whiteboard::Card,
    },
};
use serde_json::json;

const STEPS_PER_SECOND: f32 = 20.0;

struct Floor(App);

fn plan(wings: usize) -> FloorPlan {
    map::load(None).unwrap().plan(Extent { is_full: true, wings })
}

fn id(n: usize) -> AgentId {
    format!("a{n}").parse().unwrap()
}

impl Floor {
    /// With idle agents `a1`, `a2`, … at the desks of those numbers, once they have come in.
    fn of(agents: usize) -> Self {
        let mut floor = Self::empty(agents / 8);
        (1..=agents).for_each(|n| floor.hire(n));
        floor.play(14.0);
        floor
    }

    fn empty(wings: usize) -> Self {
        let mut app = App::new();
        app.add_plugins((bevy::time::TimePlugin, sim::logic));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(1.0 / STEPS_PER_SECOND)));
        let mut floor = Self(app);
        floor.happen(Change::FloorChanged { plan: Arc::new(plan(wings)) });
        floor
    }

    fn hire(&mut self, n: usize) {
        let agent = json!({"id": id(n), "name": id(n), "seat": format!("desk-{n}"), "look": n, "cwd": "/"});
        self.happen(Change::Hired { agent: serde_json::from_value(agent).unwrap() });
        self.status(n, Status::Idle);
    }

    fn happen(&mut self, change: Change) {
        let at = Timestamp::UNIX_EPOCH + self.0.world().resource::<Time>().elapsed();
        let event = model::Event { at, change };
        self.0.world_mut().resource_mut::<Fold>().apply(&event);
        self.0.world_mut().write_message(Happened(event));
    }

    fn status(&mut self, n: usize, status: Status) {
        self.happen(Change::Status { agent: id(n), status, detail: String::new(), mid_turn: false });
    }

    fn mail(&mut self, from: usize, to: usize, tag: Option<Tag>) {
        let (mail, from) =
            (MessageId::at(Timestamp::UNIX_EPOCH, 0), if tag.is_some() { Party::Office } else { (&id(from)).into() });
        let message = model::Message::new(mail, from, (&id(to)).into(), Act::Request, "x".into(), String::new());
        self.happen(Change::Delivered { mail: model::Envelope { tag, ..message.envelope() } });
    }

    /// Returns where the first agent was and how it looked at each step.
    fn play(&mut self, seconds: f32) -> Vec<(Spot, Pose)> {
        let step = |_| {
            self.0.update();
            self.look_at(1).map(|(spot, bearing)| (spot, bearing.pose))
        };
        (0..(seconds * STEPS_PER_SECOND) as usize).filter_map(step).collect()
    }

    fn look_at(&mut self, n: usize) -> Option<(Spot, Bearing)> {
        let mut people = self.0.world_mut().query::<(&Avatar, &Spot, &Bearing)>();
        people.iter(self.0.world()).find(|(avatar, ..)| avatar.id == id(n)).map(|(_, spot, bearing)| (*spot, *bearing))
    }

    fn all<T: Component, R>(&mut self, read: impl Fn(&T, Option<&Spot>) -> R) -> Vec<R> {
        self.0
            .world_mut()
            .query::<(&T, Option<&Spot>)>()
            .iter(self.0.world())
            .map(|(it, spot)| read(it, spot))
            .collect()
    }

    fn plan(&self) -> Arc<FloorPlan> {
        self.0.world().resource::<Fold>().plan.clone()
    }

    /// What is at a spot: a station's kind, or nothing at a seat.
    fn station_at(&self, spot: Spot) -> Option<StationKind> {
        self.plan().stations.iter().find(|station| Spot::of(station.tile) == spot).map(|station| station.kind)
    }

    fn seat(&self, n: usize) -> Spot {
        Spot::of(self.plan().seats[n].tile)
    }
}

#[test]
fn every_seat_and_station_is_reached_from_the_door_round_the_furniture() {
    for plan in [map::load(None).unwrap().small, plan(25)] {
        let ways = Ways::of(&plan);
        let stations = plan.stations.iter().filter(|it| it.kind != StationKind::HumanDesk).map(|it| it.tile);
        for tile in plan.seats.iter().map(|seat| seat.tile).chain(stations) {
            let path = walking::path(&ways, plan.door(), tile, |_| false).unwrap_or_else(|| panic!("{tile}"));
            assert!(path.iter().all(|step| *step == tile || ways.is_open(*step)));
            assert!(path.windows(2).all(|step| step[0].distance(step[1]) == 1));
        }
        assert!(StationKind::ALL.iter().all(|kind| plan.stations(*kind).next().is_some()));
    }
}

#[test]
fn an_agent_carries_its_things_in_potters_without_looking_busy_and_carries_them_out() {
    let mut floor = Floor::empty(0);
    floor.hire(1);
    let (arrival, door) = (floor.play(8.0), Spot::of(floor.plan().door()));
    assert!(arrival[0].0 == door && matches!(arrival[10].1, Pose::Carry(_)));
    assert_eq!(arrival.last(), Some(&(floor.seat(1), Pose::Sit)));

    let idling = floor.play(200.0);
    assert!(idling.iter().all(|(_, pose)| matches!(pose, Pose::Sit | Pose::Walk(_) | Pose::Stand(_) | Pose::Stretch)));
    assert!(idling.iter().any(|(spot, _)| floor.station_at(*spot) == Some(StationKind::Lounge)));
    assert!(
        [arrival, idling].iter().all(|steps| steps.windows(2).all(|step| step[0].0.distance(*step[1].0) < 6.0)),
        "it never jumps"
    );

    floor.happen(Change::Dismissed { agent: id(1) });
    let leaving = floor.play(12.0);
    assert!(leaving.last().unwrap().0 == door && matches!(leaving[10].1, Pose::Carry(_)));
    assert!(floor.look_at(1).is_none());
}

#[test]
fn each_state_has_its_own_place_pose_and_glyph() {
    use {Activity::*, StationKind::*, Status::*};
    let mut floor = Floor::of(1);
    let mut glyphs = HashSet::new();
    for (status, station, pose) in [
        (Working(Editing), None, Pose::Type),
        (Working(Thinking), None, Pose::Think),
        (Working(Delegating), None, Pose::Think),
        (Working(Shell), Some(Server), Pose::Use),
        (Working(Mcp), Some(Gadget), Pose::Use),
        (Working(Compacting), Some(Coffee), Pose::Drink),
        (NeedsYou, Some(Human), Pose::Wave),
        (Working(Reading), Some(Library), Pose::Read),
        (Working(Activity::Web), Some(StationKind::Web), Pose::Use),
        (Waiting, None, Pose::Sleep),
        (Fault, None, Pose::Slump),
        (Paused, None, Pose::Slump),
        (Starting, None, Pose::Sit),
        (Idle, None, Pose::Sit),
        (Exited, None, Pose::Absent),
    ] {
        floor.status(1, status);
        floor.play(0.05);
        assert!(glyphs.insert(floor.look_at(1).unwrap().1.glyph), "{status:?} is told at once, by a glyph of its own");
        let (spot, shown) = *floor.play(8.0).last().unwrap();
        assert_eq!(
            (floor.station_at(spot), spot == floor.seat(1), shown),
            (station, station.is_none(), pose),
            "{status:?}"
        );
    }
    floor.status(1, Paused);
    floor.happen(Change::Paused { agent: id(1), paused: true });
    let (spot, pose) = *floor.play(8.0).last().unwrap();
    assert_eq!((floor.station_at(spot), pose), (Some(Sofa), Pose::Lounge));
    floor.happen(Change::Breaker { agent: id(1), level: Breaker::Stopped, cause: None });
    floor.play(8.0);
    assert_eq!(floor.look_at(1), Some((floor.seat(1), Bearing { pose: Pose::Slump, glyph: Some(Icon::STOPPED) })));
}

#[test]
fn short_calls_move_nobody() {
    let mut floor = Floor::of(1);
    for activity in [Activity::Shell, Activity::Reading, Activity::Web, Activity::Mcp].repeat(3) {
        floor.status(1, Status::Working(activity));
        assert!(floor.play(0.8).iter().all(|step| *step == (floor.seat(1), Pose::Type)));
    }
}

#[test]
fn those_who_need_the_human_queue_in_the_order_of_their_waiting() {
    let mut floor = Floor::of(6);
    let queue: Vec<_> = floor.plan().stations(StationKind::Human).map(Spot::of).collect();
    for n in [3, 1, 6, 2, 5] {
        floor.status(n, Status::NeedsYou);
        floor.play(0.1);
    }
    floor.play(8.0);
    assert_eq!([3, 1, 6, 2].map(|n| floor.look_at(n).unwrap().0), *queue);
    assert_eq!(floor.look_at(5).map(|(spot, bearing)| (spot, bearing.pose)), Some((floor.seat(5), Pose::Wave)));
    floor.status(3, Status::Idle);
    floor.play(8.0);
    assert_eq!([1, 6, 2, 5].map(|n| floor.look_at(n).unwrap().0), *queue);
}

#[test]
fn a_busy_crowd_never_stands_two_to_a_tile_and_all_get_home() {
    const AGENTS: usize = 40;
    let (mut floor, mut random) = (Floor::of(AGENTS), fastrand::Rng::with_seed(6));
    let statuses: Vec<_> =
        Activity::ALL.iter().copied().map(Status::Working).chain([Status::NeedsYou, Status::Idle]).collect();
    for _ in 0..1500 {
        if random.f32() < 0.4 {
            floor.status(random.usize(1..=AGENTS), *random.choice(&statuses).unwrap());
        }
        floor.0.update();
        let standing: Vec<_> = floor
            .all(|walk: &Walk, spot| spot.filter(|_| !walk.is_moving()).map(|spot| spot.tile()))
            .into_iter()
            .flatten()
            .collect();
        assert_eq!(standing.iter().collect::<HashSet<_>>().len(), standing.len());
    }
    (1..=AGENTS).for_each(|n| floor.status(n, Status::Working(Activity::Editing)));
    floor.play(12.0);
    (1..=AGENTS).for_each(|n| assert_eq!(floor.look_at(n).unwrap().0, floor.seat(n)));
}

#[test]
fn envelopes_fly_desk_to_desk_a_bounce_comes_back_and_a_burst_stays_legible() {
    let mut floor = Floor::of(15);
    let track = |floor: &mut Floor| {
        let step = |_| {
            floor.0.update();
            floor.all(|flight: &Flight, spot| (flight.icon(), *spot.unwrap())).pop()
        };
        (0..80).filter_map(step).collect::<Vec<_>>()
    };
    let is_at = |floor: &Floor, (_, spot): &(Icon, Spot), n| spot.distance(*floor.seat(n)) < 26.0;
    floor.mail(1, 4, None);
    let way = track(&mut floor);
    assert!(
        is_at(&floor, &way[0], 1)
            && is_at(&floor, way.last().unwrap(), 4)
            && way[0].0 == Icon::envelope(Act::Request, None)
    );
    floor.mail(0, 1, Some(Tag::Bounce));
    let way = track(&mut floor);
    assert!(
        is_at(&floor, &way[0], 1) && !is_at(&floor, &way[way.len() / 2], 1) && is_at(&floor, way.last().unwrap(), 1)
    );
    assert_eq!(way.last().unwrap().0, Icon::BOUNCE);

    (0..1000).for_each(|n| floor.mail(1 + n % 15, 1 + (n + 1) % 15, None));
    floor.play(0.1);
    let parcels = floor.all(|flight: &Flight, _| (flight.icon(), flight.letters));
    assert!(parcels.len() == 15 && parcels.iter().all(|(icon, _)| *icon == Icon::PARCEL));
    assert_eq!(parcels.iter().map(|(_, letters)| letters).sum::<usize>(), 1000);
    (0..1000).for_each(|n| floor.mail(1 + n % 15, 1 + n / 15 % 15, None));
    floor.play(0.1);
    assert_eq!(floor.all(|_: &Flight, _| ()).len(), MOST_IN_FLIGHT);
    assert!(floor.play(2.0).len() == 40 && track(&mut floor).is_empty());
}

#[test]
fn a_card_slides_across_the_whiteboard_and_a_landing_rings_the_bell() {
    let mut floor = Floor::of(1);
    let mut places = Vec::new();
    for (status, lane) in [("todo", Lane::Todo), ("doing", Lane::Doing), ("review", Lane::Review), ("done", Lane::Done)]
    {
        let task =
            json!({"id": "t1", "title": "x", "status": status, "assignee": null, "priority": 3, "blocked_by": []});
        floor.happen(Change::TaskChanged { task: serde_json::from_value(task).unwrap() });
        floor.play(1.0);
        let cards = floor.all(|card: &Card, _| (card.lane, card.at.x));
        assert_eq!((cards.len(), cards[0].0), (1, lane));
        places.push(cards[0].1);
    }
    assert!(places.windows(2).all(|pair| pair[1] - pair[0] == 18.0));

    let (onto, commit) = ("main".to_owned().try_into().unwrap(), "a".repeat(40).try_into().unwrap());
    floor.happen(Change::Committed { summary: String::new() });
    floor.happen(Change::Landed { task: TaskId(1), onto, commit });
    let moments = |floor: &Floor| {
        let (moments, now) = (floor.0.world().resource::<Moments>(), floor.0.world().resource::<Time>().elapsed_secs());
        (moments.is_stamping(now), moments.landed(now).is_some())
    };
    assert_eq!((floor.play(0.1)[0].1, moments(&floor)), (Pose::SitAndCheer, (true, true)));
    assert_eq!((floor.play(3.0).last().unwrap().1, moments(&floor)), (Pose::Sit, (false, false)));
}

#[test]
fn with_reduced_motion_nobody_walks_and_nothing_flies() {
    let mut floor = Floor::of(2);
    floor.0.insert_resource(Motion::Reduced);
    floor.status(1, Status::Working(Activity::Shell));
    floor.mail(1, 2, None);
    let steps = floor.play(1.5);
    assert!(
        steps.iter().all(|(_, pose)| matches!(pose, Pose::Type | Pose::Use)) && steps.last().unwrap().1 == Pose::Use
    );
    assert!(floor.all(|_: &Flight, _| ()).is_empty());
}
