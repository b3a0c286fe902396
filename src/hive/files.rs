//! Reading what people and agents wrote, and writing so that a crash leaves the old file or the new one.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::Path,
};

use rustix::fs::{Mode, OFlags};
use serde::Serialize;

use super::error::{At, Error, Result};

/// Of any file that is read whole.
pub const MAX_BYTES: u64 = 64 << 20;

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err("it is not UTF-8 text".to_owned()),
    }
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    let refusal =
        || io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {} MiB", MAX_BYTES >> 20));
    if bytes > MAX_BYTES { Err(refusal()) } else { Ok(()) }
}

/// Reads a file of the human's, which may be a link.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    check_size(fs::metadata(path)?.len()).and_then(|()| fs::read(path))
}

pub fn read_text(path: &Path) -> Result<String> {
    decode(&read(path).at(path)?).map_err(|cause| format!("{}: {cause}", path.display()).into())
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
