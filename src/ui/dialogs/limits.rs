//! The ceiling, unattended mode and what is allowed for good. It opens by itself on an office's first run.

use bevy_egui::egui::{Key, ScrollArea, TextEdit, Ui};

use super::welcome::Team;
use crate::{
    model::{Ceiling, Command, Limits, Office},
    ui::{
        shell::Shared,
        widgets::{self, faint, primary, strong},
    },
};

pub struct Form {
    daily: String,
    unattended: bool,
    /// For a new office, who is hired with it.
    team: Option<Team>,
}

impl Form {
    pub fn of(office: &Office, team: Option<Team>) -> Self {
        Self {
            daily: office.limits.office.usd.map(|usd| usd.to_string()).unwrap_or_default(),
            unattended: office.limits.unattended,
            team,
        }
    }

    /// Tells whether the form is finished with.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let office = shared.office;
        self.team.iter_mut().for_each(|team| team.choose(ui));
        ui.heading("How much may the team do alone?");
        ui.horizontal(|ui| {
            ui.label("Stop after $");
            ui.add(TextEdit::singleline(&mut self.daily).hint_text("no limit").margin(5).desired_width(70.0));
            ui.label("in any 24 hours");
        });
        ui.label(faint("On a subscription the dollars are notional: what the work would cost by the token."));
        ui.checkbox(&mut self.unattended, "Run unattended");
        ui.label(faint(
            "Agents then run whatever the office's gate passes, with no prompts from their CLIs. Deleting sources, \
             publishing, paid resources and credentials still wait for you. The gate is no sandbox.",
        ));
        if !office.standing.is_empty() {
            ui.label(strong("Always allowed"));
            ScrollArea::vertical().max_height(120.0).show(ui, |ui| {
                for standing in &office.standing {
                    widgets::ends(
                        ui,
                        |ui| widgets::one_line(ui, standing.scope.to_string().into()),
                        |ui| {
                            if ui.small_button("Revoke").clicked() {
                                shared.session.tell(Command::Revoke(standing.id));
                            }
                        },
                    );
                }
            });
        }
        let typed = self.daily.trim().trim_start_matches('$');
        let usd = if typed.is_empty() {
            Some(None)
        } else {
            typed.parse::<f64>().ok().filter(|usd| (0.0..1e9).contains(usd)).map(Some)
        };
        let Some(usd) = usd else {
            widgets::problem(ui, "The ceiling must be a number of dollars, such as 50 or 12.5.");
            return false;
        };
        let is_saved = ui.add(primary(if self.team.is_some() { "Open the office" } else { "Save" })).clicked()
            || ui.input(|input| input.key_pressed(Key::Enter));
        if is_saved {
            let ceiling = Ceiling { usd, ..office.limits.office };
            let limits =
                Limits { office: ceiling, unattended: self.unattended, confirmed: true, ..office.limits.clone() };
            shared.session.tell(Command::SetLimits(limits));
            self.team.into_iter().for_each(|team| team.hire(shared));
        }
        is_saved
    }
}
