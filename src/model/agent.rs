//! Who an agent is, and what it is doing.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{AgentId, Extra, Provider, Role, SeatId, Timestamp, word_enum};

/// An agent as `registry.json` stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    #[serde(default = "Role::builder")]
    pub role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seat: Option<SeatId>,
    /// Which of the cast it looks like.
    #[serde(default)]
    pub look: u32,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub provider: Provider,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The program and arguments of a custom agent, or further arguments for a provider's program.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// In the fold, for one that has a worktree, this is that folder's counterpart there.
    pub cwd: PathBuf,
    /// Whether it works in a worktree of its own, and not in `cwd` itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
    /// The checkout that its worktree belongs to. Only the fold has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<PathBuf>,
    /// As it was last stored. The fold's [`Member`](super::Member) has whether it is paused now.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dismissed_at: Option<Timestamp>,
    #[serde(flatten)]
    pub extra: Extra,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// No process, because the office is not running.
    #[default]
    Stopped,
    Starting,
    /// Ready for work.
    Idle,
    Working(Activity),
    /// It cannot go on until the human acts.
    NeedsYou,
    /// The model's API refused its last turn for a reason that passes.
    Waiting,
    /// It is at rest, and held there by the human, a ceiling or the breaker.
    Paused,
    /// It runs, but the office cannot follow it.
    Fault,
    Exited,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::Starting => "starting",
            Self::Idle => "idle",
            Self::Working(_) => "working",
            Self::NeedsYou => "needs_you",
            Self::Waiting => "waiting",
            Self::Paused => "paused",
            Self::Fault => "fault",
            Self::Exited => "exited",
        }
    }

    /// For people: the activity when there is one.
    pub fn label(self) -> &'static str {
        match self {
            Self::Working(activity) => activity.word(),
            Self::NeedsYou => "needs you",
            other => other.word(),
        }
    }

    pub fn is_working(self) -> bool {
        matches!(self, Self::Working(_))
    }
}

word_enum! {
    Activity, "an activity" {
        Thinking = "thinking",
        Editing = "editing",
        Reading = "reading",
        Shell = "running",
        Web = "browsing",
        Mcp = "calling",
        Delegating = "delegating",
        Compacting = "compacting",
    }
}

/// For candidates, and for those whom the office hires by itself.
pub const FIRST_NAMES: &[&str] = &[
    "Ada", "Bo", "Cleo", "Dara", "Emil", "Fen", "Gita", "Hugo", "Ines", "Jun", "Kofi", "Lena", "Mika", "Noor", "Otis",
    "Pia", "Quin", "Rafa", "Suki", "Tove", "Uma", "Vik", "Wren", "Yara", "Zed",
];
