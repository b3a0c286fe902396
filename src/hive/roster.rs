//! Hiring and dismissing. Both only edit the registry; what follows from an edit is the same for the office's and the
//! human's.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Hive,
    chores::Chore,
    error::{At, Result},
    files,
    launching::LaunchFile,
    locate, now,
    registry::Registry,
};
use crate::model::{Agent, AgentId, Change, Extra, Hire, Matter, Provider, Recruit, Role, text};

impl Hive {
    /// The agent that a hire would add. Nothing is written, so the caller can first see whether it could start.
    pub fn candidate(&mut self, hire: &Hire) -> Result<Agent> {
        self.reload_registry();
        let registry = self.registry.value();
        let name = hire.recruit.name.trim().to_owned();
        let department = hire.seat.as_ref().and_then(|seat| self.office.plan.role_of(self.office.plan.seat(seat)?));
        let role = hire.recruit.role.clone().or(department).unwrap_or_else(Role::builder);
        self.check_place(hire.seat.as_ref(), Some(&role))?;
        let cwd = registry.folder(hire.cwd.as_deref().unwrap_or(Path::new("")));
        let Some(cwd) = fs::canonicalize(&cwd).ok().filter(|cwd| cwd.is_dir() && cwd.to_str().is_some()) else {
            return Err(format!("the working folder {} does not exist or is no folder", cwd.display()).into());
        };
        let provider = match hire.provider.clone() {
            Some(provider) => provider,
            None if !hire.command.is_empty() => Provider::Custom,
            None if registry.demo => Provider::Scripted,
            None => LaunchFile::read(&self.layout.launch_settings())?.provider_for(&role).unwrap_or_default(),
        };
        self.check_provider(&provider)?;
        let agent = Agent {
            id: AgentId::derive(&name, |id| registry.has(id) || self.layout.agent(id).exists()),
            look: hire.look.unwrap_or(0),
            paused: false,
            // A manager has none for as long as it is one.
            worktree: !hire.no_worktree && locate::can_have_worktree(&cwd),
            repository: None,
            name,
            role,
            seat: hire.seat.clone(),
            capabilities: hire.recruit.capabilities.iter().take(20).map(|it| text::line(it, 40)).collect(),
            provider,
            model: hire.model.clone(),
            command: hire.command.clone(),
            cwd,
            dismissed_at: None,
            extra: Extra::new(),
        };
        let mut with_it = registry.clone();
        with_it.agents.push(agent.clone());
        with_it.check()?;
        Ok(agent)
    }

    fn check_provider(&self, provider: &Provider) -> Result<()> {
        match self.registry.value().demo && matches!(provider, Provider::Cli(_)) {
            true => Err("the demo starts no agent that costs money; run `hivefloor` in a project for that".into()),
            false => Ok(()),
        }
    }

    pub fn switch(&mut self, new: Agent) -> Result<()> {
        self.check_provider(&new.provider)?;
        self.edit_registry(|registry| {
            for agent in registry.agents.iter_mut().filter(|it| it.id == new.id) {
                (agent.provider, agent.model, agent.command) =
                    (new.provider.clone(), new.model.clone(), new.command.clone());
            }
        })
    }

    pub fn hire(&mut self, agent: Agent) -> Result<()> {
        self.edit_registry(|registry| registry.add(agent))
    }

    /// A hire that an agent asked for. Past the headcount, the human is asked instead.
    pub(super) fn hire_for(&mut self, asker: &AgentId, recruit: Recruit) -> Result<String> {
        if !self.office.member(asker).is_some_and(|member| member.agent.role.is_manager()) {
            return Err("only the manager hires; ask it by mail".into());
        }
        let agent = self.candidate(&Hire { recruit: recruit.clone(), ..Hire::default() })?;
        let (name, role, headcount) = (agent.name.clone(), agent.role.clone(), self.settings().headcount);
        if self.office.members.len() < headcount {
            self.hire(agent)?;
            return Ok(format!("{name} is hired as {role}, and can be given work now."));
        }
        let matter = Matter::Hire { recruit };
        if self.office.approvals.iter().all(|approval| approval.matter != matter) {
            let reason = format!("the team is at its headcount of {headcount}");
            self.ask(Some(asker), matter, &format!("Hire {name} as {role}"), &reason)
                .ok_or("too much waits for the human already")?;
        }
        Ok(format!("{name} is not hired: the team is at its headcount of {headcount}. The human has been asked."))
    }

