//! Launching and ending an agent's process. Every caller does so through here.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::task::AbortHandle;

use super::{
    Runtime, Signal, approvals::Held, commands::Asker, crash, jobs::LOOK_AGAIN, spending::Counting, timers::Timer,
};
use crate::{
    agents::{
        courier::Courier,
        dialog,
        provider::Cli,
        pty::Pty,
        reap::{self, Targets},
        screen::Screen,
        session::Session,
        typing::DraftGuard,
    },
    guard::breaker::Signals,
    hive::locate,
    model::{Agent, AgentId, Answer, Change, Environment, Pending, Process, Provider, SeatId, Status},
};

/// From a launch, or from the closing of a dialog, to the first hook.
pub const HOOKS_DUE: Duration = Duration::from_secs(15);
/// Between asking processes to end and killing them.
pub const KILL_AFTER: Duration = Duration::from_secs(3);
/// The runtime hears of a busy terminal this often.
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub struct Desk {
    pub screen: Screen,
    pub run: Option<Run>,
    /// Those who wait to hear how the launch went, or that the process is gone.
    waiting: Vec<Asker>,
    /// The hire is undone if the process dies at once.
    pub is_on_trial: bool,
    /// What follows once its processes are gone.
    pub ending: Option<Ending>,
    /// It was dismissed and its processes are gone, and its worktree is yet to be committed.
    pub is_vacated: bool,
    pub env: Environment,
    pub crashes: u32,
    /// The process that has just crashed, until its replacement is due.
    pub crashed: Option<u32>,
    looker: AbortHandle,
}

pub struct Ending {
    then_launch: bool,
    is_reaped: bool,
}

