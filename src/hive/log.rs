//! Reads the end of the event log for recovery, at a cost that does not grow with history. [`tape`](super::tape) reads
//! any part of it.

use std::{
    collections::HashSet,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::{
    Layout,
    error::{At, Result},
    files,
};
use crate::model::{Change, Event, MessageId, Office, Timestamp};

/// The state that the log ends in.
pub fn read(layout: &Layout) -> Result<Office> {
    let mut office = Office::default();
    events_back_to(layout, Timestamp::MAX)?.iter().for_each(|event| office.apply(event));
    Ok(office)
}

pub(super) fn delivered_since(layout: &Layout, time: Timestamp) -> Result<HashSet<MessageId>> {
    let id = |event: Event| if let Change::Delivered { mail } = event.change { Some(mail.id) } else { None };
    Ok(events_back_to(layout, time)?.into_iter().filter_map(id).collect())
}

/// All events from the last snapshot before `time`. A crash in the middle of a roll leaves a segment without one.
pub(super) fn events_back_to(layout: &Layout, time: Timestamp) -> Result<Vec<Event>> {
    let (mut events, mut earlier) = (events_in(&layout.log())?, None);
    while !matches!(events.first(), Some(Event { at, change: Change::Snapshot { .. } }) if *at < time) {
        let segments = match &mut earlier {
            Some(segments) => segments,
            unlisted => unlisted.insert(segments(layout)?),
        };
        let Some(segment) = segments.pop() else { break };
        events.splice(..0, events_in(&segment)?);
    }
    Ok(events)
}

/// The closed segments, oldest first.
pub(super) fn segments(layout: &Layout) -> Result<Vec<PathBuf>> {
    let mut names = files::names_in(&layout.segments())?;
    names.retain(|name| name.ends_with(".jsonl"));
    names.sort();
    Ok(names.into_iter().map(|name| layout.segments().join(name)).collect())
}

pub(super) fn events_in(path: &Path) -> Result<Vec<Event>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        bytes => Ok(parse(&bytes.at(path)?, "")),
    }
}

/// Only the events whose kind begins so. A line torn by a crash, or written by a newer version, is passed over.
pub(super) fn parse(bytes: &[u8], kind: &str) -> Vec<Event> {
    let mark = format!("\"kind\":\"{kind}");
    let is_wanted = |line: &&[u8]| line[..line.len().min(80)].windows(mark.len()).any(|it| it == mark.as_bytes());
    bytes.split(|&it| it == b'\n').filter(is_wanted).filter_map(|line| serde_json::from_slice(line).ok()).collect()
}
