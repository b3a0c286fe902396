//! The fold: the bounded, current state that every view reads.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::PathBuf,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    Agent, AgentId, Amount, Approval, ApprovalId, Breaker, CallHash, Change, Decision, Envelope, Event, FloorPlan,
    Gauges, Limits, MailState, Meeting, MessageId, Meter, Party, Pending, Role, Spend, Stage, Standing, Status, Tag,
    TaskCard, TaskId, Timestamp, WorkCard, text,
};

/// Older mail is in the mailboxes, and is fetched by query.
pub const RECENT_MAIL: usize = 200;
/// Past this, the oldest unanswered requests are no longer tracked.
pub const MAX_OBLIGATIONS: usize = 1000;

const RECENT_ALUMNI: usize = 20;
const RECENT_OVERLAPS: usize = 100;

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Office {
    pub phase: Phase,
    pub project: PathBuf,
    pub demo: bool,
    pub plan: Arc<FloorPlan>,
    pub roles: Vec<Role>,
    pub clis: Vec<super::CliCard>,
    /// Those who are present, in the order of their hiring.
    pub members: Vec<Member>,
    /// The last to have left, oldest first.
    pub alumni: Vec<Agent>,
    pub meeting: Option<Meeting>,
    /// The last files that two agents both changed, oldest first.
    pub overlaps: VecDeque<(Timestamp, PathBuf, [AgentId; 2])>,
    pub human_unread: usize,
    pub recent_mail: VecDeque<Tracked>,
    pub obligations: VecDeque<Obligation>,
    /// By id.
    pub tasks: Vec<TaskCard>,
    /// What was spent on each task that is in the ledger.
    pub task_spend: BTreeMap<TaskId, Amount>,
    pub faults: BTreeMap<String, String>,
    /// Oldest first.
    pub approvals: Vec<Approval>,
    pub last_approval: u32,
    /// Calls that may be made once.
    pub permits: Vec<(AgentId, CallHash)>,
    pub standing: Vec<Standing>,
    pub spend: BTreeMap<AgentId, Spend>,
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Closed,
    Open {
        pid: u32,
    },
    Closing {
        pid: u32,
    },
}

impl Phase {
    pub fn pid(self) -> Option<u32> {
        match self {
            Self::Closed => None,
            Self::Open { pid } | Self::Closing { pid } => Some(pid),
        }
    }
}

/// An agent that is present, with its live state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub agent: Agent,
    pub status: Status,
    pub detail: String,
    pub mid_turn: bool,
    /// When the status last changed.
    pub since: Timestamp,
    pub process: Option<Process>,
    pub subagents: usize,
    pub unread: usize,
    /// Why its mail waits.
    pub hold: Option<String>,
    pub paused: bool,
    pub breaker: Breaker,
    pub gauges: Gauges,
    #[serde(default)]
    pub pending: BTreeSet<Pending>,
}

/// A pid with its start, which tells it from a later process that was given the same number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub started: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    pub mail: Envelope,
    pub unread_by: Vec<Party>,
    pub answered: bool,
}

impl Tracked {
    pub fn state(&self) -> MailState {
        match self.mail.tag {
            Some(Tag::Bounce) => MailState::Bounced,
            _ if self.answered => MailState::Answered,
            _ if self.unread_by.is_empty() => MailState::Read,
            _ => MailState::Delivered,
        }
    }
}

/// A reply that is owed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Obligation {
    pub mail: MessageId,
    pub asker: Party,
    pub owed_by: Party,
    pub subject: String,
    pub task: Option<TaskId>,
}

