//! Keeps each `memory.md` within its bound.
//!
//! The file is never edited. It is exchanged, in one step, for a shorter one, and so becomes an archive. Whatever an
//! agent writes at that moment lands in one of the two, and a crash leaves at worst a second copy of some lines.

use std::{
    collections::HashSet,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use rustix::fs::{CWD, Mode, OFlags, RenameFlags, renameat_with};

use super::{
    Hive,
    chores::Chore,
    error::{At, Result},
    files, mailbox,
    notes::{self, Entry, Kind},
    now,
};
use crate::model::{AgentId, Note, text};

pub use super::files::MAX_BYTES;
const MAX_NOTE_BYTES: usize = 4000;
const PIN: &str = "[pin]";

/// One cut character must not cost an agent all its notes.
pub fn read(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&files::read_plain(path, MAX_BYTES)?).0.into_owned())
}

/// For each entry, and last for one that would be added: whether it is marked, or stands under a heading that is.
fn pins(entries: &[Entry]) -> Vec<bool> {
    let (is_marked, mut pinned_level) =
        (|text: &str| [PIN, "[pinned]", "📌"].iter().any(|it| text.to_lowercase().contains(it)), None);
    let pin = |entry: &Entry| {
        let level = entry.text.bytes().take_while(|it| *it == b'#').count();
        if entry.kind == Kind::Heading && pinned_level.is_none_or(|pinned| level <= pinned) {
            let is_pinned =
                is_marked(entry.heading) || entry.heading.trim_end_matches(':').eq_ignore_ascii_case("pinned");
            pinned_level = is_pinned.then_some(level);
        }
        pinned_level.is_some() || is_marked(entry.text)
    };
    let pins: Vec<_> = entries.iter().map(pin).collect();
    pins.into_iter().chain([pinned_level.is_some()]).collect()
}

/// The title, all that is pinned, and as many of the newest entries as then fit in `room`, each under its heading.
pub fn essence(memory: &str, room: usize) -> String {
    let entries = notes::entries(memory);
    let mut is_kept: Vec<_> = entries
        .iter()
        .zip(pins(&entries))
        .map(|(it, is_pinned)| is_pinned || (it.line == 1 && it.kind == Kind::Heading))
        .collect();
    let mut used: usize =
        entries.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept).map(|(it, _)| it.text.len()).sum();
    for (entry, is_kept) in
        entries.iter().zip(&mut is_kept).rev().filter(|(entry, is_kept)| !**is_kept && entry.text.len() <= room)
    {
        used += entry.text.len();
        if used > room {
            break;
        }
        *is_kept = true;
    }
    let mut has_kept = false;
    for (entry, is_kept) in entries.iter().zip(&mut is_kept).rev() {
        has_kept |= *is_kept;
        *is_kept |= entry.kind == Kind::Heading && std::mem::take(&mut has_kept);
    }
    entries.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(entry, _)| entry.text).collect()
}

/// On a line of its own, in one write.
fn append(path: &Path, lines: &str) -> Result<()> {
    let is_open_ended = read(path).is_ok_and(|old| !old.is_empty() && !old.ends_with('\n'));
    let flags =
        OFlags::WRONLY | OFlags::APPEND | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut file = File::from(rustix::fs::open(path, flags, Mode::from_raw_mode(0o666)).at(path)?);
    file.write_all(format!("{}{lines}", if is_open_ended { "\n" } else { "" }).as_bytes()).at(path)
}

