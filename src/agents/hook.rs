//! Hook payloads and replies, in Claude Code's format. Custom agents use the same.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{Activity, MessageId, text, word_enum};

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
    pub cwd: Option<std::path::PathBuf>,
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

    /// The call in a few words: `Bash: cargo test`.
    pub fn call(&self) -> String {
        let field = |key| self.payload.tool_input.get(key).and_then(Value::as_str);
        let file = field("file_path").and_then(|path| path.rsplit('/').next());
        let about = file.or_else(|| ["command", "pattern", "url", "query", "description"].into_iter().find_map(field));
        let tool = self.tool().rsplit("__").next().unwrap_or_default();
        text::line(&about.map_or(tool.to_owned(), |about| format!("{tool}: {about}")), 120)
    }
}

#[derive(Debug, PartialEq)]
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
    /// Has the CLI ask the human about a tool call.
    Ask(String),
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

    pub fn render(self, event: HookEvent) -> String {
        let name = event.word();
        let decide = |decision, reason| json!({"hookSpecificOutput": {"hookEventName": name, "permissionDecision": decision, "permissionDecisionReason": reason}});
        match self {
            Self::Nothing => return String::new(),
            Self::Context { text, shown, .. } => {
                let mut reply = json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}});
                // At Stop the CLI shows the context itself.
                if let Some(shown) = shown.filter(|_| event != HookEvent::Stop) {
                    reply["systemMessage"] = shown.into();
                }
                reply
            }
            Self::Deny(reason) => decide("deny", reason),
            Self::Ask(reason) => decide("ask", reason),
            Self::DropPrompt(reason) => json!({"decision": "block", "reason": reason}),
        }
        .to_string()
    }
}
