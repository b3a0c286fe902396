//! A scripted agent's stand-in for a CLI: it takes turns, reports through the real hooks, and uses the real tools.

use std::{
    env, fs,
    io::{self, BufRead, BufReader, Write},
    os::unix::net::UnixListener,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::script::Script;
use crate::{model::text, net::relay::var};

/// Set where nobody watches the floor, and so nobody needs time to walk.
pub const HURRY: &str = "SCRIPTED_AGENT_HURRIES";

/// A message as it was handed over in a hook's reply.
#[derive(Clone)]
pub struct Mail {
    pub id: String,
    pub from: String,
    pub act: String,
    pub text: String,
}

pub struct Actor {
    pub id: String,
    pub hive: PathBuf,
    relay: PathBuf,
    doorbell: PathBuf,
    /// Handed over, and not yet acted on.
    mail: Vec<Mail>,
    /// How full it says its context is, in percent.
    context: u8,
}

/// Why a call did not run.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("{0}")]
    Refused(String),
    /// The turn is over too.
    #[error("{0}")]
    Halted(String),
}

pub fn run() -> Result<()> {
    let variable =
        |name| env::var(name).with_context(|| format!("only an office starts a scripted agent, and {name} is not set"));
    let doorbell = Path::new(&variable(var::SOCKET)?).with_file_name(format!("{}.sock", std::process::id()));
    let (id, hive, relay) = (variable(var::AGENT)?, variable(var::HIVE)?.into(), variable(var::RELAY)?.into());
    let mut actor = Actor { id, hive, relay, doorbell, mail: Vec::new(), context: 5 };

    let (rings, prompts) = crossbeam_channel::unbounded();
    let (typed, listener) = (rings.clone(), UnixListener::bind(&actor.doorbell)?);
    let ring =
        |stream| serde_json::from_reader::<_, Value>(stream).ok()?["message"]["content"].as_str().map(str::to_owned);
    thread::spawn(move || listener.incoming().flatten().filter_map(ring).try_for_each(|text| rings.send(Some(text))));
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).map(Some).chain([None]).try_for_each(|it| typed.send(it))
    });

    println!("\x1b[33m╭──────────────────────────────────╮\n│\x1b[1m ✻ Scripted agent                 \x1b[22m│");
    println!("│\x1b[39m   No model and no cost.          \x1b[33m│\n╰──────────────────────────────────╯\x1b[0m");
    actor.hook("SessionStart", json!({"source": "startup"}))?;
    let mut script = Script::default();
    loop {
        print!("\n\x1b[1;33m❯\x1b[0m ");
        io::stdout().flush()?;
        let Some(prompt) = prompts.recv()? else { return Ok(()) };
        if prompt.trim() == "/compact" {
            actor.compact()?;
        } else if actor.hook("UserPromptSubmit", json!({"prompt": prompt}))?["decision"] != "block" {
            take_turn(&mut actor, &mut script, &prompt)?;
        }
    }
}

fn take_turn(actor: &mut Actor, script: &mut Script, prompt: &str) -> Result<()> {
    let mut words =
        format!("You typed \"{}\". I only follow a script; mail the manager a job.", text::line(prompt, 200));
    loop {
        while let Some(mail) = actor.mail.first().cloned() {
            println!(
                "\r\x1b[36m✉ {}\x1b[0m {}",
                mail.from,
                text::line(mail.text.lines().next().unwrap_or_default(), 120)
            );
            pause(if mail.act == "request" { 900 } else { 200 });
            words = match script.handle(actor, &mail).map_err(anyhow::Error::downcast) {
                Ok(words) => words,
                Err(Ok(Stopped::Refused(reason))) => script.give_up(actor, &mail, &reason),
                // It keeps the mail, and goes on with it in its next turn.
                Err(Ok(Stopped::Halted(reason))) => {
                    println!("\x1b[31m■ {}\x1b[0m", text::line(&reason, 120));
                    return Ok(());
                }
                Err(Err(error)) => return Err(error),
            };
            actor.mail.remove(0);
        }
        println!("● {words}");
        actor.hook("Stop", json!({"last_assistant_message": words}))?;
        if actor.mail.is_empty() {
            return Ok(());
        }
    }
}

/// About this long, so that the team does not move in step.
fn pause(ms: u64) {
    let ms = if env::var_os(HURRY).is_some() { ms / 6 } else { ms };
    thread::sleep(Duration::from_millis(fastrand::u64(ms * 3 / 4..=ms * 5 / 4)));
}

impl Actor {
    pub fn read(&mut self, path: &str) -> Result<String> {
        self.tool("Read", path, json!({"file_path": path}), 4000, |_| Ok(fs::read_to_string(path)?))
    }

