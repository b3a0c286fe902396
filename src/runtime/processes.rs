//! The life of an agent's process: launch, exit, restart. Every way in and every way out passes through here.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tokio::task::AbortHandle;

use super::{Runtime, Signal, commands::Asker, crash, timers::Timer};
use crate::{
    agents::{
        claude,
        courier::Courier,
        launch::Launch,
        pty::{Exit, Pty},
        reap::{self, Targets},
        screen::Screen,
        session::Session,
        typing::DraftGuard,
    },
    hive::{locate, now},
    model::{Agent, AgentId, Answer, Change, Environment, Party, Process, Provider, Status, text},
    net::relay::var,
};

/// From a launch, or from the closing of a dialog, to the first hook.
pub const HOOKS_DUE: Duration = Duration::from_secs(15);
/// Between asking processes to end and killing them.
pub const KILL_AFTER: Duration = Duration::from_secs(3);
const MAX_RESTARTS: u32 = 4;
/// A run this long is healthy, and earlier crashes are forgotten.
const STEADY: Duration = Duration::from_secs(300);
/// The runtime hears of a busy terminal this often.
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub struct Desk {
    pub screen: Screen,
    pub run: Option<Run>,
    /// Those who wait to hear how the launch went, or that the process is gone.
    waiting: Vec<Asker>,
    /// The hire is undone if the process dies at once.
    is_on_trial: bool,
    /// What follows once its processes are gone.
    ending: Option<Ending>,
    env: Environment,
    crashes: u32,
    looker: AbortHandle,
}

struct Ending {
    then_launch: bool,
    is_reaped: bool,
}

/// One process of an agent.
pub struct Run {
    pub token: String,
    pub process: Process,
    pub provider: Provider,
    pub pty: Pty,
    pub session: Session,
    pub courier: Courier,
    pub draft: DraftGuard,
    pub doorbell: Option<PathBuf>,
    /// The briefing and the roster as the model last heard them.
    pub told: [String; 2],
    pub session_id: Option<String>,
    pub last_words: String,
    /// Of its last hook or output.
    pub last_sign: Instant,
    started: Instant,
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.looker.abort();
    }
}

impl Runtime {
    pub(super) fn run_of(&mut self, agent: &AgentId) -> Option<&mut Run> {
        self.desks.get_mut(agent)?.run.as_mut()
    }

    /// Gives an agent on the roster its terminal and its first process.
    pub(super) fn seat(&mut self, agent: &AgentId, env: Environment) {
        if self.desks.contains_key(agent) || self.hive.office().member(agent).is_none() {
            return;
        }
        let screen = Screen::new(agent.clone());
        let (mut changes, signals, id) = (screen.changes(), self.signals.clone(), agent.clone());
        let looker = tokio::spawn(async move {
            while changes.changed().await.is_ok() && signals.send(Signal::ScreenChanged(id.clone())).is_ok() {
                tokio::time::sleep(LOOK_EVERY).await;
            }
        });
        let looker = looker.abort_handle();
        let desk =
            Desk { screen, run: None, waiting: Vec::new(), is_on_trial: false, ending: None, env, crashes: 0, looker };
        self.desks.insert(agent.clone(), desk);
        self.watch(agent);
        self.launch(agent);
    }

    /// Hires, and answers when the process has shown that it does not die at once.
    pub(super) fn hire(&mut self, agent: Agent, env: Environment, asker: Asker) -> Result<(), String> {
        self.program_of(&agent, &env)?;
        let (id, trial) = (agent.id.clone(), if agent.provider == Provider::Custom { 150 } else { 5000 });
        self.hive.hire(agent)?;
        self.seat(&id, env);
        let desk = self.desks.get_mut(&id).ok_or("the agent has no desk")?;
        if desk.run.is_none() {
            let problem = self.hive.office().member(&id).map(|member| member.detail.clone()).unwrap_or_default();
            return self.hive.dismiss(&id).map_err(String::from).and(Err(problem));
        }
        (desk.waiting, desk.is_on_trial) = (vec![asker], true);
        self.timers.set(Timer::Survived(id), Duration::from_millis(trial));
        Ok(())
    }

    pub(super) fn confirm_hire(&mut self, agent: &AgentId) {
        if let Some(desk) = self.desks.get_mut(agent).filter(|desk| desk.is_on_trial) {
            desk.is_on_trial = false;
            self.answer_waiting(agent, &Ok(Answer::Hired(agent.clone())));
        }
    }

    pub(super) fn restart(&mut self, agent: &AgentId, env: Environment, asker: Asker) -> Result<(), String> {
        let member = self.hive.office().find(agent.as_str())?.clone();
        self.program_of(&member.agent, &env)?;
        self.confirm_hire(agent);
        let desk = self.desks.get_mut(agent).ok_or("the agent has no desk")?;
        (desk.env, desk.crashes) = (env, 0);
        desk.waiting.push(asker);
        self.end_run(agent, true);
        if member.status.is_working() {
            self.ask_to_go_on(agent, "You were restarted");
        }
        Ok(())
    }

