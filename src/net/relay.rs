//! What agent CLIs run: `hook EVENT` and `mcp`. Both only carry bytes to the office and back.
//!
//! This file uses nothing but `std`, because `build.rs` also compiles it into a small program that starts many times
//! faster than one that links the window.

use std::{
    env,
    io::{self, Read, Write},
    net::Shutdown,
    os::unix::{net::UnixStream, process::CommandExt},
    process::{Command, ExitCode, Stdio},
    thread,
    time::Duration,
};

/// The variables that the office gives each agent.
pub mod var {
    pub const HIVE: &str = "HIVEFLOOR_HIVE";
    pub const AGENT: &str = "HIVEFLOOR_AGENT";
    pub const AGENT_DIR: &str = "HIVEFLOOR_AGENT_DIR";
    pub const BRIEFING: &str = "HIVEFLOOR_BRIEFING";
    pub const SOCKET: &str = "HIVEFLOOR_SOCKET";
    /// Names one run of one agent, so that a process left from an earlier run is not taken for it.
    pub const RUN: &str = "HIVEFLOOR_RUN";
    pub const BIN: &str = "HIVEFLOOR_BIN";
    pub const RELAY: &str = "HIVEFLOOR_RELAY";
    /// Set by Claude Code for its hooks: where it can be woken.
    pub const DOORBELL: &str = "CLAUDE_CODE_MESSAGING_SOCKET";
}

/// The first byte of the office's answer to a hook.
pub const ACCEPTED: u8 = b'+';
pub const REFUSED: u8 = b'-';

/// An office that is frozen must not freeze its agents for good.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn main() -> ExitCode {
    let args: Vec<_> = env::args().skip(1).collect();
    let outcome = match args.as_slice() {
        [verb, event] if verb == "hook" => hook(event),
        [verb] if verb == "mcp" => mcp(),
        _ => Err("usage: hook EVENT | mcp".to_owned()),
    };
    // Never 2, which tells Claude Code to block and to pass the message to the model.
    outcome.map_or_else(
        |problem| {
            eprintln!("hivefloor: {problem}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// With no verdict, a tool must not run. The turn ends too, or the model would pay to try again.
const FAIL_CLOSED: &str = r#"{"continue":false,"stopReason":"The Hivefloor office cannot be reached.","hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"The office cannot be reached, so no tool runs."}}"#;
const LOST: &str = "the office cannot be reached";

pub fn hook(event: &str) -> Result<(), String> {
    match exchange(event) {
        Err(problem) if problem.starts_with(LOST) && event.eq_ignore_ascii_case("PreToolUse") => {
            eprintln!("hivefloor: {problem}");
            io::stdout().write_all(FAIL_CLOSED.as_bytes()).map_err(|error| error.to_string())
        }
        outcome => outcome,
    }
}

fn exchange(event: &str) -> Result<(), String> {
    let mut office = connect(&["hook", event, &env::var(var::DOORBELL).unwrap_or_default()])?;
    let mut answer = Vec::new();
    let mut talk = || {
        office.set_read_timeout(Some(PATIENCE))?;
        office.set_write_timeout(Some(PATIENCE))?;
        // An office that refuses the payload stops reading it, and its answer says why.
        let sent = io::copy(&mut io::stdin().lock(), &mut office).and_then(|_| office.shutdown(Shutdown::Write));
        office.read_to_end(&mut answer).and(sent)
    };
    let outcome = talk();
    // While a call waits for the human, the office sends spaces.
    match answer.trim_ascii_start().split_first() {
        Some((&ACCEPTED, reply)) => io::stdout().write_all(reply).map_err(|error| error.to_string()),
        Some((_, reason)) => Err(String::from_utf8_lossy(reason).into_owned()),
        None => Err(lost(outcome.err().unwrap_or(io::ErrorKind::UnexpectedEof.into()))),
    }
}

pub fn mcp() -> Result<(), String> {
    let mut office = connect(&["mcp"])?;
    let mut requests = office.try_clone().map_err(|error| error.to_string())?;
    thread::spawn(move || pump(&mut io::stdin(), &mut requests).and(requests.shutdown(Shutdown::Write)));
    pump(&mut office, &mut io::stdout()).map_err(|error| format!("the team tools lost the office: {error}"))
}

/// `io::copy` may splice, which can hold a pipe's lock while it waits and so stall the other side.
fn pump(from: &mut impl Read, to: &mut impl Write) -> io::Result<()> {
    let mut buffer = [0; 8192];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            count => to.write_all(&buffer[..count]).and_then(|()| to.flush())?,
        }
    }
}

/// The line that opens every connection: the caller's run, if it has one, and then what it wants.
pub fn greeting(words: &[&str]) -> String {
    let run = env::var(var::RUN).unwrap_or_default();
    let fields: Vec<_> = [&*run].iter().chain(words).map(|word| word.replace(['\t', '\n'], " ")).collect();
    fields.join("\t") + "\n"
}

fn connect(words: &[&str]) -> Result<UnixStream, String> {
    let Some(socket) = env::var_os(var::SOCKET) else {
        return Err(format!("`{}` is for agents that an office started, and {} is not set", words[0], var::SOCKET));
    };
    let greeted = UnixStream::connect(socket).and_then(|mut it| it.write_all(greeting(words).as_bytes()).map(|()| it));
    greeted.map_err(lost)
}

/// Has the office started again if it crashed. The new one ends this agent and resumes it, so nothing is waited for.
fn lost(error: io::Error) -> String {
    if let Some(program) = env::var_os(var::BIN) {
        let mut command = Command::new(program);
        command.arg("revive").env_remove(var::RUN).process_group(0);
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
    format!("{LOST}: {error}")
}
