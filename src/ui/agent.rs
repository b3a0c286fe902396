//! The side panel for the selected agent: who it is, what can be done with it, and its terminal.

use bevy_egui::egui::{Align, Layout, RichText, Ui};

use super::{
    Shared,
    dialogs::Dialog,
    terminal::Terminal,
    theme,
    widgets::{self, faint, one_line, strong},
};
use crate::model::{Breaker, Command, Member, Provider, Status, text};

pub fn show(ui: &mut Ui, shared: &mut Shared, member: &Member, terminal: &mut Terminal) {
    let id = &member.agent.id;
    ui.horizontal(|ui| {
        ui.set_min_height(38.0);
        if ui.button("‹ Team").clicked() {
            *shared.selected = None;
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.menu_button("More…", |ui| {
                if ui.button("Restart").on_hover_text("Starts its program again, in the same conversation").clicked() {
                    shared.session.tell(Command::Restart { agent: id.clone(), env: shared.session.environment() });
                }
                if ui.button("Dismiss").clicked() {
                    *shared.dialog = Some(Dialog::Dismiss(id.clone()));
                }
            });
            let is_held = member.paused || member.breaker >= Breaker::Constrained;
            if member.status == Status::Exited {
                if ui.add(widgets::primary("Restart")).clicked() {
                    shared.session.tell(Command::Restart { agent: id.clone(), env: shared.session.environment() });
                }
            } else if ui.button(if is_held { "Resume" } else { "Pause" }).clicked() {
                shared.session.tell(Command::Pause { agent: Some(id.clone()), paused: !is_held });
            }
            if let Some(reason) = member
                .hold
                .as_ref()
                .filter(|_| member.process.is_some() && !matches!(member.status, Status::NeedsYou | Status::Paused))
                && ui.button("Wake").on_hover_text(format!("Its mail waits: {reason}")).clicked()
            {
                shared.session.tell(Command::Wake { agent: id.clone() });
            }
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                summary(ui, shared, member);
            });
        });
    });
    if matches!(member.status, Status::Exited | Status::Fault) {
        widgets::problem(ui, &format!("{}: {}", member.agent.name, member.detail));
    }
    terminal.show(ui, shared.session, member);
}

/// Portrait, name, role and status, in two lines.
pub fn summary(ui: &mut Ui, shared: &Shared, member @ Member { agent, status, .. }: &Member) {
    ui.horizontal(|ui| {
        ui.add(shared.pictures.portrait(agent));
        ui.vertical(|ui| {
            let kind = match (&agent.model, agent.provider) {
                (Some(model), _) => text::line(model, 24),
                (None, Provider::Claude) => "Claude Code".to_owned(),
                (None, other) => other.to_string(),
            };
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
