//! Stores the ledger, and sends the mail that its state calls for.
//!
//! Briefs are worked out from the ledger's state, not from the change that led to it. So an assignment, a finished
//! dependency, a dismissal and a hand edit all take the same path.

use std::collections::{HashMap, HashSet};

use super::{Hive, chores::Chore, error::Result, files, ledger::Ledger, now};
use crate::model::{
    AgentId, Brief, Change, Chased, Message, MessageId, Obligation, Party, Task, TaskId, TaskStatus, TaskStep, text,
};

/// Closed tasks past this many move to `tasks/`, so that the ledger does not grow with history.
const CLOSED_KEPT: usize = 100;

impl Hive {
    pub(super) fn reload_ledger(&mut self) {
        if self.refresh_ledger() || self.ledger.problem().is_some() {
            self.tend_ledger();
        }
    }

    /// Acts on the ledger's state after something outside it changed. A failure shows as a fault.
    pub fn tend_ledger(&mut self) {
        let _ = self.edit_ledger(|_| {});
    }

    /// A crash can fall between noting a brief or a report in the ledger and delivering it.
    pub(super) fn resend_lost_mail(&mut self) {
        self.refresh_ledger();
        let due = self.tasks().iter().flat_map(|task| {
            let report = self.report(task).filter(|_| task.status == TaskStatus::Done);
            self.brief(task).filter(|_| task.status != TaskStatus::Doing).into_iter().chain(report)
        });
        // A report may have gone to a manager who has left since.
        let parties = self.registry.value().agents.iter().map(|agent| (&agent.id).into()).chain([Party::Human]);
        let is_lost = |message: &Message| {
            let mut parties = message.recipients.iter().cloned().chain(parties.clone());
            parties.all(|party| self.layout.mailbox(&party).find(message.id).is_none())
        };
        for message in due.filter(is_lost).collect::<Vec<_>>() {
            self.post(message);
        }
        // So it can before a brief is withdrawn, and then the log still has it as owed.
        let is_void = |it: &&Obligation| {
            let task = it.task.and_then(|id| self.task(id));
            task.is_some_and(|task| task.brief.as_ref().is_none_or(|brief| brief.mail != it.mail))
        };
        for Obligation { mail, owed_by, task, .. } in
            self.office.obligations.iter().filter(is_void).cloned().collect::<Vec<_>>()
        {
            if let Some((agent, task)) = owed_by.agent().zip(task.and_then(|id| self.task(id))) {
                let holds_it_anew = task.brief.as_ref().is_some_and(|brief| brief.to == *agent);
                self.withdraw(agent, mail, task.id, holds_it_anew || knows_of_end(agent, task));
            }
        }
    }

    pub(super) fn edit_ledger(&mut self, edit: impl FnOnce(&mut Ledger)) -> Result<()> {
        self.refresh_ledger();
        let mut ledger = self.ledger.value().clone();
        edit(&mut ledger);
        let stored = self.ledger.writable().and_then(|()| self.store_ledger(ledger));
        self.note_outcome(Chore::Ledger, stored.as_ref().err());
        stored
    }

    fn refresh_ledger(&mut self) -> bool {
        let is_new = self.ledger.refresh(|text| Ledger::parse(text, &self.office));
        if is_new {
            self.touch(self.layout.tasks());
        }
        is_new
    }

    /// Saves the ledger, and then sends the briefs and withdrawals that its new state calls for.
    pub(super) fn store_ledger(&mut self, mut ledger: Ledger) -> Result<()> {
        let (mut briefed, mut withdrawn, mut orphaned) = (Vec::new(), Vec::new(), Vec::new());
        // First, since work that passes frees the tasks that wait for it.
        for (card, task) in ledger.cards().into_iter().zip(&mut ledger.tasks) {
            self.advance(task, card.work.as_ref());
        }
        for (card, task) in ledger.cards().into_iter().zip(&mut ledger.tasks) {
            // This also stores the id that such a task was given when it was read.
            if task.history.is_empty() {
                task.history.push(step(Party::Human, "added by hand"));
            }
            if let Some(gone) =
                task.assignee.take_if(|it| card.status.is_with_assignee() && self.office.member(it).is_none())
            {
                task.history.push(step(Party::Office, &format!("back in the pool, since {gone} left")));
                orphaned.push(format!("- {}: {}\n", task.id, card.title));
            }
            let holder = self.holder(task, &card);
            if let Some(brief) = task.brief.take_if(|brief| Some(&brief.to) != holder.as_ref()) {
                withdrawn.push((knows_of_end(&brief.to, task), brief, task.id));
                if task.status == TaskStatus::Doing {
                    task.status = TaskStatus::Todo;
                }
            }
            if let Some(brief) = task.brief.as_ref().filter(|it| task.status == TaskStatus::Todo && self.was_read(it)) {
                task.status = TaskStatus::Doing;
                task.history.push(step((&brief.to).into(), "started"));
            }
            if let Some(to) = holder.filter(|_| task.brief.is_none()) {
                task.brief = Some(Brief { to, mail: self.router.next_id(), chased: Chased::No });
                briefed.push(task.id);
            }
        }
        let news = self.news_of_work(&ledger);
        self.archive(&mut ledger)?;
        if ledger != *self.ledger.value() {
            self.ledger.save(ledger)?;
            self.touch(self.layout.tasks());
        }
        self.sync_cards();

        for (knows, brief, task) in withdrawn {
            self.withdraw(&brief.to, brief.mail, task, knows);
        }
        let mut briefed: Vec<_> = self.tasks().iter().filter(|task| briefed.contains(&task.id)).collect();
        briefed.sort_by_key(|task| std::cmp::Reverse(task.priority));
        for message in briefed.into_iter().filter_map(|task| self.brief(task)).collect::<Vec<_>>() {
            self.post(message);
        }
        news.into_iter().for_each(|message| self.post(message));
        self.tell_of_pool(orphaned.concat());
        Ok(())
    }

