//! Mail that the office writes so that nobody waits for what will never come.

use std::collections::BTreeMap;

use super::Hive;
use crate::model::{
    Act, AgentId, Approval, Change, Concern, Draft, Matter, Message, MessageId, Obligation, Party, Tag, Task, text,
};

/// How many subjects a notice lists.
const LISTED: usize = 20;

impl Hive {
    /// A notice from the office.
    pub fn tell(&mut self, to: &Party, subject: String, body: String) {
        let notice = self.notice_to(to, subject, body);
        self.post(notice);
    }

    /// One that reaches a busy agent after its running tool call.
    pub fn tell_urgently(&mut self, to: &Party, subject: String, body: String) {
        let notice = self.notice_to(to, subject, body);
        self.post(Message { urgent: true, ..notice });
    }

    /// One that wakes nobody.
    pub fn tell_aside(&mut self, to: &Party, subject: String, body: String) {
        let notice = self.notice_to(to, subject, body);
        self.post(Message { tag: Some(Tag::Aside), ..notice });
    }

    pub(super) fn notice_to(&mut self, to: &Party, subject: String, body: String) -> Message {
        Message::new(self.router.next_id(), Party::Office, to.clone(), Act::Inform, subject, body)
    }

    /// Whether the agent has asked something since `mail`, and has no answer yet.
    pub fn is_waiting(&self, party: &Party, since: MessageId) -> bool {
        let is_hiring = |it: &Approval| it.agent.as_ref() == party.agent() && matches!(it.matter, Matter::Hire { .. });
        // Its brief may be yet to go out, or its report yet to come.
        let is_under_way = |task: &Task| {
            task.owner == *party
                && task.assignee.as_ref() != party.agent()
                && task.status.is_open()
                && task.work.is_some()
        };
        self.office.obligations.iter().any(|it| it.asker == *party && it.mail > since)
            || self.tasks().iter().any(is_under_way)
            || self.office.approvals.iter().any(is_hiring)
    }

    /// The agent ended its turn. Whoever it left without an answer gets what it said last.
    pub fn pass_on_last_words(&mut self, agent: &AgentId, words: &str) {
        let party = Party::from(agent);
        let is_read = |id| self.unread.get(&party).is_none_or(|unread| !unread.contains_key(&id));
        // A reply that waits unread is about to start another turn, in which the agent can answer properly.
        let expects_more = |it: &Obligation| self.is_waiting(&party, it.mail) || self.has_waking_mail(&party);
        let owed = self.office.owed_by(&party).filter(|it| it.task.is_none() && is_read(it.mail) && !expects_more(it));
        let mut told = Vec::new();
        for Obligation { mail, asker, subject, .. } in owed.cloned().collect::<Vec<_>>() {
            let words = if words.trim().is_empty() { "(It said nothing.)" } else { words };
            let draft = Draft {
                to: vec![asker.to_string()],
                subject: format!("Re: {subject}"),
                body: words.chars().take(100_000).collect(),
                in_reply_to: Some(mail.to_string()),
                ..Draft::default()
            };
            let id = self.router.next_id();
            match self.compose(id, &party, draft) {
                Ok(message) if !told.contains(&asker) => {
                    self.post(Message { tag: message.tag.or(Some(Tag::LastWords)), ..message });
                    told.push(asker);
                }
                _ => self.emit(Change::Waived { mail, by: party.clone() }),
            }
        }
    }

    pub fn has_waking_mail(&self, party: &Party) -> bool {
        self.unread(party).any(|(_, urgency)| urgency > crate::model::Urgency::Quiet)
    }

    /// Takes an agent off the roster, and tells each sender what it left unread or unanswered.
    pub(super) fn see_off(&mut self, agent: &AgentId) {
        let (party, name) = (Party::from(agent), self.office.agent_name(agent).to_owned());
        let mut left = BTreeMap::<Party, BTreeMap<MessageId, String>>::new();
        for it in self.office.owed_by(&party).filter(|it| it.task.is_none()) {
            left.entry(it.asker.clone()).or_default().insert(it.mail, it.subject.clone());
        }
        for id in self.layout.mailbox(&party).unread_ids().unwrap_or_default() {
            let message = self.open_unread(&party, id);
            if message.urgency(&party) > crate::model::Urgency::Quiet && !matches!(message.tag, Some(Tag::Task(_))) {
                left.entry(message.from.clone()).or_default().insert(id, message.headline());
            }
        }
        self.unread.remove(&party);
        // Nothing would look at these again. That of its worktree stays, since the worktree may.
        for concern in Concern::ALL.iter().filter(|it| **it != Concern::Worktree) {
            self.set_fault(&concern.about(agent), None);
        }
        self.emit(Change::Dismissed { agent: agent.clone() });
        for (sender, mail) in left {
            if self.office.has_inbox(&sender) {
                let subject = format!("{name} left before dealing with {}", text::count(mail.len(), "message"));
                let lines = mail.iter().take(LISTED).map(|(id, subject)| format!("- {id}: {subject}\n"));
                self.tell(&sender, subject, lines.collect());
            }
        }
    }
}
