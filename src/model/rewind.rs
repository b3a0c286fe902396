//! The log as something to move about in: a moment of it, the events that follow, and an outline of a stretch.

use serde::{Deserialize, Serialize};

use super::{Breaker, Change, Event, Office, Timestamp, text, word_enum};

pub const READ_ONLY: &str = "This is the past, and it cannot be changed.";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    At(Timestamp),
    /// The last news before this time.
    Before(Timestamp),
}

/// The office when every event up to `at` had happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub at: Timestamp,
    pub office: Office,
    /// The last thing that the feed would have shown, if that was lately.
    pub news: Option<(Timestamp, String)>,
    pub bookmark: Bookmark,
}

/// A place between two lines of the log.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// Counted from the oldest. The live one keeps its number when it is closed.
    pub segment: usize,
    pub offset: u64,
    /// No later event counts as earlier than this, though the clock was set back.
    pub time: Timestamp,
    /// On the way here.
    pub skipped: Skipped,
    pub is_end: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Skipped {
    pub torn: usize,
    /// Whole lines that this version does not understand.
    pub newer: usize,
}

impl Skipped {
    pub fn complaint(self) -> Option<String> {
        let parts = [(self.torn, "torn line", ""), (self.newer, "event", " from a newer version")];
        let parts = parts.into_iter().filter(|(count, ..)| *count > 0);
        let parts = text::list(parts.map(|(count, noun, rest)| text::count(count, noun) + rest));
        (!parts.is_empty()).then(|| format!("Passed over in the log: {parts}."))
    }
}

word_enum! {
    /// What gets a mark on the timeline and a caption in a timelapse. The later is the more notable.
    #[derive(PartialOrd, Ord)]
    Notable, "a mark" {
        Landing = "landed",
        Hire = "hired",
        Approval = "asked",
        Trip = "breaker",
    }
}

impl Notable {
    /// Its word is its event's `kind`.
    pub fn of(change: &Change) -> Option<Self> {
        match change {
            Change::Landed { .. } => Some(Self::Landing),
            Change::Hired { .. } => Some(Self::Hire),
            Change::Asked { .. } => Some(Self::Approval),
            Change::Breaker { level, cause: Some(_), .. } if *level != Breaker::Healthy => Some(Self::Trip),
            _ => None,
        }
    }
}

/// How busy a stretch was, in a bounded number of equal slots. They merge in pairs as it grows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub from: Timestamp,
    /// Of the last event.
    pub to: Timestamp,
    slot_ms: i64,
    slots: Vec<Slot>,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Slot {
    pub events: u32,
    pub mark: Option<(Notable, Timestamp)>,
}

impl Slot {
    pub fn join(self, other: Self) -> Self {
        Self { events: self.events.saturating_add(other.events), mark: self.mark.max(other.mark) }
    }
}

impl Survey {
    const MOST_SLOTS: i64 = 2048;

    pub fn new(from: Timestamp) -> Self {
        Self { from, to: from, slot_ms: 50, slots: Vec::new() }
    }

    pub fn add(&mut self, at: Timestamp, mark: Option<Notable>) {
        self.to = self.to.max(at);
        let since = self.to.as_millisecond() - self.from.as_millisecond();
        while since / self.slot_ms >= Self::MOST_SLOTS {
            self.slots =
                self.slots.chunks(2).map(|pair| pair.iter().copied().fold(Slot::default(), Slot::join)).collect();
            self.slot_ms *= 2;
        }
        let index = (since / self.slot_ms) as usize;
        self.slots.resize(index + 1, Slot::default());
        self.slots[index] = self.slots[index].join(Slot { events: 1, mark: mark.map(|mark| (mark, self.to)) });
    }

    /// Each with its start and its end.
    pub fn slots(&self) -> impl Iterator<Item = (Timestamp, Timestamp, Slot)> + Clone {
        let start = |index: i64| {
            let ms = self.from.as_millisecond() + index * self.slot_ms;
            Timestamp::from_millisecond(ms).map_or(self.to, |at| at.min(self.to))
        };
        (0..).zip(&self.slots).map(move |(index, slot)| (start(index), start(index + 1), *slot))
    }
}

impl Event {
    /// What the feed shows of it. `office` is the state before it.
    pub fn news(&self, office: &Office) -> Option<String> {
        self.change.is_newsworthy().then(|| self.change.describe(office))?
    }
}
