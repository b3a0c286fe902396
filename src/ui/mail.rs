//! Reading what the fold does not hold, and so must be fetched: the inbox, a message's body, the board.

use std::collections::HashMap;

use bevy_egui::egui::{RichText, ScrollArea, Ui};

use super::{
    Shared, compose, lists,
    query::Fetched,
    theme,
    widgets::{self, faint, one_line, strong},
};
use crate::{
    model::{Answer, Command, Draft, Envelope, Letter, MailState, MessageId, Party, Tag, text},
    sim::art::Icon,
};

const INBOX_LETTERS: usize = 100;
/// egui lays out a label whole, and a message can be a megabyte.
const SHOWN_CHARS: usize = 20_000;

#[derive(Default)]
pub struct Reader {
    inbox: Fetched<u64>,
    board: Fetched<u64>,
    letter: Fetched<(MessageId, u64)>,
    open: Option<MessageId>,
    /// By the message answered, so that a draft never goes to another.
    replies: HashMap<MessageId, compose::Editor>,
    marked_read: Option<MessageId>,
}

impl Reader {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    pub fn inbox(&mut self, ui: &mut Ui, shared: &mut Shared, scroll: ScrollArea) {
        let (key, query) = (shared.session.counts.inbox, Command::Inbox { limit: INBOX_LETTERS });
        let Some(Answer::Letters(letters)) = self.inbox.get(ui, shared.session, key, query) else { return };
        lists::rows(ui, scroll, letters.len(), "No mail for you yet. Reports and questions come here.", |ui, index| {
            let Letter { message, state } = &letters[letters.len() - 1 - index];
            let note = match state {
                MailState::Delivered => RichText::new("new").color(theme::HONEY),
                _ if shared.office.owed_by(&Party::Human).any(|it| it.mail == message.id) => {
                    RichText::new("answer owed").color(theme::HONEY)
                }
                other => faint(other.word()),
            };
            self.open = envelope(ui, shared, &message.envelope(), note).or(self.open);
        });
    }

    pub fn traffic(&mut self, ui: &mut Ui, shared: &mut Shared, scroll: ScrollArea) {
        let recent = &shared.office.recent_mail;
        lists::rows(ui, scroll, recent.len(), "The team has sent no mail yet.", |ui, index| {
            let tracked = &recent[recent.len() - 1 - index];
            let note = match tracked.state() {
                MailState::Bounced => RichText::new("bounced").color(theme::BAD),
                MailState::Read if shared.office.obligations.iter().any(|it| it.mail == tracked.mail.id) => {
                    RichText::new("answer owed").color(theme::CALM)
                }
                other => faint(other.word()),
            };
            self.open = envelope(ui, shared, &tracked.mail, note).or(self.open);
        });
    }

    pub fn letter(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.open.take_if(|_| ui.button("‹ Back").clicked());
        let Some(mail) = self.open else { return };
        let key = (mail, shared.session.counts.inbox);
        let Some(Answer::Letters(letters)) = self.letter.get(ui, shared.session, key, Command::Letters(vec![mail]))
        else {
            return;
        };
        let Some(Letter { message, state }) = letters.first().filter(|letter| letter.message.id == mail) else {
            return;
        };
        let is_mine = message.recipients.contains(&Party::Human);
        if is_mine && self.marked_read.replace(mail) != Some(mail) {
            shared.session.tell(Command::MarkRead(vec![mail]));
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            envelope(ui, shared, &message.envelope(), faint(state.word()));
            if message.tag == Some(Tag::LastWords) {
                ui.label(faint("It ended its turn without answering. These were its last words."));
            }
            let full = message.full_text();
            // The card above has the subject already.
            let full = full
                .strip_prefix(&format!("{}\n\n", message.headline()))
                .filter(|_| message.subject.len() < 30)
                .unwrap_or(&full);
            widgets::prose(ui, &full.chars().take(SHOWN_CHARS).collect::<String>());
            if full.chars().nth(SHOWN_CHARS).is_some() {
                ui.label(faint(format!("`hivefloor mail {mail}` prints the rest.")));
            }
            if let Some(sender) = message.from.agent().filter(|_| is_mine).and_then(|id| shared.office.member(id)) {
                let subject = format!("Re: {}", message.headline());
                let draft = |body| Draft { in_reply_to: Some(mail.to_string()), subject, body, ..Draft::default() };
                self.replies.entry(mail).or_default().show(
                    ui,
                    shared.session,
                    &format!("Reply to {}", sender.agent.name),
                    "",
                    draft,
                );
            }
        });
    }

    pub fn board(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let key = shared.session.counts.board;
        let Some(Answer::Text(board)) =
            self.board.get(ui, shared.session, key, Command::Document(crate::model::Document::Board))
        else {
            return;
        };
        for line in board.lines().take(1000).filter(|line| !line.trim().is_empty()) {
            match line.strip_prefix('#') {
                Some(heading) => {
                    drop(ui.label(strong(text::line(heading.trim_start_matches('#'), 200)).color(theme::HONEY)))
                }
                None => widgets::prose(ui, line),
            }
        }
    }
}

/// Returns the message's id if it was clicked.
fn envelope(ui: &mut Ui, shared: &Shared, mail: &Envelope, note: RichText) -> Option<MessageId> {
    let route =
        format!("{} → {}", shared.office.name(&mail.from), text::list(mail.to.iter().map(|it| shared.office.name(it))));
    let card = widgets::card_button(ui, mail.id, |ui| {
        ui.horizontal(|ui| {
            ui.add(shared.pictures.icon(Icon::envelope(mail.act, mail.tag), 32.0));
            ui.vertical(|ui| {
                widgets::ends(
                    ui,
                    |ui| one_line(ui, strong(&mail.subject)),
                    |ui| drop(ui.label(widgets::clock(mail.id.time()))),
                );
                widgets::ends(
                    ui,
                    |ui| one_line(ui, faint(format!("{} · {route}", mail.act))),
                    |ui| drop(ui.label(note)),
                );
            });
        });
    });
    card.clicked().then_some(mail.id)
}
