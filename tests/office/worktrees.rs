//! Agents' worktrees: what they are given, what is committed from them, and what survives.

use std::fs;

use serde_json::json;

use crate::support::{Office, assert_has, is_alive, kill, project::write_all, tools::Tools, until};

fn write(path: &std::path::Path) -> serde_json::Value {
    json!({"tool_name": "Write", "tool_input": {"file_path": path}})
}

#[test]
fn a_worktree_gets_settings_ignored_files_a_set_up_and_ports_and_none_is_committed() {
    let office = Office::new();
    office.commit(&[(".gitignore", ".env\n"), ("lock.txt", "old\n"), ("app/main.txt", "")]);
    let untracked =
        [(".env", "A=1"), (".claude/settings.local.json", "{}"), ("app/CLAUDE.md", "Be brief"), ("diary.txt", "")];
    write_all(&office.project, &untracked);
    office.start_with(
        "copy = [\".env\"]\nsetup = 'echo $HIVEFLOOR_PORTS > ports.txt; echo new > lock.txt'",
        &["--no-manager"],
    );
    let (ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));

    assert_eq!(ada.cwd(), office.worktree("ada"));
    untracked[..3].iter().for_each(|(name, content)| assert_eq!(ada.file(name), *content));
    assert!(!ada.cwd().join("diary.txt").exists());
    assert_eq!([ada.file("ports.txt"), bo.file("ports.txt")], ["20160-20169\n", "20170-20179\n"]);
    assert_eq!(bo.env["PORT"], "20170");

    write_all(&office.project, &[(".claude/settings.local.json", "{\"newer\": 1}")]);
    ada.build(&office.add_task("Add", "Ada", ""), &[("new.txt", "x")]);
    let work = office.await_stage("t1", "ready");
    assert_has(ada.file(".claude/settings.local.json"), "newer");
    assert_eq!(office.in_project(&["diff", "--name-only", "main", work["head"].as_str().unwrap()]), "new.txt");
    office.ok(&["dismiss", "Bo"]);
    assert!(!office.worktree("bo").exists(), "what the office supplied does not make a worktree dirty");

    office.ok(&["hire", "Cy", "--cwd", "app", "--", "cat"]);
    assert_eq!(office.agent("cy")["cwd"], json!(office.worktree("cy").join("app")));
}

#[test]
fn a_checkpoint_commits_through_the_users_hooks_and_a_refusal_comes_back_as_mail() {
    let office = Office::on_repository("");
    office.git_hook("pre-commit", "! git grep --cached -q FORBIDDEN || { echo 'no forbidden words'; exit 1; }");
    let ada = office.hire_silent("Ada", "builder");
    let mut tools = Tools::of(&ada);
    office.add_task("Add a file", "Ada", "");
    ada.take("Task t1");
    assert_has(tools.call("checkpoint", json!({"message": "Nothing yet"})).unwrap(), "nothing to commit");

    ada.write(&[("a.txt", "FORBIDDEN")]);
    assert_has(tools.call("checkpoint", json!({"message": "First"})).unwrap_err(), "mailed you why");
    assert_has(ada.take("Your checkpoint")["body"].as_str().unwrap(), "no forbidden words");
    ada.finish("t1");
    assert_has(ada.take("Returned t1")["body"].as_str().unwrap(), "no forbidden words");

    ada.write(&[("a.txt", "fine")]);
    let message = "--amend $(touch pwned) # \"quoted\"";
    assert_has(tools.call("checkpoint", json!({"message": message})).unwrap(), "Committed as");
    ada.write(&[("b.txt", "more")]);
    ada.send(json!({"do": "checkpoint", "message": "By file"}));
    ada.finish("t1");
    office.await_stage("t1", "ready");
    office.ok(&["land", "t1"]);
    let log = office.in_project(&["log", "--format=%an: %s"]);
    assert_eq!(log, format!("Tester: By file\nTester: {message}\nTester: The user's own"));
    assert_has(office.in_project(&["log", "-1"]), "Hivefloor-Agent: Ada");
}

