//! Upkeep that a full disk has refused. Nothing else may come that would set it off again, so it is remembered.

use super::{Hive, error::Error};
use crate::model::{AgentId, MessageId, Party};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Chore {
    Ledger,
    Memory(AgentId),
    /// Of mail that has been read.
    Filing(Party, Vec<MessageId>),
}

impl Chore {
    fn fault(&self) -> String {
        match self {
            Self::Ledger => "tasks.json".to_owned(),
            Self::Memory(agent) => format!("the memory of {agent}"),
            Self::Filing(party, _) => format!("the read mail of {party}"),
        }
    }
}

impl Hive {
    /// Raises or clears its fault.
    pub(super) fn note_outcome(&mut self, chore: Chore, failure: Option<&Error>) {
        self.set_fault(&chore.fault(), failure.map(Error::to_string));
        if failure.is_some_and(Error::is_for_want_of_room) {
            self.chores.insert(chore);
        }
    }

    /// Each one that fails again is remembered again.
    pub(super) fn redo_chores(&mut self) {
        for chore in std::mem::take(&mut self.chores) {
            match chore {
                Chore::Ledger => self.tend_ledger(),
                Chore::Memory(agent) => self.tend_memory(&agent),
                Chore::Filing(party, mail) => drop(self.mark_read(&party, &mail)),
            }
        }
    }
}
