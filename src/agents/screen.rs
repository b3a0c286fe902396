//! An agent's terminal grid. It outlives the agent's processes, so a viewer keeps watching across a restart.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use alacritty_terminal::{
    Term,
    event::{Event, EventListener},
    grid::Dimensions,
    index::{Column, Line, Point},
    term::{
        Config, TermMode,
        cell::{Cell, Flags},
        test::TermSize,
    },
    vte::ansi::{Color, Processor},
};
use crossbeam_channel::{Receiver, Sender};
use tokio::sync::watch;

use crate::model::{AgentId, Frame, Ink, Modes, MouseMode, Row, Run, Size, Style};

const SCROLLBACK_LINES: usize = 2000;
const MAX_STRING_BYTES: usize = 1 << 20;
/// Ends whatever sequence is open.
const CANCEL: &[u8] = b"\x18";

#[derive(Clone)]
pub struct Screen(Arc<Shared>);

struct Shared {
    agent: AgentId,
    grid: Mutex<Grid>,
    changed: watch::Sender<()>,
}

struct Grid {
    term: Term<Answers>,
    parser: Processor,
    answers: Receiver<String>,
    /// The length so far of what may be an open OSC string.
    string: Option<usize>,
}

/// Collects what the terminal says back to a program's queries. Clipboard and title requests are ignored.
struct Answers(Sender<String>);

impl EventListener for Answers {
    fn send_event(&self, event: Event) {
        if let Event::PtyWrite(text) = event {
            let _ = self.0.send(text);
        }
    }
}

impl Grid {
    fn new(size: Size) -> Self {
        let (term, answers) = blank(size);
        Self { term, parser: Processor::new(), answers, string: None }
    }

    /// Scrolling clears them for reuse. They have long left the processor's cache, and come much faster all at once.
    fn fetch_oldest_rows(&self, count: usize) {
        let grid = self.term.grid();
        let rows = (grid.topmost_line().0..0).take(count).map(|line| &grid[Line(line)][..]);
        std::hint::black_box(rows.flat_map(|cells| cells.iter().step_by(2)).fold(0, |sum, cell| sum ^ cell.c as u32));
    }

    /// The parser would keep all of an OSC string that is never ended.
    fn end_endless_string(&mut self, fed: &[u8]) {
        self.string = match fed.iter().rposition(|byte| matches!(byte, b'\x1b' | b'\x07')).map(|last| &fed[last..]) {
            Some(rest @ ([b'\x1b'] | [b'\x1b', b']', ..])) => Some(rest.len()),
            Some(_) => None,
            None => self.string.map(|length| length + fed.len()),
        };
        if self.string.take_if(|length| *length > MAX_STRING_BYTES).is_some() {
            self.parser.advance(&mut self.term, CANCEL);
        }
    }

    /// A cell would keep any number of combining marks. They go to the cursor's, or to the character before it.
    fn drop_piled_marks(&mut self) {
        let Point { line, column } = self.term.grid().cursor.point;
        for cell in &mut self.term.grid_mut()[line][Column(column.saturating_sub(2))..column + 1] {
            if cell.zerowidth().is_some_and(|marks| marks.len() > 100) {
                cell.extra = None;
            }
        }
    }
}

fn blank(size: Size) -> (Term<Answers>, Receiver<String>) {
    let (sender, answers) = crossbeam_channel::unbounded();
    let config = Config { scrolling_history: SCROLLBACK_LINES, ..Config::default() };
    (Term::new(config, &term_size(size), Answers(sender)), answers)
}

fn term_size(size: Size) -> TermSize {
    TermSize::new(size.columns.into(), size.rows.into())
}

impl Screen {
    pub fn new(agent: AgentId) -> Self {
        Self(Arc::new(Shared { agent, grid: Mutex::new(Grid::new(Size::DEFAULT)), changed: watch::Sender::new(()) }))
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changed.subscribe()
    }

