//! Fifteen terminals that print flat out, in the office and in tmux.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use hivefloor::model::{Command, Size, Update};

use crate::{
    AGENTS, Samples, mib, name, row,
    support::{Office, stdout_of, until},
    time,
};

const BYTES_EACH: usize = 16 << 20;
/// Waits for a line on the pipe of its own name, prints the file, and says that it has.
const PRINTER: &str = r#"cd "$HOME"; while read -r _ < "$1.pipe"; do cat output; touch "$1.done"; done"#;

pub fn flood() {
    let office = Office::started();
    office.script("printer", PRINTER);
    fs::write(office.home.join("output"), output()).unwrap();
    for index in 0..AGENTS {
        stdout_of(&office.program("mkfifo").arg(office.home.join(format!("{}.pipe", name(index)))).output().unwrap());
        office.ok(&["hire", &name(index), "--", "printer", &name(index)]);
    }
    let rate = || {
        let samples = Samples::of(3, |_| time(|| print_all(&office)));
        (AGENTS * BYTES_EACH) as f64 / f64::from(1 << 20) / samples.ms(50) * 1e3
    };
    let ours = rate();
    row("15 terminals printing flat out", format!("{ours:.1} MiB/s"), "");
    let memory = mib(office.pid());
    row("  a key's echo in another, meanwhile", echo(&office), "p99 ≤ 30 ms");
    row("  memory after 720 MiB of output; after more", format!("{memory}; {}", mib(office.pid())), "bounded");
    office.ok(&["stop"]);

    if which::which("tmux").is_err() {
        return row("  tmux", "NOT MEASURED: run scripts/bench", "");
    }
    let tmux = |args: &[&str]| {
        stdout_of(&office.program("tmux").arg("-S").arg(office.home.join("tmux")).args(args).output().unwrap())
    };
    // Its scrollback is 2,000 lines too.
    let [columns, rows] = [Size::DEFAULT.columns, Size::DEFAULT.rows].map(|it| it.to_string());
    (0..AGENTS).for_each(|n| drop(tmux(&["new-session", "-d", "-x", &columns, "-y", &rows, "printer", &name(n)])));
    let theirs = rate();
    tmux(&["kill-server"]);
    row("  tmux, detached", format!("{theirs:.1} MiB/s"), "");
    row("  ours / tmux's", format!("{:.1}×", ours / theirs), "≥ 2×");
}

/// Like a build's: colours, lines that wrap, and some text that is not ASCII.
fn output() -> String {
    let (mut random, mut output) = (fastrand::Rng::with_seed(3), String::new());
    while output.len() < BYTES_EACH {
        let words = ["parser", "src/main.rs:12", "→", "expected", "`Option<T>`", "naïve", "the", "=", "0.19.1"];
        let line: Vec<_> = (0..random.usize(2..20)).filter_map(|_| random.choice(words)).collect();
        output += &format!("\x1b[1;3{}m{:>12}\x1b[0m {}\n", random.u8(1..7), "Compiling", line.join(" "));
    }
    output
}

fn print_all(office: &Office) {
    let file = |index, kind| office.home.join(format!("{}.{kind}", name(index)));
    (0..AGENTS).for_each(|index| fs::write(file(index, "pipe"), "\n").unwrap());
    (0..AGENTS).for_each(|index| until("it has printed", || fs::remove_file(file(index, "done")).is_ok()));
}

/// From a key's command until a frame shows it.
fn echo(office: &Office) -> Samples {
    office.ok(&["hire", "Ada", "--", "cat"]);
    let (mut link, agent) = (office.link(), || "ada".parse().unwrap());
    link.send(Command::Watch { agent: agent(), scroll: 0 });
    thread::scope(|scope| {
        let flood = scope.spawn(|| (0..3).for_each(|_| print_all(office)));
        let keys = ('a'..='z').cycle().take_while(|_| !flood.is_finished());
        let sample = |key: char| {
            thread::sleep(Duration::from_millis(fastrand::u64(20..60)));
            let started = Instant::now();
            // The line is cleared first.
            link.send(Command::Input { agent: agent(), bytes: format!("\x15{key}").into() });
            let shows = |update| matches!(update, Update::Frame(it) if it.rows[0].text(0..1).starts_with(key));
            assert!(link.updates.iter().any(shows));
            started.elapsed()
        };
        keys.map(sample).collect()
    })
}
