//! Each stated limit, passed by far, with the office and its clients capped in memory and processor time.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use hivefloor::model::{self, Size};
use serde_json::json;

use crate::support::{BIN, Office, assert_has, stderr_of, stdout_of, tools::Tools, until};

/// `line` is for a shell, in which `hivefloor` has the caps. Memory is in KiB, and time in seconds.
fn capped(office: &Office, line: &str) -> Output {
    let mut shell: Command = office.program("sh");
    let script = format!("ulimit -d 400000; ulimit -t 60; hivefloor() {{ \"$0\" \"$@\"; }}; {line}");
    shell.env("HIVEFLOOR_HIVE", &office.hive).args(["-c", &script, BIN]).output().unwrap()
}

fn capped_office() -> Office {
    let office = Office::new();
    stdout_of(&capped(&office, "hivefloor start --no-manager"));
    office
}

/// It takes no room on the disk.
fn ten_gigabytes(path: &Path) {
    let draft = path.with_file_name(".draft");
    fs::File::create(&draft).unwrap().set_len(10 << 30).unwrap();
    fs::rename(draft, path).unwrap();
}

#[test]
fn mail_and_tasks_past_their_limits_are_refused_with_the_cause() {
    let office = capped_office();
    let (ada, pid) = (office.hire_silent("Ada", "builder"), office.pid());
    office.hire_silent("Bo", "builder");
    ten_gigabytes(&office.dir("ada").join("outbox/huge.json"));
    let orders = [
        ("[".repeat(1_000_000), "recursion limit"),
        (json!({"to": vec!["all"; 150_000], "body": "x"}).to_string(), "more than 1000 names"),
        (json!({"do": "add_task", "title": "x", "description": "x".repeat(900_000)}).to_string(), "64 KiB"),
        (json!({"do": "add_task", "title": "x", "depends_on": vec!["t1"; 150_000]}).to_string(), "at most 2000"),
    ];
    orders.iter().enumerate().for_each(|(n, (order, _))| office.post("ada", &format!("{n}.json"), order));
    let nested = format!("{}{}0{}", "[".repeat(100), "0,".repeat(400_000), "]".repeat(100));
    office.post("ada", "nested.json", &format!(r#"{{"to": "bo", "body": "x", "more": {nested}}}"#));
    until("all are bounced or delivered", || office.unread("ada").len() == 5 && office.unread("bo").len() == 1);
    for cause in orders.iter().map(|(_, cause)| *cause).chain(["the limit is 1 MiB"]) {
        assert_has(json!(office.unread("ada")).to_string(), cause);
    }
    assert_has(office.ok(&["mail", office.unread("bo")[0]["id"].as_str().unwrap()]), "Ada → Bo");

    let (mut tools, long) = (Tools::of(&ada), "x".repeat(2 << 20));
    for (tool, arguments, cause) in [
        ("send_mail", json!({"to": "bo", "body": long}), "1 MiB"),
        ("remember", json!({"note": long}), "4000 bytes"),
        ("recall", json!({"query": long}), "4000 bytes"),
    ] {
        assert_has(tools.call(tool, arguments).unwrap_err(), cause);
    }
    assert_has(stderr_of(&capped(&office, "yes | hivefloor send --to bo --body -")), "1 MiB");
    assert_eq!(office.pid(), pid);
}

#[test]
fn hooks_commands_and_terminals_past_their_limits_are_refused() {
    let office = capped_office();
    let (ada, pid) = (office.hire_puppet("Ada", "builder"), office.pid());
    let endless = ada.command("sh").args(["-c", r#"yes | "$HIVEFLOOR_RELAY" hook Stop"#]).output().unwrap();
    assert_has(stderr_of(&endless), "larger than 64 MiB");
    for command in ["ls; ".repeat(2_000_000), "$(".repeat(100_000), format!("rm -rf src; {}", "ls; ".repeat(9000))] {
        let reply = ada.hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
        assert_has(reply.to_string(), "too long to be shown");
    }
    let checked = capped(&office, r#"(head -c 1000000000 /dev/zero; printf '\n{"command": "ls"}') | hivefloor check"#);
    assert_has(stderr_of(&checked), "1 line could not be read");
    assert_has(String::from_utf8_lossy(&checked.stdout).lines().nth(1).unwrap(), "allow");

    // A string that never ends, marks that pile on one cell, and a terminal of four billion cells.
    let noise = r#"printf '\033]0;'; head -c 3000000 /dev/zero | tr '\0' x; printf 'e'
        yes "$(printf '\314\201')" | tr -d '\n' | head -c 3000000; echo; echo over; cat"#;
    office.ok(&["hire", "Bo", "--", "sh", "-c", noise]);
    let size = Size { columns: u16::MAX, rows: u16::MAX };
    office.link().send(model::Command::Resize { agent: "ada".parse().unwrap(), size });
    office.await_screen("bo", "over");
    assert_has(office.fails(&["hire", &"n".repeat(100_000), "--", "cat"]), "cannot be a name");
    assert_eq!(office.pid(), pid);
}

#[test]
fn files_past_their_limits_are_named_and_left_as_they_are() {
    let office = capped_office();
    let (_ada, pid) = (office.hire_silent("Ada", "builder"), office.pid());
    let files = ["agents/ada/memory.md", "knowledge/all.md", "floor/maps/office.tmx", "tasks.json", "hivefloor.toml"];
    files.iter().for_each(|file| ten_gigabytes(&office.hive.join(file)));
    until("each is a fault", || {
        let faults = office.json(&["status"])["faults"].to_string();
        ["memory of ada", "office.tmx", "tasks.json", "hivefloor.toml"].iter().all(|file| faults.contains(file))
    });
    let found = capped(&office, "hivefloor recall anything");
    assert_has(String::from_utf8_lossy(&found.stderr), "all.md");
    assert!(found.status.success() && office.pid() == pid);
    assert!(files.iter().all(|file| office.hive.join(file).metadata().unwrap().len() == 10 << 30));
}
