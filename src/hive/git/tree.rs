//! Builds a commit's tree from the last one, touching only the folders in which something changed.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use git2::{FileMode, Oid, Repository, Tree};

use super::{Report, scope};
use crate::hive::{Error, files, secrets};

/// A file's new content, or nothing if it is gone.
pub type Change<'a> = (&'a Path, Option<Oid>);

pub struct Writer<'r> {
    repo: &'r Repository,
    /// The objects that the commit's pack must hold.
    pub written: Vec<Oid>,
    pub changed: Vec<PathBuf>,
}

impl<'r> Writer<'r> {
    pub fn new(repo: &'r Repository) -> Self {
        Self { repo, written: Vec::new(), changed: Vec::new() }
    }

    /// `paths` are in order and relative to `root`.
    pub fn read<'p>(
        &mut self,
        root: &Path,
        paths: impl Iterator<Item = &'p PathBuf>,
        report: &impl Fn(Report),
    ) -> Result<Vec<Change<'p>>, git2::Error> {
        let mut changes = Vec::new();
        for path in paths {
            let file = root.join(path);
            match files::read_plain(&file, scope::MAX_FILE_BYTES) {
                Ok(bytes) => changes.push((path.as_path(), Some(self.repo.blob(&secrets::mask(&bytes))?))),
                Err(error) if error.is_not_found() => changes.push((path.as_path(), None)),
                Err(Error::Refused(_)) if !file.symlink_metadata().is_ok_and(|meta| meta.is_file()) => {}
                Err(_) => report(Report::LeftOut(path.clone())),
            }
        }
        Ok(changes)
    }

    /// The new tree, or nothing if it would be empty.
    pub fn apply(&mut self, base: Option<&Tree>, changes: &[Change]) -> Result<Option<Oid>, git2::Error> {
        self.apply_at(0, base, changes)
    }

    fn apply_at(&mut self, depth: usize, base: Option<&Tree>, changes: &[Change]) -> Result<Option<Oid>, git2::Error> {
        fn part<'a>((path, _): &Change<'a>, depth: usize) -> Option<&'a OsStr> {
            path.iter().nth(depth)
        }
        let mut builder = self.repo.treebuilder(base)?;
        let mut is_changed = false;
        for group in changes.chunk_by(|a, b| part(a, depth) == part(b, depth)) {
            let Some(name) = part(&group[0], depth).map(Path::new) else { continue };
            let old = builder.get(name)?.map(|entry| entry.id());
            // A name is first in its group if it is itself a change; what follows lies inside it.
            let inside = &group[usize::from(part(&group[0], depth + 1).is_none())..];
            let (new, mode) = match group[0] {
                (_, Some(blob)) if inside.len() < group.len() => (Some(blob), FileMode::Blob),
                _ if inside.is_empty() => (None, FileMode::Blob),
                _ => {
                    let subtree = old.and_then(|id| self.repo.find_tree(id).ok());
                    (self.apply_at(depth + 1, subtree.as_ref(), inside)?, FileMode::Tree)
                }
            };
            if new == old {
                continue;
            }
            is_changed = true;
            if mode == FileMode::Blob {
                self.changed.push(group[0].0.to_owned());
            }
            match new {
                Some(id) => {
                    builder.insert(name, id, mode.into())?;
                    self.written.push(id);
                }
                None => builder.remove(name)?,
            }
        }
        if builder.is_empty() {
            return Ok(None);
        }
        let Some(base) = base.filter(|_| !is_changed) else {
            let id = builder.write()?;
            self.written.extend((depth == 0).then_some(id));
            return Ok(Some(id));
        };
        Ok(Some(base.id()))
    }
}
