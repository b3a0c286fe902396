//! A meeting is one thread in which each reply goes to all who are in it, and to the human.

use super::{Hive, error::Result};
use crate::model::{Act, AgentId, Change, ConversationId, Draft, Meeting, Message, MessageId, Party, Tag, text};

/// Each reply costs every other attendee a turn.
pub const MAX_ATTENDEES: usize = 8;

impl Hive {
    /// It ends any meeting before it.
    pub fn meet(&mut self, mut agents: Vec<AgentId>, topic: &str) -> Result<MessageId> {
        agents.sort();
        agents.dedup();
        if !(2..=MAX_ATTENDEES).contains(&agents.len()) || topic.trim().is_empty() {
            return Err(format!("a meeting needs a topic, and from 2 to {MAX_ATTENDEES} agents").into());
        }
        let names = text::list(agents.iter().map(|id| self.office.agent_name(id)));
        let body = format!(
            "{}\n\nThis is a meeting of {names}. Your reply goes to them all and to the human. Give your view once, briefly. \
             After that, write only to settle a disagreement or to answer a question.",
            topic.trim()
        );
        let (to, topic) = (agents.iter().map(ToString::to_string).collect(), text::line(topic, 100));
        let mail = self.send(Draft {
            to,
            act: Some(Act::Query),
            subject: format!("Meeting: {topic}"),
            body,
            ..Draft::default()
        })?;
        self.emit(Change::Meeting {
            meeting: Some(Meeting { conversation: ConversationId(mail.to_string()), topic, agents }),
        });
        Ok(mail)
    }

    pub fn adjourn(&mut self) {
        if self.office.meeting.is_some() {
            self.emit(Change::Meeting { meeting: None });
        }
    }

    /// Only first views and questions wake the others, or each reply would bring on several more.
    pub(super) fn share_with_meeting(&self, message: &mut Message) {
        let Some(meeting) = self.office.meeting.as_ref().filter(|it| it.conversation == message.conversation) else {
            return;
        };
        for party in meeting.agents.iter().map(Party::from).chain([Party::Human]) {
            if party != message.from && !message.recipients.contains(&party) {
                message.recipients.push(party);
            }
        }
        if message.from != Party::Human {
            message.tag = message.tag.or((message.hops > 1 && !message.act.obliges_reply()).then_some(Tag::Aside));
            message.requires_reply = false;
        }
    }
}
