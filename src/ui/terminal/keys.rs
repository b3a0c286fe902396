//! Turns keys and the mouse into the bytes that an xterm sends.

use bevy_egui::egui::{Event, ImeEvent, Key, Modifiers, PointerButton};

use crate::model::{Modes, MouseMode};

#[derive(Debug, PartialEq)]
pub enum Stroke {
    Bytes(Vec<u8>),
    Copy,
    /// Through the scrollback, upward.
    Page(isize),
}

pub fn strokes(events: &[Event], modes: Modes, has_selection: bool, mut held: Modifiers) -> Vec<Stroke> {
    let (mut strokes, mut events) = (Vec::new(), events.iter().peekable());
    while let Some(event) = events.next() {
        strokes.push(match event {
            Event::Paste(text) => Stroke::Bytes(modes.paste(text)),
            Event::Text(text) | Event::Ime(ImeEvent::Commit(text)) => {
                // A character's own key comes right after it, and knows the modifiers of that moment.
                if let Some(Event::Key { modifiers, .. }) = events.peek() {
                    held = *modifiers;
                }
                // On a Mac, Option types characters.
                let meta = if held.alt && !held.ctrl && !cfg!(target_os = "macos") { "\x1b" } else { "" };
                Stroke::Bytes(format!("{meta}{text}").into_bytes())
            }
            &Event::Key { key, pressed: true, modifiers, .. } => match key {
                Key::C if modifiers.command && (has_selection || modifiers.shift) => Stroke::Copy,
                Key::PageUp if modifiers.shift => Stroke::Page(1),
                Key::PageDown if modifiers.shift => Stroke::Page(-1),
                _ if let Some(sequence) = sequence(key, modifiers, modes) => Stroke::Bytes(sequence.into_bytes()),
                _ => continue,
            },
            _ => continue,
        });
    }
    strokes
}

