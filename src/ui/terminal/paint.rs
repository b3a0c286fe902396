//! Draws a frame, one cell at a time, so that columns line up whichever font a character comes from.

use std::ops::Range;

use bevy_egui::egui::{
    Align2, FontFamily, FontId, IMEPurpose, Painter, Pos2, Rect, StrokeKind, Ui, emath::GuiRounding, output::IMEOutput,
    vec2,
};

use super::{Cells, glyphs};
use crate::{
    model::{Frame, Ink, Run},
    ui::{fonts, theme},
};

const FONT_SIZE: f32 = 11.7;

/// Cells are a whole number of pixels, so that lines and blocks meet without seams.
pub fn cells(ui: &Ui, origin: Pos2) -> Cells {
    let font = FontId::monospace(FONT_SIZE);
    let size = ui.fonts_mut(|fonts| vec2(fonts.glyph_width(&font, 'M'), fonts.row_height(&font) + 1.0));
    Cells { origin: origin.round_to_pixels(ui.pixels_per_point()), size: size.round_to_pixels(ui.pixels_per_point()) }
}

/// Its first and last cell, each as row and column, which is reading order.
#[derive(Clone, Copy)]
pub struct Selection([(u16, u16); 2]);

impl Selection {
    pub fn between((column_a, row_a): (u16, u16), (column_b, row_b): (u16, u16)) -> Self {
        let mut ends = [(row_a, column_a), (row_b, column_b)];
        ends.sort();
        Self(ends)
    }

    fn spans(self, columns: u16) -> impl Iterator<Item = (u16, Range<u16>)> {
        let [(top, start), (bottom, end)] = self.0;
        (top..=bottom)
            .map(move |row| (row, if row == top { start } else { 0 }..if row == bottom { end + 1 } else { columns }))
    }

    pub fn text(self, frame: &Frame) -> String {
        let lines = self
            .spans(frame.size.columns)
            .filter_map(|(row, columns)| Some((frame.rows.get(usize::from(row))?, columns)));
        let text: String = lines
            .map(|(row, span)| if row.wraps { row.text(span) } else { format!("{}\n", row.text(span).trim_end()) })
            .collect();
        text.trim_end_matches('\n').to_owned()
    }
}

pub fn frame(ui: &Ui, area: Rect, cells: Cells, frame: &Frame, selection: Option<Selection>, has_focus: bool) {
    let painter = ui.painter_at(area);
    let runs = || (0..).zip(&frame.rows).flat_map(|(row, it)| it.runs.iter().map(move |run| (row, run)));
    for (row, run) in runs().filter(|(_, run)| run.style.inverse || run.style.bg != Ink::Default) {
        let fill = if run.style.inverse {
            theme::of_ink(run.style.fg, theme::TEXT)
        } else {
            theme::of_ink(run.style.bg, theme::WELL)
        };
        painter.rect_filled(cells.rect(run.column, row, run.width), 0.0, fill);
    }
    for (row, span) in selection.into_iter().flat_map(|selection| selection.spans(frame.size.columns)) {
        painter.rect_filled(cells.rect(span.start, row, span.len() as u16), 0.0, theme::SELECTED);
    }
    runs().for_each(|(row, run)| text(&painter, cells, row, run));

    let cursor = frame.cursor.map(|(column, row)| cells.rect(column, row, 1));
    if let Some(cursor) = cursor {
        let fill = theme::HONEY.gamma_multiply(if has_focus { 0.6 } else { 0.0 });
        painter.rect(cursor, 0.0, fill, (1.0, theme::HONEY), StrokeKind::Inside);
    }
    if has_focus {
        let cursor_rect = cursor.unwrap_or(cells.rect(0, frame.size.rows - 1, 1));
        ui.output_mut(|output| {
            output.ime = Some(IMEOutput {
                purpose: IMEPurpose::Terminal,
                rect: area,
                cursor_rect,
                should_interrupt_composition: false,
            })
        });
    }
    if frame.scroll > 0 {
        let whole = (frame.history + usize::from(frame.size.rows)) as f32;
        let top = area.top() + (frame.history - frame.scroll) as f32 / whole * area.height();
        let size = vec2(4.0, (f32::from(frame.size.rows) / whole * area.height()).max(12.0));
        painter.rect_filled(Rect::from_min_size(Pos2::new(area.right() - 6.0, top), size), 2.0, theme::FAINT);
    }
}

fn text(painter: &Painter, cells: Cells, row: u16, Run { column, width, text, style }: &Run) {
    let ink = if style.inverse { theme::of_ink(style.bg, theme::WELL) } else { theme::of_ink(style.fg, theme::TEXT) };
    let ink = if style.dim { ink.lerp_to_gamma(theme::WELL, 0.4) } else { ink };
    let family = match (style.bold, style.italic) {
        (true, _) => FontFamily::Name(fonts::MONO_BOLD.into()),
        (_, true) => FontFamily::Name(fonts::MONO_ITALIC.into()),
        _ => FontFamily::Monospace,
    };
    let (font, whole) = (FontId::new(FONT_SIZE, family), cells.rect(*column, row, *width));
    if text.is_ascii() {
        for (column, c) in (*column..).zip(text.chars()).filter(|(_, c)| *c != ' ') {
            painter.text(cells.rect(column, row, 1).left_center(), Align2::LEFT_CENTER, c, font.clone(), ink);
        }
    } else if !text.chars().next().is_some_and(|c| glyphs::draw(painter, c, whole, ink)) {
        painter.text(whole.center(), Align2::CENTER_CENTER, text, font, ink);
    }
    for (_, y) in [(style.underline, whole.bottom() - 1.5), (style.strike, whole.center().y)]
        .into_iter()
        .filter(|(is_set, _)| *is_set)
    {
        painter.hline(whole.x_range(), y, (1.0, ink));
    }
}