#[test]
fn hooks_that_lie_ignored_in_the_project_run_in_worktrees_too() {
    let office = Office::on_repository("");
    office.git_hook("pre-commit", "echo 'husky says no'; exit 1");
    write_all(&office.project, &[(".husky/_/.gitignore", "*")]);
    fs::rename(office.project.join(".git/hooks/pre-commit"), office.project.join(".husky/_/pre-commit")).unwrap();
    office.in_project(&["config", "core.hooksPath", ".husky/_"]);
    let ada = office.hire_silent("Ada", "builder");
    ada.build(&office.add_task("Add", "Ada", ""), &[("a.txt", "")]);
    assert_has(ada.take("Returned t1")["body"].as_str().unwrap(), "husky says no");
}

#[test]
fn credentials_are_left_out_and_flagged_and_never_land_unasked() {
    let (old, new) = (format!("ghp_{}", "a1".repeat(18)), format!("sk-ant-{}", "b2".repeat(12)));
    let office = Office::new();
    office.commit(&[("fixture.txt", &old), ("tracked.pem", "public")]);
    office.start_with("land_unasked = true", &["--no-manager"]);
    let ada = office.hire_silent("Ada", "builder");
    let fixture = format!("{old} still");
    let files = [
        (".env", "A=1"),
        ("config.py", &*new),
        ("fixture.txt", &*fixture),
        ("tracked.pem", "newer"),
        (".env.example", "A="),
    ];
    ada.build(&office.add_task("Configure", "Ada", ""), &files);

    let work = office.await_stage("t1", "ready");
    assert_eq!(
        work["left_out"],
        json!([".env: it is named like a credential", "config.py: it holds what looks like a key"])
    );
    assert_has(office.await_letter("left out of the commits")["body"].as_str().unwrap(), "config.py");
    office.ok(&["land", "t1"]);
    assert_eq!(office.in_project(&["ls-files"]), ".env.example\nfixture.txt\ntracked.pem");
    assert!(!office.in_project(&["log", "--all", "-p"]).contains(&new));
    office.ok(&["dismiss", "Ada"]);
    assert_eq!(fs::read_to_string(office.worktree("ada").join("config.py")).unwrap(), new);
}

