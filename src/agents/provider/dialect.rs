//! Translates between a CLI's hooks and Claude Code's format, which the rest of the office speaks.

use std::{collections::BTreeMap, path::Path};

use minijinja::{context, value::Serde};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Cli,
    setup::{TEMPLATES, render},
};
use crate::agents::hook::{Hook, HookEvent, Reply};

/// Marks an event in the relay's arguments as a CLI's own. The relay then makes up no reply in Claude Code's format.
const OWN: &str = "on:";
/// Most CLIs run the tool when its hook times out, so one that may wait for the human never does.
const A_WEEK: u32 = 604_800;
const PATCH_HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Event {
    on: String,
    is: Option<String>,
    when: Option<String>,
    #[serde(default)]
    set: BTreeMap<String, String>,
    seconds: Option<u32>,
}

/// Each is Claude Code's if it is left out.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Replies {
    allow: Option<String>,
    deny: Option<String>,
    context: Option<String>,
    r#continue: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Subscription {
    name: String,
    /// For a shell.
    command: String,
    seconds: u32,
    gates: bool,
    waits: bool,
}

impl Event {
    pub(super) fn meaning(&self) -> Result<HookEvent, String> {
        self.is.as_ref().unwrap_or(&self.on).parse()
    }
}

/// Whether a provider's condition holds of a payload or a line.
pub fn holds(condition: Option<&str>, facts: &Value) -> Result<bool, String> {
    let test = |condition| {
        TEMPLATES.compile_expression_owned(String::from(condition))?.eval(Serde(facts)).map(|it| it.is_true())
    };
    condition.map_or(Ok(true), test).map_err(|error: minijinja::Error| error.to_string())
}

impl Cli {
    pub(super) fn subscriptions(&self, relay: &Path) -> Vec<Subscription> {
        let own = self.events.iter().filter_map(|it| Some((it.on.as_str(), it.meaning().ok()?, it.seconds)));
        let usual = HookEvent::ALL.iter().filter(|it| self.events.is_empty() && **it != HookEvent::StatusLine);
        let mut all: Vec<_> = own.chain(usual.map(|it| (it.word(), *it, None))).collect();
        all.dedup_by_key(|(name, ..)| *name);
        let subscribe = |(name, meaning, seconds): (&str, _, Option<u32>)| {
            let (gates, word) = (meaning == HookEvent::PreTool, format!("{OWN}{name}"));
            let command = shlex::try_join([&*relay.to_string_lossy(), "hook", &word]).unwrap_or_default();
            let waits = gates || meaning == HookEvent::PermissionRequest;
            // The terminal hangs up when the office dies or the CLI's launcher ends, and the shell must still refuse.
            let command =
                if gates { format!("trap : HUP; {command}{}", crate::agents::hook::OR_REFUSE) } else { command };
            Subscription {
                name: name.to_owned(),
                command,
                seconds: seconds.unwrap_or(if waits { A_WEEK } else { 60 }),
                gates,
                waits,
            }
        };
        all.into_iter().map(subscribe).collect()
    }

    /// Nothing, for an event that the office has no use for.
    pub fn hear(&self, event: &str, bytes: &[u8]) -> Result<Option<Hook>, String> {
        let hook = match event.strip_prefix(OWN) {
            None => Hook::parse(event, bytes)?,
            Some(native) => self.translate(native, bytes)?,
        };
        Ok(hook.map(|hook| self.name_tool(hook)))
    }

    fn translate(&self, native: &str, bytes: &[u8]) -> Result<Option<Hook>, String> {
        let said: Value = serde_json::from_slice(bytes)
            .map_err(|error| format!("the {native} hook's payload is malformed: {error}"))?;
        for event in self.events.iter().filter(|it| it.on == native && said.is_object()) {
            if holds(event.when.as_deref(), &said)? {
                let (mut payload, meaning) = (said.clone(), event.meaning()?.word());
                payload["hook_event_name"] = meaning.into();
                event
                    .set
                    .iter()
                    .try_for_each(|(key, value)| render(value, &said).map(|value| payload[key] = value.into()))?;
                return Hook::parse(meaning, payload.to_string().as_bytes());
            }
        }
        if said.is_object() { Ok(None) } else { Err(format!("the {native} hook's payload is no object")) }
    }

