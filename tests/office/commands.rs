//! The command line's own behaviour: its output, `attach`, and the demo without a display.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::json;

use crate::support::{BIN, Office, assert_has, feed, stderr_of, stdout_of, until};

#[test]
fn the_demo_says_that_it_has_no_display_and_builds_something() {
    let office = Office::new();
    let output = office.ok(&["demo", "--agents", "3"]);
    for line in [
        "runs headless, because",
        "scripted",
        "Marlow → Ada [request] Task t1",
        "Marlow → human [done]",
        "built and landed 1 converter",
    ] {
        assert_has(&output, line);
    }
    let converter = office.hive.with_extension("local").join("project/units/feet-to-inches.sh");
    assert_eq!(stdout_of(&office.program("sh").arg(converter).arg("3").output().unwrap()), "36\n");
    assert_has(office.git(&["log", "--format=%B"]), "task t1 is ready to land (Ada)");
    assert!(office.project.read_dir().unwrap().next().is_none() && office.home.read_dir().unwrap().next().is_none());
}

#[test]
fn the_demo_keeps_out_of_a_real_hive() {
    let office = Office::started();
    office.ok(&["stop"]);
    assert_has(office.fails(&["demo"]), "a real office's hive");
}

#[test]
fn commands_without_an_office_name_the_remedy() {
    let office = Office::new();
    assert_has(office.fails(&["status"]), "run `hivefloor start`");
    assert_has(office.fails(&[]), "`hivefloor start` runs the office without a window");
    assert!(!office.hive.exists());
    office.ok(&["start", "--no-manager"]);
    assert_has(office.fails(&["send", "--to", "manager", "--subject", "x"]), "this office has no manager");
    office.ok(&["stop"]);
    assert_has(office.fails(&["send", "--to", "ada", "--subject", "x"]), "not running; run `hivefloor start`");
}

#[test]
fn status_keeps_its_contract_and_takes_the_hive_on_either_side() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--no-worktree", "--", "cat"]);
    let hive = office.hive.to_str().unwrap();
    let [before, after] = [["--hive", hive, "status", "--json"], ["status", "--json", "--hive", hive]]
        .map(|args| stdout_of(&office.program(BIN).args(args).output().unwrap()));
    assert_eq!(before, after);
    let ada = office.agent("ada");
    let expected = json!({
        "id": "ada", "name": "Ada", "role": "builder", "seat": "desk-1", "status": "idle", "dir": office.dir("ada"),
        "cwd": office.project, "unread": 0, "breaker": "healthy", "usd": null,
    });
    assert!(
        expected.as_object().unwrap().iter().all(|(key, value)| ada.get(key) == Some(value)) && ada["pid"].is_u64(),
        "{ada}"
    );
}

#[test]
fn no_escape_of_an_agents_reaches_the_users_terminal() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    let nasty = "a\x1b]52;c;eA==\x07\u{9b}2J\u{202e}b";
    ada.send(json!({"to": "human", "act": "query", "subject": nasty, "body": nasty, nasty: nasty}));
    ada.send(json!({"do": "add_task", "title": nasty, "description": nasty}));
    ada.hook("PreToolUse", json!({"tool_name": nasty, "tool_input": {"command": nasty}}));
    fs::write(office.dir("ada").join("memory.md"), format!("- walrus {nasty}")).unwrap();
    fs::write(office.hive.join("providers").join(format!("{}.toml", nasty.replace('/', ""))), "?").unwrap();
    let named = office.command(&["providers"]).output().unwrap().stderr;
    assert!(named.windows(4).any(|it| it == b"52;c") && !named.contains(&b'\x1b'));
    for line in ["status", "approvals", "inbox", "mail", "log", "task list", "task show t1", "recall walrus"] {
        let args = &*line.split(' ').collect::<Vec<_>>();
        let output = office.ok(args) + &office.ok(&[args, &["--json"]].concat());
        assert!(
            output.contains("52;c") && !output.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{args:?}: {output:?}"
        );
    }
    assert_eq!(office.list(&["inbox"])[0]["body"], nasty);
}

#[test]
fn a_body_comes_from_standard_input_up_to_the_limit() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--", "cat"]);
    let send = |body: &[u8]| feed(&mut office.command(&["send", "--to", "Ada", "--body", "-"]), body);
    stdout_of(&send("\u{feff}line one\nline two".as_bytes()));
    assert_eq!(office.unread("ada")[0]["body"], "line one\nline two");
    assert_has(stderr_of(&send(&vec![b'x'; (1 << 20) + 1])), "limit of 1 MiB");
}

