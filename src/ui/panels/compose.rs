//! The box in which the human writes mail.

use std::collections::HashMap;

use bevy_egui::egui::{Event, Key, KeyboardShortcut, Modifiers, ScrollArea, TextEdit, Ui};

use crate::{
    model::{AgentId, Command, Draft, Member, Ticket},
    ui::{
        session::Session,
        shell::Shared,
        widgets::{self, faint, strong},
    },
};

/// One for each agent, so that looking at someone else neither loses a draft nor readdresses it.
#[derive(Default)]
pub struct Drafts(HashMap<AgentId, Editor>);

#[derive(Default)]
pub struct Editor {
    text: String,
    pending: Option<Ticket>,
    problem: Option<String>,
    wants_focus: bool,
}

impl Drafts {
    /// Writes to the selected agent, or else to the manager.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, selected: Option<&Member>) {
        if shared.session.is_past() {
            return;
        }
        let Some(Member { agent, hold, .. }) = selected.or(shared.office.manager()) else {
            ui.label(faint("There is no manager. Hire one, or click an agent to give it work."));
            return;
        };
        let (title, hint) = match agent.role.is_manager() {
            true => (format!("Give {} a job", agent.name), "What should the team do?"),
            false => (format!("Mail {}", agent.name), "What should it do?"),
        };
        let hint = &hold.as_ref().map_or(hint.to_owned(), |reason| format!("Its mail waits: {reason}."));
        let draft = |body| Draft { to: vec![agent.id.to_string()], body, ..Draft::default() };
        let editor = self.0.entry(agent.id.clone()).or_default();
        editor.wants_focus |= shared.focus.dialog.is_none() && std::mem::take(&mut shared.focus.wants_compose);
        editor.show(ui, shared.session, &title, hint, draft);
    }
}

impl Editor {
    /// The text stays until the office has taken it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        title: &str,
        hint: &str,
        draft: impl FnOnce(String) -> Draft,
    ) {
        match session.outcome(&mut self.pending) {
            Some(Ok(_)) => *self = Self::default(),
            Some(Err(problem)) => self.problem = Some(format!("Not sent: {problem}")),
            None => {}
        }
        widgets::ends(
            ui,
            |ui| widgets::one_line(ui, strong(title)),
            |ui| drop(ui.label(faint("Shift+Enter: new line").small())),
        );
        let is_sent = ui.horizontal_top(|ui| {
            let edit = TextEdit::multiline(&mut self.text)
                .id_salt(title)
                .hint_text(hint)
                .desired_rows(2)
                .margin(6)
                .desired_width(ui.available_width() - 62.0)
                .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
            let edit = ScrollArea::vertical()
                .id_salt(title)
                .min_scrolled_height(140.0)
                .max_height(140.0)
                .show(ui, |ui| ui.add(edit))
                .inner;
            if std::mem::take(&mut self.wants_focus) {
                edit.request_focus();
            }
            let is_entered = ui.memory(|memory| memory.has_focus(edit.id))
                && ui.input(|input| input.events.iter().any(is_plain_enter));
            ui.add(widgets::primary("Send")).clicked() || is_entered
        });
        if is_sent.inner && self.pending.is_none() && !self.text.trim().is_empty() {
            self.pending = session.ask(Command::Send(draft(self.text.trim().to_owned())));
        }
        self.problem.iter().for_each(|problem| widgets::problem(ui, problem));
    }
}

fn is_plain_enter(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if !modifiers.shift)
}
