//! Worktrees of the user's repository, and all that the office does in them. It calls the user's own git, so that
//! hooks, signing, filters and submodules behave as they do for the user.
//!
//! Each job can be run again after a crash, from whatever state the crash left.

mod authoring;
mod changes;
mod forward;
mod git;
mod landing;
mod moving;
mod process;
mod supplies;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub use authoring::{Arrival, Errand, Goal, HandedIn, Settle};
pub use forward::await_landing;
pub use git::{Position, Queue};
pub use landing::{Examined, Trial, Update};
pub use process::Runner;

use self::git::Git;

/// The error is for people and agents to read.
type Result<T> = std::result::Result<T, String>;

/// One worktree, for the length of one job.
pub struct Worktree {
    git: Git,
    /// The user's checkout. Only landing changes a file there.
    checkout: Git,
    rules: Rules,
}

/// The settings, as they were when the job began.
pub struct Rules {
    pub copy: Vec<String>,
    pub setup: Script,
    pub check: Script,
    pub git_limit: Duration,
    /// Of a folder's disk. Then a set-up that fails there is no fault of its own.
    pub is_full: Box<dyn Fn(&Path) -> bool + Send + Sync>,
    pub credentials: Arc<dyn Credentials>,
}

/// A shell command of the user's. An empty one is not run.
pub struct Script {
    pub command: String,
    pub limit: Duration,
}

/// What must stay out of commits.
pub trait Credentials: Send + Sync {
    fn is_named_as_one(&self, path: &str) -> bool;
    fn keys_in<'a>(&self, path: &str, content: &'a [u8]) -> Vec<&'a [u8]>;
}

impl Worktree {
    pub fn new(path: PathBuf, checkout: PathBuf, queue: Queue, runner: Runner, rules: Rules) -> Self {
        let git = Git { dir: path, queue, runner: Arc::new(runner), limit: rules.git_limit };
        Self { checkout: git.at(checkout), git, rules }
    }

    /// Whether it is there, with no move cut short.
    pub fn is_whole(path: &Path) -> bool {
        path.join(".git").exists() && !moving::intent_file(path).exists()
    }

    fn path(&self) -> &Path {
        &self.git.dir
    }
}

/// Names the file that an I/O error is about.
fn at(path: &Path) -> impl Fn(std::io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}