/// Tells whether it was long enough to need it.
pub(super) fn roll(memory: &Path, archive: &Path, bound: usize) -> Result<bool> {
    if memory.symlink_metadata().is_ok_and(|it| it.len() <= bound as u64) {
        return Ok(false);
    }
    let before = read(memory)?;
    let newest = notes::entries(&before).last().map_or(0, |it| it.text.len());
    let kept = essence(&before, bound / 3 + newest.min(bound * 3 / 5));
    // Each new line would otherwise make another archive.
    if kept.len() > bound && before.len() - kept.len() < bound / 4 {
        return Err(format!("{} has more pinned than memory_bytes allows; unpin some of it", memory.display()).into());
    }
    files::replace(archive, kept.as_bytes())?;
    renameat_with(CWD, archive, CWD, memory, RenameFlags::EXCHANGE)
        .inspect_err(|_| drop(std::fs::remove_file(archive)))
        .at(memory)?;
    let (known, after): (HashSet<_>, _) = (before.lines().collect(), read(archive)?);
    let late: String = after.lines().filter(|line| !known.contains(line)).flat_map(|line| [line, "\n"]).collect();
    if !late.is_empty() {
        append(memory, &late)?;
    }
    Ok(true)
}

impl Hive {
    pub fn remember(&mut self, agent: &AgentId, Note { note, pin }: &Note) -> Result<String> {
        if note.trim().is_empty() || note.len() > MAX_NOTE_BYTES {
            return Err(
                format!("a note has from 1 to {MAX_NOTE_BYTES} bytes; keep each to one fact or decision").into()
            );
        }
        let day = jiff::tz::TimeZone::system().to_datetime(now()).date();
        let (note, pin) =
            (text::block(note).trim().replace('\n', "\n  "), if *pin { format!(" {PIN}") } else { String::new() });
        let memory = self.layout.memory(agent);
        let is_under_pin = pins(&notes::entries(&read(&memory).unwrap_or_default())).pop() == Some(true);
        append(
            &memory,
            &format!("{}- {day}{pin}: {note}\n", if is_under_pin && pin.is_empty() { "\n# Notes\n" } else { "" }),
        )?;
        self.tend_memory(agent);
        Ok(format!("Noted.{}", self.take_summary_request(agent).unwrap_or_default()))
    }

    pub(super) fn tend_memory(&mut self, agent: &AgentId) {
        let (memory, bound) = (self.layout.memory(agent), self.settings().memory_bytes.max(1000));
        let archive =
            self.layout.archive(agent).join(format!("{}-{:04x}.md", mailbox::stamp(now()), fastrand::u16(..)));
        let rolled =
            roll(&memory, &archive, bound).or_else(|error| if error.is_not_found() { Ok(false) } else { Err(error) });
        if let Ok(true) = rolled {
            self.pending.commit.lines.push(format!("{}'s older notes were archived", self.office.agent_name(agent)));
            self.touch(archive.clone());
            self.unsummarised.insert(agent.clone(), archive);
        }
        self.note_outcome(Chore::Memory(agent.clone()), rolled.as_ref().err());
        self.touch(memory);
    }

    pub fn wants_summary(&self, agent: &AgentId) -> bool {
        self.unsummarised.contains_key(agent)
    }

    /// It goes only with something that the model is being told anyway, so it costs no turn.
    pub fn take_summary_request(&mut self, agent: &AgentId) -> Option<String> {
        let archive: PathBuf = self.unsummarised.remove(agent)?;
        Some(format!(
            "\nYour older notes have moved to {}, where `recall` still finds them. At the end of this turn, `remember` in \
             at most five lines what of them you still need at every start.",
            archive.display()
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pinned_section_keeps_its_subsections_and_a_long_note_empties_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let (memory, pinned) = (dir.path().join("memory.md"), "# Mine\n## Pinned\n### Git\n- never force push\n");
        let (old, long) = ("- an old note\n".repeat(340), format!("- {}\n", "long ".repeat(520)));
        std::fs::write(&memory, format!("{pinned}## Log\n{old}{long}")).unwrap();
        assert!(roll(&memory, &dir.path().join("1.md"), 7000).unwrap());
        let kept = read(&memory).unwrap();
        assert!(kept.starts_with(&format!("{pinned}## Log\n- an old")) && kept.ends_with(&long) && kept.len() < 5000);
        std::fs::write(&memory, format!("{pinned}{old}{long}")).unwrap();
        assert!(roll(&memory, &dir.path().join("2.md"), 7000).unwrap_err().to_string().contains("unpin"));
    }
}
