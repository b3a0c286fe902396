//! Searches what the team knows.

use bevy_egui::egui::{RichText, TextEdit, Ui};

use crate::{
    model::{Answer, Command},
    ui::{
        query::Fetched,
        shell::Shared,
        widgets::{self, faint, one_line},
    },
};

#[derive(Default)]
pub struct Library {
    query: String,
    hits: Fetched<String>,
    /// The last frame in which it was shown.
    shown_in: u64,
}

impl Library {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let field = ui.add(
            TextEdit::singleline(&mut self.query)
                .hint_text("Search the library")
                .margin(6)
                .desired_width(f32::INFINITY),
        );
        let frame = ui.ctx().cumulative_frame_nr();
        if frame > std::mem::replace(&mut self.shown_in, frame) + 1 {
            field.request_focus();
            self.hits.refresh();
        }
        if self.query.trim().is_empty() {
            return widgets::empty(
                ui,
                "It holds the team's memories, the board, the tasks, and your files in the hive's knowledge/.",
            );
        }
        let search = Command::Search { query: self.query.clone() };
        let Some(Answer::Hits(hits)) = self.hits.get(ui, shared.session, self.query.clone(), search) else { return };
        widgets::rows(ui, "hits", hits.len(), "Nothing has those words.", |ui, index| {
            widgets::card(ui, crate::ui::theme::CARD, |ui| {
                ui.set_min_height(38.0);
                one_line(ui, RichText::new(&hits[index].text));
                one_line(ui, faint(crate::model::text::line(&hits[index].path, 200)).small());
            });
        });
    }
}
