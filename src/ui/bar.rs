//! The bar along the top.

use bevy_egui::egui::{Align, Layout, RichText, Ui};

use super::{
    Shared,
    dialogs::Dialog,
    limits,
    lists::Tab,
    theme,
    widgets::{self, faint},
};
use crate::{
    model::{Command, Status, Timestamp, text},
    sim::{
        art::Icon,
        camera::{Framing, View},
    },
};

pub fn show(ui: &mut Ui, shared: &mut Shared, tab: &mut Tab, view: &mut View) {
    let office = shared.office;
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if ui.button("+ Hire").clicked() {
            *shared.dialog = Some(Dialog::Hire(Box::default()));
        }
        let ceiling = office.limits.office.usd.map(|usd| format!(" of ${usd:.0}")).unwrap_or_default();
        let spent = format!(
            "{}{ceiling}{}",
            office.spent(None, Timestamp::now()),
            if office.is_notional() { ", notional" } else { "" }
        );
        if ui.button(spent).on_hover_text("Spent in the last 24 hours. Click for the limits.").clicked() {
            *shared.dialog = Some(Dialog::Limits(limits::Form::of(office)));
        }
        let is_paused = office.members.iter().all(|member| member.paused);
        if !office.members.is_empty() && ui.button(if is_paused { "Resume all" } else { "Pause all" }).clicked() {
            shared.session.tell(Command::Pause { agent: None, paused: !is_paused });
        }
        if office.human_unread > 0 && ui.button(format!("✉ {} for you", office.human_unread)).clicked() {
            (*shared.selected, *tab) = (None, Tab::Inbox);
        }
        let finished = office.reviews().filter(|(_, work)| work.stage.needs_human()).count();
        if finished > 0 && ui.add(widgets::primary(&format!("{finished} to review"))).clicked() {
            (*shared.selected, *tab) = (None, Tab::Review);
        }
        let waiting = office.members.iter().filter(|member| member.status == Status::NeedsYou);
        if let Some(longest) = waiting.min_by_key(|member| member.since)
            && ui.add(widgets::primary(&format!("{} needs you", longest.agent.name))).clicked()
        {
            *shared.selected = Some(longest.agent.id.clone());
        }
        if view.framing != Framing::Fit && ui.button("Fit the floor").clicked() {
            view.framing = Framing::Fit;
        }
        if shared.selected.is_some() && view.framing != Framing::Follow && ui.button("Follow").clicked() {
            view.follow();
        }

        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(shared.pictures.icon(Icon::LOGO, 32.0));
            ui.heading(RichText::new("Hivefloor").color(theme::HONEY));
            ui.add_space(8.0);
            let project = office.project.file_name().unwrap_or_default().to_string_lossy();
            let title = if office.demo { "Demo: scripted agents, no model, no cost" } else { &project };
            widgets::one_line(ui, RichText::new(text::line(title, 60)));
            let working = office.members.iter().filter(|member| member.status.is_working()).count();
            ui.add_space(8.0);
            widgets::one_line(ui, faint(format!("{working} of {} at work", office.members.len())));
        });
    });
}
