//! The side panel while no agent is selected: the team, mail, tasks, the board and the feed.

use bevy_egui::egui::{RichText, ScrollArea, Ui};

use super::{
    Shared, agent, mail, review, theme,
    widgets::{self, faint, one_line, strong},
};
use crate::model::{TaskCard, TaskStatus, word_enum};

word_enum! {
    #[derive(Default)]
    Tab, "a tab" {
        #[default]
        Team = "Team",
        Inbox = "Inbox",
        Review = "Review",
        Mail = "Mail",
        Tasks = "Tasks",
        Board = "Board",
        Feed = "Feed",
    }
}

/// Of the cards in long lists, of which only those in view are laid out.
pub const ROW_HEIGHT: f32 = 50.0;

pub fn show(ui: &mut Ui, shared: &mut Shared, tab: &mut Tab, reader: &mut mail::Reader, reviews: &mut review::Reviews) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 6.0;
        for &choice in Tab::ALL {
            let mark = if choice == Tab::Inbox && shared.office.human_unread > 0 { " ●" } else { "" };
            if ui.selectable_value(tab, choice, format!("{choice}{mark}")).clicked() {
                reader.close();
            }
        }
    });
    ui.add_space(2.0);
    let scroll = ScrollArea::vertical().id_salt(tab.word()).auto_shrink(false);
    match tab {
        Tab::Team => team(ui, shared, scroll),
        Tab::Inbox | Tab::Mail if reader.is_open() => reader.letter(ui, shared),
        Tab::Inbox => reader.inbox(ui, shared, scroll),
        Tab::Mail => reader.traffic(ui, shared, scroll),
        Tab::Review => reviews.list(ui, shared, scroll),
        Tab::Tasks => tasks(ui, shared, scroll),
        Tab::Board => drop(scroll.show(ui, |ui| reader.board(ui, shared))),
        Tab::Feed => feed(ui, shared, scroll),
    }
}

/// Lays out only the rows in view.
pub fn rows(ui: &mut Ui, scroll: ScrollArea, count: usize, when_empty: &str, mut row: impl FnMut(&mut Ui, usize)) {
    if count == 0 {
        return widgets::empty(ui, when_empty);
    }
    scroll.show_rows(ui, ROW_HEIGHT, count, |ui, range| range.for_each(|index| row(ui, index)));
}

fn team(ui: &mut Ui, shared: &mut Shared, scroll: ScrollArea) {
    let members = &shared.office.members;
    rows(ui, scroll, members.len(), "Nobody works here yet. Hire someone.", |ui, index| {
        let member = &members[index];
        if widgets::card_button(ui, &member.agent.id, |ui| agent::summary(ui, shared, member)).clicked() {
            *shared.selected = Some(member.agent.id.clone());
        }
    });
}

fn tasks(ui: &mut Ui, shared: &Shared, scroll: ScrollArea) {
    let mut cards: Vec<&TaskCard> = shared.office.tasks.iter().rev().collect();
    cards.sort_by_key(|card| (!card.status.is_open(), card.is_blocked()));
    rows(
        ui,
        scroll,
        cards.len(),
        "No tasks yet. The manager makes them from the jobs that you give it.",
        |ui, index| {
            let card = cards[index];
            let colour = match card.status {
                _ if card.is_blocked() => theme::CALM,
                TaskStatus::Doing | TaskStatus::Review => theme::GOOD,
                TaskStatus::Todo => theme::HONEY,
                TaskStatus::Done | TaskStatus::Cancelled => theme::FAINT,
            };
            widgets::card(ui, theme::CARD, |ui| {
                let who = card.assignee.as_ref().map_or("unassigned", |id| shared.office.agent_name(id));
                let title = if card.status.is_open() { strong(&card.title) } else { faint(&card.title) };
                widgets::ends(ui, |ui| one_line(ui, title), |ui| drop(ui.label(faint(card.id.to_string()))));
                let state = RichText::new(card.state()).color(colour);
                widgets::ends(
                    ui,
                    |ui| one_line(ui, state),
                    |ui| drop(ui.label(faint(format!("{who} · priority {}", card.priority)))),
                );
            });
        },
    );
}

fn feed(ui: &mut Ui, shared: &Shared, scroll: ScrollArea) {
    let feed = &shared.session.feed;
    if feed.is_empty() {
        return widgets::empty(ui, "Nothing has happened since the window opened.");
    }
    ui.spacing_mut().item_spacing.y = 2.0;
    scroll.stick_to_bottom(true).show_rows(ui, ui.spacing().interact_size.y, feed.len(), |ui, range| {
        for (at, line) in feed.range(range) {
            ui.horizontal(|ui| {
                ui.label(widgets::clock(*at));
                one_line(ui, RichText::new(line).size(12.0));
            });
        }
    });
}
