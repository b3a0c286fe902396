//! The source keeps to the map in `docs/architecture.md`.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each folder of `src` with those that it may use, from the top of the table down.
fn layers() -> Vec<(String, Vec<String>)> {
    let map = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `src/(\w+)/` \|.*\|([^|]*)\|$").unwrap();
    let names = |list: &str| list.split([',', ' ']).filter(|it| !it.is_empty()).map(str::to_owned).collect();
    row.captures_iter(&map).map(|row| (row[1].to_owned(), names(&row[2]))).collect()
}

/// Each file's path under `src`, and its code without comments.
fn sources(layer: &str) -> Vec<(String, String)> {
    let (src, comment) = (Path::new(ROOT).join("src"), Regex::new(r"(?m)^\s*//.*").unwrap());
    let paths = walkdir::WalkDir::new(src.join(layer)).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let code = comment.replace_all(&fs::read_to_string(&path).unwrap(), "").into_owned();
        (path.strip_prefix(&src).unwrap().display().to_string(), code)
    };
    paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(read).collect()
}

/// The first name of each path from `crate`, also within braces.
fn used_by(code: &str) -> BTreeSet<&str> {
    let (token, mut used) = (Regex::new(r"\w+|[{},]").unwrap(), BTreeSet::new());
    for path in code.split("crate::").skip(1) {
        let (mut depth, mut is_first) = (0, true);
        for token in token.find_iter(path).map(|it| it.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => is_first = depth == 1,
                name => used.extend(std::mem::take(&mut is_first).then_some(name)),
            }
            if depth == 0 {
                break;
            }
        }
    }
    used
}

#[test]
fn each_layer_uses_only_those_that_the_map_allows() {
    let sample = "use crate::{a::{b, c}, d}; crate::e::f(g, h)";
    assert_eq!(Vec::from_iter(used_by(sample)), ["a", "d", "e"]);
    let layers = layers();
    let folders = fs::read_dir(Path::new(ROOT).join("src")).unwrap().flatten().filter(|it| it.path().is_dir());
    let folders: BTreeSet<_> = folders.map(|it| it.file_name().into_string().unwrap()).collect();
    assert_eq!(folders, layers.iter().map(|(name, _)| name.clone()).collect());
    for (index, (layer, allowed)) in layers.iter().enumerate() {
        assert!(
            allowed.iter().all(|it| layers[..index].iter().any(|(above, _)| above == it)),
            "{layer} may be in a cycle"
        );
        for (path, code) in sources(layer) {
            let is_allowed = |used: &&str| used == layer || allowed.iter().any(|it| it == used);
            assert_eq!(used_by(&code).into_iter().find(|used| !is_allowed(used)), None, "in {path}");
            let depth = path.matches('/').count() + usize::from(!path.ends_with("mod.rs"));
            assert!(!code.contains(&"super::".repeat(depth)), "{path} reaches the crate's root by `super`");
        }
    }
}

#[test]
fn the_core_has_no_io_or_clock_and_the_engine_no_window() {
    let rules = [
        ("model guard", r"\bfs::|\benv::|\bprocess::|\bthread::|::now\(\)|\btokio\b"),
        ("model guard hive agents recall net runtime cli", r"\bbevy|\begui\b"),
        ("cli", r"\be?println!"),
    ];
    for (layers, banned) in rules.map(|(layers, banned)| (layers, Regex::new(banned).unwrap())) {
        for (path, code) in layers.split(' ').flat_map(sources).filter(|(path, _)| !path.ends_with("tests.rs")) {
            let found = banned.find(code.split("#[cfg(test)]\nmod tests {").next().unwrap()).map(|it| it.as_str());
            // The one prints for all the others, and the other is an agent with a terminal of its own.
            assert!(
                found.is_none() || ["cli/output.rs", "cli/demo/actor.rs"].contains(&&*path),
                "{path} has {found:?}"
            );
        }
    }
}
