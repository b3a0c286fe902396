//! An envelope flies for each delivery, and the archive sparkles for each commit.

use bevy::prelude::*;

use super::{Fold, Happened, Spot, Step, art::Icon, avatars};
use crate::model::{Change, Office, Party, StationKind, Tile};

/// More would hide the floor. The trays and the feed still count every message.
const MOST_IN_FLIGHT: usize = 40;
const PIXELS_PER_SECOND: f32 = 170.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (launch.in_set(Step::Decide), fly.in_set(Step::Move)));
}

#[derive(Component)]
pub struct Flight {
    pub icon: Icon,
    /// Above the floor, in art pixels.
    pub height: f32,
    from: Spot,
    to: Spot,
    timer: Timer,
}

fn launch(mut commands: Commands, mut events: MessageReader<Happened>, fold: Res<Fold>, flights: Query<&Flight>) {
    let mut room = MOST_IN_FLIGHT.saturating_sub(flights.iter().len());
    let mut is_stamping = flights.iter().any(|flight| flight.icon == Icon::SPARKLE);
    let mut send = |icon, from: &Party, to: &Party| {
        if let (1.., Some(from), Some(to)) = (room, desk_of(&fold, from), desk_of(&fold, to)) {
            let seconds = (from.distance(*to) / PIXELS_PER_SECOND).clamp(0.7, 1.8);
            commands.spawn((
                Flight { icon, height: 0.0, from, to, timer: Timer::from_seconds(seconds, TimerMode::Once) },
                from,
            ));
            room -= 1;
        }
    };
    for Happened(event) in events.read() {
        match &event.change {
            Change::Delivered { mail } => {
                mail.to.iter().for_each(|to| send(Icon::envelope(mail.act, mail.tag), &mail.from, to))
            }
            Change::Committed { .. } if !std::mem::replace(&mut is_stamping, true) => {
                send(Icon::SPARKLE, &Party::Office, &Party::Office)
            }
            _ => {}
        }
    }
}

fn fly(mut commands: Commands, time: Res<Time>, mut flights: Query<(Entity, &mut Flight, &mut Spot)>) {
    for (entity, mut flight, mut spot) in &mut flights {
        let progress = flight.timer.tick(time.delta()).fraction();
        **spot = flight.from.lerp(*flight.to, EaseFunction::SineInOut.sample_clamped(progress));
        flight.height = 4.0 * progress * (1.0 - progress) * (12.0 + flight.from.distance(*flight.to) * 0.15).min(40.0);
        if flight.timer.is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

/// Where a party's tray stands. The office writes from its archive.
pub(super) fn desk_of(office: &Office, party: &Party) -> Option<Spot> {
    let tile = match party {
        Party::Human => office.plan.stations(StationKind::HumanDesk).next()?,
        Party::Office => office.plan.stations(StationKind::Archive).next().map(|Tile(x, y)| Tile(x, y - 2))?,
        Party::Agent(id) => {
            let Tile(x, y) = avatars::seat(office, office.member(id)?);
            Tile(x + 1, y + 1)
        }
    };
    Some(Spot::of(tile))
}
