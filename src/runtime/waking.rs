//! Keeps an agent's status true, and rings an idle one that has mail.

use std::time::{Duration, Instant};

use super::{
    Runtime, Signal,
    processes::{Desk, HOOKS_DUE, Run},
    timers::Timer,
    unhooked::Typing,
};
use crate::{
    agents::{
        courier::{DOORBELL, Plan},
        dialog, doorbell,
        hook::HookEvent,
        typing::{DraftGuard, Prompt},
    },
    model::{Activity, AgentId, Change, Envelope, Party, Status, Urgency, text},
};

const QUIET_TURN: Duration = Duration::from_secs(3);
/// An agent that does not even wake for its nudge is reported this much later than one that does.
const TO_READ_A_NUDGE: Duration = Duration::from_secs(60);

fn prompts_are_gone(Desk { screen, run, .. }: &mut Desk) -> bool {
    let Some(run) = run.as_mut() else { return false };
    // A prompt can be drawn before its hook arrives, and the next change of the screen is then its answer.
    if run.session.is_hooked() && run.session.is_asking() {
        run.session.look(&screen.text());
    }
    // Several prompts can be open at once, and the session knows only of the last.
    !run.held.is_empty() && !run.session.is_asking() && dialog::on_screen(&screen.text()).is_none()
}

fn note_prompt(Desk { screen, run, .. }: &mut Desk) {
    let Some(run) = run.as_mut() else { return };
    let is_at_rest = run.session.can_be_rung() && !run.session.is_in_turn() && !run.session.is_asking();
    // This runs for each message and hook, so the whole screen is read only for a new line.
    let is_prompt = |line: &_| run.draft.is_showing(line) || dialog::on_screen(&screen.text()).is_none();
    let line = is_at_rest.then(|| screen.cursor_line()).filter(is_prompt);
    run.draft.saw(Instant::now(), line);
}

impl Runtime {
    /// Publishes what the agent is doing, and decides what becomes of its unread mail.
    pub(super) fn review(&mut self, id: &AgentId) {
        if self.desks.get_mut(id).is_some_and(prompts_are_gone) {
            self.withdraw_held(id, |held, _| held.event == HookEvent::PermissionRequest);
        }
        self.desks.get_mut(id).into_iter().for_each(note_prompt);
        let mut count = 0;
        if let Some(run) = self.desks.get(id).and_then(|desk| desk.run.as_ref()) {
            let held = run
                .held
                .iter()
                .find(|held| held.event == HookEvent::PreTool || !run.session.is_asking())
                .and_then(|held| self.hive.office().approval(held.approval));
            let (status, detail) = match (run.session.status(), held) {
                (_, Some(approval)) => (Status::NeedsYou, format!("allow {}?", text::line(&approval.summary, 100))),
                ((Status::Idle | Status::Waiting, _), _)
                    if !run.session.is_in_turn()
                        && let Some(reason) = self.halt(id) =>
                {
                    (Status::Paused, reason.to_owned())
                }
                ((Status::Idle, _), _) if run.courier.is_unheard() && run.session.must_report() => {
                    (Status::Fault, "its hooks do not answer, so it may have no gate; restart it".to_owned())
                }
                (own, _) => own,
            };
            let mid_turn = run.session.has_work_in_hand();
            count = run.session.subagents();
            match run.session.longest_silence().filter(|_| run.held.is_empty()) {
                Some(silence) => self.timers.set_at(Timer::Silence(id.clone()), run.last_sign + silence),
                None => self.timers.cancel(&Timer::Silence(id.clone())),
            }
            self.publish(id, status, detail, mid_turn);
        }
        let is_served = self.serve_pending(id) || self.desks.get(id).is_some_and(|desk| desk.ending.is_some());
        let reason = if !is_served && self.closing.is_none() && self.has_unoffered(id, Urgency::Normal) {
            self.halt(id).or_else(|| self.wake(id))
        } else {
            None
        };
        let Some(member) = self.hive.office().member(id) else { return };
        let (count_differs, reason_differs) = (member.subagents != count, member.hold.as_deref() != reason);
        if count_differs {
            self.hive.emit(Change::Subagents { agent: id.clone(), count });
        }
        if reason_differs {
            self.hive.emit(Change::Held { agent: id.clone(), reason: reason.map(str::to_owned) });
        }
    }

    pub(super) fn review_all(&mut self) {
        self.desks.keys().cloned().collect::<Vec<_>>().iter().for_each(|agent| self.review(agent));
    }

