//! The rules that take a task's work from stage to stage. Like briefs, they go by the ledger's state, so a tool call, a
//! reply, a dismissal and a hand edit all have the same effect.

use super::{Hive, briefs::step};
use crate::model::{
    Agent, AgentId, Branch, Chased, Member, Party, Stage, Status, Task, TaskCard, TaskStatus, Work, WorkCard,
};

/// After this many returns, a further round would most likely only cost money.
const MAX_RETURNS: u32 = 3;
const MAX_CONFLICT_FAILURES: u32 = 2;

impl Hive {
    /// Those who could review work by `author`, if they were free.
    pub fn reviewers<'a>(&'a self, author: &'a AgentId) -> impl Iterator<Item = &'a Member> {
        let can_review = |it: &&Member| it.agent.role.is_reviewer() && it.status != Status::Exited;
        self.office.members.iter().filter(can_review).filter(move |it| it.agent.id != *author)
    }

    pub(super) fn new_work(&self, task: &Task, author: &Agent, stage: Stage) -> Option<Work> {
        let repository = self.registry.value().relative(author.repository.as_ref()?);
        let (branch, author) = (Branch::for_task(task.id, &task.title, fastrand::u16(..)), author.id.clone());
        Some(Work { stage, repository, branch, author, commits: Default::default(), findings: Default::default() })
    }

    /// Moves the work as far as it goes without git, and gives the task the status that its stage calls for.
    pub(super) fn advance(&mut self, task: &mut Task, card: Option<&WorkCard>) {
        let is_finished = matches!(task.status, TaskStatus::Done | TaskStatus::Review);
        let is_reopened = task.status.is_with_assignee();
        task.work.take_if(|work| if work.stage.is_over() { is_reopened } else { is_finished && !work.has_begun() });
        let Some(work) = &mut task.work else {
            task.status = if task.status == TaskStatus::Review { TaskStatus::Done } else { task.status };
            return;
        };
        match work.stage {
            Stage::Open if is_finished => work.stage = Stage::Committing,
            Stage::Waiting if is_finished => work.stage = Stage::Checking,
            stage if !is_finished && stage.is_in_review() => work.stage = Stage::Waiting,
            _ => {}
        }
        if !is_finished {
            return;
        }
        let holds_dropped = card.is_some_and(|card| !card.holds_dropped.is_empty());
        self.mind_reviewer(work, task.brief.as_ref().map(|brief| brief.chased), holds_dropped);
        if work.stage == Stage::Landing && holds_dropped {
            (work.stage, work.findings.is_approved) = (Stage::Ready, false);
            work.findings.note = Some("A task that it builds on was dropped.".to_owned());
        }
        let is_done = matches!(work.stage, Stage::Ready | Stage::Landing) || work.stage.is_over();
        task.status = if is_done { TaskStatus::Done } else { TaskStatus::Review };
        if is_done && work.findings.report.is_none() && !work.findings.is_loose {
            work.findings.report = Some(self.router.next_id());
        }
    }

    fn mind_reviewer(&self, work: &mut Work, chased: Option<Chased>, holds_dropped: bool) {
        let findings = &mut work.findings;
        let mut reviewers = self.reviewers(&work.author).map(|it| &it.agent.id);
        if work.stage == Stage::Reviewing && !reviewers.any(|it| Some(it) == findings.reviewer.as_ref()) {
            (work.stage, findings.reviewer) = (Stage::Checked, None);
        }
        let is_silent = work.stage == Stage::Reviewing && chased == Some(Chased::Reported);
        let is_unneeded = findings.is_loose || self.reviewers(&work.author).next().is_none();
        let has_agreed = work.stage == Stage::Reviewing && findings.agreed.is_some();
        if !(is_silent || has_agreed || (work.stage == Stage::Checked && is_unneeded)) {
            return;
        }
        findings.note = is_silent.then(|| "The reviewer gave no answer.".to_owned());
        let has_reviewer =
            self.office.members.iter().any(|it| it.agent.role.is_reviewer() && it.agent.id != work.author);
        let is_sound = findings.left_out.is_empty() && findings.check.as_ref().is_none_or(|check| check.passed);
        let is_cleared = is_sound && !findings.is_loose && !holds_dropped && (has_agreed || !has_reviewer);
        let may_land = findings.is_approved || (self.settings().land_unasked && is_cleared);
        work.stage = if may_land { Stage::Landing } else { Stage::Ready };
    }

    /// Who is to be briefed on the task now. An agent with a worktree is briefed once that has the task's branch.
    pub(super) fn holder(&self, task: &mut Task, card: &TaskCard) -> Option<AgentId> {
        let is_due = task.status.is_with_assignee() && card.blocked_by.is_empty();
        let assignee =
            task.assignee.as_ref().filter(|_| is_due).and_then(|id| self.office.member(id)).map(|it| &it.agent);
        if let Some(work) = &mut task.work {
            match (work.stage, assignee) {
                (Stage::Reviewing, _) => return work.findings.reviewer.clone(),
                (_, Some(agent)) if agent.repository != Some(self.repository_of(work)) => {
                    let what = format!("{} is left, since {} has no worktree there", work.branch, agent.id);
                    task.history.extend(work.has_begun().then(|| step(Party::Office, &what)));
                    task.work = None;
                }
                (Stage::Open, _) if assignee.is_none_or(|agent| agent.id != work.author) => work.stage = Stage::Waiting,
                _ => {}
            }
        }
        let assignee = assignee?;
        // One that was briefed before it had a worktree goes on where it is.
        if task.work.is_none() && task.brief.as_ref().is_none_or(|brief| brief.to != assignee.id) {
            task.work = self.new_work(task, assignee, Stage::Waiting);
        }
        task.work.as_ref().is_none_or(|work| work.stage == Stage::Open).then(|| assignee.id.clone())
    }
}

impl Work {
    /// Whether there is a branch, or changes that are about to go on one.
    pub fn has_begun(&self) -> bool {
        self.commits.base.is_some() || self.findings.is_loose || self.stage != Stage::Waiting
    }
}

impl Task {
    /// Returns the work to its author with the reason, or leaves it to the human if that has been tried too often.
    pub fn give_back(&mut self, what: &str, note: String) {
        let Some(Work { stage, findings, .. }) = &mut self.work else { return };
        findings.returns += 1;
        findings.conflict.iter_mut().for_each(|conflict| conflict.failures += 1);
        let is_stuck = findings.returns > MAX_RETURNS
            || findings.conflict.as_ref().is_some_and(|conflict| conflict.failures >= MAX_CONFLICT_FAILURES);
        (findings.note, findings.agreed) = (Some(note.clone()), None);
        (*stage, self.status) = (Stage::Waiting, TaskStatus::Todo);
        self.note(what);
        if is_stuck {
            self.get_stuck(note);
        }
    }

    pub fn get_stuck(&mut self, note: String) {
        let Some(work) = &mut self.work else { return };
        (work.stage, work.findings.is_approved, work.findings.note) = (Stage::Stuck, false, Some(note));
        self.status = TaskStatus::Review;
        self.note("left to the human");
    }

    /// Adds a step of the office's to its history.
    pub fn note(&mut self, what: &str) {
        self.history.push(step(Party::Office, what));
    }
}