    /// With a line for each task that has lost its assignee.
    pub(super) fn tell_of_pool(&mut self, tasks: String) {
        if !tasks.is_empty() {
            let subject = format!("{} returned to the pool", text::count(tasks.lines().count(), "task"));
            self.tell(&self.office.supervisor(), subject, tasks);
        }
    }

    /// The reports and the calls for the human that `ledger` has and the stored one has not.
    fn news_of_work(&mut self, ledger: &Ledger) -> Vec<Message> {
        let known = |task: &Task| Some((task.id, task.work.as_ref().map(|work| (work.stage, work.findings.report))?));
        let before: HashMap<_, _> = self.tasks().iter().filter_map(known).collect();
        let mut news = Vec::new();
        for task in ledger.tasks.iter().filter(|task| task.work.is_some()) {
            let (stage, report) = before.get(&task.id).copied().unzip();
            news.extend(report.flatten().is_none().then(|| self.report(task)).flatten());
            news.extend(self.call_for_human(task, stage));
        }
        news
    }

    fn was_read(&self, brief: &Brief) -> bool {
        let is_unread = self.unread.get(&(&brief.to).into()).is_none_or(|unread| unread.contains_key(&brief.mail));
        // While mail is stuck, a brief that is in no inbox may be yet to arrive.
        !is_unread && !self.router.is_stuck()
    }

    fn archive(&mut self, ledger: &mut Ledger) -> Result<()> {
        let mut needed = HashSet::new();
        for task in ledger.tasks.iter().filter(|task| task.status.is_open() || task.has_unlanded_work()) {
            let builds_on = task.work.iter().flat_map(|work| &work.commits.builds_on);
            needed.extend(task.depends_on.iter().chain(builds_on).chain([&task.id]).copied());
        }
        let mut closed: Vec<_> = ledger.tasks.iter().filter(|task| !needed.contains(&task.id)).collect();
        closed.sort_by_key(|task| std::cmp::Reverse((task.history.last().map(|step| step.at), task.id)));
        let mut archived = HashSet::new();
        for task in closed.into_iter().skip(CLOSED_KEPT) {
            files::replace(&self.layout.archived_task(task.id), &files::to_json(task))?;
            self.touch(self.layout.archived_task(task.id));
            // Git has the commits, and most tasks never had a diff.
            let _ = std::fs::remove_file(self.layout.diff(task.id));
            archived.insert(task.id);
        }
        ledger.tasks.retain(|task| !archived.contains(&task.id));
        Ok(())
    }

    fn sync_cards(&mut self) {
        let cards = self.ledger.value().cards();
        let kept: HashSet<_> = cards.iter().map(|card| card.id).collect();
        for task in self.office.tasks.iter().map(|card| card.id).filter(|id| !kept.contains(id)).collect::<Vec<_>>() {
            self.emit(Change::TaskRemoved { task });
        }
        for task in cards {
            let index = self.office.tasks.binary_search_by_key(&task.id, |card| card.id);
            if !index.is_ok_and(|index| self.office.tasks[index] == task) {
                self.emit(Change::TaskChanged { task });
            }
        }
    }

    fn withdraw(&mut self, agent: &AgentId, brief: MessageId, task: TaskId, knows: bool) {
        let party = Party::from(agent);
        if self.office.owed_by(&party).any(|it| it.mail == brief) {
            self.emit(Change::Waived { mail: brief, by: party.clone() });
        }
        if !knows && self.office.has_inbox(&party) {
            self.tell_urgently(&party, format!("Stop work on {task}"), self.office.task_line(task));
        }
    }
}

/// Whether the agent itself took the step that ends its brief.
fn knows_of_end(agent: &AgentId, task: &Task) -> bool {
    task.history.last().is_some_and(|it| it.by.agent() == Some(agent) && it.what != "started")
}

pub(super) fn step(by: Party, what: &str) -> TaskStep {
    TaskStep { at: now(), by, what: what.to_owned(), order: None }
}
