//! Opens the window, on an office or on its log.

use anyhow::{Result, bail};

use super::site::Site;
use crate::model::Timestamp;

/// What the window shows.
#[cfg_attr(not(feature = "gui"), expect(dead_code, reason = "only the window reads it"))]
pub enum Subject {
    /// `until` closes the window by itself, and `starts` starts an office that is stopped.
    Office {
        until: Option<std::time::Instant>,
        starts: bool,
    },
    Log {
        starts: Timestamp,
        ends: Timestamp,
    },
}

/// Why no window can be opened, if none can.
pub fn why_no_window() -> Option<&'static str> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !cfg!(feature = "gui") {
        Some("this build has no window")
    } else if cfg!(target_os = "macos") {
        is_set("SSH_CONNECTION").then_some("there is no display in an SSH session")
    } else {
        (!["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set))
            .then_some("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)")
    }
}

fn require_display() -> Result<()> {
    if let Some(reason) = why_no_window() {
        bail!("{reason}; `hivefloor start` runs the office without a window, and `hivefloor --help` lists the rest");
    }
    Ok(())
}

#[cfg(feature = "gui")]
pub fn show(site: Site, subject: Subject, stats: bool) -> Result<()> {
    require_display()?;
    let (link, until, starts, ends) = match subject {
        Subject::Office { until, starts } => (Some(site.link(starts)?), until, None, None),
        Subject::Log { starts, ends } => (None, None, Some(starts), Some(ends)),
    };
    let home = std::env::home_dir().unwrap_or_default();
    let (prefs_file, environment) = match &site {
        Site::Here(place) => (place.layout.local().join("window.json"), crate::agents::launch::own_environment()),
        Site::There(remote) => {
            let folder = etcetera::BaseStrategy::cache_dir(&etcetera::choose_base_strategy()?).join("hivefloor");
            std::fs::create_dir_all(&folder)?;
            (folder.join(format!("window-{}.json", remote.host)), Default::default())
        }
    };
    let start_demo = || {
        let demo = std::env::current_exe()
            .and_then(|exe| std::process::Command::new(exe).arg("demo").env_remove("HIVEFLOOR_HIVE").spawn());
        demo.map(drop).map_err(|error| format!("the demo cannot be started: {error}; run `hivefloor demo`"))
    };
    let archived = site.clone();
    let reconnect = move |starts: bool| site.link(starts).map_err(|error| format!("{error:#}"));
    let host = crate::ui::Host {
        reconnect: std::sync::Arc::new(reconnect),
        start_demo: Box::new(start_demo),
        archive: Box::new(move || archived.archive()),
        starts,
        ends,
        videos: ["Videos", "Movies"].into_iter().map(|name| home.join(name)).find(|it| it.is_dir()).unwrap_or(home),
        has_ffmpeg: which::which("ffmpeg").is_ok(),
        prefs_file,
        environment,
        until,
        stats,
    };
    crate::ui::run(link, host).map_err(|problem| anyhow::anyhow!(problem))
}

#[cfg(not(feature = "gui"))]
pub fn show(_: Site, _: Subject, _: bool) -> Result<()> {
    require_display()
}
