//! The real Claude Code in worktrees.

use std::{fs, thread};

use serde_json::json;

use crate::support::{
    Office,
    api::{Ask, Say, text},
    assert_has,
    project::write_all,
    until,
};

fn bash(command: &str) -> Say {
    Say::Tool("Bash", json!({"command": command}))
}

/// Runs the command that a task's title holds, and hands it in. It mends a failed check or a conflict when told of one.
fn model(ask: &Ask) -> Say {
    let brief = |text: &str| {
        let (_, rest) = text
            .rsplit_once("> Returned ")
            .into_iter()
            .chain(text.rsplit_once("> Task "))
            .min_by_key(|it| it.1.len())?;
        rest.lines().next()?.split_once(": ").map(|(id, title)| (id.to_owned(), title.to_owned()))
    };
    match brief(&ask.input) {
        Some(_) if ask.has("these files conflict") => bash("sed -i '/^[<=>]\\{7\\}/d' notes.txt; echo step-$((1+1))"),
        Some(_) if ask.has("failed:") => bash("sed -i s/BUG/mended/ *.txt; echo step-$((1+1))"),
        Some((_, command)) => bash(&format!("{command}; git status --short; echo step-$((1+1))")),
        None if ask.has("step-2") => Say::Tool("mcp__hive__checkpoint", json!({"message": "A step"})),
        None if ask.has("Committed as") => {
            Say::Tool("mcp__hive__finish_task", json!({"task": brief(&ask.history).unwrap().0, "result": "Made"}))
        }
        None => text("Done."),
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn five_agents_finish_eight_dependent_tasks_overnight_and_all_lands_in_the_morning() {
    let mut office = Office::new();
    let api = office.with_claude(model);
    office.commit(&[("notes.txt", "first\n")]);
    office.start_with("check = '! grep -n BUG *.txt'", &["--no-manager"]);
    office.ok(&["unattended", "on"]);
    for name in ["Ada", "Bo"] {
        office.ok(&["hire", name]);
    }
    let [cy, di, rev] =
        [("Cy", "builder"), ("Di", "builder"), ("Rev", "reviewer")].map(|(name, role)| office.hire_silent(name, role));
    for (title, assignee, after) in [
        ("echo base > t1.txt", "Ada", ""),
        ("cat t1.txt > t2.txt; echo from-ada >> notes.txt", "Ada", "t1"),
        ("cat t1.txt > t3.txt; echo from-bo >> notes.txt", "Bo", "t1"),
        ("Copy t1", "Cy", "t1"),
        ("cat t4.txt > t5.txt; echo BUG >> t5.txt", "Bo", "t4"),
        ("Copy t2", "Di", "t2"),
        ("cat t5.txt t6.txt > t7.txt", "Ada", "t5,t6"),
        ("Copy t7", "Cy", "t7"),
    ] {
        office.add_task(title, assignee, after);
    }
    let copy = |agent: &crate::support::puppet::Puppet, task: &str, source: &str| {
        agent.take(&format!("Task {task}"));
        agent.write(&[(&format!("{task}.txt"), &agent.file(&format!("{source}.txt")))]);
        agent.finish(task);
    };
    let review = || rev.send(json!({"act": "agree", "in_reply_to": rev.take("Review t")["id"], "subject": "Good"}));
    thread::scope(|scope| {
        scope.spawn(|| [("t4", "t1"), ("t8", "t7")].map(|(task, source)| copy(&cy, task, source)));
        scope.spawn(|| copy(&di, "t6", "t2"));
        (0..8).for_each(|_| review());
    });
    (1..=8).for_each(|n| drop(office.await_stage(&format!("t{n}"), "ready")));
    assert_eq!(office.in_project(&["ls-files"]), "notes.txt", "nothing lands without the human");
    assert!(office.json(&["review", "t1"])["usd"].as_f64().unwrap() > 0.0);

    office.ok(&["land", "--all", "--no-wait"]);
    review();
    (1..=8).for_each(|n| drop(office.await_stage(&format!("t{n}"), "landed")));

    assert_eq!(office.file("notes.txt"), "first\nfrom-bo\nfrom-ada\n");
    assert_eq!(office.file("t8.txt"), "base\nmended\nbase\n");
    assert_eq!(
        (office.in_project(&["ls-files"]).lines().count(), office.in_project(&["status", "--short"])),
        (9, String::new())
    );
    let heard = |words: &str| api.asks().iter().filter(|ask| ask.has(words)).count();
    assert_eq!((heard("these files conflict"), heard("t5.txt:2:BUG"), heard(".lock")), (1, 1, 0));
    assert!(!office.ok(&["log", "--json", "-n", "100000"]).contains(".lock"));
    assert_eq!(office.json(&["status"])["faults"], json!({}));
    until("the branches are gone", || office.in_project(&["branch", "--format=%(refname:short)"]) == "main");
}

#[test]
#[ignore = "needs Claude Code"]
fn one_answer_about_trust_lets_a_whole_team_in_and_none_is_given_for_the_user() {
    let mut office = Office::new();
    let _api = office.with_claude(|_| text("Noted."));
    office.trust(false);
    office.commit(&[("notes.txt", "")]);
    office.start_with("", &[]);
    let team = ["marlow", "ada", "bo", "cy"];
    team[1..].iter().for_each(|name| drop(office.ok(&["hire", name])));
    team.iter().for_each(|id| assert_has(office.await_status(id, "needs_you")["detail"].as_str().unwrap(), "trust"));
    assert!(
        !fs::read_to_string(office.home.join(".claude.json")).unwrap().replace(' ', "").contains("Accepted\":true")
    );

    until("yes is chosen", || {
        office.type_into("ada", "\x1b[B");
        thread::sleep(std::time::Duration::from_millis(300));
        office.ok(&["screen", "ada"]).contains("❯ Yes")
    });
    office.type_into("ada", "\r");
    team.iter().for_each(|id| drop(office.await_status(id, "idle")));
    office.ok(&["hire", "Di"]);
    office.await_status("di", "idle");
}

#[test]
#[ignore = "needs Claude Code"]
fn the_users_untracked_instructions_and_deny_rules_hold_in_a_worktree() {
    let mut office = Office::new();
    let api = office.with_claude(|ask| if ask.has("> Try it") { bash("touch forbidden") } else { text("Noted.") });
    office.commit(&[("notes.txt", "")]);
    let deny = r#"{"permissions": {"deny": ["Bash(touch:*)"]}}"#;
    write_all(&office.project, &[("CLAUDE.local.md", "Always say zebra."), (".claude/settings.json", deny)]);
    office.start_with("", &["--no-manager"]);
    office.ok(&["unattended", "on"]);
    office.ok(&["hire", "Ada"]);
    office.ok(&["send", "--to", "Ada", "--subject", "Try it"]);
    assert_has(api.await_ask("has been denied").history, "Always say zebra.");
    assert!(!office.worktree("ada").join("forbidden").exists());
}
