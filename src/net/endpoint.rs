//! What makes one process *the* office of a hive: its lock and its socket.

use std::{
    fs::{self, File, Permissions, TryLockError},
    io::{self, ErrorKind, Write},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, symlink},
        net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::hive::Layout;

const RELAY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/relay"));
/// A socket's path is limited to about 100 bytes, which rules out both the hive's folder and `TMPDIR`.
const SOCKET_HOME: &str = "/tmp";
const SOCKET_PREFIX: &str = "hivefloor-";

pub struct Endpoint {
    layout: Layout,
    socket_dir: TempDir,
    /// Last, so that it is released after the socket is gone.
    _lock: File,
}

/// Takes the hive's lock, unless an office has it. The system releases it however its holder ends.
pub fn lock(layout: &Layout) -> io::Result<Option<File>> {
    let file = File::options().create(true).append(true).open(lock_file(layout))?;
    match file.try_lock() {
        Ok(()) => file.set_len(0).map(|()| Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// The process id of the office that holds the lock, if one does. It is zero until that office has its socket.
pub fn holder(layout: &Layout) -> Option<u32> {
    matches!(lock(layout), Ok(None))
        .then(|| fs::read_to_string(lock_file(layout)).ok().and_then(|it| it.parse().ok()).unwrap_or(0))
}

fn lock_file(layout: &Layout) -> PathBuf {
    layout.local().join("office.lock")
}

pub fn connect(layout: &Layout) -> io::Result<UnixStream> {
    UnixStream::connect(own_socket(layout)?)
}

/// After a reboot another user could have made the folder that the link still names.
fn own_socket(layout: &Layout) -> io::Result<PathBuf> {
    let socket = fs::read_link(pointer(layout))?;
    let dir =
        socket.parent().filter(|dir| dir.file_name().is_some_and(|it| it.to_string_lossy().starts_with(SOCKET_PREFIX)));
    let meta = fs::symlink_metadata(dir.ok_or(ErrorKind::NotFound)?)?;
    let is_own = meta.is_dir() && meta.uid() == rustix::process::geteuid().as_raw();
    if is_own { Ok(socket) } else { Err(ErrorKind::PermissionDenied.into()) }
}

fn pointer(layout: &Layout) -> PathBuf {
    layout.local().join("office.sock")
}

impl Endpoint {
    /// Clients that connect from now on wait until the office accepts them.
    pub fn bind(layout: &Layout, lock: File) -> io::Result<(Self, UnixListener)> {
        if let Some(left_by_a_crash) = own_socket(layout).ok().as_deref().and_then(Path::parent) {
            // A hive that was copied while its office ran points at that office's socket.
            if connect(layout).is_err() {
                fs::remove_dir_all(left_by_a_crash)?;
            }
        }
        write!(&lock, "{}", std::process::id())?;
        let private = Permissions::from_mode(0o700);
        let socket_dir = tempfile::Builder::new().prefix(SOCKET_PREFIX).permissions(private).tempdir_in(SOCKET_HOME)?;
        let endpoint = Self { layout: layout.clone(), socket_dir, _lock: lock };
        let listener = UnixListener::bind(endpoint.socket())?;
        fs::set_permissions(endpoint.socket(), Permissions::from_mode(0o600))?;
        let _ = fs::remove_file(pointer(layout));
        symlink(endpoint.socket(), pointer(layout))?;

        // A copy of its own means that rebuilding or upgrading the program cannot break a running office's hooks.
        if !fs::read(endpoint.relay()).is_ok_and(|bytes| bytes == RELAY) {
            let staged = endpoint.relay().with_extension("new");
            fs::write(&staged, RELAY)?;
            fs::set_permissions(&staged, Permissions::from_mode(0o700))?;
            fs::rename(staged, endpoint.relay())?;
        }
        Ok((endpoint, listener))
    }

    pub fn socket(&self) -> PathBuf {
        self.socket_dir.path().join("office.sock")
    }

    pub fn relay(&self) -> PathBuf {
        self.layout.local().join("relay")
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        let _ = fs::remove_file(pointer(&self.layout));
    }
}
