//! Answers from the log. These read many files, so an office runs them beside its loop.

use std::ops::ControlFlow;

use super::{Layout, error::Result, tape::Tape};
use crate::model::{Change, Cue, Entry, Event, Moment, Office, Report, Tally, Timestamp, Topic};

/// The most entries in one answer.
pub const MAX_ENTRIES: usize = 200_000;

/// The last `limit` of what `pick` makes of the events, oldest first. It gets each with the state before it.
pub fn latest<T>(
    layout: &Layout,
    limit: usize,
    until: Timestamp,
    mut pick: impl FnMut(&Event, &Office) -> Option<T>,
) -> Result<Vec<T>> {
    let (tape, mut picked) = (Tape::open(layout)?, Vec::new());
    let mut segments = tape.segments_until(until, "");
    // Newest segment first. Each begins with a snapshot, so none needs the one before.
    while picked.len() < limit
        && let Some(events) = segments.next_back()
    {
        let (mut office, start) = (Office::default(), picked.len());
        for event in events?.into_iter().take_while(|event| event.at <= until) {
            picked.extend(pick(&event, &office));
            office.apply(&event);
        }
        picked[start..].reverse();
    }
    picked.truncate(limit);
    picked.reverse();
    Ok(picked)
}

pub fn entries(layout: &Layout, topic: &Topic, limit: usize, until: Timestamp) -> Result<Vec<Entry>> {
    latest(layout, limit.min(MAX_ENTRIES), until, |event, office| topic.entry(event, office))
}

pub fn report(layout: &Layout, since: Timestamp, until: Timestamp) -> Result<Report> {
    let (tape, mut tally, mut landed) = (Tape::open(layout)?, Tally::default(), Vec::new());
    let Moment { mut office, mut bookmark, .. } = tape.seek(Cue::At(since))?;
    tape.play(&mut bookmark, |event| {
        if event.at > until {
            return ControlFlow::Break(());
        } else if let Change::Landed { task, .. } = event.change {
            landed.push((task, office.task(task).map(|it| it.title.clone()).unwrap_or_default()));
        }
        tally.note(&event.change, &office);
        office.apply(&event);
        ControlFlow::Continue(())
    })?;
    let Tally { finished, messages, spent, .. } = tally;
    Ok(Report { since, landed, tasks_done: finished, messages, spent, employee: tally.employee(&office) })
}