    /// Rings if it may. Otherwise returns the reason for the human, if there is one.
    fn wake(&mut self, id: &AgentId) -> Option<&'static str> {
        let is_due = |run: &mut Run| {
            run.session.can_be_rung() && matches!(run.courier.plan(&run.session, Instant::now()), Plan::Ring)
        };
        if self.run_of(id).is_some_and(is_due) && self.is_tree_busy(id) {
            return Some("the office is at work in its worktree");
        }
        let desk = self.desks.get_mut(id)?;
        let Some(run) = &mut desk.run else { return Some("it is not running") };
        let now = Instant::now();
        if !run.session.can_be_rung() && !run.session.is_asking() {
            return if run.session.must_report() { None } else { self.ring_unhooked(id) };
        }
        let (reason, until) = match (run.courier.plan(&run.session, now), run.doorbell.clone()) {
            (Plan::Wait { until }, _) => (None, until),
            (Plan::Hold { reason, until }, _) => (Some(reason), until),
            (Plan::Ring, Some(socket)) => {
                let (text, signals, agent) = (run.courier.ring(now), self.signals.clone(), id.clone());
                tokio::spawn(async move {
                    if doorbell::ring(&socket, &text).await.is_err() {
                        drop(signals.send(Signal::RingFailed(agent)));
                    }
                });
                return self.wake(id);
            }
            (Plan::Ring, None) if dialog::on_screen(&desk.screen.text()).is_some() => {
                (Some("a dialog is open in its terminal"), None)
            }
            (Plan::Ring, None) => match run.draft.prompt(now, &desk.screen.cursor_line()) {
                Prompt::Draft => (Some("its terminal holds a draft; send or clear it"), run.draft.decidable_at(now)),
                Prompt::Filling => (None, run.draft.decidable_at(now)),
                Prompt::Unsent => {
                    // For the pause before the next try.
                    run.courier.ring(now);
                    run.pty.write(b"\r".to_vec());
                    return self.wake(id);
                }
                Prompt::Empty => {
                    run.draft.office_typed(DOORBELL, now, desk.screen.cursor_line());
                    run.pty.submit(desk.screen.modes().paste(&run.courier.ring(now)));
                    return self.wake(id);
                }
            },
        };
        if let Some(until) = until {
            self.timers.set_at(Timer::Ring(id.clone()), until);
        }
        reason
    }

    /// The human's override. A turn that has gone quiet is taken to be over.
    pub(super) fn force_wake(&mut self, id: &AgentId) -> Result<(), String> {
        let is_starting = self.hive.office().member(id).is_some_and(|member| member.status == Status::Starting);
        let problem =
            if is_starting { "it is starting, and gets its mail then" } else { "it is not running; restart it" };
        let run = self.run_of(id).ok_or(problem)?;
        if run.session.is_in_turn() && !run.session.is_asking() && run.held.is_empty() {
            if run.last_sign.elapsed() < QUIET_TURN {
                return Err("it is mid-turn, and gets its mail when the turn ends".to_owned());
            }
            run.session.end_turn();
            run.courier.withdraw();
        }
        if !run.session.is_hooked() && !matches!(run.typing, Typing::Never) {
            run.courier.withdraw();
            run.typing = Typing::Free;
        }
        run.courier.release();
        run.draft = DraftGuard::default();
        self.review(id);
        Ok(())
    }

    pub(super) fn on_mail(&mut self, id: &AgentId, mail: &Envelope) {
        if let Some(run) = self.run_of(id).filter(|run| mail.from == Party::Human && run.courier.waits_for_human()) {
            run.courier.release();
        }
        self.review(id);
    }

    pub(super) fn on_ring_failed(&mut self, id: &AgentId) {
        if let Some(run) = self.run_of(id) {
            run.doorbell = None;
            run.courier.answered();
        }
        self.review(id);
    }

    pub(super) fn on_screen(&mut self, id: &AgentId) {
        let Some((screen, Some(run))) = self.desks.get_mut(id).map(|desk| (&desk.screen, desk.run.as_mut())) else {
            return;
        };
        run.last_sign = Instant::now();
        let was_asking = run.session.is_asking();
        if run.session.depends_on_screen() {
            let screen = screen.text();
            run.session.look(&screen);
            run.asked_about_project |= !run.session.is_hooked() && dialog::is_about_project(&screen);
        }
        match (was_asking, run.session.is_asking()) {
            (true, false) if !run.session.is_hooked() => self.timers.set(Timer::HooksDue(id.clone()), HOOKS_DUE),
            (false, true) => self.confirm_hire(id),
            _ => {}
        }
        self.review(id);
    }

    pub(super) fn on_hooks_due(&mut self, id: &AgentId) {
        if let Some(run) = self.run_of(id) {
            run.session.miss_hooks();
        }
        self.review(id);
    }

    /// Each sign of life sets this timer again.
    pub(super) fn on_silence(&mut self, id: &AgentId) {
        let Some(run) = self.run_of(id).filter(|run| run.session.longest_silence().is_some()) else { return };
        if run.session.status().0 != Status::Working(Activity::Compacting) {
            // Whatever ended that turn may end the next, so the mail is offered again with backoff.
            run.courier.failed(Instant::now());
        }
        run.session.end_turn();
        self.review(id);
    }

    pub(super) fn on_turn_over(&mut self, id: &AgentId) {
        self.expect_usage(id);
        // One that waits for an answer is not finished.
        if self.hive.office().obligations.iter().all(|it| it.asker.agent() != Some(id)) {
            self.sweep(id);
        }
        let Some(words) = self.last_words_if_idle(id) else { return };
        self.hive.pass_on_last_words(id, &words);
        self.chase_later(id, Duration::ZERO);
    }

    pub(super) fn on_chase(&mut self, id: &AgentId) {
        if self.last_words_if_idle(id).is_some_and(|words| self.hive.chase(id, &words)) {
            self.chase_later(id, TO_READ_A_NUDGE);
        }
    }

    pub(super) fn chase_later(&mut self, id: &AgentId, extra: Duration) {
        if self.hive.stalled_tasks(id).next().is_some() {
            let wait = Duration::from_secs(self.hive.settings().nudge_after_seconds.into()) + extra;
            self.timers.set(Timer::Chase(id.clone()), wait);
        }
    }

    /// An agent that the human interrupted is the human's to go on with.
    fn last_words_if_idle(&mut self, id: &AgentId) -> Option<String> {
        let is_open = self.closing.is_none() && self.halt(id).is_none();
        let run = self
            .run_of(id)
            .filter(|run| is_open && run.session.status().0 == Status::Idle && !run.courier.waits_for_human());
        run.map(|run| run.last_words.clone())
    }
}
