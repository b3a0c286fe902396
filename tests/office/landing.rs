//! From a finished task to the user's branch: the check, the reviewer, the human and the queue.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use serde_json::json;

use crate::support::{Office, assert_has, kill, project::write_all, puppet::Puppet, stderr_of, until};

const NO_BUGS: &str = "check = '! grep -rn BUG --exclude=.git .'";

fn body(mail: &serde_json::Value) -> &str {
    mail["body"].as_str().unwrap()
}

/// What `land` prints when not all lands.
#[track_caller]
fn failed_landing(office: &Office, what: &str) -> String {
    let output = office.command(&["land", what]).output().unwrap();
    stderr_of(&output);
    String::from_utf8(output.stdout).unwrap()
}

/// Ada's t1 has landed, and Bo's t2 changes the same line and is back with Bo.
fn conflict(office: &Office) -> Puppet<'_> {
    let (ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    ada.build(&office.add_task("Left", "Ada", ""), &[("notes.txt", "one\nleft\nthree\n")]);
    bo.build(&office.add_task("Right", "Bo", ""), &[("notes.txt", "one\nright\nthree\n")]);
    ["t1", "t2"].iter().for_each(|task| drop(office.await_stage(task, "ready")));
    assert_has(failed_landing(office, "--all"), "lands once that is resolved");
    assert_has(body(&bo.take("Returned t2")), "these files conflict: notes.txt");
    assert_has(bo.file("notes.txt"), "<<<<<<< ");
    bo
}

#[test]
fn work_goes_through_the_check_and_the_reviewer_and_then_waits_for_the_human() {
    let office = Office::on_repository(NO_BUGS);
    let (ada, rev) = (office.hire_silent("Ada", "builder"), office.hire_silent("Rev", "reviewer"));
    ada.build(&office.add_task("Greet", "Ada", ""), &[("hello.txt", "BUG\n")]);
    office.add_task("After", "Ada", "t1");
    assert_has(body(&ada.take("Returned t1")), "hello.txt:1:BUG");
    ada.write(&[("hello.txt", "helo\n")]);
    ada.finish("t1");

    let request = rev.take("Review t1");
    assert_has(body(&request), "+helo");
    assert_eq!((rev.file("hello.txt"), &office.task("t2")["blocked_by"]), ("helo\n".to_owned(), &json!(["t1"])));
    rev.send(json!({"act": "refuse", "in_reply_to": request["id"], "body": "Spell it right"}));
    let brief = ada.take("Returned t1");
    assert_has(body(&brief), "Spell it right");
    ada.write(&[("hello.txt", "hello\x1b[2J\n")]);
    ada.send(json!({"act": "done", "in_reply_to": brief["id"], "body": "It greets"}));
    rev.take("Review t1");
    rev.send(json!({"to": "office", "act": "agree", "subject": "Good"}));

    office.await_stage("t1", "ready");
    assert_has(body(&office.await_letter("t1 is done")), "until the human lands it");
    ada.take("Task t2");
    assert!(ada.cwd().join("hello.txt").exists() && !office.project.join("hello.txt").exists());
    let shown = office.ok(&["review", "t1"]);
    for part in ["It greets", "passed in", "Rev agrees: Good", "1 file, +1 -0", "+hello\\u{1b}[2J"] {
        assert_has(&shown, part);
    }
    assert_has(office.ok(&["review"]), "ready to land");
    assert_has(office.ok(&["land", "t1"]), "t1 landed on main");
    assert_eq!(
        (office.file("hello.txt"), office.in_project(&["status", "--short"])),
        ("hello\x1b[2J\n".into(), String::new())
    );
    assert_has(office.fails(&["land", "t1"]), "t1 is landed");
}

