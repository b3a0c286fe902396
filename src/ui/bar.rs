//! The bar along the top.

use bevy_egui::egui::{Align, Button, Layout, RichText, Ui};

use super::{
    actions::{self, ACTIONS, Effect, Menu},
    dialogs::Dialog,
    panels::Panel,
    shell::Shared,
    theme, timeline,
    widgets::{self, faint},
};
use crate::{
    model::{Command, Status, Timestamp, text},
    sim::art::Icon,
};

/// The first panels of the table have tabs, where the window is this wide. The menu has them all.
const TABS: usize = 8;
const WIDE_ENOUGH_FOR_TABS: f32 = 1100.0;

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    let (office, is_wide) = (shared.office, ui.available_width() >= WIDE_ENOUGH_FOR_TABS);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if shared.session.is_past() {
            timeline::controls(ui, shared);
            ui.label(faint(office.spent(None, shared.session.now()).to_string()))
                .on_hover_text("Spent in the 24 hours before");
        } else {
            controls(ui, shared);
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(shared.pictures.icon(Icon::LOGO, 32.0));
            ui.menu_button(RichText::new("Hivefloor ▾").font(theme::bold(14.0)).color(theme::HONEY), |ui| {
                Menu::ALL
                    .iter()
                    .for_each(|&menu| drop(ui.menu_button(menu.word(), |ui| crate::ui::menus::menu(ui, shared, menu))));
            });
            if is_wide {
                ui.scope(|ui| tabs(ui, shared));
            }
            let project = office.project.file_name().unwrap_or_default().to_string_lossy();
            widgets::one_line(
                ui,
                faint(if shared.session.is_past() {
                    "The past: read-only".to_owned()
                } else if office.demo {
                    "Demo: no model, no cost".to_owned()
                } else {
                    text::line(&project, 60)
                }),
            );
        });
    });
}

fn controls(ui: &mut Ui, shared: &mut Shared) {
    let office = shared.office;
    if ui.button("+ Hire").clicked() {
        shared.focus.dialog = Some(Dialog::Hire(Box::default()));
    }
    let ceiling = office.limits.office.usd.map(|usd| format!(" of ${usd:.0}")).unwrap_or_default();
    let notional = if office.is_notional() { ", notional" } else { "" };
    let spent = ui.button(format!("{}{ceiling}{notional}", office.spent(None, Timestamp::now())));
    if spent.on_hover_text("Spent in the last 24 hours. Click for the limits.").clicked() {
        shared.focus.dialog = Some(Dialog::limits(office));
    }
    let is_paused = office.members.iter().all(|member| member.paused);
    if !office.members.is_empty() && ui.button(if is_paused { "Resume all" } else { "Pause all" }).clicked() {
        shared.session.tell(Command::Pause { agent: None, paused: !is_paused });
    }
    let waiting =
        office.members.iter().filter(|member| member.status == Status::NeedsYou).min_by_key(|member| member.since);
    if let Some(longest) = waiting
        && ui
            .add(widgets::primary(&format!("{} needs you", text::line(&longest.agent.name, 12))))
            .on_hover_text("Space")
            .clicked()
    {
        actions::longest_waiting(shared).into_iter().for_each(|effect| effect.apply(shared));
    }
}

fn tabs(ui: &mut Ui, shared: &mut Shared) {
    let office = shared.office;
    (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 8.0);
    for action in ACTIONS.iter().filter(|action| action.menu == Menu::Panels).take(TABS) {
        let Some(Effect::Toggle(panel)) = action.effect(shared) else { continue };
        let count = match panel {
            Panel::Mail(_) => office.human_unread,
            Panel::Review(_) => office.reviews().filter(|(_, work)| work.stage.needs_human()).count(),
            Panel::Approvals => office.approvals.len(),
            _ => 0,
        };
        let label = if count == 0 {
            RichText::new(action.label)
        } else {
            widgets::strong(format!("{} {count}", action.label)).color(theme::HONEY)
        };
        if ui
            .add(Button::selectable(shared.focus.panel.as_ref().is_some_and(|open| open.is_like(&panel)), label))
            .clicked()
        {
            Effect::Toggle(panel).apply(shared);
        }
    }
}
