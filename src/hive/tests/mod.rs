//! The hive's rules, on a real folder with no runtime round it.

mod properties;
mod rewind;
mod routing;
mod tasks;

use std::{
    fs::{self, File},
    time::{Duration, SystemTime},
};

use serde_json::Value;
use tempfile::TempDir;

use super::{Hive, Layout, Routed, settle};
use crate::model::{AgentId, Event, Hire, Message, Party, Recruit};

/// A hive with a manager, Boss, and two builders, Ada and Bo.
struct Team {
    hive: Hive,
    /// Every event since the hive was made.
    events: Vec<Event>,
    dir: TempDir,
}

fn id(text: &str) -> AgentId {
    text.parse().unwrap()
}

impl Team {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let mut team = Self { hive: Self::open(&dir), events: Vec::new(), dir };
        for (name, role) in [("Boss", "manager"), ("Ada", "builder"), ("Bo", "builder")] {
            team.hire(name, role);
        }
        team
    }

    fn open(dir: &TempDir) -> Hive {
        Hive::open(Layout::new(&dir.path().join("hive")).unwrap(), dir.path(), false).unwrap()
    }

    /// Drops what was not flushed, as a kill does.
    fn crash(&mut self) {
        self.hive = Self::open(&self.dir);
    }

    /// Writes the log. Claims are removed only if `settles`.
    fn flush(&mut self, settles: bool) {
        let flushed = self.hive.flush();
        self.events.extend(flushed.events);
        if settles {
            settle::settle(&flushed.settled).unwrap();
        }
    }

    fn hire(&mut self, name: &str, role: &str) {
        let recruit = Recruit { name: name.into(), role: role.parse().ok(), capabilities: Vec::new() };
        let agent = self.hive.candidate(&Hire { recruit, ..Hire::default() }).unwrap();
        self.hive.hire(agent).unwrap();
    }

    fn set(&mut self, settings: &str) {
        fs::write(self.hive.layout.settings(), settings).unwrap();
        self.hive.take_edit(super::watch::Edit::Settings);
    }

    /// Routes a file that was written long enough ago to be final.
    fn route(&mut self, sender: &str, name: &str, content: impl AsRef<[u8]>) {
        let path = self.hive.layout.outbox(&id(sender)).join(name);
        fs::write(&path, content).unwrap();
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
        assert_eq!(self.hive.route(&id(sender), name.as_ref()), Routed::Handled);
    }

    fn send(&mut self, sender: &str, order: Value) {
        self.route(sender, &format!("{}.json", fastrand::u64(..)), order.to_string());
    }

    /// From the folder, not from the hive's index of it.
    fn inbox(&self, party: &str) -> Vec<Message> {
        let mailbox = self.hive.layout.mailbox(&party.parse().unwrap());
        mailbox.unread_ids().unwrap().into_iter().map(|id| mailbox.find(id).unwrap()).collect()
    }

    fn subjects(&self, party: &str) -> Vec<String> {
        self.inbox(party).iter().map(Message::headline).collect()
    }

    #[track_caller]
    fn last(&self, party: &str) -> Message {
        self.inbox(party).pop().expect("the inbox is empty")
    }

    fn read_all(&mut self, party: &str) {
        let party: Party = party.parse().unwrap();
        let ids: Vec<_> = self.hive.unread(&party).map(|(id, _)| id).collect();
        self.hive.mark_read(&party, &ids).unwrap();
    }
}