    /// Dismisses, and answers when the processes are gone.
    pub(super) fn dismiss(&mut self, agent: &AgentId, asker: Asker) -> Result<(), String> {
        self.confirm_hire(agent);
        self.hive.dismiss(agent)?;
        self.desks.get_mut(agent).ok_or("the agent has no desk")?.waiting.push(asker);
        Ok(())
    }

    pub(super) fn send_home(&mut self, agent: &AgentId) {
        self.end_run(agent, false);
    }

    pub(super) fn launch(&mut self, id: &AgentId) {
        let Some(agent) = self.hive.office().member(id).map(|member| member.agent.clone()) else { return };
        if self.closing.is_some() || self.run_of(id).is_some() {
            return;
        }
        match self.spawn(&agent) {
            Ok(run) => {
                self.hive.emit(Change::Process { agent: id.clone(), pid: Some(run.process.pid) });
                self.desks.get_mut(id).map(|desk| desk.run.insert(run));
                self.timers.set(Timer::HooksDue(id.clone()), HOOKS_DUE);
            }
            Err(problem) => self.set_status(id, Status::Exited, problem),
        }
        self.review(id);
    }

    fn program_of(&self, agent: &Agent, env: &Environment) -> Result<Launch, String> {
        let find = |program: &Path| Launch::new(&locate::expand_home(program), &agent.cwd, env);
        match (agent.provider, agent.command.as_slice()) {
            (Provider::Claude, _) if agent.cwd.is_dir() => find(self.hive.settings().claude.as_ref())
                .map_err(|problem| format!("{problem}; {}", claude::INSTALL_HINT)),
            (Provider::Custom, [program, args @ ..]) => {
                find(program.as_ref()).map(|launch| Launch { args: args.iter().map(Into::into).collect(), ..launch })
            }
            _ => find(&self.program).map(|launch| Launch { args: vec!["scripted-agent".into()], ..launch }),
        }
    }

    fn spawn(&mut self, agent: &Agent) -> Result<Run, String> {
        let (id, layout) = (&agent.id, self.hive.layout());
        let desk = self.desks.get(id).ok_or("the agent has no desk")?;
        let mut launch = self.program_of(agent, &desk.env)?;
        self.launches += 1;
        let token = format!("{}.{id}.{}.", self.token, self.launches);
        launch.set(var::RUN, &token);
        launch.set(var::AGENT, id.as_str());
        launch.set(var::AGENT_DIR, layout.agent(id));
        launch.set(var::HIVE, layout.root());
        launch.set(var::SOCKET, self.endpoint.socket());
        launch.set(var::RELAY, self.endpoint.relay());
        launch.set(var::BIN, &self.program);

        let (briefing, mut session_id) = (self.hive.briefing(agent), None);
        if agent.provider == Provider::Claude {
            session_id = fs::read_to_string(self.hive.layout().session(id)).ok().filter(|session| !session.is_empty());
            let workplace = if agent.role.is_manager() { layout.board() } else { agent.cwd.clone() };
            let setup = claude::Setup {
                agent,
                config_dir: &layout.agent_local(id),
                relay: &self.endpoint.relay(),
                briefing: &briefing,
                permission_mode: self.hive.settings().permission_mode.word(),
                readable: layout.root(),
                writable: vec![layout.memory(id), layout.outbox(id), workplace],
                resume: session_id.as_deref(),
            };
            claude::configure(&mut launch, &setup)
                .map_err(|error| format!("its settings cannot be written: {error}"))?;
        }
        desk.screen.clear();
        let (signals, owner) = (self.signals.clone(), id.clone());
        let ended = move |exit| drop(signals.send(Signal::Exited { agent: owner, exit }));
        let pty =
            Pty::spawn(&launch, &desk.screen, ended).map_err(|error| format!("it cannot be started: {error:#}"))?;
        Ok(Run {
            token,
            process: Process { pid: pty.pid, started: now() },
            provider: agent.provider,
            pty,
            session: Session::new(agent.provider),
            courier: Courier::default(),
            draft: DraftGuard::default(),
            doorbell: None,
            // Only Claude Code takes its briefing at launch. Others get it with their first prompt.
            told: [if agent.provider == Provider::Claude { briefing } else { String::new() }, String::new()],
            session_id,
            last_words: String::new(),
            last_sign: Instant::now(),
            started: Instant::now(),
        })
    }

    /// Ends the agent's process and all that it started.
    fn end_run(&mut self, agent: &AgentId, then_launch: bool) {
        self.timers.cancel(&Timer::Relaunch(agent.clone()));
        let Some(desk) = self.desks.get_mut(agent) else { return };
        if let Some(ending) = &mut desk.ending {
            ending.then_launch = then_launch;
            return;
        }
        desk.ending = Some(Ending { then_launch, is_reaped: false });
        let leaders = desk.run.iter().map(|run| run.process).collect();
        let targets = Targets { mark: crash::mark(&format!("{}.{agent}", self.token)), leaders };
        let (signals, agent) = (self.signals.clone(), agent.clone());
        tokio::task::spawn_blocking(move || {
            reap::end(&targets, KILL_AFTER);
            drop(signals.send(Signal::Reaped(agent)));
        });
    }

