//! Starting and ending offices and agents.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    process::{Child, Stdio},
};

use serde_json::json;

use crate::support::{BIN, Office, assert_has, feed, is_alive, kill, poll, stderr_of, stdout_of, until};

/// Starts a child, a daemon in a session of its own, and one that has also dropped its environment. Notes their pids.
const BREEDER: &str = r#"cd "$HIVEFLOOR_AGENT_DIR"
sleep 600 & echo $! > pids.tmp
(perl -e 'use POSIX; setsid; exec "sleep", 600' & echo $! >> pids.tmp)
env -i nohup sleep 600 > /dev/null & echo $! >> pids.tmp
echo $$ >> pids.tmp; mv pids.tmp pids"#;

fn brood(office: &Office, id: &str) -> Vec<u32> {
    let file = office.dir(id).join("pids");
    let pids = poll(|| fs::read_to_string(&file).ok()).unwrap();
    fs::remove_file(file).unwrap();
    pids.lines().map(|pid| pid.parse().unwrap()).collect()
}

fn has_own_session(pid: u32) -> bool {
    let pid = rustix::process::Pid::from_raw(pid as i32);
    rustix::process::getsid(pid).ok() == pid
}

#[test]
fn racing_starts_give_one_office_behind_a_private_socket() {
    let office = Office::new();
    let start = |_| office.command(&["start", "--no-manager"]).stdout(Stdio::piped()).spawn().unwrap();
    let starts: Vec<Child> = (0..6).map(start).collect();
    starts.into_iter().for_each(|start| drop(stdout_of(&start.wait_with_output().unwrap())));
    assert_eq!(office.ok(&["log"]).matches("the office opened").count(), 1);

    let socket = fs::read_link(office.hive.with_extension("local").join("office.sock")).unwrap();
    for private in [&socket, socket.parent().unwrap(), &office.hive, &office.hive.with_extension("local")] {
        assert_eq!(fs::metadata(private).unwrap().permissions().mode() & 0o077, 0, "{private:?}");
    }
    let pid = office.pid();
    office.ok(&["stop"]);
    assert!(!is_alive(pid) && !socket.exists() && office.json(&["status"])["pid"].is_null());
    assert_has(office.ok(&["stop"]), "not running");
}

