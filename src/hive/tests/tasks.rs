use std::fs;

use serde_json::json;

use super::{Team, id};
use crate::{
    hive::watch::Edit,
    model::{Act, TaskId},
};

fn add(team: &mut Team, title: &str, assignee: &str, after: &[&str]) {
    team.send("boss", json!({"do": "add_task", "title": title, "assignee": assignee, "depends_on": after}));
}

fn states(team: &Team) -> Vec<String> {
    team.hive.office.tasks.iter().map(|card| card.state()).collect()
}

#[test]
fn a_task_is_mailed_when_all_that_it_needs_is_done() {
    let mut team = Team::new();
    add(&mut team, "Dig", "Ada", &[]);
    add(&mut team, "Pour", "ada", &[]);
    add(&mut team, "Build", "Bo", &["t1", "t2"]);
    assert_eq!(
        (states(&team), team.inbox("bo").len()),
        (vec!["todo".into(), "todo".into(), "blocked by t1, t2".into()], 0)
    );

    let briefs = team.inbox("ada");
    team.read_all("ada");
    team.send("ada", json!({"in_reply_to": briefs[0].id, "act": "done", "body": "Dug."}));
    assert_eq!(states(&team), ["done", "doing", "blocked by t2"]);
    team.send("ada", json!({"do": "finish_task", "task": 2, "result": "Poured."}));
    assert!(["Dug.", "Poured."].iter().all(|result| team.last("bo").body.contains(result)));
    assert_eq!(team.inbox("boss").iter().filter(|mail| mail.act == Act::Done).count(), 2);
    assert!(team.inbox("ada").is_empty() && team.hive.office.obligations.len() == 1);
    let history: Vec<_> =
        team.hive.tasks()[0].history.iter().map(|step| format!("{} {}", step.by, step.what)).collect();
    assert_eq!(history, ["boss added for ada", "ada started", "ada done"]);
}

#[test]
fn orders_that_break_a_rule_are_bounced_and_change_nothing() {
    let mut team = Team::new();
    add(&mut team, "One", "ada", &[]);
    add(&mut team, "Two", "ada", &["t1"]);
    let before = fs::read(team.hive.layout.tasks()).unwrap();
    for (sender, order, cause) in [
        ("boss", json!({"do": "update_task", "task": "t1", "depends_on": "t2"}), "cycle: t1 → t2 → t1"),
        ("boss", json!({"do": "update_task", "task": "t1", "depends_on": ["t1"]}), "cycle: t1 → t1"),
        ("boss", json!({"do": "add_task", "title": "x", "depends_on": ["t9"]}), "no task t9"),
        ("boss", json!({"do": "add_task", "title": "x", "priority": 9}), "between 1 (lowest) and 5"),
        ("boss", json!({"do": "add_task", "title": " "}), "needs a title"),
        ("boss", json!({"do": "explode"}), "unknown variant"),
        ("ada", json!({"do": "finish_task", "task": "t2"}), "cannot be done before t1"),
        ("bo", json!({"do": "cancel_task", "task": "t1"}), "not yours"),
        ("bo", json!({"do": "add_task", "title": "x", "assignee": "ada"}), "only the manager and the human"),
    ] {
        team.send(sender, order);
        assert!(team.last(sender).body.contains(cause), "{}", team.last(sender).body);
    }
    assert_eq!(fs::read(team.hive.layout.tasks()).unwrap(), before);
}

#[test]
fn a_task_returns_to_the_pool_on_refusal_or_dismissal_and_moves_on_reassignment() {
    let mut team = Team::new();
    add(&mut team, "Hot potato", "ada", &[]);
    team.read_all("ada");
    team.send("boss", json!({"do": "update_task", "task": "t1", "assignee": "Bo"}));
    assert_eq!([team.subjects("ada"), team.subjects("bo")], [["Stop work on t1"], ["Task t1: Hot potato"]]);

    team.send("bo", json!({"act": "refuse", "to": "manager", "body": "No."}));
    assert_eq!((team.hive.tasks()[0].assignee.clone(), team.inbox("bo").len()), (None, 1));

    team.send("ada", json!({"do": "update_task", "task": "t1", "assignee": "ada"}));
    team.read_all("ada");
    team.hive.dismiss(&id("ada")).unwrap();
    assert_eq!((team.hive.tasks()[0].assignee.clone(), states(&team)), (None, vec!["todo".to_owned()]));
    assert_eq!(team.last("boss").subject, "1 task returned to the pool");
    assert!(team.hive.office.obligations.is_empty());
}