#[test]
fn work_lands_only_with_what_it_builds_on_and_can_be_sent_back_or_dropped() {
    let office = Office::on_repository("");
    let ada = office.hire_silent("Ada", "builder");
    ada.build(&office.add_task("First", "Ada", ""), &[("a.txt", "a")]);
    ada.build(&office.add_task("Only look", "Ada", "t1"), &[]);
    ada.build(&office.add_task("Third", "Ada", "t2"), &[("c.txt", "c")]);
    office.await_stage("t2", "empty");
    office.await_stage("t3", "ready");
    assert!(
        !office.json(&["review", "t3"])["diff"].as_str().unwrap().contains("a.txt"),
        "a diff shows the task's own changes"
    );
    assert_has(office.fails(&["land", "t3"]), "t3 builds on t1");

    office.ok(&["send-back", "t1", "--note", "Use capitals"]);
    assert_has(body(&ada.take("Returned t1")), "Use capitals");
    ada.write(&[("a.txt", "A")]);
    ada.finish("t1");
    office.await_stage("t1", "ready");
    office.ok(&["land", "t3", "t1"]);
    assert_eq!([office.file("a.txt"), office.file("c.txt")], ["A", "c"]);

    ada.build(&office.add_task("Unwanted", "Ada", ""), &[("d.txt", "d")]);
    ada.build(&office.add_task("On top", "Ada", "t4"), &[("e.txt", "e")]);
    office.await_stage("t5", "ready");
    office.ok(&["task", "cancel", "t4"]);
    assert_has(office.ok(&["land", "--all"]), "t5 is left");
    assert_has(office.ok(&["review", "t5"]), "t4, which was dropped");
    office.ok(&["land", "t5"]);
    assert!(office.project.join("e.txt").exists() && !office.project.join("d.txt").exists());
}

#[test]
fn a_resolved_conflict_lands_by_itself_unless_more_was_changed() {
    for strays in [false, true] {
        let office = Office::on_repository("");
        let bo = conflict(&office);
        bo.write(&[("notes.txt", "one\nleft\nright\nthree\n"), ("unseen.txt", "")][..1 + usize::from(strays)]);
        bo.finish("t2");
        if strays {
            office.await_stage("t2", "ready");
            office.ok(&["land", "t2"]);
        }
        office.await_stage("t2", "landed");
        assert_eq!(office.file("notes.txt"), "one\nleft\nright\nthree\n");
    }
}

#[test]
fn a_conflict_that_fails_twice_goes_to_the_human_who_can_mend_the_branch() {
    let office = Office::on_repository("");
    let bo = conflict(&office);
    bo.finish("t2");
    assert_has(body(&bo.take("Returned t2")), "Conflict markers are still in notes.txt");
    bo.finish("t2");
    let branch = office.await_stage("t2", "stuck")["branch"].as_str().unwrap().to_owned();
    assert_has(body(&office.await_letter("t2 is stuck")), &branch);
    until("the branch is free", || !office.in_project(&["worktree", "list"]).contains(&branch));
    assert_has(failed_landing(&office, "t2"), "Conflict markers are still");
    assert_eq!(office.file("notes.txt"), "one\nleft\nthree\n");

    office.in_project(&["switch", "--quiet", &branch]);
    office.commit(&[("notes.txt", "mended\n")]);
    office.in_project(&["switch", "--quiet", "main"]);
    office.ok(&["land", "t2"]);
    assert_eq!(office.file("notes.txt"), "mended\n");
}

#[test]
fn a_check_that_keeps_failing_or_overruns_ends_with_the_human() {
    let office = Office::on_repository("check = 'test -e bad && exit 3; sleep 600'\ncheck_seconds = 1");
    let ada = office.hire_silent("Ada", "builder");
    ada.build(&office.add_task("Slow", "Ada", ""), &[("a.txt", "")]);
    for cause in ["time limit of 1 s", "exited with 3", "exited with 3"] {
        assert_has(body(&ada.take("Returned t1")), cause);
        ada.write(&[("bad", "")]);
        ada.finish("t1");
    }
    office.await_stage("t1", "stuck");
    assert_has(office.ok(&["land", "--all"]), "No work is ready");
}

