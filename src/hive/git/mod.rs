//! The single committer. It runs on a thread of its own, so that nothing waits for git.
//!
//! A commit reads only the files that changed and writes one pack, so its cost does not grow with history.

mod locks;
mod packs;
mod scope;
mod tree;

pub use scope::MAX_FILE_BYTES;

use std::{
    collections::BTreeSet,
    fs::File,
    io,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use git2::{Commit, ErrorCode, Repository, RepositoryInitOptions, RepositoryOpenFlags, Signature};

use super::secrets;
use crate::model::text;

/// A batch closes when changes pause for this long, or at the latest after `LONGEST_BATCH`.
const PAUSE: Duration = Duration::from_millis(20);
const LONGEST_BATCH: Duration = Duration::from_millis(150);
/// Filing waits this long to go with the next change, which about halves the number of commits.
const FILING_WAIT: Duration = Duration::from_secs(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
/// While commits fail, changes past this many are left for a scan to find.
const MOST_WAITING: usize = 10_000;

#[derive(Default)]
pub struct Batch {
    /// Files that were written or removed.
    pub paths: Vec<PathBuf>,
    /// Who did what.
    pub lines: Vec<String>,
    /// Changes may have been missed, so the whole hive is to be compared with the last commit.
    pub rescan: bool,
    /// It holds something new, and not only mail that was filed as read.
    pub is_pressing: bool,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.lines.is_empty() && !self.rescan
    }

    fn absorb(&mut self, other: Self) {
        self.paths.extend(other.paths);
        self.lines.extend(other.lines);
        self.rescan |= other.rescan;
        self.is_pressing |= other.is_pressing;
    }
}

pub enum Report {
    Committed {
        summary: String,
    },
    /// A file that is too large for the hive's history.
    LeftOut(PathBuf),
    /// That takes much memory for a moment.
    Tidied,
    /// Why commits fail, or that they no longer do.
    Trouble(Option<String>),
}

pub struct Committer {
    queue: Sender<Batch>,
    thread: JoinHandle<()>,
}

impl Committer {
    pub fn start(root: &Path, report: impl Fn(Report) + Send + 'static) -> io::Result<Self> {
        let (queue, batches) = crossbeam_channel::unbounded();
        let root = root.to_owned();
        let thread = thread::Builder::new().name("committer".into()).spawn(move || work(&root, &batches, &report))?;
        Ok(Self { queue, thread })
    }

    pub fn add(&self, batch: Batch) {
        if !batch.is_empty() {
            let _ = self.queue.send(batch);
        }
    }

    /// Commits what is left. What fails now is found by the next start's scan.
    pub fn finish(self) {
        drop(self.queue);
        let _ = self.thread.join();
    }
}

pub(super) fn init(root: &Path) -> Result<(), git2::Error> {
    if open(root).is_err() {
        let repo =
            Repository::init_opts(root, RepositoryInitOptions::new().external_template(false).initial_head("main")?)?;
        // The branch only ever moves forward, and a reflog would be a second copy of the history that is never packed.
        repo.config()?.set_bool("core.logAllRefUpdates", false)?;
    }
    Ok(())
}

/// Never searches upward: the hive may lie inside the user's own repository.
fn open(root: &Path) -> Result<Repository, git2::Error> {
    Repository::open_ext(root, RepositoryOpenFlags::NO_SEARCH, None::<&Path>)
}

fn work(root: &Path, batches: &Receiver<Batch>, report: &impl Fn(Report)) {
    let mut pending = Batch { rescan: true, ..Batch::default() };
    let mut backoff = Duration::ZERO;
    let (mut is_untidy, mut rest) = (false, Duration::from_secs(1));
    let mut is_open = true;
    while is_open {
        if pending.is_empty() {
            let next = if is_untidy { batches.recv_timeout(rest) } else { batches.recv().map_err(Into::into) };
            match next {
                Ok(batch) => pending = batch,
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    let started = Instant::now();
                    is_untidy = tidy(root).is_err();
                    report(Report::Tidied);
                    // The index is the one thing that grows with history, so its share of the time is held constant.
                    rest = if is_untidy { LONGEST_BACKOFF } else { Duration::from_secs(1) + started.elapsed() * 100 };
                    continue;
                }
            }
        }
        is_open = gather(batches, &mut pending, backoff);
        match commit(root, &pending, report) {
            Ok(()) => {
                (pending, is_untidy) = (Batch::default(), true);
                if !std::mem::take(&mut backoff).is_zero() {
                    report(Report::Trouble(None));
                }
            }
            Err(error) => {
                if pending.paths.len().max(pending.lines.len()) > MOST_WAITING {
                    pending.lines.truncate(MOST_WAITING);
                    (pending.paths, pending.rescan) = (Vec::new(), true);
                }
                backoff = (backoff * 2).clamp(Duration::from_millis(50), LONGEST_BACKOFF);
                // A lock that someone holds for a moment is not worth a fault.
                if backoff > Duration::from_secs(3) {
                    report(Report::Trouble(Some(format!(
                        "{error:#}; the changes are safe, and the office keeps trying"
                    ))));
                }
            }
        }
    }
    // A lock that a crash left is removed by the first try that finds it old enough, and needs one more.
    let deadline = Instant::now() + locks::OLDER_THAN + Duration::from_millis(500);
    let finish =
        || if pending.is_empty() { tidy(root) } else { commit(root, &pending, report).and_then(|()| tidy(root)) };
    let is_locked =
        |error: anyhow::Error| error.downcast_ref::<git2::Error>().is_some_and(|it| it.code() == ErrorCode::Locked);
    while (is_untidy || !pending.is_empty()) && finish().is_err_and(is_locked) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(100));
    }
}

