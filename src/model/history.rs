//! What is read from the log and the files on request, because the fold does not keep it.

use serde::{Deserialize, Serialize};

use super::{Agent, AgentId, Amount, Envelope, Office, Role, TaskId, Timestamp, text};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Everything,
    Mail,
    /// The calls of one agent's tools, and what else happened to it.
    Agent(AgentId),
}

/// An event in words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mail: Option<Box<Envelope>>,
}

impl Topic {
    /// `office` is the state before the event.
    pub fn entry(&self, event: &super::Event, office: &Office) -> Option<Entry> {
        use super::Change::{AgentChanged, Asked, Breaker, Delivered, Hired, Paused, Status};
        let text = match (self, &event.change) {
            (Self::Everything, _) => event.news(office)?,
            (Self::Mail, Delivered { .. }) => String::new(),
            (Self::Agent(id), Status { agent, status, detail, .. }) if agent == id && !detail.is_empty() => {
                format!("{}: {}", status.label(), text::line(detail, 300))
            }
            (Self::Agent(id), change @ (Breaker { agent, .. } | Paused { agent, .. })) if agent == id => {
                change.describe(office)?
            }
            (Self::Agent(id), change @ (Hired { agent } | AgentChanged { agent })) if agent.id == *id => {
                change.describe(office)?
            }
            (Self::Agent(id), change @ Asked { approval }) if approval.agent.as_ref() == Some(id) => {
                change.describe(office)?
            }
            _ => return None,
        };
        let mail = if let (Self::Mail, Delivered { mail }) = (self, &event.change) {
            Some(Box::new(mail.clone()))
        } else {
            None
        };
        Some(Entry { at: event.at, text, mail })
    }
}

/// A text file of the hive's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Document {
    Board,
    Memory(AgentId),
    Role(Role),
}

/// One of `hivefloor.toml`, with its value now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub key: String,
    pub value: serde_json::Value,
    pub help: String,
}

/// A passage that a search found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// Within the hive.
    pub path: String,
    pub agent: Option<AgentId>,
    pub text: String,
    pub score: f64,
    /// Where it begins, in a file of text.
    pub line: Option<u32>,
    /// The bytes of `text` that match the query, in order.
    pub marks: Vec<std::ops::Range<usize>>,
}

impl Hit {
    pub fn source(&self) -> String {
        text::line(&self.line.map_or(self.path.clone(), |line| format!("{}:{line}", self.path)), 300)
    }

    /// All of its text, in parts, each with whether it matches.
    pub fn parts(&self) -> impl Iterator<Item = (&str, bool)> {
        let cuts = self.marks.iter().flat_map(|mark| [mark.start, mark.end]);
        let ranges = [0].into_iter().chain(cuts.clone()).zip(cuts.chain([self.text.len()]));
        ranges.filter_map(|(from, to)| self.text.get(from..to)).zip([false, true].into_iter().cycle())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Why there may be more.
    pub faults: Vec<String>,
}

/// What has happened since the human last looked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub since: Timestamp,
    pub landed: Vec<(TaskId, String)>,
    pub tasks_done: usize,
    pub messages: usize,
    pub spent: Amount,
    /// Whoever finished most, with the reason in words.
    pub employee: Option<(Agent, String)>,
}

impl Report {
    pub fn summary(&self) -> String {
        let (done, mail) = (text::count(self.tasks_done, "task"), text::count(self.messages, "message"));
        format!("{done} finished, {} landed, {mail}, {} spent", self.landed.len(), self.spent)
    }
}

impl Office {
    /// What waits for the human, in words.
    pub fn waiting(&self) -> Vec<String> {
        let finished = self.reviews().filter(|(_, work)| work.stage.needs_human()).count();
        let counts = [
            (self.approvals.len(), "decision", ""),
            (finished, "task", " to review"),
            (self.human_unread, "unread message", ""),
        ];
        let counts = counts
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, noun, rest)| text::count(count, noun) + rest);
        counts.chain(self.faults.keys().map(|about| format!("a fault in {about}"))).collect()
    }
}
