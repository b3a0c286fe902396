//! Mail going into inboxes, and out of them once it is read.

use std::path::PathBuf;

use super::{Hive, chores::Chore, error::Result, files, mailbox};
use crate::model::{Act, Change, Concern, Letter, Message, MessageId, Party, Provider, Urgency};

impl Hive {
    /// Oldest first.
    pub fn unread(&self, party: &Party) -> impl Iterator<Item = (MessageId, Urgency)> + use<'_> {
        self.unread.get(party).into_iter().flatten().map(|(id, urgency)| (*id, *urgency))
    }

    /// An unread message. If its file was spoilt, a notice that says where the file is stands in for it.
    pub fn open_unread(&self, party: &Party, id: MessageId) -> Message {
        let mailbox = self.layout.mailbox(party);
        mailbox::read(&mailbox.unread_path(id)).unwrap_or_else(|error| {
            let body = format!("{error}. Read the file itself: {}", mailbox.done_path(id).display());
            Message::new(id, Party::Office, party.clone(), Act::Inform, "A message could not be read".to_owned(), body)
        })
    }

    /// Any message, from the mailbox of someone who got it.
    pub fn letter(&self, id: MessageId) -> Result<Letter> {
        let message = self.find_copy(id).ok_or(format!("no mailbox holds the message {id}"))?;
        Ok(match self.office.tracked(id) {
            Some(tracked) => Letter { message, state: tracked.state() },
            None => mailbox::letter(&self.layout, message),
        })
    }

    /// Notes that these are being handed to the CLI, which is not yet a receipt.
    pub fn mark_offered(&mut self, party: &Party, ids: &[MessageId]) -> Result<()> {
        self.layout.mailbox(party).update_cursor(&self.scratch(), |cursor| cursor.offered.extend(ids))
    }

    /// Files the messages under `.done/` and moves the cursor on.
    pub fn mark_read(&mut self, party: &Party, ids: &[MessageId]) -> Result<()> {
        let mailbox = self.layout.mailbox(party);
        let (mut read, mut outcome) = (Vec::new(), Ok(()));
        for &id in ids.iter().filter(|id| self.unread.get(party).is_some_and(|unread| unread.contains_key(id))) {
            let moved = files::move_to(&mailbox.unread_path(id), &mailbox.done_path(id));
            match moved.or_else(|_| files::move_to(&mailbox.self_filed_path(id), &mailbox.done_path(id))) {
                Err(error) if mailbox.unread_path(id).exists() => outcome = Err(error),
                _ => read.push(id),
            }
        }
        self.note_outcome(Chore::Filing(party.clone(), ids.to_vec()), outcome.as_ref().err());
        if read.is_empty() {
            return outcome;
        }
        for &id in &read {
            self.unread.get_mut(party).map(|unread| unread.remove(&id));
            self.pending.commit.paths.extend(mailbox.paths(id));
        }
        // The files' places are the record, so on a full disk the cursor may lag.
        let _ = mailbox.update_cursor(&self.scratch(), |cursor| {
            cursor.last_read = read.last().copied();
            cursor.offered.retain(|id| !read.contains(id));
        });
        self.emit(Change::Read { by: party.clone(), mail: read.clone() });
        if self.tasks().iter().filter_map(|task| task.brief.as_ref()).any(|brief| read.contains(&brief.mail)) {
            self.tend_ledger();
        }
        outcome
    }

    /// Puts a copy in each recipient's inbox and logs it. Doing so again, after a crash or a full disk, adds only what
    /// is missing.
    pub(super) fn deliver(&mut self, message: &Message) -> Result<()> {
        let (id, scratch) = (message.id, self.scratch());
        let is_logged = self.router.is_logged(id);
        for party in &message.recipients {
            let mailbox = self.layout.mailbox(party);
            // A logged copy that is gone was deleted by its reader. One that does not parse was cut by a power loss.
            let is_wanted =
                if mailbox.paths(id).iter().any(|it| it.exists()) { mailbox.find(id).is_none() } else { !is_logged };
            if is_wanted {
                mailbox.put(message, party, &scratch)?;
            }
        }
        for party in &message.recipients {
            let path = self.layout.mailbox(party).unread_path(id);
            if path.exists() && self.office.has_inbox(party) {
                self.unread.entry(party.clone()).or_default().insert(id, message.urgency(party));
            }
            self.touch(path);
        }
        if !is_logged {
            self.emit(Change::Delivered { mail: message.envelope() });
            self.router.note_logged(id);
            self.queue_mail(message);
        }
        Ok(())
    }

    pub(super) fn find_copy(&self, id: MessageId) -> Option<Message> {
        let likely = self.office.tracked(id).into_iter().flat_map(|tracked| tracked.mail.to.iter().cloned());
        let everyone = self.registry.value().agents.iter().map(|agent| Party::from(&agent.id));
        likely.chain([Party::Human]).chain(everyone).find_map(|party| self.layout.mailbox(&party).find(id))
    }

    /// Follows a file that someone else moved: out of the inbox is a receipt, and into it makes it unread again.
    pub(super) fn sync_inbox_file(&mut self, party: &Party, id: MessageId) {
        let is_listed = self.unread.get(party).is_some_and(|unread| unread.contains_key(&id));
        match (self.layout.mailbox(party).unread_path(id).exists(), is_listed) {
            (false, true) => drop(self.mark_read(party, &[id])),
            (true, false) if !self.router.is_stuck() => {
                self.pending.commit.paths.extend(self.layout.mailbox(party).paths(id));
                self.sync_inbox(party);
            }
            _ => {}
        }
    }

    pub(super) fn sync_inboxes(&mut self) {
        let agents: Vec<Party> = self.office.members.iter().map(|member| (&member.agent.id).into()).collect();
        for party in agents.iter().chain([&Party::Human]) {
            self.sync_inbox(party);
        }
    }

    /// Brings the index and the fold into line with an inbox's folder.
    pub(super) fn sync_inbox(&mut self, party: &Party) {
        let listed = self.layout.mailbox(party).unread_ids();
        self.set_fault(&Concern::Inbox.about(party), listed.as_ref().err().map(ToString::to_string));
        let Some(ids) = listed.ok().filter(|_| self.office.has_inbox(party)) else { return };

        // Opening each file tells its urgency. A custom agent may never read its mail, and let thousands pile up.
        let member = party.agent().and_then(|agent| self.office.member(agent));
        let opened = if member.is_some_and(|it| it.agent.provider != Provider::Custom) { usize::MAX } else { 64 };
        let known = self.unread.remove(party).unwrap_or_default();
        let urgency = |(index, id): (usize, &MessageId)| match known.get(id) {
            Some(urgency) => (*id, *urgency),
            None if index < opened => (*id, self.open_unread(party, *id).urgency(party)),
            None => (*id, Urgency::Normal),
        };
        self.unread.insert(party.clone(), ids.iter().enumerate().map(urgency).collect());

        let tracked = self.office.recent_mail.iter().filter(|tracked| tracked.unread_by.contains(party));
        let gone: Vec<_> = tracked.map(|tracked| tracked.mail.id).filter(|id| !ids.contains(id)).collect();
        if !gone.is_empty() {
            self.emit(Change::Read { by: party.clone(), mail: gone });
        }
        if self.office.unread(party) != ids.len() {
            self.emit(Change::Unread { party: party.clone(), count: ids.len() });
        }
    }

    /// The one temporary name that the hive needs, since it writes one file at a time.
    pub(super) fn scratch(&self) -> PathBuf {
        self.layout.spool().join("scratch.tmp")
    }
}
