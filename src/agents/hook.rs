//! Hook payloads and replies, in Claude Code's format. Custom agents use the same.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::model::{Activity, CallHash, MessageId, text, word_enum};

/// Ends the shell command of a gate's hook. A relay that is missing, killed or unanswered then lets nothing run.
pub const OR_REFUSE: &str = " || exit 2";

word_enum! {
    /// The events that the office asks for.
    HookEvent, "a hook event" {
        SessionStart = "SessionStart",
        SessionEnd = "SessionEnd",
        Prompt = "UserPromptSubmit",
        PreTool = "PreToolUse",
        PermissionRequest = "PermissionRequest",
        PostTool = "PostToolUse",
        ToolFailure = "PostToolUseFailure",
        ToolBatch = "PostToolBatch",
        Elicitation = "Elicitation",
        ElicitationResult = "ElicitationResult",
        Notification = "Notification",
        Stop = "Stop",
        StopFailure = "StopFailure",
        Interrupt = "Interrupt",
        SubagentStart = "SubagentStart",
        SubagentStop = "SubagentStop",
        PreCompact = "PreCompact",
        PostCompact = "PostCompact",
        /// No hook to Claude Code, but its status line: the one place where it tells its own cost as it goes.
        StatusLine = "statusLine",
    }
}

#[derive(Debug)]
pub struct Hook {
    pub event: HookEvent,
    pub payload: Payload,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    hook_event_name: Option<String>,
    pub session_id: Option<String>,
    /// Set when a subagent caused the event.
    pub agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    pub model: Value,
    pub cost: Value,
    pub context_window: Value,
    pub rate_limits: Value,
    pub source: Option<String>,
    pub prompt: Option<String>,
    pub tool_name: Option<String>,
    pub tool_input: Value,
    pub notification_type: Option<String>,
    pub message: Option<String>,
    pub error: Option<String>,
    pub stop_hook_active: bool,
    pub last_assistant_message: Option<String>,
    pub background_tasks: Option<Vec<BackgroundTask>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct BackgroundTask {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
}

impl Hook {
    /// Nothing, for an event that the payload vouches for and that the office has no use for.
    pub fn parse(event: &str, bytes: &[u8]) -> Result<Option<Self>, String> {
        let malformed = |cause: String| format!("the {} hook's payload is malformed: {cause}", text::line(event, 40));
        // A struct would also be read from a list.
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Err(malformed("standard input must hold one JSON object".to_owned()));
        }
        let payload: Payload = serde_json::from_slice(bytes).map_err(|error| malformed(error.to_string()))?;
        match (event.parse(), payload.hook_event_name.as_deref()) {
            (_, Some(named)) if !named.eq_ignore_ascii_case(event) => {
                Err(malformed(format!("it says that it is {}", text::line(named, 40))))
            }
            (Ok(event), _) => Ok(Some(Self { event, payload })),
            (Err(_), Some(_)) => Ok(None),
            (Err(unknown), None) => Err(unknown),
        }
    }

    pub fn is_from_subagent(&self) -> bool {
        self.payload.agent_id.is_some()
    }

    pub fn tool(&self) -> &str {
        self.payload.tool_name.as_deref().unwrap_or_default()
    }

    pub fn activity(&self) -> Activity {
        match self.tool() {
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Activity::Editing,
            "Read" | "Grep" | "Glob" | "LS" | "LSP" => Activity::Reading,
            "Bash" | "BashOutput" | "PowerShell" | "Monitor" => Activity::Shell,
            "WebFetch" | "WebSearch" => Activity::Web,
            "Agent" | "Task" | "Workflow" => Activity::Delegating,
            tool if tool.starts_with("mcp__") => Activity::Mcp,
            _ => Activity::Thinking,
        }
    }

    pub fn has_input(&self) -> bool {
        self.payload.tool_input.as_object().is_some_and(|input| !input.is_empty())
    }

    /// Of all that decides what the call does. A shell command's description is reworded at each try, and does not.
    pub fn hash(&self) -> CallHash {
        let input = &self.payload.tool_input;
        let input = input.get("command").filter(|_| self.activity() == Activity::Shell).unwrap_or(input);
        let call =
            serde_json::to_vec(&(self.tool(), input, self.payload.cwd.as_ref().map(|cwd| cwd.to_string_lossy())));
        CallHash(xxhash_rust::xxh3::xxh3_64_with_seed(&call.unwrap_or_default(), self.leaves_sandbox().into()))
    }

