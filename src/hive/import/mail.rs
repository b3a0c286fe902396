//! Mail, read, unread and unsent. Each message gets an id of ours, and keeps the source's as its `sender_id`.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{Import, agents::folder_of, text_of};
use crate::{
    hive::{Result, files, now},
    model::{Act, Address, ConversationId, Message, MessageId, Party, Timestamp},
};

const CARRIED: &[&str] = &[
    "id",
    "conversation",
    "in_reply_to",
    "from",
    "to",
    "act",
    "subject",
    "body",
    "hops",
    "requires_reply",
    "needs_human",
    "created_at",
];

struct Copy {
    holder: Party,
    is_read: bool,
    raw: Value,
}

impl Import {
    pub(super) fn mail(&mut self) -> Result<()> {
        let mut copies = Vec::new();
        let mut agents: Vec<_> = self.ids.iter().filter_map(|(old, id)| Some((folder_of(old)?, id.clone()))).collect();
        agents.sort();
        for (folder, id) in agents {
            for (dir, is_read) in [("inbox", false), ("inbox/.done", true)] {
                for file in self.json_files(&folder.join(dir))? {
                    match self.read_json(&file) {
                        Some(raw @ Value::Object(_)) => copies.push(Copy { holder: (&id).into(), is_read, raw }),
                        Some(_) => self.note(format!("{} was left, since it is no message", file.display())),
                        None => {}
                    }
                }
            }
            for file in self.json_files(&folder.join("outbox"))? {
                self.copy(&file, &self.target.outbox(&id).join(file.file_name().unwrap_or_default()))?;
                self.report.unsent += 1;
            }
            for file in self.json_files(&folder.join("outbox/.sent"))? {
                if let Some(name) = file.file_name().filter(|name| name.to_string_lossy().starts_with("bad-")) {
                    self.copy(&file, &self.target.agent(&id).join("bounced").join(name))?;
                    self.note(format!(
                        "{} was never delivered there, and is kept in agents/{id}/bounced/",
                        file.display()
                    ));
                }
            }
        }
        self.file_copies(&copies)
    }

    fn json_files(&self, dir: &Path) -> Result<Vec<PathBuf>> {
        let mut names =
            if self.source.join(dir).is_dir() { files::names_in(&self.source.join(dir))? } else { Vec::new() };
        names.sort();
        Ok(names.iter().filter(|name| name.ends_with(".json")).map(|name| dir.join(name)).collect())
    }

    fn file_copies(&mut self, copies: &[Copy]) -> Result<()> {
        // The copies of a broadcast are the same text, and different messages may share the source's id.
        let (mut messages, mut taken, mut by_old_id) = (HashMap::new(), HashSet::new(), HashMap::new());
        for Copy { holder, raw, .. } in copies {
            let (id, holders) = messages.entry(raw.to_string()).or_insert_with(|| {
                let sent =
                    text_of(&raw["created_at"]).parse().ok().filter(|at| (Timestamp::UNIX_EPOCH..now()).contains(at));
                let mut id = MessageId::at(sent.unwrap_or_else(now), 0);
                while !taken.insert(id) {
                    id = id.next();
                }
                (id, Vec::new())
            });
            holders.push(holder.clone());
            by_old_id.insert(text_of(&raw["id"]), *id);
        }
        by_old_id.remove("");
        for Copy { holder, is_read, raw } in copies {
            let (id, holders) = &messages[&raw.to_string()];
            // That app has no inbox for the human, and leaves such mail with its manager.
            let holder = if raw["to"] == "human" { &Party::Human } else { holder };
            let mut message = self.message(*id, raw, holder);
            message.in_reply_to = by_old_id.get(&text_of(&raw["in_reply_to"])).copied();
            if raw["to"] == "broadcast" {
                (message.to, message.recipients) = (Address::Broadcast, holders.clone());
            }
            let mailbox = self.target.mailbox(holder);
            super::write(
                &if *is_read { mailbox.done_path(*id) } else { mailbox.unread_path(*id) },
                &files::to_json(&message),
            )?;
            *(if *is_read { &mut self.report.read } else { &mut self.report.unread }) += 1;
        }
        Ok(())
    }

    fn message(&self, id: MessageId, raw: &Value, holder: &Party) -> Message {
        let (sender, act) = (text_of(&raw["from"]), text_of(&raw["act"]).parse().unwrap_or(Act::Inform));
        let from =
            self.ids.get(&sender).map_or(if sender == "human" { Party::Human } else { Party::Office }, Party::from);
        let mut message = Message::new(id, from, holder.clone(), act, text_of(&raw["subject"]), text_of(&raw["body"]));
        let is_lost = |key: &str| match key {
            "from" => message.from == Party::Office,
            "act" => text_of(&raw["act"]).parse::<Act>().is_err(),
            _ => !CARRIED.contains(&key),
        };
        let extra = raw.as_object().into_iter().flatten().filter(|(key, _)| is_lost(key));
        message.extra = extra.map(|(key, value)| (key.clone(), value.clone())).collect();
        message.conversation =
            raw["conversation"].as_str().map_or(message.conversation, |name| ConversationId(name.to_owned()));
        message.requires_reply &= raw["requires_reply"] != false;
        (message.needs_human, message.sender_id) = (raw["needs_human"] == true, raw["id"].as_str().map(str::to_owned));
        message
    }
}
