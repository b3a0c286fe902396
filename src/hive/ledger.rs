//! `tasks.json`, and the rules that its tasks keep.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{keys, order};
use crate::model::{Extra, Office, Task, TaskCard, TaskId, TaskStatus, Work, WorkCard, text};

const MAX_OPEN: usize = 2000;

const TASK_KEYS: &[&str] = &[
    "id",
    "title",
    "description",
    "status",
    "assignee",
    "priority",
    "depends_on",
    "result",
    "owner",
    "brief",
    "work",
    "history",
];

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The number of the newest task, so that none is given out twice.
    #[serde(default)]
    pub last: u32,
    pub tasks: Vec<Task>,
    #[serde(flatten)]
    pub extra: Extra,
}

impl Ledger {
    /// A task added by hand needs only a title. It gets the next id, and may name its assignee as mail does.
    pub fn parse(text: &str, office: &Office) -> Result<Self, String> {
        let mut top = keys::object(serde_json::from_str(text).map_err(|error| error.to_string())?, &["last", "tasks"])?;
        let Some(Value::Array(entries)) = top.insert("tasks".to_owned(), Value::Array(Vec::new())) else {
            return Err("it needs a list called \"tasks\"".to_owned());
        };
        let mut ledger = Self::deserialize(top).map_err(|error| error.to_string())?;
        for (index, entry) in entries.into_iter().enumerate() {
            ledger.tasks.push(task_of(entry, office).map_err(|problem| format!("entry {}: {problem}", index + 1))?);
        }
        ledger.last = ledger.tasks.iter().map(|task| task.id.0).fold(ledger.last, u32::max);
        for index in 0..ledger.tasks.len() {
            if ledger.tasks[index].id == TaskId(0) {
                ledger.tasks[index].id = ledger.next_id()?;
            }
        }
        ledger.check()?;
        Ok(ledger)
    }

    pub fn next_id(&mut self) -> Result<TaskId, String> {
        self.last = self.last.checked_add(1).ok_or("there are no task ids left; lower \"last\" in tasks.json")?;
        Ok(TaskId(self.last))
    }

    pub fn get(&self, id: TaskId) -> Result<&Task, String> {
        self.tasks.iter().find(|task| task.id == id).ok_or_else(|| missing(id))
    }

    pub fn get_mut(&mut self, id: TaskId) -> Result<&mut Task, String> {
        self.tasks.iter_mut().find(|task| task.id == id).ok_or_else(|| missing(id))
    }

    /// In the order of `tasks`. A cancelled dependency blocks, since what it was to give does not exist.
    pub fn cards(&self) -> Vec<TaskCard> {
        let by_id: HashMap<_, _> = self.tasks.iter().map(|task| (task.id, task)).collect();
        let work_card = |work: &Work| {
            let under = |is_it: fn(&Task) -> bool| {
                let ids = work.commits.builds_on.iter().filter(|_| !work.stage.is_over());
                ids.copied().filter(|id| by_id.get(id).is_some_and(|task| is_it(task))).collect()
            };
            WorkCard {
                stage: work.stage,
                author: work.author.clone(),
                reviewer: work.findings.reviewer.clone(),
                size: work.findings.size,
                passed: work.findings.check.as_ref().map(|check| check.passed),
                is_partial: work.findings.is_partial(),
                trouble: work
                    .findings
                    .note
                    .as_ref()
                    .and_then(|note| note.lines().next())
                    .map(|line| text::line(line.trim_end_matches(':'), 120)),
                lands_after: under(Task::has_unlanded_work),
                holds_dropped: under(|task| task.status == TaskStatus::Cancelled || task.work.is_none()),
            }
        };
        let card = |task: &Task| {
            // A branch that has a dependency's work in it can go on while that is back with its author.
            let has = |id| task.work.as_ref().is_some_and(|work| work.commits.builds_on.contains(id));
            let blocks =
                |id| by_id.get(id).is_some_and(|it| it.status != TaskStatus::Done && !(it.status.is_open() && has(id)));
            TaskCard {
                id: task.id,
                title: text::line(&task.title, 120),
                status: task.status,
                assignee: task.assignee.clone(),
                priority: task.priority,
                depends_on: task.depends_on.clone(),
                blocked_by: task.depends_on.iter().filter(|id| blocks(*id)).copied().collect(),
                work: task.work.as_ref().map(work_card),
            }
        };
        self.tasks.iter().map(card).collect()
    }

    pub fn check(&self) -> Result<(), String> {
        let mut by_id = HashMap::new();
        for task in &self.tasks {
            if by_id.insert(task.id, task).is_some() {
                return Err(format!("two tasks have the id {}", task.id));
            }
            if task.title.trim().is_empty() {
                return Err("a task needs a title".to_owned());
            }
        }
        let open = || self.tasks.iter().filter(|task| task.status.is_open());
        if open().count() > MAX_OPEN {
            return Err(format!("the ledger holds at most {MAX_OPEN} open tasks"));
        }
        // Depth first with a stack of its own, since a chain of tasks can be longer than the call stack allows.
        let mut cleared = HashSet::new();
        for start in open() {
            let mut path = vec![(start.id, start.depends_on.iter())];
            while let Some((id, dependencies)) = path.last_mut() {
                let (id, next) = (*id, dependencies.next());
                match next.map(|next| (next, by_id.get(next))) {
                    None => cleared.extend(path.pop().map(|_| id)),
                    Some((next, None)) => return Err(format!("{id} depends on {next}, and {}", missing(*next))),
                    Some((next, Some(task))) if cleared.contains(next) || !task.status.is_open() => {}
                    Some((next, Some(task))) => {
                        if let Some(first) = path.iter().position(|(id, _)| id == next) {
                            let cycle: String = path[first..].iter().map(|(id, _)| format!("{id} → ")).collect();
                            return Err(format!("the dependencies would form a cycle: {cycle}{next}"));
                        }
                        path.push((task.id, task.depends_on.iter()));
                    }
                }
            }
        }
        Ok(())
    }
}

fn missing(id: TaskId) -> String {
    format!("the ledger has no task {id}")
}

fn task_of(entry: Value, office: &Office) -> Result<Task, String> {
    let mut object = keys::object(entry, TASK_KEYS)?;
    order::spell_task_values(&mut object);
    object.entry("id").or_insert(TaskId(0).to_string().into());
    let typed = object.shift_remove("assignee");
    let mut task = Task::deserialize(object).map_err(|error| error.to_string())?;
    task.assignee = match typed
        .as_ref()
        .map(|name| name.as_str().map(str::trim).ok_or("\"assignee\" must be a name"))
        .transpose()?
    {
        None | Some("") => None,
        Some(name) => match (office.find(name), name.parse()) {
            // The office wrote this id, and it stands even if a later agent has taken the name.
            (_, Ok(id)) if !task.status.is_with_assignee() && id_is_exact(&id, name) => Some(id),
            (_, Ok(id)) if office.tasks.iter().any(|it| it.id == task.id && it.assignee.as_ref() == Some(&id)) => {
                Some(id)
            }
            (Ok(member), _) => Some(member.agent.id.clone()),
            (Err(unknown), _) => return Err(unknown),
        },
    };
    Ok(task)
}

fn id_is_exact(id: &crate::model::AgentId, typed: &str) -> bool {
    id.as_str() == typed
}