    /// Takes a program's output. Returns the terminal's answers, and when a held repaint must be shown unfinished.
    pub fn feed(&self, bytes: &[u8]) -> (String, Option<Instant>) {
        self.change(|grid| {
            grid.fetch_oldest_rows(bytes.iter().filter(|byte| **byte == b'\n').count());
            grid.parser.advance(&mut grid.term, bytes);
            grid.end_endless_string(bytes);
            grid.drop_piled_marks();
            (grid.answers.try_iter().collect(), grid.parser.sync_timeout().sync_timeout())
        })
    }

    pub fn release_repaint(&self) {
        self.change(|grid| grid.parser.stop_sync(&mut grid.term));
    }

    pub fn clear(&self) {
        let size = self.size();
        self.change(|grid| {
            // The parser is kept. It reserves 2 MiB, which stays untouched only while it is fresh from the system.
            grid.parser.stop_sync(&mut grid.term);
            grid.parser.advance(&mut grid.term, CANCEL);
            (grid.term, grid.answers) = blank(size);
            grid.string = None;
        });
    }

    pub fn resize(&self, size: Size) {
        self.change(|grid| grid.term.resize(term_size(size)));
    }

    pub fn size(&self) -> Size {
        size_of(&self.lock().term)
    }

    pub fn modes(&self) -> Modes {
        modes_of(*self.lock().term.mode())
    }

    /// The screen as it is `scroll` lines up from the end.
    pub fn frame(&self, scroll: usize) -> Frame {
        let term = &self.lock().term;
        let (size, history) = (size_of(term), term.history_size());
        let scroll = scroll.min(history) as i32;
        let point = term.grid().cursor.point;
        let cursor = (point.column.0 as u16, (point.line.0 + scroll) as u16);
        Frame {
            agent: self.0.agent.clone(),
            size,
            rows: (0..i32::from(size.rows)).map(|row| row_of(term, Line(row - scroll))).collect(),
            cursor: Some(cursor).filter(|(_, row)| term.mode().contains(TermMode::SHOW_CURSOR) && *row < size.rows),
            modes: modes_of(*term.mode()),
            history,
            scroll: scroll as usize,
        }
    }

    pub fn history(&self) -> usize {
        self.lock().term.history_size()
    }

    pub fn text(&self) -> String {
        let rows = self.frame(0).rows;
        let lines: Vec<_> = rows.iter().map(|row| row.text(0..u16::MAX).trim_end().to_owned()).collect();
        lines.join("\n").trim_end().to_owned()
    }

    /// The cursor's column and the text of its line.
    pub fn cursor_line(&self) -> (usize, String) {
        let term = &self.lock().term;
        let point = term.grid().cursor.point;
        (point.column.0, row_of(term, point.line).text(0..u16::MAX))
    }

    fn lock(&self) -> MutexGuard<'_, Grid> {
        // A grid that was left half updated is still only a picture.
        self.0.grid.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Grid) -> T) -> T {
        let result = change(&mut self.lock());
        self.0.changed.send_replace(());
        result
    }
}

fn size_of(term: &Term<Answers>) -> Size {
    Size { columns: term.columns() as u16, rows: term.screen_lines() as u16 }
}

fn modes_of(mode: TermMode) -> Modes {
    let mouse = [
        (TermMode::MOUSE_MOTION, MouseMode::Motion),
        (TermMode::MOUSE_DRAG, MouseMode::Drags),
        (TermMode::MOUSE_REPORT_CLICK, MouseMode::Clicks),
    ];
    Modes {
        app_cursor: mode.contains(TermMode::APP_CURSOR),
        bracketed_paste: mode.contains(TermMode::BRACKETED_PASTE),
        alt_screen: mode.contains(TermMode::ALT_SCREEN),
        mouse: mouse.into_iter().find(|(flag, _)| mode.contains(*flag)).map_or(MouseMode::Off, |(_, mouse)| mouse),
        sgr_mouse: mode.contains(TermMode::SGR_MOUSE),
    }
}