/// Nothing for a key that arrives as text.
fn sequence(key: Key, modifiers: Modifiers, modes: Modes) -> Option<String> {
    let Modifiers { alt, ctrl, shift, .. } = modifiers;
    let level = 1 + u8::from(shift) + 2 * u8::from(alt) + 4 * u8::from(ctrl);
    let letter = |end: char, is_ss3: bool| match level {
        1 if is_ss3 => format!("\x1bO{end}"),
        1 => format!("\x1b[{end}"),
        _ => format!("\x1b[1;{level}{end}"),
    };
    let number = |code: u8| if level == 1 { format!("\x1b[{code}~") } else { format!("\x1b[{code};{level}~") };
    let control = |c: u8| format!("{}{}", if alt { "\x1b" } else { "" }, char::from(c));
    let function = key.name().strip_prefix('F').and_then(|number| number.parse::<u8>().ok());
    Some(match (key, function) {
        // Claude Code takes this for a new line within the prompt.
        (Key::Enter, _) if shift => "\x1b\r".to_owned(),
        (Key::Enter, _) => control(b'\r'),
        (Key::Tab, _) if shift => "\x1b[Z".to_owned(),
        (Key::Tab, _) => control(b'\t'),
        (Key::Backspace, _) => control(if ctrl { 0x08 } else { 0x7f }),
        (Key::Escape, _) => control(0x1b),
        (Key::ArrowUp, _) => letter('A', modes.app_cursor),
        (Key::ArrowDown, _) => letter('B', modes.app_cursor),
        (Key::ArrowRight, _) => letter('C', modes.app_cursor),
        (Key::ArrowLeft, _) => letter('D', modes.app_cursor),
        (Key::Home, _) => letter('H', modes.app_cursor),
        (Key::End, _) => letter('F', modes.app_cursor),
        (Key::Insert, _) => number(2),
        (Key::Delete, _) => number(3),
        (Key::PageUp, _) => number(5),
        (Key::PageDown, _) => number(6),
        (_, Some(n @ 1..=4)) => letter(char::from(b'O' + n), true),
        (_, Some(n @ 5..=12)) => number([15, 17, 18, 19, 20, 21, 23, 24][usize::from(n - 5)]),
        _ if !ctrl => return None,
        (Key::Space, _) => control(0),
        (Key::Minus | Key::Slash, _) => control(0x1f),
        (Key::OpenBracket, _) => control(0x1b),
        (Key::Backslash, _) => control(0x1c),
        (Key::CloseBracket, _) => control(0x1d),
        _ if let &[letter @ b'A'..=b'Z'] = key.name().as_bytes() => control(letter & 0x1f),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub enum Mouse {
    Press(PointerButton),
    Release(PointerButton),
    Move { held: bool },
    Wheel { up: bool },
}

pub fn mouse(mouse: Mouse, (column, row): (u16, u16), modes: Modes) -> Vec<u8> {
    let number = |button| match button {
        PointerButton::Middle => 1,
        PointerButton::Secondary => 2,
        _ => 0,
    };
    let (code, needs) = match mouse {
        Mouse::Release(_) if !modes.sgr_mouse => (3, MouseMode::Clicks),
        Mouse::Press(button) | Mouse::Release(button) => (number(button), MouseMode::Clicks),
        Mouse::Wheel { up } => (65 - u8::from(up), MouseMode::Clicks),
        Mouse::Move { held: true } => (32, MouseMode::Drags),
        Mouse::Move { held: false } => (35, MouseMode::Motion),
    };
    match (u8::try_from(column + 33), u8::try_from(row + 33)) {
        _ if modes.mouse < needs => Vec::new(),
        _ if modes.sgr_mouse => format!(
            "\x1b[<{code};{};{}{}",
            column + 1,
            row + 1,
            if matches!(mouse, Mouse::Release(_)) { 'm' } else { 'M' }
        )
        .into_bytes(),
        (Ok(column), Ok(row)) => vec![0x1b, b'[', b'M', 32 + code, column, row],
        _ => Vec::new(),
    }
}

/// Nothing, if the wheel is for the scrollback. A full-screen program has none, and gets arrow keys instead.
pub fn wheel(notches: i32, cell: (u16, u16), modes: Modes) -> Option<Vec<u8>> {
    let up = notches > 0;
    let once = match modes.mouse {
        MouseMode::Off if !modes.alt_screen => return None,
        MouseMode::Off => {
            sequence(if up { Key::ArrowUp } else { Key::ArrowDown }, Modifiers::NONE, modes)?.into_bytes()
        }
        _ => mouse(Mouse::Wheel { up }, cell, modes),
    };
    Some(once.repeat(notches.unsigned_abs() as usize))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CTRL: Modifiers = Modifiers::CTRL.plus(Modifiers::COMMAND);

    fn key(key: Key, modifiers: Modifiers) -> Event {
        Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
    }

    fn check(events: &[Event], modes: Modes, expected: &str) {
        assert_eq!(strokes(events, modes, false, Modifiers::NONE), [Stroke::Bytes(expected.into())], "{events:?}");
    }

    #[test]
    fn keys_send_what_an_xterm_sends() {
        let (plain, app) = (Modes::default(), Modes { app_cursor: true, ..Modes::default() });
        check(&[Event::Text("a".into()), key(Key::A, Modifiers::NONE)], plain, "a");
        check(&[key(Key::C, CTRL), Event::Copy], plain, "\x03");
        check(&[key(Key::F, CTRL)], plain, "\x06");
        check(&[key(Key::ArrowUp, Modifiers::NONE)], app, "\x1bOA");
        check(&[key(Key::ArrowLeft, CTRL)], app, "\x1b[1;5D");
        check(&[key(Key::Tab, Modifiers::SHIFT)], plain, "\x1b[Z");
        check(&[key(Key::F1, Modifiers::NONE)], plain, "\x1bOP");
        check(&[key(Key::F12, Modifiers::NONE)], plain, "\x1b[24~");
    }

    #[test]
    fn a_paste_is_bracketed_and_cannot_end_itself() {
        let modes = Modes { bracketed_paste: true, ..Modes::default() };
        check(&[Event::Paste("a\r\n\x1b[201~b".into())], modes, "\x1b[200~a\r[201~b\x1b[201~");
    }

    #[test]
    fn ctrl_c_copies_a_selection_instead_of_interrupting() {
        assert_eq!(strokes(&[key(Key::C, CTRL)], Modes::default(), true, CTRL), [Stroke::Copy]);
    }

    #[test]
    fn the_mouse_is_reported_only_as_far_as_asked() {
        let modes = Modes { mouse: MouseMode::Clicks, sgr_mouse: true, ..Modes::default() };
        assert_eq!(mouse(Mouse::Release(PointerButton::Primary), (4, 9), modes), b"\x1b[<0;5;10m");
        assert_eq!(mouse(Mouse::Move { held: true }, (4, 9), modes), b"");
        assert_eq!(wheel(-1, (0, 0), modes).unwrap(), b"\x1b[<65;1;1M");
        assert_eq!(wheel(1, (0, 0), Modes::default()), None);
    }
}
