//! Times the real program. `scripts/bench` runs it with Claude Code at hand; words after `--` choose groups by name.
//! The soak runs only when it is named.

mod hooks;
mod mail;
mod recall;
#[cfg(feature = "gui")]
mod replay;
mod scale;
mod sizes;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod soak;
#[path = "../../tests/office/support/mod.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;
mod terminals;
#[cfg(feature = "gui")]
mod window;
mod work;

use std::time::{Duration, Instant};

use support::Office;

const AGENTS: usize = 15;

fn main() {
    let groups: &[(&str, fn())] = &[
        ("hook", hooks::round_trip),
        ("latency", mail::latency),
        ("wake", mail::wake),
        ("burst", mail::burst),
        ("idle", scale::idle),
        ("terminals", terminals::flood),
        ("sizes", sizes::all),
        ("history", scale::history),
        ("recall", recall::speed),
        ("quality", recall::quality),
        ("worktrees", work::large_repository),
        #[cfg(feature = "gui")]
        ("window", window::frames),
        #[cfg(feature = "gui")]
        ("replay", replay::day),
        #[cfg(all(feature = "gui", target_os = "linux"))]
        ("soak", soak::long),
    ];
    let mut chosen: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names = || groups.iter().map(|(name, _)| (*name).to_owned());
    if chosen.is_empty() {
        chosen = names().filter(|name| name != "soak").collect();
    }
    for choice in chosen {
        let group = groups.iter().find(|(name, _)| *name == choice);
        group.unwrap_or_else(|| panic!("{choice} is none of {}", hivefloor::model::text::list(names()))).1();
    }
}

fn row(work: &str, measured: impl std::fmt::Display, target: &str) {
    println!("{work:<58} {:<40} {target}", measured.to_string());
}

/// What a process has in memory.
fn mib(pid: u32) -> String {
    format!("{:.1} MiB", support::resident_bytes(pid) as f64 / f64::from(1 << 20))
}

fn name(index: usize) -> String {
    format!("w{}", index % AGENTS)
}

/// An office of agents that do nothing.
fn team() -> Office {
    let office = Office::started();
    (0..AGENTS).for_each(|index| drop(office.hire_silent(&name(index), "builder")));
    office
}

fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

struct Samples(Vec<Duration>);

impl Samples {
    fn of(count: usize, sample: impl FnMut(usize) -> Duration) -> Self {
        (0..count).map(sample).collect()
    }

    fn ms(&self, percentile: usize) -> f64 {
        self.0[((self.0.len() * percentile).div_ceil(100)).max(1) - 1].as_secs_f64() * 1e3
    }
}

impl FromIterator<Duration> for Samples {
    fn from_iter<I: IntoIterator<Item = Duration>>(samples: I) -> Self {
        let mut samples: Vec<_> = samples.into_iter().collect();
        samples.sort();
        Self(samples)
    }
}

impl std::fmt::Display for Samples {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tail = if self.0.len() < 100 { "max" } else { "p99" };
        write!(f, "p50 {:.2} ms, {tail} {:.2} ms (n={})", self.ms(50), self.ms(99), self.0.len())
    }
}
