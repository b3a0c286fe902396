//! `task` and `board`.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    Place,
    args::{self, Format, TaskEnd},
    connection::{self, Connection, unexpected},
    output::{clock, print_json, print_table, say},
};
use crate::{
    hive::Hive,
    model::{Answer, Command, NewTask, Office, Task, TaskCard, TaskChange, TaskId, TaskResult, TaskUpdate, text},
};

pub fn run(place: &Place, command: args::Task) -> Result<()> {
    let change = match command {
        args::Task::List(format) => return list(place, format),
        args::Task::Show { id, format } => return show(place, id, format),
        args::Task::Add { title, description, assignee, order } => {
            let depends_on = order.depends_on.unwrap_or_default();
            TaskChange::AddTask(NewTask { title, description, assignee, priority: order.priority, depends_on })
        }
        args::Task::Assign { id, name } => {
            TaskChange::UpdateTask(TaskUpdate { task: id, assignee: Some(name), priority: None, depends_on: None })
        }
        args::Task::Edit { id, order } => TaskChange::UpdateTask(TaskUpdate {
            task: id,
            assignee: None,
            priority: order.priority,
            depends_on: order.depends_on,
        }),
        args::Task::Done(TaskEnd { id, result }) => TaskChange::FinishTask(TaskResult { task: id, result }),
        args::Task::Cancel(TaskEnd { id, result }) => TaskChange::CancelTask(TaskResult { task: id, result }),
    };
    let is_new = matches!(change, TaskChange::AddTask(_));
    let mut connection = Connection::require(place)?;
    match connection.call(Command::Task(change))? {
        // The id alone, so that a script can use it.
        Answer::Task(id) if is_new => say!("{id}"),
        Answer::Task(id) => say!("{}", connection.office.task_line(id)),
        other => return unexpected(&other),
    }
    Ok(())
}

pub fn board(place: &Place) -> Result<()> {
    connection::office_of(place)?;
    say!("{}", crate::hive::read_text(&place.layout.board())?.trim_end());
    Ok(())
}

fn list(place: &Place, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    let tasks = Hive::read_tasks(&place.layout, &office)?;
    if format.json {
        return print_json(&tasks.iter().map(to_json).collect::<Vec<_>>(), true);
    }
    if tasks.is_empty() {
        say!("There are no tasks; `hivefloor task add TITLE` adds one.");
        return Ok(());
    }
    let row = |(_, card): &(Task, TaskCard)| {
        [
            card.id.to_string(),
            card.state(),
            assignee(&office, card).into(),
            card.priority.to_string(),
            card.title.clone(),
        ]
    };
    print_table(["ID", "STATUS", "ASSIGNEE", "PRIORITY", "TITLE"], tasks.iter().map(row))
}

pub fn find(place: &Place, office: &Office, id: TaskId) -> Result<(Task, TaskCard)> {
    let found = Hive::read_tasks(&place.layout, office)?.into_iter().find(|(task, _)| task.id == id);
    let archived = place.layout.archived_task(id);
    found.with_context(|| match archived.exists() {
        true => format!("{id} closed long ago, and is kept in {}", archived.display()),
        false => format!("the ledger has no task {id}"),
    })
}

fn show(place: &Place, id: TaskId, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    let entry @ (task, card) = &find(place, &office, id)?;
    if format.json {
        return print_json(&to_json(entry), true);
    }
    say!("{id}  {}\n{}; assignee {}; priority {}", card.title, card.state(), assignee(&office, card), card.priority);
    let depends_on = text::list(&task.depends_on);
    for (label, text) in [
        ("Depends on", &*depends_on),
        ("Description", &task.description),
        ("Result", task.result.as_deref().unwrap_or("")),
    ] {
        if !text.is_empty() {
            say!("\n{label}:");
            super::output::print_quoted(text.trim())?;
        }
    }
    say!("");
    print_table(
        ["TIME", "BY", "WHAT"],
        task.history.iter().map(|it| [clock(it.at), office.name(&it.by).into(), it.what.clone()]),
    )
}

fn assignee<'a>(office: &'a Office, card: &'a TaskCard) -> &'a str {
    card.assignee.as_ref().map_or("-", |id| office.agent_name(id))
}

fn to_json((task, card): &(Task, TaskCard)) -> Value {
    let mut entry = json!(task);
    entry["blocked_by"] = json!(card.blocked_by);
    entry
}