#[test]
fn each_bad_hire_and_bad_hook_gets_its_cause_and_the_office_goes_on() {
    let office = Office::started();
    let (ada, pid) = (office.hire_puppet("Ada", "builder"), office.pid());
    for (args, cause) in [
        (&["hire", "Bo", "--", "no-such-program"][..], "\"no-such-program\" is not on PATH"),
        (&["hire", "Bo", "--", "sleep 600"], "\"sleep 600\" is not on PATH"),
        (&["hire", "Bo", "--cwd", "/no/such/folder", "--", "cat"], "/no/such/folder does not exist"),
        (&["hire", "ADA", "--", "cat"], "ADA is already here"),
        (&["hire", "human", "--", "cat"], "an address with its own meaning"),
        (&["hire", "a\x1b[2Jb", "--", "cat"], "cannot be a name"),
        (&["hire", "Bo", "--role", "wizard", "--", "cat"], "there is no role wizard"),
        (&["hire", "Bo"], "(exit code 3). It printed:\nno Claude Code in this test"),
        (&["dismiss", "Adda"], "the nearest is Ada"),
    ] {
        assert_has(office.fails(args), cause);
    }
    office.set("claude = \"claude-that-is-missing\"");
    until("a missing CLI is named with its remedy", || {
        office.fails(&["hire", "Bo"]).contains("is not on PATH; install Claude Code")
    });

    for (event, payload, cause) in [
        ("Stop", "{\"cut", "payload is malformed: EOF"),
        ("Stop", "[]", "one JSON object"),
        ("Stop", r#"{"stop_hook_active": "yes"}"#, "invalid type"),
        ("Stop", r#"{"hook_event_name": "PreToolUse"}"#, "it says that it is PreToolUse"),
        ("Stopp", "{}", "\"Stopp\" is not a hook event"),
    ] {
        assert_has(stderr_of(&ada.try_hook(event, payload)), cause);
    }
    assert_has(stderr_of(&feed(&mut office.command(&["hook", "Stop"]), b"{}")), "for agents that an office started");
    stdout_of(&feed(ada.command(BIN).args(["hook", "UserPromptSubmit"]), b"{}"));
    assert_eq!((office.pid(), office.agent("ada")["status"].clone()), (pid, json!("working")));
    assert_eq!(office.json(&["status"])["agents"].as_array().unwrap().len(), 1);
}

#[test]
fn stop_and_dismiss_leave_no_orphan_and_name_who_would_not_go() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--", "sh", "-c", &format!("{BREEDER}; wait")]);
    office.ok(&["hire", "Mule", "--", "sh", "-c", &format!("trap '' TERM HUP; echo I shall not; {BREEDER}; wait")]);
    let (ada, mule) = (brood(&office, "ada"), brood(&office, "mule"));
    office.ok(&["dismiss", "ada"]);
    assert!(!ada.into_iter().any(is_alive) && mule.iter().copied().all(is_alive));
    assert_has(office.ok(&["stop"]), "had to be ended: Mule");
    assert!(!mule.into_iter().any(is_alive));
    assert_has(office.ok(&["screen", "Mule"]), "I shall not");
}

#[test]
fn an_agent_that_ends_by_itself_keeps_its_daemons_and_is_not_started_again() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--", "sh", "-c", &format!("{BREEDER}; read line")]);
    let daemon = brood(&office, "ada")[1];
    until("the daemon has left", || has_own_session(daemon));
    office.type_into("ada", "bye\r");
    assert!(office.await_status("ada", "exited")["pid"].is_null() && is_alive(daemon));
    office.ok(&["restart", "ada"]);
    assert!(office.await_status("ada", "idle")["pid"].is_u64());
}

#[test]
fn a_crashed_office_is_restored_by_the_next_client_with_none_of_the_old_run_left() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--role", "writer", "--", "sh", "-c", &format!("trap '' HUP; {BREEDER}; wait")]);
    office.ok(&["task", "add", "Write", "--assignee", "ada"]);
    let (old, before) = (brood(&office, "ada"), office.agent("ada"));
    kill(office.pid());
    let after = office.agent("ada");
    assert!(!old.into_iter().any(is_alive));
    assert!(
        ["role", "seat", "unread", "owes"].iter().all(|key| before[key] == after[key]) && before["pid"] != after["pid"]
    );
    assert_eq!(office.list(&["task", "list"])[0]["assignee"], "ada");

    let second = brood(&office, "ada");
    kill(office.pid());
    office.ok(&["stop"]);
    assert!(!second.into_iter().any(is_alive) && office.json(&["status"])["pid"].is_null());
}

#[test]
fn a_hook_revives_a_crashed_office_but_never_a_stopped_one() {
    let office = Office::started();
    let old = office.hire_puppet("Ada", "builder");
    old.begin_turn();
    kill(office.pid());
    assert_has(stderr_of(&old.try_hook("Stop", "{}")), "cannot be reached");
    let new = office.puppet("ada");
    assert_has(new.begin_turn(), "The office crashed in the middle of your turn");

    let mut stale = new.relay();
    stale.env("HIVEFLOOR_RUN", &old.env["HIVEFLOOR_RUN"]).args(["hook", "Stop"]);
    assert_has(stderr_of(&feed(&mut stale, b"{}")), "no running agent");

    office.ok(&["stop", "--now"]);
    stdout_of(&new.command(BIN).arg("revive").output().unwrap());
    assert!(office.json(&["status"])["pid"].is_null());
}

