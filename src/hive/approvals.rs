//! The queue of what waits for the human.

use super::{Hive, error::Result, now};
use crate::model::{
    Act, AgentId, Approval, ApprovalId, Change, Decision, Draft, Hire, Matter, Message, Party, Tag, text,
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
        let (summary, reason) = (text::for_judging(summary, Approval::SHOWN), text::line(reason, 1000));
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
                let id = self.router.next_id();
                let reply = self.compose(id, &Party::Human, draft)?;
                // First, or the reply would settle it as answered by mail.
                self.settle_approval(approval.id, decision, note);
                self.post(reply);
                // The decision stands, and a failure to file its question shows as a fault.
                let _ = self.mark_read(&Party::Human, &[*mail]);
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
}
