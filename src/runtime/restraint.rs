//! What holds an agent back: a pause, a ceiling, and the breaker.

use std::time::Duration;

use super::{Runtime, timers::Timer};
use crate::{
    guard::{
        breaker::{Signals, Thresholds},
        budget,
    },
    hive::now,
    model::{AgentId, Breaker, Change, Envelope, Party},
};

impl Runtime {
    /// Why the agent may run no tool and is not woken, if so.
    pub(super) fn halt(&self, id: &AgentId) -> Option<&'static str> {
        match self.hive.office().member(id)? {
            member if member.paused => Some("the human has paused it"),
            member if member.breaker == Breaker::Stopped => Some("the breaker has stopped it until it is resumed"),
            _ => budget::is_spent(self.hive.office(), id, now()).then_some("a spending ceiling is reached"),
        }
    }

    /// For one agent or all. Resuming also resets the breaker.
    pub(super) fn set_paused(&mut self, only: Option<&AgentId>, paused: bool) {
        let members =
            self.hive.office().members.iter().filter(|member| only.is_none_or(|only| member.agent.id == *only));
        for (agent, was_paused, level) in
            members.map(|it| (it.agent.id.clone(), it.paused, it.breaker)).collect::<Vec<_>>()
        {
            if was_paused != paused {
                self.hive.emit(Change::Paused { agent: agent.clone(), paused });
            }
            if !paused && level != Breaker::Healthy {
                self.run_of(&agent).into_iter().for_each(|run| run.signals = Signals::default());
                self.hive.emit(Change::Breaker { agent: agent.clone(), level: Breaker::Healthy, cause: None });
            }
            // Recovery alone wakes nobody, since the same loop would most likely begin again at the human's cost.
            if !paused && self.run_of(&agent).is_some_and(|run| std::mem::take(&mut run.was_constrained)) {
                self.ask_to_go_on(&agent, "Your tools were restricted");
            }
            self.review(&agent);
        }
        self.hive.record_pauses();
    }

    pub(super) fn note_exchange(&mut self, mail: &Envelope) {
        if let (Party::Agent(from), [Party::Agent(to)], None) = (&mail.from, mail.to.as_slice(), mail.tag) {
            for (agent, peer) in [(from, to), (to, from)] {
                self.run_of(agent).into_iter().for_each(|run| run.signals.mailed(peer, agent == from));
            }
        }
    }

    /// Beats come only while an agent does something or is recovering, so an idle office has none.
    pub(super) fn beat_soon(&mut self, id: &AgentId) {
        self.timers
            .set_once(Timer::Beat(id.clone()), Duration::from_secs(self.hive.settings().beat_seconds.max(1).into()));
    }

    pub(super) fn on_beat(&mut self, id: &AgentId) -> Option<()> {
        let (settings, member) = (self.hive.settings(), self.hive.office().member(id)?);
        let (before, name) =
            (Some(member.breaker).filter(|level| *level != Breaker::Stopped)?, member.agent.name.clone());
        let limits = Thresholds {
            beat_seconds: settings.beat_seconds,
            output_tokens_per_minute: settings.output_tokens_per_minute,
            repeated_calls: settings.repeated_calls,
            api_errors: settings.api_errors,
            idle_exchanges: settings.idle_exchanges,
            hard_stop: settings.hard_stop,
        };
        let chat_of = |agent: &AgentId| self.desks.get(agent)?.run.as_ref()?.signals.chat();
        let theirs = chat_of(id)
            .and_then(|(peer, _)| chat_of(peer))
            .filter(|(peer, _)| *peer == id)
            .map_or(0, |(_, count)| count);
        let run = self.run_of(id)?;
        let (level, cause) = run.signals.beat(before, &limits, theirs);
        if level != before {
            run.note = match (level, cause) {
                (Breaker::Steering, Some(cause)) => {
                    Some(format!("The office sees that you may be stuck: {cause}. Try another way, or ask for help."))
                }
                (Breaker::Steering, None) => Some("Your tools are no longer restricted.".to_owned()),
                _ => run.note.take(),
            };
            run.was_constrained |= level >= Breaker::Constrained;
            self.hive.emit(Change::Breaker { agent: id.clone(), level, cause: cause.map(str::to_owned) });
        }
        if let Some(cause) = cause.filter(|_| level > before && level >= Breaker::Constrained) {
            self.hive.tell(
                &Party::Human,
                format!("The breaker has {level} {name}"),
                format!("Cause: {cause}. `hivefloor resume {id}` has it go on."),
            );
        }
        if level != Breaker::Healthy {
            self.beat_soon(id);
        }
        self.review(id);
        Some(())
    }
}
