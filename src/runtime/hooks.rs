//! Answers an agent's hooks. Mail reaches a model only in these answers.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{Runtime, processes::Run, timers::Timer};
use crate::{
    agents::{
        courier::DOORBELL,
        hook::{Hook, HookEvent, Reply},
    },
    model::{AgentId, MessageId, Party, Pending, Provider, Urgency},
    net::server::HookReply,
};

/// After a turn, for the mail that it wrote to be routed or bounced.
const SETTLING: Duration = Duration::from_millis(800);

const CLOSING_NOTE: &str =
    "The office is closing. Append where you are and what is left to your memory file now, and end your turn.";
const USE_THE_HIVE: &str = "In this office, teammates are reached through the hive: use the send_mail tool. \
                            SendMessage is only for your own subagents, by their id.";

impl Runtime {
    pub(super) fn on_hook(
        &mut self,
        run: &str,
        event: &str,
        doorbell: Option<PathBuf>,
        payload: &[u8],
    ) -> Result<HookReply, String> {
        let agent = self.caller(run)?;
        let cli = self.run_of(&agent).ok_or("it is not running")?.cli.clone();
        let parsed = cli.hear(event, payload).inspect_err(|problem| {
            let name = self.hive.office().agent_name(&agent);
            self.hive.notice(format!("{name}: {problem}"));
        });
        let (Some(hook), Some(run)) = (parsed?, self.run_of(&agent)) else {
            return Ok(HookReply::Now(String::new(), Vec::new()));
        };
        if hook.event == HookEvent::StatusLine {
            self.count(&agent, &hook);
            return Ok(HookReply::Now(self.status_line(&agent), Vec::new()));
        }
        let was_in_turn = run.session.is_in_turn();
        let has_been_let_in = !run.session.is_hooked() && std::mem::take(&mut run.asked_about_project);
        run.session.hear(&hook);
        run.last_sign = Instant::now();
        run.doorbell = doorbell.or(run.doorbell.take());

        self.count(&agent, &hook);
        self.beat_soon(&agent);
        if has_been_let_in {
            self.restart_those_who_ask_the_same(&agent);
        }
        let reply = self.reply_to(&agent, &hook, was_in_turn).unwrap_or(Reply::Nothing);
        if matches!(reply, Reply::Halt(_)) {
            self.see_halted(&agent);
        }
        self.review(&agent);
        if hook.event != HookEvent::SessionEnd {
            self.confirm_hire(&agent);
        }
        let mail = reply.mail().to_vec();
        Ok(if let Reply::Later(reply) = reply {
            HookReply::Later(reply)
        } else {
            HookReply::Now(cli.say(reply, hook.event), mail)
        })
    }

    fn status_line(&self, id: &AgentId) -> String {
        let office = self.hive.office();
        let context = office
            .member(id)
            .and_then(|it| it.gauges.context)
            .map(|it| format!(" · context {it}%"))
            .unwrap_or_default();
        format!("Hivefloor · {} in 24 h{context}", office.spent(Some(id), crate::hive::now()))
    }

    pub(super) fn on_replied(&mut self, run: &str, mail: &[MessageId], has_arrived: bool) {
        let Ok(agent) = self.caller(run) else { return };
        if let Some(run) = self.run_of(&agent) {
            run.courier.replied(mail, has_arrived);
        }
        self.review(&agent);
    }

    pub(super) fn caller(&self, token: &str) -> Result<AgentId, String> {
        let agent = token.split('.').nth(1).and_then(|agent| agent.parse().ok());
        let is_current =
            |agent: &AgentId| self.desks.get(agent).and_then(|it| it.run.as_ref()).is_some_and(|it| it.token == token);
        agent.filter(is_current).ok_or_else(|| "this process belongs to no running agent of the office".to_owned())
    }