impl Office {
    pub fn apply(&mut self, event: &Event) {
        let at = event.at;
        match &event.change {
            Change::Snapshot { office } => {
                // A view builds its floor anew for each new plan, and tells one by its address.
                let plan = if self.plan == office.plan { &self.plan } else { &office.plan }.clone();
                *self = Self { plan, ..(**office).clone() };
            }
            Change::Opened { pid, project, demo } => {
                self.end_run(at);
                (self.phase, self.project, self.demo) = (Phase::Open { pid: *pid }, project.clone(), *demo);
            }
            Change::Closing => self.phase = self.phase.pid().map_or(Phase::Closed, |pid| Phase::Closing { pid }),
            Change::Closed => self.end_run(at),
            Change::FloorChanged { plan } => self.plan = plan.clone(),
            Change::RolesChanged { roles } => self.roles.clone_from(roles),
            Change::ProvidersChanged { clis } => self.clis.clone_from(clis),
            Change::Hired { agent } | Change::AgentChanged { agent } => match self.member_mut(&agent.id) {
                Some(member) => member.agent = agent.clone(),
                None => {
                    self.alumni.retain(|former| former.id != agent.id);
                    self.members.push(Member::new(agent.clone(), at));
                }
            },
            Change::Dismissed { agent } => {
                self.alumni.extend(self.members.extract_if(.., |member| member.agent.id == *agent).map(|it| it.agent));
                self.alumni.drain(..self.alumni.len().saturating_sub(RECENT_ALUMNI));
                self.meeting.iter_mut().for_each(|meeting| meeting.agents.retain(|it| it != agent));
                self.approvals.retain(|approval| approval.agent.as_ref() != Some(agent));
                self.permits.retain(|(holder, _)| holder != agent);
                self.spend.entry(agent.clone()).and_modify(|spend| spend.meter = Meter::default());
                // Those who have left add no step that would push their old ones out.
                self.spend.values_mut().for_each(|spend| spend.drop_old_steps(at));
                self.obligations.retain(|it| it.owed_by.agent() != Some(agent) && it.asker.agent() != Some(agent));
            }
            Change::Process { agent, pid } => {
                self.update(agent, |member| member.process = pid.map(|pid| Process { pid, started: at }));
            }
            Change::Status { agent, status, detail, mid_turn } => self.update(agent, |member| {
                if member.status != *status {
                    member.since = at;
                }
                (member.status, member.detail, member.mid_turn) = (*status, detail.clone(), *mid_turn);
            }),
            Change::Pending { agent, what, is_waiting } => self.update(agent, |member| {
                _ = if *is_waiting { member.pending.insert(*what) } else { member.pending.remove(what) }
            }),
            Change::Meeting { meeting } => self.meeting.clone_from(meeting),
            Change::Overlap { file, agents } => {
                self.overlaps.push_back((at, file.clone(), agents.clone()));
                self.overlaps.drain(..self.overlaps.len().saturating_sub(RECENT_OVERLAPS));
            }
            Change::Subagents { agent, count } => self.update(agent, |member| member.subagents = *count),
            Change::Held { agent, reason } => self.update(agent, |member| member.hold.clone_from(reason)),
            Change::Delivered { mail } => self.deliver(mail),
            Change::Read { by, mail } => {
                self.set_unread(by, self.unread(by).saturating_sub(mail.len()));
                for tracked in self.recent_mail.iter_mut().filter(|tracked| mail.contains(&tracked.mail.id)) {
                    tracked.unread_by.retain(|party| party != by);
                }
            }
            Change::Unread { party, count } => self.set_unread(party, *count),
            Change::Waived { mail, by } => self.settle(*mail, by),
            Change::TaskChanged { task } => match self.tasks.binary_search_by_key(&task.id, |card| card.id) {
                Ok(index) => self.tasks[index] = task.clone(),
                Err(index) => self.tasks.insert(index, task.clone()),
            },
            Change::TaskRemoved { task } => {
                self.tasks.retain(|card| card.id != *task);
                self.task_spend.remove(task);
            }
            Change::Fault { about, problem: Some(problem) } => drop(self.faults.insert(about.clone(), problem.clone())),
            Change::Fault { about, problem: None } => drop(self.faults.remove(about)),
            Change::Asked { approval } => {
                self.last_approval = self.last_approval.max(approval.id.0);
                self.approvals.push(approval.clone());
            }
            Change::Parked { approval } => {
                self.approvals.iter_mut().filter(|it| it.id == *approval).for_each(|it| it.parked = true)
            }
            Change::Decided { approval: id, decision, .. } => {
                for approval in
                    self.approvals.extract_if(.., |it| it.id == *id).filter(|_| *decision == Decision::Always)
                {
                    self.standing.extend(
                        approval.matter.always().iter().map(|scope| Standing { id: *id, scope: scope.clone() }),
                    );
                }
            }
            Change::Permit { agent, call, granted } => {
                self.permits.retain(|permit| (&permit.0, permit.1) != (agent, *call));
                self.permits.extend(granted.then(|| (agent.clone(), *call)));
            }
            Change::Revoked { standing } => self.standing.retain(|it| it.id != *standing),
            Change::Spent { charge } => {
                self.spend.entry(charge.agent.clone()).or_default().add(charge, at);
                if let Some(task) = charge.task.filter(|task| self.task(*task).is_some()) {
                    *self.task_spend.entry(task).or_default() += charge.amount;
                }
            }
            Change::Gauges { agent, gauges } => self.update(agent, |member| member.gauges = *gauges),
            Change::LimitsChanged { limits } => self.limits.clone_from(limits),
            Change::Paused { agent, paused } => self.update(agent, |member| member.paused = *paused),
            Change::Breaker { agent, level, .. } => self.update(agent, |member| member.breaker = *level),
            Change::BoardChanged | Change::Landed { .. } | Change::Committed { .. } | Change::Notice { .. } => {}
        }
    }

