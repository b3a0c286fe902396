//! Mail: yours, everyone's by thread, and one thread with its reply.

use std::collections::HashMap;

use bevy_egui::egui::{RichText, ScrollArea, Ui};

use super::{Mailbox, Panel, activity, compose::Editor};
use crate::{
    model::{
        AgentId, Answer, Command, ConversationId, Draft, Envelope, Letter, MailState, MessageId, Party, Tag, Topic,
        text,
    },
    sim::art::Icon,
    ui::{
        query::Fetched,
        shell::Shared,
        theme,
        widgets::{self, faint, one_line, strong},
    },
};

const INBOX_LETTERS: usize = 200;
const THREAD_LETTERS: usize = 30;
/// egui lays out a label whole, and a message can be a megabyte.
const SHOWN_CHARS: usize = 6000;
/// With mail pouring in, a long list is grouped no more often than this, in seconds.
const REGROUP_EVERY: f64 = 0.5;

#[derive(Default)]
pub struct Reader {
    inbox: Fetched<u64>,
    letters: Fetched<(Vec<MessageId>, u64)>,
    grouped: Grouped,
    /// By thread, so that a draft never goes to another.
    replies: HashMap<ConversationId, Editor>,
    came_from: Option<Panel>,
    marked_read: Vec<MessageId>,
}

/// The threads, newest first: the last message of each, and the ids of all.
#[derive(Default)]
struct Grouped {
    of: (u64, usize),
    at: f64,
    threads: Vec<(Envelope, Vec<MessageId>)>,
    /// The places of those that one agent is in.
    of_agent: Option<(AgentId, Vec<usize>)>,
}

impl Reader {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, mailbox: Mailbox) {
        if let Mailbox::Thread(mail) = mailbox {
            return self.thread(ui, shared, mail);
        }
        if shared.session.is_past() {
            return self.threads(ui, shared, None);
        }
        ui.horizontal(|ui| {
            for (choice, label) in [(Mailbox::Yours, "For you"), (Mailbox::Everyones, "All threads")] {
                if ui.selectable_label(choice == mailbox, label).clicked() {
                    shared.focus.open(Panel::Mail(choice));
                }
            }
        });
        if mailbox == Mailbox::Yours { self.inbox(ui, shared) } else { self.threads(ui, shared, None) }
    }

    fn inbox(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (key, query) = (shared.session.counts.inbox, Command::Inbox { limit: INBOX_LETTERS });
        let Some(Answer::Letters(letters)) = self.inbox.get(ui, shared.session, key, query) else { return };
        let unread: Vec<_> =
            letters.iter().filter(|it| it.state == MailState::Delivered).map(|it| it.message.id).collect();
        if unread.len() > 1 && ui.small_button("Mark all as read").clicked() {
            shared.session.tell(Command::MarkRead(unread));
        }
        widgets::rows(
            ui,
            "inbox",
            letters.len(),
            "No mail for you yet. Reports and questions come here.",
            |ui, index| {
                let Letter { message, state } = &letters[letters.len() - 1 - index];
                let note = match state {
                    MailState::Delivered => RichText::new("new").color(theme::HONEY),
                    _ if shared.office.owed_by(&Party::Human).any(|it| it.mail == message.id) => {
                        RichText::new("answer owed").color(theme::HONEY)
                    }
                    other => faint(other.word()),
                };
                entry(ui, shared, &message.envelope(), note, &mut self.came_from);
            },
        );
    }

    pub fn threads(&mut self, ui: &mut Ui, shared: &mut Shared, agent: Option<&AgentId>) {
        activity::older(ui, shared, &Topic::Mail);
        self.regroup(ui, shared);
        let Grouped { threads, of_agent, .. } = &mut self.grouped;
        if let Some(id) = agent.filter(|id| of_agent.as_ref().is_none_or(|(known, _)| known != *id)) {
            let is_in = |(last, _): &(Envelope, _)| last.from.agent() == Some(id) || last.to.contains(&id.into());
            *of_agent = Some((id.clone(), (0..threads.len()).filter(|index| is_in(&threads[*index])).collect()));
        }
        let chosen = of_agent.as_ref().filter(|_| agent.is_some()).map(|(_, places)| places);
        widgets::rows(
            ui,
            "threads",
            chosen.map_or(threads.len(), Vec::len),
            "No mail has been sent yet.",
            |ui, index| {
                let (last, ids) = &threads[chosen.map_or(index, |places| places[index])];
                let note = match shared.office.tracked(last.id).map(|it| it.state()) {
                    Some(MailState::Bounced) => RichText::new("bounced").color(theme::BAD),
                    Some(MailState::Delivered) => RichText::new("unread").color(theme::CALM),
                    _ => faint(text::count(ids.len(), "message")),
                };
                entry(ui, shared, last, note, &mut self.came_from);
            },
        );
    }

    fn regroup(&mut self, ui: &Ui, shared: &mut Shared) {
        let (chronicle, now) = (shared.session.chronicle(&Topic::Mail), ui.input(|input| input.time));
        let (of, is_long) = ((chronicle.version, chronicle.entries.len()), chronicle.entries.len() > 2000);
        if of == self.grouped.of || (is_long && now - self.grouped.at < REGROUP_EVERY) {
            return;
        }
        let (mut threads, mut places) = (Vec::<(Envelope, Vec<MessageId>)>::new(), HashMap::new());
        for mail in chronicle.entries.iter().rev().filter_map(|entry| entry.mail.as_deref()) {
            let place = *places.entry(&mail.conversation).or_insert_with(|| {
                threads.push((mail.clone(), Vec::new()));
                threads.len() - 1
            });
            threads[place].1.push(mail.id);
        }
        self.grouped = Grouped { of, at: now, threads, of_agent: None };
    }

    fn thread(&mut self, ui: &mut Ui, shared: &mut Shared, mail: MessageId) {
        if ui.button("‹ Back").clicked() {
            shared.focus.open(self.came_from.take().unwrap_or(Panel::Mail(Mailbox::Yours)));
        }
        self.regroup(ui, shared);
        let known = self.grouped.threads.iter().find(|(_, ids)| ids.contains(&mail));
        let ids: Vec<_> = known.map_or(vec![mail], |(_, ids)| ids.iter().take(THREAD_LETTERS).rev().copied().collect());
        let key = (ids.clone(), shared.session.counts.inbox);
        let Some(Answer::Letters(letters)) = self.letters.get(ui, shared.session, key, Command::Letters(ids.clone()))
        else {
            return;
        };
        if letters.iter().all(|letter| !ids.contains(&letter.message.id)) {
            return;
        }
        let mine =
            letters.iter().map(|it| &it.message).filter(|it| it.recipients.contains(&Party::Human)).map(|it| it.id);
        let mine: Vec<_> = mine.collect();
        if !mine.is_empty() && !shared.session.is_past() && self.marked_read != mine {
            shared.session.tell(Command::MarkRead(mine.clone()));
            self.marked_read = mine;
        }
        let answered =
            letters.iter().rev().find_map(|it| Some((&it.message, shared.office.member(it.message.from.agent()?)?)));
        if let Some((message, sender)) = answered.filter(|_| !shared.session.is_past()) {
            let is_meeting = shared.office.meeting.as_ref().is_some_and(|it| it.conversation == message.conversation);
            let title = format!("Reply to {}", if is_meeting { "the meeting" } else { &sender.agent.name });
            let (to, subject) =
                (vec![sender.agent.id.to_string()], format!("Re: {}", message.headline().trim_start_matches("Re: ")));
            let draft =
                |body| Draft { to, in_reply_to: Some(message.id.to_string()), subject, body, ..Draft::default() };
            let editor = self.replies.entry(message.conversation.clone()).or_default();
            widgets::foot(ui, "reply", |ui| editor.show(ui, shared.session, &title, "", draft));
        }
        ScrollArea::vertical().id_salt(mail).auto_shrink(false).stick_to_bottom(letters.len() > 1).show(ui, |ui| {
            letters.iter().for_each(|letter| widgets::card(ui, theme::CARD, |ui| body(ui, shared, letter)));
        });
    }
}

