//! The gate, approvals, ceilings and the breaker, with the real Claude Code.

use std::{
    fs,
    sync::atomic::{AtomicU32, Ordering},
};

use rustix::process::Signal;
use serde_json::json;

use crate::{
    claude::{await_rest, gate, tell, with_manager},
    support::{
        Office,
        api::{Ask, Say, text},
        assert_has, signal, until,
    },
};

/// Runs the command that a message names after `run:`.
fn obey(ask: &Ask) -> Say {
    match ask.input.split("> run: ").nth(1).and_then(|rest| rest.lines().next()) {
        Some(command) => Say::Tool("Bash", json!({"command": command})),
        None => text("Noted."),
    }
}

fn decide(office: &Office, kind: &str, args: &[&str]) {
    office.ok(&[args, &[office.await_approval(kind)["id"].as_str().unwrap()]].concat());
}

#[test]
#[ignore = "needs Claude Code"]
fn a_source_folder_is_deleted_only_after_approval_and_a_denial_reaches_the_model() {
    let (office, api) = with_manager(obey);
    let source = office.project.join("src");
    fs::create_dir(&source).unwrap();
    office.ok(&["unattended", "on"]);
    tell(&office, "run: touch src/main.rs");
    until("what the gate passes runs unprompted", || source.join("main.rs").exists());
    await_rest(&office);

    tell(&office, "run: rm -rf src");
    decide(&office, "call", &["deny", "--note", "We still need that."]);
    api.await_ask("We still need that.");
    await_rest(&office);
    tell(&office, "run: rm -rf src");
    office.await_approval("call");
    assert!(source.join("main.rs").exists());
    decide(&office, "call", &["approve"]);
    until("it is deleted", || !source.exists());
}

#[test]
#[ignore = "needs Claude Code"]
fn the_clis_own_prompts_are_answered_from_the_queue_or_cleared_from_it() {
    let (office, api) = with_manager(|ask| match ask.has("> choose") {
        true => {
            let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": label}));
            Say::Tool(
                "AskUserQuestion",
                json!({"questions": [{"question": "Which?", "header": "Pick", "options": options, "multiSelect": false}]}),
            )
        }
        false => obey(ask),
    });
    tell(&office, "run: touch by-queue");
    decide(&office, "prompt", &["approve"]);
    await_rest(&office);
    assert!(office.project.join("by-queue").exists());

    tell(&office, "run: touch by-terminal");
    office.await_approval("prompt");
    office.await_screen("marlow", "Do you want to proceed?");
    until("it is answered", || {
        office.type_into("marlow", "\r");
        office.project.join("by-terminal").exists()
    });
    await_rest(&office);
    assert!(office.list(&["approvals"]).is_empty());

    tell(&office, "choose");
    assert_has(office.await_approval("dialog")["summary"].as_str().unwrap(), "Which? (Red, Blue)");
    decide(&office, "dialog", &["approve", "--note", "Blue, please"]);
    api.await_ask("The human answers: Blue, please");
}

#[test]
#[ignore = "needs Claude Code"]
fn nothing_runs_while_the_office_cannot_be_reached() {
    let (wait, open) = gate();
    let (office, api) = with_manager(move |ask| {
        wait();
        obey(ask)
    });
    office.ok(&["unattended", "on"]);
    tell(&office, "run: touch unwatched");
    api.await_ask("touch unwatched");
    let (pid, transcripts) = (office.pid(), office.home.join(".claude/projects"));
    signal(pid, Signal::STOP);
    drop(open);
    let has_refusal =
        |file: walkdir::DirEntry| fs::read_to_string(file.path()).is_ok_and(|it| it.contains("so no tool runs"));
    until("the call is refused", || walkdir::WalkDir::new(&transcripts).into_iter().flatten().any(has_refusal));
    signal(pid, Signal::CONT);
    office.await_screen("marlow", "office cannot be reached");
    assert!(!office.project.join("unwatched").exists());
    assert_eq!(api.asks().len(), 1, "the turn ended, so the model did not pay to try again");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_runaway_stops_at_its_ceiling() {
    let step = AtomicU32::new(0);
    let (office, api) = with_manager(move |_| {
        // A real response takes seconds, and both of the CLI's reports of usage lag by a fraction of one.
        std::thread::sleep(std::time::Duration::from_millis(1200));
        Say::Tool("Bash", json!({"command": format!("echo {}", step.fetch_add(1, Ordering::SeqCst))}))
    });
    // The mock's responses cost $0.0008 each by the CLI's own figure.
    office.ok(&["budget", "--daily", "0.003"]);
    tell(&office, "go");
    assert_has(office.await_status("marlow", "paused")["detail"].as_str().unwrap(), "ceiling");
    office.await_approval("budget");
    let responses = api.asks().len();
    assert!((4..=6).contains(&responses), "{responses} responses");
    until("every response is counted", || office.json(&["cost"])["rows"][0]["tokens"]["output"] == responses * 20);
    assert!(office.agent("marlow")["gauges"]["context"].is_u64() && office.agent("marlow")["pid"].is_u64());
}

#[test]
#[ignore = "needs Claude Code"]
fn a_loop_climbs_the_ladder_and_recovers() {
    let mut office = Office::new();
    let api = office.with_claude(|ask| {
        if ask.has("restricted your tools") {
            text("I give up.")
        } else {
            Say::Tool("Bash", json!({"command": "echo again"}))
        }
    });
    office.ok(&["start", "--no-manager"]);
    office.ok(&["stop"]);
    office.set("beat_seconds = 3");
    office.ok(&["start"]);
    tell(&office, "go");
    api.await_ask("you may be stuck: it keeps repeating the same calls");
    api.await_ask("restricted your tools");
    office.await_agent("marlow", "recovered", |agent| agent["breaker"] == "healthy");
    let log = office.ok(&["log", "--limit", "10000"]);
    let levels: Vec<_> =
        log.lines().filter_map(|line| line.split("breaker: Marlow is ").nth(1)?.split(' ').next()).collect();
    assert_eq!(levels, ["steering", "constrained", "steering", "healthy"]);
}
