//! Finds a project's hive in the user's data folder, without leaving a mark in the project.

use std::{
    fs,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    time::SystemTime,
};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::{
    Layout,
    error::{At, Result},
    files,
};
use crate::model::AgentId;

/// The project that `dir` is in: the nearest git checkout, or `dir` itself.
pub fn project_of(dir: &Path) -> Result<PathBuf> {
    let dir = fs::canonicalize(dir).at(dir)?;
    Ok(checkout_of(&dir).unwrap_or(&dir).to_owned())
}

pub fn checkout_of(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|it| it.join(".git").exists())
}

/// A worktree needs a commit to start from, and would have no counterpart of an ignored folder.
pub fn can_have_worktree(dir: &Path) -> bool {
    let Some(checkout) = checkout_of(dir) else { return false };
    match git2::Repository::open(checkout) {
        Ok(repository) => {
            let is_ignored = |inside: &Path| !inside.is_empty() && repository.is_path_ignored(inside) == Ok(true);
            let is_unborn = repository.head().is_err_and(|error| error.code() == git2::ErrorCode::UnbornBranch);
            !is_unborn && !dir.strip_prefix(checkout).is_ok_and(is_ignored)
        }
        // The user's git knows formats that this library does not.
        Err(error) => error.code() != git2::ErrorCode::NotFound,
    }
}

/// A typed `~/…` reaches the office unexpanded from forms and from files.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// Told by `PATH`. The program is not started.
pub fn is_installed(program: &str) -> bool {
    which::which_in(expand_home(program.as_ref()), std::env::var_os("PATH"), "/").is_ok()
}

/// Resolves the links in as much of an absolute path as exists.
pub fn resolve(path: &Path) -> PathBuf {
    let real = |known: &Path| {
        Some(fs::canonicalize(known).ok()?.components().chain(path.strip_prefix(known).ok()?.components()).collect())
    };
    // No system takes a longer path, and trying each ancestor of one would be slow.
    path.ancestors().filter(|known| known.as_os_str().len() < 4096).find_map(real).unwrap_or_else(|| path.to_owned())
}

/// Where the hive of `project` is, or will be made.
pub fn hive_of(project: &Path) -> Result<Layout> {
    hive_under(&data_folder()?, project)
}

/// Of the projects in the data folder that still exist, the one whose log was written last, with its hive.
pub fn last_used() -> Result<Option<(PathBuf, Layout)>> {
    let used = |dir: fs::DirEntry| {
        let layout = Layout::new(&dir.path().join("hive")).ok()?;
        let project = Mark::stored(&layout).map(|mark| mark.path).filter(|path| path.is_dir())?;
        Some((layout.log().metadata().ok()?.modified().ok()?, (project, layout)))
    };
    let all = fs::read_dir(data_folder()?).into_iter().flatten().flatten().filter_map(used);
    Ok(all.max_by_key(|(time, _)| *time).map(|(_, found)| found))
}

fn data_folder() -> Result<PathBuf> {
    let base = etcetera::choose_base_strategy().map_err(|_| "there is no home folder; set HOME or pass --hive")?;
    Ok(base.data_dir().join("hivefloor"))
}

fn hive_under(data: &Path, project: &Path) -> Result<Layout> {
    let wanted = Mark::of(project)?;
    let mut renamed = None;
    for dir in fs::read_dir(data).into_iter().flatten().flatten() {
        let layout = Layout::new(&dir.path().join("hive"))?;
        match Mark::stored(&layout) {
            Some(mark) if mark.path == wanted.path => return Ok(layout),
            Some(mark) if mark.has_become(&wanted) => renamed = Some(layout),
            _ => {}
        }
    }
    renamed.map_or_else(
        || {
            let name = project.file_name().unwrap_or_default().to_string_lossy();
            let hash = xxhash_rust::xxh3::xxh3_64(project.as_os_str().as_bytes()) as u32;
            let free =
                AgentId::derive(&format!("{name} {hash:08x}"), |it| data.join(it.as_str()).join("hive").exists());
            Layout::new(&data.join(free.as_str()).join("hive"))
        },
        Ok,
    )
}

/// Notes which folder the hive belongs to.
pub(super) fn remember(layout: &Layout, project: &Path) -> Result<()> {
    files::replace(&mark_file(layout), &files::to_json(&Mark::of(project)?))
}

pub(super) fn was_renamed_to(layout: &Layout, project: &Path) -> bool {
    Mark::stored(layout).zip(Mark::of(project).ok()).is_some_and(|(old, new)| old.has_become(&new))
}

fn mark_file(layout: &Layout) -> PathBuf {
    layout.local().join("project.json")
}

#[derive(Serialize, Deserialize)]
struct Mark {
    path: PathBuf,
    inode: u64,
    created: Option<SystemTime>,
}

impl Mark {
    fn stored(layout: &Layout) -> Option<Self> {
        serde_json::from_slice(&fs::read(mark_file(layout)).ok()?).ok()
    }

    /// An inode's number is reused after a deletion, but not with the same time of birth.
    fn has_become(&self, new: &Self) -> bool {
        (self.inode, self.created) == (new.inode, new.created) && self.created.is_some() && !self.path.exists()
    }

    fn of(project: &Path) -> Result<Self> {
        let meta = fs::metadata(project).at(project)?;
        if project.to_str().is_none() {
            return Err(format!("the project's path {} is not UTF-8", project.display()).into());
        }
        Ok(Self { path: project.to_owned(), inode: meta.ino(), created: meta.created().ok() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_project_keeps_its_hive_and_a_newcomer_gets_its_own() {
        let dir = tempfile::tempdir().unwrap();
        let (data, old, new) = (dir.path().join("data"), dir.path().join("old"), dir.path().join("new"));
        fs::create_dir(&old).unwrap();
        let hive = hive_under(&data, &old).unwrap();
        hive.create_local().unwrap();
        fs::create_dir(hive.root()).unwrap();
        remember(&hive, &old).unwrap();

        fs::rename(&old, &new).unwrap();
        assert_eq!(hive_under(&data, &new).unwrap(), hive);
        remember(&hive, &new).unwrap();
        fs::create_dir(&old).unwrap();
        assert_ne!(hive_under(&data, &old).unwrap(), hive);
    }
}