#[test]
fn work_that_fails_only_with_what_landed_first_goes_back_merged() {
    let office = Office::on_repository("check = '! (test -e a.txt && test -e b.txt)'\nland_unasked = true");
    let (ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    office.add_task("B", "Bo", "");
    bo.take("Task t1");
    ada.build(&office.add_task("A", "Ada", ""), &[("a.txt", "")]);
    office.await_stage("t2", "landed");
    bo.write(&[("b.txt", "")]);
    bo.finish("t1");
    assert_has(body(&bo.take("Returned t1")), "fails once it is merged with main");
    assert!(bo.cwd().join("a.txt").exists() && !office.project.join("b.txt").exists());
    fs::rename(bo.cwd().join("b.txt"), bo.cwd().join("c.txt")).unwrap();
    bo.finish("t1");
    assert_eq!(office.await_stage("t1", "landed")["size"]["files"], 1);
}

#[test]
fn the_users_uncommitted_and_ignored_files_are_neither_overwritten_nor_stashed() {
    let office = Office::on_repository("");
    office.in_project(&["config", "merge.autoStash", "true"]);
    let ada = office.hire_silent("Ada", "builder");
    ada.build(&office.add_task("Edit", "Ada", ""), &[("notes.txt", "theirs\n"), ("local.txt", "theirs")]);
    office.await_stage("t1", "ready");
    office.commit(&[("other.txt", "committed"), (".gitignore", "local.txt")]);

    for (name, undo) in [("notes.txt", ["checkout", "--", "notes.txt"]), ("local.txt", ["clean", "-fX", "local.txt"])] {
        write_all(&office.project, &[(name, "mine")]);
        assert_has(failed_landing(&office, "t1"), name);
        assert_eq!((office.file(name), office.in_project(&["stash", "list"])), ("mine".into(), String::new()));
        office.in_project(&undo);
    }
    assert_has(body(&office.await_letter("t1 did not land")), "hivefloor land t1");
    write_all(&office.project, &[("other.txt", "staged")]);
    office.in_project(&["add", "other.txt"]);
    office.ok(&["land", "t1"]);
    assert_eq!(
        (office.file("notes.txt"), office.in_project(&["status", "--short"])),
        ("theirs\n".into(), "M  other.txt".into())
    );
}

#[test]
fn work_lands_on_the_branch_that_it_began_from_and_nothing_is_pushed() {
    let office = Office::on_repository("");
    let remote = office.home.join("remote.git");
    office.in_project(&["clone", "--quiet", "--bare", ".", remote.to_str().unwrap()]);
    office.in_project(&["remote", "add", "origin", remote.to_str().unwrap()]);
    let ada = office.hire_silent("Ada", "builder");
    ada.build(&office.add_task("Add", "Ada", ""), &[("a.txt", "a")]);
    office.await_stage("t1", "ready");
    office.in_project(&["switch", "--quiet", "--create", "elsewhere"]);
    assert_has(office.ok(&["land", "t1"]), "landed on main");
    assert_eq!(
        (office.in_project(&["show", "main:a.txt"]), office.project.join("a.txt").exists()),
        ("a".into(), false)
    );
    assert_eq!(office.git_in(&remote, &["rev-list", "--all", "--count"]), "1");
}

#[test]
fn a_commit_of_the_users_during_the_check_is_merged_and_checked_too() {
    let office = Office::on_repository("check = 'ls >> $HOME/seen; while test -e $HOME/hold; do sleep 0.05; done'");
    let ada = office.hire_silent("Ada", "builder");
    ada.build(&office.add_task("Add", "Ada", ""), &[("a.txt", "a")]);
    office.await_stage("t1", "ready");
    write_all(&office.home, &[("hold", ""), ("seen", "")]);
    office.ok(&["land", "t1", "--no-wait"]);
    let seen = || fs::read_to_string(office.home.join("seen")).unwrap();
    until("the check runs", || seen().contains("a.txt"));
    office.commit(&[("late.txt", "late")]);
    fs::remove_file(office.home.join("hold")).unwrap();
    office.await_stage("t1", "landed");
    assert_has(seen(), "late.txt");
    assert_eq!(office.in_project(&["ls-files"]), "a.txt\nlate.txt\nnotes.txt");
}

#[test]
fn work_does_not_wait_for_a_reviewer_who_has_left() {
    let office = Office::on_repository("");
    let (ada, rev) = (office.hire_silent("Ada", "builder"), office.hire_silent("Rev", "reviewer"));
    ada.build(&office.add_task("Add", "Ada", ""), &[("a.txt", "a")]);
    rev.take("Review t1");
    office.ok(&["dismiss", "Rev"]);
    office.await_stage("t1", "ready");
}

/// Each of git's hooks kills the office the first time that it runs, and so in the middle of a step.
#[test]
fn a_crash_inside_each_git_step_is_recovered() {
    let office = Office::on_repository("land_unasked = true\nsetup = 'crash setup'\ncheck = 'crash check'");
    office.script("crash", r#"mkdir "$HOME/crashed-$1" 2>/dev/null || exit 0; kill -9 "$(cat "$HOME/pid")"; sleep 1"#);
    let hooks =
        ["post-checkout", "pre-commit", "post-commit", "pre-merge-commit", "post-merge", "reference-transaction"];
    hooks.iter().for_each(|hook| office.git_hook(hook, &format!("[ -z \"$HIVEFLOOR_RUN\" ] || crash {hook}")));
    // The kill is by the id of this test's own office, which each start notes before any job runs.
    office.script(
        "git",
        r#"[ -z "$HIVEFLOOR_RUN" ] || [ -n "$NOTED" ] || echo $PPID > "$HOME/pid"; NOTED=1 exec /usr/bin/git "$@""#,
    );
    let _ = office.command(&["hire", "Ada", "--", "cat"]).output();
    let settled = |args: &[&str]| {
        crate::support::poll(|| office.command(args).output().ok().filter(|it| it.status.success())).unwrap()
    };
    let has = |args: &[&str], part: &str| String::from_utf8_lossy(&settled(args).stdout).contains(part);
    until("Ada runs", || has(&["status"], "idle"));
    settled(&["task", "add", "Add", "--to", "Ada"]);
    until("Ada has the task", || has(&["task", "show", "t1", "--json"], r#""stage": "open""#));
    write_all(&office.worktree("ada"), &[("a.txt", "a")]);
    office.commit(&[("mine.txt", "mine")]);
    settled(&["task", "done", "t1"]);
    until("it lands", || has(&["task", "list"], "landed"));

    assert_eq!(
        (office.in_project(&["ls-files"]), office.in_project(&["status", "--short"])),
        ("a.txt\nmine.txt\nnotes.txt".into(), String::new())
    );
    assert_eq!(office.list(&["task", "list"]).len(), 1, "no half of a checkout was taken for work");
    for step in hooks.iter().chain(&["setup", "check"]) {
        assert!(office.home.join(format!("crashed-{step}")).exists(), "{step} never ran");
    }
}

#[test]
fn kills_at_random_lose_no_line_of_a_chain_of_tasks() {
    const TASKS: usize = 8;
    let office = Office::on_repository("land_unasked = true\ncheck = 'true'");
    for name in ["Ada", "Bo"] {
        office.ok(&["hire", name, "--", "cat"]);
    }
    for n in 1..=TASKS {
        office.add_task(
            &format!("Step {n}"),
            ["Ada", "Bo"][n % 2],
            &if n > 3 { format!("t{}", n - 3) } else { String::new() },
        );
    }
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(5);
            for _ in (0..25).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                // An explicit start, since an office that keeps crashing is not revived.
                office.ok(&["start", "--no-manager"]);
                let pid = office.pid();
                thread::sleep(Duration::from_millis(random.u64(20..400)));
                kill(pid);
            }
            office.ok(&["start", "--no-manager"]);
        });
        let landed = crate::support::poll(|| {
            let ledger: serde_json::Value =
                serde_json::from_slice(&fs::read(office.hive.join("tasks.json")).ok()?).ok()?;
            let tasks = ledger["tasks"].as_array()?;
            for task in tasks.iter().filter(|task| task["work"]["stage"] == "open") {
                let (id, author) = (task["id"].as_str()?, task["assignee"].as_str()?);
                if fs::create_dir(office.home.join(id)).is_ok() {
                    write_all(&office.worktree(author), &[(id, id)]);
                    office.post(author, &format!("{id}.json"), &json!({"do": "finish_task", "task": id}).to_string());
                }
            }
            tasks.iter().all(|task| task["work"]["stage"] == "landed").then_some(tasks.len())
        });
        is_over.store(true, Ordering::Relaxed);
        assert_eq!(landed, Some(TASKS), "{}", fs::read_to_string(office.hive.join("tasks.json")).unwrap());
    });
    (1..=TASKS).for_each(|n| assert_eq!(office.file(&format!("t{n}")), format!("t{n}")));
    assert_eq!(office.in_project(&["status", "--short"]), "");
    until("each task is reported once", || {
        office.list(&["inbox"]).iter().filter(|mail| mail["act"] == "done").count() == TASKS
    });
}