#[test]
fn a_hand_edit_is_held_to_the_same_rules_and_the_last_good_ledger_stays() {
    let mut team = Team::new();
    let mut edit = |tasks: serde_json::Value| {
        fs::write(team.hive.layout.tasks(), json!({"tasks": tasks}).to_string()).unwrap();
        team.hive.take_edit(Edit::Tasks);
        (team.hive.office.faults.get("tasks.json").cloned().unwrap_or_default(), states(&team))
    };
    let good = (String::new(), vec!["done".to_owned(), "todo".to_owned()]);
    assert_eq!(
        edit(json!([{"id": 7, "title": "a", "Status": "DONE"}, {"title": "b", "dependsOn": "7", "priority": "5"}])),
        good
    );
    for (tasks, cause) in [
        (json!([{"id": "t1", "title": "a"}, {"id": "T1", "title": "b"}]), "two tasks have the id t1"),
        (json!([{"id": "t1", "title": "a", "depends_on": ["t1"]}]), "cycle"),
        (json!([{"title": "a", "status": "nearly"}]), "entry 1: \"nearly\" is not a task status"),
        (json!([{"title": "a", "assignee": "Adda"}]), "the nearest is Ada"),
    ] {
        let (fault, states) = edit(tasks);
        assert!(fault.contains(cause) && states == good.1, "{fault}");
    }
}

#[test]
fn a_brief_that_a_crash_cut_off_is_sent_at_the_next_start() {
    let mut team = Team::new();
    team.flush(true);
    add(&mut team, "Only once", "ada", &[]);
    let brief = team.last("ada").id;
    fs::remove_file(team.hive.layout.mailbox(&(&id("ada")).into()).unread_path(brief)).unwrap();
    team.crash();
    assert_eq!(team.hive.office.recent_mail.iter().filter(|tracked| tracked.mail.id == brief).count(), 1);
    assert_eq!(
        (team.inbox("ada").iter().map(|it| it.id).collect::<Vec<_>>(), team.hive.tasks().len()),
        (vec![brief], 1)
    );
}

#[test]
fn old_tasks_leave_the_ledger_and_can_still_be_depended_on() {
    let mut team = Team::new();
    let done: Vec<_> = (1..=130)
        .map(|n| json!({"id": n, "title": "old", "status": "done", "result": format!("result {n}")}))
        .collect();
    fs::write(team.hive.layout.tasks(), json!({"tasks": done}).to_string()).unwrap();
    team.hive.take_edit(Edit::Tasks);
    assert!(team.hive.tasks().len() == 100 && team.hive.layout.archived_task(TaskId(1)).exists());
    add(&mut team, "New", "ada", &["t1"]);
    assert!(team.last("ada").subject == "Task t131: New" && team.last("ada").body.contains("result 1\n"));
}

#[test]
fn what_happens_while_the_ledger_is_broken_takes_effect_when_it_is_mended() {
    let mut team = Team::new();
    for title in ["Replied", "Finished", "Read"] {
        add(&mut team, title, "ada", &[]);
    }
    let (path, briefs) = (team.hive.layout.tasks(), team.inbox("ada"));
    let good = fs::read(&path).unwrap();
    fs::write(&path, "{").unwrap();
    team.read_all("ada");
    team.send("ada", json!({"in_reply_to": briefs[0].id, "act": "done", "body": "x"}));
    team.send("ada", json!({"do": "finish_task", "task": "t2"}));
    team.hive.retry();
    assert_eq!(fs::read_to_string(&path).unwrap(), "{");

    fs::write(&path, good).unwrap();
    team.hive.retry();
    team.flush(true);
    assert_eq!(
        (states(&team), team.hive.office.faults.len()),
        (["done", "done", "doing"].map(String::from).to_vec(), 0)
    );
    let reports = team.hive.office.recent_mail.iter().filter(|tracked| tracked.mail.act == Act::Done);
    assert_eq!((reports.count(), team.inbox("ada").len()), (2, 0));
}

#[test]
fn a_task_added_by_hand_keeps_its_id_and_may_name_a_later_hire() {
    let mut team = Team::new();
    fs::write(team.hive.layout.tasks(), r#"{"tasks": [{"title": "A"}, {"title": "B", "assignee": "Cy"}]}"#).unwrap();
    team.hive.take_edit(Edit::Tasks);
    team.hire("Cy", "builder");
    assert_eq!((team.subjects("cy"), team.hive.office.faults.len()), (vec!["Task t2: B".to_owned()], 0));
    assert!(fs::read_to_string(team.hive.layout.tasks()).unwrap().contains(r#""id": "t1""#));
}

#[test]
fn an_agent_is_told_to_stop_though_a_crash_came_just_after_the_ledger_was_saved() {
    let mut team = Team::new();
    team.send("boss", json!({"do": "add_task", "title": "Dig", "assignee": "ada"}));
    team.read_all("ada");
    team.flush(true);
    let mut ledger = team.hive.ledger.value().clone();
    (ledger.tasks[0].status, ledger.tasks[0].brief) = (crate::model::TaskStatus::Cancelled, None);
    team.hive.ledger.save(ledger).unwrap();
    for _ in 0..2 {
        team.crash();
        team.flush(true);
        assert_eq!((team.subjects("ada"), team.hive.office.obligations.len()), (vec!["Stop work on t1".to_owned()], 0));
    }
}