fn row_of(term: &Term<Answers>, line: Line) -> Row {
    let cells = &term.grid()[line];
    let mut runs: Vec<Run> = Vec::new();
    for (column, cell) in (0..).zip(cells).filter(|(_, cell)| !cell.flags.contains(Flags::WIDE_CHAR_SPACER)) {
        let style = style_of(cell);
        let c = if cell.c.is_control() || cell.flags.contains(Flags::HIDDEN) { ' ' } else { cell.c };
        let marks = cell.zerowidth().unwrap_or_default();
        match runs.last_mut() {
            Some(run) if c.is_ascii() && marks.is_empty() && run.style == style && run.text.is_ascii() => {
                run.text.push(c);
                run.width += 1;
            }
            _ => {
                let width = if cell.flags.contains(Flags::WIDE_CHAR) { 2 } else { 1 };
                runs.push(Run { column, width, text: [c].iter().chain(marks.iter().take(8)).collect(), style });
            }
        }
    }
    let wraps = cells[Column(term.columns() - 1)].flags.contains(Flags::WRAPLINE);
    if let Some(run) = runs.last_mut().filter(|run| !wraps && run.style == Style::default() && run.text.is_ascii()) {
        run.text.truncate(run.text.trim_end().len());
        run.width = run.text.len() as u16;
    }
    runs.retain(|run| run.width > 0);
    Row { runs, wraps }
}

fn style_of(cell: &Cell) -> Style {
    let ink = |color| match color {
        Color::Spec(rgb) => Ink::Rgb(rgb.r, rgb.g, rgb.b),
        Color::Indexed(index) => Ink::Indexed(index),
        Color::Named(name) => u8::try_from(name as usize).map_or(Ink::Default, Ink::Indexed),
    };
    Style {
        fg: ink(cell.fg),
        bg: ink(cell.bg),
        bold: cell.flags.contains(Flags::BOLD),
        dim: cell.flags.contains(Flags::DIM),
        italic: cell.flags.contains(Flags::ITALIC),
        underline: cell.flags.intersects(Flags::ALL_UNDERLINES),
        inverse: cell.flags.contains(Flags::INVERSE),
        strike: cell.flags.contains(Flags::STRIKEOUT),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen() -> Screen {
        Screen::new("ada".parse().unwrap())
    }

    #[test]
    fn output_split_anywhere_gives_the_same_cells() {
        let output = "\x1b[1;31mred\x1b[0m 日本 e\u{301}!".as_bytes();
        for split in 0..output.len() {
            let screen = screen();
            screen.feed(&output[..split]);
            screen.feed(&output[split..]);
            let runs = screen.frame(0).rows.remove(0).runs;
            let cells: Vec<_> = runs.iter().map(|run| (run.column, run.width, run.text.as_str())).collect();
            assert_eq!(
                cells,
                [(0, 3, "red"), (3, 1, " "), (4, 2, "日"), (6, 2, "本"), (8, 1, " "), (9, 1, "e\u{301}"), (10, 1, "!")]
            );
            assert_eq!(runs[0].style, Style { fg: Ink::Indexed(1), bold: true, ..Style::default() });
        }
    }

    #[test]
    fn scrollback_is_bounded_and_can_be_viewed() {
        let screen = screen();
        screen.feed((0..5000).map(|n| format!("{n}\r\n")).collect::<String>().as_bytes());
        let frame = screen.frame(10);
        assert_eq!((frame.history, frame.cursor), (SCROLLBACK_LINES, None));
        assert_eq!(frame.rows[29].text(0..10), "4990");
    }

    #[test]
    fn neither_an_endless_string_nor_piled_marks_are_kept() {
        let screen = screen();
        screen.feed(b"\x1b]0;");
        (0..40).for_each(|_| drop(screen.feed(&[b'x'; 32 << 10])));
        screen.feed(format!("\r\n日{}", "\u{301}".repeat(1000)).as_bytes());
        assert!(screen.text().ends_with("x\n日"));
    }

    #[test]
    fn what_one_program_left_open_does_not_swallow_the_next_ones_output() {
        for rest in [&b"\x1b]0;title"[..], b"\x1b[?2026hheld", b"\x1b[3", b"\xe6\x97"] {
            let screen = screen();
            screen.feed(rest);
            screen.clear();
            screen.feed(b"fresh");
            assert_eq!(screen.text(), "fresh");
        }
    }

    #[test]
    fn a_query_is_answered() {
        assert_eq!(screen().feed(b"ab\x1b[6n").0, "\x1b[1;3R");
    }
}