#[test]
fn dirty_worktrees_survive_a_stop_a_crash_and_a_dismissal() {
    let office = Office::on_repository("");
    let (ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    office.add_task("Half", "Ada", "");
    ada.take("Task t1");
    ada.write(&[("half.txt", "half"), ("notes.txt", "edited")]);
    bo.write(&[("loose.txt", "loose")]);
    let is_all_there = || {
        let read = |id, name| fs::read_to_string(office.worktree(id).join(name)).unwrap();
        assert_eq!(
            [read("ada", "half.txt"), read("ada", "notes.txt"), read("bo", "loose.txt")],
            ["half", "edited", "loose"]
        );
    };

    office.ok(&["stop"]);
    is_all_there();
    office.ok(&["start", "--no-manager"]);
    kill(office.await_agent("ada", "ran", |agent| agent["pid"].is_u64())["pid"].as_u64().unwrap() as u32);
    kill(office.pid());
    for id in ["ada", "bo"] {
        office.await_agent(id, "ran again", |agent| agent["pid"].is_u64());
    }
    is_all_there();

    assert_has(office.ok(&["dismiss", "Ada"]), "worktree stays, since it has work");
    office.ok(&["dismiss", "Bo"]);
    is_all_there();
    let branch = office.task("t1")["work"]["branch"].as_str().unwrap().to_owned();
    assert_eq!(office.in_project(&["show", &format!("{branch}:half.txt")]), "half");
    assert_eq!(office.task("t2")["title"], "Changes by Bo outside a task");

    let cy = office.hire_silent("Cy", "builder");
    office.ok(&["task", "assign", "t1", "Cy"]);
    cy.build("t1", &[("rest.txt", "rest")]);
    ["t1", "t2"].iter().for_each(|task| drop(office.await_stage(task, "ready")));
    office.ok(&["land", "--all"]);
    assert_eq!(office.in_project(&["ls-files"]), "half.txt\nloose.txt\nnotes.txt\nrest.txt");
    until("the merged worktrees go", || !office.worktree("ada").exists() && !office.worktree("bo").exists());
    until("the merged branches go", || office.in_project(&["branch", "--format=%(refname:short)"]) == "main");
}

#[test]
fn half_done_work_that_a_hook_refuses_moves_to_its_next_author_and_meets_the_hook_there() {
    let office = Office::on_repository("");
    office.git_hook("pre-commit", "! git grep --cached -q TODO");
    let (ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    office.add_task("Half", "Ada", "");
    ada.take("Task t1");
    ada.write(&[("half.txt", "TODO")]);
    office.ok(&["task", "assign", "t1", "Bo"]);
    bo.build("t1", &[]);
    assert_eq!(bo.file("half.txt"), "TODO");
    bo.take("Returned t1");
    bo.write(&[("half.txt", "whole")]);
    bo.finish("t1");
    office.await_stage("t1", "ready");
    office.ok(&["land", "t1"]);
    assert_eq!(office.in_project(&["log", "--format=%s"]), "Half\nThe user's own");
}

#[test]
fn a_worktree_moves_only_between_turns_and_changes_with_no_task_go_to_review() {
    let office = Office::on_repository("");
    let ada = office.hire_puppet("Ada", "builder");
    ada.begin_turn();
    ada.write(&[("typo.txt", "fixed")]);
    office.add_task("Next", "Ada", "");
    assert_eq!((office.task("t1")["work"]["stage"].as_str(), office.unread("ada").len()), (Some("waiting"), 0));
    ada.end_turn("I fixed the typo.");
    office.await_stage("t2", "ready");
    assert_eq!(office.json(&["review", "t2"])["summary"], "I fixed the typo.");
    office.await_stage("t1", "open");
    assert!(!ada.cwd().join("typo.txt").exists(), "the next task starts from the user's branch");
}

#[test]
fn nobody_but_the_office_changes_the_users_checkout() {
    let office = Office::on_repository("");
    let (manager, ada) = (office.hire_puppet("Max", "manager"), office.hire_puppet("Ada", "builder"));
    office.hire_silent("Bo", "builder");
    assert_eq!(manager.cwd(), office.project);
    let verdict = |agent: &crate::support::puppet::Puppet, call| {
        agent.hook("PreToolUse", call)["hookSpecificOutput"]["permissionDecision"].clone()
    };
    let shell = |command: &str| json!({"tool_name": "Bash", "tool_input": {"command": command}});
    for agent in [&manager, &ada] {
        assert_eq!(verdict(agent, write(&office.project.join("notes.txt"))), "deny");
        assert_eq!(verdict(agent, write(&office.worktree("bo").join("notes.txt"))), "deny");
    }
    assert_eq!(verdict(&manager, shell("echo x >> notes.txt")), "deny");
    for (agent, call) in [
        (&manager, shell("cat notes.txt; git diff")),
        (&ada, shell("echo x >> notes.txt")),
        (&manager, write(&office.hive.join("board.md"))),
    ] {
        assert!(verdict(agent, call).is_null());
    }
    assert_has(
        Tools::of(&manager).call("checkpoint", json!({"message": "x"})).unwrap_err(),
        "only changes in a worktree",
    );
}

#[test]
fn agents_that_share_a_folder_are_flagged_when_they_change_one_file() {
    let office = Office::started();
    let (ada, bo) = (office.hire_puppet("Ada", "builder"), office.hire_puppet("Bo", "builder"));
    ada.hook("PreToolUse", write(&office.project.join("a.txt")));
    bo.hook("PreToolUse", write(&office.project.join("b.txt")));
    for _ in 0..2 {
        bo.hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "echo x > a.txt"}}));
    }
    let flags = office.list(&["inbox"]);
    assert_eq!(flags.len(), 1);
    assert_has(flags[0]["subject"].as_str().unwrap(), "Ada and Bo both changed");
    assert_eq!((office.unread("ada").len(), office.unread("bo").len()), (1, 1));
}

