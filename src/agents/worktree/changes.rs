//! Finds what has changed in a worktree, and commits all of it that may be committed.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{Read, Write},
    os::unix::ffi::OsStrExt,
    path::PathBuf,
};

use super::{
    Result, Worktree, at,
    git::{args, entries, line},
    process::Keep,
};
use crate::model::{CommitId, Findings, text};

/// Of each file, for keys.
const SCANNED_BYTES: u64 = 8 << 20;
/// Of the deleted files, as the origin of one that looks like a credential.
const MOVES_TRIED: usize = 500;
/// Marks a commit that only carries changes which the user's hooks refused. It is undone before work goes on.
const UNFINISHED: &str = "Hivefloor-Unfinished: true";

/// A line of `git status`.
pub struct Entry {
    pub path: PathBuf,
    pub is_untracked: bool,
    is_new: bool,
    /// The file differs from the index. In a merge, the others are the merge's own doing.
    is_edited: bool,
    is_deleted: bool,
    is_dirty_submodule: bool,
}

#[derive(Default)]
pub struct Changes {
    pub has_any: bool,
    /// Each with its reason.
    pub left_out: Vec<String>,
    /// Those that are left out, and those that the office supplied.
    excluded: Vec<PathBuf>,
}

impl Worktree {
    pub(super) async fn status(&self) -> Result<Vec<Entry>> {
        let flags = args![
            "status",
            "--porcelain=v2",
            "-z",
            "--untracked-files=all",
            "--no-renames",
            "--ignore-submodules=none"
        ];
        Ok(entries(&self.git.run(flags).await?).filter_map(|entry| parse(entry.as_bytes())).collect())
    }

    pub(super) async fn merge_head(&self) -> Result<Option<CommitId>> {
        self.git.resolve("MERGE_HEAD").await
    }

    pub(super) async fn changes(&self) -> Result<Changes> {
        let (entries, supplies, is_merging) =
            (self.status().await?, self.supplies(), self.merge_head().await?.is_some());
        let mut changes = Changes { has_any: is_merging, ..Changes::default() };
        let deleted: Vec<_> =
            entries.iter().filter(|it| it.is_deleted).map(|it| it.path.to_string_lossy().into_owned()).collect();
        for entry in entries {
            if supplies.is_untouched(self.path(), &entry.path) {
                changes.excluded.push(entry.path);
            } else if let Some(reason) = self.objection(&entry, is_merging, &deleted).await? {
                changes.left_out.push(format!("{}: {reason}", text::line(&entry.path.to_string_lossy(), 300)));
                changes.excluded.push(entry.path);
            } else {
                changes.has_any = true;
            }
        }
        Ok(changes)
    }

