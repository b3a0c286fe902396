//! The last step of a landing, and the only one that changes the user's branch or files.

use std::{
    fs::{self, File},
    io::ErrorKind,
    path::Path,
    thread,
    time::{Duration, Instant, SystemTime},
};

use super::{Result, Worktree, at, git::args, process::Keep};
use crate::model::{Branch, CommitId, Work};

/// How long a stop or a start lets git finish with the user's checkout.
const LANDING_PATIENCE: Duration = Duration::from_secs(20);
/// In git's folder while the user's files are being moved. It names the two commits, and its time is the start's.
const RECORD: &str = "hivefloor-landing";

impl Worktree {
    /// Moves `onto` forward from `tip` to `commit`, and the user's files with it if that is the branch they have.
    /// Tells whether it did; it does not if the branch has moved meanwhile.
    pub async fn land(
        &self,
        work: &Work,
        onto: &Branch,
        tip: &CommitId,
        commit: &CommitId,
        lock: &Path,
    ) -> Result<bool> {
        let git = &self.checkout;
        let turn = git.queue.lock().await;
        let record = git.own_file(RECORD).await?;
        if git.resolve(&onto.reference()).await?.as_ref() != Some(tip) {
            return Ok(false);
        }
        let forward = if git.position().await?.branch.as_ref() == Some(onto) {
            fs::write(&record, format!("{tip} {commit}")).map_err(at(&record))?;
            // Left to its defaults or the user's settings, git would overwrite ignored files, or stash changes.
            args![
                "merge",
                "--quiet",
                "--ff-only",
                "--no-squash",
                "--no-autostash",
                "--no-overwrite-ignore",
                commit.as_str()
            ]
        } else {
            // This moves a branch only forward, and not at all if some worktree has it.
            let flags = args!["fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "."];
            [flags, args![format!("{commit}:{}", onto.reference())]].concat()
        };
        // Git holds the lock as its input, and so still holds it if the office dies.
        let held = File::create(lock).and_then(|_| File::open(lock)).and_then(|file| file.lock_shared().map(|()| file));
        let landed = git.run_with(forward, Some(&held.map_err(at(lock))?), Keep::End).await;
        // If this fails, the next landing tries again.
        let _ = self.take_back(&record).await;
        drop(turn);
        // A hook that fails or overruns after the merge does not undo it.
        if let Err(failure) = landed
            && !git.holds(&onto.reference(), commit).await?
        {
            let remedy = "Commit or move what is in the way, and finish any merge or rebase";
            return Err(format!("Git will not move {onto}, so nothing was changed. {remedy}.\n{failure}"));
        }
        self.delete_if_merged(&work.branch).await;
        Ok(true)
    }

    /// Clears up after a landing that a crash or a full disk cut short.
    pub(super) async fn take_back_last(&self) -> Result<()> {
        let _turn = self.checkout.queue.lock().await;
        self.take_back(&self.checkout.own_file(RECORD).await?).await
    }

    /// A merge that fails half way leaves files that would stand in the way of every later one.
    async fn take_back(&self, record: &Path) -> Result<()> {
        let (git, began) = (&self.checkout, record.metadata().and_then(|it| it.modified()));
        let (Ok(commits), Ok(began)) = (fs::read_to_string(record), began) else { return Ok(()) };
        // If the checkout has moved since, the merge went through or the user has dealt with it.
        if let Some((tip, commit)) = commits.split_once(' ')
            && git.position().await?.commit.as_str() == tip
        {
            // Git may have pruned the commit by now.
            for name in
                git.names(args!["diff", "--name-only", "-z", "--no-renames", tip, commit]).await.unwrap_or_default()
            {
                if self.is_the_merges(&name, commit, began).await {
                    super::supplies::remove(&git.dir.join(&name))?;
                    if git.run(args!["cat-file", "-e", format!("{tip}:{name}")]).await.is_ok() {
                        git.run(args!["--literal-pathspecs", "restore", "--source", tip, "-SW", "--", name]).await?;
                    }
                }
            }
        }
        fs::remove_file(record).map_err(at(record))
    }

    /// Whether the file has gone since `began`, or been written since with nothing but what `commit` has there.
    async fn is_the_merges(&self, name: &str, commit: &str, began: SystemTime) -> bool {
        let file = self.checkout.dir.join(name);
        let nearest = file.ancestors().find_map(|path| path.symlink_metadata().ok());
        if !nearest.is_some_and(|meta| meta.modified().is_ok_and(|time| time >= began)) {
            return false;
        }
        match fs::read_link(&file).map(|to| to.into_os_string().into_encoded_bytes()).or_else(|_| fs::read(&file)) {
            Ok(written) => {
                let whole = self.checkout.run(args!["cat-file", "--filters", format!("{commit}:{name}")]).await;
                whole.is_ok_and(|whole| whole.starts_with(&written))
            }
            Err(error) => error.kind() == ErrorKind::NotFound,
        }
    }
}

/// Returns when no git is changing a checkout of the user's, which must not be killed half way. Blocks.
pub fn await_landing(lock: &Path) {
    let (Ok(file), started) = (File::open(lock), Instant::now()) else { return };
    while file.try_lock().is_err() && started.elapsed() < LANDING_PATIENCE {
        thread::sleep(Duration::from_millis(10));
    }
}
