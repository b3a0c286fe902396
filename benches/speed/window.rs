//! The window under Xvfb with software rendering, on a demo office that is hard at work.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use sysinfo::{Pid, ProcessesToUpdate, System};

use crate::{
    Samples, row,
    support::{
        desktop::{Desktop, Killed},
        until,
    },
    time,
};

const SECONDS: usize = 12;

pub fn frames() {
    if which::which("Xvfb").is_err() {
        return row("The window", "NOT MEASURED: run scripts/bench", "");
    }
    for (agents, is_night, target) in
        [(15, false, "≥ 50 fps, ≤ 260 MiB"), (15, true, "≥ 50 fps"), (200, false, "≥ 35 fps, ≤ 1 ms")]
    {
        let mut desktop = Desktop::new();
        if is_night {
            desktop.set_hour(23);
        }
        let office = &desktop.office;
        let _demo = Killed(
            office
                .command(&["demo", "--headless", "--seconds", "600", "--agents", &agents.to_string()])
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let is_up = |status: serde_json::Value| {
            Some(status["agents"].as_array()?.iter().filter(|it| it["pid"].is_u64()).count() == agents)
        };
        until("the team is there", || {
            serde_json::from_slice(&office.command(&["status", "--json"]).output().unwrap().stdout).ok().and_then(is_up)
                == Some(true)
        });
        let mut window = Killed(office.command(&["--stats"]).stderr(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(window.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let number = |line: &str, before: &str| line.split(before).next()?.rsplit(' ').next()?.parse::<f64>().ok();
        let first = lines.find_map(|line| number(&line, " ms to the first frame")).unwrap();
        let mut median = |settling, seconds| {
            let all = lines.by_ref().filter_map(|line| number(&line, " fps").zip(number(&line, " ms a frame")));
            let (mut rates, mut times): (Vec<_>, Vec<_>) = all.skip(settling).take(seconds).unzip();
            [&mut rates, &mut times].map(|values| *values.select_nth_unstable_by(seconds / 2, f64::total_cmp).1)
        };
        if agents > 15 {
            // A large office opens without it.
            desktop.xdotool(&["key", "8"]);
        }
        let [fps, simulation] = median(3, SECONDS);
        let (mut system, pid) = (System::new().unwrap(), Pid::from_u32(window.0.id()));
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
        let memory = system.process(pid).unwrap().memory() >> 20;
        let work =
            format!("Window, 1280×720, {agents} agents, a panel open{}", if is_night { ", at night" } else { "" });
        row(&work, format!("{fps:.0} fps, simulation {simulation:.2} ms, {memory} MiB"), target);
        if (agents, is_night) != (15, false) {
            continue;
        }
        row("  first frame, with no shader cached", format!("{first:.0} ms"), "≤ 1 s");
        let other = Killed(office.command(&[]).spawn().unwrap());
        desktop.xdotool(&[
            "search",
            "--sync",
            "--onlyvisible",
            "--pid",
            &other.0.id().to_string(),
            "windowmove",
            "900",
            "500",
        ]);
        row("  beside the window that has the focus", format!("{:.1} fps", median(4, 3)[0]), "≤ 10 fps");
        desktop.xdotool(&["search", "--pid", &window.0.id().to_string(), "windowminimize"]);
        row("  minimised", format!("{:.1} fps", median(2, 3)[0]), "no frames");
        drop(other);
        let shots = Samples::of(5, |n| time(|| drop(office.ok(&["screenshot", &format!("{n}.png")]))));
        row("`screenshot`, whole process", shots, "");
    }
}
