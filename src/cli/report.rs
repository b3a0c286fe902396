//! `report`.

use anyhow::Result;
use jiff::SignedDuration;

use super::{
    Place,
    args::Format,
    connection,
    output::{print_json, say},
};
use crate::{
    hive::{self, history},
    model::text,
};

pub fn run(place: &Place, hours: u16, format: Format) -> Result<()> {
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
