//! What a worktree needs and git does not bring: the user's untracked CLI settings, other files that the user names,
//! submodules, and whatever the set-up command makes. None of it is the agent's work, so none is committed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Result, Worktree, at,
    git::{Git, args, entries, line},
};
use crate::model::Check;

/// Settings and instructions of agent CLIs, wherever they lie in the project.
const CLI_FILES: &[&str] = &[
    ".claude",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".mcp.json",
    "AGENTS.md",
    "AGENTS.override.md",
    ".codex",
    ".gemini",
    "GEMINI.md",
    ".qwen",
    "QWEN.md",
    ".opencode",
    "opencode.json",
];
/// Claude Code keeps whole worktrees of its own here.
const NOT_SETTINGS: &str = ".claude/worktrees";

/// By path. A file that still has its hash is the office's, and one that has not is the agent's.
#[derive(Default, Serialize, Deserialize)]
pub struct Supplies(BTreeMap<String, Supply>);

#[derive(Serialize, Deserialize)]
struct Supply {
    /// Nothing, for a file that the set-up removed.
    hash: Option<u64>,
    kind: Kind,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum Kind {
    /// A copy that follows the user's.
    Setting,
    Made,
    /// A tracked file that the set-up changed.
    Changed,
}

impl Supplies {
    pub fn is_untouched(&self, root: &Path, path: &Path) -> bool {
        self.0.get(&*path.to_string_lossy()).is_some_and(|supply| supply.hash == hash(&root.join(path)))
    }
}

pub fn record_file(worktree: &Path) -> PathBuf {
    worktree.with_added_extension("supplied")
}

impl Worktree {
    pub(super) fn supplies(&self) -> Supplies {
        fs::read(record_file(self.path()))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    fn store(&self, supplies: &Supplies) -> Result<()> {
        super::moving::write_json(&record_file(self.path()), supplies)
    }

    /// Takes out what is untouched, so that it stands in the way of no checkout.
    pub(super) async fn withdraw_supplies(&self) -> Result<()> {
        let supplies = self.supplies();
        for (path, supply) in supplies.0.iter().filter(|(path, _)| supplies.is_untouched(self.path(), path.as_ref())) {
            // Whatever someone else wrote while the set-up ran was taken for its doing.
            let (file, kept) = (self.path().join(path), self.path().with_added_extension("withdrawn").join(path));
            if supply.kind != Kind::Setting && file.is_file() {
                fs::create_dir_all(kept.with_file_name(""))
                    .and_then(|()| fs::rename(&file, &kept))
                    .map_err(at(&kept))?;
            }
            match supply.kind {
                Kind::Changed => drop(self.git.run(args!["checkout-index", "--force", "--", path]).await?),
                Kind::Setting | Kind::Made => remove(&self.path().join(path))?,
            }
        }
        self.store(&Supplies::default())
    }

    /// Brings the copies of the user's CLI settings up to date, and of its git hooks if those lie untracked in the project.
    pub(super) async fn copy_settings(&self) -> Result<()> {
        let hooks = PathBuf::from(line(&self.checkout.run(args!["rev-parse", "--git-path", "hooks"]).await?));
        let untracked = self.checkout.run(args!["ls-files", "-z", "--others", "--directory"]).await?;
        let is_wanted = |path: &&Path| {
            path.starts_with(&hooks)
                || hooks.starts_with(path)
                || path.iter().any(|it| CLI_FILES.iter().any(|name| it == *name))
        };
        let wanted: Vec<_> = entries(&untracked).map(Path::new).filter(is_wanted).map(Path::to_owned).collect();

        let mut supplies = self.supplies();
        let stale =
            |path: &String| supplies.0[path].kind == Kind::Setting && supplies.is_untouched(self.path(), path.as_ref());
        for path in supplies.0.keys().filter(|path| stale(path)).cloned().collect::<Vec<_>>() {
            remove(&self.path().join(&path))?;
            supplies.0.remove(&path);
        }
        // Recorded first, since a copy that is not would pass for the agent's work.
        let missing = self.missing(wanted).await?;
        for path in &missing {
            let supply = Supply {
                hash: fs::read(self.checkout.dir.join(path)).ok().map(|it| xxh3_64(&it)),
                kind: Kind::Setting,
            };
            supplies.0.insert(path.to_string_lossy().into_owned(), supply);
        }
        self.store(&supplies)?;
        self.copy(missing).await
    }

    /// Supplies a worktree that has just moved. `own` is what was changed in it before. Returns a set-up that failed.
    pub(super) async fn supply(&self, own: &BTreeSet<String>) -> Result<Option<Check>> {
        self.copy_settings().await?;
        update_submodules(&self.git, &self.checkout).await?;
        if self.rules.copy.is_empty() && self.rules.setup.command.is_empty() {
            return Ok(None);
        }
        if !self.rules.copy.is_empty() {
            let mut list = args!["ls-files", "-z", "--others", "--"];
            list.extend(self.rules.copy.iter().map(Into::into));
            let named = entries(&self.checkout.run(list).await?).map(Into::into).collect();
            self.copy(self.missing(named).await?).await?;
        }
        if !self.rules.setup.command.is_empty() {
            // A server that the last set-up started would hold its ports against this one's.
            self.git.runner.end_processes().await;
        }
        let setup = self.git.runner.run_script(&self.rules.setup, self.path()).await?;
        let lacked_room = setup.as_ref().is_some_and(|it| !it.passed) && (self.rules.is_full)(self.path());
        let mut supplies = self.supplies();
        for entry in self.status().await? {
            let (name, file) = (entry.path.to_string_lossy().into_owned(), self.path().join(&entry.path));
            if !own.contains(&name) && !file.is_dir() && !supplies.is_untouched(self.path(), &entry.path) {
                let kind = if entry.is_untracked { Kind::Made } else { Kind::Changed };
                supplies.0.insert(name, Supply { hash: hash(&file), kind });
            }
        }
        self.store(&supplies)?;
        (!lacked_room).ok_or("the disk filled during the set-up")?;
        Ok(setup.filter(|setup| !setup.passed))
    }

    /// The files in and under these paths of the user's checkout that the worktree lacks.
    async fn missing(&self, paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let (from, to) = (self.checkout.dir.clone(), self.path().to_owned());
        let list = move || {
            // A link is copied as what it leads to, since a relative one would lead nowhere from the worktree.
            let walk = |path| walkdir::WalkDir::new(from.join(path)).follow_links(true).into_iter();
            let is_wanted =
                |entry: &walkdir::DirEntry| !entry.path().ends_with(NOT_SETTINGS) && entry.file_name() != ".git";
            let found = paths.iter().flat_map(|path| walk(path).filter_entry(is_wanted)).flatten();
            let files = found.filter(|entry| entry.file_type().is_file());
            let inside = files.filter_map(|file| Some(file.path().strip_prefix(&from).ok()?.to_owned()));
            inside.filter(|path| fs::symlink_metadata(to.join(path)).is_err()).collect()
        };
        tokio::task::spawn_blocking(list).await.map_err(|error| error.to_string())
    }

    /// Each file arrives whole or not at all: half of the user's deny rules would never be replaced.
    async fn copy(&self, files: Vec<PathBuf>) -> Result<()> {
        let (from, to) = (self.checkout.dir.clone(), self.path().to_owned());
        let one = move |path: &PathBuf| {
            let (staged, copy) = (to.with_added_extension("copying"), to.join(path));
            fs::create_dir_all(copy.parent().unwrap_or(&to)).map_err(at(&copy))?;
            remove(&staged)?;
            fs::copy(from.join(path), &staged).and_then(|_| fs::rename(&staged, &copy)).map_err(at(&copy))
        };
        tokio::task::spawn_blocking(move || files.iter().try_for_each(one)).await.map_err(|error| error.to_string())?
    }
}

/// Checks out the submodules that the user has, from the user's own copies, so that no network is used.
async fn update_submodules(git: &Git, source: &Git) -> Result<()> {
    let mut unvisited = vec![PathBuf::new()];
    while let Some(inside) = unvisited.pop() {
        let git = git.at(git.dir.join(&inside));
        if !git.dir.join(".gitmodules").is_file() {
            continue;
        }
        let listed =
            git.ask(args!["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"]).await?;
        for entry in entries(&listed.unwrap_or_default()).map(|entry| entry.to_string_lossy().into_owned()) {
            let Some((name, path)) = entry.split_once(".path\n") else { continue };
            let users = source.dir.join(&inside).join(path);
            if users.join(".git").exists() {
                let settings = [format!("{name}.url={}", users.display()), format!("{name}.active=true")];
                let mut update = args!["-c", &settings[0], "-c", &settings[1], "-c", "protocol.file.allow=always"];
                update.extend(args!["submodule", "--quiet", "update", "--checkout", "--", path]);
                git.run(update).await?;
                unvisited.push(inside.join(path));
            }
        }
    }
    Ok(())
}

fn hash(file: &Path) -> Option<u64> {
    let link = fs::read_link(file).map(|target| target.into_os_string().into_encoded_bytes());
    link.or_else(|_| fs::read(file)).ok().map(|bytes| xxh3_64(&bytes))
}

pub fn remove(file: &Path) -> Result<()> {
    fs::remove_file(file)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(at(file)(error)) })
}
