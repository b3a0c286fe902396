//! The palette, which finds any command by its words, and the help sheet. Both are made from the table of actions.

use bevy_egui::egui::{Button, Grid, Key, Modifiers, ScrollArea, TextEdit, Ui};

use crate::ui::{
    actions::{ACTIONS, Effect, Menu},
    shell::Shared,
    theme,
    widgets::{faint, strong},
};

const SHOWN: usize = 12;

const GESTURES: &[(&str, &str)] = &[
    ("Drag an agent to a desk", "moves or swaps"),
    ("… to a department", "changes its role"),
    ("… to the corner office", "makes it the manager"),
    ("… to the sofa", "pauses it"),
    ("… to the coffee machine", "compacts its context"),
    ("… to the door", "dismisses it"),
    ("… several, to the table", "opens a meeting"),
    ("Drag a candidate to a desk", "hires into that role"),
    ("Drag a card to an agent", "assigns it"),
    ("Shift+click, Shift+drag", "selects several"),
    ("Right click", "the same as a menu"),
    ("W A S D, or click the floor", "walks"),
    ("E", "uses what is near"),
    ("Drag the floor; wheel", "pans; zooms"),
];

#[derive(Default)]
pub struct Palette {
    query: String,
    chosen: usize,
}

impl Palette {
    /// Tells whether it is finished with.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let step = |key| usize::from(ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        self.chosen = (self.chosen + step(Key::ArrowDown)).saturating_sub(step(Key::ArrowUp));
        let field = ui.add(
            TextEdit::singleline(&mut self.query)
                .hint_text("Type a command or a name")
                .margin(6)
                .desired_width(f32::INFINITY),
        );
        field.request_focus();

        let fixed = ACTIONS
            .iter()
            .skip(1)
            .filter_map(|action| Some((action.label.to_owned(), action.keys(), action.effect(shared)?)));
        let agents = shared.office.members.iter().map(|member| {
            let id = member.agent.id.clone();
            (
                format!("Talk to {}", member.agent.name),
                String::new(),
                Effect::Other(Box::new(move |it: &mut Shared| it.focus.talk_to(&id))),
            )
        });
        let moves = crate::ui::menus::moves(shared)
            .into_iter()
            .map(|(group, label, deed)| (format!("{group}: {label}"), String::new(), Effect::Deed(deed)));
        let query = self.query.to_lowercase();
        let is_found = |label: &str| query.split_whitespace().all(|word| label.to_lowercase().contains(word));
        let mut found: Vec<_> = fixed.chain(agents).chain(moves).filter(|(label, ..)| is_found(label)).collect();
        found.sort_by_key(|(label, ..)| !label.to_lowercase().starts_with(query.trim()));
        found.truncate(SHOWN);

        self.chosen = if field.changed() { 0 } else { self.chosen.min(found.len().saturating_sub(1)) };
        let is_entered = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.set_min_height(350.0);
        for (index, (label, keys, effect)) in found.into_iter().enumerate() {
            let row =
                Button::selectable(index == self.chosen, crate::model::text::line(&label, 48)).shortcut_text(keys);
            if ui.add(row.min_size([ui.available_width(), 0.0].into())).clicked()
                || (is_entered && index == self.chosen)
            {
                effect.apply(shared);
                return true;
            }
        }
        false
    }
}

pub fn help(ui: &mut Ui) -> bool {
    let table = |ui: &mut Ui, title: &str, rows: &mut dyn Iterator<Item = (String, &str)>| {
        ui.label(strong(title).color(theme::HONEY));
        Grid::new(title).spacing([14.0, 2.0]).min_row_height(15.0).show(ui, |ui| {
            for (how, what) in rows {
                ui.label(how);
                ui.label(faint(what));
                ui.end_row();
            }
        });
    };
    ScrollArea::vertical().max_height(ui.ctx().viewport_rect().height() - 110.0).min_scrolled_height(400.0).show(
        ui,
        |ui| {
            ui.columns(3, |columns| {
                table(
                    &mut columns[0],
                    "On the floor",
                    &mut GESTURES.iter().map(|(how, what)| ((*how).to_owned(), *what)),
                );
                for (menu, column) in
                    [(Menu::Agent, 0), (Menu::Office, 1), (Menu::Panels, 1), (Menu::View, 2), (Menu::Rewind, 2)]
                {
                    let actions = ACTIONS.iter().filter(|action| action.menu == menu);
                    table(
                        &mut columns[column],
                        menu.word(),
                        &mut actions.filter_map(|it| it.shortcut.map(|_| (it.keys(), it.label))),
                    );
                }
            });
        },
    );
    let held = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };
    ui.label(faint(format!(
        "In a terminal or a text box, only the shortcuts with {held}+Shift work. Esc closes this."
    )));
    false
}
