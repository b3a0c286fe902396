//! The menus: the table's actions, and the drags for those who would rather not drag.

use bevy_egui::egui::{Button, ScrollArea, Ui};

use super::{
    actions::{ACTIONS, Menu},
    deeds::{self, Deed},
    shell::Shared,
};

/// The drags that have no fixed label, by the submenu that lists them.
pub fn moves(shared: &Shared) -> Vec<(&'static str, String, Deed)> {
    let (office, members) = (shared.office, if shared.session.is_past() { Vec::new() } else { shared.selected() });
    let roles = office
        .roles
        .iter()
        .filter(|_| !members.is_empty())
        .map(|role| ("Role", role.to_string(), deeds::role(office, &members, role)));
    let mut moves: Vec<_> = roles.collect();
    if let [member] = members[..] {
        let open = office.tasks.iter().filter(|card| card.status.is_with_assignee()).take(200);
        moves.extend(open.map(|card| {
            ("Give a task", format!("{} {}", card.id, card.title), deeds::assign(office, card.id, Some(&member.agent)))
        }));
        moves.extend(office.plan.seats.iter().map(|seat| {
            let room = office.plan.room_at(seat.tile).map_or("", |room| &room.name);
            let sitter = office.sitter(&seat.id).map(|it| format!(", swapping with {}", it.name)).unwrap_or_default();
            ("Seat", format!("{} in {room}{sitter}", seat.id), deeds::seat(office, member, &seat.id))
        }));
    }
    moves.into_iter().filter_map(|(group, label, deed)| Some((group, label, deed.ok()?))).collect()
}

pub fn menu(ui: &mut Ui, shared: &mut Shared, menu: Menu) {
    for action in ACTIONS.iter().filter(|action| action.menu == menu) {
        let (effect, keys) = (action.effect(shared), action.keys());
        // An agent's menu is long enough without what does not apply.
        if (effect.is_some() || menu != Menu::Agent)
            && ui.add_enabled(effect.is_some(), Button::new(action.label).shortcut_text(keys)).clicked()
        {
            effect.into_iter().for_each(|effect| effect.apply(shared));
        }
    }
    if menu != Menu::Agent {
        return;
    }
    if shared.focus.selected.is_empty() {
        ui.weak("Select an agent first");
    }
    for group in moves(shared).chunk_by(|one, other| one.0 == other.0) {
        ui.menu_button(group[0].0, |ui| {
            ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
                for (_, label, deed) in group {
                    if ui.button(crate::model::text::line(label, 60)).on_hover_text(&deed.caption).clicked() {
                        shared.session.perform(deed.clone());
                    }
                }
            });
        });
    }
}
