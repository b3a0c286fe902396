//! Decides when an idle agent is rung for its mail, and remembers what it was offered. No I/O and no clock.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use super::session::Session;
use crate::model::MessageId;

/// A ring carries no mail and nothing that an agent wrote. The mail goes with the reply to the prompt's hook.
pub const DOORBELL: &str = "[hive] You have mail.";

const FIRST_RETRY: Duration = Duration::from_secs(3);
const FIRST_API_RETRY: Duration = Duration::from_secs(30);
const LONGEST_RETRY: Duration = Duration::from_secs(900);

#[derive(Default)]
pub struct Courier {
    /// In a hook's reply that the relay does not have yet, and may have given up on.
    on_the_way: BTreeSet<MessageId>,
    /// Handed to the CLI, with no sign yet that the model has seen it.
    offered: Vec<MessageId>,
    rings: u32,
    unanswered_rings: u32,
    failed_turns: u32,
    not_before: Option<Instant>,
    is_interrupted: bool,
}

#[derive(Debug, PartialEq)]
pub enum Plan {
    Ring,
    /// The mail will reach it without a ring, or a ring is under way.
    Wait {
        until: Option<Instant>,
    },
    Hold {
        reason: &'static str,
        until: Option<Instant>,
    },
}

impl Courier {
    /// For an agent that has mail worth a turn.
    pub fn plan(&self, session: &Session, now: Instant) -> Plan {
        let until = self.not_before.filter(|at| *at > now);
        let hold = |reason| Plan::Hold { reason, until };
        match session.failure() {
            _ if session.is_asking() => hold("it is waiting for your answer in its terminal"),
            _ if session.is_in_turn() => Plan::Wait { until: None },
            _ if self.is_interrupted => hold("you interrupted it; the mail goes with its next turn"),
            Some(failure) if failure.needs_human && self.failed_turns > 0 => {
                hold("its API refuses it; mend that, then wake it")
            }
            Some(_) if until.is_some() && self.unanswered_rings == 0 => {
                hold("its API failed; the office will try again")
            }
            _ if self.is_unheard() && until.is_some() => hold("it did not answer the doorbell; the office rings again"),
            _ if until.is_some() => Plan::Wait { until },
            _ => Plan::Ring,
        }
    }

    /// The text of a ring. Each differs, because Claude Code drops an identical repeat.
    pub fn ring(&mut self, now: Instant) -> String {
        self.not_before = Some(now + backoff(FIRST_RETRY, self.unanswered_rings));
        self.unanswered_rings += 1;
        self.rings += 1;
        format!("{DOORBELL} ({})", self.rings)
    }

    /// A turn began, or a ring turned out not to have been made.
    pub fn answered(&mut self) {
        (self.unanswered_rings, self.not_before, self.is_interrupted) = (0, None, false);
    }

    /// Its hooks may be gone, and with them the gate.
    pub fn is_unheard(&self) -> bool {
        self.unanswered_rings >= 3
    }

    pub fn is_offered(&self, id: MessageId) -> bool {
        self.offered.contains(&id) || self.on_the_way.contains(&id)
    }

    pub fn offer(&mut self, ids: &[MessageId]) {
        self.on_the_way.extend(ids);
    }

    /// The reply that held these has reached the relay, or could not.
    pub fn replied(&mut self, ids: &[MessageId], has_arrived: bool) {
        let sent = self.on_the_way.extract_if(.., |id| ids.contains(id));
        self.offered.extend(sent.filter(|_| has_arrived));
    }

    /// The model has responded, so it saw all that was offered before.
    pub fn receipt(&mut self) -> Vec<MessageId> {
        self.failed_turns = 0;
        std::mem::take(&mut self.offered)
    }

    /// The turn ended before the model responded, so the mail is to be offered again.
    pub fn withdraw(&mut self) {
        self.offered.clear();
        self.on_the_way.clear();
    }

    pub fn interrupted(&mut self) {
        self.withdraw();
        self.is_interrupted = true;
    }

    pub fn failed(&mut self, now: Instant) {
        self.withdraw();
        self.not_before = Some(now + backoff(FIRST_API_RETRY, self.failed_turns));
        self.failed_turns += 1;
    }

    /// Whether it was stopped by something that a word from the human may have mended.
    pub fn waits_for_human(&self) -> bool {
        self.is_interrupted || self.failed_turns > 0
    }

    /// The human wants it woken, whatever held its mail.
    pub fn release(&mut self) {
        self.answered();
        self.failed_turns = 0;
    }
}

fn backoff(first: Duration, tries: u32) -> Duration {
    (first * 2u32.pow(tries.min(10))).min(LONGEST_RETRY)
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;
    use crate::agents::hook::Hook;

    fn after(event: &str, payload: &str) -> Session {
        let mut session = Session::new(Default::default());
        session.hear(&Hook::parse(event, payload.as_bytes()).unwrap().unwrap());
        session
    }

    #[test]
    fn a_swallowed_ring_is_retried_later_each_time_and_then_shown() {
        let (idle, mut now, mut courier) = (after("Stop", "{}"), Instant::now(), Courier::default());
        let mut texts = Vec::new();
        for wait in [3, 6, 12] {
            assert_eq!(courier.plan(&idle, now), Plan::Ring);
            texts.push(courier.ring(now));
            let (plan, until) = (courier.plan(&idle, now), Some(now + Duration::from_secs(wait)));
            assert!(
                if wait < 12 { plan == Plan::Wait { until } } else { matches!(plan, Plan::Hold { .. }) },
                "{plan:?}"
            );
            now = until.unwrap();
        }
        texts.dedup();
        assert_eq!(texts.len(), 3);
    }

    #[test]
    fn a_rate_limit_lifts_by_itself_and_every_hold_can_be_overridden() {
        let (limited, now) = (after("StopFailure", r#"{"error":"rate_limit"}"#), Instant::now());
        let mut courier = Courier::default();
        courier.failed(now);
        assert_matches!(courier.plan(&limited, now), Plan::Hold { .. });
        assert_eq!(courier.plan(&limited, now + FIRST_API_RETRY), Plan::Ring);

        let unpaid = after("StopFailure", r#"{"error":"billing_error"}"#);
        assert_matches!(courier.plan(&unpaid, now + LONGEST_RETRY), Plan::Hold { .. });
        courier.interrupted();
        courier.release();
        assert_eq!(courier.plan(&unpaid, now), Plan::Ring);
        assert_matches!(courier.plan(&after("PermissionRequest", "{}"), now), Plan::Hold { .. });
    }
}