    fn name_tool(&self, mut hook: Hook) -> Hook {
        let team_tool = self
            .team_tools
            .as_ref()
            .and_then(|prefix| Some(format!("mcp__hive__{}", hook.tool().strip_prefix(prefix)?)));
        hook.payload.tool_name = self.tools.get(hook.tool()).cloned().or(team_tool).or(hook.payload.tool_name);
        let (input, cwd) = (&mut hook.payload.tool_input, &mut hook.payload.cwd);
        if let Some(folder) =
            self.shell_folder.as_ref().and_then(|key| input[key].as_str()).filter(|_| input["command"].is_string())
        {
            *cwd = cwd.as_ref().map(|cwd| cwd.join(folder));
        }
        if let Some(path) = ["filePath", "absolute_path"].iter().find_map(|key| input.get(key)).cloned() {
            input["file_path"] = path;
        }
        // Whatever a CLI calls the tool, a patch changes each file that it names.
        let is_patch = matches!(hook.payload.tool_name.as_deref(), Some("Patch" | "Edit"))
            && input.get("file_path").or(input.get("path")).is_none();
        let named = |line: &str| {
            PATCH_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)).map(|it| it.trim().to_owned())
        };
        if is_patch {
            let texts =
                input.as_object().into_iter().flat_map(|it| it.values()).chain([&*input]).filter_map(Value::as_str);
            let files: Vec<_> = texts.flat_map(str::lines).filter_map(named).collect();
            (*input, hook.payload.tool_name) =
                (json!({"file_path": files.first(), "file_paths": files, "patch": input}), Some("Edit".to_owned()));
        }
        hook
    }

    pub fn say(&self, reply: Reply, event: HookEvent) -> String {
        let Replies { allow, deny, context, r#continue } = &self.replies;
        let reply = match reply {
            Reply::Halt(reason) if !self.halts => Reply::Deny(format!("Hivefloor halted this agent: {reason}.")),
            reply => reply,
        };
        let (template, text) = match (&reply, event) {
            (Reply::Allow, HookEvent::PreTool) => (allow, ""),
            (Reply::Deny(text), HookEvent::PreTool) => (deny, text.as_str()),
            (Reply::Context { text, .. }, HookEvent::Stop) => (r#continue, text.as_str()),
            (Reply::Context { text, .. }, _) => (context, text.as_str()),
            _ => (&None, ""),
        };
        let native = self.events.iter().find(|it| it.meaning() == Ok(event)).map_or(event.word(), |it| &it.on);
        template
            .as_ref()
            .and_then(|it| render(it, context! { text }).ok())
            .unwrap_or_else(|| reply.render(event, native))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::provider::Clis;

    #[test]
    fn each_clis_tools_become_what_the_gate_knows() {
        let clis = Clis::load(Path::new("/none"), "claude");
        let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n+*** Add File: not\n  *** Delete File: c\n*** End Patch";
        for (cli, event, tool, input, wanted) in [
            ("codex", "on:PreToolUse", "apply_patch", json!({"command": patch}), r#"Edit ["a","../b","c"] /p"#),
            ("copilot", "on:PreToolUse", "Edit", json!(patch), r#"Edit ["a","../b","c"] /p"#),
            ("opencode", "PreToolUse", "write", json!({"filePath": "/x"}), r#"Write "/x" /p"#),
            ("opencode", "PreToolUse", "bash", json!({"command": "ls", "workdir": "/etc"}), "Bash null /etc"),
            ("gemini", "on:BeforeTool", "mcp_hive_recall", json!({}), "mcp__hive__recall null /p"),
        ] {
            let payload = json!({"tool_name": tool, "tool_input": input, "cwd": "/p"}).to_string();
            let hook = clis.get(&cli.parse().unwrap()).unwrap().hear(event, payload.as_bytes()).unwrap().unwrap();
            let files = hook.payload.tool_input.get("file_paths").unwrap_or(&hook.payload.tool_input["file_path"]);
            assert_eq!(format!("{} {files} {}", hook.tool(), hook.payload.cwd.as_ref().unwrap().display()), wanted);
        }
    }
}
