//! What waits for the human's decision, and what the human has allowed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{AgentId, ApprovalId, MessageId, Recruit, Timestamp, text, word_enum};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    /// Nobody, for the office's own ceiling.
    pub agent: Option<AgentId>,
    #[serde(flatten)]
    pub matter: Matter,
    /// Exactly what is asked.
    pub summary: String,
    pub reason: String,
    pub asked_at: Timestamp,
    /// The call was refused for now, and the agent has gone on with other work.
    pub parked: bool,
}

impl Approval {
    /// The most characters of a summary.
    pub const SHOWN: usize = 16_000;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Matter {
    /// A call that the gate holds. `always` is what allowing it for good would save.
    Call {
        call: CallHash,
        always: Vec<Scope>,
    },
    /// The CLI's own permission prompt.
    Prompt {
        call: CallHash,
        always: Vec<Scope>,
    },
    /// A question in the CLI's own dialog.
    Dialog,
    Question {
        mail: MessageId,
    },
    /// A thread that passed the hop cap.
    Thread {
        mail: MessageId,
    },
    Hire {
        recruit: Recruit,
    },
    Budget,
}

impl Matter {
    pub fn call(&self) -> Option<CallHash> {
        if let Self::Call { call, .. } | Self::Prompt { call, .. } = self { Some(*call) } else { None }
    }

    pub fn always(&self) -> &[Scope] {
        if let Self::Call { always, .. } | Self::Prompt { always, .. } = self { always } else { &[] }
    }

    pub fn mail(&self) -> Option<MessageId> {
        if let Self::Question { mail } | Self::Thread { mail } = self { Some(*mail) } else { None }
    }
}

/// Of a tool's name, its input and its folder. It stands for the call, so that the log needs no secret in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallHash(pub u64);

/// Commands that begin with `prefix` and act in or on `path`, despite `rule`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub prefix: Vec<String>,
    pub path: PathBuf,
    /// Nothing, for commands that only the CLI would ask about.
    pub rule: Option<String>,
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let prefix = shlex::try_join(self.prefix.iter().map(String::as_str)).unwrap_or(self.prefix.join(" "));
        f.write_str(&text::for_judging(&format!("`{prefix} …` under {}", self.path.display()), usize::MAX))?;
        self.rule.iter().try_for_each(|rule| write!(f, " [{rule}]"))
    }
}

/// A scope that the human has allowed for good, named by the approval that it came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub id: ApprovalId,
    #[serde(flatten)]
    pub scope: Scope,
}

word_enum! {
    Decision, "a decision" {
        Allowed = "allowed",
        Always = "always allowed",
        Denied = "denied",
        /// It was answered elsewhere, or no longer matters.
        Withdrawn = "withdrawn",
    }
}

word_enum! {
    /// How far the breaker has gone with an agent.
    #[derive(Default, PartialOrd, Ord)]
    Breaker, "a level" {
        #[default]
        Healthy = "healthy",
        Steering = "steering",
        Constrained = "constrained",
        Stopped = "stopped",
    }
}
