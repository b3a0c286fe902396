//! Makes a message of a draft: finds its recipients and its thread, and counts its hops.

use super::{Hive, error::Result, order};
use crate::model::{Act, Address, ConversationId, Draft, Envelope, Message, MessageId, Party, Tag, text};

/// Of the ids and thread names that senders choose.
const MAX_LABEL: usize = 100;
/// More than an office holds.
const MAX_NAMES: usize = 1000;

impl Hive {
    pub(super) fn compose(&self, id: MessageId, from: &Party, mut draft: Draft) -> Result<Message> {
        if draft.subject.trim().is_empty() && draft.body.trim().is_empty() {
            return Err("it has neither a \"subject\" nor a \"body\"".into());
        }
        if (draft.subject.len() + draft.body.len()) as u64 > order::MAX_BYTES {
            return Err(order::TOO_LARGE.into());
        }
        if draft.to.len() > MAX_NAMES {
            return Err(format!("\"to\" has more than {MAX_NAMES} names").into());
        }
        let named_parent = draft.in_reply_to.as_deref().and_then(|parent| self.find_parent(from, parent));
        if let (None, Some(unknown)) = (&named_parent, draft.in_reply_to.take()) {
            if *from == Party::Human || draft.to.is_empty() {
                return Err(format!("there is no message {} to reply to", text::line(&unknown, 40)).into());
            }
            draft.extra.insert("in_reply_to".to_owned(), unknown.into());
        }
        if draft.to.is_empty() {
            let parent = named_parent.as_ref().ok_or("it has no \"to\"")?;
            let others = if parent.from == *from { &parent.to } else { std::slice::from_ref(&parent.from) };
            // One who has left is answered through whoever stands above the sender.
            draft.to = others
                .iter()
                .map(|it| if self.office.has_inbox(it) { it } else { &Party::Office }.to_string())
                .collect();
        }
        let (to, mut recipients) = self.recipients(from, &draft.to)?;
        if draft.needs_human && *from != Party::Human && !recipients.contains(&Party::Human) {
            recipients.push(Party::Human);
        }
        let starts_work = *from == Party::Human && named_parent.is_none();
        let act = draft.act.unwrap_or(if starts_work { Act::Request } else { Act::Inform });
        let parent =
            named_parent.or_else(|| self.implied_parent(from, act, &recipients).filter(|_| to != Address::Broadcast));

        let chosen = draft.conversation.map(|name| ConversationId(text::line(&name, MAX_LABEL)));
        let in_thread = |mail: &&Envelope| Some(&mail.conversation) == chosen.as_ref() && mail.to.contains(from);
        let before =
            parent.as_ref().or_else(|| self.office.recent_mail.iter().rev().map(|it| &it.mail).find(in_thread));
        let mut message = Message {
            to,
            in_reply_to: parent.as_ref().map(|parent| parent.id),
            hops: before.filter(|before| !starts_afresh(from, before)).map_or(0, |before| before.hops + 1),
            requires_reply: act.obliges_reply() && !draft.waives_reply,
            needs_human: draft.needs_human,
            urgent: draft.urgent,
            sender_id: draft.sender_id.map(|id| text::line(&id, MAX_LABEL)),
            extra: draft.extra,
            recipients,
            ..Message::new(id, from.clone(), Party::Human, act, draft.subject, draft.body)
        };
        if let Some(conversation) = parent.map(|parent| parent.conversation).or(chosen) {
            message.conversation = conversation;
        }
        self.share_with_meeting(&mut message);
        if self.is_superseded(&message) {
            message.tag = Some(Tag::Aside);
        } else if message.hops > self.settings().max_hops && message.recipients != [Party::Human] {
            self.stop_thread(&mut message);
        }
        Ok(message)
    }

    /// One bad name refuses the whole list, so that the sender can send it again without doubling any copy.
    fn recipients(&self, from: &Party, names: &[String]) -> Result<(Address, Vec<Party>)> {
        let (mut recipients, mut is_broadcast) = (Vec::new(), false);
        for name in names {
            let named = match name.trim().trim_start_matches('@').to_lowercase().as_str() {
                "human" | "user" => vec![Party::Human],
                "office" => vec![self.superior(from)],
                "broadcast" | "all" | "everyone" if is_broadcast => continue,
                "broadcast" | "all" | "everyone" => {
                    is_broadcast = true;
                    self.office.members.iter().map(|member| (&member.agent.id).into()).collect()
                }
                _ => vec![(&self.office.find(name)?.agent.id).into()],
            };
            for party in named {
                if party != *from && !recipients.contains(&party) {
                    recipients.push(party);
                }
            }
        }
        let first = recipients.first().ok_or("it would reach nobody but its sender")?;
        Ok((if is_broadcast { Address::Broadcast } else { Address::One(first.clone()) }, recipients))
    }

    /// Who stands above `party`: the manager, and above the manager the human.
    pub(super) fn superior(&self, party: &Party) -> Party {
        Some(self.office.supervisor()).filter(|supervisor| supervisor != party).unwrap_or(Party::Human)
    }

    /// The message meant by an id of the office's, or by one that its sender chose.
    fn find_parent(&self, from: &Party, label: &str) -> Option<Envelope> {
        let by_id = label.parse().ok().and_then(|id| match self.office.tracked(id) {
            Some(tracked) => Some(tracked.mail.clone()),
            None => self.layout.mailbox(from).find(id).map(|message| message.envelope()),
        });
        let is_meant = |mail: &&Envelope| mail.sender_id.as_deref() == Some(label) && mail.to.contains(from);
        by_id.or_else(|| self.office.recent_mail.iter().rev().map(|it| &it.mail).find(is_meant).cloned())
    }

    /// What is sent to someone who waits for just one reply is that reply, unless it could be something else.
    fn implied_parent(&self, from: &Party, act: Act, recipients: &[Party]) -> Option<Envelope> {
        let mut owed = self.office.owed_by(from).filter(|it| recipients.contains(&it.asker));
        let parent = self.find_parent(from, &owed.next().filter(|_| owed.next().is_none())?.mail.to_string())?;
        // An `inform` may be only news of progress on a request.
        (act.is_answer() || *from == Party::Human || (act == Act::Inform && parent.act != Act::Request))
            .then_some(parent)
    }

    /// Turns the message aside to whoever can end the loop. Its sender gets a copy, and so learns of it.
    fn stop_thread(&self, message: &mut Message) {
        let supervisor = self.office.supervisor();
        let meant_for = text::list(&message.recipients);
        let is_party = supervisor == message.from || message.recipients.contains(&supervisor);
        let mut told = vec![supervisor, message.from.clone()];
        told.extend((is_party || message.needs_human).then_some(Party::Human));
        told.sort();
        told.dedup();
        message.body = format!(
            "The office stopped this thread after {} hops. This message from {} to {meant_for} was turned aside to \
             {}.\n\n{}",
            self.settings().max_hops,
            message.from,
            if is_party { "the human" } else { "the manager" },
            message.body
        );
        (message.to, message.recipients) = (Address::One(told[0].clone()), told);
        (message.tag, message.requires_reply) = (Some(Tag::StoppedThread), false);
    }
}

/// The count starts again when the human writes, or when the manager steps into a thread that others looped.
fn starts_afresh(from: &Party, before: &Envelope) -> bool {
    let is_umpire =
        before.tag == Some(Tag::StoppedThread) && before.from != *from && !before.to.contains(&Party::Human);
    *from == Party::Human || is_umpire
}
