//! Finds words in the team's memories, the board, the ledger and the user's documents. It reads them all each time.

use super::{Layout, files};
use crate::model::{AgentId, Hit, text};

const MAX_FILE_BYTES: u64 = 8 << 20;

/// The lines with most of the query's words, best first.
pub fn search(layout: &Layout, query: &str, limit: usize) -> Vec<Hit> {
    let query = query.to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(32).collect();
    let agents = files::names_in(&layout.root().join("agents")).unwrap_or_default();
    let memories =
        agents.iter().filter_map(|name| name.parse::<AgentId>().ok()).map(|id| (layout.memory(&id), Some(id)));
    let documents = walkdir::WalkDir::new(layout.knowledge()).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let mut hits = Vec::new();
    for (file, agent) in
        memories.chain([layout.board(), layout.tasks()].into_iter().chain(documents).map(|file| (file, None)))
    {
        let Ok(Ok(content)) = files::read_plain(&file, MAX_FILE_BYTES).map(|bytes| files::decode(&bytes)) else {
            continue;
        };
        let path = file.strip_prefix(layout.root()).unwrap_or(&file).to_string_lossy();
        for line in content.lines() {
            let folded = line.to_lowercase();
            let found = words.iter().filter(|word| folded.contains(**word)).count();
            if found > 0 {
                let (path, score) = (path.clone().into_owned(), found as f64 / words.len() as f64);
                hits.push(Hit { path, agent: agent.clone(), text: text::line(line, 400), score });
            }
        }
    }
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
    hits.truncate(limit);
    hits
}
