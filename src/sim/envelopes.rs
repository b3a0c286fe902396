//! An envelope flies for each delivery. In a burst, those that share a way go as one parcel.

use bevy::prelude::*;

use super::{Fold, Happened, Motion, Pace, Spot, Step, art::Icon, avatars};
use crate::model::{Act, Change, MessageId, Office, Party, StationKind, Tag};

/// More would hide the floor. The trays and the feed still count every message.
pub const MOST_IN_FLIGHT: usize = 24;
/// In a hurried replay there is always mail, and the people must still be seen.
const MOST_WHEN_HURRIED: usize = 5;
const PIXELS_PER_SECOND: f32 = 170.0;
/// An envelope that has gone less than this share of its way takes the next one along.
const JOINS_UNTIL: f32 = 0.5;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (launch.in_set(Step::Decide), fly.in_set(Step::Move)));
}

#[derive(Component)]
pub struct Flight {
    /// The last, in a parcel.
    pub mail: MessageId,
    pub letters: usize,
    /// Above the floor, in art pixels.
    pub height: f32,
    act: Act,
    /// It turns round at `to`.
    is_bounce: bool,
    from: Spot,
    to: Spot,
    timer: Timer,
}

impl Flight {
    pub fn icon(&self) -> Icon {
        match self.letters {
            _ if self.is_bounce && self.timer.fraction() > 0.5 => Icon::BOUNCE,
            1 => Icon::envelope(self.act, None),
            _ => Icon::PARCEL,
        }
    }
}

fn launch(
    mut commands: Commands,
    mut events: MessageReader<Happened>,
    (fold, motion, pace): (Res<Fold>, Res<Motion>, Res<Pace>),
    mut flying: Query<&mut Flight>,
) {
    let most = if *pace == Pace::Hurried { MOST_WHEN_HURRIED } else { MOST_IN_FLIGHT };
    let mut new = Vec::<Flight>::new();
    for Happened(event) in events.read().filter(|_| *motion == Motion::Full) {
        if let Change::Snapshot { .. } = event.change {
            flying.iter_mut().for_each(|mut flight| flight.timer.finish());
            new.clear();
        }
        let Change::Delivered { mail } = &event.change else { continue };
        let is_bounce = mail.tag == Some(Tag::Bounce);
        for party in &mail.to {
            let Some((from, to)) = tray_of(&fold, &mail.from).zip(tray_of(&fold, party)) else { continue };
            // What bounced had got no further than the mail room.
            let (from, to) = if is_bounce { (to, from) } else { (from, to) };
            let count = flying.iter().len() + new.len();
            let mut all = flying.iter_mut().map(Mut::into_inner).chain(&mut new);
            let goes_along = |it: &&mut Flight| {
                (it.from, it.to, it.is_bounce) == (from, to, is_bounce) && it.timer.fraction() < JOINS_UNTIL
            };
            if let Some(flight) = all.find(goes_along) {
                (flight.letters, flight.mail) = (flight.letters + 1, mail.id);
            } else if count < most {
                let seconds =
                    (from.distance(*to) / PIXELS_PER_SECOND).clamp(0.7, 1.8) * if is_bounce { 2.0 } else { 1.0 };
                let timer = Timer::from_seconds(seconds, TimerMode::Once);
                new.push(Flight { mail: mail.id, letters: 1, height: 0.0, act: mail.act, is_bounce, from, to, timer });
            }
        }
    }
    commands.spawn_batch(new.into_iter().map(|flight| (flight.from, flight)).collect::<Vec<_>>());
}

fn fly(
    mut commands: Commands,
    (time, pace): (Res<Time>, Res<Pace>),
    mut flights: Query<(Entity, &mut Flight, &mut Spot)>,
) {
    for (entity, mut flight, mut spot) in &mut flights {
        // Paused soon after its delivery, it waits in the air to be opened.
        let is_fresh = matches!(*pace, Pace::Still(at) if at.duration_since(flight.mail.time()).as_secs() < 2);
        if is_fresh && (0.5..1.0).contains(&flight.timer.fraction()) {
            continue;
        }
        let fraction = flight.timer.tick(time.delta()).fraction();
        let progress = if flight.is_bounce { 1.0 - (2.0 * fraction - 1.0).abs() } else { fraction };
        **spot = flight.from.lerp(*flight.to, (1.0 - (progress.clamp(0.0, 1.0) * std::f32::consts::PI).cos()) / 2.0);
        flight.height = 4.0 * progress * (1.0 - progress) * (12.0 + flight.from.distance(*flight.to) * 0.15).min(40.0);
        if flight.timer.is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

/// Where a party's tray stands. The office writes from its archive.
pub fn tray_of(fold: &Office, party: &Party) -> Option<Spot> {
    let tile = match party {
        Party::Human => fold.plan.stations(StationKind::HumanDesk).next()?,
        Party::Office => {
            fold.plan.stations(StationKind::Archive).next().map_or(fold.plan.door(), |tile| tile.plus(0, -1))
        }
        Party::Agent(id) => avatars::seat_of(fold, fold.member(id)?).plus(1, 1),
    };
    Some(Spot::of(tile))
}
