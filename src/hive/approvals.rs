//! The queue of what waits for the human, and the limits that the human has set.

use serde::Deserialize;

use super::{Hive, error::Result, files, now};
use crate::model::{
    Act, AgentId, Approval, ApprovalId, Change, Decision, Draft, Hire, Limits, Matter, Message, Party, Tag, text,
};

/// Of each kind, so that a flood of questions keeps no call out. Nobody would get through more.
const MAX_WAITING: usize = 200;

impl Hive {
    /// Nothing, if the queue is full.
    pub fn ask(&mut self, agent: Option<&AgentId>, matter: Matter, summary: &str, reason: &str) -> Option<ApprovalId> {
        let is_alike = |it: &&Approval| std::mem::discriminant(&it.matter) == std::mem::discriminant(&matter);
        if self.office.approvals.iter().filter(is_alike).count() >= MAX_WAITING {
            return None;
        }
        let id = ApprovalId(self.office.last_approval + 1);
        let (summary, reason) = (text::exact(summary, 16_000), text::line(reason, 1000));
        self.emit(Change::Asked {
            approval: Approval { id, agent: agent.cloned(), matter, summary, reason, asked_at: now(), parked: false },
        });
        Some(id)
    }

    pub fn settle_approval(&mut self, id: ApprovalId, decision: Decision, note: &str) {
        if self.office.approval(id).is_some() {
            self.emit(Change::Decided { approval: id, decision, note: text::line(note, 500) });
        }
    }

    /// Carries out the human's decision on a matter that is the hive's alone: mail or a hire.
    pub fn decide(&mut self, approval: &Approval, decision: Decision, note: &str) -> Result<()> {
        let (is_yes, asker) = (decision != Decision::Denied, approval.agent.as_ref().map(Party::from));
        match (&approval.matter, asker.filter(|asker| self.office.has_inbox(asker))) {
            (Matter::Question { mail } | Matter::Thread { mail }, Some(_)) => {
                let (act, subject) = (
                    Some(if is_yes { Act::Agree } else { Act::Refuse }),
                    format!("Re: {}", text::line(&approval.summary, 100)),
                );
                let draft = Draft {
                    in_reply_to: Some(mail.to_string()),
                    act,
                    subject,
                    body: note.to_owned(),
                    ..Draft::default()
                };
                // First, or the reply would settle it as answered by mail.
                self.settle_approval(approval.id, decision, note);
                self.send(draft)?;
                self.mark_read(&Party::Human, &[*mail])?;
            }
            (Matter::Hire { recruit }, asker) => {
                if is_yes {
                    let agent = self.candidate(&Hire { recruit: recruit.clone(), ..Hire::default() })?;
                    self.hire(agent)?;
                }
                let subject =
                    format!("The human {} {}", if is_yes { "has hired" } else { "will not hire" }, recruit.name);
                asker.inspect(|asker| self.tell(asker, subject, note.to_owned()));
            }
            _ => {}
        }
        self.settle_approval(approval.id, decision, note);
        Ok(())
    }

    /// Mail that the human must answer joins the queue, and leaves it when the human replies.
    pub(super) fn queue_mail(&mut self, message: &Message) {
        let answered = self.office.approvals.iter().find(|it| {
            message.from == Party::Human && it.matter.mail().is_some_and(|it| Some(it) == message.in_reply_to)
        });
        if let Some(id) = answered.map(|approval| approval.id) {
            self.settle_approval(id, Decision::Withdrawn, "answered by mail");
        }
        let matter = match message.tag {
            _ if !message.recipients.contains(&Party::Human) => return,
            Some(Tag::StoppedThread) => Matter::Thread { mail: message.id },
            _ if message.requires_reply => Matter::Question { mail: message.id },
            _ => return,
        };
        self.ask(message.from.agent(), matter, &message.headline(), &message.body);
    }

    pub fn set_limits(&mut self, limits: Limits) -> Result<()> {
        check(&limits)?;
        self.limits.refresh(parse_limits);
        self.limits.save(limits)?;
        self.reload_limits();
        Ok(())
    }

    /// A file that does not parse leaves the last limits in force, which the log remembers across a start.
    pub(super) fn reload_limits(&mut self) {
        self.limits.refresh(parse_limits);
        self.touch(self.layout.limits());
        let unknown = text::list(self.limits.value().extra.keys());
        let problem = self.limits.problem().map(|it| format!("{it}; the last good limits stay in force"));
        if problem.is_none() && *self.limits.value() != self.office.limits {
            self.emit(Change::LimitsChanged { limits: self.limits.value().clone() });
        }
        self.set_fault(
            "limits.json",
            problem.or((!unknown.is_empty()).then(|| format!("no limit is called {unknown}"))),
        );
    }
}

pub(super) fn parse_limits(text: &str) -> Result<Limits, String> {
    let value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let object = files::object(value, &["office", "agents", "unpriced_tokens", "unattended", "confirmed"])?;
    Limits::deserialize(object).map_err(|error| error.to_string()).and_then(|limits| check(&limits).map(|()| limits))
}

fn check(limits: &Limits) -> Result<(), String> {
    match limits
        .agents
        .values()
        .chain([&limits.office])
        .filter_map(|ceiling| ceiling.usd)
        .find(|usd| !(0.0..1e9).contains(usd))
    {
        Some(usd) => Err(format!("a ceiling of ${usd} makes no sense")),
        None => Ok(()),
    }
}
