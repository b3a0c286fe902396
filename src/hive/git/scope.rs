//! Which files the hive's history holds. It is an allow-list, so that nothing an agent drops there can swell it.

use std::{
    collections::{BTreeSet, HashSet},
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use git2::{ObjectType, Repository, Tree};

pub const MAX_FILE_BYTES: u64 = 8 << 20;

fn parts(path: &Path) -> Vec<&str> {
    path.iter().map(|part| part.to_str().unwrap_or(".")).collect()
}

pub fn is_versioned(path: &Path) -> bool {
    match parts(path).as_slice() {
        [
            ".gitignore" | "PROTOCOL.md" | "registry.json" | "board.md" | "tasks.json" | "hivefloor.toml"
            | "policy.toml" | "prices.toml" | "limits.json" | "floor.json",
        ] => true,
        ["agents", _, "identity.md" | "memory.md"] => true,
        ["agents", _, "archive", name] => name.ends_with(".md"),
        ["providers", name] => name.ends_with(".toml") && !name.starts_with('.'),
        ["roles", name] => name.ends_with(".md") && !name.starts_with('.'),
        ["knowledge", rest @ ..] => {
            !rest.is_empty() && rest.iter().all(|it| !it.starts_with('.') && !it.ends_with('~'))
        }
        ["floor", "maps", name] => name.ends_with(".tmx") || name.ends_with(".tsx"),
        ["tasks", _, name] => name.ends_with(".json"),
        _ => is_written_once(path),
    }
}

/// Mail and closed log segments never change, so a scan need not read those that are committed.
fn is_written_once(path: &Path) -> bool {
    match parts(path).as_slice() {
        ["agents", _, "inbox", .., name] | ["human", "inbox", .., name] => name.ends_with(".json"),
        ["log", name] => name.ends_with(".jsonl"),
        _ => false,
    }
}

fn may_hold_versioned(dir: &Path) -> bool {
    match parts(dir).as_slice() {
        [] | ["agents"] | ["agents", _] | ["agents", _, "inbox", ..] | ["human"] | ["human", "inbox", ..] => true,
        ["agents", _, "archive"] | ["roles" | "providers" | "log" | "floor"] | ["floor", "maps"] | ["tasks", ..] => {
            true
        }
        ["knowledge", rest @ ..] => rest.iter().all(|part| !part.starts_with('.')),
        _ => false,
    }
}

/// A folder that is moved into `knowledge/` gives one event for all that it holds.
pub fn may_be_folder(root: &Path, path: &Path) -> bool {
    path.starts_with("knowledge") && root.join(path).is_dir()
}

/// Adds to `paths` what may differ between the folder `dir` and its `stored` tree.
pub fn scan(
    repo: &Repository,
    root: &Path,
    dir: &Path,
    stored: Option<&Tree>,
    paths: &mut BTreeSet<PathBuf>,
) -> Result<(), git2::Error> {
    if !may_hold_versioned(dir) {
        return Ok(());
    }
    let mut on_disk = HashSet::new();
    for entry in fs::read_dir(root.join(dir)).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let (path, committed) = (dir.join(&name), stored.and_then(|tree| tree.get_name_bytes(name.as_bytes())));
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let subtree = committed.and_then(|entry| repo.find_tree(entry.id()).ok());
            scan(repo, root, &path, subtree.as_ref(), paths)?;
        } else if committed.is_none() || !is_written_once(&path) {
            paths.insert(path);
        }
        on_disk.insert(name);
    }
    for entry in stored.into_iter().flatten() {
        let name = OsStr::from_bytes(entry.name_bytes());
        match entry.kind() {
            _ if on_disk.contains(name) => {}
            Some(ObjectType::Tree) => scan(repo, root, &dir.join(name), Some(&repo.find_tree(entry.id())?), paths)?,
            _ => drop(paths.insert(dir.join(name))),
        }
    }
    Ok(())
}
