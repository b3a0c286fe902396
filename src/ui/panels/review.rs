//! Finished work: the list of what waits to land, and one task with its diff.

use std::ops::Range;

use bevy_egui::egui::{self, Color32, FontId, Grid, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};

use super::Panel;
use crate::{
    model::{Answer, Command, DiffLine, Review, Stage, TaskCard, TaskId, WorkCard, diff_lines, text},
    ui::{
        actions,
        query::Fetched,
        shell::Shared,
        theme,
        widgets::{self, faint, one_line, primary, strong},
    },
};

/// A minified file is one line, and nobody reads that far.
const LINE_CHARS: usize = 400;

#[derive(Default)]
pub struct Reviews {
    /// Asked for again whenever the task's card changes.
    review: Fetched<TaskCard>,
    lines: Lines,
    /// With the task that it is meant for.
    note: Option<(TaskId, String)>,
}

/// The places of a diff's lines, so that only those in view are looked at.
#[derive(Default)]
struct Lines {
    of_answer: u64,
    lines: Vec<(DiffLine, Range<usize>)>,
}

pub fn list(ui: &mut Ui, shared: &mut Shared) {
    let (office, landable) = (shared.office, shared.office.landable());
    if landable.len() > 1
        && !shared.session.is_past()
        && ui.add(primary(&format!("Land all {} that are ready", landable.len()))).clicked()
    {
        actions::land_all(shared).into_iter().for_each(|effect| effect.apply(shared));
    }
    let reviews: Vec<_> = office.reviews().collect();
    widgets::rows(ui, "reviews", reviews.len(), "Finished work waits here until you land it.", |ui, index| {
        let (card, work) = reviews[index];
        let entry = widgets::card_button(ui, card.id, false, |ui| {
            widgets::ends(ui, |ui| one_line(ui, strong(&card.title)), |ui| drop(ui.label(faint(card.id.to_string()))));
            let about = faint(format!("{} · {}", office.agent_name(&work.author), work.size));
            widgets::ends(ui, |ui| one_line(ui, state(card, work)), |ui| drop(ui.label(about.small())));
        });
        if entry.clicked() {
            shared.focus.open(Panel::Review(Some(card.id)));
        }
    });
}

impl Reviews {
    pub fn task(&mut self, ui: &mut Ui, shared: &mut Shared, id: TaskId) {
        let found = shared.office.reviews().find(|(card, _)| card.id == id);
        let Some((card, work)) = found else { return shared.focus.open(Panel::Review(None)) };
        ui.horizontal(|ui| {
            if ui.button("‹ Back").clicked() {
                shared.focus.open(Panel::Review(None));
            }
            widgets::ends(
                ui,
                |ui| one_line(ui, strong(format!("{}  {}", card.id, card.title))),
                |ui| drop(ui.label(state(card, work))),
            );
        });
        self.review.get(ui, shared.session, card.clone(), Command::Review { task: card.id });
        let Some(Answer::Review(review)) =
            self.review.last().filter(|it| matches!(it, Answer::Review(it) if it.task.id == card.id))
        else {
            return;
        };
        ScrollArea::vertical()
            .id_salt("facts")
            .max_height(ui.available_height() * 0.4)
            .show(ui, |ui| facts(ui, shared, review));

        widgets::foot(ui, "verdict", |ui| {
            self.note.take_if(|(id, _)| *id != card.id);
            let is_open_to_it =
                (work.stage.can_be_judged() || work.stage == Stage::Landing) && !shared.session.is_past();
            ui.add_enabled_ui(is_open_to_it, |ui| {
                verdict(ui, shared, review, work, &mut self.note.get_or_insert((card.id, String::new())).1)
            });
        });
        if self.lines.of_answer != self.review.answers() {
            let place = |line: &str| line.as_ptr().addr() - review.diff.as_ptr().addr();
            let is_shown = |(kind, line): &(DiffLine, &str)| {
                *kind != DiffLine::Meta || !["index ", "--- ", "+++ "].iter().any(|it| line.starts_with(it))
            };
            let lines = diff_lines(&review.diff)
                .filter(is_shown)
                .map(|(kind, line)| (kind, place(line)..place(line) + line.len()));
            self.lines = Lines { of_answer: self.review.answers(), lines: lines.collect() };
        }
        theme::card(theme::WELL).show(ui, |ui| diff(ui, &review.diff, &self.lines.lines));
    }
}

