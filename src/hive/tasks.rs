//! Changes to tasks, and the mail that follows from them.
//!
//! Briefs are worked out from the ledger's state, not from the change that led to it. So an assignment, a finished
//! dependency, a dismissal and a hand edit all take the same path.

use std::collections::HashSet;

use super::{Hive, error::Result, files, ledger::Ledger, now};
use crate::model::{
    Act, AgentId, Brief, Change, Chased, Extra, Message, MessageId, NewTask, Party, Tag, Task, TaskChange, TaskId,
    TaskResult, TaskStatus, TaskStep, TaskUpdate, text,
};

/// Closed tasks past this many move to `tasks/`, so that the ledger does not grow with history.
const CLOSED_KEPT: usize = 100;

impl Hive {
    /// `order` names the outbox file that asked for it, if one did.
    pub fn change_task(&mut self, by: &Party, change: TaskChange, order: Option<MessageId>) -> Result<TaskId> {
        self.reload_ledger();
        self.ledger.writable()?;
        let mut ledger = self.ledger.value().clone();
        let is_from_order = |task: &&Task| order.is_some() && task.history.iter().any(|step| step.order == order);
        if let Some(task) = ledger.tasks.iter().find(is_from_order) {
            return Ok(task.id);
        }
        let (id, what) = match change {
            TaskChange::AddTask(new) => self.add_task(&mut ledger, by, new)?,
            TaskChange::UpdateTask(update) => self.update_task(&mut ledger, by, update)?,
            TaskChange::FinishTask(result) => self.close_task(&mut ledger, by, result, TaskStatus::Done, order)?,
            TaskChange::CancelTask(result) => self.close_task(&mut ledger, by, result, TaskStatus::Cancelled, order)?,
        };
        ledger.get_mut(id)?.history.push(TaskStep { at: now(), by: by.clone(), what, order });
        ledger.check()?;
        self.store_ledger(ledger)?;
        Ok(id)
    }

    /// The ledger's tasks in full.
    pub fn tasks(&self) -> &[Task] {
        &self.ledger.value().tasks
    }

    /// Nudges an agent that sits idle on a task, and the second time reports it. Tells whether more may follow.
    pub fn chase(&mut self, agent: &AgentId, last_words: &str) -> bool {
        let (party, name) = (Party::from(agent), self.office.agent_name(agent).to_owned());
        let stalled: Vec<_> = self.stalled_tasks(agent).map(|task| task.id).collect();
        let mut notices = Vec::new();
        let stored = self.edit_ledger(|ledger| {
            for task in ledger.tasks.iter_mut().filter(|task| stalled.contains(&task.id)) {
                if let Some(brief) = &mut task.brief {
                    brief.chased = if brief.chased == Chased::No { Chased::Nudged } else { Chased::Reported };
                    notices.push((brief.chased, format!("{} ({})", task.id, text::line(&task.title, 80))));
                }
            }
        });
        for (chased, task) in notices.into_iter().filter(|_| stored) {
            if chased == Chased::Nudged {
                let body = "Go on with it, finish it with `finish_task`, or tell the manager what stands in the way.";
                self.tell(&party, format!("Your task {task} is still open"), body.to_owned());
            } else {
                let body = format!("It was nudged once. Its last words were:\n\n{last_words}");
                self.tell(&self.superior(&party), format!("{name} sits idle on {task}"), body);
            }
        }
        stored && self.stalled_tasks(agent).next().is_some()
    }

    /// The tasks that the agent has begun, has not been reported for, and has asked nobody about.
    pub fn stalled_tasks<'a>(&'a self, agent: &'a AgentId) -> impl Iterator<Item = &'a Task> {
        let is_stalled = move |brief: &Brief| {
            brief.to == *agent && brief.chased != Chased::Reported && !self.is_waiting(&agent.into(), brief.mail)
        };
        self.tasks()
            .iter()
            .filter(move |it| it.status == TaskStatus::Doing && it.brief.as_ref().is_some_and(is_stalled))
    }

