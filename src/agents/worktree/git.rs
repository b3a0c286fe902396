//! Calls git in one folder.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::Seek,
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use tokio::{process::Command, sync::Mutex};

use super::{
    Result,
    process::{Keep, Ran, Runner},
};
use crate::model::{Branch, CommitId};

/// An editor or an agent's `git diff` holds the index for a moment.
const LOCK_RETRIES: u32 = 6;

/// A list of arguments of mixed types.
macro_rules! args {
    ($($arg:expr),* $(,)?) => { vec![$(std::ffi::OsString::from($arg)),*] };
}
pub(super) use args;

/// One for each repository. Whatever writes to its references takes a turn in it.
pub type Queue = Arc<Mutex<()>>;

pub struct Git {
    pub dir: PathBuf,
    pub queue: Queue,
    pub runner: Arc<Runner>,
    pub limit: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Position {
    pub commit: CommitId,
    pub branch: Option<Branch>,
}

impl Git {
    pub fn at(&self, dir: PathBuf) -> Self {
        Self { dir, queue: self.queue.clone(), runner: self.runner.clone(), limit: self.limit }
    }

    pub async fn attempt(&self, args: &[OsString], input: Option<&File>, keep: Keep) -> Result<Ran> {
        // With a bare name and an environment of its own it would be forked, at a cost that grows with the office's memory.
        let program = which::which("git").map_err(|_| "git is not on PATH")?;
        for attempt in 0.. {
            let mut command = Command::new(&program);
            command.args(args).current_dir(&self.dir);
            let input = input.map(|mut file| file.rewind().and_then(|()| file.try_clone())).transpose();
            let ran = self.runner.run(command, input.map_err(|error| error.to_string())?, keep, self.limit).await?;
            if ran.code == Some(0) || attempt == LOCK_RETRIES || !ran.has_said("index.lock") {
                return Ok(ran);
            }
            tokio::time::sleep(Duration::from_millis(50 << attempt)).await;
        }
        unreachable!("the last attempt returns")
    }

    /// Its output, or an error with all that it and its hooks said.
    pub async fn run_with(&self, args: Vec<OsString>, input: Option<&File>, keep: Keep) -> Result<Vec<u8>> {
        let ran = self.attempt(&args, input, keep).await?;
        let verb = args.iter().map(|arg| arg.to_string_lossy()).find(|arg| !arg.starts_with('-') && !arg.contains('='));
        match ran.code {
            Some(0) => Ok(ran.output),
            _ => Err(format!("`git {}` failed:\n{}", verb.unwrap_or_default(), ran.account(self.limit))),
        }
    }

    pub async fn run(&self, args: Vec<OsString>) -> Result<Vec<u8>> {
        self.run_with(args, None, Keep::Start(usize::MAX)).await
    }

    /// Runs in the repository's queue.
    pub async fn write(&self, args: Vec<OsString>) -> Result<()> {
        let _turn = self.queue.lock().await;
        self.run_with(args, None, Keep::End).await.map(drop)
    }

    /// Runs a command that makes a commit.
    pub async fn record(&self, args: Vec<OsString>) -> Result<()> {
        self.write(self.as_someone(args).await).await
    }

    /// As the user, if git knows who that is.
    pub async fn as_someone(&self, args: Vec<OsString>) -> Vec<OsString> {
        let stand_in = args!["-c", "user.name=Hivefloor", "-c", "user.email=hivefloor@localhost"];
        if self.run(args!["var", "GIT_COMMITTER_IDENT"]).await.is_ok() { args } else { [stand_in, args].concat() }
    }

    /// For a command that answers no by exiting with 1.
    pub async fn ask(&self, args: Vec<OsString>) -> Result<Option<Vec<u8>>> {
        let ran = self.attempt(&args, None, Keep::Start(usize::MAX)).await?;
        match ran.code {
            Some(0) => Ok(Some(ran.output)),
            Some(1) => Ok(None),
            _ => Err(format!("git failed in {}:\n{}", self.dir.display(), ran.account(self.limit))),
        }
    }

    /// For a command with `-z`.
    pub async fn names(&self, args: Vec<OsString>) -> Result<Vec<String>> {
        Ok(entries(&self.run(args).await?).map(|name| name.to_string_lossy().into_owned()).collect())
    }

    pub async fn resolve(&self, name: &str) -> Result<Option<CommitId>> {
        self.ask(args!["rev-parse", "--quiet", "--verify", name]).await?.map(|id| line(&id).try_into()).transpose()
    }

    pub async fn position(&self) -> Result<Position> {
        let both = line(&self.run(args!["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).await?);
        let (commit, name) = both.split_once('\n').unwrap_or((&both, ""));
        let branch = name.strip_prefix("refs/heads/").map(|branch| branch.to_owned().try_into()).transpose()?;
        Ok(Position { commit: commit.to_owned().try_into()?, branch })
    }

    /// The tip of `branch`, or this checkout's own position where there is no such branch.
    pub async fn tip(&self, branch: Option<&Branch>) -> Result<Position> {
        match branch {
            Some(branch) if let Some(commit) = self.resolve(&branch.reference()).await? => {
                Ok(Position { commit, branch: Some(branch.clone()) })
            }
            _ => self.position().await,
        }
    }

    pub async fn holds(&self, later: &str, earlier: &CommitId) -> Result<bool> {
        Ok(self.ask(args!["merge-base", "--is-ancestor", earlier.as_str(), later]).await?.is_some())
    }

    /// Where a file of git's own is for this worktree.
    pub async fn own_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.dir.join(line(&self.run(args!["rev-parse", "--git-path", name]).await?)))
    }
}

pub fn entries(output: &[u8]) -> impl Iterator<Item = &OsStr> {
    output.split(|&byte| byte == 0).filter(|entry| !entry.is_empty()).map(OsStr::from_bytes)
}

pub fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}
