//! Turns an agent and its provider into a process.

use std::{fs, sync::Arc, time::Instant};

use super::{Runtime, Signal, processes::Run, spending::Counting, unhooked::Typing};
use crate::{
    agents::{
        courier::Courier,
        launch::Launch,
        provider::{Cli, Clis, Setup},
        pty::Pty,
        session::Session,
        typing::DraftGuard,
    },
    guard::breaker::Signals,
    hive::{launching::LaunchFile, locate, now},
    model::{Agent, Change, Environment, Process, Provider},
    net::relay::var,
};

impl Runtime {
    pub(super) fn reload_providers(&mut self) {
        self.clis = Clis::load(&self.hive.layout().providers(), &self.hive.settings().claude);
        self.hive.set_fault("providers", Some(self.clis.problems.join("; ")).filter(|it| !it.is_empty()));
        let clis = self.clis.cards(locate::is_installed);
        if clis != self.hive.office().clis {
            self.hive.emit(Change::ProvidersChanged { clis });
        }
    }

    pub(super) fn program_of(&self, agent: &Agent, env: &Environment) -> Result<(Launch, Arc<Cli>), String> {
        let find = |program: &std::path::Path, args: &[String]| {
            let launch = Launch::new(&locate::expand_home(program), &agent.cwd, env)?;
            Ok::<_, String>(Launch { args: args.iter().map(Into::into).collect(), ..launch })
        };
        match (&agent.provider, agent.command.as_slice()) {
            (Provider::Cli(id), args) => {
                let cli = self.clis.get(id)?;
                let hint = if agent.cwd.is_dir() {
                    format!("; install {} ({})", cli.name, cli.install)
                } else {
                    String::new()
                };
                Ok((find(cli.program.as_ref(), args).map_err(|problem| problem + &hint)?, cli.clone()))
            }
            (Provider::Custom, [program, args @ ..]) => {
                Ok((find(program.as_ref(), args)?, Arc::new(Cli::plain(false))))
            }
            (Provider::Custom, []) => Err("a custom agent needs a command".to_owned()),
            (Provider::Scripted, _) => {
                Ok((find(&self.program, &["scripted-agent".to_owned()])?, Arc::new(Cli::plain(true))))
            }
        }
    }

    /// The office gives unattended permissions only to a CLI that it has a gate on.
    pub(super) fn is_unattended(&self, agent: &Agent) -> bool {
        self.hive.office().limits.unattended
            && self.hive.office().cli_of(agent).is_some_and(|it| it.has_gate && it.has_cost)
    }

    pub(super) fn spawn(&mut self, agent: &Agent) -> Result<Run, String> {
        let (id, layout) = (&agent.id, self.hive.layout());
        let desk = self.desks.get(id).ok_or("the agent has no desk")?;
        let ((mut launch, cli), extras) =
            (self.program_of(agent, &desk.env)?, LaunchFile::read(&layout.launch_settings())?.extras(agent));
        launch.args.extend(extras.args.iter().map(Into::into));
        extras.env.iter().for_each(|(name, value)| launch.set(name, value));
        self.launches += 1;
        let token = format!("{}.{id}.{}.", self.token, self.launches);
        launch.set(var::RUN, &token);
        launch.set(var::AGENT, id.as_str());
        launch.set(var::AGENT_DIR, layout.agent(id));
        launch.set(var::BRIEFING, self.briefing_file(agent));
        launch.set(var::HIVE, layout.root());
        launch.set(var::SOCKET, self.endpoint.socket());
        launch.set(var::RELAY, self.endpoint.relay());
        launch.set(var::BIN, &self.program);

        if let Some((tree, repository)) = self.trees.get(id).zip(agent.repository.as_ref()) {
            launch.env.extend(self.worktree_variables(repository, tree.place));
        }
        // Otherwise its `git status` takes the index's lock, which the office or the user may need.
        launch.set("GIT_OPTIONAL_LOCKS", "0");

        let (briefing, is_cli) = (self.hive.briefing(agent), matches!(agent.provider, Provider::Cli(_)));
        let session_id =
            fs::read_to_string(layout.session(id, &agent.provider)).ok().filter(|it| is_cli && !it.is_empty());
        let workplace = match agent.repository {
            _ if agent.role.is_manager() => layout.board(),
            Some(_) => layout.worktree(id),
            None => agent.cwd.clone(),
        };
        let setup = Setup {
            name: &agent.name,
            model: agent.model.as_ref().or(extras.model.as_ref()).map_or("", String::as_str),
            session: session_id.as_deref().unwrap_or_default(),
            briefing: &briefing,
            permission_mode: self.hive.settings().permission_mode.word(),
            unattended: self.is_unattended(agent),
            dir: &layout.generated(id, &agent.provider),
            relay: &self.endpoint.relay(),
            hive: layout.root(),
            own: &layout.agent(id),
            writable: vec![layout.memory(id), layout.outbox(id), workplace],
        };
        fs::create_dir_all(setup.dir).map_err(|error| format!("its settings cannot be written: {error}"))?;
        cli.configure(&mut launch, &setup)?;
        let was_unattended = cli.takes_unattended_at_launch().then_some(setup.unattended);
        let typing = if extras.typing.unwrap_or(!cli.hooks) { Typing::Free } else { Typing::Never };
        desk.screen.clear();
        let (signals, owner) = (self.signals.clone(), id.clone());
        let ended = move |exit| drop(signals.send(Signal::Exited { agent: owner, exit }));
        let pty =
            Pty::spawn(&launch, &desk.screen, ended).map_err(|error| format!("it cannot be started: {error:#}"))?;
        Ok(Run {
            token,
            process: Process { pid: pty.pid, started: now() },
            agent: agent.clone(),
            was_unattended,
            pty,
            env: launch.env,
            session: Session::new(cli.habits(agent.provider == Provider::Custom)),
            cli,
            courier: Courier::default(),
            draft: DraftGuard::default(),
            typing,
            held: Vec::new(),
            counting: Counting::default(),
            signals: Signals::default(),
            constrained_calls: 0,
            was_constrained: false,
            note: None,
            doorbell: None,
            // A custom agent gets its briefing with its first prompt.
            told: [if is_cli { briefing } else { String::new() }, String::new()],
            session_id,
            asked_about_project: false,
            last_words: String::new(),
            last_sign: Instant::now(),
            started: Instant::now(),
        })
    }
}
