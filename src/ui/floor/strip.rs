//! The tools along the floor's bottom edge.

use bevy_egui::egui::{self, Align, Layout, Rect, Ui, UiBuilder, vec2};

use super::lenses::Lens;
use crate::{
    model::{Command, text},
    sim::camera::Framing,
    ui::{
        actions::Effect,
        dialogs::Dialog,
        panels::{Mailbox, Panel},
        shell::Shared,
        theme, timeline,
    },
};

pub const HEIGHT: f32 = 27.0;

pub fn show(ui: &mut Ui, shared: &mut Shared, area: Rect) {
    let strip = Rect::from_min_max(area.left_bottom() + vec2(8.0, -HEIGHT), area.max - vec2(8.0, 3.0));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(strip).layout(Layout::right_to_left(Align::Center)));
    (ui.spacing_mut().button_padding, ui.spacing_mut().item_spacing.x) = (vec2(8.0, 3.0), 4.0);
    if ui.button("?").on_hover_text("Help (F1)").clicked() {
        shared.focus.dialog = Some(Dialog::Help);
    }
    if !shared.session.is_past()
        && ui.button(if shared.focus.panel == Some(Panel::Build) { "Done building" } else { "Build" }).clicked()
    {
        Effect::Toggle(Panel::Build).apply(shared);
    }
    ui.menu_button(shared.focus.lens.map_or("Lens".to_owned(), |lens| format!("Lens: {lens}")), |ui| {
        ui.selectable_value(&mut shared.focus.lens, None, "None");
        Lens::ALL.iter().for_each(|lens| drop(ui.selectable_value(&mut shared.focus.lens, Some(*lens), lens.word())));
    });
    if shared.view.framing != Framing::Fit && ui.button("Fit the floor").clicked() {
        shared.view.framing = Framing::Fit;
    }
    if shared.focus.selected.len() == 1 && shared.view.framing != Framing::Follow && ui.button("Follow").clicked() {
        shared.view.follow();
    }
    if let Some(meeting) = shared.office.meeting.as_ref().filter(|_| !shared.session.is_past()) {
        if ui.button("End the meeting").clicked() {
            shared.session.tell(Command::Adjourn);
        }
        if ui.button(format!("Meeting: {}", text::line(&meeting.topic, 24))).clicked()
            && let Ok(first) = meeting.conversation.0.parse()
        {
            shared.focus.open(Panel::Mail(Mailbox::Thread(first)));
        }
    }
    if let Some(export) = &shared.session.export {
        if ui.button("Cancel").clicked() {
            export.cancel();
        }
        let words = format!("Timelapse {:.0}%", export.progress() * 100.0);
        ui.add(
            egui::ProgressBar::new(export.progress())
                .desired_width(130.0)
                .corner_radius(2)
                .text(egui::RichText::new(words).color(theme::TEXT)),
        );
    }
    timeline::show(ui, shared);
}