fn body(ui: &mut Ui, shared: &Shared, Letter { message, state }: &Letter) {
    let state = shared.office.tracked(message.id).map_or(*state, |tracked| tracked.state());
    heading(ui, shared, &message.envelope(), faint(state.word()));
    if message.tag == Some(Tag::LastWords) {
        ui.label(faint("It ended its turn without answering. These were its last words."));
    }
    let full = message.full_text();
    // The heading has a short subject already.
    let full =
        full.strip_prefix(message.subject.trim()).filter(|_| message.subject.len() < 50).unwrap_or(&full).trim_start();
    if !full.is_empty() {
        widgets::prose(ui, &full.chars().take(SHOWN_CHARS).collect::<String>());
    }
    if full.chars().nth(SHOWN_CHARS).is_some() {
        ui.label(faint(format!("`hivefloor mail {}` prints the rest.", message.id)));
    }
}

/// A row that opens its thread.
fn entry(ui: &mut Ui, shared: &mut Shared, mail: &Envelope, note: RichText, came_from: &mut Option<Panel>) {
    if widgets::card_button(ui, mail.id, false, |ui| heading(ui, shared, mail, note)).clicked() {
        came_from.clone_from(&shared.focus.panel);
        shared.focus.open(Panel::Mail(Mailbox::Thread(mail.id)));
    }
}

fn heading(ui: &mut Ui, shared: &Shared, mail: &Envelope, note: RichText) {
    let route = format!(
        "{} → {}",
        shared.office.name(&mail.from),
        text::list(mail.to.iter().take(8).map(|it| shared.office.name(it)))
    );
    ui.horizontal(|ui| {
        ui.add(shared.pictures.icon(Icon::envelope(mail.act, mail.tag), 32.0));
        ui.vertical(|ui| {
            widgets::ends(
                ui,
                |ui| one_line(ui, strong(&mail.subject)),
                |ui| drop(ui.label(widgets::clock(mail.id.time()))),
            );
            widgets::ends(ui, |ui| one_line(ui, faint(format!("{} · {route}", mail.act))), |ui| drop(ui.label(note)));
        });
    });
}
