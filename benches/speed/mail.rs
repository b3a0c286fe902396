//! How fast mail moves.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use hivefloor::model::{Change, Link, Update};
use serde_json::json;

use crate::{
    Samples, hooks, name, row,
    support::{Office, api::text, until},
    team, time,
};

/// Mail from each agent to the next, in turn.
pub fn post(office: &Office, n: usize) {
    let mail = json!({"to": name(n + 1), "subject": format!("Report {n}"), "body": format!("{n}: {}", "The tests pass. ".repeat(20))});
    office.post(&name(n), &format!("{n}.json"), &mail.to_string());
}

/// An event is sent after its files are in place, so this is the later of the two.
pub fn await_event(link: &Link, mut is_it: impl FnMut(&Change) -> bool) {
    assert!(link.updates.iter().any(|update| matches!(update, Update::Event(event) if is_it(&event.change))));
}

pub fn latency() {
    let office = team();
    let link = office.link();
    let samples = Samples::of(500, |n| {
        // Now within a commit's batch, now during the commit.
        thread::sleep(Duration::from_millis(fastrand::u64(..40)));
        time(|| {
            post(&office, n);
            await_event(&link, |change| matches!(change, Change::Delivered { .. }));
        })
    });
    row("Outbox write → in the inbox", samples, "p50 ≤ 5 ms, p99 ≤ 25 ms");
}

pub fn wake() {
    let work = "Outbox write → an idle Claude Code's next model request";
    if std::env::var_os("HIVEFLOOR_TEST_CLAUDE").is_none() {
        return row(work, "NOT MEASURED: run scripts/bench", "p50 ≤ 300 ms");
    }
    let mut office = Office::new();
    let api = office.with_claude(|_| text("Noted."));
    office.ok(&["start"]);
    office.hire_silent("Ada", "builder");
    let samples = Samples::of(20, |n| {
        office.await_agent("marlow", "came to rest", |agent| agent["status"] == "idle" && agent["unread"] == 0);
        thread::sleep(Duration::from_secs(1));
        let sent = Instant::now();
        office.post("ada", "m.json", &json!({"to": "manager", "subject": format!("note <{n}>")}).to_string());
        api.await_ask(&format!("note <{n}>")).at - sent
    });
    row(work, samples, "p50 ≤ 300 ms");
}

pub fn burst() {
    let (mut totals, mut replies) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        let (office, is_over) = (team(), AtomicBool::new(false));
        let agent = office.hire_puppet("Ada", "builder");
        until("the office is at rest", || office.git(&["status", "--porcelain", "--untracked-files=no"]).is_empty());
        let link = office.link();
        thread::scope(|scope| {
            let prober = scope.spawn(|| {
                let probe = |_| Some(hooks::at_socket(&agent)).inspect(|_| thread::sleep(Duration::from_millis(2)));
                (0..).take_while(|_| !is_over.load(Ordering::SeqCst)).filter_map(probe).collect::<Vec<_>>()
            });
            let started = Instant::now();
            (0..1000).for_each(|n| post(&office, n));
            let mut delivered = 0;
            await_event(&link, |change| {
                delivered += usize::from(matches!(change, Change::Delivered { .. }));
                delivered == 1000
            });
            // The clock stops at the commit, before git is asked whether that was the last.
            let committed = || office.git(&["ls-tree", "-r", "--name-only", "HEAD"]).matches("/inbox/").count();
            let mut total = Duration::ZERO;
            while total.is_zero() || committed() < 1000 {
                await_event(&link, |change| matches!(change, Change::Committed { .. }));
                total = started.elapsed();
            }
            is_over.store(true, Ordering::SeqCst);
            totals.push(total);
            replies.extend(prober.join().unwrap());
        });
    }
    row("1,000 messages, first write → all committed", Samples::from_iter(totals), "≤ 600 ms");
    row("  hook reply at the socket meanwhile", Samples::from_iter(replies), "p99 ≤ 10 ms");
}

/// As a custom agent does. The office then moves each file to its shard.
pub fn file_inbox(office: &Office, agent: &str) {
    let inbox = office.dir(agent).join("inbox");
    fs::create_dir_all(inbox.join(".done")).unwrap();
    for file in inbox.read_dir().unwrap().flatten().filter(|file| file.file_name() != ".done") {
        fs::rename(file.path(), inbox.join(".done").join(file.file_name())).unwrap();
    }
}
