//! Makes text from users and agents safe to show.

use jiff::{Timestamp, tz::TimeZone};

/// Escapes would drive the reader's terminal, and direction overrides would reorder what they see.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line of at most `max` characters.
pub fn line(text: &str, max: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_unsafe(c)).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// The text with its lines and tabs, and no other control character.
pub fn block(text: &str) -> String {
    text.chars().filter(|&c| matches!(c, '\n' | '\t') || !is_unsafe(c)).collect()
}

/// For what the human must judge: control characters are spelt out and not dropped, and a cut says how much it hides.
pub fn exact(text: &str, max: usize) -> String {
    let spell =
        |c: char| if c != '\n' && c != '\t' && is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() };
    let (shown, hidden) = (text.chars().take(max).map(spell).collect::<String>(), text.chars().skip(max).count());
    if hidden == 0 { shown } else { format!("{shown}\n… and {hidden} more characters") }
}

/// `1 task`, `2 tasks`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The items with commas between.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The time of day, with the date if it is not today's.
pub fn clock(time: Timestamp, now: Timestamp, zone: &TimeZone) -> String {
    let [time, now] = [time, now].map(|it| zone.to_datetime(it));
    time.strftime(if time.date() == now.date() { "%H:%M:%S" } else { "%Y-%m-%d %H:%M:%S" }).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_short_and_drives_no_terminal() {
        assert_eq!(line("  a\r\n\tb \x1b[2Jc\u{202E}d ", 40), "a b [2Jc d");
        assert_eq!(line("日本語のテキスト", 4), "日本語…");
        assert_eq!(line("four", 4), "four");
    }

    #[test]
    fn a_block_keeps_its_lines() {
        assert_eq!(block("a\r\n\tb\x1b]0;x\x07\u{9b}"), "a\n\tb]0;x");
    }
}
