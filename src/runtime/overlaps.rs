//! Flags two agents that change one file. Where they share a folder they are told; in worktrees it is only a conflict to come.

use std::{
    collections::HashMap,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::Runtime;
use crate::model::{AgentId, Change, Party};

/// After this long, the next to change a file is taken to be building on it.
const LATELY: Duration = Duration::from_secs(30 * 60);
const MAX_FILES: usize = 10_000;

/// For each file, who has changed it lately and when.
#[derive(Default)]
pub struct Touched(HashMap<PathBuf, Vec<(AgentId, Instant)>>);

impl Runtime {
    pub(super) fn note_writes(&mut self, id: &AgentId, files: Vec<PathBuf>) {
        let own = self.hive.office().member(id).and_then(|member| member.agent.repository.clone());
        let worktree = self.hive.layout().worktree(id);
        let in_checkout = |file: PathBuf| {
            own.as_ref().zip(file.strip_prefix(&worktree).ok()).map_or(file.clone(), |(own, inside)| own.join(inside))
        };
        if self.touched.0.len() > MAX_FILES {
            self.touched.0.clear();
        }
        // An event holds only text.
        for file in files.into_iter().map(in_checkout).filter(|file| file.to_str().is_some()) {
            let writers = self.touched.0.entry(file.clone()).or_default();
            writers.retain(|(writer, at)| at.elapsed() < LATELY && self.hive.office().member(writer).is_some());
            let is_news = writers.extract_if(.., |(writer, _)| writer == id).count() == 0;
            let other = writers.last().map(|(other, _)| other.clone());
            writers.push((id.clone(), Instant::now()));
            let Some(other) = other.filter(|_| is_news) else { continue };
            let overlap = Change::Overlap { file, agents: [other.clone(), id.clone()] };
            let subject = overlap.describe(self.hive.office()).unwrap_or_default();
            self.hive.emit(overlap);
            if own.is_some()
                || self.hive.office().member(&other).is_some_and(|member| member.agent.repository.is_some())
            {
                continue;
            }
            let body = "They share the folder. Read the file again before changing it, and keep the other's changes.";
            self.hive.tell_urgently(&id.into(), subject.clone(), body.to_owned());
            for party in [Party::from(&other), Party::Human] {
                self.hive.tell_aside(&party, subject.clone(), body.to_owned());
            }
        }
    }
}