    /// The agent's folder stays, with its memory and mail.
    pub fn dismiss(&mut self, id: &AgentId) -> Result<()> {
        self.office.find(id.as_str())?;
        self.edit_registry(|registry| {
            for agent in registry.agents.iter_mut().filter(|agent| agent.id == *id) {
                (agent.dismissed_at, agent.seat, agent.paused) = (Some(now()), None, false);
            }
        })
    }

    /// Follows the project if it was renamed to `here`. Any other folder is not it: a drive may only be unmounted.
    pub(super) fn follow_project(&mut self, here: &Path) -> Result<PathBuf> {
        let mut project = self.registry.value().folder(Path::new(""));
        if !project.is_dir() {
            if !locate::was_renamed_to(&self.layout, here) {
                let (project, registry) = (project.display(), self.layout.registry());
                return Err(format!(
                    "the project {project} is missing; if it moved, set \"project\" in {}",
                    registry.display()
                )
                .into());
            }
            let mut registry = Registry { project: here.to_owned(), ..self.registry.value().clone() };
            for word in registry.agents.iter_mut().flat_map(|agent| &mut agent.command) {
                if let Ok(inside) = Path::new(word).strip_prefix(&project) {
                    *word = here.join(inside).to_string_lossy().into_owned();
                }
            }
            self.registry.save(registry)?;
            self.notice(format!("the project moved from {} to {}", project.display(), here.display()));
            project = here.to_owned();
        }
        locate::remember(&self.layout, &project).map(|()| project)
    }

    pub(super) fn reload_registry(&mut self) {
        let edited = self.registry.refresh(Registry::parse);
        let synced = if edited || self.is_roster_behind { self.sync_roster() } else { Ok(()) };
        self.note_outcome(Chore::Roster, self.registry.writable().and(synced).as_ref().err());
    }

    pub(super) fn edit_registry(&mut self, edit: impl FnOnce(&mut Registry)) -> Result<()> {
        self.reload_registry();
        let mut registry = self.registry.value().clone();
        edit(&mut registry);
        registry.check()?;
        self.seat_everyone(&mut registry);
        let has_lost_out =
            |it: &&Agent| it.seat.is_none() && self.office.member(&it.id).is_none_or(|was| was.agent.seat.is_some());
        if let Some(Agent { name, .. }) = registry.present().find(has_lost_out) {
            return Err(
                format!("there is no free desk for {name}, and no way through to a new wing; add a desk").into()
            );
        }
        self.registry.save(registry)?;
        let synced = self.sync_roster();
        self.note_outcome(Chore::Roster, synced.as_ref().err());
        synced
    }

    /// Brings the fold and the agents' folders into line with the registry.
    pub(super) fn sync_roster(&mut self) -> Result<()> {
        self.is_roster_behind = true;
        let mut registry = self.registry.value().clone();
        self.seat_everyone(&mut registry);
        if registry != *self.registry.value() {
            self.registry.save(registry.clone())?;
        }
        self.touch(self.layout.registry());

        let ids = self.office.members.iter().map(|member| member.agent.id.clone());
        let gone: Vec<_> = ids.filter(|id| registry.present().all(|agent| agent.id != *id)).collect();
        for id in &gone {
            self.see_off(id);
        }
        let (manager, mut recast) = (self.office.manager().map(|manager| manager.agent.id.clone()), Vec::new());
        let mut outcome = Ok(());
        for stored in registry.present() {
            let agent = &self.placed(stored);
            let change = match self.office.member(&agent.id) {
                Some(member) if member.agent == *agent => continue,
                Some(_) => Change::AgentChanged { agent: agent.clone() },
                None => Change::Hired { agent: agent.clone() },
            };
            let before = self.office.member(&agent.id).map(|it| (it.agent.role.clone(), it.agent.paused, it.paused));
            // The others go on, since a handover needs both managers to have changed.
            if let Err(error) = self.furnish(agent) {
                outcome = Err(error);
                continue;
            }
            self.emit(change);
            recast.extend(before.as_ref().is_some_and(|(role, ..)| *role != agent.role).then(|| agent.clone()));
            if before.map_or(agent.paused, |(_, stored, live)| stored != agent.paused && live != agent.paused) {
                self.emit(Change::Paused { agent: agent.id.clone(), paused: agent.paused });
            }
            self.sync_inbox(&(&agent.id).into());
        }
        recast.iter().for_each(|agent| self.on_new_role(agent, manager.as_ref()));
        if !gone.is_empty() || self.ledger.problem().is_some() || self.office.reviews().next().is_some() {
            self.tend_ledger();
        }
        self.is_roster_behind = outcome.is_err();
        outcome
    }

