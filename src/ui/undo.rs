//! Carries deeds out, and keeps those that succeeded for undo and redo.

use std::time::Instant;

use super::{deeds::Deed, session::Session};
use crate::model::Ticket;

const KEPT: usize = 100;

#[derive(Default)]
pub struct History {
    done: Vec<Deed>,
    undone: Vec<Deed>,
    /// With the replies that each still waits for.
    under_way: Vec<(Deed, Way, Vec<Option<Ticket>>)>,
    /// The last thing done, in words, and whether it can be undone.
    pub toast: Option<(String, bool, Instant)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Do,
    Undo,
    Redo,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }
}

impl Session {
    pub fn perform(&mut self, deed: Deed) {
        self.begin(deed, Way::Do);
    }

    pub fn undo(&mut self) {
        self.history.done.pop().into_iter().for_each(|deed| self.begin(deed, Way::Undo));
    }

    pub fn redo(&mut self) {
        self.history.undone.pop().into_iter().for_each(|deed| self.begin(deed, Way::Redo));
    }

    fn begin(&mut self, deed: Deed, way: Way) {
        let commands = if way == Way::Undo { &deed.undo } else { &deed.commands };
        let tickets = commands.iter().map(|command| self.ask(command.clone())).collect::<Vec<_>>();
        if tickets.iter().all(Option::is_some) {
            self.history.under_way.push((deed, way, tickets));
        }
    }

    /// A deed that the office refuses is forgotten, and the user is told why.
    pub(super) fn follow_deeds(&mut self) {
        for (deed, way, mut tickets) in std::mem::take(&mut self.history.under_way) {
            let failure = tickets.iter_mut().filter_map(|ticket| self.outcome(ticket)).find_map(Result::err);
            let History { done, undone, under_way, toast } = &mut self.history;
            if let Some(problem) = failure {
                self.error = Some(format!(
                    "{}{}: {problem}",
                    if way == Way::Undo { "Could not undo: " } else { "" },
                    deed.caption
                ));
            } else if tickets.iter().any(Option::is_some) {
                under_way.push((deed, way, tickets));
            } else {
                let words = if way == Way::Undo { format!("Undone: {}", deed.caption) } else { deed.caption.clone() };
                *toast = Some((words, way != Way::Undo && !deed.undo.is_empty(), Instant::now()));
                if way == Way::Do {
                    undone.clear();
                }
                if way == Way::Undo { &mut *undone } else { &mut *done }
                    .extend((!deed.undo.is_empty()).then_some(deed));
                done.drain(..done.len().saturating_sub(KEPT));
            }
        }
    }
}
