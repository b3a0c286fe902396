//! `screenshot` and `map`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{
    Place,
    connection::{self, Connection},
    output::say,
};
use crate::{
    hive::{log, map},
    model::{Change, Office},
};

/// Width and height in pixels.
#[derive(Clone, Copy)]
pub struct Dimensions(u32, u32);

impl std::str::FromStr for Dimensions {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |side: &str| side.trim().parse().ok().filter(|side| (64..=8192).contains(side));
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        sides.map(|(width, height)| Self(width, height)).ok_or("write it as 1280x720, with each side from 64 to 8192")
    }
}

pub fn screenshot(
    place: &Place,
    out: &Path,
    size: Dimensions,
    time: Option<jiff::civil::Time>,
    force: bool,
) -> Result<()> {
    ensure!(
        out.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")),
        "the picture is a PNG, so its name must end in .png"
    );
    ensure!(force || !out.exists(), "{} exists; choose another name, or add --force", out.display());
    let folder = std::path::absolute(out)?.with_file_name("");
    let mut file = tempfile::Builder::new()
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))
        .tempfile_in(&folder)
        .with_context(|| format!("nothing can be written in {}", folder.display()))?;
    let (office, at) = match Connection::open(place)? {
        Some(connection) => (connection.office, crate::hive::now()),
        None => before_closing(place)?,
    };
    let time = time.unwrap_or_else(|| jiff::tz::TimeZone::system().to_datetime(at).time());
    draw(office, size, time, file.as_file_mut())?;
    file.persist(out).with_context(|| out.display().to_string())?;
    say!("Wrote {}", out.display());
    Ok(())
}

/// The last moment at which the team was there, since a closed office is empty.
fn before_closing(place: &Place) -> Result<(Office, crate::model::Timestamp)> {
    let mut events =
        log::segments(&place.layout)?.last().map(|last| log::events_in(last)).transpose()?.unwrap_or_default();
    events.extend(log::events_in(&place.layout.log())?);
    events.truncate(events.iter().rposition(|event| event.change == Change::Closing).unwrap_or(events.len()));
    let mut office = Office::default();
    events.iter().for_each(|event| office.apply(event));
    Ok((office, events.last().context("the office has never been open; run `hivefloor start`")?.at))
}

#[cfg(feature = "gui")]
fn draw(
    office: Office,
    Dimensions(width, height): Dimensions,
    time: jiff::civil::Time,
    file: &mut std::fs::File,
) -> Result<()> {
    let picture = crate::ui::screenshot(office, (width, height).into(), time).map_err(anyhow::Error::msg)?;
    let mut png = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut png, image::ImageFormat::Png)?;
    Ok(std::io::Write::write_all(file, png.get_ref())?)
}

#[cfg(not(feature = "gui"))]
fn draw(_: Office, Dimensions(width, height): Dimensions, _: jiff::civil::Time, _: &mut std::fs::File) -> Result<()> {
    anyhow::bail!(
        "this build has no graphics, and so cannot draw {width}x{height} pixels; build it with the `gui` feature"
    )
}

pub fn map(place: &Place) -> Result<()> {
    connection::office_of(place)?;
    map::export(&place.layout)?;
    map::load(Some(&place.layout.maps())).map_err(anyhow::Error::msg)?;
    say!(
        "Open {} in Tiled. A running office takes each save at once.",
        place.layout.maps().join("office.tmx").display()
    );
    Ok(())
}
