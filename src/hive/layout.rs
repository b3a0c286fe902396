//! Where everything is.

use std::{
    fs::DirBuilder,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use super::{
    error::{At, Result},
    mailbox::Mailbox,
};
use crate::model::{AgentId, MessageId, Party, Provider, Role, TaskId};

#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    root: PathBuf,
}

impl Layout {
    /// Links are resolved, so that two spellings of one hive share a lock. The hive need not exist yet.
    pub fn new(root: &Path) -> Result<Self> {
        let real = super::locate::resolve(&std::path::absolute(root).at(root)?);
        match real.to_str() {
            Some(_) => Ok(Self { root: real }),
            None => Err(format!("the hive's path {} is not UTF-8; choose another with --hive", real.display()).into()),
        }
    }

    pub fn exists(&self) -> bool {
        self.registry().exists()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder beside the hive, for what belongs to this machine and stays out of git.
    pub fn local(&self) -> PathBuf {
        self.root.with_added_extension("local")
    }

    pub fn create_local(&self) -> Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(self.local()).at(&self.local())
    }

    pub fn index(&self) -> PathBuf {
        self.local().join("index.sqlite")
    }

    pub fn agent_local(&self, agent: &AgentId) -> PathBuf {
        self.local().join("agents").join(agent.as_str())
    }

    /// Holds the id of the CLI's session, once that has had a prompt and so can be resumed.
    pub fn session(&self, agent: &AgentId, provider: &Provider) -> PathBuf {
        self.generated(agent, provider).join("session")
    }

    /// For what a provider's file has the office write.
    pub fn generated(&self, agent: &AgentId, provider: &Provider) -> PathBuf {
        let own = self.agent_local(agent);
        if *provider == Provider::default() { own } else { own.join(format!("{provider}.cli")) }
    }

    /// The user's own.
    pub fn providers(&self) -> PathBuf {
        self.root.join("providers")
    }

    /// Beside the hive, since it may hold keys.
    pub fn launch_settings(&self) -> PathBuf {
        self.local().join("launch.toml")
    }

    /// What an agent's terminal showed when its process ended.
    pub fn last_screen(&self, agent: &AgentId) -> PathBuf {
        self.agent_local(agent).join("screen.txt")
    }

    pub fn worktree(&self, agent: &AgentId) -> PathBuf {
        self.local().join("worktrees").join(agent.as_str())
    }

    /// One of the office's own worktrees of `repository`, in which work is checked and merged.
    pub fn check_tree(&self, repository: &Path, slot: usize) -> PathBuf {
        let hash = xxhash_rust::xxh3::xxh3_64(repository.as_os_str().as_encoded_bytes()) as u32;
        self.local().join(format!("checks/{hash:08x}-{slot}"))
    }

    /// Held by a git that is changing the user's checkout.
    pub fn landing_lock(&self) -> PathBuf {
        self.local().join("landing.lock")
    }

    /// What the task's last check was run on.
    pub fn diff(&self, task: TaskId) -> PathBuf {
        self.local().join(format!("diffs/{task}.diff"))
    }

    pub fn registry(&self) -> PathBuf {
        self.root.join("registry.json")
    }

    pub fn settings(&self) -> PathBuf {
        self.root.join("hivefloor.toml")
    }

    pub fn policy(&self) -> PathBuf {
        self.root.join("policy.toml")
    }

    pub fn prices(&self) -> PathBuf {
        self.root.join("prices.toml")
    }

    pub fn limits(&self) -> PathBuf {
        self.root.join("limits.json")
    }

    pub fn tasks(&self) -> PathBuf {
        self.root.join("tasks.json")
    }

    pub fn archived_task(&self, task: TaskId) -> PathBuf {
        self.root.join(format!("tasks/{}/{task}.json", task.0 / 100 * 100))
    }

    pub fn board(&self) -> PathBuf {
        self.root.join("board.md")
    }

    pub fn protocol(&self) -> PathBuf {
        self.root.join("PROTOCOL.md")
    }

    pub fn roles(&self) -> PathBuf {
        self.root.join("roles")
    }

    pub fn role(&self, role: &Role) -> PathBuf {
        self.roles().join(format!("{role}.md"))
    }

    /// The user's own Tiled maps.
    pub fn maps(&self) -> PathBuf {
        self.root.join("floor/maps")
    }

    /// What the user has built in the window.
    pub fn floor_changes(&self) -> PathBuf {
        self.root.join("floor.json")
    }

    pub fn knowledge(&self) -> PathBuf {
        self.root.join("knowledge")
    }

    pub fn log(&self) -> PathBuf {
        self.root.join("log.jsonl")
    }

    pub fn segments(&self) -> PathBuf {
        self.root.join("log")
    }

    /// Holds mail in transit. It is inside the hive because a rename cannot cross file systems.
    pub fn spool(&self) -> PathBuf {
        self.root.join(".spool")
    }

    pub fn agents(&self) -> PathBuf {
        self.root.join("agents")
    }

    pub fn agent(&self, agent: &AgentId) -> PathBuf {
        self.agents().join(agent.as_str())
    }

    pub fn identity(&self, agent: &AgentId) -> PathBuf {
        self.agent(agent).join("identity.md")
    }

    pub fn memory(&self, agent: &AgentId) -> PathBuf {
        self.agent(agent).join("memory.md")
    }

    /// Holds what its memory was each time that it was shortened.
    pub fn archive(&self, agent: &AgentId) -> PathBuf {
        self.agent(agent).join("archive")
    }

    pub fn outbox(&self, agent: &AgentId) -> PathBuf {
        self.agent(agent).join("outbox")
    }

    pub fn bounced(&self, party: &Party, id: MessageId) -> PathBuf {
        self.folder_of(party).join(format!("bounced/{id}.json"))
    }

    pub fn mailbox(&self, party: &Party) -> Mailbox {
        Mailbox::new(self.folder_of(party))
    }

    fn folder_of(&self, party: &Party) -> PathBuf {
        party.agent().map_or_else(|| self.root.join(party.to_string()), |agent| self.agent(agent))
    }
}
