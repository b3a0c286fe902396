//! `review`, `land`, `send-back` and `checkpoint`.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Place,
    args::Format,
    connection::{self, Connection, unexpected},
    output::{print_coloured, print_json, print_table, print_with_output, say},
};
use crate::{
    hive::{Hive, review_of},
    model::{
        Answer, Change, Command, DiffLine, Office, Stage, Task, TaskCard, TaskId, Update, WorkCard, diff_lines, text,
    },
};

pub fn list(place: &Place, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    if format.json {
        let tasks = Hive::read_tasks(&place.layout, &office)?;
        let in_review = tasks.iter().filter(|(_, card)| card.stage().is_some_and(Stage::is_in_review));
        return print_json(&in_review.map(|(task, _)| to_json(&office, task)).collect::<Vec<_>>(), true);
    }
    let Some((first, _)) = office.reviews().next() else {
        say!("No finished work waits to land.");
        return Ok(());
    };
    let row = |(card, work): (&TaskCard, &WorkCard)| {
        let cost = office.task_spend.get(&card.id).map_or("-".to_owned(), ToString::to_string);
        let (author, check) =
            (office.agent_name(&work.author).to_owned(), work.check_word().trim_start_matches("check "));
        let after = text::list(&work.lands_after);
        [
            card.id.to_string(),
            card.state(),
            author,
            work.size.to_string(),
            check.into(),
            cost,
            after,
            card.title.clone(),
        ]
    };
    print_table(["ID", "STATE", "AUTHOR", "CHANGES", "CHECK", "COST", "AFTER", "TITLE"], office.reviews().map(row))?;
    say!(
        "\n`hivefloor review {0}` shows one. Then `hivefloor land {0}`, `land --all`, or `send-back {0} --note \"…\"`.",
        first.id
    );
    Ok(())
}

pub fn show(place: &Place, id: TaskId, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    let (task, card) = super::tasks::find(place, &office, id)?;
    ensure!(
        task.work.as_ref().is_some_and(|work| work.has_begun()),
        "{id} has no branch, so there is nothing to review"
    );
    let review = review_of(&place.layout, task);
    if format.json {
        let mut entry = to_json(&office, &review.task);
        entry["diff"] = review.diff.into();
        return print_json(&entry, true);
    }
    print_coloured(&format!("{id}  {}  ({})", card.title, card.state()), "1")?;
    for (label, fact) in review.facts(&office) {
        print_with_output(&format!("{label:<12} {}", fact.trim()))?;
    }
    for (kind, line) in diff_lines(&review.diff) {
        if kind == DiffLine::File {
            say!("");
        }
        let colour = match kind {
            DiffLine::File | DiffLine::Meta => "1",
            DiffLine::Hunk => "36",
            DiffLine::Added => "32",
            DiffLine::Removed => "31",
            DiffLine::Context => "0",
        };
        print_coloured(line, colour)?;
    }
    Ok(())
}

/// No `ids` stands for all that is ready.
pub fn land(place: &Place, mut ids: Vec<TaskId>, waits: bool) -> Result<()> {
    let mut connection = Connection::require(place)?;
    if ids.is_empty() {
        ids = connection.office.landable();
        let is_passed_over =
            |(card, work): &(&TaskCard, &WorkCard)| work.stage.needs_human() && !ids.contains(&card.id);
        for (card, _) in connection.office.reviews().filter(is_passed_over) {
            say!("{0} is left, since it or work under it needs a look: `hivefloor review {0}`", card.id);
        }
    }
    if ids.is_empty() {
        say!("No work is ready for `--all` to land.");
        return Ok(());
    }
    connection.call(Command::Land(ids.iter().map(|id| (*id, None)).collect()))?;
    if !waits {
        say!("Queued to land: {}.", text::list(&ids));
        return Ok(());
    }
    let stage = |office: &Office, id: TaskId| office.task(id).and_then(TaskCard::stage);
    let is_moving = |office: &Office, id: TaskId| {
        let mut under =
            office.task(id).and_then(|card| card.work.as_ref()).into_iter().flat_map(|work| &work.lands_after);
        let is_on_its_way = |id: &TaskId| matches!(stage(office, *id), Some(Stage::Landing | Stage::Landed));
        stage(office, id) == Some(Stage::Landing) && under.all(is_on_its_way)
    };
    while ids.iter().any(|id| is_moving(&connection.office, *id)) {
        if let Update::Event(event) = connection.next()?
            && matches!(event.change, Change::Landed { .. })
        {
            say!("{}.", event.change.describe(&connection.office).unwrap_or_default());
        }
    }
    // One that has been archived since has landed.
    ids.retain(|id| stage(&connection.office, *id).is_some_and(|stage| stage != Stage::Landed));
    for &id in &ids {
        let answer = connection.call(Command::Review { task: id })?;
        let Answer::Review(review) = &answer else { return unexpected(&answer) };
        let Some(work) = &review.task.work else { continue };
        let author = connection.office.agent_name(&work.author);
        let next = match work.stage {
            Stage::Landing => "It stays queued behind the work that it builds on.".to_owned(),
            stage if stage.needs_human() => "It waits for you.".to_owned(),
            _ if work.findings.is_approved => format!("It is back with {author}, and lands once that is resolved."),
            _ => format!("It is back with {author}."),
        };
        let note = work.findings.note.as_deref().unwrap_or_default();
        print_with_output(&format!("{id} has not landed. {}", note.trim()))?;
        say!("{next}");
    }
    ensure!(ids.is_empty(), "not landed yet: {}", text::list(&ids));
    Ok(())
}

pub fn send_back(place: &Place, task: TaskId, note: String) -> Result<()> {
    let mut connection = Connection::require(place)?;
    connection.call(Command::SendBack { task, note })?;
    say!("{}", connection.office.task_line(task));
    Ok(())
}

pub fn checkpoint(place: &Place, name: &str, message: String) -> Result<()> {
    let mut connection = Connection::require(place)?;
    let answer = connection.call(Command::Checkpoint { agent: connection.agent(name)?, message })?;
    let Answer::Text(outcome) = &answer else { return unexpected(&answer) };
    Ok(print_with_output(outcome)?)
}

fn to_json(office: &Office, task: &Task) -> Value {
    let mut entry = json!({
        "id": task.id, "title": task.title, "summary": task.result,
        "usd": office.task_spend.get(&task.id).and_then(|amount| amount.known_usd()),
        "lands_after": office.task(task.id).and_then(|card| card.work.as_ref()).map(|work| &work.lands_after),
    });
    if let (Value::Object(entry), Value::Object(work)) = (&mut entry, json!(task.work)) {
        entry.extend(work);
    }
    entry
}