#[test]
fn with_no_worktree_a_task_is_done_in_the_checkout_and_nothing_is_committed() {
    let office = Office::on_repository("check = 'false'");
    office.ok(&["hire", "Ada", "--no-worktree", "--", "cat"]);
    assert_eq!(office.agent("ada")["cwd"], json!(office.project));
    office.add_task("Edit", "Ada", "");
    write_all(&office.project, &[("notes.txt", "edited")]);
    office.ok(&["task", "done", "t1"]);
    assert_eq!(
        (&office.task("t1")["status"], office.in_project(&["status", "--short"])),
        (&json!("done"), " M notes.txt".into())
    );
}

#[test]
fn a_set_up_has_a_time_limit_and_is_no_human_at_the_socket() {
    let office = Office::new();
    office.commit(&[]);
    let setup = format!("{} pause > $HOME/said 2>&1; sleep 600 & echo $! > $HOME/pid; wait", crate::support::BIN);
    office.start_with(&format!("setup = '{setup}'\nsetup_seconds = 3"), &["--no-manager"]);
    assert_has(office.ok(&["hire", "Ada", "--", "cat"]), "time limit of 3 s");
    assert_has(fs::read_to_string(office.home.join("said")).unwrap(), "that command is the human's");
    assert!(!is_alive(fs::read_to_string(office.home.join("pid")).unwrap().trim().parse().unwrap()));
    assert!(office.agent("ada")["pid"].is_u64());
}

#[test]
fn low_disk_holds_new_work_back_until_there_is_room() {
    let office = Office::on_repository("");
    let ada = office.hire_silent("Ada", "builder");
    office.set("min_free_mib = 1000000000000\nheadcont = 1");
    until("the settings are read", || office.json(&["status"])["faults"]["hivefloor.toml"].is_string());
    assert_has(office.fails(&["hire", "Bo", "--", "cat"]), "min_free_mib");
    office.add_task("Later", "Ada", "");
    assert_eq!((office.task("t1")["work"]["stage"].as_str(), office.unread("ada").len()), (Some("waiting"), 0));
    office.set("min_free_mib = 1");
    ada.take("Task t1");
    assert_eq!(office.json(&["status"])["faults"], json!({}));
}

#[test]
fn submodules_come_from_the_users_copy_and_changes_in_them_are_flagged() {
    let (office, library) = (Office::new(), Office::new());
    library.commit(&[("lib.txt", "library")]);
    office.commit(&[]);
    office.in_project(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        library.project.to_str().unwrap(),
        "lib",
    ]);
    office.commit(&[]);
    drop(library);
    office.start_with("", &["--no-manager"]);
    let ada = office.hire_silent("Ada", "builder");
    assert_eq!(ada.file("lib/lib.txt"), "library");
    ada.build(&office.add_task("Both", "Ada", ""), &[("lib/lib.txt", "patched"), ("a.txt", "")]);
    assert_eq!(office.await_stage("t1", "ready")["left_out"], json!(["lib: the changes are inside a submodule"]));
}

