//! This window's preferences, and every line of the hive's `hivefloor.toml`.

use std::collections::HashMap;

use bevy_egui::egui::{ScrollArea, TextEdit, Ui};
use serde_json::Value;

use crate::{
    model::{Answer, Command, Setting, text},
    ui::{
        dialogs::Dialog,
        query::Fetched,
        shell::Shared,
        theme,
        widgets::{self, faint},
    },
};

#[derive(Default)]
pub struct Form {
    settings: Fetched<u64>,
    /// What is being typed, by key. It is saved when its box loses the keys.
    drafts: HashMap<String, String>,
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.heading("This window");
            ui.checkbox(&mut shared.prefs.reduced_motion, "Reduced motion");
            ui.horizontal(|ui| {
                ui.label("Size of the panels");
                ui.selectable_value(&mut shared.prefs.scale, None, "Auto");
                for scale in [0.85, 1.0, 1.25, 1.5, 2.0] {
                    ui.selectable_value(&mut shared.prefs.scale, Some(scale), format!("{:.0}%", scale * 100.0));
                }
            });
            ui.add_space(6.0);
            widgets::ends(
                ui,
                |ui| drop(ui.heading("This office")),
                |ui| {
                    if ui.button("Spending limits…").clicked() {
                        shared.focus.dialog = Some(Dialog::limits(shared.office));
                    }
                },
            );
            // Each commit may hold a hand edit.
            let Some(Answer::Settings(settings)) =
                self.settings.get(ui, shared.session, shared.session.counts.commits, Command::Settings)
            else {
                return;
            };
            let mut change = None;
            for group in settings.chunk_by(|one, other| one.help == other.help) {
                widgets::card(ui, theme::CARD, |ui| {
                    ui.label(faint(&group[0].help).small());
                    group.iter().for_each(|setting| change = field(ui, setting, &mut self.drafts).or(change.take()));
                });
            }
            if let Some(command) = change {
                shared.session.tell(command);
                self.settings.refresh();
            }
        });
    }
}

fn field(ui: &mut Ui, Setting { key, value, .. }: &Setting, drafts: &mut HashMap<String, String>) -> Option<Command> {
    let set = |value: String| Command::Configure { key: key.clone(), value };
    if let Value::Bool(mut is_on) = *value {
        return ui.checkbox(&mut is_on, key).changed().then(|| set(is_on.to_string()));
    }
    let stored = match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => text::list(items.iter().filter_map(Value::as_str)),
        other => other.to_string(),
    };
    let mut typed = drafts.remove(key).unwrap_or(stored.clone());
    let edit = ui.horizontal(|ui| {
        let label = ui.label(key);
        ui.add(TextEdit::singleline(&mut typed).id_salt(key).margin(4).desired_width(f32::INFINITY))
            .labelled_by(label.id)
    });
    if edit.inner.has_focus() {
        drafts.insert(key.clone(), typed.clone());
    }
    (edit.inner.lost_focus() && typed != stored).then(|| set(typed))
}
