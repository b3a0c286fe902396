//! Reads usage from Claude Code's transcripts.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use serde::Deserialize;

use crate::model::{Timestamp, Tokens};

/// One line's view of a response. Later lines of the same response repeat it, with counts that only grow.
pub struct Response {
    pub id: String,
    pub model: String,
    pub time: Option<Timestamp>,
    pub tokens: Tokens,
    pub is_fast: bool,
    /// The end of its line.
    pub offset: u64,
}

#[derive(Deserialize)]
struct Line {
    timestamp: Option<Timestamp>,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    id: String,
    model: String,
    usage: Usage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheCreation>,
    speed: Option<String>,
    /// An advisor's calls are here under their own model, and not in the totals above.
    iterations: Option<Vec<Usage>>,
    model: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CacheCreation {
    ephemeral_5m_input_tokens: u64,
    ephemeral_1h_input_tokens: u64,
}

/// A session's transcript and those of its subagents.
pub fn files(transcript: &Path) -> Vec<PathBuf> {
    let subagents = fs::read_dir(transcript.with_extension("").join("subagents"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path());
    [transcript.to_owned()]
        .into_iter()
        .chain(subagents.filter(|path| path.extension().is_some_and(|it| it == "jsonl")))
        .collect()
}

/// The responses in the whole lines after `offset`, which it moves on, reading about `limit` bytes at the most.
pub fn read(path: &Path, offset: &mut u64, limit: u64) -> io::Result<Vec<Response>> {
    let (meta, mut responses) = (fs::metadata(path)?, Vec::new());
    if !meta.is_file() || meta.len() <= *offset {
        return Ok(responses);
    }
    let (mut file, mut line, end) = (BufReader::new(File::open(path)?), Vec::new(), offset.saturating_add(limit));
    file.seek(SeekFrom::Start(*offset))?;
    while *offset < end && file.read_until(b'\n', &mut line)? > 0 {
        // Most lines are of other kinds.
        let parsed = serde_json::from_slice::<Line>(&line).ok();
        if parsed.is_none() && !line.ends_with(b"\n") {
            break;
        }
        *offset += line.len() as u64;
        line.clear();
        if let Some(Line { timestamp, message: Message { id, model, usage } }) = parsed {
            let advisors = (1..)
                .zip(usage.iterations.iter().flatten())
                .filter_map(|(n, it)| Some((format!("{id}/{n}"), it.model.clone().filter(|it| *it != model)?, it)));
            for (id, model, usage) in advisors.chain([(id.clone(), model.clone(), &usage)]) {
                let is_fast = usage.speed.as_deref() == Some("fast");
                responses.push(Response {
                    id,
                    model,
                    time: timestamp,
                    tokens: usage.tokens(),
                    is_fast,
                    offset: *offset,
                });
            }
        }
    }
    responses.retain(|response| response.tokens != Tokens::default());
    Ok(responses)
}

impl Usage {
    fn tokens(&self) -> Tokens {
        let (short, long) = self
            .cache_creation
            .as_ref()
            .map_or((0, 0), |it| (it.ephemeral_5m_input_tokens, it.ephemeral_1h_input_tokens));
        Tokens {
            input: self.input_tokens,
            output: self.output_tokens,
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            cache_write_5m: short.max(self.cache_creation_input_tokens.unwrap_or(0).saturating_sub(long)),
            cache_write_1h: long,
        }
    }
}
