//! Nothing is lost or doubled: under kills, a disk that refuses writes, lost events and stale locks.

use std::{
    collections::HashMap,
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, SystemTime},
};

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Office, assert_has, kill, signal, until};

const TEAM: [&str; 4] = ["ada", "bo", "cy", "di"];

fn team(office: Office) -> Office {
    for name in TEAM {
        office.ok(&["hire", name, "--", "cat"]);
    }
    office
}

fn await_empty_outboxes(office: &Office) {
    until("the outboxes are empty", || {
        TEAM.iter().all(|id| office.dir(id).join("outbox").read_dir().unwrap().next().is_none())
    });
}

/// Stops the office, and checks that git is whole and holds exactly what is on the disk.
fn assert_history_is_complete(office: &Office) {
    office.ok(&["stop"]);
    assert_eq!(office.git(&["fsck", "--strict", "--no-dangling"]), "");
    assert_eq!(office.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_hundred_kills_under_traffic_lose_and_double_nothing() {
    let (office, is_over) = (team(Office::started()), AtomicBool::new(false));
    let (expected, tasks) = thread::scope(|scope| {
        let traffic = scope.spawn(|| {
            let (mut random, mut expected, mut tasks) = (fastrand::Rng::with_seed(1), HashMap::new(), 0);
            for n in (0..).take_while(|_| !is_over.load(Ordering::SeqCst)) {
                let from = random.usize(..4);
                let others: Vec<_> = (1..4).map(|step| TEAM[(from + step) % 4]).collect();
                let (mut order, recipients) = match random.u8(..40) {
                    0..28 => (json!({"to": others[0]}), &others[..1]),
                    28..32 => (json!({"to": others[..2], "id": format!("own-{n}")}), &others[..2]),
                    32..37 => (json!({"to": "broadcast"}), &others[..]),
                    37..39 => (json!({"to": format!("nobody-{n}")}), &[][..]),
                    _ => (json!({"do": "add_task", "title": format!("task {n}"), "assignee": TEAM[from]}), &[][..]),
                };
                let mut arrivals: Vec<_> = recipients.iter().map(|to| (*to, format!("mail {n}"))).collect();
                if order["do"].is_null() {
                    order["subject"] = format!("mail {n}").into();
                    arrivals.extend(recipients.is_empty().then(|| (TEAM[from], format!("nobody-{n}"))));
                } else {
                    arrivals.push((TEAM[from], format!("task {n}")));
                    tasks += 1;
                }
                expected.extend(arrivals.into_iter().map(|arrival| (arrival, 1)));
                office.post(TEAM[from], &format!("{n}.json"), &order.to_string());
                // In bursts, so that many kills fall in the middle of routing.
                thread::sleep(Duration::from_millis(if random.u8(..20) == 0 { random.u64(..200) } else { 0 }));
                // No more than a slow machine can route afterwards.
                let waiting = || office.dir(TEAM[from]).join("outbox").read_dir().unwrap().count();
                while waiting() > 50 && !is_over.load(Ordering::SeqCst) {
                    thread::sleep(Duration::from_millis(5));
                }
            }
            (expected, tasks)
        });
        let killed = scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(2);
            for _ in 0..100 {
                let pid = office.pid();
                thread::sleep(Duration::from_micros(random.u64(..120_000) >> random.u8(..4)));
                kill(pid);
                office.ok(&["start", "--no-manager"]);
            }
        });
        let outcome = killed.join();
        is_over.store(true, Ordering::SeqCst);
        outcome.unwrap();
        traffic.join().unwrap()
    });
    await_empty_outboxes(&office);
    assert_eq!(office.json(&["status"])["faults"], json!({}));
    assert_history_is_complete(&office);

    let mut found = HashMap::new();
    let name = regex::Regex::new(r"(mail|task) \d+|nobody-\d+").unwrap();
    for id in TEAM {
        assert_eq!(office.agent(id)["unread"], office.unread(id).len());
        // The note of a new task's id is a courtesy, and the brief carries the same.
        for message in office.unread(id).iter().filter(|message| message["tag"] != "aside") {
            let subject = name.find(message["subject"].as_str().unwrap()).unwrap().as_str().to_owned();
            *found.entry((id, subject)).or_insert(0) += 1;
        }
    }
    let wrong: Vec<_> = expected
        .keys()
        .chain(found.keys())
        .filter(|key| found.get(key) != expected.get(key))
        .map(|key| (key, found.get(key)))
        .collect();
    assert!(wrong.is_empty() && expected.len() > 500, "of {}: {wrong:?}", expected.len());
    assert_eq!(office.list(&["task", "list"]).len(), tasks);

    let log = office.ok(&["log", "--json", "--limit", "10000000"]);
    let mut logged: Vec<_> = log
        .lines()
        .filter(|line| line.contains(r#""kind":"delivered""#))
        .map(|line| line.split('"').nth(13).unwrap())
        .collect();
    logged.sort();
    assert!(logged.windows(2).all(|pair| pair[0] != pair[1]), "a delivery was logged twice");
    assert!(
        TEAM.iter()
            .flat_map(|id| office.unread(id))
            .all(|it| logged.binary_search(&it["id"].as_str().unwrap()).is_ok())
    );
}

#[cfg(all(feature = "gui", target_os = "linux"))]
#[test]
#[ignore = "needs Xvfb, and the right to mount a tmpfs"]
fn a_short_soak_loses_nothing_and_leaves_nothing_running() {
    use crate::support::soak::Soak;
    let outcome = Soak { agents: 6, span: Duration::from_secs(30), pace: Duration::from_millis(300), seed: 7 }.run();
    assert_eq!((outcome.mishaps.len(), outcome.written.len()), (5, 4), "{:?}", (outcome.mishaps, outcome.written));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the right to mount a tmpfs"]
fn a_crash_on_a_full_disk_loses_no_cost_decision_or_notice() {
    let office = Office::new();
    let disk = crate::support::disk::SmallDisk::mount(&office, 24);
    office.start_with("park_after_seconds = 1", &["--no-manager"]);
    let ada = office.hire_puppet("Ada", "builder");
    ada.begin_turn();
    ada.hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "npm publish"}}));
    let parked = office.list(&["approvals"]).remove(0);

    let filler = disk.fill();
    // Enough to pass the end of the log's last page.
    for cents in 1..=50 {
        ada.hook("statusLine", json!({"session_id": "s", "cost": {"total_cost_usd": f64::from(cents) / 100.0}}));
    }
    office.ok(&["deny", parked["id"].as_str().unwrap()]);
    assert!(office.unread("ada").is_empty());
    kill(office.pid());
    fs::remove_file(filler).unwrap();

    for _ in 0..2 {
        office.ok(&["start", "--no-manager"]);
        assert_eq!(office.list(&["approvals"]).len(), 0);
        assert_has(office.ok(&["cost"]), "$0.50");
        let told = office.unread("ada").into_iter().chain(office.read("ada"));
        assert_eq!(told.filter(|it| it["subject"] == "Decided: npm publish").count(), 1);
        office.ok(&["stop", "--now"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the right to mount a tmpfs"]
fn upkeep_that_a_full_disk_refused_is_done_unasked_when_there_is_room() {
    let office = Office::new();
    let disk = crate::support::disk::SmallDisk::mount(&office, 24);
    office.start_with("memory_bytes = 1000", &["--no-manager"]);
    let ada = office.hire_puppet("Ada", "builder");
    office.ok(&["task", "add", "Dig", "--to", "Ada"]);
    ada.begin_turn();

    let (filler, memory) = (disk.fill(), office.dir("ada").join("memory.md"));
    // It fits in the page that the file has.
    let mut notes = fs::File::options().append(true).open(&memory).unwrap();
    std::io::Write::write_all(&mut notes, "- A note.\n".repeat(200).as_bytes()).unwrap();
    ada.use_tool();
    let faults = || office.json(&["status"])["faults"].clone();
    until("both show", || ["the memory of ada", "tasks.json"].iter().all(|about| faults()[about].is_string()));

    fs::remove_file(filler).unwrap();
    until("the faults clear", || faults() == json!({}));
    assert!(memory.metadata().unwrap().len() <= 1000);
    assert_eq!((office.read("ada").len(), &office.task("t1")["status"]), (1, &json!("doing")));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the right to mount a tmpfs"]
fn a_set_up_that_fills_the_disk_is_run_again_and_a_refused_cancellation_is_told_to_nobody() {
    let office = Office::new();
    let _disk = crate::support::disk::SmallDisk::mount(&office, 24);
    office.commit(&[(".gitignore", "ready\n")]);
    let filler = office.project.join("filler");
    let setup =
        r#"[ -e ~/once ] || { touch ~/once; cat /dev/zero > "$HIVEFLOOR_CHECKOUT/filler"; exit 1; }; touch ready"#;
    office.start_with(&format!("setup = '{setup}'"), &["--no-manager"]);
    office.ok(&["hire", "Bo", "--no-worktree", "--", "cat"]);
    office.add_task("Dig", "Bo", "");
    let mut hire = office.command(&["hire", "Ada", "--", "cat"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    until("the disk is full", || office.json(&["status"])["faults"]["the disk"].is_string());

    assert_has(office.fails(&["task", "cancel", "t1"]), "No space");
    fs::remove_file(filler).unwrap();
    assert!(hire.wait().unwrap().success() && office.worktree("ada").join("ready").exists());
    until("the faults clear", || office.json(&["status"])["faults"] == json!({}));
    assert_eq!((office.unread("bo").len(), office.list(&["inbox"]).len()), (1, 0));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the right to mount a tmpfs"]
fn a_set_up_or_check_that_fails_for_want_of_inodes_is_run_again_and_blames_nobody() {
    let office = Office::new();
    let disk = crate::support::disk::SmallDisk::mount(&office, 24);
    disk.limit_inodes(2000);
    office.commit(&[(".gitignore", "ready\n")]);
    let filler = office.project.with_file_name("filler");
    let exhaust = r#"cd "$HIVEFLOOR_CHECKOUT/.." && mkdir filler && cd filler && seq 2000 | xargs touch"#;
    office.script("exhaust-once", &format!(r#"[ -e ~/"$1" ] || {{ touch ~/"$1"; {exhaust}; }}"#));
    office.start_with("setup = 'exhaust-once setup && touch ready'\ncheck = 'exhaust-once check'", &["--no-manager"]);
    let make_room = || {
        until("the disk is full", || office.json(&["status"])["faults"]["the disk"].is_string());
        assert_has(office.json(&["status"])["faults"]["the disk"].as_str().unwrap(), "inodes");
        assert_has(String::from_utf8_lossy(&office.command(&["doctor"]).output().unwrap().stdout), "inodes");
        fs::remove_dir_all(&filler).unwrap();
    };

    let ada = thread::scope(|scope| {
        scope.spawn(make_room);
        office.hire_silent("Ada", "builder")
    });
    assert!(office.worktree("ada").join("ready").exists());
    ada.build(&office.add_task("Dig", "Ada", ""), &[("hole.txt", "deep\n")]);
    make_room();
    office.await_stage("t1", "ready");
    until("the faults clear", || office.json(&["status"])["faults"] == json!({}));
    assert_eq!(office.unread("ada"), [] as [serde_json::Value; 0]);
}

/// A limit of nothing on file size refuses every write as a full disk does, and needs no privilege.
#[cfg(target_os = "linux")]
#[test]
fn a_disk_that_refuses_writes_is_a_fault_and_loses_nothing() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let office = Office::new();
    let mut start = office.program("sh");
    start
        .args(["-c", "trap '' XFSZ; exec \"$0\" start --no-manager --hive \"$1\"", crate::support::BIN])
        .arg(&office.hive);
    crate::support::stdout_of(&start.output().unwrap());
    let office = team(office);
    let pid = Pid::from_raw(office.pid() as i32);
    let limit = |current| prlimit(pid, Resource::Fsize, Rlimit { current, maximum: None }).unwrap();

    limit(Some(0));
    for n in 0..20 {
        office.post("ada", &format!("{n}.json"), &json!({"to": "bo, cy", "subject": n}).to_string());
    }
    office.post("di", "task.json", r#"{"do": "add_task", "title": "Survive"}"#);
    await_empty_outboxes(&office);
    assert_has(office.json(&["status"])["faults"]["mail"].as_str().unwrap(), "nothing is lost");
    assert_has(office.fails(&["send", "--to", "ada", "--subject", "refused"]), "not sent");
    assert!(office.unread("bo").is_empty());

    limit(None);
    until("the faults clear", || office.json(&["status"])["faults"] == json!({}));
    assert_eq!(TEAM.map(|id| office.unread(id).len()), [0, 20, 20, 1]);
    assert_eq!(office.ok(&["log"]).matches("ada → bo, cy").count(), 20);
    assert_eq!(office.list(&["task", "list"]).len(), 1);
    assert_history_is_complete(&office);
}

/// While the office is frozen, as in a laptop's sleep, more happens than the kernel's queue of events can hold.
#[test]
fn mail_written_while_events_are_being_lost_is_found() {
    let office = team(Office::started());
    let pid = office.pid();
    let queue =
        fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").map_or(16_384, |it| it.trim().parse().unwrap());
    signal(pid, Signal::STOP);
    let churn = office.dir("ada").join("outbox/.churn");
    for _ in 0..queue / 2 + 100 {
        fs::File::create(&churn).and_then(|_| fs::remove_file(&churn)).unwrap();
    }
    office.post("bo", "m.json", r#"{"to": "human", "body": "unseen"}"#);
    fs::write(office.dir("cy").join("memory.md"), "unseen too").unwrap();
    signal(pid, Signal::CONT);
    office.await_letter("unseen");
    until("the note is committed", || office.git(&["show", "HEAD:agents/cy/memory.md"]) == "unseen too");
}

#[test]
fn a_lock_is_removed_only_when_no_git_can_be_holding_it() {
    let office = team(Office::started());
    until("the team is committed", || office.git(&["log", "--all"]).contains("di was hired"));
    let mut git = office.program("git");
    let mut git = git
        .current_dir(&office.hive)
        .args(["cat-file", "--batch"])
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let lock = office.hive.join(".git/refs/heads/main.lock");
    let file = crate::support::poll(|| fs::File::create_new(&lock).ok()).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();

    office.post("ada", "m.json", r#"{"to": "human", "subject": "behind a lock"}"#);
    office.await_letter("behind a lock");
    until("it is a fault", || office.json(&["status"])["faults"]["git"].is_string());
    assert!(lock.exists());
    drop(git.stdin.take());
    git.wait().unwrap();
    until("it is committed", || office.git(&["log", "--format=%B"]).contains("ada → human [inform] behind a lock"));
    until("the fault clears", || office.json(&["status"])["faults"] == json!({}));
}

#[test]
fn a_stop_just_after_a_crash_waits_out_the_locks_that_it_left() {
    let office = team(Office::started());
    office.ok(&["stop"]);
    for lock in ["refs/heads/main.lock", "index.lock"] {
        fs::write(office.hive.join(".git").join(lock), "").unwrap();
    }
    fs::write(office.hive.join("board.md"), "Written meanwhile").unwrap();
    office.ok(&["start", "--no-manager"]);
    assert_history_is_complete(&office);
}

#[test]
fn history_holds_the_listed_files_only_with_secrets_masked_and_stays_packed() {
    let office = team(Office::started());
    let secret = format!("sk-ant-{}", "x7".repeat(20));
    fs::write(office.dir("ada").join("core.dump"), "junk").unwrap();
    fs::write(office.scratch.path().join("huge.md"), vec![b'x'; 9 << 20]).unwrap();
    fs::rename(office.scratch.path().join("huge.md"), office.hive.join("knowledge/huge.md")).unwrap();
    fs::create_dir(office.scratch.path().join("guides")).unwrap();
    fs::write(office.scratch.path().join("guides/style.md"), "Be brief.").unwrap();
    fs::rename(office.scratch.path().join("guides"), office.hive.join("knowledge/guides")).unwrap();
    for n in 0..50 {
        office.post(
            "ada",
            &format!("{n}.json"),
            &json!({"to": "bo", "subject": format!("key {n} is {secret}")}).to_string(),
        );
        until("it is committed", || {
            office.git(&["log", "--all", "--format=%B"]).contains(&format!("key {n} is [secret]"))
        });
    }
    office.ok(&["stop"]);
    assert_has(office.unread("bo")[0]["subject"].as_str().unwrap(), &secret);
    assert!(
        !office.git(&["log", "-p"]).contains(&secret)
            && !fs::read_to_string(office.hive.join("log.jsonl")).unwrap().contains(&secret)
    );
    let tracked = office.git(&["ls-files"]);
    assert!(
        tracked.contains("knowledge/guides/style.md") && !tracked.contains("huge") && !tracked.contains("dump"),
        "{tracked}"
    );
    assert_has(office.ok(&["log"]), "huge.md is unreadable or over 8 MiB");
    assert_has(office.git(&["count-objects", "-v"]), "count: 0\n");
    assert!(office.hive.join(".git/objects/pack").read_dir().unwrap().count() <= 2 * 12);
    assert_eq!(office.git(&["fsck", "--strict", "--no-dangling"]), "");
}
