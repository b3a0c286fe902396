//! `log`, and the live feed of the headless demo.

use std::collections::VecDeque;

use anyhow::Result;

use super::{
    Place,
    args::Format,
    connection::Connection,
    output::{clock, print_json, say},
};
use crate::{
    hive::log,
    model::{Change, Event, Office, Update},
};

pub fn log(place: &Place, follow: bool, limit: usize, format: Format) -> Result<()> {
    // Connected before the files are read, so that nothing falls between the past and the live feed.
    let connection = if follow { Some(Connection::require(place)?) } else { Connection::open(place)? };
    let mut files = log::segments(&place.layout)?;
    files.push(place.layout.log());
    let mut shown = VecDeque::new();
    // Newest segment first. Each begins with a snapshot, so none needs the one before.
    while let Some(file) = files.pop().filter(|_| shown.len() < limit) {
        let mut office = Office::default();
        let lines: Vec<_> =
            log::events_in(&file)?.into_iter().filter_map(|event| fold(&mut office, event, format)).collect();
        lines.into_iter().rev().take(limit - shown.len()).for_each(|line| shown.push_front(line));
    }
    shown.iter().try_for_each(|line| print(line, format))?;

    let Some(Connection { link, mut office }) = connection.filter(|_| follow) else { return Ok(()) };
    for update in &link.updates {
        if let Some(line) = if let Update::Event(event) = update { fold(&mut office, event, format) } else { None } {
            // What happened while the files were read is in both.
            if shown.back().is_none_or(|(last, _)| line.0.at > last.at)
                || !shown.iter().any(|(it, _)| it.at == line.0.at)
            {
                print(&line, format)?;
            }
        }
    }
    Ok(())
}

/// Applies the event, and returns it with its words if it is to be shown.
pub fn fold(office: &mut Office, event: Event, format: Format) -> Option<(Event, String)> {
    let words = match event.change {
        Change::Snapshot { .. } | Change::FloorChanged { .. } => None,
        _ if format.json => Some(String::new()),
        _ => event.change.describe(office),
    };
    office.apply(&event);
    Some((event, words?))
}

pub fn print((event, words): &(Event, String), format: Format) -> Result<()> {
    if format.json {
        print_json(event, false)?
    } else {
        say!("{}  {words}", clock(event.at))
    }
    Ok(())
}
