//! What happened while the user was away.

use bevy_egui::egui::{Key, Ui};

use crate::{
    model::{Answer, Command, Timestamp, text},
    ui::{
        actions,
        query::Fetched,
        shell::Shared,
        theme,
        widgets::{self, faint, one_line, primary, strong},
    },
};

const LISTED: usize = 6;

pub struct Sheet {
    pub since: Timestamp,
    pub report: Fetched<()>,
}

impl Sheet {
    /// Tells whether it is finished with.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let (zone, waiting) = (jiff::tz::TimeZone::system(), shared.office.waiting());
        ui.heading("The day's report");
        ui.label(faint(format!("Since {}", zone.to_datetime(self.since).strftime("%A %H:%M"))));
        if let Some(Answer::Report(report)) =
            self.report.get(ui, shared.session, (), Command::Report { since: self.since, until: shared.session.now() })
        {
            ui.label(strong(report.summary()));
            report
                .landed
                .iter()
                .rev()
                .take(LISTED)
                .for_each(|(task, title)| one_line(ui, format!("✔ {task}  {title}").into()));
            if report.landed.len() > LISTED {
                ui.label(faint(format!("and {} more", report.landed.len() - LISTED)));
            }
            if let Some((agent, why)) = &report.employee {
                widgets::card(ui, theme::SELECTED, |ui| {
                    ui.horizontal(|ui| {
                        ui.add(shared.pictures.part(shared.pictures.art.portrait(agent.look), 3.0));
                        ui.vertical(|ui| {
                            (
                                ui.label(strong(format!("Employee of the day: {}", agent.name))),
                                ui.label(format!("It {why}.")),
                            )
                        });
                    });
                });
            }
        }
        ui.label(if waiting.is_empty() {
            "Nothing waits for you.".to_owned()
        } else {
            format!("Waiting for you: {}.", text::list(waiting))
        });
        let next = actions::longest_waiting(shared);
        let buttons = ui.horizontal(|ui| {
            (next.is_some() && ui.add(primary("Take me there")).clicked(), ui.button("Close").clicked())
        });
        let goes = buttons.inner.0 || ui.input(|input| input.key_pressed(Key::Enter));
        next.filter(|_| goes).into_iter().for_each(|effect| effect.apply(shared));
        goes || buttons.inner.1
    }
}
