//! The ledger as a kanban. A card can be dragged onto an agent on the floor.

use bevy_egui::egui::{RichText, ScrollArea, Sense, Ui};

use super::Panel;
use crate::{
    model::{Answer, Command, Lane, Office, TaskCard, TaskChange, TaskId, TaskResult, text},
    ui::{
        deeds,
        dialogs::Dialog,
        floor::Held,
        query::Fetched,
        shell::Shared,
        theme,
        widgets::{self, faint, one_line, strong},
    },
};

const CARD_HEIGHT: f32 = 70.0;

#[derive(Default)]
pub struct Kanban {
    open: Option<TaskId>,
    details: Fetched<TaskCard>,
}

impl Kanban {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let office = shared.office;
        if !shared.session.is_past() {
            widgets::ends(
                ui,
                |ui| one_line(ui, faint("Drag a card onto an agent to assign it.")),
                |ui| {
                    if ui.button("+ Task").clicked() {
                        shared.focus.dialog = Some(Dialog::Task(Box::default()));
                    }
                },
            );
        }
        let open = self.open.and_then(|id| office.task(id));
        if let Some(card) = open {
            widgets::foot(ui, "task", |ui| widgets::card(ui, theme::WELL, |ui| self.details(ui, shared, card)));
        }
        ui.columns(Lane::ALL.len(), |columns| {
            for (ui, &lane) in columns.iter_mut().zip(Lane::ALL) {
                let mut cards: Vec<_> = office.tasks.iter().filter(|card| card.lane() == Some(lane)).collect();
                match lane {
                    Lane::Done => cards.reverse(),
                    _ => cards.sort_by_key(|card| (card.is_blocked(), std::cmp::Reverse(card.priority))),
                }
                ui.label(strong(format!("{lane}  {}", cards.len())).color(theme::of_lane(lane)));
                ScrollArea::vertical().id_salt(lane.word()).auto_shrink(false).show_rows(
                    ui,
                    CARD_HEIGHT,
                    cards.len(),
                    |ui, shown| {
                        for card in &cards[shown] {
                            // What the open task waits for, and what waits for it.
                            let is_related = open.is_some_and(|it| {
                                it.id == card.id || it.depends_on.contains(&card.id) || card.depends_on.contains(&it.id)
                            });
                            let response = widgets::sensing_card(
                                ui,
                                card.id,
                                is_related,
                                if shared.session.is_past() { Sense::click() } else { Sense::click_and_drag() },
                                |ui| face(ui, office, card),
                            );
                            response.dnd_set_drag_payload(Held::Task(card.id));
                            if response.clicked() {
                                self.open = Some(card.id).filter(|id| self.open != Some(*id));
                            }
                            (!shared.session.is_past())
                                .then(|| response.context_menu(|ui| assignees(ui, shared, card)));
                        }
                    },
                );
            }
        });
    }

    fn details(&mut self, ui: &mut Ui, shared: &mut Shared, card: &TaskCard) {
        widgets::ends(
            ui,
            |ui| one_line(ui, strong(format!("{}  {}", card.id, card.title))),
            |ui| _ = self.open.take_if(|_| ui.small_button("Close").clicked()),
        );
        let after = card.depends_on.iter().map(|id| shared.office.task_line(*id));
        after.take(6).for_each(|line| one_line(ui, faint(format!("After {line}"))));
        if let Some(Answer::Review(review)) =
            self.details.get(ui, shared.session, card.clone(), Command::Review { task: card.id })
        {
            let words = [
                Some(&review.task.description),
                review.task.result.as_ref().filter(|_| !shared.session.is_past() || !card.status.is_with_assignee()),
            ]
            .into_iter()
            .flatten()
            .filter(|_| review.task.id == card.id);
            let words =
                words.map(|it| it.trim().chars().take(4000).collect::<String>()).collect::<Vec<_>>().join("\n\n");
            ScrollArea::vertical()
                .min_scrolled_height(110.0)
                .max_height(110.0)
                .show(ui, |ui| widgets::prose(ui, words.trim()));
        }
        if shared.session.is_past() {
            return;
        }
        ui.horizontal(|ui| {
            if card.status.is_with_assignee() {
                ui.menu_button("Assign to…", |ui| assignees(ui, shared, card));
            }
            if card.lane() == Some(Lane::Review) && ui.button("Review it").clicked() {
                shared.focus.open(Panel::Review(Some(card.id)));
            }
            if card.lane() != Some(Lane::Done) && ui.button("Cancel the task").clicked() {
                shared
                    .session
                    .tell(Command::Task(TaskChange::CancelTask(TaskResult { task: card.id, result: String::new() })));
                self.open = None;
            }
        });
    }
}

fn face(ui: &mut Ui, office: &Office, card: &TaskCard) {
    ui.set_height(CARD_HEIGHT - 12.0);
    let mut title = bevy_egui::egui::text::LayoutJob::simple(
        format!("{} {}", card.id, card.title),
        theme::bold(11.0),
        theme::TEXT,
        ui.available_width(),
    );
    title.wrap.max_rows = 2;
    ui.label(ui.painter().layout_job(title));
    let who = card
        .assignee
        .as_ref()
        .map_or(RichText::new("unassigned").color(theme::HONEY), |id| faint(office.agent_name(id)));
    one_line(ui, who.small());
    let note = match card.stage().and_then(|stage| stage.label()) {
        _ if card.is_held_up() => RichText::new(card.state()).color(theme::BAD),
        Some(stage) => faint(stage),
        None if card.depends_on.is_empty() => return,
        None => faint(format!("after {}", text::list(&card.depends_on))),
    };
    one_line(ui, note.small());
}

fn assignees(ui: &mut Ui, shared: &mut Shared, card: &TaskCard) {
    let office = shared.office;
    ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
        for agent in office.members.iter().map(|member| Some(&member.agent)).chain([None]) {
            let label = agent.map_or("The pool".to_owned(), |agent| format!("{}, {}", agent.name, agent.role));
            let meaning = deeds::assign(office, card.id, agent);
            if ui.add_enabled(meaning.is_ok(), bevy_egui::egui::Button::new(label)).clicked()
                && let Ok(deed) = meaning
            {
                shared.session.perform(deed);
            }
        }
    });
}
