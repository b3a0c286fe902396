//! Turns file system events into what they mean for the hive.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{Layout, mailbox, outbox};
use crate::model::{AgentId, MessageId, Party};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Seen {
    /// A file in an outbox.
    Outgoing(AgentId, OsString),
    /// The outbox itself was made or removed, which ends the watch on it.
    Outbox(AgentId),
    Edit(Edit),
    /// Events were lost, so anything may have changed.
    Everything,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Edit {
    Registry,
    Tasks,
    Settings,
    /// The policy, the prices or a provider, which the runtime reads.
    Rules(PathBuf),
    Limits,
    Map(PathBuf),
    Board,
    Role(PathBuf),
    Memory(AgentId),
    Inbox(Party, MessageId),
    /// A file that is only to be committed.
    Document(PathBuf),
}

/// FSEvents follows a whole tree at no cost, but allows few roots, and starts again for each new one.
const WATCHES_ALL: bool = cfg!(target_os = "macos");

/// With inotify it watches single folders, never `.done/` or `.git`, so the number of watches does not grow with history.
pub struct Watcher {
    layout: Layout,
    inner: RecommendedWatcher,
}

impl Watcher {
    pub fn start(layout: &Layout, mut report: impl FnMut(Seen) + Send + 'static) -> notify::Result<Self> {
        let root = layout.root().to_owned();
        let handle = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if !event.need_rescan() => {
                event.paths.iter().filter_map(|it| classify(&root, it)).for_each(&mut report)
            }
            _ => report(Seen::Everything),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut inner = RecommendedWatcher::new(handle, config)?;
        if WATCHES_ALL {
            inner.watch(layout.root(), RecursiveMode::Recursive)?;
        } else {
            let inbox = layout.mailbox(&Party::Human).inbox();
            for dir in [layout.root().to_owned(), layout.roles(), layout.providers(), layout.maps(), inbox] {
                inner.watch(&dir, RecursiveMode::NonRecursive)?;
            }
            inner.watch(&layout.knowledge(), RecursiveMode::Recursive)?;
        }
        Ok(Self { layout: layout.clone(), inner })
    }

    pub fn add(&mut self, agent: &AgentId) -> notify::Result<()> {
        self.folders(agent).iter().try_for_each(|dir| {
            fs::create_dir_all(dir)?;
            if WATCHES_ALL { Ok(()) } else { self.inner.watch(dir, RecursiveMode::NonRecursive) }
        })
    }

    pub fn remove(&mut self, agent: &AgentId) {
        for dir in self.folders(agent) {
            // A folder that is gone has lost its watch already.
            let _ = self.inner.unwatch(&dir);
        }
    }

    fn folders(&self, agent: &AgentId) -> [PathBuf; 3] {
        [self.layout.agent(agent), self.layout.mailbox(&agent.into()).inbox(), self.layout.outbox(agent)]
    }
}

fn classify(root: &Path, path: &Path) -> Option<Seen> {
    let parts: Vec<_> = path.strip_prefix(root).ok()?.iter().map(|part| part.to_str().unwrap_or_default()).collect();
    let edit = match parts.as_slice() {
        ["agents", agent, "outbox", _] => {
            let name = path.file_name().filter(|name| !outbox::is_temporary(name))?;
            return Some(Seen::Outgoing(agent.parse().ok()?, name.to_owned()));
        }
        ["agents", agent, "outbox"] => return Some(Seen::Outbox(agent.parse().ok()?)),
        ["agents", party, "inbox", name] | [party @ "human", "inbox", name] => {
            Edit::Inbox(party.parse().ok()?, mailbox::id_of(name)?)
        }
        ["agents", agent, "memory.md"] => Edit::Memory(agent.parse().ok()?),
        ["registry.json"] => Edit::Registry,
        ["tasks.json"] => Edit::Tasks,
        ["hivefloor.toml"] => Edit::Settings,
        ["policy.toml" | "prices.toml"] | ["providers", _] => Edit::Rules(path.to_owned()),
        ["limits.json"] => Edit::Limits,
        ["floor.json"] => Edit::Map(path.to_owned()),
        ["board.md"] => Edit::Board,
        ["floor", "maps", name] if name.ends_with(".tmx") || name.ends_with(".tsx") => Edit::Map(path.to_owned()),
        ["roles", _] => Edit::Role(path.to_owned()),
        ["agents", _, "identity.md"] | ["PROTOCOL.md"] | ["knowledge", _, ..] => Edit::Document(path.to_owned()),
        _ => return None,
    };
    Some(Seen::Edit(edit))
}
