//! A picture of a terminal. Only cells travel, so nothing that an agent prints can drive the viewer's terminal.

use serde::{Deserialize, Serialize};

use super::AgentId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Size {
    pub const DEFAULT: Self = Self { columns: 100, rows: 30 };

    pub fn within_limits(self) -> Self {
        Self { columns: self.columns.clamp(20, 500), rows: self.rows.clamp(5, 200) }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub agent: AgentId,
    pub size: Size,
    pub rows: Vec<Row>,
    /// Column and row, when it is shown.
    pub cursor: Option<(u16, u16)>,
    pub modes: Modes,
    /// Lines above the screen that can be scrolled to, and how many of them this frame is scrolled by.
    pub history: usize,
    pub scroll: usize,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Row {
    pub runs: Vec<Run>,
    /// The line goes on in the next row.
    pub wraps: bool,
}

/// Neighbouring cells of one style. A cell that is not plain ASCII is a run by itself, so its width is never guessed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub column: u16,
    pub width: u16,
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: Style,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    #[serde(skip_serializing_if = "is_default")]
    pub fg: Ink,
    #[serde(skip_serializing_if = "is_default")]
    pub bg: Ink,
    #[serde(skip_serializing_if = "is_default")]
    pub bold: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub dim: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub italic: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub underline: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub inverse: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub strike: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Ink {
    #[default]
    Default,
    Indexed(u8),
    Rgb(u8, u8, u8),
}

/// How the program wants its input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Modes {
    pub app_cursor: bool,
    pub bracketed_paste: bool,
    pub alt_screen: bool,
    pub mouse: MouseMode,
    pub sgr_mouse: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
pub enum MouseMode {
    #[default]
    Off,
    Clicks,
    Drags,
    Motion,
}

impl Modes {
    /// The bytes that paste `text`. Escapes are dropped, since one could end the paste and type the rest.
    pub fn paste(self, text: &str) -> Vec<u8> {
        let text = super::text::block(text).replace('\n', "\r");
        if self.bracketed_paste { format!("\x1b[200~{text}\x1b[201~") } else { text }.into_bytes()
    }
}

impl Row {
    /// The text of the cells in `columns`.
    pub fn text(&self, columns: std::ops::Range<u16>) -> String {
        let mut text = String::new();
        for run in &self.runs {
            if run.text.is_ascii() {
                let cells = (run.column..).zip(run.text.chars());
                text.extend(cells.filter(|(column, _)| columns.contains(column)).map(|(_, c)| c));
            } else if columns.contains(&run.column) {
                text.push_str(&run.text);
            }
        }
        text
    }
}
