//! A list of past events: fetched from the log once, and then kept up by the live ones.

use super::session::Session;
use crate::model::{Answer, Command, Entry, Event, Office, Ticket, Timestamp, Topic};

const FIRST_LIMIT: usize = 1000;
const MOST: usize = 200_000;

pub struct Chronicle {
    topic: Topic,
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// Goes up whenever they change.
    pub version: u64,
    limit: usize,
    pending: Option<Ticket>,
    /// It is fetched anew, once no answer is on its way.
    is_stale: bool,
}

impl Chronicle {
    pub fn is_loading(&self) -> bool {
        self.pending.is_some() || self.is_stale
    }

    pub fn has_older(&self) -> bool {
        self.entries.len() >= self.limit && self.limit < MOST
    }

    /// After a gap in the link, or a jump in time.
    pub(super) fn refresh(&mut self) {
        self.entries.clear();
        (self.is_stale, self.version) = (true, self.version + 1);
    }

    /// `office` is the state before the event.
    pub(super) fn note(&mut self, event: &Event, office: &Office) {
        if let Some(entry) = self.topic.entry(event, office) {
            self.entries.push(entry);
            self.version += 1;
        }
        if self.entries.len() > 2 * self.limit {
            self.entries.drain(..self.limit);
        }
    }
}

impl Session {
    /// Begins to keep one if none is kept. Of those about an agent, only the last is.
    pub fn chronicle(&mut self, topic: &Topic) -> &Chronicle {
        let index = self.chronicles.iter().position(|it| it.topic == *topic).unwrap_or_else(|| {
            let is_alike = |it: &mut Chronicle| std::mem::discriminant(&it.topic) == std::mem::discriminant(topic);
            let dropped: Vec<_> = self.chronicles.extract_if(.., is_alike).filter_map(|it| it.pending).collect();
            dropped.into_iter().for_each(|ticket| self.forget(ticket));
            self.chronicles.push(Chronicle {
                topic: topic.clone(),
                entries: Vec::new(),
                version: 0,
                limit: FIRST_LIMIT,
                pending: None,
                is_stale: true,
            });
            self.chronicles.len() - 1
        });
        &self.chronicles[index]
    }

    pub fn fetch_older(&mut self, topic: &Topic) {
        for chronicle in self.chronicles.iter_mut().filter(|it| it.topic == *topic) {
            (chronicle.limit, chronicle.is_stale) = ((chronicle.limit * 10).min(MOST), true);
        }
    }

    pub(super) fn follow_chronicles(&mut self) {
        let mut chronicles = std::mem::take(&mut self.chronicles);
        for chronicle in &mut chronicles {
            match self.outcome(&mut chronicle.pending) {
                Some(Ok(Answer::History(mut past))) if !chronicle.is_stale => {
                    // What happened while the log was read has come live.
                    let newest = past.last().map(|entry| entry.at);
                    let same_moment: Vec<_> =
                        past.iter().rev().take_while(|it| Some(it.at) == newest).cloned().collect();
                    past.extend(
                        chronicle.entries.drain(..).filter(|it| Some(it.at) >= newest && !same_moment.contains(it)),
                    );
                    (chronicle.entries, chronicle.version) = (past, chronicle.version + 1);
                }
                Some(Err(problem)) => self.error = Some(problem),
                _ => {}
            }
            if chronicle.pending.is_none() && std::mem::take(&mut chronicle.is_stale) {
                let until = if self.is_past() { self.now() } else { Timestamp::MAX };
                chronicle.pending =
                    self.ask(Command::History { topic: chronicle.topic.clone(), limit: chronicle.limit, until });
            }
        }
        self.chronicles = chronicles;
    }
}
