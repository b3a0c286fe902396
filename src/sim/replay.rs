//! The other clock: plays the log through a link to it, for the window and for a timelapse alike.

use std::{collections::VecDeque, time::Duration};

use crate::model::{Answer, Bookmark, Change, Command, Cue, Event, Link, Skipped, Ticket, Timestamp, Update};

/// With fewer events than this in hand, the next are fetched.
const AHEAD: usize = 2000;

pub struct Player {
    link: Link,
    /// Every event up to here has been handed out.
    pub now: Timestamp,
    /// The last news at the moment that was sought.
    pub news: Option<(Timestamp, String)>,
    events: VecDeque<Event>,
    bookmark: Option<Bookmark>,
    /// A scrub asks faster than the log answers, and only the last place counts.
    wanted: Option<Cue>,
    pending: Option<Ticket>,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are events, and none is kept")]
pub enum Next {
    /// After a seek, it is a snapshot.
    Event(Event),
    /// Or the log has ended.
    Reached,
    Waiting,
}

impl Player {
    pub fn new(link: Link, at: Timestamp) -> Self {
        Self {
            link,
            now: at,
            news: None,
            events: VecDeque::new(),
            bookmark: None,
            wanted: Some(Cue::At(at)),
            pending: None,
        }
    }

    pub fn seek(&mut self, cue: Cue) {
        (self.wanted, self.bookmark) = (Some(cue), None);
        self.events.clear();
    }

    /// The log has grown.
    pub fn expect_more(&mut self) {
        self.bookmark.iter_mut().for_each(|it| it.is_end = false);
    }

    pub fn has_ended(&self) -> bool {
        self.events.is_empty() && self.bookmark.is_some_and(|it| it.is_end)
    }

    pub fn skipped(&self) -> Skipped {
        self.bookmark.map(|it| it.skipped).unwrap_or_default()
    }

    /// The next event that is not after `until`. It waits for the log for at most `patience`.
    pub fn next(&mut self, until: Timestamp, patience: Duration) -> Result<Next, String> {
        loop {
            if self.pending.is_none() {
                let more = self.bookmark.filter(|it| !it.is_end && self.events.len() < AHEAD).map(Command::Reel);
                self.pending = self.wanted.take().map(Command::Rewind).or(more).map(|query| self.link.send(query));
            }
            match self.events.pop_front_if(|event| event.at <= until) {
                // One that begins a segment says nothing new, and would put everyone back in their places.
                Some(Event { change: Change::Snapshot { .. }, .. }) => continue,
                Some(event) => {
                    self.now = event.at;
                    return Ok(Next::Event(event));
                }
                None if self.has_ended() => return Ok(Next::Reached),
                None if !self.events.is_empty() => {
                    self.now = self.now.max(until);
                    return Ok(Next::Reached);
                }
                None => {}
            }
            let Ok(Update::Reply { result, .. }) = self.link.updates.recv_timeout(patience) else {
                return Ok(Next::Waiting);
            };
            self.pending = None;
            match result? {
                Answer::Moment(moment) => {
                    // A place on the way of a scrub is shown too.
                    self.bookmark = self.wanted.is_none().then_some(moment.bookmark);
                    (self.now, self.news) = (moment.at, moment.news);
                    let change = Change::Snapshot { office: Box::new(moment.office) };
                    return Ok(Next::Event(Event { at: self.now, change }));
                }
                Answer::Reel(events, bookmark) if self.wanted.is_none() => {
                    self.events.extend(events);
                    self.bookmark = Some(bookmark);
                }
                _ => {}
            }
        }
    }
}
