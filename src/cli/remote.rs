//! `--host`: this side runs a subcommand there, and that side carries links.

use std::{
    collections::HashSet,
    io::{self, BufRead, IsTerminal, Write},
    process::ExitCode,
    thread,
};

use anyhow::{Context, Result, anyhow};

use super::{Place, site::Site};
use crate::{
    agents::launch::own_environment,
    model::{Command, Request, Update},
    net::remote::{End, Remote, hello},
};

/// This process's own arguments, less `--host`.
pub fn run(remote: &Remote) -> Result<ExitCode> {
    let mut args = std::env::args_os()
        .skip(1)
        .map(|it| it.into_string())
        .collect::<Result<Vec<_>, _>>()
        .map_err(|it| anyhow!("{it:?} is not UTF-8"))?;
    // The last, since one before it would be the text of some other flag.
    let is_ours = |(index, arg): &(usize, &String)| {
        arg.starts_with("--host=")
            || (*arg == "--host" && args.get(index + 1).is_some_and(|it| it.trim().starts_with(&remote.host)))
    };
    let found = args
        .iter()
        .take_while(|it| *it != "--")
        .enumerate()
        .filter(is_ours)
        .last()
        .map(|(index, arg)| index..index + 1 + usize::from(arg == "--host"));
    args.drain(found.unwrap_or_default());
    let remote = Remote { hive: None, ..remote.clone() };
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let status = remote
        .command(args.iter().map(String::as_str), has_terminal)
        .map_err(anyhow::Error::msg)?
        .status()
        .context("ssh cannot be run")?;
    remote
        .explain(status.code())
        .map_or(Ok(ExitCode::from(status.code().unwrap_or(1) as u8)), |problem| Err(anyhow!(problem)))
}

pub fn bridge(place: Place, end: End) -> Result<()> {
    let site = Site::Here(place);
    let link = if end == End::Archive { site.archive() } else { site.link(end == End::Start)? };
    writeln!(io::stdout(), "{}", hello())?;
    let updates = link.updates.clone();
    thread::spawn(move || {
        for mut request in
            io::stdin().lock().lines().map_while(|line| serde_json::from_str::<Request>(&line.ok()?).ok())
        {
            // The variables of the machine with the window mean nothing here, and are never sent.
            if let Command::Hire { env, .. } | Command::Rehire { env, .. } | Command::Restart { env, .. } =
                &mut request.command
            {
                *env = own_environment();
            }
            link.pass_on(request);
        }
    });
    for first in &updates {
        let waiting: Vec<_> = [first].into_iter().chain(updates.try_iter().take(updates.len())).collect();
        // A slow connection gets fewer frames of a terminal, and not older ones.
        let mut shown = HashSet::new();
        let is_current =
            |update: &&Update| if let Update::Frame(it) = update { shown.insert(it.agent.clone()) } else { true };
        let current: Vec<_> = waiting.iter().rev().filter(is_current).collect();
        for update in current.into_iter().rev() {
            writeln!(io::stdout(), "{}", serde_json::to_string(update)?)?;
        }
    }
    Ok(())
}
