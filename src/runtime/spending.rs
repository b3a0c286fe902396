//! Counts what agents spend, and holds them to the ceilings.

use std::{path::PathBuf, time::Duration};

use super::{Runtime, processes::Run, timers::Timer};
use crate::{
    agents::{hook::Hook, usage},
    guard::budget,
    hive::now,
    model::{
        AgentId, Amount, Change, Charge, Concern, Decision, Gauges, Matter, Meter, Party, Source, Stage, Timestamp,
        Tokens, WorkCard, text,
    },
};

/// Read of one transcript in one go, so that a resumed session's past does not hold up hooks.
const STEP_BYTES: u64 = 2 << 20;
/// Spend leaves the window in steps of ten minutes.
const LOOK_FOR_ROOM: Duration = Duration::from_secs(60);

/// The session that a run is counted by.
#[derive(Default)]
pub struct Counting {
    transcript: Option<PathBuf>,
    /// As the fold's, but with offsets past the lines that held no usage.
    meter: Meter,
}

/// How far the human has been told of a ceiling.
#[derive(Clone, Copy, PartialEq, PartialOrd, Default)]
pub enum Alarm {
    #[default]
    None,
    Warned,
    Reached,
}

impl Runtime {
    /// Follows the hook's session, and takes in the usage so far.
    pub(super) fn count(&mut self, id: &AgentId, hook: &Hook) -> Option<()> {
        let (payload, known) = (&hook.payload, self.hive.office().spend.get(id).map(|spend| &spend.meter));
        let session = payload.session_id.as_ref()?;
        let meter = known.filter(|meter| meter.session == *session).cloned();
        if self.run_of(id)?.counting.meter.session != *session {
            // A late report from the session before a `/clear` must not start its count again.
            if hook.event == crate::agents::hook::HookEvent::StatusLine
                && !self.run_of(id)?.counting.meter.session.is_empty()
            {
                return None;
            }
            self.read_usage(id);
            let since = (meter.is_none()
                && payload.source.as_deref().is_some_and(|it| matches!(it, "resume" | "fork")))
            .then(now);
            let meter = meter.unwrap_or(Meter { session: session.clone(), since, ..Meter::default() });
            self.run_of(id)?.counting = Counting { transcript: None, meter };
        }
        let Run { counting, cli, env, .. } = self.run_of(id)?;
        let named = payload.transcript_path.clone().filter(|it| it.is_absolute());
        counting.transcript = named.or(counting.transcript.take()).or_else(|| cli.transcript(session, env));
        if let Some(total) = payload.cost["total_cost_usd"]
            .as_f64()
            .filter(|total| (0.0..1e9).contains(total) && Some(*total) != counting.meter.last_total)
        {
            // The total falls back after a kill, and that of a session from elsewhere starts high.
            let before = counting.meter.last_total.unwrap_or(if counting.meter.since.is_some() { total } else { 0.0 });
            let model = payload.model["id"].as_str().unwrap_or("unknown");
            self.charge(
                id,
                model,
                now(),
                Tokens::default(),
                Source::Cli { total, rise: (total - before).max(0.0) },
                true,
            );
        }
        let percent = |value: &serde_json::Value| value["used_percentage"].as_f64().map(|it| it.round() as u8);
        let gauges = Gauges {
            context: percent(&payload.context_window),
            five_hour: percent(&payload.rate_limits["five_hour"]),
            seven_day: percent(&payload.rate_limits["seven_day"]),
        };
        if gauges != Gauges::default() && gauges != self.hive.office().member(id)?.gauges {
            self.hive.emit(Change::Gauges { agent: id.clone(), gauges });
        }
        self.read_usage(id)
    }

    pub(super) fn read_usage(&mut self, id: &AgentId) -> Option<()> {
        let cli = self.run_of(id)?.cli.clone();
        for path in usage::files(self.run_of(id)?.counting.transcript.as_ref()?) {
            let (file, counting) = (path.file_name()?.to_string_lossy().into_owned(), &self.run_of(id)?.counting);
            let (start, since) = (counting.meter.offsets.get(&file).copied().unwrap_or(0), counting.meter.since);
            let mut offset = start;
            // A transcript does not exist before the session's first prompt.
            for response in usage::read(cli.usage.as_ref()?, &path, &mut offset, STEP_BYTES).unwrap_or_default() {
                let time = response.time.unwrap_or_else(now);
                let earlier = self
                    .run_of(id)?
                    .counting
                    .meter
                    .responses
                    .iter()
                    .find(|(known, _)| *known == response.id)
                    .map(|(_, it)| *it)
                    .unwrap_or_default();
                let so_far = earlier.zip(response.tokens, u64::max);
                if so_far != earlier && since.is_none_or(|since| time >= since) {
                    let [before, after] = [earlier, so_far]
                        .map(|tokens| self.prices.value().cost(&response.model, tokens, response.is_fast));
                    let listed = response.usd.or(after.zip(before).map(|(after, before)| after - before));
                    let source = Source::Transcript {
                        file: file.clone(),
                        offset: response.offset,
                        response: response.id,
                        so_far,
                        listed: listed.unwrap_or(0.0),
                    };
                    self.charge(
                        id,
                        &response.model,
                        time,
                        so_far.zip(earlier, u64::saturating_sub),
                        source,
                        listed.is_some(),
                    );
                }
            }
            self.run_of(id)?.counting.meter.offsets.insert(file, offset);
            if offset - start >= STEP_BYTES {
                self.timers.set(Timer::Usage(id.clone()), Duration::from_millis(5));
            }
        }
        Some(())
    }

