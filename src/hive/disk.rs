//! Whether a disk has room.

use std::{io, path::Path};

use rustix::fs::statvfs;

/// With fewer inodes than this, a disk is full however many bytes it has.
const LEAST_INODES: u64 = 256;

/// On the disk that holds the folder.
pub fn free_mib(folder: &Path) -> io::Result<u64> {
    Ok(statvfs(folder).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) >> 20)?)
}

/// Why new work waits, if the folder's disk is to have that much free. One that cannot be asked lacks nothing.
pub fn lack(folder: &Path, mib: u64) -> Option<String> {
    let has = if free_mib(folder).ok()? < mib {
        format!("less than {mib} MiB free (min_free_mib)")
    } else {
        // A file system with no table of inodes reports none free, of next to none.
        statvfs(folder).ok().filter(|disk| disk.f_files > LEAST_INODES && disk.f_favail < LEAST_INODES)?;
        format!("room for fewer than {LEAST_INODES} more files (`df -i` shows its inodes)")
    };
    Some(format!("{} has {has}, so new work waits", folder.display()))
}
