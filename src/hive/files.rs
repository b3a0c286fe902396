//! Reading what people and agents wrote, and writing so that a crash leaves the old file or the new one.

use std::{
    fs::{self, File},
    io::{ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use rustix::fs::{Mode, OFlags};
use serde::Serialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::error::{At, Error, Result};
use crate::model::{Extra, text};

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err("it is not UTF-8 text".to_owned()),
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    decode(&fs::read(path).at(path)?).map_err(|cause| format!("{}: {cause}", path.display()).into())
}

/// Reads a file that an agent controls. A link is not followed, and a pipe or device is not opened.
pub fn read_plain(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let check = |meta: fs::Metadata| match meta.len() {
        _ if !meta.is_file() => {
            Err(Error::from("it is a link, a folder or a special file, and only plain files are read"))
        }
        size if size > limit => Err(format!("it has {size} bytes, and the limit is {} MiB", limit >> 20).into()),
        size => Ok(size),
    };
    check(fs::symlink_metadata(path).at(path)?)?;
    // The flags and the second check cover a swap since the first.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).at(path)?);
    let mut bytes = Vec::with_capacity(check(file.metadata().at(path)?)? as usize);
    file.take(limit).read_to_end(&mut bytes).at(path)?;
    Ok(bytes)
}

pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).expect("stored types have string keys and UTF-8 paths");
    bytes.push(b'\n');
    bytes
}

/// Renames, making the new parent folder if need be.
pub fn move_to(from: &Path, to: &Path) -> Result<()> {
    match (fs::rename(from, to), to.parent()) {
        (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound && from.symlink_metadata().is_ok() => {
            fs::create_dir_all(parent).and_then(|()| fs::rename(from, to)).at(to)
        }
        (result, _) => result.at(from),
    }
}

/// Replaces a file whole, and returns once the new content is on the disk.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let temporary = path.with_added_extension("tmp");
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::create(&temporary)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        fs::rename(&temporary, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&temporary))).at(path)
}

/// The names in a folder. One that is missing has none.
pub fn names_in(dir: &Path) -> Result<Vec<String>> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => {
            entries.at(dir)?.map(|entry| Ok(entry.at(dir)?.file_name().to_string_lossy().into_owned())).collect()
        }
    }
}

/// Gives each key the first spelling of its entry in `known`, whatever its case and punctuation. An entry may list
/// other names after a space. Null stands for a key that is left out.
pub fn spell_keys(object: Extra, known: &[&str]) -> Result<Extra, String> {
    let letters = |key: &str| key.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let mut spelt = Extra::new();
    for (key, value) in object {
        let wanted = letters(&key);
        let is_named = |name: &str| name.bytes().filter(|&byte| byte != b'_').eq(wanted.bytes());
        let entry = known.iter().find(|entry| entry.split(' ').any(is_named));
        let key = match entry.and_then(|entry| entry.split(' ').next()) {
            Some(_) if value.is_null() => continue,
            Some(name) => name.to_owned(),
            None => key,
        };
        if spelt.insert(key.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
            return Err(format!("\"{}\" is given twice, under two spellings", text::line(&key, 40)));
        }
    }
    Ok(spelt)
}

/// The object that `value` must be, with its keys spelt as `known`.
pub fn object(value: Value, known: &[&str]) -> Result<Extra, String> {
    match value {
        Value::Object(object) => spell_keys(object, known),
        other => Err(format!("expected an object {{…}}, found {}", text::line(&other.to_string(), 40))),
    }
}

/// A file that both the office and the human write. It keeps the last value that parsed.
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
        let parsed = match fs::read(&self.path) {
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
        replace(&self.path, &bytes)?;
        (self.value, self.hash) = (value, Some(xxh3_64(&bytes)));
        Ok(())
    }
}
