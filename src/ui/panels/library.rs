//! Searches what the team knows.

use bevy_egui::egui::{FontId, Label, ScrollArea, TextEdit, TextFormat, Ui, text::LayoutJob};

use crate::{
    model::{Answer, Command, Found, Hit, Office},
    ui::{
        query::Fetched,
        shell::Shared,
        theme,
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
                "It holds the team's memories, the board, the tasks, read mail, and your files in the hive's knowledge/.",
            );
        }
        let search = Command::Search { query: self.query.clone() };
        let Some(Answer::Found(Found { hits, faults })) = self.hits.get(ui, shared.session, self.query.clone(), search)
        else {
            return;
        };
        faults.iter().for_each(|fault| widgets::problem(ui, fault));
        if hits.is_empty() {
            widgets::empty(
                ui,
                "Nothing has those words. `hivefloor semantic on` also finds others for the same thing.",
            );
        }
        ScrollArea::vertical().id_salt(&self.query).auto_shrink(false).show(ui, |ui| {
            hits.iter().for_each(|hit| widgets::card(ui, theme::CARD, |ui| passage(ui, shared.office, hit)));
        });
    }
}

fn passage(ui: &mut Ui, office: &Office, hit: &Hit) {
    let mut job = LayoutJob::default();
    for (part, is_marked) in hit.parts() {
        let plain = TextFormat::simple(FontId::proportional(13.0), theme::TEXT);
        job.append(
            part,
            0.0,
            if is_marked { TextFormat { color: theme::HONEY, background: theme::WELL, ..plain } } else { plain },
        );
    }
    ui.add(Label::new(job).wrap().selectable(true));
    let who = hit.agent.as_ref().map(|id| format!("{} · ", office.agent_name(id))).unwrap_or_default();
    one_line(ui, faint(who + &hit.source()).small());
}
