//! The changes that the human, a reviewer and the office's own jobs make to a task's work.

use std::{collections::HashSet, path::PathBuf};

use super::{Hive, briefs::step, error::Result, files};
use crate::model::{
    Act, Agent, AgentId, CommitId, Message, MessageId, NewTask, Party, Review, Stage, Task, TaskId, TaskStatus, Work,
    text,
};

impl Hive {
    pub fn task(&self, id: TaskId) -> Option<&Task> {
        self.ledger.value().get(id).ok()
    }

    pub fn repository_of(&self, work: &Work) -> PathBuf {
        self.registry.value().folder(&work.repository)
    }

    /// Stores what a job found.
    pub fn edit_task(&mut self, id: TaskId, edit: impl FnOnce(&mut Task)) -> Result<()> {
        self.edit_ledger(|ledger| drop(ledger.get_mut(id).map(edit)))
    }

    /// The unlanded work that the task depends on, however indirectly: the tasks, and the commits that hold them all.
    pub fn foundations(&self, task: &Task) -> (Vec<TaskId>, Vec<CommitId>) {
        let (mut tasks, mut commits) = (Vec::new(), Vec::new());
        let (mut unvisited, mut seen) = (task.depends_on.clone(), HashSet::new());
        let repository = task.work.as_ref().map(|work| &work.repository);
        while let Some(id) = unvisited.pop() {
            let Some(before) = self.task(id).filter(|_| seen.insert(id)) else { continue };
            match before.work.as_ref().filter(|work| Some(&work.repository) == repository && work.stage != Stage::Empty)
            {
                Some(work) if work.stage == Stage::Landed => {}
                Some(work) => {
                    tasks.extend(work.commits.builds_on.iter().copied().chain([id]));
                    commits.extend(work.commits.head.clone());
                }
                None => unvisited.extend(&before.depends_on),
            }
        }
        commits.reverse();
        (tasks, commits)
    }

    /// Hands in changes that an agent made with no task. They join the work that its worktree is `on` unless the human
    /// may have seen that, and otherwise become a task of their own, which begins at `base` if that is known.
    pub fn adopt(
        &mut self,
        agent: &Agent,
        (on, base): (Option<TaskId>, Option<CommitId>),
        title: &str,
        result: &str,
    ) -> Result<TaskId> {
        let before = on.and_then(|id| self.task(id)).filter(|task| task.has_unlanded_work()).cloned();
        let by = Party::from(&agent.id);
        let is_open_to_more = |work: &Work| work.stage == Stage::Checking && !work.findings.is_approved;
        if let Some(Task { id, .. }) = before.as_ref().filter(|task| task.work.as_ref().is_some_and(is_open_to_more)) {
            self.edit_task(*id, |task| {
                task.work.iter_mut().for_each(|work| (work.stage, work.findings.agreed) = (Stage::Committing, None));
                task.history.push(step(by, &format!("added to it: {}", text::line(title, 200))));
            })?;
            return Ok(*id);
        }
        self.reload_ledger();
        self.ledger.writable()?;
        let mut ledger = self.ledger.value().clone();
        let (title, depends_on) = (text::line(title, 100), before.iter().map(|task| task.id).collect());
        let new = NewTask { title, depends_on, ..NewTask::default() };
        let (id, _) = self.add_task(&mut ledger, &Party::Human, new)?;
        let task = ledger.get_mut(id)?;
        task.work = self.new_work(task, agent, Stage::Committing);
        let builds_on = self.foundations(task).0;
        let work = task.work.as_mut().ok_or("it has no worktree")?;
        (work.findings.is_loose, work.commits.builds_on) = (true, builds_on);
        let before = before.and_then(|task| task.work).map(|work| work.commits).unwrap_or_default();
        (work.commits.base, work.commits.onto) = (before.head.or(base), before.onto);
        (task.status, task.assignee, task.result) =
            (TaskStatus::Review, Some(agent.id.clone()), Some(result.to_owned()));
        task.history.push(step(by, "changed files with no task"));
        self.store_ledger(ledger).map(|()| id)
    }