    /// `done` in reply to a brief finishes its task, and `refuse` hands it back.
    pub(super) fn follow_reply(&mut self, reply: &Message) {
        let is_answered =
            |brief: &Brief| Some(brief.mail) == reply.in_reply_to && reply.from.agent() == Some(&brief.to);
        let task = self.tasks().iter().find(|task| task.brief.as_ref().is_some_and(is_answered));
        let Some(id) = task.map(|task| task.id).filter(|_| matches!(reply.act, Act::Done | Act::Refuse)) else {
            return;
        };
        self.edit_ledger(|ledger| {
            let Ok(task) = ledger.get_mut(id) else { return };
            if reply.act == Act::Done {
                let result = if reply.body.trim().is_empty() { &reply.subject } else { &reply.body };
                (task.status, task.result) = (TaskStatus::Done, Some(result.clone()));
            } else {
                task.assignee = None;
            }
            let what = if reply.act == Act::Done { "done" } else { "refused" };
            task.history.push(step(reply.from.clone(), what));
        });
    }

    pub(super) fn start_briefed_tasks(&mut self, read: &[MessageId]) {
        let is_read =
            |it: &Task| it.status == TaskStatus::Todo && it.brief.as_ref().is_some_and(|it| read.contains(&it.mail));
        if self.tasks().iter().any(is_read) {
            self.edit_ledger(|ledger| {
                for task in ledger.tasks.iter_mut().filter(|task| is_read(task)) {
                    task.status = TaskStatus::Doing;
                    task.history.extend(task.assignee.as_ref().map(|assignee| step(assignee.into(), "started")));
                }
            });
        }
    }

    pub(super) fn reload_ledger(&mut self) {
        if self.ledger.refresh(|text| Ledger::parse(text, &self.office)) {
            self.touch(self.layout.tasks());
            self.edit_ledger(|_| {});
        } else if let Err(problem) = self.ledger.writable() {
            self.set_fault("tasks.json", Some(problem.into()));
        }
    }

    /// Sends what the ledger's state calls for, after something outside it changed.
    pub(super) fn tend_ledger(&mut self) {
        self.edit_ledger(|_| {});
    }

    /// A crash can fall between noting a brief in the ledger and delivering it.
    pub(super) fn resend_lost_briefs(&mut self) {
        let is_lost = |brief: &Brief| self.layout.mailbox(&(&brief.to).into()).find(brief.mail).is_none();
        let lost =
            self.tasks().iter().filter(|it| it.status == TaskStatus::Todo && it.brief.as_ref().is_some_and(is_lost));
        for message in lost.filter_map(|task| self.brief(task)).collect::<Vec<_>>() {
            self.post(message);
        }
    }

    fn add_task(&self, ledger: &mut Ledger, by: &Party, new: NewTask) -> Result<(TaskId, String)> {
        let assignee = self.assignee(by, new.assignee.as_deref())?;
        self.unarchive(ledger, &new.depends_on);
        let what = assignee.as_ref().map_or("added".to_owned(), |assignee| format!("added for {assignee}"));
        let id = ledger.next_id()?;
        ledger.tasks.push(Task {
            id,
            title: text::line(&new.title, 500),
            description: new.description,
            status: TaskStatus::Todo,
            assignee,
            priority: new.priority.unwrap_or_default(),
            depends_on: new.depends_on,
            result: None,
            owner: by.clone(),
            brief: None,
            history: Vec::new(),
            extra: Extra::new(),
        });
        Ok((id, what))
    }

    fn update_task(&self, ledger: &mut Ledger, by: &Party, update: TaskUpdate) -> Result<(TaskId, String)> {
        self.unarchive(ledger, update.depends_on.as_deref().unwrap_or_default());
        let task = ledger.get_mut(update.task)?;
        self.may_change(by, task, task.assignee.is_none())?;
        let mut what = Vec::new();
        if update.assignee.is_some() {
            task.assignee = self.assignee(by, update.assignee.as_deref())?;
            what.push(task.assignee.as_ref().map_or("unassigned".to_owned(), |it| format!("assigned to {it}")));
            if self.is_in_charge(by) {
                task.owner = by.clone();
            }
        }
        if let Some(priority) = update.priority {
            task.priority = priority;
            what.push(format!("priority {priority}"));
        }
        if let Some(depends_on) = update.depends_on {
            what.push(format!("depends on [{}]", text::list(&depends_on)));
            task.depends_on = depends_on;
        }
        if what.is_empty() {
            return Err("name what is to change: assignee, priority or depends_on".into());
        }
        Ok((task.id, text::list(what)))
    }

