//! Hiring and landing on a large repository, and what mail and hooks feel of it.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use hivefloor::model::Change;
use serde_json::json;

use crate::{Samples, hooks, mail::await_event, row, support::Office, time};

const FILES: usize = 50_000;
const ROUNDS: usize = 3;

pub fn large_repository() {
    let office = Office::new();
    office.commit(&[]);
    for n in 0..FILES {
        let dir = office.project.join(format!("src/{}/{}", n / 1000, n / 50 % 20));
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join(format!("{n}.rs")), format!("pub fn f{n}() {{}}\n").repeat(40)).unwrap();
    }
    office.in_project(&["add", "--all"]);
    office.in_project(&["-c", "gc.auto=0", "commit", "--quiet", "--message", "Many files"]);
    office.in_project(&["gc", "--quiet"]);
    let plain = office.home.join("plain");
    let by_git = time(|| drop(office.in_project(&["worktree", "add", "--quiet", "--detach", plain.to_str().unwrap()])));
    office.start_with("check = 'true'\nrepeated_calls = 1000000", &["--no-manager"]);
    let (prober, is_over) = (office.hire_puppet("Probe", "manager"), AtomicBool::new(false));
    office.ok(&["hire", "Sink", "--no-worktree", "--", "cat"]);

    let (mut hires, mut hand_ins, mut landings) = (Vec::new(), Vec::new(), Vec::new());
    let (replies, deliveries): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let probing = scope.spawn(|| {
            let link = office.link();
            let probe = |n: usize| {
                thread::sleep(Duration::from_millis(20));
                let delivery = time(|| {
                    office.post("probe", &format!("{n}.json"), &json!({"to": "Sink", "subject": "probe"}).to_string());
                    await_event(
                        &link,
                        |change| matches!(change, Change::Delivered { mail } if mail.subject == "probe"),
                    );
                });
                (hooks::at_socket(&prober), delivery)
            };
            (0..).take_while(|_| !is_over.load(Ordering::SeqCst)).map(probe).unzip()
        });
        for round in 0..ROUNDS {
            let (name, mut agent) = (format!("w{round}"), None);
            hires.push(time(|| agent = Some(office.hire_silent(&name, "builder"))));
            let (agent, task) = (agent.unwrap(), office.add_task("Change", &name, ""));
            agent.take("Task");
            agent.write(&[(&format!("src/{round}/new.rs"), "")]);
            hand_ins.push(time(|| {
                agent.finish(&task);
                office.await_stage(&task, "ready");
            }));
            // So that the landing is a true merge.
            office.commit(&[(&format!("mine{round}.txt"), "")]);
            landings.push(time(|| drop(office.ok(&["land", &task]))));
        }
        is_over.store(true, Ordering::SeqCst);
        probing.join().unwrap()
    });
    row("50,000 files: `hire`", Samples::from_iter(hires), "");
    row("  a plain `git worktree add`", format!("{:.2} s", by_git.as_secs_f64()), "");
    row("  hand-in → checked and ready (the first makes a worktree)", Samples::from_iter(hand_ins), "");
    row("  `land`, merged and checked again", Samples::from_iter(landings), "");
    row("  outbox write → in the inbox meanwhile", Samples::from_iter(deliveries), "p50 ≤ 5 ms, p99 ≤ 25 ms");
    row("  hook reply at the socket meanwhile", Samples::from_iter(replies), "p99 ≤ 10 ms");
}
