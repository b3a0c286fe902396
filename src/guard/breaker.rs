//! Notices an agent that spends without getting anywhere. Each signal needs something new in the beat, so an agent
//! that has stopped recovers.

use std::collections::VecDeque;

use crate::model::{AgentId, Breaker, CallHash};

const LONGEST_CYCLE: usize = 4;
const KEPT_CALLS: usize = 400;

pub struct Thresholds {
    pub beat_seconds: u32,
    pub output_tokens_per_minute: u64,
    pub repeated_calls: usize,
    pub api_errors: u32,
    pub idle_exchanges: u32,
    pub hard_stop: bool,
}

#[derive(Default)]
pub struct Signals {
    calls: VecDeque<CallHash>,
    /// Output tokens of each of the last beats, the present one first.
    output: VecDeque<u64>,
    failed_turns: u32,
    /// With whom it has been exchanging mail since it last worked, how often, and whether it owes the next word.
    chat: Option<(AgentId, u32, bool)>,
    fresh: Fresh,
}

#[derive(Default)]
struct Fresh {
    call: bool,
    error: bool,
    mail: bool,
}

impl Signals {
    /// A call with no input cannot be told from another. Writing mail is no work.
    pub fn called(&mut self, call: Option<CallHash>, is_work: bool) {
        match call {
            Some(call) => self.calls.push_front(call),
            None => self.calls.clear(),
        }
        self.calls.truncate(KEPT_CALLS);
        self.chat.take_if(|_| is_work);
        self.fresh.call = true;
    }

    pub fn wrote(&mut self, tokens: u64) {
        match self.output.front_mut() {
            Some(present) => *present = present.saturating_add(tokens),
            None => self.output.push_front(tokens),
        }
    }

    pub fn turn_ended(&mut self, has_failed: bool) {
        self.failed_turns = if has_failed { self.failed_turns + 1 } else { 0 };
        self.fresh.error |= has_failed;
    }

    /// Only a message that follows one from the same peer is an exchange, so a burst in one direction is none.
    pub fn mailed(&mut self, peer: &AgentId, is_outgoing: bool) {
        match &mut self.chat {
            Some((with, count, has_heard)) if with == peer => {
                *count += u32::from(is_outgoing && *has_heard);
                *has_heard = !is_outgoing;
            }
            other => *other = Some((peer.clone(), 0, !is_outgoing)),
        }
        self.fresh.mail = true;
    }

    pub fn chat(&self) -> Option<(&AgentId, u32)> {
        self.chat.as_ref().map(|(peer, count, _)| (peer, *count))
    }

    /// Ends a beat. Returns the next level, and what tripped. `peers_exchanges` is the count on the other side.
    pub fn beat(
        &mut self,
        level: Breaker,
        limits: &Thresholds,
        peers_exchanges: u32,
    ) -> (Breaker, Option<&'static str>) {
        let fresh = std::mem::take(&mut self.fresh);
        let beats = (60 / limits.beat_seconds.max(1)).max(1);
        self.output.truncate(beats as usize);
        let allowed =
            limits.output_tokens_per_minute.saturating_mul(u64::from(beats * limits.beat_seconds.max(1))) / 60;
        let is_gushing = self.output.front().is_some_and(|it| *it > 0)
            && self.output.iter().copied().fold(0, u64::saturating_add) > allowed;
        self.output.push_front(0);

        let repeats = |cycle: usize| {
            let span = cycle.saturating_mul(limits.repeated_calls.max(2));
            span <= self.calls.len() && (cycle..span).all(|index| self.calls[index] == self.calls[index - cycle])
        };
        let exchanges = self.chat().map_or(0, |(_, count)| count).min(peers_exchanges);
        let cause = [
            (fresh.call && (1..=LONGEST_CYCLE).any(repeats), "it keeps repeating the same calls"),
            (is_gushing, "it is writing far more than work needs"),
            (fresh.error && self.failed_turns >= limits.api_errors, "its turns keep failing"),
            (
                fresh.mail && exchanges.saturating_mul(2) >= limits.idle_exchanges.max(1),
                "it and a colleague keep mailing with no work between",
            ),
        ];
        let cause = cause.into_iter().find(|(is_tripped, _)| *is_tripped).map(|(_, cause)| cause);
        let top = if limits.hard_stop { Breaker::Stopped } else { Breaker::Constrained };
        let index = if cause.is_some() { level as usize + 1 } else { (level as usize).saturating_sub(1) };
        (Breaker::ALL[index.min(top as usize)], cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Thresholds = Thresholds {
        beat_seconds: 30,
        output_tokens_per_minute: 60_000,
        repeated_calls: 8,
        api_errors: 5,
        idle_exchanges: 8,
        hard_stop: false,
    };

    /// The first letter of the level after each beat, in each of which `work` happens.
    fn ladder(limits: &Thresholds, beats: u64, mut work: impl FnMut(&mut Signals, u64)) -> String {
        let (mut signals, mut level) = (Signals::default(), Breaker::Healthy);
        let mut beat = |n| {
            work(&mut signals, n);
            let mirrored = signals.chat().map_or(0, |(_, count)| count);
            level = signals.beat(level, limits, mirrored).0;
            if level == Breaker::Stopped { 'X' } else { level.word().chars().next().unwrap() }
        };
        (0..beats).map(&mut beat).collect()
    }

    #[test]
    fn a_loop_climbs_one_level_a_beat_and_an_idle_agent_comes_down() {
        for cycle in 1..=4 {
            let looping = |signals: &mut Signals, beat| {
                (0..32).filter(|_| beat < 3).for_each(|n| signals.called(Some(CallHash(n % cycle)), true))
            };
            assert_eq!(ladder(&LIMITS, 6, looping), "sccshh");
            assert_eq!(ladder(&Thresholds { hard_stop: true, ..LIMITS }, 3, looping), "scX");
        }
    }

    #[test]
    fn each_other_signal_trips() {
        let bo = "bo".parse().unwrap();
        assert_eq!(ladder(&LIMITS, 3, |signals, _| signals.wrote(31_000)), "hsc");
        assert_eq!(ladder(&LIMITS, 6, |signals, _| signals.turn_ended(true)), "hhhhsc");
        assert_eq!(
            ladder(&LIMITS, 5, |signals, _| [false, true].into_iter().for_each(|out| signals.mailed(&bo, out))),
            "hhhsc"
        );
    }

    #[test]
    fn honest_work_trips_nothing() {
        let (bo, healthy) = ("bo".parse().unwrap(), "h".repeat(40));
        let edit_and_test = |signals: &mut Signals, beat| {
            [beat + 1, 0].into_iter().for_each(|call| signals.called(Some(CallHash(call)), true))
        };
        assert_eq!(ladder(&LIMITS, 40, edit_and_test), healthy);
        assert_eq!(ladder(&LIMITS, 40, |signals, _| (0..20).for_each(|_| signals.called(None, true))), healthy);
        assert_eq!(ladder(&LIMITS, 40, |signals, _| (0..20).for_each(|_| signals.mailed(&bo, true))), healthy);
        assert_eq!(ladder(&LIMITS, 40, |signals, beat| signals.wrote(if beat % 2 == 0 { 50_000 } else { 0 })), healthy);
        let asks_and_works = |signals: &mut Signals, beat| {
            [false, true].into_iter().for_each(|out| signals.mailed(&bo, out));
            signals.called(Some(CallHash(beat)), true);
        };
        assert_eq!(ladder(&LIMITS, 40, asks_and_works), healthy);
    }
}
