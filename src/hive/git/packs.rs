//! Writes and merges the office's packs.
//!
//! A pack reaches the disk before the branch names its commit, and a merged pack before its parts are removed, so the
//! repository is whole at every moment.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use git2::{ObjectType, Oid, PackBuilder, Repository};

use crate::hive::files;

/// How many small packs are let be: in a quiet moment, and under load.
pub const TIDY: usize = 4;
pub const CROWDED: usize = 40;
/// A pack of this many objects is final, which bounds the time and memory of any merge.
const FULL: usize = 20_000;
/// Packs that the user's own git made have other names, and are left alone.
const PREFIX: &str = "pack-office-";

/// Bytes before the list of ids in a version 2 index: a header and 256 running counts.
const INDEX_HEAD: usize = 8 + 256 * 4;
/// An id, a checksum and an offset.
const INDEX_ENTRY: usize = 20 + 4 + 4;

pub fn write(repo: &Repository, objects: impl Iterator<Item = Oid>) -> Result<()> {
    let mut builder = repo.packbuilder()?;
    for id in objects {
        builder.insert_object(id, None)?;
    }
    install(repo, builder).map(drop)
}

/// Merges packs of like size when there are more than `allowed`, so that each object is rewritten only a few times.
/// Tells whether it merged any.
pub fn merge(root: &Path, allowed: usize) -> Result<bool> {
    let dir = root.join(".git/objects/pack");
    let mut packs = Vec::new();
    for name in files::names_in(&dir)?.iter().filter(|name| name.starts_with(PREFIX) && name.ends_with(".idx")) {
        let objects = (fs::metadata(dir.join(name))?.len() as usize).saturating_sub(INDEX_HEAD) / INDEX_ENTRY;
        packs.extend((objects < FULL).then(|| (objects, dir.join(name))));
    }
    if packs.len() <= allowed {
        return Ok(false);
    }
    packs.sort();
    let (mut total, mut chosen) = (0, Vec::new());
    for (objects, index) in packs {
        if chosen.len() >= 2 && (objects > total || total >= FULL) {
            break;
        }
        total += objects;
        chosen.push(index);
    }

    let repo = super::open(root)?;
    let odb = repo.odb()?;
    let mut builder = repo.packbuilder()?;
    for index in &chosen {
        for id in ids_in(index)? {
            // Versions of one folder mostly begin with the same name. The hint puts them side by side for the deltas.
            let tree = (odb.read_header(id)?.1 == ObjectType::Tree).then(|| repo.find_tree(id)).transpose()?;
            let hint = tree.and_then(|tree| Some(tree.get(0)?.name().ok()?.to_owned()));
            builder.insert_object(id, hint.as_deref())?;
        }
    }
    let merged = install(&repo, builder)?;
    for index in chosen.iter().filter(|index| **index != merged) {
        fs::remove_file(index)?;
        fs::remove_file(index.with_extension("pack"))?;
    }
    Ok(true)
}

/// git2 cannot list one pack, and its index is simple enough to read.
fn ids_in(index: &Path) -> Result<Vec<Oid>> {
    let bytes = fs::read(index)?;
    let ids = || {
        let count = u32::from_be_bytes(*bytes.get(INDEX_HEAD - 4..)?.first_chunk()?) as usize;
        bytes.get(INDEX_HEAD..INDEX_HEAD + count * 20).filter(|_| bytes.starts_with(b"\xfftOc\0\0\0\x02"))
    };
    let ids = ids().with_context(|| format!("{} is no pack index", index.display()))?;
    Ok(ids.chunks(20).map(Oid::from_bytes).collect::<Result<_, _>>()?)
}

/// Returns the path of the new pack's index.
fn install(repo: &Repository, mut builder: PackBuilder) -> Result<PathBuf> {
    let (staging, packs) = (repo.path().join("office-staging"), repo.path().join("objects/pack"));
    fs::create_dir_all(&staging)?;
    for left_by_a_crash in files::names_in(&staging)? {
        fs::remove_file(staging.join(left_by_a_crash))?;
    }
    builder.write(&staging, 0o444)?;
    let name = builder.name()?.context("the pack has no name")?;
    // The index goes last, because it is what makes git see a pack.
    for extension in ["pack", "idx"] {
        let staged = staging.join(format!("pack-{name}.{extension}"));
        File::open(&staged)?.sync_data()?;
        fs::rename(staged, packs.join(format!("{PREFIX}{name}.{extension}")))?;
    }
    File::open(&packs)?.sync_all()?;
    Ok(packs.join(format!("{PREFIX}{name}.idx")))
}
