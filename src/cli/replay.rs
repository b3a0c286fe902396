//! `replay`, and times as people type them.

use anyhow::Result;
use jiff::{SignedDuration, Span, SpanRelativeTo, civil, tz::TimeZone};

use super::{
    site::Site,
    window::{self, Subject},
};
use crate::model::{Answer, Command, Timestamp, WINDOW};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum When {
    Exact(Timestamp),
    /// Which day is meant depends on the log.
    Clock(civil::Time),
}

impl std::str::FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let local = || text.parse().and_then(|time| TimeZone::system().to_timestamp(time));
        let clock = || ["%H:%M", "%H:%M:%S"].into_iter().find_map(|form| civil::Time::strptime(form, text).ok());
        let exact = text.parse().or_else(|_| local()).ok().map(Self::Exact);
        exact.or(clock().map(Self::Clock)).ok_or("write it as 14:30, as 2027-01-04 14:30, or in RFC 3339")
    }
}

impl When {
    /// The last such time that is not after `limit`.
    pub fn before(self, limit: Timestamp) -> Result<Timestamp> {
        let Self::Clock(time) = self else { return self.after(limit) };
        let (zone, day) = (TimeZone::system(), TimeZone::system().to_datetime(limit));
        let date = if time <= day.time() { day.date() } else { day.date().yesterday()? };
        Ok(zone.to_timestamp(date.to_datetime(time))?)
    }

    pub fn after(self, limit: Timestamp) -> Result<Timestamp> {
        match self {
            Self::Exact(time) => Ok(time),
            Self::Clock(_) => self.before(limit.checked_add(WINDOW)?),
        }
    }

    #[cfg(feature = "gui")]
    pub fn near(self, time: Timestamp) -> Result<Timestamp> {
        self.before(time.checked_add(WINDOW / 2)?)
    }
}

pub fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    let duration =
        text.trim().to_lowercase().parse::<Span>().and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()));
    duration.ok().filter(SignedDuration::is_positive).ok_or("write it as 90m, 8h or 2d")
}

pub fn open(site: Site, at: Option<When>, stats: bool) -> Result<()> {
    let (first, ends) = site.extent()?;
    let day = site
        .archive()
        .ask(Command::Survey { from: ends.saturating_sub(WINDOW)?, to: ends })
        .map_err(anyhow::Error::msg)?;
    let day = if let Answer::Survey(day) = day { day } else { None };
    // The very first snapshot has no floor yet.
    let begins = day.and_then(|day| day.slots().find(|(.., slot)| slot.events > 0).map(|(_, until, _)| until));
    let starts = at.map(|at| at.before(ends)).transpose()?.or(begins).unwrap_or(first).clamp(first, ends);
    window::show(site, Subject::Log { starts, ends }, stats)
}

#[cfg(all(test, feature = "gui"))]
mod tests {
    use super::*;

    #[test]
    fn a_time_of_day_means_the_day_that_fits_the_log() {
        let at = |text: &str| text.parse::<When>().unwrap().after(Timestamp::MIN).unwrap();
        let (end, [evening, morning]) =
            (at("2027-01-05 07:00"), ["22:00", " 7:30 "].map(|it| it.parse::<When>().unwrap()));
        assert_eq!(evening.before(end).unwrap(), at("2027-01-04T22:00"));
        assert_eq!(morning.after(at("2027-01-04 22:00")).unwrap(), at("2027-01-05 07:30"));
        assert_eq!(morning.near(end).unwrap(), at("2027-01-05 07:30"));
        assert_eq!(duration("2D"), Ok(SignedDuration::from_hours(48)));
        assert!(duration("8").is_err() && duration("-1h").is_err() && "noon".parse::<When>().is_err());
    }
}
