//! Removes a claim once its copies are on the disk, so that a power loss cannot take both.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::Sender;

/// Syncing starts this long after a delivery, so that a burst shares its syncs and does not compete with them.
const GATHER: Duration = Duration::from_millis(500);

pub struct Settled {
    pub(super) claim: PathBuf,
    /// For each copy, the places where it can be by now.
    pub(super) copies: Vec<[PathBuf; 3]>,
}

pub struct Settler {
    queue: Sender<Vec<Settled>>,
    thread: JoinHandle<()>,
}

impl Settler {
    pub fn start() -> io::Result<Self> {
        let (queue, waiting) = crossbeam_channel::unbounded::<Vec<Settled>>();
        let thread = thread::Builder::new().name("settler".into()).spawn(move || {
            let mut batch = Vec::new();
            while let Ok(first) = waiting.recv() {
                batch.extend(first);
                let until = std::time::Instant::now() + GATHER;
                while let Ok(more) = waiting.recv_deadline(until) {
                    batch.extend(more);
                }
                // Claims that stay go with the next batch, or are run again at the next start.
                if settle(&batch).is_ok() {
                    batch = Vec::new();
                }
            }
        })?;
        Ok(Self { queue, thread })
    }

    pub fn add(&self, settled: Vec<Settled>) {
        if !settled.is_empty() {
            let _ = self.queue.send(settled);
        }
    }

    pub fn finish(self) {
        drop(self.queue);
        let _ = self.thread.join();
    }
}

pub fn settle(batch: &[Settled]) -> io::Result<()> {
    sync(batch)?;
    for Settled { claim, .. } in batch {
        match fs::remove_file(claim) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

fn sync(batch: &[Settled]) -> io::Result<()> {
    // For a burst, one sync of the file system costs less than one for each file.
    #[cfg(target_os = "linux")]
    if let Some(spool) = batch.get(64).and_then(|settled| settled.claim.parent()) {
        return Ok(rustix::fs::syncfs(File::open(spool)?)?);
    }
    let mut folders = BTreeSet::<&Path>::new();
    for places in batch.iter().flat_map(|settled| &settled.copies) {
        if let Some((path, file)) = places.iter().find_map(|path| Some((path, File::open(path).ok()?))) {
            file.sync_data()?;
            folders.extend(path.parent());
        }
    }
    folders.into_iter().try_for_each(|folder| File::open(folder)?.sync_all())
}
