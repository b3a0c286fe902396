//! The window under Xvfb with software rendering.

use std::{
    io::{BufRead, BufReader, Lines},
    process::{ChildStderr, Stdio},
    time::Instant,
};

use crate::{
    Samples, mib, row,
    support::{
        desktop::{Desktop, Killed},
        until,
    },
    time,
};

struct Window {
    process: Killed,
    stats: Lines<BufReader<ChildStderr>>,
    first_frame_ms: f64,
    opened: Instant,
    lines_read: usize,
}

fn number(line: &str, before: &str) -> Option<f64> {
    line.split(before).next()?.rsplit(' ').next()?.parse().ok()
}

impl Window {
    fn open(desktop: &Desktop) -> Self {
        let mut process = Killed(desktop.office.command(&["--stats"]).stderr(Stdio::piped()).spawn().unwrap());
        let mut stats = BufReader::new(process.0.stderr.take().unwrap()).lines();
        let first_frame_ms = stats.find_map(|line| number(&line.unwrap(), " ms to the first frame")).unwrap();
        Self { process, stats, first_frame_ms, opened: Instant::now(), lines_read: 0 }
    }

    /// The frame rate and the simulation's milliseconds, after some seconds for settling.
    fn medians(&mut self, settling: usize, seconds: usize) -> [f64; 2] {
        // There is a line for each second, also for those in which none was read.
        let settling = settling + (self.opened.elapsed().as_secs() as usize).saturating_sub(self.lines_read);
        self.lines_read += settling + seconds;
        let lines = self.stats.by_ref().map_while(Result::ok);
        let all = lines.filter_map(|line| number(&line, " fps").zip(number(&line, " ms a frame")));
        let (mut rates, mut times): (Vec<_>, Vec<_>) = all.skip(settling).take(seconds).unzip();
        [&mut rates, &mut times].map(|values| *values.select_nth_unstable_by(seconds / 2, f64::total_cmp).1)
    }

    fn tell(&self, desktop: &Desktop, order: &[&str]) {
        let pid = self.process.0.id().to_string();
        desktop.xdotool(&[&["search", "--sync", "--all", "--pid", &pid, "--name", "Hivefloor"], order].concat());
    }
}

/// On a demo office that is hard at work.
pub fn frames() {
    for (agents, is_night, target) in
        [(15, false, "≥ 50 fps, ≤ 260 MiB"), (15, true, "≥ 50 fps"), (200, false, "≥ 35 fps, ≤ 1 ms")]
    {
        let mut desktop = Desktop::new();
        if is_night {
            desktop.set_hour(23);
        }
        let office = &desktop.office;
        let mut demo = office.command(&["demo", "--headless", "--seconds", "600", "--agents", &agents.to_string()]);
        let _demo = Killed(demo.stdout(Stdio::null()).spawn().unwrap());
        let is_up = |status: serde_json::Value| {
            Some(status["agents"].as_array()?.iter().filter(|it| it["pid"].is_u64()).count() == agents)
        };
        until("the team is there", || {
            serde_json::from_slice(&office.command(&["status", "--json"]).output().unwrap().stdout).ok().and_then(is_up)
                == Some(true)
        });
        let mut window = Window::open(&desktop);
        if agents > 15 {
            // A large office opens without a panel.
            desktop.xdotool(&["key", "8"]);
        }
        let [fps, simulation] = window.medians(3, 12);
        let work =
            format!("Window, 1280×720, {agents} agents, a panel open{}", if is_night { ", at night" } else { "" });
        row(&work, format!("{fps:.0} fps, simulation {simulation:.2} ms, {}", mib(window.process.0.id())), target);
        if agents > 15 {
            // Until then their commits and checks take much of both cores.
            until("most work is in", || {
                office.list(&["review"]).iter().filter(|it| it["stage"] == "ready").count() > 100
            });
            let [fps, simulation] = window.medians(1, 5);
            row("  once their first tasks are in", format!("{fps:.0} fps, simulation {simulation:.2} ms"), target);
        }
        if (agents, is_night) != (15, false) {
            continue;
        }
        row("  first frame, with no shader cached", format!("{:.0} ms", window.first_frame_ms), "≤ 1 s");
        let other = Window::open(&desktop);
        other.tell(&desktop, &["windowactivate"]);
        // Or it would be hidden, and draw nothing.
        window.tell(&desktop, &["windowraise"]);
        row("  beside the window that has the focus", format!("{:.1} fps", window.medians(4, 3)[0]), "≤ 10 fps");
        window.tell(&desktop, &["windowminimize"]);
        row("  minimised", format!("{:.1} fps", window.medians(2, 3)[0]), "no frames");
        drop(other);
        let shots = Samples::of(5, |n| time(|| drop(office.ok(&["screenshot", &format!("{n}.png")]))));
        row("`screenshot`, whole process", shots, "");
    }
}

/// The frame rate with each panel open.
pub fn panels(desktop: &Desktop) -> Vec<(String, String)> {
    desktop.office.ok(&["budget", "--daily", "50"]);
    let mut window = Window::open(desktop);
    let panels = [
        ("Team", "1"),
        ("Mail", "2"),
        ("Tasks", "3"),
        ("Review", "4"),
        ("Approvals", "5"),
        ("Board", "6"),
        ("Spend", "7"),
        ("Activity", "8"),
        ("Settings", "comma"),
        ("Terminals", "ctrl+shift+g"),
        ("Library", "slash"),
    ];
    let mut figures = Vec::from(panels.map(|(panel, key)| {
        desktop.xdotool(&["key", "Escape", "key", "ctrl+shift+w", "key", key]);
        (format!("The {panel} panel"), format!("{:.0} fps", window.medians(2, 3)[0]))
    }));
    figures.push(("The window's memory".to_owned(), mib(window.process.0.id())));
    figures
}