    /// Queues work to land. Where the commit that the human saw is given, nothing else is accepted in its place.
    pub fn land(&mut self, chosen: &[(TaskId, Option<CommitId>)]) -> Result<()> {
        self.reload_ledger();
        let is_chosen = |id: &TaskId| chosen.iter().any(|(chosen, _)| chosen == id);
        let stage_of = |id: TaskId| Some(self.task(id)?.work.as_ref()?.stage);
        let mut dropped = Vec::new();
        for (id, seen) in chosen.iter().filter(|(id, _)| stage_of(*id) != Some(Stage::Landing)) {
            let work = self.judged(*id)?;
            if seen.is_some() && *seen != work.commits.head {
                return Err(format!("{id} has changed since it was shown; look at it again").into());
            }
            let card = self.office.task(*id).and_then(|card| card.work.as_ref()).ok_or("it is not in the ledger")?;
            let is_coming = |id: &TaskId| {
                is_chosen(id) || self.task(*id).and_then(|it| it.work.as_ref()).is_some_and(Work::is_to_land)
            };
            let missing: Vec<_> = card.lands_after.iter().filter(|id| !is_coming(id)).collect();
            if !missing.is_empty() {
                return Err(
                    format!("{id} builds on {}, which must land with it or before it", text::list(missing)).into()
                );
            }
            dropped.extend(card.holds_dropped.iter().copied());
        }
        self.edit_ledger(|ledger| {
            for task in ledger.tasks.iter_mut().filter(|task| is_chosen(&task.id)) {
                let Some(work) = task.work.as_mut().filter(|work| work.stage != Stage::Landing) else { continue };
                // The human may have mended a stuck branch by hand.
                work.commits.head.take_if(|_| work.stage == Stage::Stuck);
                work.commits.builds_on.retain(|id| !dropped.contains(id));
                (work.stage, work.findings.is_approved, work.findings.note) = (Stage::Landing, true, None);
                task.history.push(step(Party::Human, "approved"));
            }
        })
    }

    pub fn send_back(&mut self, id: TaskId, note: &str) -> Result<()> {
        self.reload_ledger();
        if self.task(id).and_then(|task| task.work.as_ref()).is_none_or(|work| work.stage != Stage::Landing) {
            self.judged(id)?;
        }
        if note.trim().is_empty() {
            return Err("say what is to change, since the author hears nothing else".into());
        }
        self.edit_task(id, |task| {
            for findings in task.work.iter_mut().map(|work| &mut work.findings) {
                (findings.returns, findings.is_approved, findings.is_loose, findings.agreed) = (0, false, false, None);
                findings.conflict.iter_mut().for_each(|conflict| conflict.failures = 0);
                findings.note = Some(format!("The human sent it back: {note}"));
            }
            task.status = TaskStatus::Todo;
            task.history.push(step(Party::Human, "sent back"));
        })
    }

    fn judged(&self, id: TaskId) -> Result<&Work> {
        let task = self.ledger.value().get(id)?;
        let state = self.office.task(id).map(|card| card.state()).unwrap_or_default();
        let work = task.work.as_ref().filter(|work| work.stage.can_be_judged());
        work.ok_or_else(|| format!("{id} is {state}, and has no work that waits for you").into())
    }

    /// A reviewer has one review at a time, so its `agree` or `refuse` needs no `in_reply_to`.
    pub(super) fn review_answered(&self, from: &Party, act: Act, parent: Option<MessageId>) -> Option<TaskId> {
        let is_answered = |task: &&Task| {
            let brief = task.brief.as_ref().filter(|_| task.status == TaskStatus::Review);
            brief.is_some_and(|brief| from.agent() == Some(&brief.to) && parent.is_none_or(|it| it == brief.mail))
        };
        let is_verdict = matches!(act, Act::Agree | Act::Refuse);
        is_verdict.then(|| self.tasks().iter().find(is_answered)).flatten().map(|task| task.id)
    }

    pub(super) fn take_verdict(&mut self, id: TaskId, reply: &Message) -> Result<()> {
        let (words, name) = (reply.full_text(), self.office.name(&reply.from).to_owned());
        self.edit_task(id, |task| {
            let Some(work) = &mut task.work else { return };
            if reply.act == Act::Agree {
                work.findings.agreed = Some(words);
            } else {
                work.findings.is_approved = false;
                task.give_back("returned", format!("{name} reviewed it, and refuses it:\n\n{words}"));
            }
            task.history.push(step(reply.from.clone(), if reply.act == Act::Agree { "agreed" } else { "refused it" }));
        })
    }

    pub fn may_checkpoint(&self, agent: &AgentId, message: &str) -> Result<()> {
        match self.office.member(agent).and_then(|member| member.agent.repository.as_ref()) {
            None => Err("only changes in a worktree are committed; these stay in the folder for the human".into()),
            Some(_) if message.trim().is_empty() => Err("a checkpoint needs a message".into()),
            Some(_) => Ok(()),
        }
    }

    pub fn review(&self, id: TaskId) -> Result<Review> {
        Ok(review_of(&self.layout, self.ledger.value().get(id)?.clone()))
    }
}

/// The task with the diff that its last check stored.
pub fn review_of(layout: &super::Layout, task: Task) -> Review {
    // Work that has not been handed in has no diff yet.
    let diff = files::read_text(&layout.diff(task.id)).unwrap_or_default();
    Review { task, diff }
}

impl Work {
    fn is_to_land(&self) -> bool {
        self.stage == Stage::Landing || self.findings.is_approved
    }
}
