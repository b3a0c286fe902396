//! The time of day, and the light that it gives.

use bevy::prelude::*;

/// The hour, and the colour that the room is multiplied by.
const SKY: [(f32, [u8; 3]); 8] = [
    (0.0, NIGHT),
    (5.0, NIGHT),
    (6.5, [0xdc, 0xb4, 0xb8]),
    (8.0, DAY),
    (17.0, DAY),
    (18.7, [0xf0, 0xb8, 0x9c]),
    (20.5, NIGHT),
    (24.0, NIGHT),
];
const DAY: [u8; 3] = [0xff; 3];
const NIGHT: [u8; 3] = [0x64, 0x60, 0x9c];

pub fn plugin(app: &mut App) {
    app.insert_resource(Daylight::at(jiff::civil::time(12, 0, 0, 0)));
}

/// Whoever feeds the simulation sets it. It changes by the minute.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub struct Daylight {
    hour: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sky {
    Day,
    /// Or dawn.
    Dusk,
    Night,
}

impl Daylight {
    pub fn at(time: jiff::civil::Time) -> Self {
        Self { hour: f32::from(time.hour()) + f32::from(time.minute()) / 60.0 }
    }

    /// In this machine's time zone.
    pub fn local(time: jiff::Timestamp) -> Self {
        Self::at(jiff::tz::TimeZone::system().to_datetime(time).time())
    }

    pub fn sky(self) -> Sky {
        match self.hour {
            7.25..17.75 => Sky::Day,
            5.75..19.75 => Sky::Dusk,
            _ => Sky::Night,
        }
    }

    /// In sRGB, from 0 to 1.
    pub fn ambient(self) -> Vec3 {
        let next = SKY.iter().position(|(hour, _)| *hour > self.hour).unwrap_or(SKY.len() - 1);
        let [(from, before), (to, after)] = [SKY[next - 1], SKY[next]].map(|(hour, colour)| (hour, rgb(colour)));
        before.lerp(after, (self.hour - from) / (to - from))
    }

    pub fn is_full_day(self) -> bool {
        self.ambient() == Vec3::ONE
    }
}

pub(super) fn rgb(colour: [u8; 3]) -> Vec3 {
    Vec3::from_array(colour.map(f32::from)) / 255.0
}
