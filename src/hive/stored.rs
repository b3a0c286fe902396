//! A file that both the office and the human write. It keeps the last value that parsed.

use std::{io::ErrorKind, path::PathBuf};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    error::{Error, Result},
    files::{check_size, decode, read, replace, to_json},
};

pub struct Stored<T> {
    path: PathBuf,
    value: T,
    /// Of the bytes last read or written, to tell the office's own writes from edits.
    hash: Option<u64>,
    problem: Option<String>,
}

impl<T: Default> Stored<T> {
    pub fn unread(path: PathBuf) -> Self {
        Self { path, value: T::default(), hash: None, problem: None }
    }

    pub fn open(path: PathBuf, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Self> {
        let mut stored = Self::unread(path);
        stored.refresh(parse);
        stored.problem.take().map_or(Ok(stored), |problem| Err(problem.into()))
    }
}

impl<T> Stored<T> {
    pub fn value(&self) -> &T {
        &self.value
    }

    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// Reads the file again, and tells whether that gave a new value.
    pub fn refresh(&mut self, parse: impl FnOnce(&str) -> Result<T, String>) -> bool {
        let parsed = match read(&self.path) {
            // What was wrong may have been outside the file, as an assignee is who has since been hired.
            Ok(bytes) if self.hash.replace(xxh3_64(&bytes)) == self.hash && self.problem.is_none() => return false,
            Ok(bytes) => decode(&bytes).and_then(|text| parse(&text)),
            Err(error) => {
                self.hash = None;
                // Editors save by removing the file first. If it stays away, the next save brings it back.
                if error.kind() == ErrorKind::NotFound {
                    self.problem = None;
                    return false;
                }
                Err(error.to_string())
            }
        };
        self.problem = parsed.map(|value| self.value = value).err().map(|it| format!("{}: {it}", self.path.display()));
        self.problem.is_none()
    }

    pub fn writable(&self) -> Result<()> {
        self.problem.clone().map_or(Ok(()), |problem| Err(Error::Broken(problem)))
    }

    pub fn save(&mut self, value: T) -> Result<()>
    where
        T: Serialize,
    {
        self.writable()?;
        let bytes = to_json(&value);
        check_size(bytes.len() as u64).map_err(|cause| format!("{} would grow: {cause}", self.path.display()))?;
        replace(&self.path, &bytes)?;
        (self.value, self.hash) = (value, Some(xxh3_64(&bytes)));
        Ok(())
    }
}