#[test]
fn only_the_reviewed_diff_lands_when_the_user_has_undone_a_commit_under_it() {
    for conflicts in [false, true] {
        let office = Office::on_repository("");
        office.commit(&[("oops.txt", "a password")]);
        let ada = office.hire_silent("Ada", "builder");
        ada.build(&office.add_task("Edit", "Ada", ""), &[("notes.txt", "one\nhers\nthree\n")]);
        ada.build(&office.add_task("More", "Ada", "t1"), &[("more.txt", "")]);
        office.await_stage("t2", "ready");
        office.in_project(&["reset", "--quiet", "--hard", "HEAD~"]);
        if conflicts {
            office.commit(&[("notes.txt", "one\nmine\nthree\n")]);
        }
        office.ok(&["land", "--all", "--no-wait"]);
        if conflicts {
            ada.take("Returned t1");
            ada.write(&[("notes.txt", "one\nhers\nthree\n")]);
            ada.finish("t1");
        }
        office.await_stage("t2", "landed");
        assert_eq!(
            (office.in_project(&["ls-files"]), office.file("notes.txt")),
            ("more.txt\nnotes.txt".into(), "one\nhers\nthree\n".into())
        );
        assert!(!office.in_project(&["log", "-p"]).contains("a password"));
    }
}

