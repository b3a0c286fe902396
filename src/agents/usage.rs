//! Reads usage from a CLI's transcripts.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use crate::model::{Timestamp, Tokens};

/// One line's view of a response. Later lines of the same response repeat it, with counts that only grow.
pub struct Response {
    pub id: String,
    pub model: String,
    pub time: Option<Timestamp>,
    pub tokens: Tokens,
    pub is_fast: bool,
    /// The CLI's own figure.
    pub usd: Option<f64>,
    /// The end of its line.
    pub offset: u64,
}

/// How a provider's transcript tells usage.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "usage must be \"claude\", or a table of JSON pointers with id, model, input and output")]
pub enum Usage {
    Named(Reader),
    Pointers(Box<Pointers>),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reader {
    #[default]
    Claude,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pointers {
    when: Option<String>,
    id: String,
    model: String,
    input: String,
    output: Vec<String>,
    cache_read: Option<String>,
    cache_write: Option<String>,
    cost: Option<String>,
    #[serde(default)]
    input_has_cache: bool,
}

impl Pointers {
    fn response(&self, line: &[u8], offset: u64) -> Option<Response> {
        let line: Value = serde_json::from_slice(line).ok()?;
        let (text, count) =
            (|at: &str| line.pointer(at)?.as_str().map(str::to_owned), |at: &String| line.pointer(at)?.as_u64());
        let input = count(&self.input).filter(|_| super::provider::holds(self.when.as_deref(), &line) == Ok(true))?;
        let [cache_read, written] =
            [&self.cache_read, &self.cache_write].map(|at| at.as_ref().and_then(count).unwrap_or(0));
        let input = input.saturating_sub(if self.input_has_cache { cache_read.saturating_add(written) } else { 0 });
        let output = self.output.iter().filter_map(count).fold(0, u64::saturating_add);
        Some(Response {
            id: text(&self.id).unwrap_or(offset.to_string()),
            model: text(&self.model).unwrap_or("unknown".to_owned()),
            time: text("/timestamp").and_then(|it| it.parse().ok()),
            tokens: Tokens { input, output, cache_read, cache_write_5m: written, cache_write_1h: 0 },
            is_fast: false,
            // A CLI that knows no price says 0.
            usd: self.cost.as_ref().and_then(|at| line.pointer(at)?.as_f64()).filter(|usd| *usd > 0.0 && *usd < 1e6),
            offset,
        })
    }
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
    usage: Counts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheCreation>,
    speed: Option<String>,
    /// An advisor's calls are here under their own model, and not in the totals above.
    iterations: Option<Vec<Counts>>,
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
pub fn read(usage: &Usage, path: &Path, offset: &mut u64, limit: u64) -> io::Result<Vec<Response>> {
    let (meta, mut responses) = (fs::metadata(path)?, Vec::new());
    if !meta.is_file() || meta.len() <= *offset {
        return Ok(responses);
    }
    let (mut file, mut line, end) = (BufReader::new(File::open(path)?), Vec::new(), offset.saturating_add(limit));
    file.seek(SeekFrom::Start(*offset))?;
    while *offset < end && file.read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") && serde_json::from_slice::<serde::de::IgnoredAny>(&line).is_err() {
            break;
        }
        *offset += line.len() as u64;
        // Most lines are of other kinds.
        let parsed = match usage {
            Usage::Named(Reader::Claude) => serde_json::from_slice::<Line>(&line).ok(),
            Usage::Pointers(pointers) => (None, responses.extend(pointers.response(&line, *offset))).0,
        };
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
                    usd: None,
                    offset: *offset,
                });
            }
        }
    }
    responses.retain(|response| response.tokens != Tokens::default());
    Ok(responses)
}

impl Counts {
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
