//! The scratch project that the demo's team works on.

use std::{fs, path::Path};

use anyhow::Result;

use super::script::UNITS;
use crate::hive::{self, Layout};

pub const README: &str = "# Pocket units\n\nUnit converters in plain shell, one file each in `units/`.\n\n";

const CHECK: &str = r#"#!/bin/sh
while read -r name factor; do
    for file in units/$name*.sh; do
        [ ! -e "$file" ] || [ "$(sh "$file" 1)" = "$factor" ] || { echo "$file: 1 must give $factor"; exit 1; }
    done
done < factors.txt
echo "Every converter is right."
"#;

pub fn create(project: &Path) -> Result<()> {
    let repository = git2::Repository::init(project)?;
    if repository.head().is_ok() {
        return Ok(());
    }
    let factors: String = UNITS.iter().map(|(name, factor)| format!("{name} {factor}\n")).collect();
    let readme = format!("{README}Newest: none yet\n");
    fs::create_dir_all(project.join("units"))?;
    let mut index = repository.index()?;
    for (name, content) in
        [("README.md", &*readme), ("check.sh", CHECK), ("factors.txt", &factors), ("units/.keep", "")]
    {
        fs::write(project.join(name), content)?;
        index.add_path(Path::new(name))?;
    }
    index.write()?;
    // A demo must not ask for the user's signing key, or run the user's hooks.
    let settings = [
        ("user.name", "Demo"),
        ("user.email", "demo@localhost"),
        ("commit.gpgSign", "false"),
        ("core.hooksPath", ".git/hooks"),
    ];
    settings.into_iter().try_for_each(|(key, value)| repository.config()?.set_str(key, value))?;
    let (author, tree) = (repository.signature()?, repository.find_tree(index.write_tree()?)?);
    repository.commit(Some("HEAD"), &author, &author, "Start Pocket units", &tree, &[])?;
    Ok(())
}

/// Names the project's check, asks for no more disk than its few files need, and keeps a shift from dragging.
pub fn configure(layout: &Layout) -> Result<()> {
    let settings = [
        ("check", "sh check.sh"),
        ("min_free_mib", "16"),
        ("beat_seconds", "15"),
        ("park_after_seconds", "120"),
        ("nudge_after_seconds", "40"),
    ];
    Ok(settings.into_iter().try_for_each(|(key, value)| hive::configure(layout, key, value))?)
}

pub fn converters(project: &Path) -> Result<Vec<String>> {
    let names =
        fs::read_dir(project.join("units"))?.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".sh")).collect();
    names.sort();
    Ok(names)
}
