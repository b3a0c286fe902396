//! The faults that are about one agent, or about the human's mailbox.

use std::fmt::Display;

use super::word_enum;

word_enum! {
    Concern, "a kind of fault" {
        Memory = "the memory of",
        Inbox = "the inbox of",
        Filing = "the read mail of",
        Outbox = "the outbox of",
        Usage = "the usage of",
        Watch = "the watch on",
        Setup = "the set-up for",
        Worktree = "the worktree of",
    }
}

impl Concern {
    /// The fault's name.
    pub fn about(self, who: &impl Display) -> String {
        format!("{self} {who}")
    }
}
