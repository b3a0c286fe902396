//! What follows when an agent's process ends.

use std::{fs, time::Duration};

use super::{Runtime, crash, processes::KILL_AFTER, timers::Timer};
use crate::{
    agents::{
        pty::Exit,
        reap::{self, Targets},
    },
    model::{AgentId, Change, Party, Provider, Status, Tracked, text},
};

const MAX_RESTARTS: u32 = 4;
/// A run this long that ends at rest is healthy, as is one that finishes a turn. Earlier crashes are then forgotten.
const STEADY: Duration = Duration::from_secs(300);

impl Runtime {
    pub(super) fn on_exit(&mut self, id: &AgentId, exit: Exit) {
        self.scan_outbox(id);
        self.read_usage(id);
        let Some(desk) = self.desks.get_mut(id) else { return };
        let Some(run) = desk.run.take() else { return };
        let (screen, layout) = (desk.screen.text(), self.hive.layout());
        // It is only for the human to look at later.
        let _ = fs::create_dir_all(layout.agent_local(id)).and_then(|()| fs::write(layout.last_screen(id), &screen));
        let (is_expected, was_working) =
            (desk.ending.is_some() || self.closing.is_some(), run.session.has_work_in_hand());
        desk.crashes = if run.started.elapsed() > STEADY && !was_working { 1 } else { desk.crashes + 1 };
        let (crashes, is_on_trial, is_starting) = (desk.crashes, desk.is_on_trial, !run.session.is_hooked());
        run.held.iter().for_each(|held| self.park(held.approval));
        self.hive.emit(Change::Process { agent: id.clone(), pid: None });
        let name = self.hive.office().agent_name(id).to_owned();
        // Of a CLI whose words for it are not known, failing twice to start is the sign.
        let is_lost = run.cli.lost_session.as_ref().map_or(crashes >= 2, |words| screen.contains(words));
        let has_lost_session = is_starting && run.session_id.is_some() && is_lost;

        let has_failed = exit != Exit::Clean && !is_expected;
        match exit {
            _ if is_expected => self.set_status(id, Status::Stopped, String::new()),
            // A custom agent may be a command that does one thing.
            _ if is_on_trial && (exit != Exit::Clean || run.agent.provider != Provider::Custom) => {
                let output = if screen.is_empty() {
                    " and printed nothing".to_owned()
                } else {
                    format!(". It printed:\n{screen}")
                };
                self.answer_waiting(
                    id,
                    &Err(format!("{name} was not hired, because its program ended at once ({exit}){output}")),
                );
                if let Err(error) = self.hive.dismiss(id) {
                    self.set_status(id, Status::Exited, error.to_string());
                }
            }
            Exit::Clean => self.give_up(id, "it ended by itself".to_owned(), ""),
            // The human said no to the folder, most likely. Starting again would only ask again.
            _ if is_starting && run.session.is_asking() => {
                self.give_up(id, format!("it ended at a dialog ({exit})"), "")
            }
            _ if has_lost_session && fs::remove_file(self.hive.layout().session(id, &run.agent.provider)).is_ok() => {
                self.hive.notice(format!("{name}'s conversation could not be resumed; it starts anew with its memory"));
                self.launch(id);
            }
            _ if crashes <= MAX_RESTARTS => {
                let wait = Duration::from_millis(250) * 2u32.pow(crashes);
                self.set_status(id, Status::Exited, format!("it crashed ({exit}), and starts again in {wait:?}"));
                self.timers.set(Timer::Relaunch(id.clone()), wait);
                self.desks.entry(id.clone()).and_modify(|desk| desk.crashed = Some(run.process.pid));
                if was_working {
                    self.ask_to_go_on(id, "Your process crashed");
                }
            }
            _ => self.give_up(id, format!("it crashed {crashes} times ({exit})"), &screen),
        }
        // A relaunch ends what was left behind itself, and waits for that.
        if has_failed && !self.timers.is_set(&Timer::Relaunch(id.clone())) {
            let targets =
                Targets { mark: crash::mark(&run.token), leaders: Vec::new(), orphaned: Some(run.process.pid) };
            tokio::task::spawn_blocking(move || reap::end(&targets, KILL_AFTER));
        }
        self.confirm_hire(id);
        self.conclude(id);
        self.review(id);
    }

    /// Leaves the agent down. The human is mailed if it kept crashing, or if someone waits for it.
    pub(super) fn give_up(&mut self, id: &AgentId, cause: String, output: &str) {
        let (office, party) = (self.hive.office(), Party::from(id));
        let is_awaited = office.owed_by(&party).next().is_some() || self.hive.stalled_tasks(id).next().is_some();
        if is_awaited || self.desks.get(id).is_some_and(|desk| desk.crashes > MAX_RESTARTS) {
            let subject = format!("{} is down: {cause}", office.agent_name(id));
            let body = format!("Its mail and tasks wait. `hivefloor restart {id}` starts it again.\n\n{output}");
            let is_known = |it: &Tracked| !it.unread_by.is_empty() && it.mail.subject == text::line(&subject, 120);
            if !office.recent_mail.iter().any(is_known) {
                self.hive.tell(&Party::Human, subject, body.trim_end().to_owned());
            }
        }
        self.set_status(id, Status::Exited, format!("{cause}; restart it to go on"));
        // Work must not wait for a reviewer that is down.
        self.hive.tend_ledger();
    }

    /// A resumed session sits idle, so one that was cut off mid-turn is sent mail.
    pub(super) fn ask_to_go_on(&mut self, agent: &AgentId, cause: &str) {
        let party = agent.into();
        if self.hive.office().has_inbox(&party) && !self.hive.has_waking_mail(&party) {
            let body = "Check how far you got, and go on with what you were doing. If nothing is left, end your turn.";
            self.hive.tell(&party, format!("{cause} in the middle of your turn"), body.to_owned());
        }
    }
}
