//! One party's `inbox/`, `inbox/.done/` and `cursor.json`.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    Layout,
    error::{At, Result},
    files,
};
use crate::model::{Address, Letter, MailState, Message, MessageId, Office, Party, Timestamp};

/// Above the limit on what is sent, since escaping and the envelope add to it.
const MAX_STORED_BYTES: u64 = 8 << 20;

pub struct Mailbox {
    dir: PathBuf,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub last_read: Option<MessageId>,
    /// Handed to the CLI with no receipt yet. If these are handed over again, they are marked as repeats.
    pub offered: BTreeSet<MessageId>,
}

/// A time that sorts, and that any file system takes in a name.
pub fn stamp(time: Timestamp) -> String {
    format!("{}-{:03}Z", time.strftime("%Y-%m-%dT%H-%M-%S"), time.subsec_millisecond())
}

fn file_name(id: MessageId) -> String {
    format!("{}-{id}.json", stamp(id.time()))
}

pub fn id_of(name: &str) -> Option<MessageId> {
    let id = name.strip_suffix(".json")?.rsplit('-').next()?.parse().ok()?;
    (name == file_name(id)).then_some(id)
}

impl Mailbox {
    pub(super) fn new(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn inbox(&self) -> PathBuf {
        self.dir.join("inbox")
    }

    pub fn unread_path(&self, id: MessageId) -> PathBuf {
        self.inbox().join(file_name(id))
    }

    /// Sharded, so that no folder and no git tree grows with history.
    pub fn done_path(&self, id: MessageId) -> PathBuf {
        self.inbox().join(format!(".done/{}/{:x}/{}", id.time().strftime("%Y-%m-%d"), id.shard(), file_name(id)))
    }

    /// Where a custom agent that files its own mail puts it.
    pub(super) fn self_filed_path(&self, id: MessageId) -> PathBuf {
        self.inbox().join(".done").join(file_name(id))
    }

    /// Everywhere that a copy can be.
    pub(super) fn paths(&self, id: MessageId) -> [PathBuf; 3] {
        [self.unread_path(id), self.self_filed_path(id), self.done_path(id)]
    }

    pub fn find(&self, id: MessageId) -> Option<Message> {
        self.paths(id).iter().find_map(|path| read(path).ok())
    }

    pub fn unread_ids(&self) -> Result<BTreeSet<MessageId>> {
        Ok(files::names_in(&self.inbox())?.iter().filter_map(|name| id_of(name)).collect())
    }

    /// Writes `recipient`'s copy by way of `scratch`, so that the inbox never shows half a file.
    pub(super) fn put(&self, message: &Message, recipient: &Party, scratch: &Path) -> Result<()> {
        let to = if message.to == Address::Broadcast { Address::Broadcast } else { Address::One(recipient.clone()) };
        let copy = Message { to, ..message.clone() };
        // Indenting what a sender has nested could make it a hundred times as long.
        let bytes =
            if copy.extra.is_empty() { files::to_json(&copy) } else { serde_json::json!(copy).to_string().into() };
        fs::write(scratch, bytes).at(&self.inbox())?;
        files::move_to(scratch, &self.unread_path(message.id))
    }

    /// The newest `limit` messages, oldest first. Unread ones are chosen before read ones.
    pub fn letters(&self, limit: usize, office: &Office) -> Result<Vec<Letter>> {
        let unread = self.unread_ids()?;
        let mut ids: Vec<_> = unread.iter().rev().take(limit).copied().collect();
        let done = self.inbox().join(".done");
        let mut days = files::names_in(&done)?;
        days.retain(|day| done.join(day).is_dir());
        days.sort();
        while let Some(day) = days.pop().filter(|_| ids.len() < limit) {
            let mut of_day = BTreeSet::new();
            for shard in files::names_in(&done.join(&day))? {
                let names = files::names_in(&done.join(&day).join(shard)).unwrap_or_default();
                of_day.extend(names.iter().filter_map(|name| id_of(name)));
            }
            ids.extend(of_day.into_iter().rev().take(limit - ids.len()));
        }
        ids.sort();
        let letter = |message: Message| {
            let state = match office.tracked(message.id) {
                Some(tracked) if tracked.answered => MailState::Answered,
                _ if unread.contains(&message.id) => MailState::Delivered,
                _ => MailState::Read,
            };
            Letter { message, state }
        };
        Ok(ids.into_iter().filter_map(|id| self.find(id)).map(letter).collect())
    }

    /// A cursor that is missing or torn only costs the marks on repeats.
    pub fn cursor(&self) -> Cursor {
        fs::read(self.dir.join("cursor.json")).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default()
    }

    pub(super) fn update_cursor(&self, scratch: &Path, change: impl FnOnce(&mut Cursor)) -> Result<()> {
        let (mut cursor, path) = (self.cursor(), self.dir.join("cursor.json"));
        change(&mut cursor);
        fs::write(scratch, files::to_json(&cursor)).at(&path)?;
        files::move_to(scratch, &path)
    }
}

/// With the state that the mailboxes show.
pub(super) fn letter(layout: &Layout, message: Message) -> Letter {
    let is_unread = message.recipients.iter().any(|party| layout.mailbox(party).unread_path(message.id).exists());
    Letter { state: if is_unread { MailState::Delivered } else { MailState::Read }, message }
}

pub fn read(path: &Path) -> Result<Message> {
    let text = files::decode(&files::read_plain(path, MAX_STORED_BYTES)?)?;
    serde_json::from_str(&text).map_err(|error| error.to_string().into())
}
