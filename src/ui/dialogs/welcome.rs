//! An office's first run: the demo if there is no agent CLI, and otherwise a team to start with.

use bevy_egui::egui::Ui;

use crate::{
    model::{Command, FIRST_NAMES, Hire, Recruit, word_enum},
    ui::{
        shell::Shared,
        widgets::{self, faint, primary},
    },
};

word_enum! {
    #[derive(Default)]
    Team, "a team" {
        #[default]
        Solo = "Solo",
        Pair = "Pair",
        Full = "Full team",
    }
}

impl Team {
    /// Besides the manager.
    fn roles(self) -> &'static [&'static str] {
        match self {
            Self::Solo => &["builder"],
            Self::Pair => &["builder", "reviewer"],
            Self::Full => &["builder", "reviewer", "builder", "researcher", "writer"],
        }
    }

    pub fn choose(&mut self, ui: &mut Ui) {
        ui.heading("Who do you start with?");
        ui.horizontal(|ui| Self::ALL.iter().for_each(|team| drop(ui.selectable_value(self, *team, team.word()))));
        let who = match self {
            Self::Solo => "one builder",
            Self::Pair => "a builder, and a reviewer who reads each change",
            Self::Full => "two builders, a reviewer, a researcher and a writer",
        };
        ui.label(faint(format!("A manager, and {who}. Nobody spends anything until you give a job.")));
    }

    pub fn hire(self, shared: &mut Shared) {
        let names = FIRST_NAMES.iter().filter(|name| shared.office.find(name).is_err());
        for (role, name) in self.roles().iter().zip(names) {
            let recruit = Recruit { name: (*name).to_owned(), role: role.parse().ok(), capabilities: Vec::new() };
            let env = shared.session.environment().clone();
            shared.session.tell(Command::Hire { hire: Hire { recruit, ..Hire::default() }, env });
        }
        shared.focus.wants_compose = true;
    }
}

/// Tells whether it is finished with.
pub fn no_cli(ui: &mut Ui, shared: &mut Shared) -> bool {
    ui.heading("No coding agent is installed");
    ui.label("Hivefloor runs Claude Code, and others that `hivefloor providers` lists. Install it, run claude once to log in, and start hivefloor again:");
    for claude in shared.office.clis.iter().filter(|it| it.id.as_str() == "claude") {
        widgets::card(ui, crate::ui::theme::WELL, |ui| widgets::prose(ui, &claude.install));
    }
    ui.label(faint("Meanwhile, the demo is a five-minute shift with a scripted team: no account, no cost."));
    let (plays, stays) =
        ui.horizontal(|ui| (ui.add(primary("Play the demo")).clicked(), ui.button("Look around").clicked())).inner;
    if plays {
        shared.session.leave_for_demo();
    }
    plays || stays
}
