//! Printing. All of it passes through here, so no text from an agent can drive the user's terminal.

use std::{
    io::{self, IsTerminal, Write},
    sync::LazyLock,
};

use anyhow::Result;
use jiff::tz::TimeZone;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::model::{Timestamp, text};

/// Like `println!`, but it drops control characters and returns a closed pipe as an error.
macro_rules! say {
    ($($format:tt)*) => {
        $crate::cli::output::print_line(&format!($($format)*))?
    };
}
pub(crate) use say;

pub fn print_line(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", text::block(line))
}

/// Not if the output goes elsewhere, or the user wants none.
static HAS_COLOUR: LazyLock<bool> =
    LazyLock::new(|| io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()));

/// One line, in which the marked parts stand out.
pub fn print_marked<'a>(parts: impl Iterator<Item = (&'a str, bool)>) -> io::Result<()> {
    let part = |(part, is_marked)| {
        if is_marked && *HAS_COLOUR { format!("\x1b[1;33m{}\x1b[0m", text::block(part)) } else { text::block(part) }
    };
    writeln!(io::stdout(), "{}", parts.map(part).collect::<String>())
}

/// In one of the terminal's colours, by its SGR code.
pub fn print_coloured(line: &str, code: &str) -> io::Result<()> {
    let line = text::exact(line.trim_end_matches('\r'), usize::MAX);
    if *HAS_COLOUR { writeln!(io::stdout(), "\x1b[{code}m{line}\x1b[0m") } else { writeln!(io::stdout(), "{line}") }
}

/// JSON escapes only ASCII controls, and a terminal obeys others too.
pub fn print_json(value: &impl Serialize, is_pretty: bool) -> Result<()> {
    let json = if is_pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) }?;
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && text::is_unsafe(c) { escaped += &format!("\\u{:04x}", c as u32) } else { escaped.push(c) }
    }
    Ok(writeln!(io::stdout(), "{escaped}")?)
}

pub fn print_table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Result<()> {
    let rows: Vec<_> =
        [header.map(str::to_owned)].into_iter().chain(rows.map(|row| row.map(|it| text::line(&it, 200)))).collect();
    let widths: [_; N] = std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    for row in &rows {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - cell.width())));
        say!("{}", cells.collect::<String>().trim_end());
    }
    Ok(())
}

pub fn clock(time: Timestamp) -> String {
    text::clock(time, Timestamp::now(), &TimeZone::system())
}