    fn reply_to(&mut self, id: &AgentId, hook: &Hook, was_in_turn: bool) -> Option<Reply> {
        if hook.event == HookEvent::PreTool && !hook.is_from_subagent() {
            self.take_receipt(id);
        }
        match hook.event {
            HookEvent::Interrupt => self.withdraw_held(id, |_, _| true),
            HookEvent::PostTool | HookEvent::ToolFailure => {
                self.withdraw_held(id, |held, it| {
                    held.event == HookEvent::PermissionRequest && it.matter.call() == Some(hook.hash())
                });
            }
            _ => {}
        }
        let is_halted = self.halt(id).is_some();
        let has_new_role = self.hive.office().member(id).is_some_and(|member| member.pending.contains(&Pending::Role));
        let run = self.desks.get_mut(id)?.run.as_mut()?;
        match hook.event {
            HookEvent::PreTool if hook.tool() == "SendMessage" && !hook.is_from_subagent() => {
                let to = hook.payload.tool_input["to"].as_str().unwrap_or_default();
                let refusal = (!run.session.has_subagent(to)).then(|| Reply::Deny(USE_THE_HIVE.to_owned()));
                self.gate(id, hook).filter(|reply| !matches!(reply, Reply::Allow)).or(refusal)
            }
            HookEvent::PreTool => self.gate(id, hook),
            HookEvent::PermissionRequest => self.queue_prompt(id, hook),
            _ if hook.is_from_subagent() => None,
            HookEvent::SessionStart => {
                if hook.payload.source.as_deref() != Some("compact") {
                    run.courier.withdraw();
                }
                run.told[1] = self.hive.roster_text();
                if hook.payload.source.as_deref() == Some("clear") {
                    self.note_session(id, None);
                }
                self.chase_later(id, Duration::ZERO);
                Some(Reply::context(self.hive.situation(&self.hive.office().member(id)?.agent)))
            }
            HookEvent::Prompt => {
                run.courier.answered();
                run.draft.submitted();
                self.timers.cancel(&Timer::Chase(id.clone()));
                // Text that is queued mid-turn fires this hook long before the model reads it, so it carries no mail.
                let reply = if was_in_turn { None } else { self.hand_over(id, Urgency::Quiet) };
                let is_ring = hook.payload.prompt.as_deref().is_some_and(|prompt| prompt.starts_with(DOORBELL));
                if is_ring && reply.as_ref().is_none_or(|reply| reply.mail().is_empty()) {
                    if !was_in_turn {
                        let run = self.run_of(id)?;
                        run.session.end_turn();
                        run.told = Default::default();
                        self.set_pending(id, Pending::Role, has_new_role);
                    }
                    return Some(Reply::DropPrompt("The mail has been dealt with.".to_owned()));
                }
                self.note_session(id, hook.payload.session_id.clone());
                reply
            }
            HookEvent::PostTool | HookEvent::ToolFailure if run.cli.batches => None,
            HookEvent::PostTool | HookEvent::ToolFailure | HookEvent::ToolBatch => {
                if self.closing.is_some() {
                    return Some(Reply::context(CLOSING_NOTE.to_owned()));
                }
                (run.note.is_some()
                    || has_new_role
                    || self.hive.wants_summary(id)
                    || self.has_unoffered(id, Urgency::Urgent))
                .then(|| self.hand_over(id, Urgency::Urgent))?
            }
            HookEvent::Stop => {
                // Past the cap the CLI would drop the mail unseen. The turn ends instead, and a ring starts the next.
                let may_go_on =
                    run.session.continuations() + 1 < run.cli.continuations && self.closing.is_none() && !is_halted;
                run.signals.turn_ended(false);
                run.last_words = hook.payload.last_assistant_message.clone().unwrap_or_default();
                self.desks.get_mut(id)?.crashes = 0;
                self.take_receipt(id);
                self.scan_outbox(id);
                if may_go_on && self.has_unoffered(id, Urgency::Normal) {
                    self.run_of(id)?.session.go_on();
                    return self.hand_over(id, Urgency::Quiet);
                }
                self.timers.set(Timer::TurnOver(id.clone()), SETTLING);
                None
            }
            HookEvent::StopFailure => {
                run.signals.turn_ended(true);
                run.courier.failed(Instant::now());
                if let Some(failure) = run.session.failure().filter(|failure| failure.needs_human) {
                    let subject = format!("The API refuses {}", self.hive.office().agent_name(id));
                    self.hive.tell(
                        &Party::Human,
                        subject.clone(),
                        format!("{}\n\nMend that, then run `hivefloor wake {id}`.", failure.text),
                    );
                    self.notify(&subject, "It needs a login or credit.");
                }
                self.ask_to_go_on(id, "The API failed");
                None
            }
            // An idle notice has ended a turn that gave no Stop, and so no receipt.
            HookEvent::Notification if was_in_turn && !run.session.is_in_turn() => {
                run.courier.failed(Instant::now());
                None
            }
            HookEvent::Interrupt => {
                run.courier.interrupted();
                None
            }
            _ => None,
        }
    }

    fn note_session(&mut self, id: &AgentId, session: Option<String>) {
        let is_news = |run: &&mut Run| matches!(run.agent.provider, Provider::Cli(_)) && run.session_id != session;
        let Some(run) = self.desks.get_mut(id).and_then(|desk| desk.run.as_mut()).filter(is_news) else { return };
        let file = self.hive.layout().session(id, &run.agent.provider);
        match fs::write(&file, session.as_deref().unwrap_or_default()) {
            Ok(()) => run.session_id = session,
            Err(error) => {
                self.hive.notice(format!("{id}'s conversation may not be resumed: {}: {error}", file.display()))
            }
        }
    }
}