    fn close_task(
        &mut self,
        ledger: &mut Ledger,
        by: &Party,
        TaskResult { task: id, result }: TaskResult,
        status: TaskStatus,
        order: Option<MessageId>,
    ) -> Result<(TaskId, String)> {
        let blockers = self.office.tasks.iter().find(|card| card.id == id).map(|card| text::list(&card.blocked_by));
        let task = ledger.get_mut(id)?;
        self.may_change(by, task, false)?;
        if let Some(blockers) = blockers.filter(|blockers| status == TaskStatus::Done && !blockers.is_empty()) {
            return Err(format!("{id} cannot be done before {blockers}, on which it depends").into());
        }
        (task.status, task.result) = (status, Some(result.clone()));

        let is_owed = self.office.has_inbox(&task.owner) && task.assignee.as_ref() != task.owner.agent();
        let owner = if is_owed || task.owner == Party::Human { task.owner.clone() } else { self.superior(by) };
        // The report goes first, under the order's id, so that a replay finds it and does not send another.
        if owner != *by && order.is_none_or(|order| self.layout.mailbox(&owner).find(order).is_none()) {
            let act = if status == TaskStatus::Done { Act::Done } else { Act::Inform };
            let subject = format!("{id} is {status}: {}", task.title);
            let mut report =
                Message::new(order.unwrap_or(self.router.next_id()), by.clone(), owner, act, subject, result);
            if let Some(brief) = task.brief.as_ref().filter(|brief| by.agent() == Some(&brief.to)) {
                (report.in_reply_to, report.hops) = (Some(brief.mail), 1);
                report.conversation.0 = brief.mail.to_string();
            }
            self.deliver(&report)?;
        }
        Ok((id, status.to_string()))
    }

    fn is_in_charge(&self, party: &Party) -> bool {
        *party == Party::Human || *party == self.office.supervisor()
    }

    fn may_change(&self, by: &Party, task: &Task, is_free: bool) -> Result<()> {
        if !task.status.is_open() {
            Err(format!("{} is {} already", task.id, task.status).into())
        } else if is_free || self.is_in_charge(by) || task.assignee.as_ref() == by.agent() {
            Ok(())
        } else {
            Err(format!("{} is not yours; ask the manager", task.id).into())
        }
    }

    fn assignee(&self, by: &Party, name: Option<&str>) -> Result<Option<AgentId>> {
        let Some(name) = name.map(str::trim).filter(|it| !it.is_empty() && !it.eq_ignore_ascii_case("nobody")) else {
            return Ok(None);
        };
        let id = &self.office.find(name)?.agent.id;
        if self.is_in_charge(by) || by.agent() == Some(id) {
            Ok(Some(id.clone()))
        } else {
            Err("only the manager and the human give tasks to others; leave out the assignee".into())
        }
    }

    /// Brings back the archived tasks that something is about to depend on.
    fn unarchive(&self, ledger: &mut Ledger, ids: &[TaskId]) {
        for &id in ids {
            let archived =
                || serde_json::from_str::<Task>(&files::read_text(&self.layout.archived_task(id)).ok()?).ok();
            if ledger.get(id).is_err() {
                ledger.tasks.extend(archived());
            }
        }
    }

    /// For changes that nobody waits on: a failure becomes a fault. Tells whether the change was stored.
    pub(super) fn edit_ledger(&mut self, edit: impl FnOnce(&mut Ledger)) -> bool {
        if self.ledger.refresh(|text| Ledger::parse(text, &self.office)) {
            self.touch(self.layout.tasks());
        }
        let mut ledger = self.ledger.value().clone();
        edit(&mut ledger);
        let stored = self.ledger.writable().and_then(|()| self.store_ledger(ledger));
        self.set_fault("tasks.json", stored.as_ref().err().map(ToString::to_string));
        stored.is_ok()
    }

