//! What a process is started with. Arguments stay a list from end to end; no shell ever reads them.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use crate::model::Environment;

/// Prefixes of the variables that tie a process to an outer agent's session or an outer terminal. Inherited, they make
/// Claude Code act as a child and save no transcript. Its configuration variables share `CLAUDE_`, and stay.
const NOT_INHERITED: &[&str] = &[
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_AGENT_SDK_",
    "CLAUDE_CODE_AGENT_",
    "CLAUDE_CODE_BRIDGE",
    "CLAUDE_CODE_CHILD_",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_PARENT_",
    "CLAUDE_CODE_PERSONS_",
    "CLAUDE_CODE_REMOTE",
    "CLAUDE_CODE_SAFE_MODE",
    "CLAUDE_CODE_SESSION_",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_CODE_STARTER_",
    "CLAUDE_CODE_TASK_LIST_ID",
    "CLAUDE_CODE_TEAM",
    "CLAUDE_EFFORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PLUGIN_",
    "CLAUDE_PROJECT_DIR",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "GEMINI_CLI_IDE_",
    "HIVEFLOOR_",
    "COLUMNS",
    "LINES",
    "KITTY_",
    "TERM_PROGRAM",
    "TERM_SESSION_ID",
    "TMUX",
    "VTE_VERSION",
    "WEZTERM_",
    "ZELLIJ",
];

#[derive(Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    pub env: BTreeMap<OsString, OsString>,
}

/// The variables of this process that an agent, or an office, may inherit.
pub fn own_environment() -> Environment {
    Environment(std::env::vars_os().filter(|(name, _)| is_inherited(name)).collect())
}

fn is_inherited(name: &OsStr) -> bool {
    !NOT_INHERITED.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

impl Launch {
    /// Looks `program` up as a shell with `env` would in `cwd`.
    pub fn new(program: &Path, cwd: &Path, env: &Environment) -> Result<Self, String> {
        if !cwd.is_dir() {
            return Err(format!("the working folder {} does not exist", cwd.display()));
        }
        let mut env: BTreeMap<_, _> = env.0.iter().filter(|(name, _)| is_inherited(name)).cloned().collect();
        let Ok(found) = which::which_in(program, env.get(OsStr::new("PATH")), cwd) else {
            let place = if program.components().count() > 1 { "is not an executable file" } else { "is not on PATH" };
            return Err(format!("the program \"{}\" {place}", program.display()));
        };
        env.extend(
            [("TERM", "xterm-256color"), ("COLORTERM", "truecolor")].map(|(name, value)| (name.into(), value.into())),
        );
        env.insert("PWD".into(), cwd.into());
        Ok(Self { program: found, args: Vec::new(), cwd: cwd.to_owned(), env })
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.into(), value.as_ref().to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn session_variables_go_and_configuration_stays() {
        let kept = ["ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CONFIG_DIR"];
        let dropped = ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_MESSAGING_SOCKET", "HIVEFLOOR_RUN"];
        let env = Environment(kept.iter().chain(&dropped).map(|name| (name.into(), "1".into())).collect());
        let launch = Launch::new(Path::new("/bin/sh"), Path::new("/"), &env).unwrap();
        assert!(kept.iter().all(|name| launch.env.contains_key(OsStr::new(name))));
        assert!(!dropped.iter().any(|name| launch.env.contains_key(OsStr::new(name))));
    }
}
