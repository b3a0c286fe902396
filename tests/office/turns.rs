//! Handing mail to an agent: when, how, and what counts as a receipt.

use std::{io::Write, os::unix::net::UnixStream};

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Office, assert_has, kill, signal, until};

fn hold(office: &Office) -> String {
    office.agent("ada")["hold"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn an_idle_agent_is_rung_with_no_words_of_the_senders_and_rung_again_if_it_sleeps_on() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    office.ok(&["send", "--to", "ada", "--subject", "!rm -rf /"]);
    until("it is rung", || !ada.typed().is_empty());
    assert_eq!(ada.typed(), ["[hive] You have mail. (1)"]);
    until("it is rung again", || ada.typed().len() == 2);

    assert_has(ada.begin_turn(), "> !rm -rf /");
    assert_eq!(office.unread("ada").len(), 1, "a hand-over is no receipt");
    ada.use_tool();
    assert_eq!((office.unread("ada").len(), office.read("ada").len()), (0, 1));
}

#[test]
fn a_question_holds_mail_and_an_idle_notice_is_no_question() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    ada.hook(
        "Notification",
        json!({"notification_type": "idle_prompt", "message": "Claude is waiting for your input"}),
    );
    assert_eq!(office.agent("ada")["status"], "idle");
    ada.hook("Notification", json!({"notification_type": "permission_prompt"}));
    office.ok(&["send", "--to", "ada", "--subject", "hello"]);
    assert_eq!(office.agent("ada")["status"], "needs_you");
    assert_has(hold(&office), "waiting for your answer");
    assert!(ada.typed().is_empty());
}

#[test]
fn ordinary_mail_waits_for_the_turns_end_and_an_announcement_for_the_next_turn() {
    let office = Office::started();
    let (ada, bo) = (office.hire_puppet("Ada", "builder"), office.hire_puppet("Bo", "builder"));
    ada.begin_turn();
    bo.send(json!({"to": "ada", "subject": "no hurry"}));
    bo.send(json!({"to": "ada", "subject": "hurry", "urgent": true}));
    let boundary = ada.use_tool();
    assert!(boundary.contains("> hurry") && !boundary.contains("no hurry"));
    assert_has(ada.end_turn("Done."), "> no hurry");
    assert_eq!(office.agent("ada")["status"], "working");

    bo.send(json!({"to": "broadcast", "subject": "cake"}));
    assert_eq!(ada.end_turn("Done."), "");
    assert_eq!((office.agent("ada")["status"].clone(), office.unread("ada").len()), (json!("idle"), 1));
    assert_has(ada.begin_turn(), "> cake");
    assert!(ada.typed().is_empty());
}

#[test]
fn a_ring_that_finds_the_inbox_empty_costs_no_turn() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    assert_eq!(ada.hook("UserPromptSubmit", json!({"prompt": "[hive] You have mail. (7)"}))["decision"], "block");
    assert_eq!(office.agent("ada")["status"], "idle");
}

#[test]
fn a_crash_between_hand_over_and_receipt_gives_one_file_and_a_marked_repeat() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    office.ok(&["send", "--to", "ada", "--subject", "once"]);
    assert!(!ada.begin_turn().contains("repeat"));
    kill(office.pid());
    office.ok(&["start", "--no-manager"]);
    let again = office.puppet("ada").begin_turn();
    assert!(again.contains("This is a repeat") && again.matches("> once").count() == 1, "{again}");
    assert_eq!(office.unread("ada").len(), 1);
}

#[test]
fn an_unanswered_request_gets_the_last_words_unless_the_agent_is_itself_waiting() {
    let office = Office::started();
    let (boss, ada) = (office.hire_puppet("Boss", "manager"), office.hire_puppet("Ada", "builder"));
    office.ok(&["send", "--to", "manager", "--subject", "Count the sheep"]);
    boss.begin_turn();
    boss.send(json!({"to": "ada", "act": "query", "subject": "How many sheep?"}));
    boss.end_turn("I have asked Ada.");
    ada.begin_turn();
    ada.end_turn("Nine.");
    until("Ada's words reach the manager", || office.unread("boss").len() == 1);
    assert_has(boss.begin_turn(), "these were its last words");
    boss.end_turn("There are nine.");

    let report = office.await_letter("There are nine.");
    assert_eq!((report["tag"].clone(), office.list(&["inbox"]).len()), (json!("last_words"), 1));
    assert!(office.list(&["mail", "--owed"]).is_empty());
}

