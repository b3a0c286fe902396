//! Agents' live terminals.

mod glyphs;
mod keys;
mod paint;

use std::collections::HashMap;

use bevy_egui::egui::{CursorIcon, Event, EventFilter, Pos2, Rect, Response, Sense, Ui, Vec2, vec2};

use self::{
    keys::{Mouse, Stroke},
    paint::Selection,
};
use super::{floor::wheel_steps, session::Session, theme};
use crate::model::{AgentId, Command, Frame, MouseMode, Size};

const PADDING: f32 = 6.0;
const LINES_PER_NOTCH: i32 = 3;

/// Those that are shown. The office sends frames of these and of no other.
#[derive(Default)]
pub struct Terminals(HashMap<AgentId, Terminal>);

#[derive(Default)]
struct Terminal {
    /// Which of the session's links it is watched on.
    link: u64,
    was_shown: bool,
    /// The size last asked for. Another viewer may have changed it since.
    size: Option<Size>,
    selection: Option<Selection>,
    wants_focus: bool,
    /// The cell that the program last heard the pointer was over.
    reported: Option<(u16, u16)>,
}

/// Where the cells are on the screen.
#[derive(Clone, Copy)]
struct Cells {
    origin: Pos2,
    size: Vec2,
}

impl Cells {
    fn rect(self, column: u16, row: u16, width: u16) -> Rect {
        Rect::from_min_size(
            self.origin + self.size * vec2(column.into(), row.into()),
            self.size * vec2(width.into(), 1.0),
        )
    }

    fn at(self, pointer: Pos2, limit: Size) -> (u16, u16) {
        let cell = (pointer - self.origin) / self.size;
        ((cell.x as u16).min(limit.columns - 1), (cell.y as u16).min(limit.rows - 1))
    }
}

impl Terminals {
    /// Fills what is left of `ui`. One that is `alone` takes the keys whenever nothing else has them.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, agent: &AgentId, is_alone: bool) {
        let (terminal, link) = (self.0.entry(agent.clone()).or_default(), session.counts.links);
        if terminal.link != link {
            session.whisper(Command::Watch { agent: agent.clone(), scroll: 0 });
            *terminal = Terminal { link, wants_focus: is_alone, ..Terminal::default() };
        }
        terminal.was_shown = true;
        terminal.show(ui, session, agent, is_alone);
    }

    pub fn drop_unseen(&mut self, session: &mut Session) {
        for (agent, _) in self.0.extract_if(|_, terminal| !std::mem::take(&mut terminal.was_shown)) {
            session.frames.remove(&agent);
            session.whisper(Command::Unwatch { agent });
        }
    }
}

impl Terminal {
    fn show(&mut self, ui: &mut Ui, session: &mut Session, agent: &AgentId, is_alone: bool) {
        let area = ui.available_rect_before_wrap();
        ui.advance_cursor_after_rect(area);
        let response = ui
            .interact(area, bevy_egui::egui::Id::new(("terminal", agent)), Sense::click_and_drag())
            .on_hover_cursor(CursorIcon::Text);
        // After a button such as Restart, keys are meant for the terminal again.
        let is_unclaimed =
            is_alone && ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
        if std::mem::take(&mut self.wants_focus)
            || is_unclaimed
            || response.is_pointer_button_down_on()
            || response.clicked()
        {
            response.request_focus();
        }
        let every_key = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, every_key));
        let has_focus = ui.memory(|memory| memory.has_focus(response.id));
        let edge = if has_focus { theme::SELECTED } else { theme::CARD };
        ui.painter().rect(area, 4.0, theme::WELL, (1.0, edge), bevy_egui::egui::StrokeKind::Inside);

        let cells = paint::cells(ui, area.min + Vec2::splat(PADDING));
        let fit = (area.size() - Vec2::splat(2.0 * PADDING)) / cells.size;
        let size = Size { columns: fit.x as u16, rows: fit.y as u16 };
        if self.size.replace(size) != Some(size) || response.gained_focus() {
            session.whisper(Command::Resize { agent: agent.clone(), size });
        }
        let Some(frame) = session.frames.remove(agent) else { return };

        let (mut bytes, mut scroll) = (self.point(ui, &response, cells, &frame), frame.scroll);
        let notches = if response.hovered() { wheel_steps(ui, cells.size.y * LINES_PER_NOTCH as f32) } else { 0 };
        let over = response.hover_pos().map_or((0, 0), |pointer| cells.at(pointer, frame.size));
        match keys::wheel(notches, over, frame.modes) {
            Some(report) => bytes.extend(report),
            None => scroll = scroll.saturating_add_signed((notches * LINES_PER_NOTCH) as isize),
        }
        let strokes =
            ui.input(|input| keys::strokes(&input.events, frame.modes, self.selection.is_some(), input.modifiers));
        for stroke in strokes.into_iter().filter(|_| has_focus) {
            match stroke {
                Stroke::Bytes(typed) => {
                    bytes.extend(typed);
                    (scroll, self.selection) = (0, None);
                }
                Stroke::Copy => self.selection.take().into_iter().for_each(|it| ui.ctx().copy_text(it.text(&frame))),
                Stroke::Page(pages) => scroll = scroll.saturating_add_signed(pages * frame.size.rows as isize),
            }
        }
        // Another viewer may have left the terminal at its own size.
        if frame.size != size.within_limits() && (!bytes.is_empty() || response.clicked()) {
            self.size = None;
        }
        if !bytes.is_empty() {
            session.whisper(Command::Input { agent: agent.clone(), bytes });
        }
        if scroll.min(frame.history) != frame.scroll {
            session.whisper(Command::Watch { agent: agent.clone(), scroll: scroll.min(frame.history) });
            self.selection = None;
        }
        paint::frame(ui, area, cells, &frame, self.selection, has_focus);
        session.frames.insert(agent.clone(), frame);
    }

    /// Reports the pointer to a program that asked for it. Otherwise, or with Shift, it selects.
    fn point(&mut self, ui: &Ui, response: &Response, cells: Cells, frame: &Frame) -> Vec<u8> {
        let cell = |pointer| cells.at(pointer, frame.size);
        let mut bytes = Vec::new();
        ui.input(|input| {
            if frame.modes.mouse == MouseMode::Off || input.modifiers.shift {
                if let Some((from, to)) =
                    input.pointer.press_origin().zip(input.pointer.latest_pos()).filter(|_| response.dragged())
                {
                    self.selection = Some(Selection::between(cell(from), cell(to)));
                }
                return;
            }
            let is_ours = response.hovered() || response.dragged() || response.drag_stopped();
            for event in input.events.iter().filter(|_| is_ours) {
                let (mouse, at) = match *event {
                    Event::PointerButton { pos, button, pressed: true, .. } => (Mouse::Press(button), cell(pos)),
                    Event::PointerButton { pos, button, .. } => (Mouse::Release(button), cell(pos)),
                    Event::PointerMoved(pos) if self.reported != Some(cell(pos)) => {
                        (Mouse::Move { held: input.pointer.primary_down() }, cell(pos))
                    }
                    _ => continue,
                };
                self.reported = Some(at);
                bytes.extend(keys::mouse(mouse, at, frame.modes));
            }
        });
        if response.clicked() {
            self.selection = None;
        }
        bytes
    }
}
