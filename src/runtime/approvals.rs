//! Holds a hook open while the human decides, and parks the call when the human is away.

use std::time::Duration;

use tokio::sync::oneshot;

use super::{Runtime, timers::Timer};
use crate::{
    agents::hook::{Hook, HookEvent, Reply},
    guard::budget,
    hive::now,
    model::{Activity, AgentId, Approval, ApprovalId, Change, Decision, Matter, text},
};

const PARKED: &str = "The human has not answered, so this is parked. Do not retry it or work round it. Go on with other \
                      work, or end your turn; you are mailed when the human decides.";
const TOO_LONG: &str = "This needs the human, and is too long to be shown. Run the part that needs them by itself.";

/// A hook that waits for its reply.
pub struct Held {
    pub approval: ApprovalId,
    pub event: HookEvent,
    reply: oneshot::Sender<String>,
}

impl Runtime {
    pub(super) fn hold(&mut self, id: &AgentId, hook: &Hook, matter: Matter, reason: &str) -> Option<Reply> {
        let folder = hook.payload.cwd.as_ref().or(self.hive.office().member(id).map(|member| &member.agent.cwd));
        let sandbox = if hook.leaves_sandbox() { "outside the CLI's sandbox, " } else { "" };
        let reason =
            &format!("{}; {sandbox}in {}", text::line(reason, 600), text::line(&folder?.to_string_lossy(), 300));
        let call = hook.in_full();
        // The CLI's own prompt stays open in its terminal, and shows all of it.
        if hook.activity() == Activity::Shell && call.chars().count() > Approval::SHOWN {
            return (hook.event == HookEvent::PreTool)
                .then(|| Reply::Deny(format!("{TOO_LONG} It was held because {reason}")));
        }
        let is_same = |it: &&Approval| {
            it.agent.as_ref() == Some(id)
                && it.parked
                && matter.call().is_some_and(|call| it.matter.call() == Some(call))
        };
        let is_parked = self.hive.office().approvals.iter().any(|it| is_same(&it));
        let Some(approval) = (!is_parked).then(|| self.hive.ask(Some(id), matter, &call, reason)).flatten() else {
            self.run_of(id)?.session.close_question();
            return Some(Reply::Deny(PARKED.to_owned()));
        };
        let (reply, later) = oneshot::channel();
        self.run_of(id)?.held.push(Held { approval, event: hook.event, reply });
        self.timers.set(Timer::Park(approval), Duration::from_secs(self.hive.settings().park_after_seconds.into()));
        Some(Reply::Later(later))
    }

    pub(super) fn park(&mut self, approval: ApprovalId) {
        if self.hive.office().approval(approval).is_some() {
            self.hive.emit(Change::Parked { approval });
        }
        self.release(approval, Reply::Deny(PARKED.to_owned()));
    }

    /// Clears the entries whose hooks no longer matter: the human answered in the terminal, or interrupted the turn.
    pub(super) fn withdraw_held(&mut self, id: &AgentId, is_over: impl Fn(&Held, &Approval) -> bool) {
        let (office, held) =
            (self.hive.office(), self.desks.get(id).and_then(|desk| desk.run.as_ref()).map(|run| &run.held));
        let over = held
            .into_iter()
            .flatten()
            .filter(|held| office.approval(held.approval).is_none_or(|approval| is_over(held, approval)));
        for approval in over.map(|held| held.approval).collect::<Vec<_>>() {
            self.hive.settle_approval(approval, Decision::Withdrawn, "answered in the terminal");
            self.timers.cancel(&Timer::Park(approval));
            for held in
                self.run_of(id).into_iter().flat_map(|run| run.held.extract_if(.., |held| held.approval == approval))
            {
                // A prompt is left to the terminal. A held call gets no reply, which refuses it.
                if held.event == HookEvent::PermissionRequest {
                    let _ = held.reply.send(String::new());
                }
            }
        }
    }

    pub(super) fn decide(&mut self, id: ApprovalId, decision: Decision, note: &str) -> Result<(), String> {
        let approval = self
            .hive
            .office()
            .approval(id)
            .cloned()
            .ok_or(format!("nothing waits under the id {id}; it may have been answered"))?;
        let is_yes = decision != Decision::Denied;
        match (&approval.matter, &approval.agent) {
            _ if decision == Decision::Withdrawn => return Err("allow it or deny it".to_owned()),
            (matter, _) if decision == Decision::Always && matter.always().is_empty() => {
                return Err("this can only be allowed once".to_owned());
            }
            (Matter::Dialog, _) if is_yes && note.trim().is_empty() => {
                return Err("give the answer as a note, or in its terminal".to_owned());
            }
            (Matter::Budget, whose) if is_yes => {
                self.hive.set_limits(budget::raised(self.hive.office(), whose.as_ref(), now()))?
            }
            (Matter::Call { .. } | Matter::Prompt { .. } | Matter::Dialog, Some(agent)) => {
                let said = match (&approval.matter, is_yes) {
                    (Matter::Dialog, true) => "The human answers:",
                    (_, true) => "The human has allowed this. You may now make exactly this call, once.",
                    (_, false) => "The human has refused this. Do not retry it or work round it.",
                };
                let (said, permit) =
                    (format!("{said} {note}").trim_end().to_owned(), approval.matter.call().filter(|_| is_yes));
                // A pause or a ceiling that came while the call waited still holds.
                let reply = match (permit, self.halt(agent)) {
                    (Some(_), None) => Reply::Allow,
                    (Some(_), Some(reason)) => Reply::Halt(reason.to_owned()),
                    (None, _) => Reply::Deny(said.clone()),
                };
                let is_final = !matches!(reply, Reply::Halt(_));
                if !(self.release(id, reply) && is_final) {
                    permit
                        .into_iter()
                        .for_each(|call| self.hive.emit(Change::Permit { agent: agent.clone(), call, granted: true }));
                    let subject = format!("Decided: {}", text::line(&approval.summary, 100));
                    self.hive.tell(
                        &agent.into(),
                        subject,
                        format!("{said}\n\n{}\n\nIt waited because {}", approval.summary, approval.reason),
                    );
                }
            }
            _ => {}
        }
        self.hive.decide(&approval, decision, note)?;
        approval.agent.iter().for_each(|agent| self.review(agent));
        Ok(())
    }

    /// Tells whether a hook was still there to take the reply.
    fn release(&mut self, approval: ApprovalId, reply: Reply) -> bool {
        self.timers.cancel(&Timer::Park(approval));
        let mut runs = self.desks.iter_mut().filter_map(|(id, desk)| Some((id, desk.run.as_mut()?)));
        let found = runs
            .find_map(|(id, run)| Some((id.clone(), run.held.iter().position(|held| held.approval == approval)?, run)));
        let Some((id, index, run)) = found else { return false };
        let held = run.held.remove(index);
        if held.event == HookEvent::PermissionRequest && run.held.iter().all(|other| other.event != held.event) {
            run.session.close_question();
        }
        let is_halt = matches!(reply, Reply::Halt(_));
        let is_taken = held.reply.send(run.cli.say(reply, held.event)).is_ok();
        if is_halt {
            self.see_halted(&id);
        }
        self.review(&id);
        is_taken
    }
}
