//! Knows whether a terminal may hold a draft. A key makes one suspected, and only a submit or the screen clears it.

use std::time::{Duration, Instant};

/// A key's echo can lag, and until then the screen shows a clean line over a real draft.
pub const ECHO_WAIT: Duration = Duration::from_secs(1);
/// A line that stands for this long is no stage of a repaint.
const STEADY: Duration = Duration::from_secs(1);

/// The cursor's column and the text of its line.
type Line = (usize, String);

#[derive(Default)]
pub struct DraftGuard {
    suspicion: Option<Suspicion>,
    /// The last line that stood steady with nothing typed. The one before a key may be caught half painted.
    empty_prompt: Option<Line>,
    /// What may become that, and since when it has stood.
    showing: Option<(Line, Instant)>,
}

struct Suspicion {
    /// The line before the first key.
    before: Line,
    last_key: Instant,
    typist: Typist,
}

enum Typist {
    Human {
        ended_with_enter: bool,
    },
    /// Nothing but this was typed, so the line is clean if this is not on it.
    Office(String),
}

#[derive(Debug, PartialEq)]
pub enum Prompt {
    Empty,
    /// What the office typed may not have been read yet.
    Filling,
    /// It holds what the office typed and no key of the human's. A starved CLI reads the text and its Enter together,
    /// and takes both for a paste.
    Unsent,
    Draft,
}

impl DraftGuard {
    /// `line` is none unless the CLI is at rest at its prompt.
    pub fn saw(&mut self, now: Instant, line: Option<Line>) {
        let shown = self.showing.take();
        if let Some((steady, _)) = shown.as_ref().filter(|(_, since)| now >= *since + STEADY) {
            self.empty_prompt = Some(steady.clone());
        }
        if let Some(line) = line.filter(|line| self.prompt(now, line) == Prompt::Empty) {
            self.showing = shown.filter(|(shown, _)| *shown == line).or(Some((line, now)));
        }
    }

    pub fn is_showing(&self, line: &Line) -> bool {
        self.showing.as_ref().is_some_and(|(shown, _)| shown == line)
    }

    pub fn human_typed(&mut self, bytes: &[u8], now: Instant, line: Line) {
        self.suspect(Typist::Human { ended_with_enter: bytes.ends_with(b"\r") }, now, line);
    }

    /// If the CLI does not take `text`, nothing must be added to it.
    pub fn office_typed(&mut self, text: &str, now: Instant, line: Line) {
        self.suspect(Typist::Office(text.to_owned()), now, line);
    }

    fn suspect(&mut self, typist: Typist, now: Instant, line: Line) {
        self.saw(now, None);
        self.clear_if_clean(now, &line);
        let before = self.suspicion.take().map_or(line, |suspicion| suspicion.before);
        self.suspicion = Some(Suspicion { before, last_key: now, typist });
    }

    /// The CLI took a prompt. Keys pressed since its Enter are a new draft.
    pub fn submitted(&mut self) {
        self.suspicion.take_if(|it| !matches!(it.typist, Typist::Human { ended_with_enter: false }));
    }

    pub fn prompt(&mut self, now: Instant, line: &Line) -> Prompt {
        self.clear_if_clean(now, line);
        match self.suspicion.as_ref().map(|it| &it.typist) {
            None => Prompt::Empty,
            Some(Typist::Human { .. }) => Prompt::Draft,
            Some(Typist::Office(_)) if self.decidable_at(now).is_some() => Prompt::Filling,
            Some(Typist::Office(_)) => Prompt::Unsent,
        }
    }

    fn clear_if_clean(&mut self, now: Instant, line: &Line) {
        let is_clean = |it: &Suspicion| {
            it.before == *line
                || self.empty_prompt.as_ref() == Some(line)
                || matches!(&it.typist, Typist::Office(text) if !line.1.contains(text))
        };
        self.suspicion.take_if(|it| now >= it.last_key + ECHO_WAIT && is_clean(it));
    }

    /// When the screen can next clear the suspicion, if that is still to come.
    pub fn decidable_at(&self, now: Instant) -> Option<Instant> {
        self.suspicion.as_ref().map(|suspicion| suspicion.last_key + ECHO_WAIT).filter(|at| *at > now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> Line {
        (text.len(), text.to_owned())
    }

    #[test]
    fn a_draft_stays_until_the_line_is_clean_again_a_second_after_the_last_key() {
        let (start, clean, half) = (Instant::now(), line("> "), line("> half"));
        let mut guard = DraftGuard::default();
        assert_eq!(guard.prompt(start, &clean), Prompt::Empty);
        guard.human_typed(b"half", start, clean.clone());
        assert_eq!(guard.prompt(start + ECHO_WAIT / 2, &clean), Prompt::Draft, "the echo may be late");
        assert_eq!(guard.prompt(start + ECHO_WAIT * 3600, &half), Prompt::Draft, "a draft never expires");
        guard.submitted();
        assert_eq!(guard.prompt(start + ECHO_WAIT, &half), Prompt::Draft, "that prompt was not this draft");
        guard.human_typed(b"\x15", start, half);
        assert_eq!(guard.prompt(start + ECHO_WAIT, &clean), Prompt::Empty);
    }

    #[test]
    fn text_that_was_not_taken_is_the_offices_to_send_until_the_human_types() {
        let (start, left) = (Instant::now(), line("> /compact"));
        let mut guard = DraftGuard::default();
        guard.office_typed("/compact", start, line("> "));
        assert_eq!(guard.prompt(start, &left), Prompt::Filling);
        assert_eq!(guard.prompt(start + ECHO_WAIT, &left), Prompt::Unsent);
        guard.human_typed(b"x", start + ECHO_WAIT, left.clone());
        assert_eq!(guard.prompt(start + ECHO_WAIT * 2, &left), Prompt::Draft);
    }

    #[test]
    fn a_half_painted_line_under_the_offices_text_is_not_handed_on_to_the_human() {
        let (start, clean) = (Instant::now(), line("> "));
        let mut guard = DraftGuard::default();
        guard.office_typed("/compact", start, line(""));
        guard.human_typed(b"x\x15", start + ECHO_WAIT, clean.clone());
        assert_eq!(guard.prompt(start + ECHO_WAIT * 2, &clean), Prompt::Empty);
    }

    #[test]
    fn only_a_line_that_stood_steady_with_nothing_typed_passes_for_the_empty_prompt() {
        let (start, clean, glimpse, half) = (Instant::now(), line("> "), line(">"), line("> half"));
        let (at, mut guard) = (|n| start + STEADY * n, DraftGuard::default());
        guard.saw(at(0), Some(clean.clone()));
        guard.saw(at(2), Some(glimpse.clone()));
        guard.human_typed(b"half", at(2), line(""));
        guard.saw(at(4), Some(half.clone()));
        guard.saw(at(6), Some(half.clone()));
        let prompts = [half, glimpse, clean].map(|line| guard.prompt(at(8), &line));
        assert_eq!(prompts, [Prompt::Draft, Prompt::Draft, Prompt::Empty]);
    }

    #[test]
    fn a_command_that_opens_a_menu_blocks_until_the_menu_closes() {
        let (start, clean) = (Instant::now(), line("> "));
        let mut guard = DraftGuard::default();
        guard.human_typed(b"/model\r", start, clean.clone());
        assert_eq!(guard.prompt(start + ECHO_WAIT, &line("  Sonnet")), Prompt::Draft);
        assert_eq!(guard.prompt(start + ECHO_WAIT, &clean), Prompt::Empty);
    }
}
