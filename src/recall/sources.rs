//! What is searched, and how each kind of file becomes passages.

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir, os::unix::MetadataExt};

use crate::{
    hive::{
        Layout, mailbox, memory,
        notes::{self, Kind},
    },
    model::{AgentId, Change, text},
};

/// About a page. Further passages begin another section.
const SECTION_BYTES: usize = 4000;
const TITLE_CHARS: usize = 120;

pub struct Passage {
    pub text: String,
    pub line: usize,
}

/// Passages on one subject, which are judged together as well as each by itself: a note, a message, a task, or a
/// document's paragraphs under one heading.
pub struct Section {
    pub title: String,
    pub passages: Vec<Passage>,
    /// Tells it from the others of its file.
    pub entry: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Content {
    pub agent: Option<AgentId>,
    pub sections: Vec<Section>,
    pub problem: Option<String>,
}

fn files_under(dir: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_wanted = |it: &DirEntry| {
        it.depth() == 0
            || !Some(it.file_name().to_string_lossy()).is_some_and(|name| name.starts_with('.') || name.ends_with('~'))
    };
    WalkDir::new(dir).into_iter().filter_entry(is_wanted).flatten().filter(|it| !it.file_type().is_dir())
}

fn agents(layout: &Layout) -> impl Iterator<Item = AgentId> {
    std::fs::read_dir(layout.agents())
        .into_iter()
        .flatten()
        .filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok())
}

/// The files that anyone may change, each with what tells that it has.
pub fn editable(layout: &Layout) -> impl Iterator<Item = (PathBuf, i64)> {
    let own = agents(layout).flat_map(|agent| [layout.memory(&agent), layout.archive(&agent)]);
    let roots = [layout.board(), layout.tasks(), layout.knowledge()].into_iter().chain(own);
    roots.flat_map(|root| files_under(&root)).filter_map(|file| {
        let meta = file.metadata().ok()?;
        let facts = [meta.ino() as i64, meta.len() as i64, meta.ctime(), meta.ctime_nsec()].map(i64::to_le_bytes);
        Some((file.into_path(), xxhash_rust::xxh3::xxh3_64(facts.as_flattened()) as i64))
    })
}

/// Handled mail and old tasks. They are too many to look at for each search, so after this the log tells of new ones.
pub fn filed(layout: &Layout) -> impl Iterator<Item = PathBuf> {
    let parties = agents(layout).map(|agent| (&agent).into()).chain([crate::model::Party::Human]);
    let folders =
        parties.map(|party| layout.mailbox(&party).inbox().join(".done")).chain([layout.root().join("tasks")]);
    folders.flat_map(|folder| files_under(&folder)).map(DirEntry::into_path)
}

pub fn filed_by(layout: &Layout, change: &Change) -> Vec<PathBuf> {
    match change {
        Change::Read { by, mail } => mail.iter().map(|id| layout.mailbox(by).done_path(*id)).collect(),
        Change::TaskRemoved { task } => vec![layout.archived_task(*task)],
        _ => Vec::new(),
    }
}

/// `path` is within the hive. The error says why it cannot be searched.
pub fn read(layout: &Layout, path: &str) -> Result<Content, String> {
    let (file, mut content) = (layout.root().join(path), Content::default());
    let bytes = || memory::read(&file).map_err(String::from);
    match path.split('/').collect::<Vec<_>>()[..] {
        ["agents", _, "inbox", ..] | ["human", ..] => {
            let message = mailbox::read(&file)?;
            content.agent = message.from.agent().cloned();
            content.add(&message.full_text(), &message.headline(), 0, 0);
        }
        ["tasks.json"] | ["tasks", ..] => {
            // A ledger that does not parse is a fault of its own.
            let ledger: Value = serde_json::from_str(&bytes()?).unwrap_or_default();
            for (index, task) in
                ledger["tasks"].as_array().map_or(std::slice::from_ref(&ledger), Vec::as_slice).iter().enumerate()
            {
                let [id, title, description, result] =
                    ["id", "title", "description", "result"].map(|key| task[key].as_str().unwrap_or_default());
                content.add(&format!("{id} {title}\n{description}\n{result}"), title, index, 0);
            }
        }
        ref parts => {
            // A power loss can leave zeros in a memory, whose notes must still be found.
            let is_text = |text: &String| parts[0] != "knowledge" || !text.contains('\0');
            let text = Some(bytes()?).filter(is_text).ok_or("it is not text")?;
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            content.problem =
                text.contains(char::REPLACEMENT_CHARACTER).then(|| "its words that are not UTF-8".to_owned());
            let name = if let ["knowledge", ..] = parts { &path["knowledge/".len()..] } else { "" };
            content.agent = if let ["agents", agent, ..] = parts { agent.parse().ok() } else { None };
            // A memory's title is its agent's name, which says nothing about any note.
            let entries = notes::entries(&text);
            let title = entries
                .first()
                .filter(|_| content.agent.is_some())
                .map(|it| it.heading)
                .filter(|it| it.ends_with("'s memory"));
            let mut begun = None;
            for (index, entry) in entries.iter().enumerate() {
                // A document's heading leads to what stands under it, which has it for a title.
                let has_body = entries.get(index + 1).is_some_and(|next| next.kind != Kind::Heading);
                let is_a_title = !name.is_empty() && has_body && name.len() + entry.heading.len() < TITLE_CHARS;
                if entry.kind == Kind::Heading && (is_a_title || Some(entry.heading) == title) {
                    begun = None;
                    continue;
                }
                let heading = if Some(entry.heading) == title { "" } else { entry.heading };
                // In a memory or on the board, one paragraph has nothing to do with the next.
                let has_room = content.sections.last().is_some_and(|it| it.bytes + entry.text.len() <= SECTION_BYTES);
                let first = begun.filter(|_| !name.is_empty() && entry.kind == Kind::Paragraph && has_room);
                let first = first.unwrap_or(entry.line);
                content.add(entry.text, &format!("{name} {}", text::line(heading, 200)), first, entry.line);
                begun = (entry.kind != Kind::Item).then_some(first);
            }
        }
    }
    Ok(content)
}

impl Content {
    /// `whole` begins on `line`, and goes on with the last section if that has the same `entry`.
    fn add(&mut self, whole: &str, title: &str, entry: usize, mut line: usize) {
        let mut counted = 0;
        for place in notes::passages(whole) {
            line += whole[std::mem::replace(&mut counted, place.start)..place.start].matches('\n').count();
            let own = whole[place].trim_start();
            let text = text::line(own.trim_prefix("- "), usize::MAX);
            match self.sections.last_mut() {
                _ if text.is_empty() => {}
                Some(section) if section.entry == entry && section.bytes < SECTION_BYTES => {
                    section.bytes += text.len();
                    section.passages.push(Passage { text, line });
                }
                _ => {
                    let (title, bytes) = (text::line(title, TITLE_CHARS), text.len());
                    self.sections.push(Section { title, entry, bytes, passages: vec![Passage { text, line }] });
                }
            }
        }
    }
}
