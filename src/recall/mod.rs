//! Search over what the team knows. Every search first brings the index up to date, so it needs no running office.

mod index;
mod meaning;
mod rank;
mod sources;
mod words;

use std::{path::Path, thread, time::Duration};

use crossbeam_channel::{RecvTimeoutError::Disconnected, Sender};

use self::{index::Index, meaning::Model};
use crate::{
    hive::{self, Hive, Layout, locate},
    model::{Found, text},
};

pub const MOST_HITS: usize = 1000;
const MAX_QUERY_BYTES: usize = 4000;
/// A search embeds this many new notes itself, and leaves the rest to the office.
const EMBEDDED_AT_ONCE: usize = 16;
const BATCH: usize = 200;
/// The office lets changes gather for this long before it indexes them.
const LULL: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the search index: {0}")]
    Index(#[from] rusqlite::Error),
    #[error("the search index: {0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Hive(#[from] hive::Error),
    #[error("the semantic model cannot be used ({0})")]
    Model(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether it is the machine's of the moment, and nothing in the index.
    fn may_pass(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseBusy, DiskFull, OutOfMemory, SystemIoFailure};
        match self {
            Self::Index(error) => {
                matches!(error.sqlite_error_code(), Some(DatabaseBusy | DiskFull | OutOfMemory | SystemIoFailure))
            }
            Self::Io(cause) => hive::is_for_want_of_room(cause),
            Self::Hive(error) => error.is_for_want_of_room(),
            Self::Model(_) => false,
        }
    }

    /// Whether a new index might not have it.
    fn is_damage(&self) -> bool {
        matches!(self, Self::Index(_)) && !self.may_pass()
    }
}

/// Nothing, while the layer is off.
fn model(layout: &Layout) -> Result<Option<Model>> {
    let folder = Hive::read_settings(layout).unwrap_or_default().semantic_model;
    Some(folder.trim())
        .filter(|it| !it.is_empty())
        .map(|it| Model::load(&layout.root().join(locate::expand_home(it.as_ref()))))
        .transpose()
}

pub fn search(layout: &Layout, query: &str, limit: usize) -> Result<Found> {
    if query.len() > MAX_QUERY_BYTES || limit > MOST_HITS {
        return Err(
            hive::Error::from(format!("a query has at most {MAX_QUERY_BYTES} bytes, and {MOST_HITS} hits")).into()
        );
    }
    Index::with(layout, |index| {
        let unread = index.problems()?;
        let more = if unread.len() > 3 { format!("; and {} more", unread.len() - 3) } else { String::new() };
        let mut faults = Vec::from_iter(
            (!unread.is_empty()).then(|| format!("Not searched: {}{more}.", unread[..unread.len().min(3)].join("; "))),
        );
        let mut by_meaning = || {
            let Some(model) = model(layout)?.filter(|_| !query.trim().is_empty()) else { return Ok(None) };
            let left = model.catch_up(index, EMBEDDED_AT_ONCE)?;
            let remedy = "The running office, or `hivefloor semantic on`, embeds them.";
            faults.extend(
                (left > 0)
                    .then(|| format!("Found by keywords alone so far: {}. {remedy}", text::count(left, "passage"))),
            );
            model.nearness(index, query).map(Some)
        };
        let nearness = match by_meaning() {
            Err(error @ Error::Model(_)) => (None, faults.push(format!("Only keywords were used: {error}."))).0,
            nearness => nearness?,
        };
        Ok(Found { hits: rank::best(index, layout.root(), query, limit, nearness.as_ref())?, faults })
    })
}

/// Fails unless the folder holds a model that works.
pub fn try_model(folder: &Path) -> Result<()> {
    Model::load(folder)?.embed("a trial").map(drop)
}

/// Indexes and embeds all that is new. `progress` is told how many passages are left to embed.
pub fn catch_up(layout: &Layout, mut progress: impl FnMut(usize)) -> Result<()> {
    Index::with(layout, |index| {
        let Some(model) = model(layout)? else { return Ok(()) };
        let mut left = model.catch_up(index, 0)?;
        while left > 0 {
            progress(left);
            left = model.catch_up(index, BATCH)?;
        }
        Ok(())
    })
}

/// Keeps the index up beside an office, so that a search finds little left to do.
pub struct Indexer(Sender<()>);

impl Indexer {
    /// Its thread is not waited for at a stop, since SQLite rolls back what was half done.
    pub fn start(layout: Layout, report: impl Fn(Option<String>) + Send + 'static) -> std::io::Result<Self> {
        let (nudges, nudged) = crossbeam_channel::bounded(1);
        let work = move || {
            let mut pause = None;
            // A failure that does not pass after all is tried ever more seldom.
            while pause.map_or_else(|| nudged.recv().is_ok(), |pause| nudged.recv_timeout(pause) != Err(Disconnected)) {
                thread::sleep(LULL);
                if nudged.try_recv().is_err_and(|it| it.is_disconnected()) {
                    return;
                }
                let failure = catch_up(&layout, drop).err();
                pause = failure
                    .as_ref()
                    .is_some_and(Error::may_pass)
                    .then(|| pause.map_or(LULL, |it: Duration| it.saturating_add(it / 2)));
                report(failure.map(|error| error.to_string()));
            }
        };
        thread::Builder::new().name("indexer".into()).spawn(work).map(|_| Self(nudges))
    }

    pub fn nudge(&self) {
        let _ = self.0.try_send(());
    }
}
