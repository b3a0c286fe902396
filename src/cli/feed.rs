//! `log`, and the live feed of the headless demo.

use anyhow::Result;

use super::{
    Place,
    args::Format,
    connection::Connection,
    output::{clock, print_json, say},
};
use crate::{
    hive::history,
    model::{Change, Event, Office, Timestamp, Update},
};

pub fn log(place: &Place, follow: bool, limit: usize, format: Format) -> Result<()> {
    // Connected before the files are read, so that nothing falls between the past and the live feed.
    let connection = if follow { Some(Connection::require(place)?) } else { Connection::open(place)? };
    let shown = history::latest(&place.layout, limit, Timestamp::MAX, |event, office| {
        Some((event.clone(), words(event, office, format)?))
    })?;
    shown.iter().try_for_each(|line| print(line, format))?;

    let Some(Connection { link, mut office }) = connection.filter(|_| follow) else { return Ok(()) };
    for update in &link.updates {
        if let Some(line) = if let Update::Event(event) = update { fold(&mut office, event, format) } else { None } {
            // What happened while the files were read is in both.
            if shown.last().is_none_or(|(last, _)| line.0.at > last.at)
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
    let words = words(&event, office, format);
    office.apply(&event);
    Some((event, words?))
}

fn words(event: &Event, office: &Office, format: Format) -> Option<String> {
    match event.change {
        Change::Snapshot { .. } | Change::FloorChanged { .. } => None,
        _ if format.json => Some(String::new()),
        _ => event.change.describe(office),
    }
}

pub fn print((event, words): &(Event, String), format: Format) -> Result<()> {
    if format.json {
        print_json(event, false)?
    } else {
        say!("{}  {words}", clock(event.at))
    }
    Ok(())
}
