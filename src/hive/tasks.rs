//! The changes that can be asked of the ledger, and who may ask for them.

use super::{Hive, briefs::step, error::Result, files, ledger::Ledger, now};
use crate::model::{
    Act, AgentId, Extra, Message, MessageId, NewTask, Party, Stage, Task, TaskChange, TaskId, TaskResult, TaskStatus,
    TaskStep, TaskUpdate, text,
};

/// In bytes, of a description or a result. Each change to a task writes the whole ledger.
const MAX_TEXT: usize = 64 << 10;
const MAX_DEPENDENCIES: usize = 2000;

fn check_size(change: &TaskChange) -> Result<()> {
    let (text, dependencies) = match change {
        TaskChange::AddTask(new) => (new.description.len(), new.depends_on.len()),
        TaskChange::UpdateTask(update) => (0, update.depends_on.as_ref().map_or(0, Vec::len)),
        TaskChange::FinishTask(end) | TaskChange::CancelTask(end) => (end.result.len(), 0),
    };
    match () {
        () if text > MAX_TEXT => Err("its text is over the limit of 64 KiB; put it in a file and name that".into()),
        () if dependencies > MAX_DEPENDENCIES => Err(format!("a task depends on at most {MAX_DEPENDENCIES}").into()),
        () => Ok(()),
    }
}

impl Hive {
    /// `order` names the outbox file that asked for it, if one did.
    pub fn change_task(&mut self, by: &Party, change: TaskChange, order: Option<MessageId>) -> Result<TaskId> {
        check_size(&change)?;
        self.reload_ledger();
        self.ledger.writable()?;
        let mut ledger = self.ledger.value().clone();
        let is_from_order = |task: &&Task| order.is_some() && task.history.iter().any(|step| step.order == order);
        if let Some(task) = ledger.tasks.iter().find(is_from_order) {
            return Ok(task.id);
        }
        let mut report = None;
        let (id, what) = match change {
            TaskChange::AddTask(new) => self.add_task(&mut ledger, by, new)?,
            TaskChange::UpdateTask(update) => self.update_task(&mut ledger, by, update)?,
            TaskChange::FinishTask(result) => {
                self.close_task(&mut ledger, by, result, TaskStatus::Done, order, &mut report)?
            }
            TaskChange::CancelTask(result) => {
                self.close_task(&mut ledger, by, result, TaskStatus::Cancelled, order, &mut report)?
            }
        };
        ledger.get_mut(id)?.history.push(TaskStep { at: now(), by: by.clone(), what, order });
        ledger.check()?;
        self.store_ledger(ledger)?;
        report.into_iter().for_each(|report| self.post(report));
        Ok(id)
    }

    /// The ledger's tasks in full.
    pub fn tasks(&self) -> &[Task] {
        &self.ledger.value().tasks
    }

    /// `done` in reply to a brief finishes its task, and `refuse` hands it back.
    pub(super) fn follow_reply(&mut self, reply: &Message) -> Result<()> {
        if let Some(task) = self.review_answered(&reply.from, reply.act, reply.in_reply_to) {
            // After a crash, the verdict on the review before can come again.
            let is_stale = self.task(task).and_then(|it| it.brief.as_ref()).is_some_and(|brief| brief.mail > reply.id);
            return if is_stale { Ok(()) } else { self.take_verdict(task, reply) };
        }
        let is_answered = |task: &Task| {
            task.brief
                .as_ref()
                .filter(|_| task.status.is_with_assignee())
                .is_some_and(|brief| Some(brief.mail) == reply.in_reply_to && reply.from.agent() == Some(&brief.to))
        };
        // A ledger that has not parsed since the start may hold the task unseen.
        let may_answer =
            self.tasks().iter().any(is_answered) || (reply.in_reply_to.is_some() && self.ledger.problem().is_some());
        if !matches!(reply.act, Act::Done | Act::Refuse) || !may_answer {
            return Ok(());
        }
        self.edit_ledger(|ledger| {
            let Some(task) = ledger.tasks.iter_mut().find(|task| is_answered(task)) else { return };
            if reply.act == Act::Done {
                let result = if reply.body.trim().is_empty() { &reply.subject } else { &reply.body };
                // The mail has the rest.
                (task.status, task.result) =
                    (TaskStatus::Done, Some(result[..result.floor_char_boundary(MAX_TEXT)].into()));
            } else {
                task.assignee = None;
            }
            task.history.push(step(reply.from.clone(), if reply.act == Act::Done { "done" } else { "refused" }));
        })
    }

    /// Whether the office follows the reply with mail of its own, so that it need not wake its reader.
    pub(super) fn is_superseded(&self, reply: &Message) -> bool {
        let is_handed_in = |task: &Task| {
            task.work.as_ref().is_some_and(|work| work.stage == Stage::Open)
                && task.brief.as_ref().is_some_and(|brief| Some(brief.mail) == reply.in_reply_to)
        };
        (reply.act == Act::Done && self.tasks().iter().any(is_handed_in))
            || self.review_answered(&reply.from, reply.act, reply.in_reply_to).is_some()
    }

    /// Who hears that `by` has closed the task.
    pub(super) fn owner_to_tell(&self, task: &Task, by: &Party) -> Party {
        let is_owed = self.office.has_inbox(&task.owner) && task.assignee.as_ref() != task.owner.agent();
        if is_owed || task.owner == Party::Human { task.owner.clone() } else { self.superior(by) }
    }

    pub(super) fn add_task(&self, ledger: &mut Ledger, by: &Party, new: NewTask) -> Result<(TaskId, String)> {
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
            work: None,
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
        once_stored: &mut Option<Message>,
    ) -> Result<(TaskId, String)> {
        let blockers = self.office.task(id).map(|card| text::list(&card.blocked_by));
        let task = ledger.get_mut(id)?;
        // Work that has not landed can still be dropped.
        if !(status == TaskStatus::Cancelled && task.has_unlanded_work() && self.is_in_charge(by)) {
            self.may_change(by, task, false)?;
        }
        if status == TaskStatus::Done && task.status == TaskStatus::Review {
            return Err(
                format!("{id} has been handed in already; a reviewer answers with mail, `agree` or `refuse`").into()
            );
        }
        if let Some(blockers) = blockers.filter(|blockers| status == TaskStatus::Done && !blockers.is_empty()) {
            return Err(format!("{id} cannot be done before {blockers}, on which it depends").into());
        }
        (task.status, task.result) = (status, Some(result.clone()));

        if status == TaskStatus::Done && task.work.as_ref().is_some_and(|work| work.has_begun()) {
            return Ok((id, "handed in".to_owned()));
        }
        let owner = self.owner_to_tell(task, by);
        if owner != *by && order.is_none_or(|order| self.layout.mailbox(&owner).find(order).is_none()) {
            let act = if status == TaskStatus::Done { Act::Done } else { Act::Inform };
            let subject = format!("{id} is {status}: {}", task.title);
            let mut report =
                Message::new(order.unwrap_or(self.router.next_id()), by.clone(), owner, act, subject, result);
            if let Some(brief) = task.brief.as_ref().filter(|brief| by.agent() == Some(&brief.to)) {
                (report.in_reply_to, report.hops) = (Some(brief.mail), 1);
                report.conversation.0 = brief.mail.to_string();
            }
            match order {
                // It goes first, under the order's id, so that a replay finds it and does not send another.
                Some(_) => self.dispatch(&report)?,
                // Nothing replays a command, so its report waits until it is true.
                None => *once_stored = Some(report),
            }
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
}