    /// Everyone who ever had a worktree, as the fold would have them, each with its place in the registry.
    pub fn worktree_owners(&self) -> impl Iterator<Item = (usize, Agent)> {
        let agents = self.registry.value().agents.iter().enumerate().filter(|(_, agent)| agent.worktree);
        agents.map(|(index, agent)| (index, self.placed(agent)))
    }

    /// The agent with the folder that it really works in.
    fn placed(&self, stored: &Agent) -> Agent {
        let cwd = self.registry.value().folder(&stored.cwd);
        let repository = locate::checkout_of(&cwd).filter(|_| stored.worktree && !stored.role.is_manager());
        let inside = repository.and_then(|repository| cwd.strip_prefix(repository).ok());
        let within = inside.map(|inside| self.layout.worktree(&stored.id).join(inside).components().collect());
        Agent { repository: repository.map(Path::to_owned), cwd: within.unwrap_or(cwd.clone()), ..stored.clone() }
    }

    /// Makes the agent's folder, and rewrites those lines of `identity.md` that come from the registry.
    fn furnish(&mut self, agent: &Agent) -> Result<()> {
        let id = &agent.id;
        for dir in [self.layout.outbox(id), self.layout.mailbox(&id.into()).inbox()] {
            fs::create_dir_all(&dir).at(&dir)?;
        }
        let (identity, memory) = (self.layout.identity(id), self.layout.memory(id));
        let capabilities =
            if agent.capabilities.is_empty() { "general".to_owned() } else { text::list(&agent.capabilities) };
        let facts = [
            ("- Name: ", agent.name.clone()),
            ("- Id: ", id.to_string()),
            ("- Role: ", agent.role.to_string()),
            ("- Capabilities: ", capabilities),
            ("- Working folder: ", agent.cwd.display().to_string()),
        ];
        let old = if identity.exists() { files::read_text(&identity)? } else { String::new() };
        let is_ours = |line: &str| line == "# Identity" || facts.iter().any(|(label, _)| line.starts_with(label));
        let notes = old.lines().filter(|line| !is_ours(line)).collect::<Vec<_>>().join("\n");
        let facts: String = facts.iter().map(|(label, value)| format!("{label}{value}\n")).collect();
        let new = format!("# Identity\n\n{facts}\n{}", notes.trim());
        if new.trim_end() != old.trim_end() {
            files::replace(&identity, format!("{}\n", new.trim_end()).as_bytes())?;
        }
        if !memory.exists() {
            fs::write(&memory, format!("# {}'s memory\n", agent.name)).at(&memory)?;
        }
        self.touch(identity);
        self.tend_memory(id);
        Ok(())
    }

    pub(super) fn sync_roles(&mut self) {
        let names = files::names_in(&self.layout.roles()).unwrap_or_default();
        let role_of =
            |name: &String| name.strip_suffix(".md")?.parse::<Role>().ok().filter(|it| *name == format!("{it}.md"));
        let mut roles: Vec<Role> = names.iter().filter_map(role_of).collect();
        roles.sort();
        if roles != self.office.roles {
            self.emit(Change::RolesChanged { roles });
        }
    }
}