    /// Saves the ledger, and then sends the briefs and withdrawals that its new state calls for.
    fn store_ledger(&mut self, mut ledger: Ledger) -> Result<()> {
        let (mut briefed, mut withdrawn, mut orphaned) = (Vec::new(), Vec::new(), Vec::new());
        for (card, task) in ledger.cards().into_iter().zip(&mut ledger.tasks) {
            if let Some(gone) = task.assignee.take_if(|it| card.status.is_open() && self.office.member(it).is_none()) {
                task.history.push(step(Party::Office, &format!("back in the pool, since {gone} left")));
                orphaned.push(format!("- {}: {}\n", task.id, card.title));
            }
            let holder = task.assignee.as_ref().filter(|_| card.status.is_open() && card.blocked_by.is_empty());
            if let Some(brief) = task.brief.take_if(|brief| Some(&brief.to) != holder) {
                let knows =
                    task.history.last().is_some_and(|it| it.by.agent() == Some(&brief.to) && it.what != "started");
                withdrawn.push((brief, task.id, knows));
                if task.status == TaskStatus::Doing {
                    task.status = TaskStatus::Todo;
                }
            }
            if let Some(to) = holder.filter(|_| task.brief.is_none()) {
                task.brief = Some(Brief { to: to.clone(), mail: self.router.next_id(), chased: Chased::No });
                briefed.push(task.id);
            }
        }
        self.archive(&mut ledger)?;
        if ledger != *self.ledger.value() {
            self.ledger.save(ledger)?;
            self.touch(self.layout.tasks());
        }
        self.sync_cards();

        for (brief, task, knows) in withdrawn {
            self.withdraw(brief, task, knows);
        }
        let mut briefed: Vec<_> = self.tasks().iter().filter(|task| briefed.contains(&task.id)).collect();
        briefed.sort_by_key(|task| std::cmp::Reverse(task.priority));
        for message in briefed.into_iter().filter_map(|task| self.brief(task)).collect::<Vec<_>>() {
            self.post(message);
        }
        if !orphaned.is_empty() {
            let subject = format!("{} returned to the pool", text::count(orphaned.len(), "task"));
            self.tell(&self.office.supervisor(), subject, orphaned.concat());
        }
        Ok(())
    }

    fn archive(&mut self, ledger: &mut Ledger) -> Result<()> {
        let open = ledger.tasks.iter().filter(|task| task.status.is_open());
        let needed: HashSet<_> = open.flat_map(|task| task.depends_on.iter().copied()).collect();
        let closed = ledger.tasks.iter().filter(|task| !task.status.is_open() && !needed.contains(&task.id));
        let mut closed: Vec<_> = closed.collect();
        closed.sort_by_key(|task| std::cmp::Reverse((task.history.last().map(|step| step.at), task.id)));
        let mut archived = HashSet::new();
        for task in closed.into_iter().skip(CLOSED_KEPT) {
            files::replace(&self.layout.archived_task(task.id), &files::to_json(task))?;
            self.touch(self.layout.archived_task(task.id));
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

    fn withdraw(&mut self, brief: Brief, task: TaskId, knows: bool) {
        let party = Party::from(&brief.to);
        if self.office.owed_by(&party).any(|it| it.mail == brief.mail) {
            self.emit(Change::Waived { mail: brief.mail, by: party.clone() });
        }
        if !knows && self.office.has_inbox(&party) {
            let notice = self.notice_to(&party, format!("Stop work on {task}"), self.office.task_line(task));
            self.post(Message { urgent: true, ..notice });
        }
    }

    fn brief(&self, task: &Task) -> Option<Message> {
        let Brief { to, mail, .. } = task.brief.as_ref()?;
        let mut body = format!("{}\n\nPriority {} of 5.\n", task.description.trim(), task.priority);
        for before in task.depends_on.iter().filter_map(|id| self.ledger.value().get(*id).ok()) {
            let result = text::line(before.result.as_deref().unwrap_or_default(), 1000);
            body += &format!("It builds on {} ({}), which is done: {result}\n", before.id, before.title);
        }
        body +=
            "When it is finished, call `finish_task` or reply `done`, with the result. Reply `refuse` to hand it back.";
        let to = Party::from(to);
        let from =
            if task.owner != to && self.office.has_inbox(&task.owner) { task.owner.clone() } else { Party::Office };
        let subject = format!("Task {}: {}", task.id, task.title);
        let message = Message::new(*mail, from, to, Act::Request, subject, body.trim_start().to_owned());
        Some(Message { tag: Some(Tag::Task(task.id)), ..message })
    }
}

fn step(by: Party, what: &str) -> TaskStep {
    TaskStep { at: now(), by, what: what.to_owned(), order: None }
}