    /// A finished turn has a response, so a session with none counted is one whose usage cannot be found.
    pub(super) fn expect_usage(&mut self, id: &AgentId) {
        self.read_usage(id);
        // On a busy machine a CLI writes its transcript seconds after the turn.
        self.timers.set_once(Timer::Usage(id.clone()), Duration::from_secs(10));
        let Some(Counting { transcript: Some(path), meter }) = self.run_of(id).map(|run| &run.counting) else {
            return;
        };
        let is_blind = meter.responses.is_empty() && meter.reported == 0.0;
        let problem =
            is_blind.then(|| format!("none was found in {}, so its spend counts against no ceiling", path.display()));
        self.hive.set_fault(&Concern::Usage.about(id), problem);
    }

    fn charge(
        &mut self,
        id: &AgentId,
        model: &str,
        time: Timestamp,
        tokens: Tokens,
        source: Source,
        is_priced: bool,
    ) -> Option<()> {
        let tasks = &self.hive.office().tasks;
        let in_hand =
            tasks.iter().filter(|it| it.hands() == Some(id)).min_by_key(|it| (std::cmp::Reverse(it.priority), it.id));
        // The end of the turn in which it handed its work in is that task's too.
        let is_just_in =
            |work: &WorkCard| work.author == *id && matches!(work.stage, Stage::Committing | Stage::Checking);
        let task = in_hand.or_else(|| tasks.iter().find(|it| it.work.as_ref().is_some_and(is_just_in))).map(|it| it.id);
        let run = self.run_of(id)?;
        let (meter, counted) = (&mut run.counting.meter, tokens.counted());
        let before = meter.charged();
        meter.take(&source);
        run.signals.wrote(tokens.output);
        let unpriced = if is_priced || meter.last_total.is_some() { 0 } else { counted };
        let amount = Amount { usd: meter.charged() - before, tokens: counted, unpriced };
        let charge = Charge {
            agent: id.clone(),
            task,
            model: text::line(model, 80),
            session: meter.session.clone(),
            time,
            amount,
            tokens,
            source,
            since: meter.since,
        };
        self.hive.emit(Change::Spent { charge });
        Some(())
    }

    /// Warns of a ceiling, asks for a raise at it, and lets agents go on when there is room again.
    pub(super) fn mind_budget(&mut self) {
        let office = self.hive.office();
        let capped: Vec<_> =
            office.limits.agents.keys().chain(self.alarms.keys().flatten()).cloned().map(Some).chain([None]).collect();
        for whose in capped {
            let office = self.hive.office();
            let fill = budget::fill(office, whose.as_ref(), now());
            let share = fill.as_ref().map_or(0.0, |fill| fill.share);
            let alarm = if share >= 1.0 {
                Alarm::Reached
            } else if share >= budget::WARN_AT {
                Alarm::Warned
            } else {
                Alarm::None
            };
            let name = whose.as_ref().map_or("The office", |agent| office.agent_name(agent));
            let state = format!("{name} has spent {} in 24 hours", fill.map(|fill| fill.words).unwrap_or_default());
            let asked =
                office.approvals.iter().find(|it| it.matter == Matter::Budget && it.agent == whose).map(|it| it.id);
            let before = self.alarms.insert(whose.clone(), alarm).unwrap_or_default();
            match (alarm, asked) {
                (Alarm::Reached, None) if before < alarm => {
                    let reason = "No tool runs and nobody is woken until there is room. Allowing this sets the ceiling to 1.5 times what was spent.";
                    self.hive.ask(whose.as_ref(), Matter::Budget, &state, reason);
                }
                (Alarm::None | Alarm::Warned, Some(approval)) => {
                    self.hive.settle_approval(approval, Decision::Withdrawn, "there is room again")
                }
                (Alarm::Warned, _) if before < alarm => {
                    self.hive.tell(
                        &Party::Human,
                        state,
                        "Work stops at the ceiling. `hivefloor budget` shows and changes it.".to_owned(),
                    );
                }
                _ => {}
            }
            if alarm == Alarm::Reached {
                self.timers.set_once(Timer::Budget, LOOK_FOR_ROOM);
            }
            if (before == Alarm::Reached) != (alarm == Alarm::Reached) {
                self.review_all();
            }
        }
    }
}