    pub(super) fn on_reaped(&mut self, agent: &AgentId) {
        if let Some(ending) = self.desks.get_mut(agent).and_then(|desk| desk.ending.as_mut()) {
            ending.is_reaped = true;
        }
        self.conclude(agent);
    }

    /// Goes on once both the terminal and the search for stragglers have reported the end.
    fn conclude(&mut self, agent: &AgentId) {
        let desk = self.desks.get_mut(agent).filter(|desk| desk.run.is_none());
        let Some(ending) = desk.and_then(|desk| desk.ending.take_if(|ending| ending.is_reaped)) else { return };
        self.answer_waiting(agent, &Ok(Answer::Done));
        if ending.then_launch || self.hive.office().member(agent).is_some() {
            self.launch(agent);
        } else {
            self.watcher.remove(agent);
            self.desks.remove(agent);
        }
    }

    pub(super) fn on_exit(&mut self, id: &AgentId, exit: Exit) {
        self.scan_outbox(id);
        let Some(desk) = self.desks.get_mut(id) else { return };
        let Some(run) = desk.run.take() else { return };
        let (screen, last_screen) = (desk.screen.text(), self.hive.layout().last_screen(id));
        // It is only for the human to look at later.
        let _ = fs::create_dir_all(self.hive.layout().agent_local(id)).and_then(|()| fs::write(last_screen, &screen));
        let (is_on_trial, is_expected) = (desk.is_on_trial, desk.ending.is_some() || self.closing.is_some());
        desk.crashes = if run.started.elapsed() > STEADY { 1 } else { desk.crashes + 1 };
        let crashes = desk.crashes;
        self.hive.emit(Change::Process { agent: id.clone(), pid: None });
        let name = self.hive.office().agent_name(id).to_owned();

        match exit {
            _ if is_expected => self.set_status(id, Status::Stopped, String::new()),
            Exit::Clean => self.set_status(id, Status::Exited, "it ended by itself; restart it to go on".to_owned()),
            Exit::Failed(how) if is_on_trial => {
                let output = if screen.is_empty() {
                    " and printed nothing".to_owned()
                } else {
                    format!(". It printed:\n{screen}")
                };
                self.answer_waiting(
                    id,
                    &Err(format!("{name} was not hired, because its program ended at once ({how}){output}")),
                );
                if let Err(error) = self.hive.dismiss(id) {
                    self.set_status(id, Status::Exited, error.to_string());
                }
            }
            // The human said no to the folder, most likely. Starting again would only ask again.
            Exit::Failed(how) if !run.session.is_hooked() && run.session.is_asking() => {
                self.set_status(id, Status::Exited, format!("it ended at a dialog ({how}); restart it to go on"));
            }
            Exit::Failed(_) if !run.session.is_hooked() && screen.contains(claude::NO_SUCH_SESSION) => {
                let _ = fs::remove_file(self.hive.layout().session(id));
                self.hive.notice(format!("{name}'s conversation could not be resumed; it starts anew with its memory"));
                self.launch(id);
            }
            Exit::Failed(how) if crashes <= MAX_RESTARTS => {
                let wait = Duration::from_millis(250) * 2u32.pow(crashes);
                self.set_status(id, Status::Exited, format!("it crashed ({how}), and starts again in {wait:?}"));
                self.timers.set(Timer::Relaunch(id.clone()), wait);
                if run.session.is_in_turn() {
                    self.ask_to_go_on(id, "Your process crashed");
                }
            }
            Exit::Failed(how) => {
                self.set_status(
                    id,
                    Status::Exited,
                    format!("it crashed {crashes} times ({how}); mend that, then restart it"),
                );
                let body = format!(
                    "It ended with {how}. Mend the cause, then run `hivefloor restart {id}`. It printed:\n\n{screen}"
                );
                self.hive.tell(&Party::Human, format!("{name} keeps crashing"), text::block(&body));
            }
        }
        self.confirm_hire(id);
        self.conclude(id);
        self.review(id);
    }

    /// A resumed session sits idle, so one that was cut off mid-turn is sent mail.
    pub(super) fn ask_to_go_on(&mut self, agent: &AgentId, cause: &str) {
        let party = agent.into();
        if self.hive.office().has_inbox(&party) && !self.hive.has_waking_mail(&party) {
            let body = "Check how far you got, and go on with what you were doing. If nothing is left, end your turn.";
            self.hive.tell(&party, format!("{cause} in the middle of your turn"), body.to_owned());
        }
    }

    pub(super) fn set_status(&mut self, agent: &AgentId, status: Status, detail: String) {
        if self.hive.office().member(agent).is_some_and(|it| (it.status, &it.detail) != (status, &detail)) {
            self.hive.emit(Change::Status { agent: agent.clone(), status, detail });
        }
    }

    fn answer_waiting(&mut self, agent: &AgentId, outcome: &Result<Answer, String>) {
        let waiting = self.desks.get_mut(agent).map(|desk| std::mem::take(&mut desk.waiting)).unwrap_or_default();
        self.replies.extend(waiting.into_iter().map(|asker| (asker, outcome.clone())));
    }
}
