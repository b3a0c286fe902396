//! The team tools, spoken to over MCP as a CLI speaks to them.

use serde_json::json;

use crate::support::{Office, assert_has, tools::Tools};

#[test]
fn a_manager_runs_dependent_tasks_through_the_tools() {
    let office = Office::started();
    let [boss, ada, bo] = [("Boss", "manager"), ("Ada", "builder"), ("Bo", "reviewer")]
        .map(|(name, role)| office.hire_silent(name, role));
    let [mut boss, mut ada, mut bo] = [&boss, &ada, &bo].map(Tools::of);
    let listed = boss.request("tools/list", json!({}));
    assert!(listed["result"]["tools"].as_array().unwrap().iter().all(|tool| tool["inputSchema"]["type"] == "object"));

    assert_has(
        boss.call("add_task", json!({"title": "Build", "assignee": "Ada", "priority": 5})).unwrap(),
        "t1 [todo; Ada; priority 5]",
    );
    assert_has(
        boss.call("add_task", json!({"title": "Check", "assignee": "bo", "depends_on": ["t1"]})).unwrap(),
        "blocked by t1",
    );
    assert_has(
        boss.call("update_task", json!({"task": "t1", "depends_on": ["t2"]})).unwrap_err(),
        "cycle: t1 → t2 → t1",
    );
    assert_has(bo.call("finish_task", json!({"task": "t2"})).unwrap_err(), "cannot be done before t1");
    assert_has(bo.call("finish_task", json!({"task": "t1"})).unwrap_err(), "not yours");
    assert_has(boss.call("roster", json!({})).unwrap(), "Ada (id ada): builder; idle; open tasks: [t1]");
    assert!(office.unread("bo").is_empty());

    ada.call("finish_task", json!({"task": "t1", "result": "It builds."})).unwrap();
    assert_has(office.unread("bo")[0]["body"].as_str().unwrap(), "t1 (Build), which is done: It builds.");
    assert_eq!(
        office.unread("boss").iter().map(|it| (&it["act"], &it["body"])).collect::<Vec<_>>(),
        [(&json!("done"), &json!("It builds."))]
    );
    assert_has(bo.call("list_tasks", json!({})).unwrap(), "t2 [todo; Bo");
}

#[test]
fn a_refused_call_is_answered_at_once_and_not_by_mail() {
    let office = Office::started();
    let ada = office.hire_silent("Ada", "builder");
    let mut tools = Tools::of(&ada);
    assert_has(tools.call("send_mail", json!({"to": "Adda", "body": "x"})).unwrap_err(), "the nearest is Ada");
    assert_has(tools.call("send_mail", json!({"to": "human", "text": "x"})).unwrap_err(), "unknown field");
    assert_has(tools.call("hire", json!({"name": "Bo"})).unwrap_err(), "only the manager hires");
    assert!(office.unread("ada").is_empty());

    tools.call("ask_human", json!({"question": "Tabs?", "details": "Or spaces."})).unwrap();
    let question = office.await_letter("Tabs?");
    assert!(question["needs_human"] == true && question["requires_reply"] == true);
}

#[test]
fn the_manager_hires_up_to_the_headcount_and_beyond_it_asks() {
    let office = Office::configured("headcount = 2");
    office.script("claude", "exec cat");
    let boss = office.hire_silent("Boss", "manager");
    let mut tools = Tools::of(&boss);
    assert_has(
        tools.call("hire", json!({"name": "Ada", "role": "writer", "capabilities": ["prose"]})).unwrap(),
        "is hired",
    );
    assert!(office.agent("ada")["pid"].is_u64());
    assert_has(tools.call("hire", json!({"name": "Bo $(x)"})).unwrap(), "The human has been asked");
    assert_eq!(office.await_approval("hire")["summary"], "Hire Bo $(x) as builder");
    assert!(office.agent("bo-x").is_null());
    office.ok(&["approve", "a1"]);
    assert!(
        office.agent("bo-x")["pid"].is_u64() && office.unread("boss")[0]["subject"] == "The human has hired Bo $(x)"
    );
}
