//! The source's registry, with what its `roster.json` adds, and each agent's memory.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Import, text_of};
use crate::{
    hive::{Result, files, locate, now},
    model::{Agent, AgentId, Extra, Provider, Role, text},
};

/// Words in the source's free-text roles, and the roles that they suggest.
const ROLE_WORDS: &[(&str, &str)] =
    &[("review", "reviewer"), ("research", "researcher"), ("writer", "writer"), ("docs", "writer")];

impl Import {
    pub(super) fn agents(&mut self) -> Result<()> {
        let registry = self.read_json(Path::new("registry.json")).unwrap_or_default();
        let Some(entries) = registry["agents"].as_object() else {
            let cause = self.report.notes.pop().unwrap_or("its registry.json has no table of agents".to_owned());
            return Err(format!("{} cannot be imported: {cause}", self.source.display()).into());
        };
        let roster = self.read_json(Path::new("../roster.json")).unwrap_or_default();
        let listed = |list: &str, id: &str| roster[list].as_array()?.iter().find(|entry| entry["id"] == id);
        // An agent whose entry was lost still has its memory and mail.
        let mut folders = files::names_in(&self.source.join("agents"))?;
        folders.retain(|name| !entries.contains_key(name) && self.source.join("agents").join(name).is_dir());
        let lost = serde_json::json!({"archived": true});

        for (old, entry) in entries.iter().chain(folders.iter().map(|name| (name, &lost))) {
            // That app marks everyone as archived while it is closed, and only its roster knows who was on the team.
            let on_team = listed("agents", old).or(listed("restorable", old));
            let is_present = on_team.is_some() || (entry["archived"] != true && listed("archived", old).is_none());
            let is_manager = registry["godId"] == **old || (registry["godId"].is_null() && entry["isGod"] == true);
            let agent = self.agent(old, entry, on_team.unwrap_or(&Value::Null), is_present, is_manager);
            self.belongings(old, entry, on_team.unwrap_or(&Value::Null), &agent)?;
            self.ids.insert(old.clone(), agent.id.clone());
            self.registry.add(agent);
            self.make_name_unique();
        }
        self.report.agents = self.registry.agents.len();
        Ok(self.registry.check()?)
    }

    fn agent(&mut self, old: &str, entry: &Value, roster: &Value, is_present: bool, is_manager: bool) -> Agent {
        let id = AgentId::derive(old, |id| self.registry.has(id));
        let name =
            Some(text::line(&text_of(&entry["name"]), 32)).filter(|name| !name.is_empty()).unwrap_or(id.to_string());
        let described = text_of(&entry["role"]);
        let role = match ROLE_WORDS.iter().find(|(word, _)| described.to_lowercase().contains(word)) {
            _ if is_manager && !self.registry.present().any(|agent| agent.role.is_manager()) => Role::manager(),
            suggested => suggested.and_then(|(_, role)| role.parse().ok()).unwrap_or_else(Role::builder),
        };
        let mut cwd = locate::expand_home(Path::new(&text_of(&entry["cwd"])));
        if !(cwd.is_absolute() && cwd.is_dir()) {
            if is_present {
                self.note(format!(
                    "{name} works in the project, since its folder \"{}\" is not on this machine",
                    cwd.display()
                ));
            }
            cwd = self.registry.project.clone();
        }
        // Flags are never carried over: that app starts its agents with their permission checks off.
        let typed = shlex::split(&text_of(&roster["command"])).unwrap_or_default();
        let (provider, command) = match entry["provider"].as_str().unwrap_or("claude") {
            "claude" => (Provider::default(), Vec::new()),
            other => {
                let program = typed.first().map_or(other, String::as_str);
                self.note(format!(
                    "{name} runs `{program}` as a custom agent, which gets its mail as files and is not woken"
                ));
                (Provider::Custom, vec![program.to_owned()])
            }
        };
        if typed.len() > 1 {
            self.note(format!("{name}'s command-line flags were left"));
        }
        if !is_present {
            self.note(format!(
                "{name} was archived, and is dismissed; remove its dismissed_at in registry.json to bring it back"
            ));
        } else if entry["onHold"] == true {
            self.note(format!("{name} was on hold, and is an ordinary member of the team"));
        }
        let capabilities =
            entry["capabilities"].as_array().into_iter().flatten().map(|it| text::line(&text_of(it), 40));
        Agent {
            look: if role.is_manager() { 0 } else { 1 + self.registry.agents.len() as u32 },
            capabilities: capabilities.collect(),
            model: roster["model"].as_str().filter(|model| !model.is_empty()).map(str::to_owned),
            dismissed_at: (!is_present).then(now),
            extra: Extra::from_iter([("imported".to_owned(), entry.clone())]),
            seat: None,
            worktree: false,
            paused: false,
            repository: None,
            id,
            name,
            role,
            provider,
            command,
            cwd,
        }
    }

    fn belongings(&mut self, old: &str, entry: &Value, roster: &Value, agent: &Agent) -> Result<()> {
        if let Some(session) =
            entry["sessionId"].as_str().filter(|it| agent.provider == Provider::default() && !it.starts_with("proxy-"))
        {
            self.sessions.push((agent.id.clone(), session.to_owned()));
        }
        let about = [("Described as", &entry["role"]), ("Goal", &roster["goal"]), ("Note", &roster["note"])];
        let about = about.iter().filter_map(|(label, text)| Some(format!("{label}: {}\n", text.as_str()?)));
        super::write(&self.target.identity(&agent.id), about.collect::<String>().as_bytes())?;
        let Some(folder) = folder_of(old) else { return Ok(()) };
        // The source generates this from its registry.
        self.seen.insert(folder.join("identity.md"));
        self.copy(&folder.join("memory.md"), &self.target.memory(&agent.id))
    }

    /// Renames the agent that was added last, if its name is taken or is no name here.
    fn make_name_unique(&mut self) {
        let (problem, number) = (self.registry.check().err(), self.registry.agents.len());
        if let Some((problem, agent)) = problem.zip(self.registry.agents.last_mut()) {
            let stem: String = agent.name.chars().filter(|c| c.is_alphanumeric()).take(24).collect();
            agent.name = format!("{stem} {number}").trim().to_owned();
            let note = format!("{} is called {} here: {problem}", agent.id, agent.name);
            self.note(note);
        }
    }
}

/// Nothing for an id that would lead out of the source's `agents/`.
pub(super) fn folder_of(old: &str) -> Option<PathBuf> {
    (Path::new(old).file_name().is_some_and(|name| name == old)).then(|| Path::new("agents").join(old))
}
