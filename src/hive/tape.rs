//! Reads the log at any time, a line at a time. Each segment begins with a snapshot, so a seek reads one at most.

use std::{
    fs::File,
    io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom},
    ops::ControlFlow,
    path::PathBuf,
};

use jiff::SignedDuration;
use serde::Deserialize;

use super::{
    Layout,
    error::{At, Result},
    log,
};
use crate::model::{Bookmark, Change, Cue, Event, Moment, Notable, Office, Skipped, Survey, Timestamp};

const TICK: SignedDuration = SignedDuration::from_millis(1);
const REEL_EVENTS: usize = 2000;
/// Holds an event's time and kind, which come first.
const HEAD_BYTES: u64 = 80;

/// The log as it is at one moment. The office may add to it meanwhile.
pub struct Tape {
    segments: Vec<Segment>,
    /// The last segment's, held because a roll renames it.
    live: Option<File>,
}

struct Segment {
    path: PathBuf,
    /// Nothing, if a crash cost it its snapshot.
    start: Option<Timestamp>,
}

/// What every version's events have.
#[derive(Deserialize)]
struct Head<'a> {
    at: Timestamp,
    kind: &'a str,
}

impl Tape {
    pub fn open(layout: &Layout) -> Result<Self> {
        let (mut paths, live) = loop {
            let before = log::segments(layout)?;
            let live = match File::open(layout.log()) {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                file => Some(file.at(&layout.log())?),
            };
            if log::segments(layout)?.len() == before.len() {
                break (before, live);
            }
        };
        paths.extend(live.as_ref().map(|_| layout.log()));
        let mut tape = Self { segments: paths.into_iter().map(|path| Segment { path, start: None }).collect(), live };
        let mut latest = Timestamp::MIN;
        for index in 0..tape.segments.len() {
            let mut head = Vec::new();
            tape.reader(index, 0)?
                .into_inner()
                .take(HEAD_BYTES)
                .read_to_end(&mut head)
                .at(&tape.segments[index].path)?;
            if let ["{", "at", ":", at, ",", "kind", ":", "snapshot", ..] =
                String::from_utf8_lossy(&head).split('"').collect::<Vec<_>>()[..]
            {
                latest = latest.max(at.parse().unwrap_or(latest));
                tape.segments[index].start = Some(latest);
            }
        }
        Ok(tape)
    }

    /// Oldest first, the segments that may hold an event up to that time: their events whose kind begins so.
    pub fn segments_until(&self, time: Timestamp, kind: &str) -> impl DoubleEndedIterator<Item = Result<Vec<Event>>> {
        let begun = self.segments.iter().take_while(|it| it.start.is_none_or(|start| start <= time));
        (0..begun.count()).map(move |index| {
            let mut bytes = Vec::new();
            self.reader(index, 0)?.read_to_end(&mut bytes).at(&self.segments[index].path)?;
            Ok(log::parse(&bytes, kind))
        })
    }

    /// The times of the first event and of the last.
    pub fn extent(&self) -> Result<Option<(Timestamp, Timestamp)>> {
        let (mut first, last) = (None, self.end()?);
        self.scan(&mut self.snapshot_before(Timestamp::MIN), head, |at, _, _| {
            first = Some(at);
            ControlFlow::Break(())
        })?;
        Ok(first.map(|first| (first, last.time.max(first))))
    }

    pub fn seek(&self, cue: Cue) -> Result<Moment> {
        let just_before = |time: Timestamp| time.saturating_sub(TICK).unwrap_or(time);
        let at = match cue {
            Cue::At(time) => return self.fold(self.snapshot_before(time), time),
            Cue::Before(time) => just_before(time),
        };
        let mut start = self.snapshot_before(at);
        loop {
            match self.fold(start, at)?.news {
                Some((at, _)) => return self.fold(start, at),
                None if start.segment == 0 => return self.fold(start, start.time),
                None => start = self.snapshot_before(just_before(start.time)),
            }
        }
    }

    /// Not if the log has since been cut short or removed.
    pub fn has(&self, bookmark: &Bookmark) -> bool {
        self.segments
            .get(bookmark.segment)
            .and_then(|it| it.path.metadata().ok())
            .is_some_and(|it| it.len() >= bookmark.offset)
    }

    /// After the last whole line.
    pub fn end(&self) -> Result<Bookmark> {
        let mut end = self.snapshot_before(Timestamp::MAX);
        self.scan(&mut end, head, |_, _, _| ControlFlow::Continue(())).map(|()| end)
    }

