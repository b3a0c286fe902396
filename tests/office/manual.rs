//! The manual keeps up with the program.

use std::{fs, path::Path};

use regex::Regex;

use crate::support::Office;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (link, heading) = (Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap(), Regex::new(r"(?m)^#+ (.*)").unwrap());
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name)));
    for path in pages.filter(|path| path.extension().is_some_and(|it| it == "md")) {
        for found in link.captures_iter(&fs::read_to_string(&path).unwrap()) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has_heading = |anchor: regex::Match| {
                let slug = |title: &str| title.to_lowercase().replace(' ', "-").replace([',', '`'], "");
                heading.captures_iter(&fs::read_to_string(&target).unwrap()).any(|it| slug(&it[1]) == anchor.as_str())
            };
            assert!(target.exists() && found.get(2).is_none_or(has_heading), "{} has {}", path.display(), &found[0]);
        }
    }
}

#[test]
fn every_subcommand_and_setting_is_listed() {
    let (office, commands) = (Office::started(), page("docs/commands.md"));
    let help = office.ok(&["--help"]);
    let names: Vec<_> =
        Regex::new(r"(?m)^  ([a-z-]+) ").unwrap().captures_iter(&help).map(|it| it[1].to_owned()).collect();
    assert!(names.len() > 40, "{help}");
    for name in names.iter().filter(|name| *name != "help") {
        assert!([' ', '`'].iter().any(|end| commands.contains(&format!("`{name}{end}"))), "{name} is not listed");
    }
    let settings = page("docs/settings.md") + &page("docs/control.md");
    for setting in office.list(&["set"]) {
        assert!(settings.contains(&format!("`{}", setting["key"].as_str().unwrap())), "{setting} is not listed");
    }
}

/// `cargo install --git URL` searches every folder that is not hidden, and refuses to choose among packages.
#[test]
fn an_install_from_git_finds_one_package() {
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !(entry.file_name() == "target" || entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    let entries = walkdir::WalkDir::new(ROOT).into_iter().filter_entry(is_searched).map(Result::unwrap);
    let manifests: Vec<_> = entries.filter(|it| it.file_name() == "Cargo.toml").map(|it| it.into_path()).collect();
    assert_eq!(manifests, [Path::new(ROOT).join("Cargo.toml")]);
}