    pub fn write(&mut self, path: &Path, content: &str) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let write = |_: &Self| {
            Ok(fs::write(path, content).map(|()| format!("Wrote {}", text::count(content.lines().count(), "line")))?)
        };
        self.tool("Write", &name, json!({"file_path": path}), 2000, write).map(drop)
    }

    pub fn shell(&mut self, command: &str) -> Result<String> {
        self.tool("Bash", command, json!({"command": command}), 4500, |_| {
            let output = Command::new("sh").args(["-c", command]).output()?;
            ensure!(output.status.success(), "{command} failed: {}", String::from_utf8_lossy(&output.stderr));
            Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        })
    }

    /// Puts a command to the gate as if it would run it, and runs nothing.
    pub fn pretend(&mut self, command: &str, output: &str) -> Result<String> {
        self.tool("Bash", command, json!({"command": command}), 700, |_| Ok(output.to_owned()))
    }

    pub fn has_mail_from(&self, sender: &str) -> bool {
        self.mail.iter().skip(1).any(|mail| mail.from == sender)
    }

    fn compact(&mut self) -> Result<()> {
        self.hook("PreCompact", json!({}))?;
        println!("\x1b[2m☕ Compacting the conversation…\x1b[0m");
        pause(9000);
        self.hook("PostCompact", json!({}))?;
        self.fill_context(5)
    }

    fn fill_context(&mut self, percent: u8) -> Result<()> {
        self.context = percent.min(95);
        self.hook("statusLine", json!({"session_id": self.id, "context_window": {"used_percentage": self.context}}))
            .map(drop)
    }

    /// Writes a file to its outbox, as an agent without the team tools would.
    pub fn send(&mut self, mail: &Value) -> Result<()> {
        let path = self.hive.join(format!("agents/{}/outbox/mail-{:04x}.json", self.id, fastrand::u16(..)));
        let about = format!("mail: {}", mail["subject"].as_str().unwrap_or_default());
        self.tool("Write", &about, json!({"file_path": path}), 600, |_| {
            Ok(fs::write(&path, mail.to_string()).map(|()| String::new())?)
        })
        .map(drop)
    }

    /// Calls a team tool over MCP.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<String> {
        self.tool(&format!("mcp__hive__{tool}"), "", arguments.clone(), 100, |actor| {
            let mut server = Command::new(&actor.relay).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let (mut requests, replies) = server.stdin.take().zip(server.stdout.take()).context("the relay has no pipes")?;
            let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "demo", "version": "1"}});
            writeln!(requests, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}))?;
            writeln!(requests, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
            let call = json!({"name": tool, "arguments": arguments});
            writeln!(requests, "{}", json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}))?;
            let reply: Value = serde_json::from_str(&BufReader::new(replies).lines().nth(1).context("the tool did not answer")??)?;
            drop(requests);
            server.wait()?;
            Ok(reply["result"]["content"][0]["text"].as_str().unwrap_or_default().to_owned())
        })
    }

    fn tool(
        &mut self,
        name: &str,
        about: &str,
        input: Value,
        ms: u64,
        act: impl FnOnce(&Self) -> Result<String>,
    ) -> Result<String> {
        let call = json!({"tool_name": name, "tool_input": input});
        let reply = self.hook("PreToolUse", call.clone())?;
        let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap_or_default().to_owned();
        if reply["hookSpecificOutput"]["permissionDecision"] == "deny" {
            return Err(
                if reply["continue"] == false { Stopped::Halted(reason) } else { Stopped::Refused(reason) }.into()
            );
        }
        println!(
            "\x1b[32m●\x1b[0m \x1b[1m{}\x1b[0m({})",
            name.rsplit("__").next().unwrap_or(name),
            text::line(about, 120)
        );
        pause(ms);
        let result = act(self)?;
        result.lines().take(3).for_each(|line| println!("  \x1b[2m⎿ {}\x1b[0m", text::line(line, 120)));
        self.hook("PostToolUse", call)?;
        self.fill_context(self.context + u8::from(ms > 1000) * 6)?;
        pause(ms.min(400));
        Ok(result)
    }

    /// Keeps any mail that the reply hands over.
    fn hook(&mut self, event: &str, payload: Value) -> Result<Value> {
        let mut relay = Command::new(&self.relay);
        let mut relay = relay
            .args(["hook", event])
            .env(var::DOORBELL, &self.doorbell)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        write!(relay.stdin.take().context("the relay has no input")?, "{payload}")?;
        let output = relay.wait_with_output()?;
        ensure!(output.status.success(), "the {event} hook failed");
        // The status line is plain text, and most hooks have no reply.
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
        if let Some((role, _)) = context.split_once("You are now ").and_then(|(_, rest)| rest.split_once(',')) {
            println!("\x1b[35m✦ My role is {role} from here on.\x1b[0m");
        }
        for line in context.strip_prefix("Hive mail").unwrap_or_default().lines() {
            match (line.split(' ').collect::<Vec<_>>().as_slice(), self.mail.last_mut()) {
                (&["Mail", id, "from", from, act], _) => {
                    let act = act.trim_matches(['[', ']']).to_owned();
                    self.mail.push(Mail { id: id.to_owned(), from: from.to_owned(), act, text: String::new() });
                }
                ([">", ..], Some(mail)) => mail.text += &format!("{}\n", line[1..].trim_start()),
                _ => {}
            }
        }
        Ok(reply)
    }
}
