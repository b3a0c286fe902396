//! Whether a disk has room.

use std::{fmt, io, path::Path};

/// With fewer inodes than this, a disk is full however many bytes it has.
const LEAST_INODES: u64 = 256;

#[derive(Clone, Copy)]
pub struct Room {
    pub mib: u64,
    /// Absent where the file system has no table of them, and so reports none or one.
    inodes: Option<u64>,
}

pub enum Lack {
    Mib(u64),
    Inodes,
}

/// On the disk that holds the folder.
pub fn room(folder: &Path) -> io::Result<Room> {
    let disk = rustix::fs::statvfs(folder)?;
    let inodes = (disk.f_files > LEAST_INODES).then_some(disk.f_favail);
    Ok(Room { mib: disk.f_bavail.saturating_mul(disk.f_frsize) >> 20, inodes })
}

/// A disk that cannot be asked lacks nothing.
pub fn lack(folder: &Path, mib: u64) -> Option<Lack> {
    room(folder).ok()?.lack(mib)
}

impl Room {
    pub fn lack(self, mib: u64) -> Option<Lack> {
        match self.inodes {
            _ if self.mib < mib => Some(Lack::Mib(mib)),
            Some(..LEAST_INODES) => Some(Lack::Inodes),
            _ => None,
        }
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Mib(mib) => write!(f, "less than {mib} MiB free (min_free_mib)"),
            Self::Inodes => write!(f, "room for fewer than {LEAST_INODES} more files (`df -i` shows its inodes)"),
        }
    }
}
