//! A file that the user asked for. It appears whole or not at all, and replaces another only when told to.

use std::{
    fs::Permissions,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

pub struct Outfile {
    pub draft: NamedTempFile,
    path: PathBuf,
    replaces: bool,
}

impl Outfile {
    pub fn create(path: &Path, replaces: bool) -> Result<Self, String> {
        if !replaces && path.symlink_metadata().is_ok() {
            return Err(format!("{} exists; choose another name, or add --force", path.display()));
        }
        let folder = std::path::absolute(path).map_err(|error| error.to_string())?.with_file_name("");
        let draft = tempfile::Builder::new()
            .prefix(".hivefloor-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&folder);
        let draft =
            draft.map_err(|error| format!("nothing can be written in {}: {}", folder.display(), error.kind()))?;
        Ok(Self { draft, path: path.to_owned(), replaces })
    }

    pub fn keep(self) -> Result<(), String> {
        let kept =
            if self.replaces { self.draft.persist(&self.path) } else { self.draft.persist_noclobber(&self.path) };
        kept.map(drop).map_err(|failure| format!("{}: {}", self.path.display(), failure.error))
    }
}
