//! What an office costs at rest, and what history does to it.

use std::{fs, thread, time::Duration};

use hivefloor::model::Change;

use crate::{
    AGENTS, Samples,
    mail::{await_event, file_inbox, post},
    mib, name, row,
    support::{Office, until},
    team, time,
};

const HISTORY: usize = 100_000;

pub fn idle() {
    let office = team();
    (0..AGENTS).for_each(|n| post(&office, n));
    thread::sleep(Duration::from_secs(5));
    let (pid, span) = (office.pid(), Duration::from_secs(60));
    let before = cpu_time(pid);
    thread::sleep(span);
    match before.zip(cpu_time(pid)) {
        Some((before, after)) => {
            row(
                "Idle office, share of a core over 60 s",
                format!("{:.4}%", (after - before).div_duration_f64(span) * 100.0),
                "≤ 0.02%",
            );
        }
        None => row("Idle office, share of a core", "NOT MEASURED: it needs Linux's /proc", ""),
    }
    row("Idle office, resident memory", mib(pid), "≤ 40 MiB");
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let own = status.lines().find_map(|line| line.strip_prefix("RssAnon:"));
    row(
        "  of that, not pages of the program's file",
        own.map_or("NOT MEASURED: it needs Linux's /proc", str::trim),
        "",
    );
}

/// From the scheduler, whose count is in nanoseconds and not in ticks.
fn cpu_time(pid: u32) -> Option<Duration> {
    let of_thread = |task: fs::DirEntry| {
        fs::read_to_string(task.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    };
    fs::read_dir(format!("/proc/{pid}/task"))
        .ok()?
        .flatten()
        .map(of_thread)
        .sum::<Option<_>>()
        .map(Duration::from_nanos)
}

pub fn history() {
    let office = team();
    let fresh = deliver_singly(&office, 0..300);
    let per_message = |count: usize| {
        office.ok(&["stop"]);
        let files =
            walkdir::WalkDir::new(office.hive.join(".git")).into_iter().flatten().filter(|it| it.file_type().is_file());
        let bytes: u64 = files.map(|file| file.metadata().unwrap().len()).sum();
        office.ok(&["start", "--no-manager"]);
        format!("{:.2} KiB", bytes as f64 / 1024.0 / count as f64)
    };
    row("`.git` for each of 300 messages, committed one by one", per_message(300), "≤ 2 KiB");

    for start in (300..HISTORY).step_by(1000) {
        let link = office.link();
        let mut left = (start..HISTORY.min(start + 1000)).inspect(|n| post(&office, *n)).count();
        await_event(&link, |change| {
            left -= usize::from(matches!(change, Change::Delivered { .. }));
            left == 0
        });
        drop(link);
        read_everything(&office);
    }
    row("`.git` for each of 100,000 messages, sent in bursts", per_message(HISTORY), "≤ 2 KiB");

    let starts = Samples::of(10, |_| {
        office.ok(&["stop"]);
        time(|| drop(office.ok(&["start", "--no-manager"])))
    });
    row("`start` with 100,000 messages", starts, "≤ 300 ms");
    let old = deliver_singly(&office, HISTORY..HISTORY + 300);
    for (work, fresh, old) in [("Delivery", &fresh[0], &old[0]), ("Delivery and commit", &fresh[1], &old[1])] {
        row(&format!("{work}, new hive"), fresh, "");
        row("  with 100,000 messages", old, "");
        row("  ratio", format!("{:.2}×", old.ms(50) / fresh.ms(50)), "≤ 1.5×");
    }
}

/// The times until each message is delivered, and until it is committed with the filing of the one before.
fn deliver_singly(office: &Office, numbers: std::ops::Range<usize>) -> [Samples; 2] {
    let link = office.link();
    let committed = || await_event(&link, |change| matches!(change, Change::Committed { .. }));
    let mut samples = [(); 2].map(|()| Vec::new());
    thread::sleep(Duration::from_secs(2));
    for n in numbers {
        link.updates.try_iter().count();
        let delivered = time(|| {
            post(office, n);
            await_event(&link, |change| matches!(change, Change::Delivered { .. }));
        });
        let sample = [delivered, delivered + time(committed)];
        file_inbox(office, &name(n + 1));
        await_event(&link, |change| matches!(change, Change::Read { .. }));
        samples.iter_mut().zip(sample).for_each(|(samples, sample)| samples.push(sample));
    }
    samples.map(Samples::from_iter)
}

fn read_everything(office: &Office) {
    (0..AGENTS).for_each(|index| file_inbox(office, &name(index)));
    until("all is read", || {
        office.json(&["status"])["agents"].as_array().unwrap().iter().all(|agent| agent["unread"] == 0)
    });
}
