//! Opens the window, on an office or on its log.

use anyhow::{Result, bail};

use super::{
    Place,
    lifecycle::{Start, ensure_running},
};
use crate::model::Timestamp;

/// What the window shows.
#[cfg_attr(not(feature = "gui"), expect(dead_code, reason = "only the window reads it"))]
pub enum Subject {
    /// `until` closes the window by itself.
    Office {
        until: Option<std::time::Instant>,
    },
    Log {
        starts: Timestamp,
        ends: Timestamp,
    },
}

/// Why no window can be opened, if none can.
pub fn why_no_window() -> Option<&'static str> {
    if !cfg!(feature = "gui") {
        Some("this build has no window")
    } else if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        Some("there is no display (DISPLAY is not set)")
    } else {
        None
    }
}

pub fn require_display() -> Result<()> {
    if let Some(reason) = why_no_window() {
        bail!("{reason}; `hivefloor start` runs the office without a window, and `hivefloor --help` lists the rest");
    }
    Ok(())
}

pub fn open(place: &Place, stats: bool) -> Result<()> {
    require_display()?;
    ensure_running(place, Start::WithManager)?;
    show(place, Subject::Office { until: None }, stats)
}

#[cfg(feature = "gui")]
pub fn show(place: &Place, subject: Subject, stats: bool) -> Result<()> {
    use anyhow::Context;

    use super::connection::Connection;
    use crate::{agents::launch, hive, net::client};

    let (link, until, starts, ends) = match subject {
        Subject::Office { until } => (
            Some(client::connect(&place.layout)?.context("the office closed before the window opened")?),
            until,
            None,
            None,
        ),
        Subject::Log { starts, ends } => (None, None, Some(starts), Some(ends)),
    };
    let (layout, home) = (place.layout.clone(), std::env::home_dir().unwrap_or_default());
    let claude = hive::Hive::read_settings(&place.layout).unwrap_or_default().claude;
    let has_cli = which::which(hive::locate::expand_home(claude.as_ref())).is_ok();
    let (prefs_file, place) = (
        place.layout.local().join("window.json"),
        Place { project: place.project.clone(), layout: place.layout.clone() },
    );
    let start_demo = || {
        let demo = std::env::current_exe()
            .and_then(|exe| std::process::Command::new(exe).arg("demo").env_remove("HIVEFLOOR_HIVE").spawn());
        demo.map(drop).map_err(|error| format!("the demo cannot be started: {error}; run `hivefloor demo`"))
    };
    let reconnect = move |start: bool| {
        let running =
            if start { ensure_running(&place, Start::WithManager).map(Some) } else { Connection::open(&place) };
        let link = running.and_then(|_| Ok(client::connect(&place.layout)?));
        link.map_err(|error| format!("{error:#}"))?.ok_or_else(|| "The office is closed.".to_owned())
    };
    let host = crate::ui::Host {
        reconnect: std::sync::Arc::new(reconnect),
        start_demo: Box::new(start_demo),
        archive: Box::new(move || hive::archive::link(&layout)),
        starts,
        ends,
        videos: ["Videos", "Movies"].into_iter().map(|name| home.join(name)).find(|it| it.is_dir()).unwrap_or(home),
        has_ffmpeg: which::which("ffmpeg").is_ok(),
        has_cli,
        prefs_file,
        environment: launch::own_environment(),
        until,
        stats,
    };
    crate::ui::run(link, host).map_err(|problem| anyhow::anyhow!(problem))
}

#[cfg(not(feature = "gui"))]
pub fn show(_: &Place, _: Subject, _: bool) -> Result<()> {
    require_display()
}
