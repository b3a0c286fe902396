//! What the fold does not hold, and a panel must therefore ask for.

use bevy_egui::egui::Ui;

use super::{session::Session, widgets};
use crate::model::{Answer, Command, Ticket};

/// The answer to a query, asked again whenever its `key` changes.
pub struct Fetched<K> {
    key: Option<K>,
    pending: Option<Ticket>,
    answer: Option<Result<Answer, String>>,
    answers: u64,
}

impl<K> Default for Fetched<K> {
    fn default() -> Self {
        Self { key: None, pending: None, answer: None, answers: 0 }
    }
}

impl<K: PartialEq> Fetched<K> {
    /// Shows a failure itself.
    pub fn get(&mut self, ui: &mut Ui, session: &mut Session, key: K, query: Command) -> Option<&Answer> {
        if let Some(answer) = session.outcome(&mut self.pending) {
            (self.answer, self.answers) = (Some(answer), self.answers + 1);
        }
        if self.pending.is_none() && self.key.as_ref() != Some(&key) {
            (self.pending, self.key) = (session.ask(query), Some(key));
        }
        self.answer.as_ref()?.as_ref().inspect_err(|problem| widgets::problem(ui, problem)).ok()
    }

    /// Has the next `get` ask again.
    pub fn refresh(&mut self) {
        self.key = None;
    }

    pub fn last(&self) -> Option<&Answer> {
        self.answer.as_ref()?.as_ref().ok()
    }

    /// How many have come, which tells whether something worked out from the last is still good.
    pub fn answers(&self) -> u64 {
        self.answers
    }
}
