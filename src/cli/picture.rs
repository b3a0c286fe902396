//! `screenshot` and `timelapse`.

use std::{
    ops::ControlFlow,
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::signal::unix::{SignalKind, signal};

use super::{
    Place,
    args::{Dimensions, Timelapse},
    connection::Connection,
    output::{clock, say},
    site::Site,
};
use crate::{
    hive::tape::Tape,
    model::{Change, Office, Timestamp, WINDOW},
    ui::film::{self, Order},
};

pub fn screenshot(
    site: &Site,
    out: &Path,
    size: Dimensions,
    time: Option<jiff::civil::Time>,
    force: bool,
) -> Result<()> {
    ensure!(
        out.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")),
        "the picture is a PNG, so its name must end in .png"
    );
    let (office, at) = match site {
        Site::Here(place) if Connection::open(place)?.is_none() => before_closing(place)?,
        _ => (Connection::over(site.link(false)?).context("the office closed")?.office, crate::hive::now()),
    };
    let time = time.unwrap_or_else(|| jiff::tz::TimeZone::system().to_datetime(at).time());
    film::screenshot(office, (size.0, size.1).into(), time, (out, force)).map_err(anyhow::Error::msg)?;
    say!("Wrote {}", out.display());
    Ok(())
}

/// The last moment at which the team was there, since a closed office is empty.
fn before_closing(place: &Place) -> Result<(Office, Timestamp)> {
    let mut events = Vec::new();
    for earlier in Tape::open(&place.layout)?.segments_until(Timestamp::MAX, "").rev().take(2) {
        events.splice(..0, earlier?);
    }
    events.truncate(events.iter().rposition(|event| event.change == Change::Closing).unwrap_or(events.len()));
    let mut office = Office::default();
    events.iter().for_each(|event| office.apply(event));
    Ok((office, events.last().context("the office has never been open; run `hivefloor start`")?.at))
}

pub fn timelapse(site: &Site, args: Timelapse) -> Result<()> {
    let (first, last) = site.extent()?;
    let from = args.from.map(|it| it.before(last)).transpose()?;
    let to = args.to.map(|it| from.map_or(it.near(last), |from| it.after(from))).transpose()?.unwrap_or(last);
    let from = from.unwrap_or_else(|| to.saturating_sub(args.last.unwrap_or(WINDOW)).unwrap_or(first));
    let (log, range) = (
        format!("the log runs from {} to {}", clock(first), clock(last)),
        format!("from {} to {}", clock(from), clock(to)),
    );
    ensure!(from <= to, "the range {range} ends before it begins; {log}");
    ensure!(from <= last && first <= to, "nothing happened {range}; {log}");
    let Timelapse { out, length: seconds, size, fps, follow, details: has_details, force: replaces, .. } = args;
    let order = Order { out, replaces, from, to, seconds, size: (size.0, size.1).into(), fps, follow, has_details };

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?;
    let (bar, is_ended) = (ProgressBar::new(order.frames().into()).with_style(style), catch_signals()?);
    let made = film::timelapse(site.archive(), &order, || {
        bar.inc(1);
        if is_ended.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    bar.finish_and_clear();
    let skipped = made.map_err(|problem| anyhow!("no timelapse was made: {problem}"))?;
    skipped.complaint().into_iter().for_each(|complaint| super::output::warn(&complaint));
    let megabytes = std::fs::metadata(&order.out)?.len() as f64 / 1e6;
    say!(
        "Wrote {}: {seconds} s, {megabytes:.1} MB, from {} to {}",
        order.out.display(),
        clock(from.max(first)),
        clock(to.min(last))
    );
    Ok(())
}

/// So that an interrupted export still removes its draft.
fn catch_signals() -> Result<&'static AtomicBool> {
    static IS_ENDED: AtomicBool = AtomicBool::new(false);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let mut signal = runtime.block_on(async { signal(kind) })?;
        runtime.spawn(async move { IS_ENDED.store(signal.recv().await.is_some(), Relaxed) });
    }
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    Ok(&IS_ENDED)
}