    async fn objection(&self, entry: &Entry, is_merging: bool, deleted: &[String]) -> Result<Option<&'static str>> {
        let (name, file, credentials) =
            (entry.path.to_string_lossy(), self.path().join(&entry.path), &self.rules.credentials);
        if entry.is_dirty_submodule {
            return Ok(Some("the changes are inside a submodule"));
        } else if entry.is_untracked && name.ends_with('/') {
            return Ok(Some("it is a repository of its own"));
        } else if is_merging && !entry.is_edited {
            return Ok(None);
        }
        let read = move || {
            let mut content = Vec::new();
            if fs::symlink_metadata(&file).is_ok_and(|meta| meta.is_file()) {
                File::open(&file).and_then(|it| it.take(SCANNED_BYTES).read_to_end(&mut content)).map_err(at(&file))?;
            }
            Result::Ok(content)
        };
        let content = tokio::task::spawn_blocking(read).await.map_err(|error| error.to_string())??;
        let mut is_named = entry.is_new && credentials.is_named_as_one(&name);
        let mut keys = credentials.keys_in(&name, &content);
        // What the project has already, such as a test's key, is not the agent's to answer for, though it be moved.
        let own = ["HEAD", "MERGE_HEAD"].map(|commit| format!("{commit}:{name}"));
        for earlier in own.into_iter().chain(deleted.iter().take(MOVES_TRIED).map(|name| format!("HEAD:{name}"))) {
            if (is_named || !keys.is_empty())
                && let Ok(before) = self.git.run(args!["cat-file", "blob", earlier]).await
            {
                let known = credentials.keys_in(&name, &before);
                keys.retain(|key| !known.contains(key));
                is_named &= before != content;
            }
        }
        Ok(is_named
            .then_some(Findings::NAMED_AS_CREDENTIAL)
            .or((!keys.is_empty()).then_some("it holds what looks like a key")))
    }

    /// Tells whether there is anything to commit.
    pub(super) async fn stage(&self, changes: &Changes) -> Result<bool> {
        if !changes.has_any {
            return Ok(false);
        }
        let list = |first: &[u8], magic: &str| {
            let specs =
                changes.excluded.iter().map(|path| [magic.as_bytes(), path.as_os_str().as_bytes(), b"\0"].concat());
            let mut file =
                tempfile::tempfile_in(self.path().parent().unwrap_or(self.path())).map_err(at(self.path()))?;
            file.write_all(&[first, &specs.flatten().collect::<Vec<_>>()].concat())
                .map(|()| file)
                .map_err(at(self.path()))
        };
        let from_input = args!["--pathspec-from-file=-", "--pathspec-file-nul"];
        let add = [args!["add", "--all", "--sparse"], from_input.clone()].concat();
        self.git.run_with(add, Some(&list(b".\0", ":(exclude,literal)")?), Keep::End).await?;
        if !changes.excluded.is_empty() {
            // An agent that no gate holds may have staged one.
            let unstage = [args!["reset", "--quiet"], from_input].concat();
            self.git.run_with(unstage, Some(&list(b"", ":(literal)")?), Keep::End).await?;
        }
        Ok(self.merge_head().await?.is_some()
            || self.git.ask(args!["diff-index", "--cached", "--quiet", "HEAD"]).await?.is_none())
    }

    pub(super) async fn commit_staged(&self, message: &str) -> Result<()> {
        self.git.record(args!["commit", "--quiet", "--cleanup=whitespace", "--message", message]).await
    }

    /// Lets half-done work leave a worktree though the user's hooks refuse it. They still see it before it lands.
    pub(super) async fn commit_unfinished(&self, message: &str) -> Result<()> {
        let message = format!("{message}\n{UNFINISHED}");
        let unhooked =
            args!["-c", "core.hooksPath=/dev/null", "commit", "--quiet", "--no-gpg-sign", "--message", message];
        self.git.record(unhooked).await
    }

    pub(super) async fn is_unfinished(&self, commit: &CommitId) -> Result<bool> {
        Ok(line(&self.checkout.run(args!["cat-file", "commit", commit.as_str()]).await?)
            .ends_with(&format!("\n{UNFINISHED}")))
    }

    /// Turns the commit of unfinished work back into changes, and into an open merge if it ended one.
    pub(super) async fn undo_unfinished(&self) -> Result<()> {
        let other = self.git.resolve("HEAD^2").await?;
        self.git.write(args!["reset", "--quiet", "--soft", "HEAD^"]).await?;
        let file = self.git.own_file("MERGE_HEAD").await?;
        other.map_or(Ok(()), |other| fs::write(&file, format!("{other}\n")).map_err(at(&file)))
    }

    /// Those of `files` that still have conflict markers: in `commit`, or else in the worktree.
    pub(super) async fn marked(&self, files: &[String], commit: Option<&CommitId>) -> Result<Vec<String>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let mut search = args!["--literal-pathspecs", "grep", "--no-color", "-lzE", "-e", "^(<{7}|>{7})( |$)"];
        search.extend(
            commit.map(CommitId::as_str).into_iter().chain(["--"]).chain(files.iter().map(|it| &**it)).map(Into::into),
        );
        let found = if commit.is_some() { &self.checkout } else { &self.git }.ask(search).await?.unwrap_or_default();
        let prefix = commit.map(|commit| format!("{commit}:")).unwrap_or_default();
        let mut names: Vec<_> = entries(&found).map(|name| name.to_string_lossy().replacen(&prefix, "", 1)).collect();
        names.dedup();
        Ok(names)
    }
}

/// The format is that of `git status --porcelain=v2 --no-renames`.
fn parse(entry: &[u8]) -> Option<Entry> {
    let fields_before_path = match entry.first()? {
        b'?' => 1,
        b'1' => 8,
        b'u' => 10,
        _ => return None,
    };
    let fields: Vec<_> = entry.splitn(fields_before_path + 1, |&byte| byte == b' ').collect();
    let (is_untracked, path) = (fields_before_path == 1, OsStr::from_bytes(fields.get(fields_before_path)?).into());
    Some(Entry {
        path,
        is_untracked,
        is_new: is_untracked || (entry[0] == b'1' && fields[1].contains(&b'A')),
        is_edited: is_untracked || !fields[1].ends_with(b"."),
        is_deleted: !is_untracked && fields[1].contains(&b'D'),
        is_dirty_submodule: !is_untracked && matches!(fields[2], [b'S', _, b'M', _] | [b'S', _, _, b'U']),
    })
}
