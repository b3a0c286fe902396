//! Tells a message that was sent twice from a new one under an old id or file name.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, File},
    io::Write,
    path::PathBuf,
    time::{Duration, Instant},
};

use xxhash_rust::xxh3::xxh3_64;

use super::{Layout, files};
use crate::model::{AgentId, Order};

/// How many messages with a sender's id are remembered at the least.
const REMEMBERED: usize = 100_000;
/// Without an id, the same words in the same file are a repeat only this soon. Later they may be meant again.
const SAME_FILE_WITHIN: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub enum Fingerprint {
    Lasting(u64),
    Passing(u64),
}

impl Fingerprint {
    /// Of the parsed order, so that spacing and the order of keys make no difference.
    pub fn of(sender: &AgentId, file_name: &str, order: &Order) -> Self {
        let hash = |parts: serde_json::Value| xxh3_64(parts.to_string().as_bytes());
        match order {
            Order::Mail(draft) if draft.sender_id.is_some() => Self::Lasting(hash(serde_json::json!([sender, draft]))),
            Order::Mail(draft) => Self::Passing(hash(serde_json::json!([sender, file_name, draft]))),
            Order::Task(change) => Self::Passing(hash(serde_json::json!([sender, file_name, change]))),
            // The same message may come with new changes, and with none it commits nothing.
            Order::Checkpoint(_) => Self::Passing(fastrand::u64(..)),
            Order::Hire(recruit) => Self::Passing(hash(serde_json::json!([sender, file_name, recruit]))),
        }
    }
}

pub struct Repeats {
    path: PathBuf,
    lasting: HashSet<u64>,
    passing: HashMap<u64, Instant>,
    swept: Instant,
}

impl Repeats {
    pub fn load(layout: &Layout) -> Self {
        let path = layout.spool().join("seen.bin");
        let bytes = fs::read(&path).unwrap_or_default();
        let all = bytes.as_chunks::<8>().0;
        let kept = &all[all.len().saturating_sub(REMEMBERED)..];
        if all.len() >= 2 * REMEMBERED || !bytes.len().is_multiple_of(8) {
            // If this fails, the file is only longer than it need be.
            let _ = files::replace(&path, kept.as_flattened());
        }
        let lasting = kept.iter().map(|hash| u64::from_le_bytes(*hash)).collect();
        Self { path, lasting, passing: HashMap::new(), swept: Instant::now() }
    }

    pub fn contains(&self, fingerprint: Fingerprint) -> bool {
        match fingerprint {
            Fingerprint::Lasting(hash) => self.lasting.contains(&hash),
            Fingerprint::Passing(hash) => self.passing.get(&hash).is_some_and(|at| at.elapsed() < SAME_FILE_WITHIN),
        }
    }

    pub fn insert(&mut self, layout: &Layout, fingerprint: Fingerprint) {
        match fingerprint {
            Fingerprint::Lasting(hash) => {
                if self.lasting.len() >= 2 * REMEMBERED {
                    *self = Self::load(layout);
                }
                if self.lasting.insert(hash) {
                    // If this fails, a repeat after the next start is delivered, which loses nothing.
                    let file = File::options().create(true).append(true).open(&self.path);
                    let _ = file.and_then(|mut file| file.write_all(&hash.to_le_bytes()));
                }
            }
            Fingerprint::Passing(hash) => {
                if self.swept.elapsed() > SAME_FILE_WITHIN {
                    self.passing.retain(|_, at| at.elapsed() < SAME_FILE_WITHIN);
                    self.swept = Instant::now();
                }
                self.passing.insert(hash, Instant::now());
            }
        }
    }
}
