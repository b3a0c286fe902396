//! The floor's logic, with no window and with stepped time.

use std::{sync::Arc, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use hivefloor::{
    hive::map::plan_for,
    model::{self, Act, Activity, Change, MessageId, Party, StationKind, Status, Timestamp},
    sim::{self, Fold, Happened, Spot, art::Pose, avatars::Avatar, envelopes::Flight, walking},
};

struct Floor(App);

impl Floor {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((bevy::time::TimePlugin, sim::logic));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)));
        let mut floor = Self(app);
        floor.happen(Change::FloorChanged { plan: Arc::new(plan_for(0).unwrap()) });
        let agent = serde_json::from_str(r#"{"id": "ada", "name": "Ada", "seat": "desk-1", "cwd": "/"}"#).unwrap();
        floor.happen(Change::Hired { agent });
        floor.status(Status::Idle);
        floor
    }

    fn happen(&mut self, change: Change) {
        let event = model::Event { at: Timestamp::UNIX_EPOCH, change };
        self.0.world_mut().resource_mut::<Fold>().apply(&event);
        self.0.world_mut().write_message(Happened(event));
    }

    fn status(&mut self, status: Status) {
        self.happen(Change::Status { agent: "ada".parse().unwrap(), status, detail: String::new(), mid_turn: false });
    }

    /// Returns where Ada was and how she looked at each step.
    fn play(&mut self, seconds: f32) -> Vec<(Spot, Pose)> {
        let mut query = self.0.world_mut().query_filtered::<(&Spot, &Pose), With<Avatar>>();
        let step = |_| {
            self.0.update();
            query.single(self.0.world()).ok().map(|(spot, pose)| (*spot, *pose))
        };
        (0..(seconds * 20.0) as usize).filter_map(step).collect()
    }

    fn station(&self, kind: StationKind) -> Spot {
        Spot::of(self.0.world().resource::<Fold>().plan.stations(kind).next().unwrap())
    }

    fn seat(&self) -> Spot {
        Spot::of(self.0.world().resource::<Fold>().plan.seats[1].tile)
    }
}

#[test]
fn every_seat_and_station_can_be_reached_from_the_door() {
    let plan = plan_for(60).unwrap();
    let door = plan.stations(StationKind::Door).next().unwrap();
    let stations = plan.stations.iter().filter(|it| it.kind != StationKind::HumanDesk).map(|it| it.tile);
    for tile in plan.seats.iter().map(|seat| seat.tile).chain(stations) {
        assert!(walking::path(&plan, door, tile).is_some(), "{tile:?}");
    }
    assert!(StationKind::ALL.iter().all(|kind| plan.stations(*kind).next().is_some()));
}

#[test]
fn an_agent_comes_in_by_the_door_sits_still_and_leaves_by_it() {
    let mut floor = Floor::new();
    let arrival = floor.play(8.0);
    assert_eq!(arrival[0].0, floor.station(StationKind::Door));
    assert!(arrival.windows(2).all(|step| step[0].0.distance(*step[1].0) < 6.0), "it never jumps");
    assert!(floor.play(60.0).iter().all(|step| *step == (floor.seat(), Pose::Sit)), "an idle agent does nothing");

    floor.happen(Change::Dismissed { agent: "ada".parse().unwrap() });
    assert_eq!(floor.play(8.0).last().unwrap().0, floor.station(StationKind::Door));
    assert!(floor.play(0.1).is_empty());
}

#[test]
fn a_long_call_leads_to_its_station_and_a_short_one_does_not() {
    let mut floor = Floor::new();
    floor.play(8.0);
    floor.status(Status::Working(Activity::Shell));
    assert!(floor.play(0.8).iter().all(|step| *step == (floor.seat(), Pose::Type)));
    for (status, kind, pose) in [
        (Status::Working(Activity::Shell), StationKind::Server, Pose::Use),
        (Status::Working(Activity::Reading), StationKind::Library, Pose::Read),
        (Status::Working(Activity::Web), StationKind::Web, Pose::Use),
        (Status::Working(Activity::Mcp), StationKind::Gadget, Pose::Use),
        (Status::Working(Activity::Compacting), StationKind::Coffee, Pose::Drink),
        (Status::NeedsYou, StationKind::Human, Pose::Wave),
    ] {
        floor.status(status);
        assert_eq!(floor.play(10.0).last(), Some(&(floor.station(kind), pose)));
    }
    floor.status(Status::Exited);
    assert_eq!(floor.play(0.1).last(), Some(&(floor.seat(), Pose::Absent)));
}

#[test]
fn envelopes_fly_for_mail_and_a_burst_stays_legible() {
    let mut floor = Floor::new();
    let flying = |floor: &mut Floor| floor.0.world_mut().query::<&Flight>().iter(floor.0.world()).count();
    let (id, ada) = (MessageId::at(Timestamp::UNIX_EPOCH, 0), "ada".parse().unwrap());
    let mail = model::Message::new(id, Party::Human, ada, Act::Request, "x".into(), String::new()).envelope();
    for (sent, shown) in [(0, 0), (1, 1), (1000, 40)] {
        (0..sent).for_each(|_| floor.happen(Change::Delivered { mail: mail.clone() }));
        floor.play(0.2);
        assert_eq!(flying(&mut floor), shown);
        floor.play(2.0);
        assert_eq!(flying(&mut floor), 0);
    }
}
