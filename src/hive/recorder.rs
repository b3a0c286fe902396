//! Writes the log, and rolls it into `log/` so that opening a hive reads one segment however old it is.

use std::{fs, path::PathBuf};

use super::{Layout, disk, error::Result, files, journal::Journal, log, mailbox, now, secrets};
use crate::model::{Change, Event, Office};

/// Of events after a segment's snapshot.
const SEGMENT_BYTES: usize = 2 << 20;
const ROLLING_MIB: u64 = 8;

pub(super) struct Recorder {
    layout: Layout,
    /// Absent between closing one segment and opening the next.
    file: Option<Journal>,
    /// Not yet written. It waits here once a full disk has used up the file's room.
    buffer: Vec<u8>,
    /// Bytes of events in this segment.
    length: usize,
}

impl Recorder {
    pub fn open(layout: &Layout) -> Result<(Self, Office)> {
        let office = log::read(layout)?;
        let bytes = fs::read(layout.log()).unwrap_or_default();
        let length = bytes.iter().position(|&it| it == b'\n').map_or(0, |snapshot| bytes.len() - snapshot);
        let mut log = Self { layout: layout.clone(), file: None, buffer: Vec::new(), length };
        match bytes.last() {
            None => log.begin(&office),
            Some(b'\n') => {}
            Some(_) => log.buffer.push(b'\n'),
        }
        Ok((log, office))
    }

    pub fn append(&mut self, event: &Event) {
        let line = serde_json::to_vec(event).expect("events have string keys and UTF-8 paths");
        self.buffer.extend_from_slice(&secrets::mask(&line));
        self.buffer.push(b'\n');
        self.length += line.len() + 1;
    }

    pub fn is_behind(&self) -> bool {
        !self.buffer.is_empty()
    }

    /// Writes what was appended. Returns the segment that this closed, if it closed one.
    pub fn write(&mut self, office: &Office) -> Result<Option<PathBuf>> {
        self.drain()?;
        // On a full disk a new segment would get no room, and this one's would be gone.
        if self.length < SEGMENT_BYTES || disk::lack(self.layout.root(), ROLLING_MIB).is_some() {
            return Ok(None);
        }
        let segment = self.layout.segments().join(format!("{}.jsonl", mailbox::stamp(now())));
        files::move_to(&self.layout.log(), &segment)?;
        self.file.take().into_iter().for_each(Journal::close);
        self.begin(office);
        self.drain()?;
        Ok(Some(segment))
    }

    fn begin(&mut self, office: &Office) {
        self.append(&Event { at: now(), change: Change::Snapshot { office: Box::new(office.clone()) } });
        self.length = 0;
    }

    fn drain(&mut self) -> Result<()> {
        match &mut self.file {
            _ if self.buffer.is_empty() => Ok(()),
            Some(file) => file.drain(&mut self.buffer),
            closed => closed.insert(Journal::open(&self.layout.log())?).drain(&mut self.buffer),
        }
    }
}
