//! `doctor`: finds set-up faults, and changes nothing.

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;

use super::{
    Place,
    args::Format,
    connection::Connection,
    output::{print_json, print_with_output},
};
use crate::{
    agents::{awake, launch, notify, provider::Cli},
    guard::{Policy, Prices},
    hive::{Hive, Stored, disk, locate},
    model::{Status, text, word_enum},
    runtime,
};

/// The first with `add --sparse`.
const OLDEST_GIT: &str = "2.34";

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
    let clis = super::providers::load(place);
    clis.problems.iter().for_each(|problem| add("providers", (Level::Fault, problem.clone())));
    let team = crate::hive::log::read(&place.layout).unwrap_or_default().members;
    let is_unused = !team.is_empty() && team.iter().all(|it| it.agent.provider != Default::default());
    if let Ok((level, detail)) = clis.get(&"claude".parse().map_err(anyhow::Error::msg)?).map(|cli| check_claude(cli)) {
        add("claude", (if is_unused && level == Level::Fault { Level::Warning } else { level }, detail));
    }
    add("git", check_git(&place.project));
    add("window", check_window());
    for (check, tool, purpose) in [
        ("sleep", awake::INHIBITOR[0], "keeps the machine awake while agents work"),
        ("notify", notify::TOOL[0], "tells you when something waits for you"),
        ("video", "ffmpeg", "writes MP4 and WebM timelapses"),
    ] {
        let found = which::which(tool).map(|_| (Level::Fine, format!("{tool} {purpose}")));
        add(check, found.unwrap_or_else(|_| (Level::Warning, format!("{tool} is missing; it {purpose}"))));
    }
    let settings = Hive::read_settings(&place.layout).unwrap_or_default();
    for (name, script) in [("setup", &settings.setup), ("check", &settings.check)] {
        check_script(script, &place.project).into_iter().for_each(|finding| add(name, finding));
    }
    add("disk", check_disk(place.layout.root(), settings.min_free_mib));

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
            print_with_output(&format!("{level:<5} {check:<7} {detail}"))?;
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
            format!("\"{program}\" was not found; install Claude Code ({install}), or run `hivefloor set claude PATH`"),
        );
    };
    let ask = |args: &[&str]| {
        let output = Command::new(&path).args(args).env_clear().envs(launch::own_environment().0).output();
        output.map_or_default(|output| String::from_utf8_lossy_owned(output.stdout))
    };
    let printed = ask(&["--version"]);
    let version = printed.split_whitespace().next().unwrap_or_default();
    let (path, tested) = (path.display(), tested.as_deref().unwrap_or_default());
    match numbers(version) {
        None => (Level::Fault, format!("{path} does not tell its version; run it to see why")),
        found if found < numbers(tested) => {
            (Level::Warning, format!("{version} is older than the tested {tested}; run `claude update`"))
        }
        Some(_) if serde_json::from_str::<Value>(&ask(&["auth", "status"])).is_ok_and(|it| it["loggedIn"] == false) => {
            (Level::Fault, format!("{path} is not logged in; run `claude` once"))
        }
        Some(_) => (Level::Fine, format!("{version} at {path}")),
    }
}

fn numbers(version: &str) -> Option<Vec<u32>> {
    version.split('.').take(3).map(|part| part.parse().ok()).collect()
}