#[test]
fn what_a_reviewer_leaves_lying_never_brings_refused_work_in() {
    let office = Office::on_repository("land_unasked = true");
    let (ada, rev) = (office.hire_silent("Ada", "builder"), office.hire_silent("Rev", "reviewer"));
    ada.build(&office.add_task("Bad", "Ada", ""), &[("bad.txt", "")]);
    let request = rev.take("Review t1");
    rev.write(&[("output.txt", "")]);
    rev.send(json!({"act": "refuse", "in_reply_to": request["id"], "body": "No"}));
    office.ok(&["checkpoint", "Rev", "-m", "Leftovers"]);
    office.await_stage("t2", "ready");
    office.ok(&["land", "--all"]);
    assert_eq!(office.in_project(&["ls-files"]), "notes.txt\noutput.txt");
}

#[test]
fn a_conflict_with_no_markers_or_with_changes_slipped_in_waits_for_the_human_again() {
    for slips_in in [false, true] {
        let office = Office::on_repository("");
        office.in_project(&["config", "rerere.enabled", "true"]);
        let ada = office.hire_silent("Ada", "builder");
        let [hers, mine] = if slips_in { ["hers\n", "mine\n"] } else { ["\0hers", "\0mine"] };
        ada.build(&office.add_task("Edit", "Ada", ""), &[("notes.txt", hers)]);
        office.await_stage("t1", "ready");
        ada.write(&[("extra.txt", "")][..usize::from(slips_in)]);
        office.commit(&[("notes.txt", mine)]);
        failed_landing(&office, "t1");
        ada.take("Returned t1");
        if slips_in {
            office.ok(&["checkpoint", "Ada", "-m", "Extra"]);
            ada.finish("t1");
            ada.take("Returned t1");
            ada.write(&[("notes.txt", hers)]);
        }
        ada.finish("t1");
        office.await_stage("t1", "ready");
        assert_eq!(office.file("notes.txt"), mine);
    }
}

#[test]
fn a_merge_that_fails_half_way_through_the_users_files_leaves_them_as_they_were() {
    let office = Office::on_repository("");
    office.commit(&[(".gitattributes", "z.txt filter=frail\n"), ("old/gone.txt", "old")]);
    office.script("frail", "[ -d .git ] && [ -e ~/full ] && { . ~/full; exit 1; }; cat");
    for (key, value) in [("smudge", "frail"), ("clean", "cat"), ("required", "true")] {
        office.in_project(&["config", &format!("filter.frail.{key}"), value]);
    }
    let ada = office.hire_silent("Ada", "builder");
    ada.take(&format!("Task {}:", office.add_task("Add", "Ada", "")));
    ada.write(&[("a.txt", "new"), ("notes.txt", "changed"), ("z.txt", "last")]);
    std::os::unix::fs::symlink("a.txt", ada.cwd().join("link")).unwrap();
    fs::remove_dir_all(ada.cwd().join("old")).unwrap();
    ada.finish("t1");
    office.await_stage("t1", "ready");

    fs::write(office.home.join("full"), "").unwrap();
    office.fails(&["land", "t1"]);
    assert_eq!(office.in_project(&["status", "--porcelain"]), "");

    // This time the office dies with it.
    fs::write(office.home.join("full"), format!("rm ~/full; kill -9 {}", office.pid())).unwrap();
    let _ = office.command(&["land", "t1", "--no-wait"]).output();
    until("git has failed", || !office.home.join("full").exists());
    office.ok(&["start", "--no-manager"]);
    office.await_stage("t1", "landed");
    assert_eq!(office.file("a.txt"), "new");
}
