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

/// Draws as nothing, or as a space that no shell takes for one.
fn is_invisible(c: char) -> bool {
    let is_format =
        matches!(c, '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{2060}'..='\u{206F}');
    let is_filler = matches!(c, '\u{115F}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{FFA0}' | '\u{FEFF}');
    is_format
        || is_filler
        || matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0000}'..='\u{E01EF}')
        || (c.is_whitespace() && !c.is_ascii())
}

/// For what the human must judge: what cannot be seen is spelt out and not dropped.
pub fn exact(text: &str) -> String {
    let is_hidden = |c| c != '\n' && c != '\t' && (is_unsafe(c) || is_invisible(c));
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Exact, and with nothing pushed out of sight: a long gap says how long it is, and a cut how much it hides.
pub fn for_judging(text: &str, max: usize) -> String {
    let (shown, hidden) = text.split_at(text.char_indices().nth(max).map_or(text.len(), |(index, _)| index));
    let (shown, is_gap) = (exact(shown), |byte: &u8| byte.is_ascii_whitespace());
    let squeeze = |run: &[u8]| match run.iter().filter(|byte| **byte == b'\n').count() {
        breaks @ 4.. => format!("\n[{} blank lines]\n", breaks - 1),
        breaks if is_gap(&run[0]) && run.len() > 40 => {
            format!("{} [{} blanks] ", "\n".repeat(breaks), run.len() - breaks)
        }
        _ => String::from_utf8_lossy(run).into_owned(),
    };
    let shown: String = shown.as_bytes().chunk_by(|one, next| is_gap(one) == is_gap(next)).map(squeeze).collect();
    if hidden.is_empty() { shown } else { format!("{shown}\n… and {} more characters", hidden.chars().count()) }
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
    fn what_is_judged_hides_nothing() {
        assert_eq!(for_judging("echo \u{200B}#; rm\u{A0}x\r", 99), r"echo \u{200b}#; rm\u{a0}x\r");
        assert_eq!(for_judging(&format!("ls{}rm", "\n".repeat(21)), 99), "ls\n[20 blank lines]\nrm");
        assert_eq!(for_judging(&format!("ls;{}rm", " ".repeat(90)), 99), "ls; [90 blanks] rm");
        assert_eq!(for_judging("if é; then\n\n\t    x", 99), "if é; then\n\n\t    x");
        assert_eq!(for_judging("日本語", 1), "日\n… and 2 more characters");
    }

    #[test]
    fn a_block_keeps_its_lines() {
        assert_eq!(block("a\r\n\tb\x1b]0;x\x07\u{9b}"), "a\n\tb]0;x");
    }
}