#[test]
fn a_crashing_agent_is_restarted_with_backoff_and_then_handed_to_the_human() {
    let office = Office::started();
    let script = r#"cd "$HIVEFLOOR_AGENT_DIR"; echo run >> runs; [ -e doomed ] || read line; touch doomed; echo out of cheese; exit 7"#;
    office.ok(&["hire", "Ada", "--", "sh", "-c", script]);
    office.type_into("ada", "\r");
    assert_has(office.await_letter("Ada is down: it crashed 5 times")["body"].as_str().unwrap(), "out of cheese");
    assert_eq!(fs::read_to_string(office.dir("ada").join("runs")).unwrap().lines().count(), 5);
    assert_eq!(office.agent("ada")["status"], "exited");
}

#[test]
fn stop_lets_an_agent_save_its_notes_and_the_next_start_has_it_go_on() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    ada.begin_turn();
    until("the machine is kept awake", || office.home.join("awake").exists());
    let stop = office.command(&["stop"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    until("it is told", || ada.use_tool().contains("The office is closing"));
    fs::write(office.dir("ada").join("memory.md"), "half way").unwrap();
    ada.end_turn("Saved.");
    assert_eq!(stdout_of(&stop.wait_with_output().unwrap()), "The office is closed.\n");
    assert_eq!(office.git(&["show", "HEAD:agents/ada/memory.md"]), "half way");
    until("the machine may sleep", || !office.home.join("awake").exists());

    office.set("stop_grace_seconds = 0");
    office.ok(&["start", "--no-manager"]);
    assert_has(office.puppet("ada").begin_turn(), "The office closed in the middle of your turn");
    assert_has(office.ok(&["stop"]), "had to be ended: Ada");
}

#[test]
fn a_hire_sees_the_shell_that_hired_it_and_its_arguments_stay_text() {
    let mut office = Office::started();
    office.env.extend([("EXPORTED_LATER", "sesame".into()), ("CLAUDE_CODE_SESSION_ID", "outer".into())]);
    let ada = office.hire_puppet("Ada", "builder");
    assert_eq!((ada.env["EXPORTED_LATER"].as_str(), ada.env.get("CLAUDE_CODE_SESSION_ID")), ("sesame", None));

    let script = r#"printf '<%s>\n' "$1" "$PWD"; cat"#;
    office.ok(&["hire", "小明", "--cwd", "~", "--", "sh", "-c", script, "sh", "a b\n$(touch x); \"c\""]);
    office.await_screen("agent", &format!("<a b\n$(touch x); \"c\">\n<{}>", office.home.display()));
    office.ok(&["stop"]);
    assert!(!office.git(&["log", "-p"]).contains("sesame") && !office.ok(&["log", "--json"]).contains("sesame"));
}

#[test]
fn the_default_hive_follows_its_project_through_a_rename() {
    let mut office = Office::new();
    let run = |office: &Office, args: &[&str]| stdout_of(&office.program(BIN).args(args).output().unwrap());
    run(&office, &["start", "--no-manager"]);
    office.hive = serde_json::from_str::<serde_json::Value>(&run(&office, &["status", "--json"])).unwrap()["hive"]
        .as_str()
        .unwrap()
        .into();
    assert!(office.hive.starts_with(&office.home) && office.project.read_dir().unwrap().next().is_none());
    std::os::unix::fs::symlink("/bin/cat", office.project.join("cat")).unwrap();
    office.ok(&["hire", "Ada", "--", "./cat"]);
    office.ok(&["stop"]);

    let renamed = office.project.with_file_name("renamed");
    fs::rename(std::mem::replace(&mut office.project, renamed.clone()), &renamed).unwrap();
    assert_has(run(&office, &["start", "--no-manager"]), "Ada");
    assert_eq!(office.await_status("ada", "idle")["cwd"], json!(renamed));
}

#[test]
fn a_folder_with_other_files_is_never_made_a_hive() {
    let mut office = Office::new();
    office.hive = office.project.clone();
    fs::write(office.project.join("main.rs"), "").unwrap();
    assert_has(office.fails(&["start"]), "so it is no hive");
    assert_eq!(office.project.read_dir().unwrap().count(), 1);
}

#[test]
fn ten_hired_at_once_and_twenty_more_each_get_a_seat() {
    let office = Office::started();
    for batch in 0..3 {
        let hire =
            |n| office.command(&["hire", &format!("w{batch}{n}"), "--", "cat"]).stdout(Stdio::piped()).spawn().unwrap();
        (0..10)
            .map(hire)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|hire| drop(stdout_of(&hire.wait_with_output().unwrap())));
    }
    let status = office.json(&["status"]);
    let seats: std::collections::HashSet<_> =
        status["agents"].as_array().unwrap().iter().map(|it| it["seat"].as_str().unwrap()).collect();
    assert!(seats.len() == 30 && !seats.contains("corner"));
}

