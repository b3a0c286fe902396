//! What can be asked of an office, and what it answers.

use std::{ffi::OsString, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AgentId, Alteration, ApprovalId, Bookmark, CommitId, Cue, Decision, Document, Draft, Entry, Event, Found, Letter,
    Limits, MessageId, Moment, Placement, Prop, Provider, Report, Review, Role, SeatId, Setting, Size, Survey,
    TaskChange, TaskId, Timestamp, Topic,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Hire {
        hire: Hire,
        env: Environment,
    },
    Dismiss {
        agent: AgentId,
    },
    /// Takes back the last of that name or id to have been dismissed.
    Rehire {
        name: String,
        seat: Option<SeatId>,
        env: Environment,
    },
    /// It keeps its identity, memory, mail and worktree, and restarts once it is at rest.
    Switch {
        agent: AgentId,
        provider: Provider,
        model: Option<String>,
        command: Vec<String>,
    },
    Place(Vec<Placement>),
    Compact {
        agent: AgentId,
    },
    Meet {
        agents: Vec<AgentId>,
        topic: String,
    },
    Adjourn,
    /// Changes the floor, and with it the roles of those whose department changes.
    Alter {
        alteration: Alteration,
        placements: Vec<Placement>,
    },
    /// Makes a role, or changes what its agents are told.
    WriteRole {
        role: Role,
        text: String,
    },
    /// Changes one line of `hivefloor.toml`.
    Configure {
        key: String,
        value: String,
    },
    /// Ends the agent's process if it has one, and starts it again in the same conversation.
    Restart {
        agent: AgentId,
        env: Environment,
    },
    /// Lifts whatever holds the agent's mail, a dialog excepted.
    Wake {
        agent: AgentId,
    },
    /// One agent, or all.
    Pause {
        agent: Option<AgentId>,
        paused: bool,
    },
    Decide {
        approval: ApprovalId,
        decision: Decision,
        note: String,
    },
    /// Takes back what an approval allowed for good.
    Revoke(ApprovalId),
    SetLimits(Limits),
    Send(Draft),
    MarkRead(Vec<MessageId>),
    Task(TaskChange),
    /// Commits what is in an agent's worktree, as its own `checkpoint` does.
    Checkpoint {
        agent: AgentId,
        message: String,
    },
    /// Queues the tasks' work to land. A commit pins a task to what the human was shown.
    Land(Vec<(TaskId, Option<CommitId>)>),
    SendBack {
        task: TaskId,
        note: String,
    },
    /// `now` skips the time that agents get to save their notes.
    Stop {
        now: bool,
    },

    Input {
        agent: AgentId,
        bytes: Vec<u8>,
    },
    Resize {
        agent: AgentId,
        size: Size,
    },
    /// Asks for frames of a terminal, `scroll` lines up from its end.
    Watch {
        agent: AgentId,
        scroll: usize,
    },
    Unwatch {
        agent: AgentId,
    },

    Screen {
        agent: AgentId,
    },
    /// The human's mail, oldest first: the newest `limit`, with the unread chosen before the read.
    Inbox {
        limit: usize,
    },
    Letters(Vec<MessageId>),
    Document(Document),
    /// The last `limit` entries, oldest first.
    History {
        topic: Topic,
        limit: usize,
        until: Timestamp,
    },
    /// The times of the log's first event and its last.
    Extent,
    Rewind(Cue),
    /// Some of the events that follow.
    Reel(Bookmark),
    /// From the first event at or after `from`.
    Survey {
        from: Timestamp,
        to: Timestamp,
    },
    Report {
        since: Timestamp,
        until: Timestamp,
    },
    Search {
        query: String,
    },
    Settings,
    /// The props that can be placed.
    Catalogue,
    Review {
        task: TaskId,
    },
}

impl Command {
    pub fn is_query(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Screen { .. }
                | Inbox { .. }
                | Letters(_)
                | Document(_)
                | Review { .. }
                | History { .. }
                | Extent
                | Rewind(_)
                | Reel(_)
                | Survey { .. }
                | Report { .. }
                | Search { .. }
                | Settings
                | Catalogue
        )
    }
}

/// The variables of the shell that asked, so that a new process sees what was exported there. Never in the hive.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Environment(pub Vec<(OsString, OsString)>);

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} variables", self.0.len())
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Hire {
    pub recruit: Recruit,
    pub provider: Option<Provider>,
    pub model: Option<String>,
    /// The project's folder if left out.
    pub cwd: Option<PathBuf>,
    pub command: Vec<String>,
    /// It works in the folder itself, though that is in a repository.
    pub no_worktree: bool,
    /// Its department gives the role, if none is named.
    pub seat: Option<SeatId>,
    pub look: Option<u32>,
}

/// The part of a hire that the manager may choose.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recruit {
    /// A short first name that nobody on the roster has.
    pub name: String,
    /// One of the roles that the roster lists; "builder" if left out.
    #[schemars(with = "Option<String>")]
    pub role: Option<Role>,
    /// What it is to be good at, such as "rust" or "sql".
    #[serde(default)]
    pub capabilities: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// The commit's message, in the project's style.
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    /// One fact or decision with its reason, for a reader who has none of your context.
    pub note: String,
    /// Keeps it in your memory for good. Pin little: pinned notes take the room of newer ones.
    #[serde(default)]
    pub pin: bool,
}

/// What a file in an outbox can ask for.
#[derive(Debug, Clone, PartialEq)]
pub enum Order {
    Mail(Draft),
    Task(TaskChange),
    Hire(Recruit),
    Checkpoint(Checkpoint),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Done,
    Hired(AgentId),
    Sent(MessageId),
    Task(TaskId),
    Text(String),
    Letters(Vec<Letter>),
    Review(Box<Review>),
    History(Vec<Entry>),
    Extent(Option<(Timestamp, Timestamp)>),
    Moment(Box<Moment>),
    Reel(Vec<Event>, Bookmark),
    /// Nothing, if nothing happened.
    Survey(Option<Survey>),
    Report(Box<Report>),
    Found(Found),
    Settings(Vec<Setting>),
    Catalogue(Vec<Prop>),
    /// Names those who were still mid-turn at the deadline, or had to be killed.
    Stopped {
        forced: Vec<String>,
    },
}
