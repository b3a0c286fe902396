//! `report` and `set`.

use anyhow::Result;
use jiff::SignedDuration;

use super::{
    Place,
    args::Format,
    connection::{self, Connection},
    output::{print_json, print_table, say},
};
use crate::{
    hive::{self, Hive, history},
    model::{Command, text},
};

pub fn report(place: &Place, hours: u16, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    let report =
        history::report(&place.layout, hive::now() - SignedDuration::from_hours(hours.into()), jiff::Timestamp::MAX)?;
    if format.json {
        let mut entry = serde_json::json!(report);
        entry["waiting"] = office.waiting().into();
        return print_json(&entry, true);
    }
    say!("In the last {}: {}.", text::count(hours.into(), "hour"), report.summary());
    for (task, title) in &report.landed {
        say!("  landed {task}: {title}");
    }
    if let Some((agent, why)) = &report.employee {
        say!("Employee of the day: {}, who {why}.", agent.name);
    }
    say!(
        "Waiting for you: {}.",
        Some(text::list(office.waiting())).filter(|it| !it.is_empty()).as_deref().unwrap_or("nothing")
    );
    Ok(())
}

pub fn set(place: &Place, change: Option<(String, String)>, format: Format) -> Result<()> {
    connection::require_hive(place)?;
    let Some((key, value)) = change else {
        let settings = Hive::read_settings(&place.layout)?.list();
        let rows = settings.iter().map(|it| [it.key.clone(), it.value.to_string()]);
        return if format.json { print_json(&settings, true) } else { print_table(["SETTING", "VALUE"], rows) };
    };
    configure(place, key, value)?;
    say!("Saved in {}", place.layout.settings().display());
    Ok(())
}

pub fn configure(place: &Place, key: String, value: String) -> Result<()> {
    match Connection::open(place)? {
        Some(mut connection) => connection.call(Command::Configure { key, value }).map(drop),
        None => Ok(hive::configure(&place.layout, &key, &value)?),
    }
}
