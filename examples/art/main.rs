//! Rebuilds the PNGs under `assets/sprites` from the text grids in `assets/sprites/src`.
//!
//! Run it with `cargo run --example art`. `docs/art.md` describes the sources.

mod cast;
mod grid;
mod paint;
mod sheets;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::RgbaImage;

fn sprites_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/sprites")
}

/// Compares pixels and not bytes, which change with the version of the encoder.
fn is_current(path: &Path, picture: &RgbaImage) -> bool {
    image::open(path).is_ok_and(|saved| saved.to_rgba8() == *picture)
}

fn main() -> Result<()> {
    let dir = sprites_dir();
    let pictures = sheets::build(&dir.join("src"))?;
    fs::create_dir_all(dir.join("props"))?;
    let mut written = 0;
    for (name, picture) in &pictures {
        let path = dir.join(name);
        if !is_current(&path, picture) {
            picture.save(&path).with_context(|| format!("cannot write {}", path.display()))?;
            written += 1;
        }
    }
    println!("{} pictures, {written} rewritten", pictures.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pngs_agree_with_their_sources() -> Result<()> {
        let dir = sprites_dir();
        let pictures = sheets::build(&dir.join("src"))?;
        for (name, picture) in &pictures {
            assert!(
                is_current(&dir.join(name), picture),
                "{} is missing or stale: run `cargo run --example art`",
                name.display()
            );
        }
        for path in sheets::files_under(&dir, "png")? {
            assert!(pictures.contains_key(path.strip_prefix(&dir)?), "{} has no source: delete it", path.display());
        }
        Ok(())
    }
}