/// One process of an agent.
pub struct Run {
    pub token: String,
    pub process: Process,
    /// As it was at the launch.
    pub agent: Agent,
    pub cli: Arc<Cli>,
    /// For a CLI that is told so only as it starts.
    pub was_unattended: Option<bool>,
    pub pty: Pty,
    pub env: BTreeMap<OsString, OsString>,
    pub session: Session,
    pub courier: Courier,
    pub draft: DraftGuard,
    /// For as long as it has reported no event.
    pub typing: super::unhooked::Typing,
    pub held: Vec<Held>,
    pub counting: Counting,
    pub signals: Signals,
    pub constrained_calls: u32,
    /// The breaker has had it end a turn, and it has not been told to go on.
    pub was_constrained: bool,
    /// From the breaker, for the model's next step.
    pub note: Option<String>,
    pub doorbell: Option<PathBuf>,
    /// The briefing and the roster as the model last heard them.
    pub told: [String; 2],
    pub session_id: Option<String>,
    /// Before its first hook, it showed a dialog whose answer holds for the whole repository.
    pub asked_about_project: bool,
    pub last_words: String,
    /// Of its last hook or output.
    pub last_sign: Instant,
    pub started: Instant,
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
        self.seat_for(agent, env, None);
    }

    /// With an `asker`, the hire is on trial.
    fn seat_for(&mut self, agent: &AgentId, env: Environment, asker: Option<Asker>) {
        if self.desks.contains_key(agent) || self.hive.office().member(agent).is_none() {
            return;
        }
        // A start must not fail for this. What was kept before then stays.
        let _ = crash::keep_environment(self.hive.layout(), Some(agent), &env);
        let screen = Screen::new(agent.clone());
        let (mut changes, signals, id) = (screen.changes(), self.signals.clone(), agent.clone());
        let looker = tokio::spawn(async move {
            while changes.changed().await.is_ok() && signals.send(Signal::ScreenChanged(id.clone())).is_ok() {
                tokio::time::sleep(LOOK_EVERY).await;
            }
        });
        let looker = looker.abort_handle();
        let desk = Desk {
            screen,
            run: None,
            waiting: asker.into_iter().collect(),
            is_on_trial: asker.is_some(),
            ending: None,
            is_vacated: false,
            env,
            crashes: 0,
            crashed: None,
            looker,
        };
        self.desks.insert(agent.clone(), desk);
        self.watch(agent);
        self.launch(agent);
    }

    /// Hires, and answers when the process has shown that it does not die at once.
    pub(super) fn hire(&mut self, agent: Agent, env: Environment, asker: Asker) -> Result<(), String> {
        self.program_of(&agent, &env)?;
        if let Some(problem) = (agent.worktree && !agent.role.is_manager()).then(|| self.lack_of_disk()).flatten() {
            return Err(problem);
        }
        let id = agent.id.clone();
        self.hive.hire(agent)?;
        self.seat_for(&id, env, Some(asker));
        Ok(())
    }

    pub(super) fn rehire(&mut self, name: &str, seat: Option<SeatId>, env: Environment) -> Result<(), String> {
        let agent = self.hive.former(name)?;
        self.program_of(&agent, &env)?;
        self.hive.take_back(&agent.id, seat)?;
        self.seat(&agent.id, env);
        Ok(())
    }

    pub(super) fn switch(
        &mut self,
        id: &AgentId,
        provider: Provider,
        model: Option<String>,
        command: Vec<String>,
    ) -> Result<(), String> {
        let agent = Agent { provider, model, command, ..self.hive.office().find(id.as_str())?.agent.clone() };
        self.program_of(&agent, &self.desks.get(id).ok_or("the agent has no desk")?.env)?;
        Ok(self.hive.switch(agent)?)
    }

    pub(super) fn confirm_hire(&mut self, agent: &AgentId) {
        if let Some(desk) = self.desks.get_mut(agent).filter(|desk| desk.is_on_trial) {
            desk.is_on_trial = false;
            self.answer_waiting(agent, &Ok(Answer::Hired(agent.clone())));
        }
    }

    pub(super) fn restart(&mut self, agent: &AgentId, env: Environment, asker: Asker) -> Result<(), String> {
        let member = self.hive.office().find(agent.as_str())?.clone();
        // A worktree that is gone is made again.
        self.program_of(
            &Agent { cwd: member.agent.repository.clone().unwrap_or(member.agent.cwd.clone()), ..member.agent },
            &env,
        )?;
        self.confirm_hire(agent);
        let desk = self.desks.get_mut(agent).ok_or("the agent has no desk")?;
        crash::keep_environment(self.hive.layout(), Some(agent), &env).map_err(|error| {
            format!("its variables cannot be kept, so a crash would bring back the old ones: {error}")
        })?;
        (desk.env, desk.crashes) = (env, 0);
        desk.waiting.push(asker);
        self.end_run(agent, true);
        if member.mid_turn {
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

    /// Claude Code reads the answer to a dialog about the project only as it starts. So when the human has answered one
    /// agent, those that show such a dialog start again, and ask only what is still open.
    pub(super) fn restart_those_who_ask_the_same(&mut self, answered: &AgentId) {
        let checkout = |id| {
            let agent = &self.hive.office().member(id)?.agent;
            Some(agent.repository.as_deref().or(locate::checkout_of(&agent.cwd)).unwrap_or(&agent.cwd))
        };
        let asks = |desk: &Desk| {
            desk.run.as_ref().is_some_and(|run| !run.session.is_hooked())
                && dialog::is_about_project(&desk.screen.text())
        };
        let same =
            self.desks.iter().filter(|(id, desk)| *id != answered && checkout(id) == checkout(answered) && asks(desk));
        same.map(|(id, _)| id.clone()).collect::<Vec<_>>().iter().for_each(|id| self.end_run(id, true));
    }

    pub(super) fn launch(&mut self, id: &AgentId) {
        if self.closing.is_none() && self.run_of(id).is_none() && self.await_tree(id) {
            self.set_status(id, Status::Starting, "its worktree is being prepared".to_owned());
        } else {
            self.start_process(id);
        }
    }

    pub(super) fn start_process(&mut self, id: &AgentId) {
        let Some(agent) = self.hive.office().member(id).map(|member| member.agent.clone()) else { return };
        if self.closing.is_some() || self.desks.get(id).is_none_or(|desk| desk.run.is_some() || desk.ending.is_some()) {
            return;
        }
        match self.spawn(&agent) {
            Ok(run) => {
                self.hive.emit(Change::Process { agent: id.clone(), pid: Some(run.process.pid) });
                if self.desks.get_mut(id).is_some_and(|desk| desk.run.replace(run).is_none() && desk.is_on_trial) {
                    let trial = if agent.provider == Provider::Custom { 150 } else { 5000 };
                    self.timers.set(Timer::Survived(id.clone()), Duration::from_millis(trial));
                }
                self.timers.set(Timer::HooksDue(id.clone()), HOOKS_DUE);
                self.set_pending(id, Pending::Restart, false);
            }
            Err(problem) if !self.desks[id].is_on_trial && self.is_disk_full() => {
                self.set_status(id, Status::Exited, format!("{problem}; it starts when there is room"));
                self.timers.set(Timer::Relaunch(id.clone()), LOOK_AGAIN);
            }
            Err(problem) => self.fail_to_start(id, problem),
        }
        self.review(id);
    }

    /// A hire that is on trial is undone.
    pub(super) fn fail_to_start(&mut self, id: &AgentId, problem: String) {
        let is_on_trial = self.desks.get_mut(id).is_some_and(|desk| std::mem::take(&mut desk.is_on_trial));
        if is_on_trial {
            self.answer_waiting(id, &Err(problem.clone()));
        }
        if !is_on_trial || self.hive.dismiss(id).is_err() {
            self.give_up(id, problem, "");
        }
    }

    /// Ends the agent's process and all that it started.
    pub(super) fn end_run(&mut self, agent: &AgentId, then_launch: bool) {
        self.timers.cancel(&Timer::Relaunch(agent.clone()));
        let Some(desk) = self.desks.get_mut(agent) else { return };
        if let Some(ending) = &mut desk.ending {
            ending.then_launch = then_launch;
            return;
        }
        desk.ending = Some(Ending { then_launch, is_reaped: false });
        let leaders = desk.run.iter().map(|run| run.process).collect();
        let targets =
            Targets { mark: crash::mark(&format!("{}.{agent}", self.token)), leaders, orphaned: desk.crashed.take() };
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
    pub(super) fn conclude(&mut self, agent: &AgentId) {
        let desk = self.desks.get_mut(agent).filter(|desk| desk.run.is_none());
        let Some(ending) = desk.and_then(|desk| desk.ending.take_if(|ending| ending.is_reaped)) else { return };
        if ending.then_launch || self.hive.office().member(agent).is_some() {
            self.answer_waiting(agent, &Ok(Answer::Done));
            self.launch(agent);
        } else {
            self.desks.entry(agent.clone()).and_modify(|desk| desk.is_vacated = true);
            self.trees
                .entry(agent.clone())
                .and_modify(|tree| (tree.is_awaited, tree.has_failed, tree.is_unswept) = (false, false, true));
            self.tend_tree(agent);
        }
    }

    /// Ends a dismissal, once the office has nothing more to commit for the agent.
    pub(super) fn see_out(&mut self, agent: &AgentId) {
        let is_busy = self.trees.get(agent).is_some_and(|tree| tree.job.is_some());
        if let Some(desk) = self.desks.get_mut(agent).filter(|desk| desk.is_vacated && !is_busy) {
            desk.is_vacated = false;
            self.answer_waiting(agent, &Ok(Answer::Done));
            self.watcher.remove(agent);
            crash::forget_environment(self.hive.layout(), agent);
            // It may have been taken back meanwhile.
            if let Some(desk) = self.desks.remove(agent) {
                self.seat(agent, desk.env.clone());
            }
        }
    }

    /// For an agent that has no process.
    pub(super) fn set_status(&mut self, agent: &AgentId, status: Status, detail: String) {
        self.publish(agent, status, detail, false);
    }

    pub(super) fn publish(&mut self, agent: &AgentId, status: Status, detail: String, mid_turn: bool) {
        if self
            .hive
            .office()
            .member(agent)
            .is_some_and(|it| (it.status, &it.detail, it.mid_turn) != (status, &detail, mid_turn))
        {
            self.hive.emit(Change::Status { agent: agent.clone(), status, detail, mid_turn });
        }
    }

    pub(super) fn answer_waiting(&mut self, agent: &AgentId, outcome: &Result<Answer, String>) {
        let waiting = self.desks.get_mut(agent).map(|desk| std::mem::take(&mut desk.waiting)).unwrap_or_default();
        self.replies.extend(waiting.into_iter().map(|asker| (asker, outcome.clone())));
    }
}
