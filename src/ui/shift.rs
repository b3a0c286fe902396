//! The demo's checklist. Each step is ticked by the event that the office logged, however the player caused it.

use std::collections::HashSet;

use bevy_egui::egui::{RichText, Ui};

use super::{
    theme,
    widgets::{self, faint, strong},
};
use crate::model::{Breaker, Change, Decision, Office, Party, word_enum};

word_enum! {
    Step, "a step" {
        Hire = "Hire someone",
        Reseat = "Move an agent to another desk",
        Role = "Change a role",
        Assign = "Assign a task",
        Approve = "Answer an approval",
        Calm = "Calm a looping agent",
        Land = "Land the work",
    }
}

impl Step {
    fn hint(self) -> &'static str {
        match self {
            Self::Hire => "Drag a candidate from reception into the Build room.",
            Self::Reseat if cfg!(target_os = "macos") => "Drag an agent onto another desk. Cmd+Z undoes it.",
            Self::Reseat => "Drag an agent onto another desk. Ctrl+Z undoes it.",
            Self::Role => "Drag an agent into another department, such as Review.",
            Self::Assign => "Open Tasks, and drag the unassigned card onto a builder.",
            Self::Approve => "Someone will soon wave at your desk. Allow or deny the call.",
            Self::Calm => "Someone will get an amber lamp. Drag them to the sofa, or mail them.",
            Self::Land => "Open Review, look at a diff, and press Land.",
        }
    }
}

#[derive(Default)]
pub struct Shift {
    done: HashSet<Step>,
    is_folded: bool,
}

impl Shift {
    /// `office` is the state before the change.
    pub fn note(&mut self, change: &Change, office: &Office) {
        let is_looping = |id| office.member(id).is_some_and(|member| member.breaker != Breaker::Healthy);
        match change {
            // The demo has hired its own team before it gives the first job.
            Change::Hired { .. } if !office.recent_mail.is_empty() => self.done.extend([Step::Hire]),
            Change::AgentChanged { agent } => {
                let Some(before) = office.member(&agent.id).map(|member| &member.agent) else { return };
                self.done.extend((before.seat != agent.seat).then_some(Step::Reseat));
                self.done.extend((before.role != agent.role).then_some(Step::Role));
            }
            Change::Delivered { mail } if mail.from == Party::Human => {
                self.done.extend(mail.to.iter().filter_map(Party::agent).any(is_looping).then_some(Step::Calm));
            }
            Change::TaskChanged { task }
                if task.assignee.is_some()
                    && office.task(task.id).is_some_and(|it| it.assignee.is_none() && it.work.is_none()) =>
            {
                self.done.extend([Step::Assign])
            }
            Change::Decided { decision, .. } if *decision != Decision::Withdrawn => self.done.extend([Step::Approve]),
            Change::Paused { agent, .. } if is_looping(agent) => self.done.extend([Step::Calm]),
            Change::Landed { .. } => self.done.extend([Step::Land]),
            _ => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let next = Step::ALL.iter().find(|step| !self.done.contains(step));
        widgets::card(ui, theme::WELL, |ui| {
            let title =
                strong(format!("Your first shift: {} of {}", self.done.len(), Step::ALL.len())).color(theme::HONEY);
            widgets::ends(
                ui,
                |ui| drop(ui.label(title)),
                |ui| self.is_folded ^= ui.small_button(if self.is_folded { "Show" } else { "Hide" }).clicked(),
            );
            if self.is_folded {
                return;
            }
            for step in Step::ALL.iter().filter(|_| next.is_some()) {
                ui.label(match self.done.contains(step) {
                    true => RichText::new(format!("✔ {step}")).color(theme::GOOD),
                    false if Some(step) == next => strong(format!("▶ {step}")),
                    false => faint(format!("○ {step}")),
                });
            }
            ui.add_space(2.0);
            ui.label(
                next.map_or("That is the job. Run hivefloor in a project of yours for a real team.", |step| {
                    step.hint()
                }),
            );
        });
    }
}
