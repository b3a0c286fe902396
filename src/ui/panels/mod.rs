//! The side panel. It shows one of these at a time.

mod activity;
mod agent;
mod approvals;
mod compose;
mod library;
mod mail;
mod review;
mod settings;
mod spend;
mod tasks;
mod team;

use bevy_egui::egui::{ScrollArea, Ui};
use egui_commonmark::{CommonMarkCache, CommonMarkViewer};

use super::{floor::build::Builder, query::Fetched, shell::Shared, terminal::Terminals, widgets};
use crate::model::{Answer, Command, Document, MessageId, TaskId, Topic, text, word_enum};

/// Of a document. egui lays all of it out in every frame.
const SHOWN_BYTES: usize = 20_000;

#[derive(Debug, Clone, PartialEq)]
pub enum Panel {
    Team,
    /// Of the selected agent.
    Agent(AgentTab),
    Terminals,
    Mail(Mailbox),
    Tasks,
    /// With the task that is open.
    Review(Option<TaskId>),
    Approvals,
    Board,
    Spend,
    Activity,
    Library,
    Settings,
    Build,
}

word_enum! {
    #[derive(Default)]
    AgentTab, "a tab" {
        #[default]
        Terminal = "Terminal",
        Role = "Role",
        Memory = "Memory",
        Mail = "Its mail",
        Tools = "Timeline",
        Cost = "Cost",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mailbox {
    Yours,
    Everyones,
    /// The thread that has this message.
    Thread(MessageId),
}

impl Panel {
    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// The log has nothing for it.
    pub fn is_live_only(&self) -> bool {
        matches!(self, Self::Build | Self::Terminals | Self::Settings | Self::Library)
    }

    pub fn is_wide(&self) -> bool {
        !matches!(self, Self::Team | Self::Build | Self::Review(None))
    }
}

#[derive(Default)]
pub struct Panels {
    pub terminals: Terminals,
    pub approvals: approvals::Approvals,
    agent: agent::Tabs,
    drafts: compose::Drafts,
    mail: mail::Reader,
    kanban: tasks::Kanban,
    reviews: review::Reviews,
    board: Markdown<u64>,
    library: library::Library,
    settings: settings::Form,
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, panel: &Panel, builder: &mut Builder) {
        match panel {
            Panel::Team => {
                widgets::foot(ui, "compose", |ui| self.drafts.show(ui, shared, None));
                team::show(ui, shared);
            }
            Panel::Agent(tab) => {
                let Some(member) = shared.selected().pop() else { return };
                widgets::foot(ui, "compose", |ui| self.drafts.show(ui, shared, Some(member)));
                self.agent.show(ui, shared, member, *tab, &mut self.terminals, &mut self.mail);
            }
            Panel::Terminals => agent::grid(ui, shared, &mut self.terminals),
            Panel::Mail(mailbox) => self.mail.show(ui, shared, *mailbox),
            Panel::Tasks => self.kanban.show(ui, shared),
            Panel::Review(None) => review::list(ui, shared),
            Panel::Review(Some(task)) => self.reviews.task(ui, shared, *task),
            Panel::Approvals => self.approvals.list(ui, shared),
            Panel::Board => self.board.show(ui, shared, shared.session.counts.board, Document::Board),
            Panel::Spend => spend::show(ui, shared, None),
            Panel::Activity => activity::show(ui, shared, &Topic::Everything),
            Panel::Library => self.library.show(ui, shared),
            Panel::Settings => self.settings.show(ui, shared),
            Panel::Build => builder.panel(ui, shared),
        }
    }
}

/// A file of the hive's, fetched again whenever its key changes.
struct Markdown<K> {
    text: Fetched<K>,
    cache: CommonMarkCache,
}

impl<K> Default for Markdown<K> {
    fn default() -> Self {
        Self { text: Fetched::default(), cache: CommonMarkCache::default() }
    }
}

impl<K: PartialEq> Markdown<K> {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared, key: K, document: Document) {
        // Notes are added at the end of a memory.
        let keeps_end = matches!(document, Document::Memory(_));
        let Some(Answer::Text(all)) = self.text.get(ui, shared.session, key, Command::Document(document)) else {
            return;
        };
        let shown = match keeps_end {
            true => &all[all.ceil_char_boundary(all.len().saturating_sub(SHOWN_BYTES))..],
            false => &all[..all.floor_char_boundary(SHOWN_BYTES)],
        };
        if shared.session.is_past() {
            ui.label(widgets::faint("This is the file as it is today."));
        }
        if shown.len() < all.len() {
            ui.label(widgets::faint("This is only a part. The file in the hive has it all."));
        }
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| CommonMarkViewer::new().show(ui, &mut self.cache, &text::block(shown)));
    }
}
