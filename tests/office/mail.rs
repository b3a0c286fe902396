//! Outboxes and hand edits, through the real watcher. The router's rules are tested beside it.

use std::{fs, io::Write};

use serde_json::{Value, json};

use crate::support::{Office, assert_has, until};

fn pair() -> Office {
    let office = Office::started();
    for name in ["Ada", "Bo"] {
        office.ok(&["hire", name, "--", "cat"]);
    }
    office
}

fn await_fault(office: &Office, about: &str) -> String {
    crate::support::poll(|| office.json(&["status"])["faults"][about].as_str().map(str::to_owned)).unwrap()
}

fn await_no_fault(office: &Office) {
    until("all is in order", || office.json(&["status"])["faults"] == json!({}));
}

#[test]
fn a_file_written_in_place_and_in_pieces_is_delivered_whole() {
    let office = pair();
    let mut file = fs::File::create(office.dir("ada").join("outbox/slow.json")).unwrap();
    for piece in ["{\"to\": \"B", "o\", \"body\": \"in ", "pieces\"}"] {
        assert!(office.list(&["mail"]).is_empty());
        file.write_all(piece.as_bytes()).unwrap();
    }
    until("it arrives", || office.unread("bo").len() == 1);
    assert_eq!((office.unread("bo")[0]["body"].clone(), office.unread("ada").len()), (json!("in pieces"), 0));
}

#[test]
fn a_file_that_stays_broken_is_bounced_with_its_place_and_kept() {
    let office = pair();
    let broken = "{\"to\": \"bo\",\n\"body\": \"raw\nnewline\"}";
    office.post("ada", "report.json", broken);
    until("it bounces", || office.list(&["mail"]).iter().any(|mail| mail["state"] == "bounced"));
    let body = office.unread("ada")[0]["body"].as_str().unwrap().to_owned();
    assert_has(&body, "line 3 column 0");
    assert_eq!(fs::read_to_string(body.split("kept at ").nth(1).unwrap()).unwrap(), broken);
}

#[test]
fn one_spoilt_outbox_is_a_fault_while_the_others_flow_and_it_mends_itself() {
    let office = pair();
    let (outbox, elsewhere) = (office.dir("ada").join("outbox"), office.project.clone());
    fs::write(elsewhere.join("package.json"), r#"{"to": "bo", "body": "not mail"}"#).unwrap();
    // In one step, since the office makes a missing outbox again at once.
    std::os::unix::fs::symlink(&elsewhere, outbox.with_file_name("link")).unwrap();
    let exchange = rustix::fs::RenameFlags::EXCHANGE;
    rustix::fs::renameat_with(rustix::fs::CWD, outbox.with_file_name("link"), rustix::fs::CWD, &outbox, exchange)
        .unwrap();
    assert_has(await_fault(&office, "the outbox of ada"), "not a plain folder");
    office.post("bo", "m.json", r#"{"to": "human", "body": "still flowing"}"#);
    office.await_letter("still flowing");
    assert!(elsewhere.join("package.json").exists());

    fs::remove_file(&outbox).unwrap();
    await_no_fault(&office);
    office.post("ada", "m.json", r#"{"to": "human", "body": "back again"}"#);
    office.await_letter("back again");
    assert!(office.unread("bo").is_empty());
}

#[test]
fn the_human_reads_and_answers_a_question() {
    let office = pair();
    office.post("ada", "q.json", r#"{"to": "bo", "act": "query", "subject": "MIT or Apache?", "needs_human": true}"#);
    let question = office.await_letter("MIT or Apache?");
    let id = question["id"].as_str().unwrap();
    assert_has(office.ok(&["inbox"]), &format!("hivefloor send --reply-to {id}"));
    assert_eq!(office.list(&["inbox"])[0]["state"], "read");
    office.ok(&["send", "--reply-to", id, "--body", "Both."]);

    let answer = &office.unread("ada")[0];
    assert_eq!((&answer["from"], &answer["conversation"]), (&json!("human"), &question["conversation"]));
    assert_eq!(office.list(&["inbox"])[0]["state"], "answered");
    assert_has(office.ok(&["inbox"]), "No new mail");
}

#[test]
fn hand_edits_take_effect_live_and_a_broken_file_is_never_written_over() {
    let office = pair();
    let (registry, tasks) = (office.hive.join("registry.json"), office.hive.join("tasks.json"));
    let read = |path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let mut edited = read(&registry);
    (edited["agents"][0]["role"], edited["agents"][0]["birthday"], edited["motto"]) =
        ("Reviewer".into(), "May".into(), "Be kind".into());
    edited["agents"]
        .as_array_mut()
        .unwrap()
        .push(json!({"id": "cy", "name": "Cy", "provider": "custom", "command": ["cat"]}));
    fs::write(&registry, format!("\u{feff}{edited:#}").replace('\n', "\r\n")).unwrap();
    office.await_agent("ada", "changed its role", |agent| agent["role"] == "reviewer");
    assert_eq!(office.await_status("cy", "idle")["seat"], "desk-6");

    fs::write(&tasks, r#"{"sprint": 4, "tasks": [{"Title": "By hand", "Assignee": "BO", "colour": "red"}]}"#).unwrap();
    until("the assignee is mailed", || office.unread("bo").len() == 1);
    assert_eq!(office.ok(&["task", "add", "By command"]), "t2\n");
    office.ok(&["dismiss", "cy"]);
    let (agents, ledger) = (read(&registry), read(&tasks));
    assert_eq!(
        [&agents["motto"], &agents["agents"][0]["birthday"], &ledger["tasks"][0]["colour"]],
        ["Be kind", "May", "red"]
    );
    assert_eq!(ledger["sprint"], 4);

    for (path, refused) in [(&registry, &["hire", "Di", "--", "cat"][..]), (&tasks, &["task", "add", "Lost"])] {
        let good = fs::read_to_string(path).unwrap();
        fs::write(path, &good[..good.len() - 9]).unwrap();
        assert_has(await_fault(&office, path.file_name().unwrap().to_str().unwrap()), "EOF while parsing");
        assert_has(office.fails(refused), "will not write over it");
        assert_eq!(fs::read_to_string(path).unwrap(), good[..good.len() - 9]);
        fs::write(path, good).unwrap();
        await_no_fault(&office);
    }
    fs::write(office.hive.join("board.md"), "# Plan\n").unwrap();
    until("the board is committed", || office.git(&["show", "HEAD:board.md"]) == "# Plan\n");
    assert_eq!(office.ok(&["board"]), "# Plan\n");
}

#[test]
fn a_start_never_replaces_a_registry_that_it_cannot_read() {
    let office = pair();
    office.ok(&["stop"]);
    let registry = office.hive.join("registry.json");
    for (content, cause) in [("", "EOF"), (r#"{"format": 2}"#, "has format 2")] {
        fs::write(&registry, content).unwrap();
        assert_has(office.fails(&["start"]), cause);
        assert_eq!(fs::read_to_string(&registry).unwrap(), content);
    }
    fs::remove_file(&registry).unwrap();
    assert_has(office.fails(&["start"]), "git checkout registry.json");
    office.git(&["checkout", "registry.json"]);
    assert_has(office.ok(&["start", "--no-manager"]), "Bo");
}
