//! `set`.

use anyhow::Result;

use super::{
    Place,
    args::Format,
    connection::{self, Connection},
    output::{print_json, print_table, say},
};
use crate::{
    hive::{self, Hive},
    model::Command,
};

pub fn set(place: &Place, change: Option<(String, String)>, format: Format) -> Result<()> {
    let Some((key, value)) = change else {
        let settings = Hive::read_settings(&place.layout)?.list();
        let rows = settings.iter().map(|it| [it.key.clone(), it.value.to_string()]);
        return if format.json { print_json(&settings, true) } else { print_table(["SETTING", "VALUE"], rows) };
    };
    connection::ensure_hive(place)?;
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
