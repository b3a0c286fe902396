//! Judges one access to one path, by where the path really leads.

use std::path::{Component, Path, PathBuf};

use super::{
    Gate, Situation,
    policy::Kind,
    words::{UNKNOWN, unknown},
};
use crate::model::Role;

const TEMPORARY: &[&str] =
    &["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm", "/var/folders", "/private/var/folders"];
const SINKS: &[&str] = &["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/zero", "/dev/fd"];
/// A folder called `build`, `out` or `tmp_store` in one of these is source.
const SOURCE_FOLDERS: &[&str] = &["src", "lib", "internal", "pkg"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    /// Shows the content.
    Read,
    /// Creates or appends, and so loses nothing.
    Add,
    Overwrite,
    Remove,
    RemoveTree,
}

/// Where a command runs.
#[derive(Clone)]
pub struct Place {
    /// Nothing after a `cd` to somewhere unknown.
    pub cwd: Option<PathBuf>,
    /// On another machine or in a container, where no path is the agent's own.
    pub is_remote: bool,
}

impl Gate<'_> {
    pub(super) fn access(&mut self, access: Access, word: &str, place: &Place) {
        let is_file = |inside: &Path| {
            !inside.is_empty() && !inside.to_string_lossy().contains([UNKNOWN, '*']) && !self.is_disposable(inside)
        };
        let written = (access != Access::Read && !place.is_remote).then(|| self.locate(word, place, true)).flatten();
        let written = written.filter(|path| path.strip_prefix(self.situation.workplace).is_ok_and(is_file));
        self.writes.extend(written);
        if let Some(kind) = self.objection(access, word, place) {
            // A file that cannot be named must not fall back on the command's folder, which is far wider.
            self.flag(
                kind.word(),
                word,
                Some(
                    self.locate(word, place, false)
                        .filter(|_| !place.is_remote && !word.contains('*'))
                        .unwrap_or(unknown().into()),
                ),
            );
        }
    }

    /// Nothing if it begins with something unknown. A link at its end is followed only if `follows`.
    pub(super) fn locate(&self, word: &str, place: &Place, follows: bool) -> Option<PathBuf> {
        let path = if word.starts_with('/') {
            word.into()
        } else {
            place.cwd.as_ref().filter(|_| !word.starts_with(UNKNOWN))?.join(word)
        };
        let resolve = |path: &Path| if place.is_remote { path.to_owned() } else { (self.situation.resolve)(path) };
        let resolved = match path.parent().zip(path.file_name()) {
            Some((parent, name)) if !follows && !word.ends_with('/') => resolve(parent).join(name),
            _ => resolve(&path),
        };
        Some(resolved.components().fold(PathBuf::new(), |mut path, part| {
            if part == Component::ParentDir {
                _ = path.pop()
            } else {
                path.push(part)
            }
            path
        }))
    }

    pub(super) fn is_in_project(&self, path: &Path) -> bool {
        path.starts_with(self.situation.workplace) || self.situation.office.iter().any(|it| path.starts_with(it))
    }

    fn objection(&self, access: Access, word: &str, place: &Place) -> Option<Kind> {
        let (situation, removes) = (self.situation, matches!(access, Access::Remove | Access::RemoveTree));
        if word.is_empty() || (!removes && SINKS.iter().any(|sink| Path::new(word).starts_with(sink))) {
            return None;
        }
        let path = self.locate(word, place, !removes);
        if access == Access::Read {
            let home = (situation.variable)("HOME").unwrap_or_default();
            let is_secret = |path: &str| self.policy.is_credential(path, &home);
            return (is_secret(word) || path.is_some_and(|it| is_secret(&it.to_string_lossy())))
                .then_some(Kind::Credentials);
        }
        let is_many = access == Access::RemoveTree || (removes && word.contains(['*', '?']));
        let Some(path) = path else {
            let is_disposable = word.split('/').any(|name| self.policy.is_disposable(name));
            return (is_many && !is_disposable)
                .then_some(Kind::RecursiveDelete)
                .or((place.is_remote && access != Access::Add).then_some(Kind::OutsideWrite));
        };
        let holds = |folder: &Path| !place.is_remote && could_hold(&path, folder);
        match path.strip_prefix(situation.workplace).ok().filter(|_| !place.is_remote) {
            _ if situation.own.iter().any(|own| path.starts_with(own)) => None,
            inside
                if self.is_the_offices(&path, inside.is_some())
                    || (removes && situation.office.iter().any(|it| holds(it) && !holds(situation.workplace))) =>
            {
                Some(Kind::HiveFiles)
            }
            _ if !place.is_remote && self.is_the_users(&path) => Some(Kind::UsersCheckout),
            Some(inside) => self.inside(inside, access, is_many && !(situation.is_file)(&path)),
            None if access == Access::Add || (self.is_temporary(&path) && !holds(situation.workplace)) => None,
            None => Some(Kind::OutsideWrite),
        }
    }

    /// The working folder may itself lie beside the hive, as the demo's does.
    fn is_the_offices(&self, path: &Path, is_in_workplace: bool) -> bool {
        let covers = |office: &PathBuf| {
            path.starts_with(office) && !(is_in_workplace && self.situation.workplace.starts_with(office))
        };
        self.situation.office.iter().any(covers)
    }

    /// The manager works in the checkout itself, and its builds may leave their output there. A worktree lies in the
    /// checkout if the hive does.
    fn is_the_users(&self, path: &Path) -> bool {
        let Situation { workplace, role, checkout, .. } = self.situation;
        match checkout.and_then(|checkout| path.strip_prefix(checkout).ok()) {
            Some(inside) if role.is_some_and(Role::is_manager) => !self.is_disposable(inside),
            Some(_) => !path.starts_with(workplace),
            None => false,
        }
    }

    fn is_disposable(&self, inside: &Path) -> bool {
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        let is_source = |index: usize| {
            !(names[index].contains(['.', '*']) || names[index].starts_with("__") || names[index] == "node_modules")
                && names[..index].iter().any(|it| SOURCE_FOLDERS.contains(&&**it))
        };
        (0..names.len()).any(|index| self.policy.is_disposable(&names[index]) && !is_source(index))
    }

    fn inside(&self, path: &Path, access: Access, is_many: bool) -> Option<Kind> {
        if path.iter().any(|name| name == ".git") && access != Access::Add {
            Some(Kind::GitDiscard)
        } else if self.is_disposable(path) {
            None
        } else if self.situation.role.is_some_and(|role| self.policy.read_only_roles.contains(role)) {
            Some(Kind::ReadOnlyRole)
        } else {
            is_many.then_some(Kind::RecursiveDelete)
        }
    }

    /// Something in a temporary folder, but not the whole of one: other programs keep their files there too.
    pub(super) fn is_temporary(&self, path: &Path) -> bool {
        let own = (self.situation.variable)("TMPDIR").filter(|dir| dir.len() > 1);
        let is_within =
            |root: &str| path.strip_prefix(root).is_ok_and(|rest| rest.iter().any(|name| name != "*" && name != "**"));
        TEMPORARY.iter().copied().chain(own.as_deref()).any(is_within)
    }
}

/// Whether `path`, which may be a glob, is `folder` or one of its parents.
fn could_hold(path: &Path, folder: &Path) -> bool {
    let mut names = folder.iter();
    path.iter().all(|part| {
        names.next().is_some_and(|name| super::pattern::glob(&part.to_string_lossy(), &name.to_string_lossy()))
    })
}