#[test]
fn worktrees_follow_a_renamed_project_and_a_deleted_one_is_made_again() {
    let mut office = Office::on_repository("");
    let ada = office.hire_silent("Ada", "builder");
    office.add_task("Go on", "Ada", "");
    ada.take("Task t1");
    ada.write(&[("saved.txt", "saved")]);
    office.ok(&["checkpoint", "Ada", "-m", "Save"]);
    office.ok(&["stop"]);
    let renamed = office.project.with_file_name("renamed");
    fs::rename(&office.project, &renamed).unwrap();
    office.project = renamed;
    office.ok(&["start", "--no-manager"]);
    office.puppet("ada");
    assert_eq!(office.git_in(&office.worktree("ada"), &["log", "-1", "--format=%s"]), "Save");

    fs::remove_dir_all(office.worktree("ada")).unwrap();
    office.ok(&["restart", "Ada"]);
    office.puppet("ada").build("t1", &[("rest.txt", "rest")]);
    office.await_stage("t1", "ready");
    office.ok(&["land", "t1"]);
    assert_eq!([office.file("saved.txt"), office.file("rest.txt")], ["saved", "rest"]);
}

#[test]
fn a_moved_fixture_keeps_its_key_and_work_that_is_all_left_out_is_not_called_done() {
    let key = format!("ghp_{}", "a1".repeat(18));
    let office = Office::new();
    office.commit(&[("in/fixture.txt", &key), ("in/test.pem", "public"), ("in/code.txt", "")]);
    office.in_project(&["sparse-checkout", "set", "in"]);
    office.start_with("", &["--no-manager"]);
    let ada = office.hire_silent("Ada", "builder");
    office.add_task("Move", "Ada", "");
    ada.take("Task t1");
    ["in/fixture.txt", "in/test.pem"].iter().for_each(|name| fs::remove_file(ada.cwd().join(name)).unwrap());
    ada.write(&[("out/fixture.txt", &key), ("out/test.pem", "public")]);
    ada.finish("t1");
    assert_eq!(office.await_stage("t1", "ready")["left_out"], json!([]));
    ada.build(&office.add_task("Leak", "Ada", ""), &[("in/code.txt", &format!("sk-ant-{}", "b2".repeat(12)))]);
    office.await_stage("t2", "stuck");
    assert_has(office.fails(&["land", "t2"]), "not landed");
}

#[test]
fn changes_of_a_second_turn_with_no_task_are_not_carried_into_the_next_task() {
    let office = Office::on_repository("");
    let ada = office.hire_puppet("Ada", "builder");
    ada.begin_turn();
    ada.write(&[("notes.txt", "first\n")]);
    ada.end_turn("");
    office.await_stage("t1", "ready");
    ada.begin_turn();
    ada.write(&[("notes.txt", "second\n")]);
    let next = office.add_task("Next", "ada", "");
    ada.end_turn("");
    office.await_stage(&next, "open");
    assert_eq!(ada.file("notes.txt"), "one\ntwo\nthree\n");
    assert!(!office.ok(&["log"]).contains("failed"));
    assert_has(office.ok(&["review", "t3"]), "+second");
}

#[test]
fn a_set_ups_server_lasts_until_the_next_set_up_or_the_dismissal() {
    let office = Office::on_repository("setup = 'sleep 600 > /dev/null 2>&1 & echo $! >> $HOME/$PORT'");
    let (ada, _bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    let alive = |port: &str| -> Vec<bool> {
        fs::read_to_string(office.home.join(port)).unwrap().lines().map(|pid| is_alive(pid.parse().unwrap())).collect()
    };
    office.add_task("Add", "Ada", "");
    ada.take("Task t1");
    assert_eq!((alive("20160"), alive("20170")), (vec![false, true], vec![true]));
    office.ok(&["dismiss", "Bo"]);
    assert_eq!((alive("20160"), alive("20170")), (vec![false, true], vec![false]));
}

#[test]
fn no_two_worktrees_share_ports_after_an_entry_is_removed_by_hand() {
    let office = Office::on_repository("");
    let (_ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    office.ok(&["dismiss", "Ada"]);
    let file = office.hive.join("registry.json");
    let mut registry: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    registry["agents"].as_array_mut().unwrap().remove(0);
    fs::write(&file, registry.to_string()).unwrap();
    assert_eq!([&*bo.env["PORT"], &*office.hire_silent("Cy", "builder").env["PORT"]], ["20170", "20180"]);
}
