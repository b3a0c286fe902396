//! Mail: what a sender writes, what the office delivers, and what the log keeps of it.

use serde::{Deserialize, Serialize};

use super::{Address, ConversationId, Extra, MessageId, Party, TaskId, Timestamp, text, word_enum};

word_enum! {
    Act, "an act" {
        Request = "request",
        Inform = "inform",
        Propose = "propose",
        Query = "query",
        Agree = "agree",
        Refuse = "refuse",
        Done = "done",
    }
}

impl Act {
    pub fn obliges_reply(self) -> bool {
        matches!(self, Self::Request | Self::Query | Self::Propose)
    }

    /// Whether it makes sense only as an answer to something.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Agree | Self::Refuse | Self::Done)
    }
}

/// What a sender asks for. Names are still as they were typed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub to: Vec<String>,
    pub act: Option<Act>,
    pub subject: String,
    pub body: String,
    pub in_reply_to: Option<String>,
    pub conversation: Option<String>,
    pub sender_id: Option<String>,
    /// The sender said `"requires_reply": false`.
    pub waives_reply: bool,
    pub needs_human: bool,
    pub urgent: bool,
    pub extra: Extra,
}

/// A message as it lies in an inbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub conversation: ConversationId,
    pub in_reply_to: Option<MessageId>,
    pub from: Party,
    pub to: Address,
    pub act: Act,
    pub subject: String,
    pub body: String,
    pub hops: u32,
    pub requires_reply: bool,
    pub needs_human: bool,
    pub created_at: Timestamp,
    /// Everyone who got a copy.
    pub recipients: Vec<Party>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub urgent: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<Tag>,
    /// The `id` that the sender wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender_id: Option<String>,
    /// The sender's other keys. They are nested so that none can pose as a field of the office's.
    #[serde(default, skip_serializing_if = "Extra::is_empty")]
    pub extra: Extra,
}

/// Why the office wrote or redirected a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tag {
    Bounce,
    /// What an agent said as it ended its turn without answering.
    LastWords,
    /// The message that passed the hop cap.
    StoppedThread,
    /// The assignment of a task.
    Task(TaskId),
    /// A notice that is not worth a model turn of its own.
    Aside,
}

/// How soon a recipient is shown a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// With its next turn, whenever that comes.
    Quiet,
    /// When its turn ends; at once if it is idle.
    Normal,
    /// After the running tool call.
    Urgent,
}

impl Message {
    /// A message that starts a thread and obliges what its act obliges.
    pub fn new(id: MessageId, from: Party, to: Party, act: Act, subject: String, body: String) -> Self {
        Self {
            id,
            conversation: ConversationId(id.to_string()),
            in_reply_to: None,
            from,
            to: Address::One(to.clone()),
            act,
            subject,
            body,
            hops: 0,
            requires_reply: act.obliges_reply(),
            needs_human: false,
            created_at: id.time(),
            recipients: vec![to],
            urgent: false,
            tag: None,
            sender_id: None,
            extra: Extra::new(),
        }
    }

    pub fn urgency(&self, recipient: &Party) -> Urgency {
        let announcement = self.to == Address::Broadcast && self.act == Act::Inform && self.from != Party::Human;
        match self.tag {
            Some(Tag::Aside) => Urgency::Quiet,
            // Waking those who were looping would start the loop again.
            Some(Tag::StoppedThread) if *recipient == self.from || self.recipients.contains(&Party::Human) => {
                Urgency::Quiet
            }
            Some(Tag::Task(_)) => Urgency::Normal,
            _ if announcement => Urgency::Quiet,
            _ if self.urgent || self.from == Party::Human => Urgency::Urgent,
            _ => Urgency::Normal,
        }
    }

    /// The subject, or the start of the body when there is none.
    pub fn headline(&self) -> String {
        text::line(if self.subject.trim().is_empty() { &self.body } else { &self.subject }, 120)
    }

    /// All that the sender wrote, safe to show.
    pub fn full_text(&self) -> String {
        let extra = (!self.extra.is_empty()).then(|| serde_json::Value::from(self.extra.clone()).to_string());
        let parts = [self.subject.trim(), self.body.trim(), extra.as_deref().unwrap_or_default()];
        text::block(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"))
    }

    pub fn envelope(&self) -> Envelope {
        Envelope {
            id: self.id,
            conversation: self.conversation.clone(),
            in_reply_to: self.in_reply_to,
            from: self.from.clone(),
            to: self.recipients.clone(),
            act: self.act,
            subject: self.headline(),
            hops: self.hops,
            requires_reply: self.requires_reply,
            tag: self.tag,
            sender_id: self.sender_id.clone(),
        }
    }
}

/// A message without its body.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    pub id: MessageId,
    pub conversation: ConversationId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_reply_to: Option<MessageId>,
    pub from: Party,
    pub to: Vec<Party>,
    pub act: Act,
    pub subject: String,
    pub hops: u32,
    pub requires_reply: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<Tag>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender_id: Option<String>,
}

word_enum! {
    MailState, "a state of mail" {
        Delivered = "delivered",
        Read = "read",
        Answered = "answered",
        Bounced = "bounced",
    }
}

/// A message with its state, as a query returns it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    #[serde(flatten)]
    pub message: Message,
    pub state: MailState,
}
