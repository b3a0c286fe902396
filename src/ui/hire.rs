//! The hire form.

use bevy_egui::egui::{ComboBox, Grid, Key, Response, TextEdit, Ui};

use super::{
    Shared,
    widgets::{self, faint},
};
use crate::model::{Answer, Command, Hire, Recruit, Role, Ticket};

#[derive(Default)]
pub struct Form {
    name: String,
    role: Option<Role>,
    capabilities: String,
    is_custom: bool,
    model: String,
    command: String,
    cwd: String,
    shares_folder: bool,
    was_shown: bool,
    pending: Option<Ticket>,
    problem: Option<String>,
}

impl Form {
    /// Tells whether the form is finished with.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        match shared.session.outcome(&mut self.pending) {
            Some(Ok(Answer::Hired(agent))) => {
                *shared.selected = Some(agent);
                return true;
            }
            Some(outcome) => self.problem = outcome.err(),
            None => {}
        }
        ui.heading("Hire an agent");
        Grid::new("hire").num_columns(2).spacing([12.0, 8.0]).show(ui, |ui| self.fields(ui, shared));
        self.problem.iter().for_each(|problem| widgets::problem(ui, problem));
        ui.add_space(4.0);
        let buttons = ui.horizontal(|ui| {
            let hire = ui.add_enabled(
                self.pending.is_none(),
                widgets::primary(if self.pending.is_some() { "Starting…" } else { "Hire" }),
            );
            if hire.clicked() || (hire.enabled() && ui.input(|input| input.key_pressed(Key::Enter))) {
                match self.hire() {
                    Ok(hire) => {
                        self.pending = shared.session.ask(Command::Hire { hire, env: shared.session.environment() })
                    }
                    Err(problem) => self.problem = Some(problem.to_owned()),
                }
            }
            ui.button("Cancel").clicked()
        });
        buttons.inner
    }

    fn fields(&mut self, ui: &mut Ui, shared: &Shared) {
        let name = field(ui, "Name", &mut self.name, "a short first name");
        if !std::mem::replace(&mut self.was_shown, !ui.is_sizing_pass()) {
            name.request_focus();
        }
        ui.label(faint("Role"));
        let role = self.role.get_or_insert_with(Role::builder);
        ComboBox::from_id_salt("role").selected_text(role.as_str()).show_ui(ui, |ui| {
            for choice in shared.office.roles.iter().filter(|it| !it.is_manager() || shared.office.manager().is_none())
            {
                ui.selectable_value(role, choice.clone(), choice.as_str());
            }
        });
        ui.end_row();
        field(ui, "Good at", &mut self.capabilities, "optional: rust, sql");
        ui.label(faint("Runs"));
        ui.horizontal(|ui| {
            ui.selectable_value(
                &mut self.is_custom,
                false,
                if shared.office.demo { "The demo's script" } else { "Claude Code" },
            );
            ui.selectable_value(&mut self.is_custom, true, "Another command");
        });
        ui.end_row();
        if self.is_custom {
            field(ui, "Command", &mut self.command, "program and arguments");
        } else if !shared.office.demo {
            field(ui, "Model", &mut self.model, "optional: Claude Code's default");
        }
        field(ui, "Folder", &mut self.cwd, "optional: the project");
        ui.label("");
        ui.checkbox(&mut self.shares_folder, "Edit the folder itself, with no worktree");
        ui.end_row();
    }

    fn hire(&self) -> Result<Hire, &'static str> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let command = match shlex::split(&self.command) {
            _ if !self.is_custom => Vec::new(),
            None => return Err("The command has a quote that is not closed."),
            Some(words) if words.is_empty() => return Err("Give the command to run."),
            Some(words) => words,
        };
        let (name, capabilities) =
            (given(&self.name).ok_or("Give it a name.")?, self.capabilities.split(',').filter_map(given).collect());
        let model = given(&self.model).filter(|_| !self.is_custom);
        Ok(Hire {
            recruit: Recruit { name, role: self.role.clone(), capabilities },
            provider: None,
            model,
            cwd: given(&self.cwd).map(Into::into),
            command,
            no_worktree: self.shares_folder,
            ..Hire::default()
        })
    }
}

fn field(ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> Response {
    ui.label(faint(label));
    let response = ui.add(TextEdit::singleline(text).id_salt(label).hint_text(hint).margin(5).desired_width(300.0));
    ui.end_row();
    response
}
