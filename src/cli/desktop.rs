//! Fitting into the user's shell and desktop: `completions`, `desktop` and `--last`.

use std::{fs, io::Write};

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use etcetera::BaseStrategy;

use super::{
    Place,
    args::{Cli, Demo},
    demo,
    output::say,
    site::Site,
    window::{self, Subject},
};
use crate::hive::locate;

const ENTRY: &str = include_str!("../../assets/hivefloor.desktop");
const LOGO: &[u8] = include_bytes!("../../assets/sprites/logo.png");

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hivefloor", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

pub fn add_to_menu() -> Result<()> {
    ensure!(cfg!(feature = "gui"), "this build has no window");
    ensure!(cfg!(not(target_os = "macos")), "macOS has no such menu; run `hivefloor` in a terminal");
    let (data, program) = (etcetera::choose_base_strategy()?.data_dir(), std::env::current_exe()?);
    // A desktop's own PATH seldom has the folders of Cargo and of the agents' CLIs.
    let words = [
        format!("PATH={}", std::env::var("PATH")?),
        program.to_str().context("this program's path is not UTF-8")?.to_owned(),
    ];
    ensure!(!words.concat().contains(char::is_control), "PATH or this program's path has a control character");
    let entry = ENTRY.replace("Exec=hivefloor", &format!("Exec=env {}", words.map(|word| quoted(&word)).join(" ")));
    for (path, content) in
        [("applications/hivefloor.desktop", entry.as_bytes()), ("icons/hicolor/128x128/apps/hivefloor.png", LOGO)]
    {
        let path = data.join(path);
        let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, content));
        written.with_context(|| path.display().to_string())?;
        say!("Wrote {}", path.display());
    }
    Ok(())
}

/// An `Exec` line is unescaped twice: as a value, and then as a command.
fn quoted(path: &str) -> String {
    let escape = |c| match c {
        '"' | '`' | '$' => format!(r"\\{c}"),
        '\\' => r"\\\\".to_owned(),
        '%' => "%%".to_owned(),
        _ => c.to_string(),
    };
    format!("\"{}\"", path.chars().map(escape).collect::<String>())
}

/// A menu starts a program in the home folder, which is nobody's project.
pub fn open_last(stats: bool) -> Result<()> {
    match locate::last_used()? {
        Some((project, layout)) => {
            window::show(Site::Here(Place { project, layout }), Subject::Office { until: None, starts: true }, stats)
        }
        None => demo::run(None, &Demo { agents: Demo::AGENTS, seconds: None, headless: false }, stats),
    }
}
