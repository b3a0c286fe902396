//! Tasks, and the changes that can be asked of the ledger.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AgentId, Extra, MessageId, Party, Stage, TaskId, Timestamp, Work, WorkCard, text, word_enum};

/// A task as `tasks.json` stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub status: TaskStatus,
    #[serde(default)]
    pub assignee: Option<AgentId>,
    #[serde(default)]
    pub priority: Priority,
    #[serde(default)]
    pub depends_on: Vec<TaskId>,
    #[serde(default)]
    pub result: Option<String>,
    /// Who gave it out, and so hears when it is done.
    #[serde(default = "human")]
    pub owner: Party,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub brief: Option<Brief>,
    /// Only a task that is done in a worktree has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
    #[serde(default)]
    pub history: Vec<TaskStep>,
    #[serde(flatten)]
    pub extra: Extra,
}

impl Task {
    /// Whether it has a branch that is still meant to land.
    pub fn has_unlanded_work(&self) -> bool {
        self.status != TaskStatus::Cancelled && self.work.as_ref().is_some_and(|work| !work.stage.is_over())
    }
}

fn human() -> Party {
    Party::Human
}

word_enum! {
    #[derive(Default)]
    TaskStatus, "a task status" {
        #[default]
        Todo = "todo",
        /// Its assignee has read the brief.
        Doing = "doing",
        /// Its work is handed in, and has not yet passed the check and the reviewer.
        Review = "review",
        Done = "done",
        Cancelled = "cancelled",
    }
}

impl TaskStatus {
    pub fn is_open(self) -> bool {
        self.is_with_assignee() || self == Self::Review
    }

    pub fn is_with_assignee(self) -> bool {
        matches!(self, Self::Todo | Self::Doing)
    }
}

/// From 1, the lowest, to 5.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Priority(u8);

impl Default for Priority {
    fn default() -> Self {
        Self(3)
    }
}

impl std::str::FromStr for Priority {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let level = (1..=5).find(|level| text.trim().parse() == Ok(f64::from(*level)));
        level
            .map(Self)
            .ok_or_else(|| format!("priority {} is not between 1 (lowest) and 5 (highest)", text::line(text, 20)))
    }
}

/// People also write `"2"` and `2.0`.
impl TryFrom<Value> for Priority {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl std::fmt::Display for Priority {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// The mail that gave a task to its assignee.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub to: AgentId,
    pub mail: MessageId,
    #[serde(default)]
    pub chased: Chased,
}

/// How far the office has gone with an assignee that sits idle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chased {
    #[default]
    No,
    Nudged,
    Reported,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskStep {
    pub at: Timestamp,
    pub by: Party,
    pub what: String,
    /// The order behind it, so that an order replayed after a crash is not carried out twice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<MessageId>,
}

/// What views need of a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskCard {
    pub id: TaskId,
    pub title: String,
    pub status: TaskStatus,
    pub assignee: Option<AgentId>,
    pub priority: Priority,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<TaskId>,
    /// The tasks that it depends on and that are not done.
    pub blocked_by: Vec<TaskId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<WorkCard>,
}

word_enum! {
    /// A column of the whiteboard and of the kanban.
    Lane, "a lane" {
        Todo = "To do",
        Doing = "Doing",
        Review = "Review",
        Done = "Done",
    }
}

impl TaskCard {
    pub fn is_blocked(&self) -> bool {
        self.status.is_with_assignee() && !self.blocked_by.is_empty()
    }

    pub fn stage(&self) -> Option<Stage> {
        self.work.as_ref().map(|work| work.stage)
    }

    /// Nothing, for one that was cancelled.
    pub fn lane(&self) -> Option<Lane> {
        match self.status {
            _ if self.stage().is_some_and(Stage::is_in_review) => Some(Lane::Review),
            TaskStatus::Todo => Some(Lane::Todo),
            TaskStatus::Doing => Some(Lane::Doing),
            TaskStatus::Review => Some(Lane::Review),
            TaskStatus::Done => Some(Lane::Done),
            TaskStatus::Cancelled => None,
        }
    }

    pub fn is_held_up(&self) -> bool {
        self.is_blocked() || self.stage() == Some(Stage::Stuck)
    }

    /// Who works on it now: its assignee, or its reviewer.
    pub fn hands(&self) -> Option<&AgentId> {
        match &self.work {
            Some(work) if work.stage == Stage::Reviewing => work.reviewer.as_ref(),
            _ => self.assignee.as_ref().filter(|_| self.status == TaskStatus::Doing),
        }
    }

    /// The status, the stage of its work, or what blocks the task.
    pub fn state(&self) -> String {
        match self.stage().and_then(Stage::label) {
            _ if self.is_blocked() => format!("blocked by {}", text::list(&self.blocked_by)),
            label => label.unwrap_or(self.status.word()).to_owned(),
        }
    }
}

/// The doc comments below are what a model reads in the team tools' schemas.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum TaskChange {
    AddTask(NewTask),
    UpdateTask(TaskUpdate),
    FinishTask(TaskResult),
    CancelTask(TaskResult),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    /// One line.
    pub title: String,
    /// All that the assignee needs: the goal, the files, the limits, and how to check the result.
    #[serde(default)]
    pub description: String,
    /// An agent's name or id. It is mailed the task once all dependencies are done.
    pub assignee: Option<String>,
    /// 1 (lowest) to 5 (highest); 3 if left out.
    #[schemars(with = "Option<u8>")]
    pub priority: Option<Priority>,
    /// Ids of tasks that must be done first, such as "t3".
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub depends_on: Vec<TaskId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskUpdate {
    /// The task's id, such as "t3".
    #[schemars(with = "String")]
    pub task: TaskId,
    /// An agent's name or id, or "nobody" to put the task back in the pool.
    pub assignee: Option<String>,
    /// 1 (lowest) to 5 (highest).
    #[schemars(with = "Option<u8>")]
    pub priority: Option<Priority>,
    /// Replaces the list of tasks that must be done first.
    #[schemars(with = "Option<Vec<String>>")]
    pub depends_on: Option<Vec<TaskId>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskResult {
    /// The task's id, such as "t3".
    #[schemars(with = "String")]
    pub task: TaskId,
    /// What came of it: what changed and how it was checked, or why it was dropped.
    #[serde(default)]
    pub result: String,
}
