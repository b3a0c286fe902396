//! What waits for the human, as a card over the floor. It shows the oldest entry, or the one that the user steps to.

use bevy_egui::egui::{Area, Frame, Label, Rect, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::{
    Shared, theme,
    widgets::{self, faint, primary, strong},
};
use crate::model::{Approval, ApprovalId, Command, Decision, Matter};

/// A click this soon after the card changed was meant for the entry before.
const SETTLE_SECONDS: f64 = 0.4;

#[derive(Default)]
pub struct Card {
    shown: Option<(ApprovalId, f64)>,
    note: String,
    is_confirming_always: bool,
}

impl Card {
    pub fn show(&mut self, ui: &Ui, shared: &mut Shared, floor: Rect) {
        let (queue, time) = (&shared.office.approvals, ui.input(|input| input.time));
        let index = self.shown.and_then(|(id, _)| queue.iter().position(|it| it.id == id)).unwrap_or(0);
        let Some(approval) = queue.get(index).filter(|_| floor.width() > 260.0) else { return };
        let since = match self.shown {
            Some((id, since)) if id == approval.id => since,
            _ => {
                *self = Self { shown: Some((approval.id, time)), ..Self::default() };
                time
            }
        };
        let width = (floor.width() - 48.0).min(440.0);
        let area = Area::new("approval".into())
            .pivot(bevy_egui::egui::Align2::LEFT_BOTTOM)
            .fixed_pos(floor.left_bottom() + vec2(12.0, -12.0));
        area.show(ui.ctx(), |ui| {
            Frame::window(ui.style()).inner_margin(10).stroke((2.0, theme::HONEY)).show(ui, |ui| {
                ui.set_width(width);
                let who = approval.agent.as_ref().map_or("The office", |agent| shared.office.agent_name(agent));
                let title =
                    format!("{who} needs your {}", if approval.parked { "decision (parked)" } else { "decision" });
                widgets::ends(
                    ui,
                    |ui| widgets::one_line(ui, strong(title).color(theme::HONEY)),
                    |ui| {
                        if queue.len() > 1 && ui.small_button(format!("{} of {} ›", index + 1, queue.len())).clicked()
                        {
                            *self =
                                Self { shown: Some((queue[(index + 1) % queue.len()].id, time)), ..Self::default() };
                        }
                    },
                );
                widgets::card(ui, theme::WELL, |ui| {
                    let summary = Label::new(RichText::new(&approval.summary).monospace()).wrap().selectable(true);
                    ScrollArea::vertical().min_scrolled_height(140.0).max_height(140.0).show(ui, |ui| ui.add(summary));
                });
                ui.label(faint(&approval.reason));
                if let Some(decision) = self.choose(ui, approval).filter(|_| time - since > SETTLE_SECONDS) {
                    shared.session.tell(Command::Decide { approval: approval.id, decision, note: self.note.clone() });
                }
            });
        });
    }

    fn choose(&mut self, ui: &mut Ui, Approval { matter, .. }: &Approval) -> Option<Decision> {
        if self.is_confirming_always {
            ui.label("From now on, any agent may run without asking:");
            matter.always().iter().for_each(|scope| widgets::prose(ui, &scope.to_string()));
            let (saved, back) =
                ui.horizontal(|ui| (ui.add(primary("Save and allow")).clicked(), ui.button("Back").clicked())).inner;
            self.is_confirming_always = !back;
            return saved.then_some(Decision::Always);
        }
        let (hint, yes, no) = match matter {
            Matter::Call { .. } | Matter::Prompt { .. } => ("Why not, if you deny it", "Allow once", "Deny"),
            Matter::Dialog | Matter::Question { .. } | Matter::Thread { .. } => ("Your answer", "Agree", "Refuse"),
            Matter::Hire { .. } => ("A note for the manager", "Hire", "Deny"),
            Matter::Budget => ("", "Raise the ceiling", "Wait for room"),
        };
        if !hint.is_empty() {
            ui.add(TextEdit::singleline(&mut self.note).hint_text(hint).margin(5).desired_width(f32::INFINITY));
        }
        let buttons = ui.horizontal(|ui| {
            let allowed = ui.add(primary(yes)).clicked().then_some(Decision::Allowed);
            self.is_confirming_always = !matter.always().is_empty() && ui.button("Always…").clicked();
            ui.button(no).clicked().then_some(Decision::Denied).or(allowed)
        });
        buttons.inner
    }
}