fn check_git(project: &Path) -> (Level, String) {
    let git = |args: &[&str]| {
        let output = Command::new("git").args(args).current_dir(project).output().map_err(|error| error.to_string())?;
        let [printed, said] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).trim().to_owned());
        if output.status.success() { Ok(printed) } else { Err(said) }
    };
    let (is_checkout, folder) = (locate::checkout_of(project).is_some(), project.display());
    let version = git(&["--version"]).map(|it| it.split(' ').nth(2).unwrap_or_default().to_owned());
    match version {
        Err(problem) => (
            if is_checkout { Level::Fault } else { Level::Warning },
            format!("git does not run ({problem}); worktrees and the demo need {OLDEST_GIT} or later"),
        ),
        Ok(version) if numbers(&version) < numbers(OLDEST_GIT) => {
            (Level::Fault, format!("{version} is too old; worktrees and the demo need {OLDEST_GIT} or later"))
        }
        Ok(_) if is_checkout && let Err(problem) = git(&["rev-parse", "--git-dir"]) => {
            (Level::Fault, format!("git refuses {folder}:\n{problem}"))
        }
        Ok(_) if !locate::can_have_worktree(project) => {
            (Level::Warning, format!("{folder} is no repository with a commit, so agents would edit it directly"))
        }
        Ok(_)
            if git(&["config", "--type=bool", "commit.gpgsign"]).is_ok_and(|it| it == "true")
                && let Some(signer) =
                    Some(signer(&|key| git(&["config", key]).ok())).filter(|it| which::which(it).is_err()) =>
        {
            (Level::Fault, format!("commit.gpgsign is on and {signer} is missing, so no work can be committed"))
        }
        Ok(_) if git(&["var", "GIT_COMMITTER_IDENT"]).is_err() => {
            (Level::Warning, "user.name or user.email is not set, so commits will be by \"Hivefloor\"".to_owned())
        }
        Ok(version) => (Level::Fine, format!("{version}; each worker gets a worktree of {folder}")),
    }
}

/// The program that git signs with.
fn signer(config: &dyn Fn(&str) -> Option<String>) -> String {
    let (key, usual) = match config("gpg.format").as_deref() {
        Some("ssh") => (config("gpg.ssh.program"), "ssh-keygen"),
        Some("x509") => (config("gpg.x509.program"), "gpgsm"),
        _ => (config("gpg.openpgp.program").or_else(|| config("gpg.program")), "gpg"),
    };
    key.unwrap_or(usual.to_owned())
}

/// Only its first word is looked at, since running it could take long or change something.
fn check_script(script: &str, project: &Path) -> Option<(Level, String)> {
    let program = shlex::split(script)?.into_iter().find(|word| !word.contains('='))?;
    let mut shell = Command::new("/bin/sh");
    let is_known =
        shell.args(["-c", r#"command -v "$0""#, &program]).current_dir(project).output().ok()?.status.success();
    Some(match is_known || program.contains(['(', '$', '~']) {
        true => (Level::Fine, script.to_owned()),
        false => (Level::Warning, format!("{program} was not found, so `{script}` will most likely fail")),
    })
}

fn check_window() -> (Level, String) {
    match super::window::why_no_window() {
        #[cfg(feature = "gui")]
        None => crate::ui::probe().map_or_else(|it| (Level::Fault, it), |it| (Level::Fine, format!("drawn by {it}"))),
        reason => (Level::Warning, format!("{}; the subcommands work without one", reason.unwrap_or_default())),
    }
}

fn check_disk(hive: &Path, least: u64) -> (Level, String) {
    let existing = hive.ancestors().find(|path| path.exists()).unwrap_or(hive);
    let folder = existing.display();
    // The office runs the hooks' relay from beside the hive.
    #[cfg(target_os = "linux")]
    if rustix::fs::statvfs(existing).is_ok_and(|disk| disk.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC)) {
        return (Level::Fault, format!("{folder} is mounted noexec, so no hook can run; choose another with --hive"));
    }
    let writable = rustix::fs::access(existing, rustix::fs::Access::WRITE_OK).map_err(std::io::Error::from);
    match writable.and_then(|()| disk::free_mib(existing)) {
        Ok(_) if let Some(lack) = disk::lack(existing, least) => (Level::Fault, lack),
        Ok(mib) => (Level::Fine, format!("{:.1} GiB are free", mib as f64 / 1024.0)),
        Err(error) => (Level::Fault, format!("{folder} cannot be written: {error}")),
    }
}
