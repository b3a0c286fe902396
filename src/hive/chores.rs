//! Upkeep that a full disk has refused. Nothing else may come that would set it off again, so it is remembered.

use super::{Hive, error::Error};
use crate::model::{AgentId, Concern, MessageId, Party};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Chore {
    Ledger,
    Roster,
    /// The tasks of an agent that has changed its role, with the manager that there was before.
    Recast(AgentId, Option<AgentId>),
    Memory(AgentId),
    /// Of mail that has been read.
    Filing(Party, Vec<MessageId>),
}

impl Chore {
    fn fault(&self) -> String {
        match self {
            Self::Ledger | Self::Recast(..) => "tasks.json".to_owned(),
            Self::Roster => "registry.json".to_owned(),
            Self::Memory(agent) => Concern::Memory.about(agent),
            Self::Filing(party, _) => Concern::Filing.about(party),
        }
    }
}

impl Hive {
    /// Raises or clears its fault.
    pub(super) fn note_outcome(&mut self, chore: Chore, failure: Option<&Error>) {
        let (about, lacks_room) = (chore.fault(), failure.is_some_and(Error::is_for_want_of_room));
        // Each try may name another file, and the log's room is not to go on saying so.
        if !(lacks_room && self.office.faults.contains_key(&about)) {
            self.set_fault(&about, failure.map(Error::to_string));
        }
        self.chores.extend(lacks_room.then_some(chore));
    }

    /// Each one that fails again is remembered again.
    pub(super) fn redo_chores(&mut self) {
        for chore in std::mem::take(&mut self.chores) {
            match chore {
                Chore::Ledger => self.tend_ledger(),
                Chore::Roster => self.reload_registry(),
                Chore::Recast(agent, former) => self.recast_tasks(&agent, former.as_ref()),
                Chore::Memory(agent) => self.tend_memory(&agent),
                Chore::Filing(party, mail) => drop(self.mark_read(&party, &mail)),
            }
        }
    }
}
