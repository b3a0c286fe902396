//! What is particular to Claude Code. Everything is given on its command line, so no settings file of the user's changes.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::UnixStream};

use super::{hook::HookEvent, launch::Launch};
use crate::model::Agent;

pub const TESTED_VERSION: &str = "2.1.358";
pub const INSTALL_HINT: &str =
    "install Claude Code (npm install -g @anthropic-ai/claude-code), or set `claude` in hivefloor.toml";

/// What it prints before it exits, when the session to resume has no transcript.
pub const NO_SUCH_SESSION: &str = "No conversation found";

/// How many Stop continuations in a row the CLI honours. One more would be dropped without a word.
pub const CONTINUATION_CAP: u32 = 8;

pub struct Setup<'a> {
    pub agent: &'a Agent,
    /// A folder of the agent's own, outside the hive.
    pub config_dir: &'a Path,
    pub relay: &'a Path,
    pub briefing: &'a str,
    pub permission_mode: &'a str,
    /// Folders that it may read, and files or folders that it may change, without asking.
    pub readable: &'a Path,
    pub writable: Vec<PathBuf>,
    /// The session to go on with.
    pub resume: Option<&'a str>,
}

/// Writes the agent's own configuration, and adds the flags that name it.
pub fn configure(launch: &mut Launch, setup: &Setup) -> io::Result<()> {
    fs::create_dir_all(setup.config_dir)?;
    let server = json!({"type": "stdio", "command": setup.relay, "args": ["mcp"], "alwaysLoad": true});
    for (flag, name, content) in [
        ("--mcp-config", "mcp.json", json!({"mcpServers": {"hive": server}}).to_string()),
        ("--settings", "settings.json", settings(setup).to_string()),
        ("--append-system-prompt-file", "briefing.md", setup.briefing.to_owned()),
    ] {
        fs::write(setup.config_dir.join(name), content)?;
        launch.flag(flag, setup.config_dir.join(name));
    }
    // Left out, the mode would be `auto`.
    launch.flag("--permission-mode", setup.permission_mode);
    launch.flag("--name", &setup.agent.name);
    if let Some(model) = &setup.agent.model {
        launch.args.push(format!("--model={model}").into());
    }
    if let Some(session) = setup.resume {
        launch.args.push(format!("--resume={session}").into());
        // Otherwise a resumed session keeps the briefing of its first start.
        launch.flag("--system-prompt-snapshot", "off");
    }
    launch.set("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", CONTINUATION_CAP.to_string());
    Ok(())
}

fn settings(setup: &Setup) -> Value {
    let hook = |event: &HookEvent| {
        let mut relay = json!({"type": "command", "command": setup.relay, "args": ["hook", event.word()]});
        if matches!(event, HookEvent::PreTool | HookEvent::PermissionRequest) {
            // The office decides how long a call waits for the human.
            relay["timeout"] = 604_800.into();
        }
        if *event == HookEvent::PreTool {
            // Otherwise a relay that is missing or killed lets the call run.
            relay["onFailure"] = "block".into();
        }
        (event.word().to_owned(), json!([{"hooks": [relay]}]))
    };
    let mut allow = vec!["mcp__hive".to_owned(), rule("Read", setup.readable)];
    allow.extend(setup.writable.iter().map(|path| rule("Edit", path)));
    json!({
        // Said outright, because a project's `true` would otherwise switch these hooks off.
        "disableAllHooks": false,
        "hooks": HookEvent::ALL.iter().filter(|event| **event != HookEvent::StatusLine).map(hook).collect::<serde_json::Map<_, _>>(),
        "permissions": {"allow": allow},
        "statusLine": {"type": "command", "command": "\"$HIVEFLOOR_RELAY\" hook statusLine"},
    })
}

/// A permission rule is a gitignore pattern, in which `//` starts an absolute path.
fn rule(tool: &str, path: &Path) -> String {
    let escape = |c| ['\\', '*', '?', '[', ']', '(', ')'].contains(&c).then_some('\\').into_iter().chain([c]);
    let pattern: String = path.to_string_lossy().chars().flat_map(escape).collect();
    format!("{tool}(/{pattern}{})", if path.is_dir() { "/**" } else { "" })
}

/// Starts a turn through the session's inbox socket, which leaves drafts and dialogs alone. There is no
/// acknowledgement: the receipt is the UserPromptSubmit hook.
pub async fn ring(socket: &Path, text: &str) -> io::Result<()> {
    let line = format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": text}}));
    let mut stream = UnixStream::connect(socket).await?;
    stream.write_all(line.as_bytes()).await?;
    stream.shutdown().await
}
