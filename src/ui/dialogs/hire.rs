//! The hire form.

use bevy_egui::egui::{ComboBox, Grid, Key, Label, Ui};

use super::{Submit, field};
use crate::{
    model::{Answer, Command, Hire, Provider, Recruit, Role},
    sim::extras::Candidate,
    ui::{shell::Shared, widgets::faint},
};

#[derive(Default)]
pub struct Form {
    name: String,
    role: Option<Role>,
    capabilities: String,
    /// Nothing leaves it to the role.
    provider: Option<Provider>,
    model: String,
    command: String,
    cwd: String,
    shares_folder: bool,
    candidate: Option<Candidate>,
    submit: Submit,
}

impl Form {
    pub fn of(candidate: &Candidate) -> Self {
        Self { name: candidate.name.clone(), candidate: Some(candidate.clone()), ..Self::default() }
    }

    /// Tells whether the form is finished with.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let (env, is_entered) = (shared.session.environment().clone(), ui.input(|input| input.key_pressed(Key::Enter)));
        if self.candidate.as_ref().is_some_and(|it| it.is_former) {
            ui.heading(format!("Take {} back?", self.name));
            ui.label(faint("It has its memory and its conversation."));
            let command = || Ok(Command::Rehire { name: self.name.clone(), seat: None, env });
            return self.submit.show(ui, shared, ("Take back", is_entered), command, |_, _| {});
        }
        ui.heading("Hire an agent");
        // Or a list would stand lower than its label.
        ui.spacing_mut().interact_size.y = 25.0;
        Grid::new("hire").num_columns(2).spacing([12.0, 8.0]).show(ui, |ui| self.fields(ui, shared));
        let command = self.hire().map(|hire| Command::Hire { hire, env }).map_err(str::to_owned);
        self.submit.show(
            ui,
            shared,
            ("Hire", is_entered),
            || command,
            |shared, answer| {
                if let Answer::Hired(agent) = answer {
                    shared.focus.talk_to(&agent);
                }
            },
        )
    }

    fn fields(&mut self, ui: &mut Ui, shared: &Shared) {
        self.submit.focus_first(&field(ui, "Name", &mut self.name, "a short first name"));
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
        let clis = shared.office.clis.iter().filter(|_| !shared.office.demo);
        let usual = if shared.office.demo { "The demo's script" } else { "Claude Code, or the role's own" };
        let mut others: Vec<_> = clis.clone().collect();
        others.sort_by_key(|it| !it.is_installed);
        let others = others.into_iter().map(|it| {
            (
                Some(Provider::Cli(it.id.clone())),
                format!("{}{}", it.name, if it.is_installed { "" } else { " (not installed)" }),
            )
        });
        let choices: Vec<_> = [(None, usual.to_owned())]
            .into_iter()
            .chain(others)
            .chain([(Some(Provider::Custom), "Another command".to_owned())])
            .collect();
        let chosen = choices.iter().find(|it| it.0 == self.provider).map_or("", |it| &it.1);
        ComboBox::from_id_salt("provider").selected_text(chosen).height(400.0).show_ui(ui, |ui| {
            choices
                .iter()
                .for_each(|(choice, label)| drop(ui.selectable_value(&mut self.provider, choice.clone(), label)));
        });
        ui.end_row();
        if let Some(card) = clis.into_iter().find(|it| self.provider == Some(Provider::Cli(it.id.clone()))) {
            let facts = card
                .tested
                .iter()
                .map(|it| format!("Tested with {it}."))
                .chain((!card.is_installed).then(|| format!("Install it: {}.", card.install)));
            ui.label("");
            ui.add(Label::new(faint(facts.chain(card.shortfalls()).collect::<Vec<_>>().join(" ")).small()).wrap());
            ui.end_row();
        }
        if self.is_custom() {
            field(ui, "Command", &mut self.command, "program and arguments");
        } else if !shared.office.demo {
            field(ui, "Model", &mut self.model, "optional: the CLI's default");
        }
        field(ui, "Folder", &mut self.cwd, "optional: the project");
        ui.label("");
        ui.checkbox(&mut self.shares_folder, "Edit the folder itself, with no worktree");
        ui.end_row();
    }

    fn is_custom(&self) -> bool {
        self.provider == Some(Provider::Custom)
    }

    fn hire(&self) -> Result<Hire, &'static str> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let command = match shlex::split(&self.command) {
            _ if !self.is_custom() => Vec::new(),
            None => return Err("The command has a quote that is not closed."),
            Some(words) if words.is_empty() => return Err("Give the command to run."),
            Some(words) => words,
        };
        let (name, capabilities) =
            (given(&self.name).ok_or("Give it a name.")?, self.capabilities.split(',').filter_map(given).collect());
        let model = given(&self.model).filter(|_| !self.is_custom());
        Ok(Hire {
            recruit: Recruit { name, role: self.role.clone(), capabilities },
            provider: self.provider.clone(),
            model,
            cwd: given(&self.cwd).map(Into::into),
            command,
            no_worktree: self.shares_folder,
            seat: None,
            look: self.candidate.as_ref().map(|it| it.look),
        })
    }
}
