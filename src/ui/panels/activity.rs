//! What has happened, from the log. Only the lines in view are laid out.

use bevy_egui::egui::{RichText, ScrollArea, Ui};

use crate::{
    model::Topic,
    ui::{shell::Shared, widgets},
};

pub fn show(ui: &mut Ui, shared: &mut Shared, topic: &Topic) {
    older(ui, shared, topic);
    let entries = &shared.session.chronicle(topic).entries;
    if entries.is_empty() {
        return widgets::empty(ui, "Nothing has happened yet.");
    }
    ui.spacing_mut().item_spacing.y = 2.0;
    let scroll = ScrollArea::vertical().id_salt("activity").auto_shrink(false).stick_to_bottom(true);
    scroll.show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, shown| {
        for entry in &entries[shown] {
            ui.horizontal(|ui| {
                ui.label(widgets::clock(entry.at));
                widgets::one_line(ui, RichText::new(&entry.text).size(12.0));
            });
        }
    });
}

/// A button that fetches more of the past, where there is more.
pub fn older(ui: &mut Ui, shared: &mut Shared, topic: &Topic) {
    let chronicle = shared.session.chronicle(topic);
    if chronicle.is_loading() && !chronicle.entries.is_empty() {
        ui.weak("Reading the log…");
    } else if chronicle.has_older() && ui.small_button("Show older").clicked() {
        shared.session.fetch_older(topic);
    }
}
