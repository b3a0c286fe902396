//! The roster.

use bevy_egui::egui::{RichText, Ui};

use crate::{
    model::{Breaker, Member, text},
    ui::{
        actions::Menu,
        shell::Shared,
        theme,
        widgets::{self, faint, one_line, strong},
    },
};

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    let members = &shared.office.members;
    if shared.office.demo && !shared.session.is_past() {
        shared.session.shift.show(ui);
    }
    widgets::rows(
        ui,
        "team",
        members.len(),
        "Nobody works here yet. Drag a candidate to a desk, or press Hire.",
        |ui, index| {
            let (member, id) = (&members[index], &members[index].agent.id);
            let is_selected = shared.focus.selected.contains(id);
            let card = widgets::card_button(ui, id, is_selected, |ui| summary(ui, shared, member));
            if card.clicked() && ui.input(|input| input.modifiers.shift) {
                shared.focus.selected.retain(|it| it != id);
                shared.focus.selected.extend((!is_selected).then(|| id.clone()));
            } else if card.clicked() {
                shared.focus.talk_to(id);
            } else if card.secondary_clicked() && !is_selected {
                shared.focus.selected = vec![id.clone()];
            }
            card.context_menu(|ui| crate::ui::menus::menu(ui, shared, Menu::Agent));
        },
    );
}

/// Portrait, name, role and status, in two lines.
pub fn summary(ui: &mut Ui, shared: &Shared, member @ Member { agent, status, .. }: &Member) {
    ui.horizontal(|ui| {
        ui.add(shared.pictures.portrait(agent));
        ui.vertical(|ui| {
            let cli = shared.office.cli_of(agent).map_or(agent.provider.to_string(), |it| it.name.clone());
            let kind = agent.model.as_ref().map_or(cli, |model| text::line(model, 24));
            let name = |ui: &mut Ui| {
                one_line(ui, strong(&agent.name));
                one_line(ui, faint(format!("{} · {kind}", agent.role)).small());
            };
            widgets::ends(ui, name, |ui| {
                shared
                    .office
                    .spend
                    .get(&agent.id)
                    .inspect(|spend| drop(ui.label(faint(spend.lifetime.to_string()).small())));
                shared
                    .office
                    .blind_spot(agent)
                    .inspect(|it| drop(ui.label(RichText::new(*it).color(theme::BAD).small())));
                if member.breaker != Breaker::Healthy {
                    ui.label(RichText::new(member.breaker.word()).color(theme::BAD).small())
                        .on_hover_text("The breaker's level");
                }
                if member.unread > 0 {
                    ui.label(RichText::new(format!("✉ {}", member.unread)).color(theme::HONEY))
                        .on_hover_text("Unread mail");
                }
            });
            ui.horizontal(|ui| {
                ui.label(RichText::new(status.label()).color(theme::of_status(*status)));
                if let Some(what) = member.pending.last() {
                    ui.label(RichText::new(format!("{what} pending")).color(theme::CALM).small());
                }
                let waits = member
                    .hold
                    .as_ref()
                    .filter(|_| member.detail.is_empty())
                    .map(|reason| format!("· mail waits: {reason}"));
                one_line(ui, faint(waits.as_ref().unwrap_or(&member.detail)));
            });
        });
    });
}
