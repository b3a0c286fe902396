//! Runs jobs in worktrees beside the loop, so that no git, set-up or check delays mail or a hook.

use std::{
    collections::HashMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use tokio::{sync::Semaphore, task::JoinSet};

use super::{Runtime, Signal, crash, timers::Timer};
use crate::{
    agents::{
        launch,
        worktree::{Credentials, Queue, Rules, Runner, Script, Worktree},
    },
    guard::CredentialNames,
    hive::{Layout, Settings, disk, secrets},
    net::relay::var,
};

/// The most checks at once. Their worktrees have the first ranges of ports, and agents those after.
pub const CHECK_SLOTS: usize = Settings::MOST_JOBS;
/// Between looks at what only the human can mend: a full disk, a broken ledger.
pub const LOOK_AGAIN: Duration = Duration::from_secs(3);
const FULL_MIB: u64 = 16;
/// Searches and readings of the log at once. Each may hold the sentence model, or many events.
const READERS: usize = 3;
/// Inherited, these would point git at another repository than the folder's.
const GIT_LOCATION: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

#[derive(Default)]
pub struct Jobs {
    running: JoinSet<()>,
    queues: HashMap<PathBuf, Queue>,
    started: u64,
    /// Something has changed that may call for a job.
    pub is_due: bool,
}

/// What a job has the loop do when it ends.
pub type Sequel = Box<dyn FnOnce(&mut Runtime) + Send>;

impl Jobs {
    /// Their processes are ended with the agents'. The ledger has what is left to do.
    pub fn abandon(&mut self) {
        self.running.abort_all();
    }
}

impl Runtime {
    /// Starts whatever the ledger and the worktrees call for, as far as there is room.
    pub(super) fn tend_work(&mut self) {
        if std::mem::take(&mut self.jobs.is_due) && self.closing.is_none() {
            self.tend_landings();
            self.trees.keys().cloned().collect::<Vec<_>>().iter().for_each(|agent| self.tend_tree(agent));
        }
    }

    pub(super) fn start_job<T: Send + 'static>(
        &mut self,
        job: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        while self.jobs.running.try_join_next().is_some() {}
        let signals = self.signals.clone();
        self.jobs.running.spawn(async move {
            let outcome = job.await;
            drop(signals.send(Signal::JobDone(Box::new(|runtime| then(runtime, outcome)))));
        });
    }

    /// Reads the hive's files beside the loop.
    pub(super) fn start_reader<T: Send + 'static>(
        &mut self,
        read: impl FnOnce(&Layout) -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        static TURNS: Semaphore = Semaphore::const_new(READERS);
        let layout = self.hive.layout().clone();
        let job = async move {
            let _turn = TURNS.acquire().await;
            tokio::task::spawn_blocking(move || read(&layout)).await
        };
        self.start_job(job, |runtime, outcome| drop(outcome.map(|found| then(runtime, found))));
    }

    /// `place` chooses its range of ports, and marks its processes.
    pub(super) fn worktree(&mut self, path: PathBuf, repository: &Path, place: usize) -> Worktree {
        self.jobs.started += 1;
        let of_worktree = format!("{}.office.{place}.", self.token);
        let token = format!("{of_worktree}{}.", self.jobs.started);
        let mut env = launch::own_environment().0;
        env.retain(|(name, _)| !GIT_LOCATION.iter().any(|it| name == it));
        env.extend(self.worktree_variables(repository, place));
        env.extend(
            [(var::RUN, &*token), ("GIT_TERMINAL_PROMPT", "0")].map(|(name, value)| (name.into(), value.into())),
        );
        env.push((var::HIVE.into(), self.hive.layout().root().into()));

        let (settings, full_mib) = (self.hive.settings(), self.full_mib());
        let seconds = |seconds: u32| Duration::from_secs(seconds.into());
        let rules = Rules {
            copy: settings.copy.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect(),
            setup: Script { command: settings.setup.clone(), limit: seconds(settings.setup_seconds) },
            check: Script { command: settings.check.clone(), limit: seconds(settings.check_seconds) },
            git_limit: seconds(settings.git_seconds),
            is_full: Box::new(move |folder| disk::lack(folder, full_mib).is_some()),
            credentials: Arc::new(self.policy.value().credential_names()),
        };
        let queue = self.jobs.queues.entry(repository.to_owned()).or_default().clone();
        let runner = Runner { env, job_mark: crash::mark(&token), worktree_mark: crash::mark(&of_worktree) };
        Worktree::new(path, repository.to_owned(), queue, runner, rules)
    }

    /// For whatever runs in a worktree: an agent, a set-up, a check.
    pub(super) fn worktree_variables(&self, repository: &Path, place: usize) -> [(OsString, OsString); 3] {
        let settings = self.hive.settings();
        let (lowest, each) = (usize::from(settings.first_port), usize::from(settings.ports_each.max(1)));
        let first = lowest + place % ((65_536 - lowest) / each).max(1) * each;
        [
            ("PORT".into(), first.to_string().into()),
            ("HIVEFLOOR_PORTS".into(), format!("{first}-{}", first + each - 1).into()),
            ("HIVEFLOOR_CHECKOUT".into(), repository.into()),
        ]
    }

    pub(super) fn parallel_jobs(&self) -> usize {
        self.hive.settings().parallel_jobs.clamp(1, CHECK_SLOTS)
    }

    /// Why no new work may begin, if so. It shows as a fault until there is room.
    pub(super) fn lack_of_disk(&mut self) -> Option<String> {
        let problem = self.disk_below(self.hive.settings().min_free_mib);
        if problem.is_some() {
            self.timers.set_once(Timer::Work, LOOK_AGAIN);
        }
        self.hive.set_fault("the disk", problem.clone());
        problem
    }

    /// Then no job begins, and one that has just failed is not the work's fault: it is run again when there is room.
    pub(super) fn is_disk_full(&mut self) -> bool {
        self.disk_below(self.full_mib()).is_some() && self.lack_of_disk().is_some()
    }

    fn full_mib(&self) -> u64 {
        FULL_MIB.min(self.hive.settings().min_free_mib)
    }

    /// What the disk of the office or of a repository lacks, if that much is to be free.
    fn disk_below(&self, mib: u64) -> Option<String> {
        let mut folders = [self.hive.layout().local()].into_iter().chain(self.jobs.queues.keys().cloned());
        folders.find_map(|folder| disk::lack(&folder, mib))
    }

    /// A job whose outcome cannot be stored would be started again and again.
    pub(super) fn is_ledger_stuck(&mut self) -> bool {
        let is_stuck = self.hive.office().faults.contains_key("tasks.json");
        if is_stuck {
            self.timers.set_once(Timer::Work, LOOK_AGAIN);
        }
        is_stuck
    }

    pub(super) fn on_work_timer(&mut self) {
        self.hive.tend_ledger();
        self.lack_of_disk();
        self.jobs.is_due = true;
    }
}

impl Credentials for CredentialNames {
    fn is_named_as_one(&self, path: &str) -> bool {
        self.matches(path)
    }

    fn keys_in<'a>(&self, path: &str, content: &'a [u8]) -> Vec<&'a [u8]> {
        if self.excuses(path) { Vec::new() } else { secrets::keys(content) }
    }
}
