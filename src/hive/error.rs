//! The ways in which a change to the hive fails, by their remedies.

use std::{
    io,
    path::{Path, PathBuf},
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request or a file's content is wrong. Trying again will not help, so whoever wrote it is told.
    #[error("{0}")]
    Refused(String),
    /// A file that the change must rewrite does not parse. The work is kept until the human has mended it.
    #[error("{0}; mend that file, since the office will not write over it")]
    Broken(String),
    /// The disk failed. The work is kept and tried again.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<String> for Error {
    fn from(reason: String) -> Self {
        Self::Refused(reason)
    }
}

impl From<&str> for Error {
    fn from(reason: &str) -> Self {
        Self::Refused(reason.to_owned())
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}

impl Error {
    pub fn is_for_want_of_room(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if is_for_want_of_room(cause))
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }
}

pub fn is_for_want_of_room(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

pub trait At<T> {
    /// Names the file that an I/O error is about.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause: cause.into() })
    }
}
