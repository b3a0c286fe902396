//! What stands in front of everything else: a question, a form, or the news that the office is gone.

use bevy_egui::egui::{Frame, Key, Modal, Ui};

use super::{
    Shared, hire, limits,
    session::State,
    widgets::{self, faint, primary},
};
use crate::model::{AgentId, Command, Phase, text};

pub enum Dialog {
    Hire(Box<hire::Form>),
    Limits(limits::Form),
    Dismiss(AgentId),
    Close,
}

pub fn show(ui: &Ui, shared: &mut Shared) {
    let is_open = matches!((&shared.session.state, shared.office.phase), (State::Linked(_), Phase::Open { .. }));
    match shared.dialog.take() {
        // There is no team to ask about, and a demo ends with its window.
        Some(Dialog::Close) if !is_open || shared.office.demo => shared.session.quit = true,
        Some(mut dialog) if is_open => {
            let is_finished = modal(ui, |ui| match &mut dialog {
                Dialog::Hire(form) => form.show(ui, shared),
                Dialog::Limits(form) => form.show(ui, shared),
                Dialog::Dismiss(agent) => dismiss(ui, shared, agent),
                Dialog::Close => close(ui, shared),
            });
            *shared.dialog = (!is_finished).then_some(dialog);
        }
        // The first snapshot is still on its way.
        _ if is_open || shared.session.counts.links == 0 => {}
        _ => drop(modal(ui, |ui| absence(ui, shared))),
    }
}

/// Tells whether the dialog is finished with.
fn modal(ui: &Ui, content: impl FnOnce(&mut Ui) -> bool) -> bool {
    let modal = Modal::new("dialog".into()).frame(Frame::window(ui.style()).inner_margin(18)).show(ui.ctx(), |ui| {
        ui.set_width(410.0);
        ui.spacing_mut().item_spacing.y = 10.0;
        content(ui)
    });
    modal.inner || modal.should_close()
}

fn dismiss(ui: &mut Ui, shared: &mut Shared, agent: &AgentId) -> bool {
    ui.heading(format!("Dismiss {}?", shared.office.agent_name(agent)));
    ui.label(
        "Its program ends and its open tasks return to the pool. Its memory and mail stay, and so does all its work.",
    );
    let (confirmed, cancelled) =
        ui.horizontal(|ui| (ui.add(primary("Dismiss")).clicked(), ui.button("Cancel").clicked())).inner;
    if confirmed {
        shared.session.tell(Command::Dismiss { agent: agent.clone() });
    }
    confirmed || cancelled
}

fn close(ui: &mut Ui, shared: &mut Shared) -> bool {
    let working = shared.office.members.iter().filter(|member| member.status.is_working()).count();
    ui.heading("Leave the team working?");
    ui.label(format!(
        "{} here, {working} at work. If you leave them, they go on without the window, and spend as they work. \
         Run hivefloor again to come back.",
        text::count(shared.office.members.len(), "agent")
    ));
    let buttons = ui.horizontal(|ui| {
        shared.session.quit |=
            ui.add(primary("Leave them working")).clicked() || ui.input(|input| input.key_pressed(Key::Enter));
        if ui.button("Stop the office").clicked() {
            shared.session.tell(Command::Stop { now: false });
            shared.session.is_leaving = true;
        }
        ui.button("Cancel").clicked()
    });
    buttons.inner || shared.session.is_leaving
}

fn absence(ui: &mut Ui, shared: &mut Shared) -> bool {
    match &shared.session.state {
        State::Linked(_) => {
            ui.heading("The office is closing");
            ui.label(faint("Agents that are mid-turn are saving their notes."));
            if ui.button("Stop now").clicked() {
                shared.session.tell(Command::Stop { now: true });
            }
        }
        State::Reconnecting(_) => drop(ui.heading("Reaching the office…")),
        State::Lost(reason) => {
            widgets::prose(ui, reason);
            ui.horizontal(|ui| {
                if ui.add(primary("Open it again")).clicked() {
                    shared.session.reconnect(true);
                }
                shared.session.quit |= ui.button("Close the window").clicked();
            });
        }
    }
    false
}
