//! What a new hive starts from.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use include_dir::{Dir, include_dir};

use super::{
    Layout,
    error::{At, Result},
    files, git,
    registry::Registry,
};
use crate::model::Party;

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/hive");

/// Writes the registry, which makes a folder a hive. A folder that holds anything else is left alone.
pub fn create(layout: &Layout, project: &Path, demo: bool) -> Result<()> {
    layout.create_local()?;
    if layout.exists() {
        return Ok(());
    }
    let root = layout.root();
    if !is_vacant(root)? {
        return Err(format!(
            "{} has files but no registry.json, so it is no hive. Name an empty or new folder; if it was a hive, \
             `git checkout registry.json` there brings the file back",
            root.display()
        )
        .into());
    }
    fs::create_dir_all(root).and_then(|()| fs::set_permissions(root, Permissions::from_mode(0o700))).at(root)?;
    files::replace(&layout.registry(), &files::to_json(&Registry::new(project, demo)))
}

/// Whether it holds nothing but what a file system, the Finder or a start that was cut short leaves.
pub fn is_vacant(root: &Path) -> Result<bool> {
    Ok(files::names_in(root)?.iter().all(|name| ["registry.json.tmp", "lost+found", ".DS_Store"].contains(&&**name)))
}

/// Adds what is missing. It runs at every start, so a first start that was cut short is finished by the next.
pub fn complete(layout: &Layout) -> Result<()> {
    let root = layout.root();
    // A role that the user deleted stays deleted.
    let roles = TEMPLATE.get_dir("roles").filter(|_| !layout.root().join(".git").exists());
    for file in TEMPLATE.files().chain(roles.into_iter().flat_map(Dir::files)) {
        // Under its real name this file would hide parts of the template from git and from cargo.
        let path = root.join(if file.path() == Path::new("gitignore") { Path::new(".gitignore") } else { file.path() });
        if !path.exists() {
            files::replace(&path, file.contents())?;
        }
    }
    for dir in [
        layout.roles(),
        layout.providers(),
        layout.maps(),
        layout.knowledge(),
        layout.spool(),
        layout.mailbox(&Party::Human).inbox(),
    ] {
        fs::create_dir_all(&dir).at(&dir)?;
    }
    git::init(root).map_err(|error| format!("{}: {}", root.display(), error.message()).into())
}