fn state(card: &TaskCard, work: &WorkCard) -> RichText {
    match work.stage {
        Stage::Ready if work.passed == Some(false) => RichText::new(work.check_word()).color(theme::BAD),
        Stage::Stuck => RichText::new(card.state()).color(theme::BAD),
        Stage::Ready => RichText::new(card.state()).color(theme::HONEY),
        _ => RichText::new(card.state()).color(theme::CALM),
    }
}

fn facts(ui: &mut Ui, shared: &Shared, review: &Review) {
    let width = ui.available_width() - 110.0;
    Grid::new("facts").num_columns(2).max_col_width(width).spacing([12.0, 3.0]).min_row_height(16.0).show(ui, |ui| {
        for (label, fact) in review.facts(shared.office) {
            ui.with_layout(egui::Layout::top_down(egui::Align::Min), |ui| ui.label(faint(label)));
            widgets::prose(ui, &fact);
            ui.end_row();
        }
    });
}

fn verdict(ui: &mut Ui, shared: &mut Shared, Review { task, .. }: &Review, work: &WorkCard, note: &mut String) {
    ui.horizontal(|ui| {
        let label = if work.lands_after.is_empty() {
            "Land".to_owned()
        } else {
            format!("Land with {}", text::line(&text::list(&work.lands_after), 20))
        };
        if ui.add_enabled(work.stage != Stage::Landing, primary(&label)).clicked() {
            let seen = task.work.as_ref().and_then(|work| work.commits.head.clone());
            shared
                .session
                .tell(Command::Land(work.lands_after.iter().map(|id| (*id, None)).chain([(task.id, seen)]).collect()));
        }
        ui.add_space(12.0);
        ui.add(
            TextEdit::singleline(note)
                .hint_text("What is to change?")
                .margin(5)
                .desired_width(ui.available_width() - 100.0),
        );
        if ui.add_enabled(!note.trim().is_empty(), egui::Button::new("Send back")).clicked() {
            shared.session.tell(Command::SendBack { task: task.id, note: std::mem::take(note) });
        }
    });
}

/// Both names, unless they are the same. Either may hold " b/" itself.
fn file_name(header: &str) -> &str {
    let names = header.trim_start_matches("diff --git ");
    let halves = names.split_at_checked(names.len() / 2);
    let is_same =
        |(old, new): &(&str, &str)| old.strip_prefix("a/").is_some_and(|it| new.strip_prefix(" b/") == Some(it));
    halves.filter(is_same).map_or(names, |(old, _)| &old[2..])
}

fn diff(ui: &mut Ui, diff: &str, lines: &[(DiffLine, Range<usize>)]) {
    let font = FontId::monospace(12.0);
    let height = ui.fonts_mut(|fonts| fonts.row_height(&font)) + 2.0;
    ui.spacing_mut().item_spacing.y = 0.0;
    let width = ui.available_width();
    ScrollArea::both().id_salt("diff").auto_shrink(false).show_rows(ui, height, lines.len(), |ui, shown| {
        for (kind, place) in &lines[shown] {
            let line = diff[place.clone()].trim_end_matches('\r');
            let (line, ink, paper) = match kind {
                DiffLine::File => (file_name(line), theme::HONEY, theme::CARD),
                DiffLine::Meta => (line, theme::FAINT, Color32::TRANSPARENT),
                DiffLine::Hunk => (line, theme::CALM, Color32::TRANSPARENT),
                DiffLine::Added => (line, theme::GOOD, theme::GOOD.gamma_multiply(0.1)),
                DiffLine::Removed => (line, theme::BAD, theme::BAD.gamma_multiply(0.1)),
                DiffLine::Context => (line, theme::TEXT, Color32::TRANSPARENT),
            };
            let (shown, rest) = line.split_at(line.floor_char_boundary(LINE_CHARS));
            let rest = if rest.is_empty() { String::new() } else { format!(" … and {} more bytes", rest.len()) };
            let galley = ui.painter().layout_no_wrap(text::exact(shown) + &rest, font.clone(), ink);
            let (row, _) = ui.allocate_exact_size(vec2(galley.size().x.max(width), height), Sense::hover());
            ui.painter().rect_filled(row, 0.0, paper);
            ui.painter().galley(row.min + vec2(2.0, 1.0), galley, ink);
        }
    });
}