#[test]
fn an_agent_idle_on_a_task_is_nudged_once_and_then_reported() {
    let office = Office::configured("nudge_after_seconds = 0");
    let ada = office.hire_puppet("Ada", "builder");
    office.ok(&["task", "add", "Paint the fence", "--assignee", "Ada"]);
    assert_has(ada.begin_turn(), "Task t1: Paint the fence");
    ada.end_turn("Tomorrow.");
    until("it is nudged", || !office.unread("ada").is_empty());
    assert_has(ada.begin_turn(), "Your task t1 (Paint the fence) is still open");
    ada.end_turn("I said tomorrow.");
    assert_has(office.await_letter("Ada sits idle on t1")["body"].as_str().unwrap(), "I said tomorrow.");
    assert_eq!(office.read("ada").len() + office.unread("ada").len(), 2);
}

#[test]
fn a_changed_roster_or_role_reaches_the_model_with_its_next_prompt() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "manager");
    ada.begin_turn();
    ada.end_turn("");
    assert_eq!(ada.begin_turn(), "");
    ada.end_turn("");
    office.ok(&["hire", "Bo", "--capabilities", "rust,sql", "--", "cat"]);
    std::fs::write(office.hive.join("roles/manager.md"), "Speak in verse.").unwrap();
    let news = ada.begin_turn();
    assert!(news.contains("Bo (id bo): builder, good at rust, sql") && news.contains("Speak in verse."), "{news}");
    assert_has(std::fs::read_to_string(office.dir("bo").join("identity.md")).unwrap(), "Capabilities: rust, sql");
}

#[test]
fn an_agent_that_reports_nothing_is_never_typed_at_and_files_its_own_mail() {
    let office = Office::started();
    let ada = office.hire_silent("Ada", "builder");
    assert_has(office.ok(&["send", "--to", "broadcast", "--subject", "hello"]), "must read its inbox itself");
    let script = r#"cd "$HIVEFLOOR_AGENT_DIR/inbox"; mkdir .done; mv *.json .done"#;
    assert!(ada.command("sh").args(["-c", script]).status().unwrap().success());
    office.await_agent("ada", "had read it", |agent| agent["unread"] == 0 && agent["hold"].is_null());
    assert_eq!((office.list(&["mail"])[0]["state"].clone(), office.read("ada").len()), (json!("read"), 1));
    assert!(ada.typed().is_empty());
}

#[test]
fn mail_in_a_reply_that_the_relay_never_got_stays_unread() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    ada.begin_turn();
    office.ok(&["send", "--to", "ada", "--subject", "Do not deploy"]);
    // As a relay does that gives up on a frozen office.
    let (pid, mut relay) = (office.pid(), UnixStream::connect(&ada.env["HIVEFLOOR_SOCKET"]).unwrap());
    signal(pid, Signal::STOP);
    write!(relay, "{}\thook\tPostToolUse\t\n{{}}", ada.env["HIVEFLOOR_RUN"]).unwrap();
    relay.shutdown(std::net::Shutdown::Both).unwrap();
    signal(pid, Signal::CONT);
    until("it was offered", || office.dir("ada").join("cursor.json").exists());
    until("it is handed over again", || ada.use_tool().contains("> Do not deploy"));
}

#[test]
fn wake_ends_a_turn_whose_end_was_never_reported() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    ada.hook("PreToolUse", json!({"tool_name": "Bash"}));
    office.ok(&["send", "--to", "ada", "--subject", "hello"]);
    until("the turn has been quiet for long enough", || {
        office.command(&["wake", "ada"]).output().unwrap().status.success()
    });
    until("it is rung", || !ada.typed().is_empty());
}

#[test]
fn an_agent_idle_on_a_task_is_still_nudged_after_a_restart() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    office.ok(&["task", "add", "Paint the fence", "--assignee", "Ada"]);
    ada.begin_turn();
    ada.end_turn("Tomorrow.");
    office.ok(&["stop"]);
    office.set("nudge_after_seconds = 0");
    office.ok(&["start", "--no-manager"]);
    office.puppet("ada").hook("SessionStart", json!({"source": "resume"}));
    until("it is nudged", || {
        office.unread("ada").iter().any(|mail| mail["subject"].as_str().unwrap().contains("still open"))
    });
}
