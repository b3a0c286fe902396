//! A tmpfs under the hive, the worktrees and the project.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
};

use super::{Office, stdout_of};

pub struct SmallDisk<'a>(&'a Office, PathBuf);

impl<'a> SmallDisk<'a> {
    pub fn mount(office: &'a Office, mib: usize) -> Self {
        let root = office.project.parent().unwrap().to_owned();
        let mut mount = office.program("mount");
        let mounted = mount.args(["-t", "tmpfs", "-o", &format!("size={mib}m"), "tmpfs"]).arg(&root).output().unwrap();
        assert!(mounted.status.success(), "it needs root, or the namespace that scripts/test makes: {mounted:?}");
        fs::create_dir(&office.project).unwrap();
        Self(office, root)
    }

    pub fn limit_inodes(&self, most: usize) {
        let options = format!("remount,nr_inodes={most}");
        stdout_of(&self.0.program("mount").args(["-o", &options]).arg(&self.1).output().unwrap());
    }

    /// Returns the file that fills it.
    pub fn fill(&self) -> PathBuf {
        let path = self.1.join("filler");
        let mut file = fs::File::create(&path).unwrap();
        let error = std::io::copy(&mut std::io::repeat(0), &mut file).unwrap_err();
        assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
        path
    }
}

impl Drop for SmallDisk<'_> {
    fn drop(&mut self) {
        let _ = self.0.command(&["stop", "--now"]).output();
        if thread::panicking() {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("soak");
            let _ = fs::remove_dir_all(&kept);
            let _ = self.0.program("cp").arg("-a").arg(&self.1).arg(&kept).output();
            eprintln!("The hive and the project are kept in {}", kept.display());
        }
        stdout_of(&self.0.program("umount").current_dir("/").arg("--lazy").arg(&self.1).output().unwrap());
    }
}
