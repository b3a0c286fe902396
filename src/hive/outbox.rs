//! Looks into outboxes, and decides when a file there is ready for the router.

use std::{
    ffi::{OsStr, OsString},
    fs,
    io::ErrorKind,
    path::Path,
    time::Duration,
};

use super::{
    Hive,
    error::{At, Error, Result},
    files,
    order::{self, Flaw, Malformed},
    router::Claim,
};
use crate::model::{AgentId, Concern, Order};

#[derive(Debug, PartialEq)]
pub enum Routed {
    Handled,
    /// The file may still be being written, or cannot be moved now.
    LookAgainIn(Duration),
}

impl Hive {
    /// The files that wait in an outbox, oldest first.
    pub fn outbox_files(&mut self, agent: &AgentId) -> Vec<OsString> {
        let dir = self.layout.outbox(agent);
        let listed = self.open_outbox(agent).and_then(|()| fs::read_dir(&dir).at(&dir));
        self.set_fault(&fault_of(agent), listed.as_ref().err().map(Error::to_string));
        let entries = listed.into_iter().flatten().flatten().filter(|entry| !is_temporary(&entry.file_name()));
        let mut files: Vec<_> =
            entries.map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.file_name())).collect();
        files.sort();
        files.into_iter().map(|(_, name)| name).collect()
    }

    /// Handles one file of an outbox.
    pub fn route(&mut self, agent: &AgentId, name: &OsStr) -> Routed {
        let path = self.layout.outbox(agent).join(name);
        let Ok(meta) = fs::symlink_metadata(&path) else { return Routed::Handled };
        // A time in the future, as after a clock is set back, is as old as it is far.
        let age = meta.modified().ok().map(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()));
        if let Some(left) = age.and_then(|age| patience(&path).checked_sub(age)).filter(|left| !left.is_zero()) {
            return Routed::LookAgainIn(left);
        }
        let claimed = self.take_from_outbox(agent, name);
        let problem = claimed.as_ref().err().filter(|error| !error.is_not_found()).map(Error::to_string);
        self.set_fault(&fault_of(agent), problem.clone());
        if let Ok(claim) = claimed {
            self.carry_through(claim);
        }
        problem.map_or(Routed::Handled, |_| Routed::LookAgainIn(Duration::from_secs(2)))
    }

    /// Handles an order at once, as if from the agent's outbox. The outcome is returned instead of mailed.
    pub fn submit(&mut self, agent: &AgentId, order: &[u8]) -> Result<String> {
        if order.len() as u64 > order::MAX_BYTES {
            return Err(order::TOO_LARGE.into());
        }
        let (name, scratch) = (OsString::from(format!("{}.json", self.router.next_id())), self.scratch());
        fs::write(&scratch, order).at(&scratch)?;
        let claim = self.claim(agent, &scratch, &name)?;
        self.carry_out_for_caller(claim)
    }

    fn take_from_outbox(&mut self, agent: &AgentId, name: &OsStr) -> Result<Claim> {
        self.open_outbox(agent)?;
        self.claim(agent, &self.layout.outbox(agent).join(name), name)
    }

    /// An outbox that was deleted is made again. One that was replaced by a link is not followed.
    fn open_outbox(&self, agent: &AgentId) -> Result<()> {
        let dir = self.layout.outbox(agent);
        match fs::symlink_metadata(&dir) {
            Ok(meta) if meta.is_dir() => Ok(()),
            Ok(_) => Err(format!("{} is not a plain folder; remove it", dir.display()).into()),
            Err(_) => fs::create_dir_all(&dir).at(&dir),
        }
    }
}

fn fault_of(agent: &AgentId) -> String {
    Concern::Outbox.about(agent)
}

/// Whether a name in an outbox is a writer's temporary one, which the office leaves alone.
pub(super) fn is_temporary(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    let is_draft = |part| matches!(part, "tmp" | "temp" | "part" | "partial" | "swp") || part.starts_with("tmp-");
    name.starts_with('.') || name.ends_with('~') || (!name.ends_with(".json") && name.split('.').any(is_draft))
}

/// How long after its last change the file is taken to be final.
fn patience(path: &Path) -> Duration {
    let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    match read_order(path) {
        Ok(Ok(_)) if is_json => Duration::ZERO,
        Ok(Err(Malformed { kind: Flaw::Empty, .. })) => Duration::from_secs(60),
        Ok(Err(Malformed { kind: Flaw::CutShort, .. })) => Duration::from_secs(5),
        _ if is_json => Duration::from_millis(500),
        // It may be a temporary name of a kind that the office does not know.
        _ => Duration::from_secs(5),
    }
}

pub(super) fn read_order(path: &Path) -> Result<Result<Order, Malformed>> {
    match files::read_plain(path, order::MAX_BYTES) {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::PermissionDenied => {
            Err("its permissions do not let the office read it".into())
        }
        bytes => Ok(order::parse(&bytes?)),
    }
}