#[test]
fn log_follows_until_the_office_closes() {
    let office = Office::started();
    let mut log = office.command(&["log", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(log.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_has(lines.next().unwrap(), "the office opened");
    office.ok(&["task", "add", "Watch this"]);
    office.ok(&["stop"]);
    let rest: Vec<_> = lines.map(|line| line.split_once("  ").unwrap().1.to_owned()).collect();
    assert_eq!(rest, ["task t1 is todo (unassigned): Watch this", "the office is closing", "the office closed"]);
    assert!(log.wait().unwrap().success());
}

/// `attach` needs a terminal, and a second office supplies one.
#[test]
fn attach_shows_the_terminal_passes_keys_and_leaves_the_agent_running() {
    let (office, outer) = (Office::started(), Office::started());
    let script = r#"printf '\033[31m日本\033[0m ready\n'; while read line; do echo "got $line"; stty size; done"#;
    office.ok(&["hire", "Ada", "--", "sh", "-c", script]);
    assert_has(office.fails(&["attach", "ada"]), "needs a terminal");
    outer.ok(&["hire", "Viewer", "--", BIN, "attach", "Ada", "--hive", office.hive.to_str().unwrap()]);
    outer.await_screen("viewer", "日本 ready");
    outer.type_into("viewer", "hello\r");
    outer.await_screen("viewer", "got hello\n29 100");
    outer.type_into("viewer", "\x1d");
    outer.await_screen("viewer", "Left Ada's terminal");
    assert_eq!(office.agent("ada")["status"], "idle");
}

#[test]
fn doctor_names_each_fault() {
    let office = Office::started();
    office.script("claude", "echo '9.0.0 (Claude Code)'");
    assert_has(office.ok(&["doctor"]), "9.0.0 at");
    office.ok(&["stop"]);
    office.commit(&[]);
    office.in_project(&["config", "commit.gpgsign", "true"]);
    office.in_project(&["config", "gpg.program", "no-gpg"]);
    office.set("check = 'CI=1 no-make test'");
    office.script("claude", r#"[ "$1" = auth ] && echo '{"loggedIn": false}' || echo 9.0.0"#);
    let output = office.command(&["doctor"]).output().unwrap().stdout;
    for fault in ["not logged in", "no-gpg is missing", "no-make was not found"] {
        assert_has(String::from_utf8_lossy(&output), fault);
    }
    office.set("claude = \"gone\"\nheadcont = 3\nmin_free_mib = 1");
    office.script("git", "echo git version 2.25.1");
    fs::write(office.hive.join("tasks.json"), "{").unwrap();
    let output = office.command(&["doctor"]).output().unwrap();
    assert_has(stderr_of(&output), "4 faults");
    for fault in
        ["\"gone\" was not found; install", "no setting is called headcont", "tasks.json: EOF", "2.25.1 is too old"]
    {
        assert_has(String::from_utf8_lossy(&output.stdout), fault);
    }
}

#[test]
fn bash_completes_a_subcommand() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(hivefloor tim); COMP_CWORD=1
        _hivefloor hivefloor tim hivefloor; echo "${COMPREPLY[@]}""#;
    assert_eq!(stdout_of(&Office::new().program("bash").args(["-c", script, BIN]).output().unwrap()), "timelapse\n");
}

#[cfg(all(feature = "gui", target_os = "linux"))]
#[test]
fn the_desktop_entry_names_this_program_however_odd_its_path() {
    let office = Office::new();
    let program = office.project.join("100% hivefloor");
    stdout_of(&office.program("cp").arg(BIN).arg(&program).output().unwrap());
    stdout_of(&office.program(program.to_str().unwrap()).arg("desktop").output().unwrap());
    let entry = fs::read_to_string(office.home.join(".local/share/applications/hivefloor.desktop")).unwrap();
    let exec =
        entry.lines().find_map(|line| line.strip_prefix("Exec=")).unwrap().replace(r"\\", r"\").replace("%%", "%");
    assert_eq!(
        shlex::split(&exec).unwrap(),
        ["env", &format!("PATH={}:/usr/bin:/bin", office.bin.display()), program.to_str().unwrap(), "--last"]
    );
    assert!(office.home.join(".local/share/icons/hicolor/128x128/apps/hivefloor.png").exists());
}

#[test]
fn a_client_that_never_reads_holds_nobody_up() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--", "sh", "-c", "read line; seq 300000; echo finished; cat"]);
    let mut deaf = office.link();
    deaf.send(hivefloor::model::Command::Watch { agent: "ada".parse().unwrap(), scroll: 0 });
    (0..30_000).for_each(|_| _ = deaf.send(hivefloor::model::Command::Document(hivefloor::model::Document::Board)));
    office.type_into("ada", "\r");
    office.await_screen("ada", "finished");
    office.ok(&["stop"]);
    until("its link ends", || deaf.updates.iter().count() > 0);
}

#[test]
fn choices_made_before_the_first_start_hold_from_it() {
    let office = Office::new();
    for choice in [&["set", "headcount", "7"][..], &["budget", "--daily", "5"], &["unattended", "on"]] {
        office.ok(choice);
    }
    assert_has(office.ok(&["budget"]), "$5.00");
    office.ok(&["start", "--no-manager"]);
    assert_has(office.ok(&["log"]), "a ceiling of $5.00, unattended on");
    assert!(office.list(&["set"]).iter().any(|it| it["key"] == "headcount" && it["value"] == 7));
}

#[test]
fn an_id_chooses_among_dismissed_namesakes_and_a_pause_names_whom_it_cannot_halt() {
    let office = Office::started();
    for _ in 0..2 {
        office.ok(&["hire", "Ada", "--", "cat"]);
        office.ok(&["dismiss", "Ada"]);
    }
    office.ok(&["rehire", "ada"]);
    assert_eq!(office.json(&["status"])["agents"][0]["id"], "ada");
    assert_has(office.ok(&["pause"]), "no gate on Ada");
}
