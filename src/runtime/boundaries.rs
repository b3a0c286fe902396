//! What waits until an agent is at rest: a restart in its new folder, and a compaction.

use std::time::{Duration, Instant};

use super::{Runtime, timers::Timer};
use crate::{
    agents::{dialog, typing::Prompt},
    model::{Agent, AgentId, Change, Pending, Status},
};

/// A meeting in which nobody has written for this long is over.
pub const MEETING_LULL: Duration = Duration::from_secs(300);

impl Runtime {
    pub(super) fn set_pending(&mut self, agent: &AgentId, what: Pending, is_waiting: bool) {
        if self.hive.office().member(agent).is_some_and(|member| member.pending.contains(&what) != is_waiting) {
            self.hive.emit(Change::Pending { agent: agent.clone(), what, is_waiting });
        }
    }

    /// A process keeps the folder, the program and the permissions that it was started with.
    pub(super) fn follow_changes(&mut self, agent: &Agent) {
        let (start, is_unattended) = (
            |it: &Agent| (it.cwd.clone(), it.provider.clone(), it.model.clone(), it.command.clone()),
            self.is_unattended(agent),
        );
        let is_outdated = self
            .run_of(&agent.id)
            .is_some_and(|run| start(&run.agent) != start(agent) || run.was_unattended == Some(!is_unattended));
        self.set_pending(&agent.id, Pending::Restart, is_outdated);
        self.review(&agent.id);
    }

    /// One that reports no events has no boundary at which to hear of it, and so is mailed.
    pub(super) fn on_new_role(&mut self, id: &AgentId) {
        let is_silent = self.run_of(id).is_some_and(|run| !run.session.must_report() && !run.session.is_hooked());
        if let Some(agent) = self.hive.office().member(id).map(|member| member.agent.clone()).filter(|_| is_silent) {
            self.hive.tell(&id.into(), format!("Your role is now {}", agent.role), self.hive.briefing(&agent));
            self.set_pending(id, Pending::Role, false);
        }
    }

    pub(super) fn compact(&mut self, id: &AgentId) -> Result<(), String> {
        let agent = &self.hive.office().find(id.as_str())?.agent;
        self.hive.office().check_compaction(agent)?;
        self.set_pending(id, Pending::Compaction, true);
        self.review(id);
        Ok(())
    }

    /// Tells whether it began anything, which the agent's mail must then wait for.
    pub(super) fn serve_pending(&mut self, id: &AgentId) -> bool {
        let member =
            self.hive.office().member(id).filter(|it| !it.mid_turn && !it.pending.is_empty() && self.closing.is_none());
        let (Some(member), is_halted) = (member.cloned(), self.halt(id).is_some()) else { return false };
        let Some((screen, Some(run))) =
            self.desks.get_mut(id).filter(|it| it.ending.is_none()).map(|it| (&it.screen, it.run.as_mut()))
        else {
            return false;
        };
        let now = Instant::now();
        if run.draft.prompt(now, &screen.cursor_line()) != Prompt::Empty {
            run.draft.decidable_at(now).into_iter().for_each(|at| self.timers.set_at(Timer::Ring(id.clone()), at));
            return false;
        }
        let may_type = member.status == Status::Idle && !is_halted && run.session.is_hooked();
        if member.pending.contains(&Pending::Restart) {
            self.end_run(id, true);
        } else if member.pending.contains(&Pending::Compaction)
            && may_type
            && dialog::on_screen(&screen.text()).is_none()
        {
            let command = run.cli.compact.as_deref().unwrap_or_default();
            run.draft.office_typed(command, now, screen.cursor_line());
            run.pty.submit(screen.modes().paste(command));
            self.set_pending(id, Pending::Compaction, false);
            self.timers.set(Timer::Ring(id.clone()), Duration::from_secs(1));
        } else {
            return false;
        }
        true
    }
}