/// Waits for at least `backoff` while more changes come in. Tells whether the queue is still open.
fn gather(batches: &Receiver<Batch>, pending: &mut Batch, backoff: Duration) -> bool {
    let filing_due = Instant::now() + FILING_WAIT;
    while !pending.is_pressing && !pending.rescan && Instant::now() < filing_due {
        match batches.recv_deadline(filing_due) {
            Ok(batch) => pending.absorb(batch),
            Err(error) => return error.is_timeout(),
        }
    }
    let started = Instant::now();
    loop {
        let until = (Instant::now() + PAUSE).min(started + LONGEST_BATCH).max(started + backoff);
        if Instant::now() >= until {
            // What is queued already costs nothing to take along.
            batches.try_iter().take(batches.len()).for_each(|batch| pending.absorb(batch));
            return true;
        }
        match batches.recv_deadline(until) {
            Ok(batch) => pending.absorb(batch),
            Err(error) => return error.is_timeout(),
        }
    }
}

/// For a holder of the hive that runs no committer.
pub(super) fn commit_now(root: &Path, batch: &Batch) -> Result<()> {
    commit(root, batch, &drop).and_then(|()| tidy(root))
}

/// Makes one commit of `batch`, if it changes anything.
fn commit(root: &Path, batch: &Batch, report: &impl Fn(Report)) -> Result<()> {
    // Opened afresh each time, so that no cache outlives a commit and the user's own git commands are seen.
    let repo = open(root)?;
    let odb = repo.odb()?;
    let _memory = odb.add_new_mempack_backend(1000)?;
    let branch = repo.find_reference("HEAD")?.symbolic_target()?.context("HEAD is on no branch")?.to_owned();
    let parent = match repo.find_reference(&branch) {
        Err(error) if error.code() == ErrorCode::NotFound => None,
        found => Some(found?.peel_to_commit()?),
    };
    let base = parent.as_ref().map(Commit::tree).transpose()?;

    let mut paths: BTreeSet<_> =
        batch.paths.iter().filter_map(|it| it.strip_prefix(root).ok()).map(Path::to_owned).collect();
    let unscanned: Vec<_> = paths.iter().filter(|path| scope::may_be_folder(root, path)).cloned().collect();
    for dir in unscanned.into_iter().chain(batch.rescan.then(PathBuf::new)) {
        let stored = match dir.is_empty() {
            true => base.clone(),
            false => base.as_ref().and_then(|base| repo.find_tree(base.get_path(&dir).ok()?.id()).ok()),
        };
        scope::scan(&repo, root, &dir, stored.as_ref(), &mut paths)?;
    }
    let mut writer = tree::Writer::new(&repo);
    let changes = writer.read(root, paths.iter().filter(|path| scope::is_versioned(path)), report)?;
    let Some(tree) = writer.apply(base.as_ref(), &changes)? else { return Ok(()) };
    if base.as_ref().is_some_and(|base| base.id() == tree) {
        return Ok(());
    }

    let message = message(&batch.lines, &writer.changed, parent.is_none());
    let message = String::from_utf8_lossy(&secrets::mask(message.as_bytes())).into_owned();
    let office = Signature::now("Hivefloor", "office@hivefloor.invalid")?;
    let id = repo.commit(None, &office, &office, &message, &repo.find_tree(tree)?, &Vec::from_iter(&parent))?;
    packs::write(&repo, writer.written.into_iter().chain([id]))?;

    let moved = match &parent {
        Some(parent) => repo.reference_matching(&branch, id, true, parent.id(), ""),
        None => repo.reference(&branch, id, false, ""),
    };
    moved.inspect_err(|_| locks::remove_if_stale(root, &repo.path().join(format!("{branch}.lock"))))?;
    File::open(repo.path().join(&branch))?.sync_data()?;
    report(Report::Committed { summary: message.lines().next().unwrap_or_default().to_owned() });
    // The commit stands whatever becomes of this, and the next one tries again.
    if let Ok(true) = packs::merge(root, packs::CROWDED) {
        report(Report::Tidied);
    }
    Ok(())
}

fn message(lines: &[String], changed: &[PathBuf], is_first: bool) -> String {
    let mut lines = lines.to_vec();
    lines.dedup();
    if is_first {
        lines.insert(0, "open the hive".to_owned());
    } else if lines.is_empty() {
        lines.extend(changed.iter().take(1000).map(|path| text::line(&format!("{} changed", path.display()), 200)));
    }
    match lines.as_slice() {
        [] => "files changed\n".to_owned(),
        [only] => format!("{only}\n"),
        [first, rest @ ..] => format!("{} (+{} more)\n\n{}\n", text::line(first, 72), rest.len(), lines.join("\n")),
    }
}

/// Work for a quiet moment. The office does not use the index, but the user's `git status` does.
fn tidy(root: &Path) -> Result<()> {
    while packs::merge(root, packs::TIDY)? {}
    let repo = open(root)?;
    // Built afresh, so that an index torn by a power loss is no obstacle.
    let mut index = repo.index().or_else(|_| {
        let _ = std::fs::remove_file(repo.path().join("index"));
        repo.index()
    })?;
    index.read_tree(&repo.head()?.peel_to_tree()?)?;
    Ok(index.write().inspect_err(|_| locks::remove_if_stale(root, &repo.path().join("index.lock")))?)
}
