//! What waits for the human: the oldest as a card over the floor, and all of it as a list.

use std::collections::HashMap;

use bevy_egui::egui::{
    Align2, Area, Button, Frame, Label, RichText, ScrollArea, TextEdit, Ui, style::ScrollStyle, vec2,
};

use super::Panel;
use crate::{
    model::{Approval, ApprovalId, Command, Decision, Matter, text},
    ui::{
        shell::Shared,
        theme,
        widgets::{self, primary, strong},
    },
};

/// A click this soon after the queue changed was meant for the entry that was there before.
const SETTLE_SECONDS: f64 = 0.4;
/// Nobody reads further before answering these.
const LISTED: usize = 30;

#[derive(Default)]
pub struct Approvals {
    answers: HashMap<ApprovalId, Answer>,
    /// Those shown, and since when.
    shown: (Vec<ApprovalId>, f64),
}

#[derive(Default)]
struct Answer {
    note: String,
    is_confirming_always: bool,
    /// The end of the summary has been in view.
    has_seen_all: bool,
}

impl Approvals {
    pub fn card(&mut self, ui: &Ui, shared: &mut Shared) {
        let (floor, queue) = (ui.available_rect_before_wrap(), &shared.office.approvals);
        let is_in_the_way = floor.width() < 300.0
            || shared.session.is_past()
            || matches!(shared.focus.panel, Some(Panel::Approvals | Panel::Build));
        // It would hide desks that something is being dragged to.
        if queue.is_empty() || is_in_the_way || bevy_egui::egui::DragAndDrop::has_any_payload(ui.ctx()) {
            return;
        }
        let area =
            Area::new("approval".into()).pivot(Align2::RIGHT_BOTTOM).fixed_pos(floor.right_bottom() - vec2(10.0, 34.0));
        area.show(ui.ctx(), |ui| {
            Frame::window(ui.style()).inner_margin(10).stroke((2.0, theme::HONEY)).show(ui, |ui| {
                ui.set_width((floor.width() - 48.0).min(350.0));
                self.entries(ui, shared, 1, |ui, entry| entry(ui));
                if queue.len() > 1 && ui.small_button(format!("See all {}", queue.len())).clicked() {
                    shared.focus.open(Panel::Approvals);
                }
            });
        });
    }

    pub fn list(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if shared.office.approvals.is_empty() {
            return widgets::empty(ui, "Nothing waits for your decision.");
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.entries(ui, shared, LISTED, |ui, entry| drop(theme::card(theme::CARD).show(ui, |ui| entry(ui))));
        });
    }

    fn entries(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        most: usize,
        frame: impl Fn(&mut Ui, &mut dyn FnMut(&mut Ui)),
    ) {
        let (office, time) = (shared.office, ui.input(|input| input.time));
        let height = if most == 1 { 140.0 } else { 360.0 };
        let ids: Vec<_> = office.approvals.iter().take(most).map(|it| it.id).collect();
        // One that is added at the end moves no button.
        let has_moved = self.shown.0.is_empty() || !ids.starts_with(&self.shown.0);
        self.shown = (ids, if has_moved { time } else { self.shown.1 });
        self.answers.retain(|id, _| office.approval(*id).is_some());
        for approval in office.approvals.iter().take(most) {
            let answer = self.answers.entry(approval.id).or_default();
            let who = approval.agent.as_ref().map_or("The office", |agent| office.agent_name(agent));
            let title = format!("{who} needs your decision{}", if approval.parked { " (parked)" } else { "" });
            let mut entry = |ui: &mut Ui| {
                widgets::ends(
                    ui,
                    |ui| widgets::one_line(ui, strong(&title).color(theme::HONEY)),
                    |ui| drop(ui.label(widgets::clock(approval.asked_at))),
                );
                widgets::card(ui, theme::WELL, |ui| {
                    let summary = Label::new(RichText::new(&approval.summary).monospace()).wrap().selectable(true);
                    ui.spacing_mut().scroll = ScrollStyle::solid();
                    let well = ScrollArea::vertical().min_scrolled_height(height).max_height(height);
                    let shown = well.show(ui, |ui| ui.add(summary));
                    answer.has_seen_all |= !ui.is_sizing_pass()
                        && shown.state.offset.y + shown.inner_rect.height() + 4.0 >= shown.content_size.y;
                });
                ui.label(RichText::new(&approval.reason).small());
                let was_confirming = answer.is_confirming_always;
                if !shared.session.is_past()
                    && let Some(decision) = answer.choose(ui, approval).filter(|_| time - self.shown.1 > SETTLE_SECONDS)
                {
                    shared.session.tell(Command::Decide { approval: approval.id, decision, note: answer.note.clone() });
                }
                // The second half of a double click must not save it unread.
                if answer.is_confirming_always && !was_confirming {
                    self.shown.1 = time;
                }
            };
            ui.push_id(approval.id, |ui| frame(ui, &mut entry));
        }
    }
}

impl Answer {
    fn choose(&mut self, ui: &mut Ui, Approval { matter, summary, .. }: &Approval) -> Option<Decision> {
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
        let is_read = matter.call().is_none() || self.has_seen_all;
        if !is_read {
            let lines = text::count(summary.lines().count(), "line");
            ui.label(strong(format!("Scroll to the end of its {lines} to allow it.")).color(theme::HONEY));
        }
        if !hint.is_empty() {
            ui.add(TextEdit::singleline(&mut self.note).hint_text(hint).margin(5).desired_width(f32::INFINITY));
        }
        let buttons = ui.horizontal(|ui| {
            let allowed = ui.add_enabled(is_read, primary(yes)).clicked().then_some(Decision::Allowed);
            self.is_confirming_always =
                !matter.always().is_empty() && ui.add_enabled(is_read, Button::new("Always…")).clicked();
            ui.button(no).clicked().then_some(Decision::Denied).or(allowed)
        });
        buttons.inner
    }
}
