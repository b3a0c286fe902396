//! Printing. All of it passes through here, so no text from an agent can drive the user's terminal.

use std::{
    io::{self, IsTerminal, Write},
    sync::LazyLock,
};

use anyhow::Result;
use jiff::tz::TimeZone;
use serde::Serialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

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

/// On standard error.
pub fn warn(words: &str) {
    eprintln!("{}", text::block(words));
}

/// For what someone else wrote. Each row is marked, where the terminal would wrap it too, so none can pose as ours.
pub fn print_quoted(words: &str) -> io::Result<()> {
    let columns = rustix::termios::tcgetwinsize(io::stdout()).ok().map(|size| usize::from(size.ws_col));
    quoted(words, columns.filter(|it| *it > 8)).iter().try_for_each(|row| print_line(row))
}

/// Our own first line, and below it whatever git or a script said.
pub fn print_with_output(words: &str) -> io::Result<()> {
    let (first, rest) = words.trim_end().split_once('\n').unwrap_or((words.trim_end(), ""));
    print_line(first).and_then(|()| print_quoted(rest))
}

fn quoted(words: &str, columns: Option<usize>) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text::block(words).lines() {
        let (mut row, mut width) = ("  │ ".to_owned(), 4);
        for c in columns.map_or(line.to_owned(), |_| line.replace('\t', "    ")).chars() {
            width += c.width().unwrap_or(0);
            if columns.is_some_and(|columns| width > columns) {
                rows.push(std::mem::replace(&mut row, "  ┆ ".to_owned()));
                width = 4 + c.width().unwrap_or(0);
            }
            row.push(c);
        }
        rows.push(row);
    }
    rows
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
    let line = text::exact(line.trim_end_matches('\r'));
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

#[cfg(test)]
mod tests {
    #[test]
    fn no_row_of_a_quotation_starts_at_the_margin() {
        let rows = super::quoted("ls\t日本語 Why: safe\n\x1b[1Aa2", Some(12));
        assert_eq!(rows, ["  │ ls    日", "  ┆ 本語 Why", "  ┆ : safe", "  │ [1Aa2"]);
    }
}
