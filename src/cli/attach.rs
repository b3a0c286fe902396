//! `attach`: an agent's terminal inside the user's. It is redrawn from cells, so none of the agent's escapes pass.

use std::{
    fmt::Write as _,
    io::{self, IsTerminal, Read, Write},
    thread,
};

use anyhow::{Context, Result, bail, ensure};
use crossbeam_channel::{Receiver, select};
use rustix::termios::{self, OptionalActions, Termios};
use tokio::signal::unix::{SignalKind, signal};

use super::{Place, connection::Connection, output::say};
use crate::model::{Change, Command, Frame, Ink, Modes, MouseMode, Row, Size, Style, Update, text};

/// Ctrl-].
const LEAVE: u8 = 0x1d;

enum Input {
    Keys(Vec<u8>),
    Resized,
    End,
}

pub fn run(place: &Place, name: &str) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "attach needs a terminal; `hivefloor screen` prints the text"
    );
    let connection = Connection::require(place)?;
    let agent = connection.agent(name)?;
    let footer =
        format!(" {} in Hivefloor. Ctrl-] leaves, and it keeps working.", connection.office.agent_name(&agent));
    let Connection { mut link, .. } = connection;
    let (raw, inputs) = (RawMode::enter()?, inputs()?);
    let (mut size, mut drawn) = (window_size()?, None);
    link.send(Command::Resize { agent: agent.clone(), size });
    link.send(Command::Watch { agent: agent.clone(), scroll: 0 });
    loop {
        select! {
            recv(inputs) -> input => match input? {
                Input::Keys(bytes) => drop(link.send(Command::Input { agent: agent.clone(), bytes })),
                Input::Resized => {
                    (size, drawn) = (window_size()?, None);
                    link.send(Command::Resize { agent: agent.clone(), size });
                }
                Input::End => break,
            },
            recv(link.updates) -> update => match update.context("the office has closed")? {
                Update::Frame(frame) => {
                    write_out(&paint(&frame, drawn.as_ref(), size, &footer))?;
                    drawn = Some(frame);
                }
                Update::Event(event) if event.change == (Change::Dismissed { agent: agent.clone() }) => bail!("the agent was dismissed"),
                _ => {}
            },
        }
    }
    drop(raw);
    say!("Left {name}'s terminal.");
    Ok(())
}

fn inputs() -> Result<Receiver<Input>> {
    let (keys, inputs) = crossbeam_channel::unbounded();
    let signals = keys.clone();
    thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
            let typed = buffer[..count].split(|&byte| byte == LEAVE).next().unwrap_or_default();
            if (!typed.is_empty() && keys.send(Input::Keys(typed.to_vec())).is_err()) || typed.len() < count {
                break;
            }
        }
        keys.send(Input::End).is_ok()
    });
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listen = |kind| tokio.block_on(async { signal(kind) });
    let (mut resized, mut terminated) = (listen(SignalKind::window_change())?, listen(SignalKind::terminate())?);
    thread::spawn(move || {
        let mut next =
            async || tokio::select! { _ = resized.recv() => Input::Resized, _ = terminated.recv() => Input::End };
        while signals.send(tokio.block_on(next())).is_ok() {}
    });
    Ok(inputs)
}

/// Less the footer's row.
fn window_size() -> Result<Size> {
    let size = termios::tcgetwinsize(io::stdout())?;
    Ok(if size.ws_row == 0 { Size::DEFAULT } else { Size { columns: size.ws_col, rows: size.ws_row - 1 } })
}

/// Puts the terminal back as it was, however `attach` ends.
struct RawMode(Termios);

impl RawMode {
    fn enter() -> Result<Self> {
        let before = termios::tcgetattr(io::stdin())?;
        let mut raw = before.clone();
        raw.make_raw();
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        let mode = Self(before);
        write_out("\x1b[?1049h\x1b[?7l")?;
        Ok(mode)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = write_out(&format!("{}\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l", set_modes(Modes::default())));
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}

fn write_out(text: &str) -> io::Result<()> {
    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
}

/// What turns the `drawn` frame into this one.
fn paint(frame: &Frame, drawn: Option<&Frame>, size: Size, footer: &str) -> String {
    let mut out = "\x1b[?25l".to_owned();
    let drawn = drawn.filter(|drawn| drawn.size == frame.size);
    if drawn.is_none() {
        let _ = write!(
            out,
            "\x1b[0m\x1b[2J\x1b[{}H\x1b[7m {} ",
            size.rows + 1,
            text::line(footer, size.columns.saturating_sub(2).into())
        );
    }
    if drawn.is_none_or(|drawn| drawn.modes != frame.modes) {
        out += &set_modes(frame.modes);
    }
    for (index, row @ Row { runs, .. }) in frame.rows.iter().enumerate().take(size.rows.into()) {
        if drawn.is_none_or(|drawn| drawn.rows.get(index) != Some(row)) {
            let _ = write!(out, "\x1b[{}H\x1b[0m\x1b[2K", index + 1);
            for run in runs.iter().filter(|run| run.column < size.columns) {
                let _ = write!(out, "\x1b[{}G\x1b[{}m{}", run.column + 1, graphics(run.style), text::block(&run.text));
            }
        }
    }
    if let Some((column, row)) = frame.cursor {
        let _ = write!(out, "\x1b[{};{}H\x1b[?25h", row + 1, column + 1);
    }
    out
}

fn graphics(style: Style) -> String {
    let flags = [
        (style.bold, ";1"),
        (style.dim, ";2"),
        (style.italic, ";3"),
        (style.underline, ";4"),
        (style.inverse, ";7"),
        (style.strike, ";9"),
    ];
    let ink = |ink, layer| match ink {
        Ink::Default => String::new(),
        Ink::Indexed(index) => format!(";{layer};5;{index}"),
        Ink::Rgb(red, green, blue) => format!(";{layer};2;{red};{green};{blue}"),
    };
    let flags: String = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, code)| *code).collect();
    format!("0{flags}{}{}", ink(style.fg, 38), ink(style.bg, 48))
}

/// Has the user's terminal send keys, pastes and clicks as the agent's program asked for them.
fn set_modes(modes: Modes) -> String {
    let mut switches = [
        (modes.app_cursor, 1),
        (modes.bracketed_paste, 2004),
        (modes.sgr_mouse, 1006),
        (modes.mouse == MouseMode::Clicks, 1000),
        (modes.mouse == MouseMode::Drags, 1002),
        (modes.mouse == MouseMode::Motion, 1003),
    ];
    // Those that are off go first, since switching off any mouse mode switches off all.
    switches.sort();
    switches.iter().map(|(is_on, mode)| format!("\x1b[?{mode}{}", if *is_on { 'h' } else { 'l' })).collect()
}