    pub fn leaves_sandbox(&self) -> bool {
        self.payload.tool_input["dangerouslyDisableSandbox"] == true
    }

    /// The call as the human must see it to judge it.
    pub fn in_full(&self) -> String {
        let input = &self.payload.tool_input;
        match (input["command"].as_str().filter(|_| self.activity() == Activity::Shell), input["questions"].as_array())
        {
            (Some(command), _) => command.to_owned(),
            (_, Some(questions)) if self.tool() == "AskUserQuestion" => {
                let labels = |it: &Value| {
                    text::list(it["options"].as_array().into_iter().flatten().filter_map(|it| it["label"].as_str()))
                };
                questions
                    .iter()
                    .map(|it| format!("{} ({})\n", it["question"].as_str().unwrap_or_default(), labels(it)))
                    .collect()
            }
            _ if let Some(fields) = input.as_object() => {
                // Shortest first, so that a file's content cannot push its path out of sight.
                let mut fields: Vec<_> = fields.clone().into_iter().collect();
                fields.sort_by_cached_key(|(key, value)| key.len() + value.to_string().len());
                format!("{} {}", self.tool(), Value::from_iter(fields))
            }
            _ => format!("{} {input}", self.tool()),
        }
    }

    /// The call in a few words: `Bash: cargo test`.
    pub fn call(&self) -> String {
        let field = |key| self.payload.tool_input.get(key).and_then(Value::as_str);
        let file = field("file_path").and_then(|path| path.rsplit('/').next());
        let about = file.or_else(|| ["command", "pattern", "url", "query", "description"].into_iter().find_map(field));
        let tool = self.tool().rsplit("__").next().unwrap_or_default();
        text::line(&about.map_or(tool.to_owned(), |about| format!("{tool}: {about}")), 120)
    }
}

#[derive(Debug)]
pub enum Reply {
    Nothing,
    /// Text for the model, which at Stop also continues the turn, and a line for whoever watches the terminal.
    Context {
        text: String,
        shown: Option<String>,
        mail: Vec<MessageId>,
    },
    /// Refuses a tool call.
    Deny(String),
    /// Lets a tool call run with no prompt.
    Allow,
    /// Refuses a tool call and ends the turn.
    Halt(String),
    /// The hook waits for the human, and this gives the rendered reply.
    Later(oneshot::Receiver<String>),
    /// Drops a prompt before it costs a request.
    DropPrompt(String),
}

impl Reply {
    pub fn context(text: String) -> Self {
        Self::Context { text, shown: None, mail: Vec::new() }
    }

    /// The messages that it hands over.
    pub fn mail(&self) -> &[MessageId] {
        if let Self::Context { mail, .. } = self { mail } else { &[] }
    }

    /// `name` is what the CLI calls the event.
    pub fn render(self, event: HookEvent, name: &str) -> String {
        let decide = |decision: &str, reason: &str| match event {
            HookEvent::PermissionRequest if decision == "allow" => {
                json!({"hookSpecificOutput": {"hookEventName": name, "decision": {"behavior": decision}}})
            }
            HookEvent::PermissionRequest => {
                json!({"hookSpecificOutput": {"hookEventName": name, "decision": {"behavior": decision, "message": reason}}})
            }
            _ => {
                json!({"hookSpecificOutput": {"hookEventName": name, "permissionDecision": decision, "permissionDecisionReason": reason}})
            }
        };
        match self {
            Self::Nothing | Self::Later(_) => return String::new(),
            Self::Context { text, shown, .. } => {
                let mut reply = json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}});
                // At Stop the CLI shows the context itself.
                if let Some(shown) = shown.filter(|_| event != HookEvent::Stop) {
                    reply["systemMessage"] = shown.into();
                }
                reply
            }
            Self::Deny(reason) => decide("deny", &reason),
            Self::Allow => decide("allow", "Allowed through Hivefloor."),
            Self::Halt(reason) => {
                // Ending the turn alone would still run the tool.
                let reason = format!("Hivefloor halted this agent: {reason}.");
                let mut reply = decide("deny", &reason);
                (reply["continue"], reply["stopReason"]) = (false.into(), reason.into());
                reply
            }
            Self::DropPrompt(reason) => json!({"decision": "block", "reason": reason}),
        }
        .to_string()
    }
}
