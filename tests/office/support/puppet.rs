//! A custom agent whose hooks the test fires. Its process only records the lines that are typed at it.

use std::{
    collections::HashMap,
    fs,
    process::{Command, Output},
};

use serde_json::{Value, json};

use super::{Office, feed, poll, stdout_of};

const BODY: &str = r#"cd "$HIVEFLOOR_AGENT_DIR"; : >> typed; TTY=$(tty) env > env.tmp; mv env.tmp env
while printf '> ' && read -r line; do printf '%s\n' "$line" >> typed; done"#;

pub struct Puppet<'a> {
    pub(super) office: &'a Office,
    pub id: String,
    pub env: HashMap<String, String>,
}

impl Office {
    /// One that has reported nothing yet.
    pub fn hire_silent(&self, name: &str, role: &str) -> Puppet<'_> {
        self.ok(&["hire", name, "--role", role, "--", "sh", "-c", BODY]);
        let status = self.json(&["status"]);
        self.puppet(status["agents"].as_array().unwrap().last().unwrap()["id"].as_str().unwrap())
    }

    pub fn hire_puppet(&self, name: &str, role: &str) -> Puppet<'_> {
        self.hire_silent(name, role).started()
    }

    /// One of a provider whose program is `sh`.
    pub fn hire_puppet_of(&self, name: &str, provider: &str) -> Puppet<'_> {
        self.ok(&["hire", name, "--provider", provider, "--", "-c", BODY]);
        self.puppet(&name.to_lowercase()).started()
    }

    /// Takes hold of the agent's next process.
    pub fn puppet(&self, id: &str) -> Puppet<'_> {
        let file = self.dir(id).join("env");
        let env = poll(|| fs::read_to_string(&file).ok()).unwrap();
        fs::remove_file(file).unwrap();
        let env = env
            .lines()
            .filter_map(|line| line.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        Puppet { office: self, id: id.to_owned(), env }
    }
}

impl Puppet<'_> {
    fn started(self) -> Self {
        self.office.await_screen(&self.id, ">");
        self.hook("SessionStart", json!({"source": "startup"}));
        self
    }

    /// Writes to its terminal, as its program would.
    pub fn paint(&self, output: &str) {
        fs::write(&self.env["TTY"], output).unwrap();
    }

    /// Runs a program as one of the agent's own processes.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.office.program(program);
        command.envs(&self.env);
        command
    }

    pub fn relay(&self) -> Command {
        self.command(&self.env["HIVEFLOOR_RELAY"])
    }

    pub fn try_hook(&self, event: &str, payload: &str) -> Output {
        feed(self.relay().args(["hook", event]), payload.as_bytes())
    }

    /// The whole reply, or null.
    #[track_caller]
    pub fn hook(&self, event: &str, payload: Value) -> Value {
        serde_json::from_str(&stdout_of(&self.try_hook(event, &payload.to_string()))).unwrap_or_default()
    }

    /// What the reply gives the model.
    #[track_caller]
    pub fn context(&self, event: &str, payload: Value) -> String {
        self.hook(event, payload)["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    pub fn begin_turn(&self) -> String {
        self.context("UserPromptSubmit", json!({"prompt": "go"}))
    }

    pub fn end_turn(&self, words: &str) -> String {
        self.context("Stop", json!({"last_assistant_message": words}))
    }

    /// A whole tool call. Returns what arrives after it.
    pub fn use_tool(&self) -> String {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}});
        self.hook("PreToolUse", call.clone());
        self.context("PostToolUse", call)
    }

    pub fn typed(&self) -> Vec<String> {
        fs::read_to_string(self.office.dir(&self.id).join("typed")).unwrap().lines().map(str::to_owned).collect()
    }

    /// Sends mail, and returns once the office has taken it.
    pub fn send(&self, mail: Value) {
        let name = format!("{}.json", fastrand::u64(..));
        self.office.post(&self.id, &name, &mail.to_string());
        super::until("the mail left", || !self.office.dir(&self.id).join("outbox").join(&name).exists());
        // The office answers only between two deliveries.
        self.office.pid();
    }
}