    pub fn member(&self, id: &AgentId) -> Option<&Member> {
        self.members.iter().find(|member| member.agent.id == *id)
    }

    pub fn manager(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.agent.role.is_manager())
    }

    /// Who hears of trouble: the manager, or the human where there is none.
    pub fn supervisor(&self) -> Party {
        self.manager().map_or(Party::Human, |manager| (&manager.agent.id).into())
    }

    /// The agent that a person or a model means by `name`.
    pub fn find(&self, name: &str) -> Result<&Member, String> {
        let wanted = name.trim().trim_start_matches('@').to_lowercase();
        if matches!(wanted.as_str(), "manager" | "god") {
            return self.manager().ok_or_else(|| "this office has no manager".to_owned());
        }
        let by_id = self.members.iter().find(|member| member.agent.id.as_str() == wanted);
        let by_name = || self.members.iter().find(|member| member.agent.name.to_lowercase() == wanted);
        by_id.or_else(by_name).ok_or_else(|| {
            let wanted = text::line(&wanted, 60);
            let names = self.members.iter().map(|member| member.agent.name.as_str());
            let nearest = names.min_by_key(|name| strsim::damerau_levenshtein(&name.to_lowercase(), &wanted));
            let hint = nearest.map_or("there are no agents".to_owned(), |name| format!("the nearest is {name}"));
            format!("no agent here is called \"{}\"; {hint}", text::line(name, 60))
        })
    }

    pub fn name<'a>(&'a self, party: &'a Party) -> &'a str {
        match party {
            Party::Human => "human",
            Party::Office => "office",
            Party::Agent(id) => self.agent_name(id),
        }
    }

    /// One who has left is known by its id.
    pub fn agent_name<'a>(&'a self, id: &'a AgentId) -> &'a str {
        let former = || self.alumni.iter().find(|agent| agent.id == *id);
        self.member(id).map(|member| &member.agent).or_else(former).map_or(id.as_str(), |agent| &agent.name)
    }

    pub fn has_inbox(&self, party: &Party) -> bool {
        *party == Party::Human || party.agent().is_some_and(|id| self.member(id).is_some())
    }

    pub fn unread(&self, party: &Party) -> usize {
        match party {
            Party::Human => self.human_unread,
            Party::Office => 0,
            Party::Agent(id) => self.member(id).map_or(0, |member| member.unread),
        }
    }

    pub fn owed_by<'a>(&'a self, party: &'a Party) -> impl Iterator<Item = &'a Obligation> {
        self.obligations.iter().filter(move |it| it.owed_by == *party)
    }

    pub fn tracked(&self, id: MessageId) -> Option<&Tracked> {
        self.recent_mail.iter().rev().find(|tracked| tracked.mail.id == id)
    }

    pub fn approval(&self, id: ApprovalId) -> Option<&Approval> {
        self.approvals.iter().find(|approval| approval.id == id)
    }

    /// By one agent or by all, in the last 24 hours.
    pub fn spent(&self, agent: Option<&AgentId>, now: Timestamp) -> Amount {
        self.spend
            .iter()
            .filter(|(id, _)| agent.is_none_or(|agent| agent == *id))
            .map(|(_, spend)| spend.in_window(now))
            .sum()
    }

    /// Whether a subscription pays, so that dollars are only what the work would have cost.
    pub fn is_notional(&self) -> bool {
        self.members.iter().any(|member| member.gauges.five_hour.or(member.gauges.seven_day).is_some())
    }

    pub fn task(&self, id: TaskId) -> Option<&TaskCard> {
        self.tasks.binary_search_by_key(&id, |card| card.id).ok().map(|index| &self.tasks[index])
    }

    /// The work that has been handed in and has not landed.
    pub fn reviews(&self) -> impl Iterator<Item = (&TaskCard, &WorkCard)> {
        self.tasks.iter().filter_map(|card| Some((card, card.work.as_ref().filter(|work| work.stage.is_in_review())?)))
    }

    /// What landing everything lands: the routine work, less that which builds on something that is not.
    pub fn landable(&self) -> Vec<TaskId> {
        let is_fit = |work: &WorkCard| work.is_routine() || work.stage == Stage::Landing;
        let is_coming = |id: &TaskId| self.task(*id).and_then(|card| card.work.as_ref()).is_some_and(is_fit);
        let routine = self.reviews().filter(|(_, work)| work.is_routine() && work.lands_after.iter().all(is_coming));
        routine.map(|(card, _)| card.id).collect()
    }

    pub fn task_line(&self, id: TaskId) -> String {
        let Some(card) = self.task(id) else {
            return format!("{id} is not in the ledger");
        };
        let who = card.assignee.as_ref().map_or("unassigned", |id| self.agent_name(id));
        format!("{id} [{}; {who}; priority {}] {}", card.state(), card.priority, card.title)
    }

    fn member_mut(&mut self, id: &AgentId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.agent.id == *id)
    }

    fn update(&mut self, id: &AgentId, change: impl FnOnce(&mut Member)) {
        self.member_mut(id).map(change);
    }

    fn set_unread(&mut self, party: &Party, count: usize) {
        match party {
            Party::Human => self.human_unread = count,
            Party::Office => {}
            Party::Agent(id) => self.update(id, |member| member.unread = count),
        }
    }

    /// Forgets what is true only while processes run.
    fn end_run(&mut self, at: Timestamp) {
        self.phase = Phase::Closed;
        self.faults.clear();
        for member in &mut self.members {
            let Member { unread, paused, gauges, .. } = *member;
            let breaker = if member.breaker == Breaker::Stopped { Breaker::Stopped } else { Breaker::Healthy };
            let pending = std::mem::take(&mut member.pending);
            *member = Member { unread, paused, gauges, breaker, pending, ..Member::new(member.agent.clone(), at) };
        }
        self.approvals.iter_mut().for_each(|approval| approval.parked = approval.matter.call().is_some());
    }

    fn settle(&mut self, mail: MessageId, by: &Party) {
        self.obligations.retain(|it| it.mail != mail || it.owed_by != *by);
    }

    fn deliver(&mut self, mail: &Envelope) {
        if let Some(parent) = mail.in_reply_to {
            self.settle(parent, &mail.from);
            let answers = |it: &&mut Tracked| it.mail.id == parent && it.mail.to.contains(&mail.from);
            if let Some(parent) = self.recent_mail.iter_mut().rev().find(answers) {
                parent.answered = true;
            }
        }
        for party in &mail.to {
            self.set_unread(party, self.unread(party) + 1);
            if mail.requires_reply && self.has_inbox(party) {
                self.obligations.push_back(Obligation {
                    mail: mail.id,
                    asker: mail.from.clone(),
                    owed_by: party.clone(),
                    subject: mail.subject.clone(),
                    task: if let Some(Tag::Task(task)) = mail.tag { Some(task) } else { None },
                });
            }
        }
        self.recent_mail.push_back(Tracked { mail: mail.clone(), unread_by: mail.to.clone(), answered: false });
        self.recent_mail.drain(..self.recent_mail.len().saturating_sub(RECENT_MAIL));
        self.obligations.drain(..self.obligations.len().saturating_sub(MAX_OBLIGATIONS));
    }
}

impl Member {
    /// Working, or waiting in the middle of a turn for its model.
    pub fn is_busy(&self) -> bool {
        self.status.is_working() || (self.status == Status::Waiting && self.mid_turn)
    }

    fn new(agent: Agent, at: Timestamp) -> Self {
        let (status, detail) = (Status::Stopped, String::new());
        Self {
            agent,
            status,
            detail,
            mid_turn: false,
            since: at,
            process: None,
            subagents: 0,
            unread: 0,
            hold: None,
            paused: false,
            breaker: Breaker::Healthy,
            gauges: Gauges::default(),
            pending: BTreeSet::new(),
        }
    }
}
