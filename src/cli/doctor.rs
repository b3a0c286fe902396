//! `doctor`: finds set-up faults, and changes nothing.

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    Place,
    args::Format,
    connection::Connection,
    output::{print_json, say},
};
use crate::{
    agents::{
        awake, launch,
        provider::{Cli, Clis},
    },
    guard::{Policy, Prices},
    hive::{Hive, Stored, locate},
    model::{Status, text, word_enum},
    runtime,
};

word_enum! {
    Level, "a level" {
        Fine = "ok",
        Warning = "warn",
        Fault = "FAIL",
    }
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    level: Level,
    detail: String,
}

pub fn run(place: &Place, format: Format) -> Result<()> {
    let mut findings = Vec::new();
    let mut add = |check, (level, detail): (Level, String)| findings.push(Finding { check, level, detail });
    let clis = Clis::load(&place.layout.providers(), &Hive::read_settings(&place.layout).unwrap_or_default().claude);
    clis.problems.iter().for_each(|problem| add("providers", (Level::Fault, problem.clone())));
    clis.get(&"claude".parse().map_err(anyhow::Error::msg)?)
        .into_iter()
        .for_each(|cli| add("claude", check_claude(cli)));
    add("window", check_window());
    add(
        "sleep",
        match which::which(awake::INHIBITOR[0]) {
            Ok(tool) => (Level::Fine, format!("{} keeps the machine awake while agents work", tool.display())),
            Err(_) => (
                Level::Warning,
                format!("{} is missing, so the machine may sleep while agents work", awake::INHIBITOR[0]),
            ),
        },
    );
    add("disk", check_disk(place.layout.root()));

    let root = place.layout.root().display();
    let mut problems = if place.layout.exists() { Hive::check(&place.layout) } else { Vec::new() };
    problems.extend(Stored::open(place.layout.policy(), Policy::parse).err());
    problems.extend(Stored::open(place.layout.prices(), Prices::parse).err());
    if problems.is_empty() {
        add(
            "hive",
            (
                Level::Fine,
                if place.layout.exists() { root.to_string() } else { format!("none yet; it will be {root}") },
            ),
        );
    }
    problems.into_iter().for_each(|problem| add("hive", (Level::Fault, problem.into())));

    match Connection::to_running(&place.layout) {
        Ok(Some(Connection { office, .. })) => {
            add("office", (Level::Fine, format!("running with {}", text::count(office.members.len(), "agent"))));
            // Files have been checked above.
            office
                .faults
                .iter()
                .filter(|(about, _)| !about.contains('.'))
                .for_each(|(about, problem)| add("office", (Level::Fault, format!("{about}: {problem}"))));
            for member in &office.members {
                let level = match member.status {
                    Status::Fault | Status::Exited => Level::Fault,
                    Status::NeedsYou | Status::Waiting => Level::Warning,
                    _ => continue,
                };
                add("agent", (level, format!("{}: {}", member.agent.name, member.detail)));
            }
        }
        Ok(None) if runtime::has_crashed(&place.layout) => {
            add("office", (Level::Warning, "it crashed; `hivefloor start` restores it".into()))
        }
        Ok(None) => add("office", (Level::Fine, "not running".into())),
        Err(error) => add("office", (Level::Fault, format!("{error:#}"))),
    }

    if format.json {
        print_json(&findings, true)?;
    } else {
        for Finding { check, level, detail } in &findings {
            say!("{level:<5} {check:<7} {detail}");
        }
    }
    let faults = findings.iter().filter(|finding| finding.level == Level::Fault).count();
    ensure!(faults == 0, "{} found", text::count(faults, "fault"));
    Ok(())
}

fn check_claude(Cli { program, install, tested, .. }: &Cli) -> (Level, String) {
    let Ok(path) = which::which(locate::expand_home(program.as_ref())) else {
        return (
            Level::Fault,
            format!("\"{program}\" was not found; install Claude Code ({install}), or set `claude` in hivefloor.toml"),
        );
    };
    let output = Command::new(&path).arg("--version").env_clear().envs(launch::own_environment().0).output();
    let printed = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let version = printed.split_whitespace().next().unwrap_or_default();
    let numbers = |version: &str| version.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    let (path, tested) = (path.display(), tested.as_deref().unwrap_or_default());
    match numbers(version) {
        None => (Level::Fault, format!("{path} does not tell its version; run it to see why")),
        found if found < numbers(tested) => {
            (Level::Warning, format!("{version} is older than the tested {tested}; run `claude update`"))
        }
        Some(_) => (Level::Fine, format!("{version} at {path}")),
    }
}

fn check_window() -> (Level, String) {
    let has_driver = || {
        ["/usr/share", "/usr/local/share", "/etc", "/run/opengl-driver/share"]
            .iter()
            .any(|it| Path::new(it).join("vulkan/icd.d").read_dir().is_ok_and(|mut drivers| drivers.next().is_some()))
    };
    match super::window::why_no_window() {
        Some(reason) => (Level::Warning, format!("{reason}; every subcommand works without one")),
        None if cfg!(target_os = "linux") && !has_driver() => {
            (Level::Warning, "no Vulkan driver was found; on Debian, install mesa-vulkan-drivers".into())
        }
        None => (Level::Fine, "there is a display".into()),
    }
}

fn check_disk(hive: &Path) -> (Level, String) {
    let existing = hive.ancestors().find(|path| path.exists()).unwrap_or(hive);
    let free = rustix::fs::access(existing, rustix::fs::Access::WRITE_OK).and_then(|()| rustix::fs::statvfs(existing));
    match free.map(|disk| disk.f_bavail * disk.f_frsize / (1 << 20)) {
        Ok(mib @ ..100) => (Level::Fault, format!("only {mib} MiB are free at {}", existing.display())),
        Ok(mib) => (Level::Fine, format!("{:.1} GiB are free", mib as f64 / 1024.0)),
        Err(error) => (Level::Fault, format!("{} cannot be written: {error}", existing.display())),
    }
}
