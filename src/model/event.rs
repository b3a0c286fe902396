//! Everything that happens, as the log stores it.

use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Agent, AgentId, Approval, ApprovalId, Branch, Breaker, CallHash, Charge, CommitId, Decision, Envelope, FloorPlan,
    Gauges, Limits, Meeting, MessageId, Office, Party, Pending, Role, Status, TaskCard, TaskId, Timestamp,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Timestamp,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// The whole state. It opens each log segment and each link.
    Snapshot {
        office: Box<Office>,
    },
    Opened {
        pid: u32,
        project: PathBuf,
        demo: bool,
    },
    Closing,
    Closed,
    FloorChanged {
        plan: Arc<FloorPlan>,
    },
    RolesChanged {
        roles: Vec<Role>,
    },
    ProvidersChanged {
        clis: Vec<super::CliCard>,
    },

    Hired {
        agent: Agent,
    },
    AgentChanged {
        agent: Agent,
    },
    Dismissed {
        agent: AgentId,
    },
    Process {
        agent: AgentId,
        pid: Option<u32>,
    },
    /// `mid_turn` says that ending its process now would cut work short.
    Status {
        agent: AgentId,
        status: Status,
        detail: String,
        mid_turn: bool,
    },
    Pending {
        agent: AgentId,
        what: Pending,
        is_waiting: bool,
    },
    Meeting {
        meeting: Option<Meeting>,
    },
    Subagents {
        agent: AgentId,
        count: usize,
    },

    Delivered {
        mail: Envelope,
    },
    Read {
        by: Party,
        mail: Vec<MessageId>,
    },
    /// The count of an inbox, when its folder and the log disagree.
    Unread {
        party: Party,
        count: usize,
    },
    /// A reply is no longer owed, though none came.
    Waived {
        mail: MessageId,
        by: Party,
    },
    /// Why an agent's mail waits, or that it no longer does.
    Held {
        agent: AgentId,
        reason: Option<String>,
    },

    TaskChanged {
        task: TaskCard,
    },
    TaskRemoved {
        task: TaskId,
    },
    Landed {
        task: TaskId,
        onto: Branch,
        commit: CommitId,
    },
    /// Two agents have both changed this file lately, in one folder or each in its worktree.
    Overlap {
        file: PathBuf,
        agents: [AgentId; 2],
    },
    BoardChanged,

    Asked {
        approval: Approval,
    },
    Parked {
        approval: ApprovalId,
    },
    Decided {
        approval: ApprovalId,
        decision: Decision,
        note: String,
    },
    /// A parked call was allowed after all, or has now been made.
    Permit {
        agent: AgentId,
        call: CallHash,
        granted: bool,
    },
    Revoked {
        standing: ApprovalId,
    },
    Spent {
        charge: Charge,
    },
    Gauges {
        agent: AgentId,
        gauges: Gauges,
    },
    LimitsChanged {
        limits: Limits,
    },
    Paused {
        agent: AgentId,
        paused: bool,
    },
    Breaker {
        agent: AgentId,
        level: Breaker,
        cause: Option<String>,
    },

    Committed {
        summary: String,
    },

    /// Something wrong that lasts until it is mended. `about` tells faults apart.
    Fault {
        about: String,
        problem: Option<String>,
    },
    /// Something worth telling once.
    Notice {
        text: String,
    },
}