    /// Passes on events until `take` breaks. The one that it breaks at is not passed.
    pub fn play(&self, bookmark: &mut Bookmark, mut take: impl FnMut(Event) -> ControlFlow<()>) -> Result<()> {
        let parse = |line: &[u8]| serde_json::from_slice(line).ok().map(|Event { at, change }| (at, change));
        self.scan(bookmark, parse, |at, change: Change, _| take(Event { at, change }))
    }

    pub fn reel(&self, mut bookmark: Bookmark) -> Result<(Vec<Event>, Bookmark)> {
        let mut events = Vec::new();
        self.play(&mut bookmark, |event| match events.len() {
            REEL_EVENTS => ControlFlow::Break(()),
            _ => {
                events.push(event);
                ControlFlow::Continue(())
            }
        })?;
        Ok((events, bookmark))
    }

    pub fn survey(&self, from: Timestamp, to: Timestamp) -> Result<Option<Survey>> {
        let (mut survey, mut bookmark) = (None, self.snapshot_before(from.saturating_sub(TICK).unwrap_or(from)));
        self.scan(&mut bookmark, head, |at, may_be_notable, line| {
            if at > to {
                return ControlFlow::Break(());
            } else if at >= from {
                let event = may_be_notable.then(|| serde_json::from_slice::<Event>(line).ok()).flatten();
                survey.get_or_insert_with(|| Survey::new(at)).add(at, event.and_then(|it| Notable::of(&it.change)));
            }
            ControlFlow::Continue(())
        })?;
        Ok(survey)
    }

    fn fold(&self, mut bookmark: Bookmark, at: Timestamp) -> Result<Moment> {
        let (mut office, mut news) = (Office::default(), None);
        let at = at.max(bookmark.time);
        self.play(&mut bookmark, |event| {
            if event.at > at {
                return ControlFlow::Break(());
            }
            news = event.news(&office).map(|words| (event.at, words)).or(news.take());
            office.apply(&event);
            ControlFlow::Continue(())
        })?;
        Ok(Moment { at, office, news, bookmark })
    }

    /// Or the start of the log.
    fn snapshot_before(&self, time: Timestamp) -> Bookmark {
        let segment = self.segments.iter().rposition(|it| it.start.is_some_and(|start| start <= time)).unwrap_or(0);
        let time = self.segments.get(segment).and_then(|it| it.start).unwrap_or(Timestamp::MIN);
        Bookmark { segment, offset: 0, time, skipped: Skipped::default(), is_end: false }
    }

    fn reader(&self, index: usize, offset: u64) -> Result<BufReader<File>> {
        let path = &self.segments[index].path;
        let live = self.live.as_ref().filter(|_| index + 1 == self.segments.len());
        let mut file = live.map_or_else(|| File::open(path), File::try_clone).at(path)?;
        file.seek(SeekFrom::Start(offset)).at(path)?;
        Ok(BufReader::with_capacity(64 << 10, file))
    }

    /// The times that `visit` gets never go back, and stay before the next snapshot's.
    fn scan<T>(
        &self,
        bookmark: &mut Bookmark,
        parse: impl Fn(&[u8]) -> Option<(Timestamp, T)>,
        mut visit: impl FnMut(Timestamp, T, &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut line = Vec::new();
        for index in bookmark.segment..self.segments.len() {
            if index > bookmark.segment {
                (bookmark.segment, bookmark.offset) = (index, 0);
            }
            let limit = self.segments[index + 1..].iter().find_map(|it| it.start).unwrap_or(Timestamp::MAX);
            let mut reader = self.reader(index, bookmark.offset)?;
            while reader.read_until(b'\n', &mut line).at(&self.segments[index].path)? > 0 {
                match parse(&line) {
                    Some((at, parsed)) => {
                        let at = at.min(limit).max(bookmark.time);
                        if visit(at, parsed, &line).is_break() {
                            return Ok(());
                        }
                        bookmark.time = at;
                    }
                    None if line.trim_ascii().is_empty() => {}
                    None if head(&line).is_some() => bookmark.skipped.newer += 1,
                    // It may still be being written, so the bookmark stays before it.
                    None if index + 1 == self.segments.len() && !line.ends_with(b"\n") => {
                        bookmark.skipped.torn += 1;
                        break;
                    }
                    None => bookmark.skipped.torn += 1,
                }
                bookmark.offset += line.len() as u64;
                line.clear();
            }
        }
        bookmark.is_end = true;
        Ok(())
    }
}

/// With whether its kind may be notable.
fn head(line: &[u8]) -> Option<(Timestamp, bool)> {
    let Head { at, kind } = serde_json::from_slice(line).ok()?;
    Some((at, Notable::ALL.iter().any(|it| it.word() == kind)))
}
