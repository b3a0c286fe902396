//! `registry.json`: the hive's format, its project, and everyone who ever worked there.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{keys, locate};
use crate::model::{Agent, AgentId, Extra, Party, Provider, text};

/// The version of the hive's files that this program writes.
const FORMAT: u64 = 1;
const MAX_NAME: usize = 32;
const MAX_AGENTS: usize = 500;

const AGENT_KEYS: &[&str] = &[
    "id",
    "name",
    "role",
    "seat",
    "look",
    "capabilities",
    "provider",
    "model",
    "command",
    "cwd",
    "worktree",
    "paused",
    "dismissed_at",
];

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Registry {
    pub format: u64,
    pub project: PathBuf,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub demo: bool,
    pub agents: Vec<Agent>,
    #[serde(flatten)]
    pub extra: Extra,
}

impl Registry {
    pub fn new(project: &Path, demo: bool) -> Self {
        Self { format: FORMAT, project: project.to_owned(), demo, ..Self::default() }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let mut top = keys::object(value, &["format", "project", "demo", "agents"])?;
        match top.get("format").and_then(Value::as_u64) {
            Some(FORMAT) => {}
            Some(other) => return Err(format!("it has format {other}, and this Hivefloor reads {FORMAT}; upgrade it")),
            None => return Err("it has no \"format\"; for a Munder Difflin hive, use `hivefloor import`".to_owned()),
        }

        for (index, entry) in top.get_mut("agents").and_then(Value::as_array_mut).into_iter().flatten().enumerate() {
            let place = |problem: String| format!("agent {}: {problem}", index + 1);
            let mut agent = keys::object(entry.take(), AGENT_KEYS).map_err(place)?;
            agent.entry("cwd").or_insert(".".into());
            Agent::deserialize(&agent).map_err(|error| place(error.to_string()))?;
            *entry = agent.into();
        }
        let registry = Self::deserialize(top).map_err(|error| error.to_string())?;
        registry.check()?;
        Ok(registry)
    }

    pub fn present(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().filter(|agent| agent.dismissed_at.is_none())
    }

    pub fn add(&mut self, agent: Agent) {
        self.agents.push(Agent { cwd: self.relative(&agent.cwd), ..agent });
    }

    /// A folder inside the project is stored relative to it, so that the project can move.
    pub fn relative(&self, folder: &Path) -> PathBuf {
        let inside = folder.strip_prefix(&self.project).map(|it| Path::new(".").join(it).components().collect());
        inside.unwrap_or(folder.to_owned())
    }

    pub fn folder(&self, typed: &Path) -> PathBuf {
        locate::expand_home(&self.project).join(locate::expand_home(typed)).components().collect()
    }

    pub fn has(&self, id: &AgentId) -> bool {
        self.agents.iter().any(|agent| agent.id == *id)
    }

    /// The rules that a hire and a hand edit must both keep.
    pub fn check(&self) -> Result<(), String> {
        let mut ids = HashSet::new();
        for Agent { id, .. } in &self.agents {
            if !ids.insert(id) || id.as_str() == "broadcast" || !matches!(id.as_str().parse(), Ok(Party::Agent(_))) {
                return Err(format!("the id {id} is taken"));
            }
        }
        if self.present().count() > MAX_AGENTS {
            return Err(format!("an office holds at most {MAX_AGENTS} agents"));
        }
        let (mut names, mut seats, mut manager) = (HashSet::new(), HashSet::new(), None);
        for agent @ Agent { name, .. } in self.present() {
            check_name(agent)?;
            let folded = name.to_lowercase();
            let is_other_id = self.present().any(|other| other.id.as_str() == folded && other.id != agent.id);
            if !names.insert(folded) || is_other_id {
                return Err(format!("an agent called {name} is already here; choose another name"));
            }
            if let Some(seat) = agent.seat.as_ref().filter(|&seat| !seats.insert(seat)) {
                return Err(format!("two agents have the seat {seat}"));
            }
            if let Some(first) = agent.role.is_manager().then(|| manager.replace(name)).flatten() {
                return Err(format!(
                    "{first} is the manager already, and an office has one; dismiss it, or hire a builder and change its role"
                ));
            }
            if agent.provider == Provider::Custom && agent.command.is_empty() {
                return Err(format!("{name} is a custom agent and needs a command"));
            }
        }
        Ok(())
    }
}

fn check_name(Agent { name, role, .. }: &Agent) -> Result<(), String> {
    if name.is_empty() || *name != text::line(name, MAX_NAME) || name.contains(',') || name.starts_with(['-', '@']) {
        let name = text::line(name, MAX_NAME + 8);
        return Err(format!(
            "\"{name}\" cannot be a name: use 1 to {MAX_NAME} characters, with no comma and no - or @ at the start"
        ));
    }
    match name.to_lowercase().as_str() {
        "manager" | "god" if role.is_manager() => Ok(()),
        "manager" | "god" | "human" | "user" | "office" | "broadcast" | "all" | "everyone" | "nobody" => {
            Err(format!("\"{name}\" is an address with its own meaning; choose another name"))
        }
        _ => Ok(()),
    }
}
