//! The one connection between a view and an office.

use std::sync::atomic::{AtomicU64, Ordering};

use crossbeam_channel::{Receiver, Sender};
use serde::{Deserialize, Serialize};

use super::{Answer, Command, Event, Frame};

/// Pairs a reply with its request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ticket(u64);

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub ticket: Ticket,
    pub command: Command,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "nearly all updates are events, so a box would only add an allocation")]
pub enum Update {
    Event(Event),
    Frame(Frame),
    /// It comes after the events that its command caused.
    Reply {
        ticket: Ticket,
        result: Result<Answer, String>,
    },
}

/// Commands in, updates out. The first update is a snapshot, and `updates` closes when the office is gone.
pub struct Link {
    requests: Sender<Request>,
    pub updates: Receiver<Update>,
}

impl Link {
    /// A link, and the ends that whatever stands behind it holds.
    pub fn pair() -> (Self, Receiver<Request>, Sender<Update>) {
        let (requests, far_requests) = crossbeam_channel::unbounded();
        // Bounded, so that a view that stalls does not grow without end.
        let (far_updates, updates) = crossbeam_channel::bounded(4096);
        (Self { requests, updates }, far_requests, far_updates)
    }

    pub fn send(&mut self, command: Command) -> Ticket {
        // One count for all, since a view may wait on several links.
        static SENT: AtomicU64 = AtomicU64::new(1);
        let ticket = Ticket(SENT.fetch_add(1, Ordering::Relaxed));
        self.pass_on(Request { ticket, command });
        ticket
    }

    /// With its own ticket, for one who stands between two links.
    pub fn pass_on(&self, request: Request) {
        // A lost office shows on `updates`, which every holder of a link reads.
        let _ = self.requests.send(request);
    }

    /// For a link that brings nothing but replies.
    pub fn ask(&mut self, query: Command) -> Result<Answer, String> {
        self.send(query);
        match self.updates.recv() {
            Ok(Update::Reply { result, .. }) => result,
            _ => Err("the log could not be read".to_owned()),
        }
    }
}