#[test]
fn what_a_crashed_agent_started_is_ended_before_it_starts_again() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--", "sh", "-c", &format!("{BREEDER}; wait")]);
    let first = brood(&office, "ada");
    until("the daemon has left", || has_own_session(first[1]));
    kill(first[3]);
    brood(&office, "ada");
    assert!(!first.into_iter().any(is_alive));
}

#[test]
fn a_revival_keeps_each_agents_variables_and_a_stop_forgets_them() {
    let mut office = Office::started();
    office.env.push(("PAYER", "work".into()));
    office.hire_silent("Ada", "builder");
    kill(office.pid());
    office.env.push(("PAYER", "personal".into()));
    office.pid();
    assert_eq!(office.puppet("ada").env["PAYER"], "work");
    office.ok(&["stop"]);
    assert!(!office.hive.with_extension("local").join("wanted").exists());
}

#[test]
fn a_project_that_is_missing_is_not_swapped_for_the_current_folder() {
    let mut office = Office::started();
    office.ok(&["stop"]);
    let project = std::mem::replace(&mut office.project, office.home.clone());
    fs::remove_dir(&project).unwrap();
    assert_has(office.fails(&["start"]), "is missing; if it moved, set \"project\"");
    fs::create_dir(&project).unwrap();
    assert_has(office.ok(&["start", "--no-manager"]), project.to_str().unwrap());
}

#[test]
fn stop_ends_an_office_that_does_not_answer() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--", "sh", "-c", &format!("{BREEDER}; wait")]);
    let (pid, processes) = (office.pid(), brood(&office, "ada"));
    crate::support::signal(pid, rustix::process::Signal::STOP);
    office.ok(&["stop"]);
    assert!(!is_alive(pid) && !processes.into_iter().any(is_alive) && office.json(&["status"])["pid"].is_null());
}

#[test]
fn the_human_hears_when_an_agent_ends_with_an_answer_owed() {
    let office = Office::started();
    office.ok(&["hire", "Ada", "--", "sh", "-c", "read line"]);
    office.ok(&["send", "--to", "ada", "--subject", "Report by morning"]);
    office.type_into("ada", "\r");
    office.await_letter("Ada is down: it ended by itself");
}

#[test]
fn a_copy_of_a_running_hive_is_an_office_of_its_own() {
    let (office, mut copy) = (Office::started(), Office::new());
    office.ok(&["hire", "Ada", "--", "cat"]);
    copy.hive = copy.home.join("hive");
    for part in ["", "local"] {
        // Its status is not checked, since git's temporary files come and go meanwhile.
        office
            .program("cp")
            .arg("-PR")
            .args([&office.hive, &copy.hive].map(|it| it.with_extension(part)))
            .output()
            .unwrap();
    }
    let pid = office.agent("ada")["pid"].clone();
    copy.ok(&["start", "--no-manager"]);
    assert!(copy.pid() != office.pid() && copy.agent("ada")["pid"].is_u64());
    copy.ok(&["stop"]);
    assert_eq!(office.agent("ada")["pid"], pid);
}
