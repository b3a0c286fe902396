//! Decides which sprites go into which PNG, and where.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::{RgbaImage, imageops};

use crate::paint::{self, Library, Style};
use crate::{cast, grid};

const TILE: u32 = 16;
/// `tiles.tsx` counts on this width.
const TILE_COLUMNS: usize = 16;

/// Every picture, by its path under `assets/sprites`.
pub fn build(src: &Path) -> Result<BTreeMap<PathBuf, RgbaImage>> {
    let plain = read(&src.join("palette.txt"), Style::from_palette)?;
    let looks = read(&src.join("looks.toml"), |text| cast::styles(text, &plain))?;

    let mut library = Library::default();
    let mut origins = Vec::new();
    for path in files_under(src, "grid")? {
        for sprite in read(&path, grid::parse)? {
            origins.push((path.clone(), sprite.name.clone()));
            library.add(sprite)?;
        }
    }
    let names_in = |place: &str| -> Vec<&str> {
        let place = src.join(place);
        let found = origins.iter().filter(|(path, _)| path.starts_with(&place));
        found.map(|(_, name)| name.as_str()).collect()
    };

    let mut pictures = BTreeMap::new();
    let plain_only = std::slice::from_ref(&plain);
    let (poses, icons) = (names_in("poses.grid"), names_in("icons.grid"));
    for (file, names, styles, columns, height) in [
        ("tiles.png", &names_in("tiles.grid"), plain_only, TILE_COLUMNS, TILE),
        ("icons.png", &icons, plain_only, icons.len(), TILE),
        ("cast.png", &poses, &looks, poses.len(), 2 * TILE),
        ("portraits.png", &vec!["portrait"], &looks, looks.len(), TILE),
    ] {
        let picture = sheet(&library, names, styles, columns, height).context(file)?;
        pictures.insert(file.into(), picture);
    }
    // For the window and the desktop's menu, which would blur it if they enlarged it themselves.
    let logo = imageops::resize(&library.paint("logo", &plain)?, 128, 128, imageops::FilterType::Nearest);
    pictures.insert("logo.png".into(), logo);
    for name in names_in("props") {
        let picture = library.paint(name, &plain)?;
        ensure!(picture.width() % TILE == 0, "the prop {name} is not a whole number of tiles wide");
        pictures.insert(format!("props/{name}.png").into(), picture);
    }
    Ok(pictures)
}

/// Lays out every named sprite in the first style, then in the next, in reading order.
fn sheet(library: &Library, names: &[&str], styles: &[Style], columns: usize, height: u32) -> Result<RgbaImage> {
    let cells = u32::try_from(names.len() * styles.len())?;
    let columns = u32::try_from(columns)?;
    ensure!(cells > 0, "the sheet is empty");
    let mut canvas = RgbaImage::new(columns * TILE, cells.div_ceil(columns) * height);
    let order = styles.iter().flat_map(|style| names.iter().map(move |name| (name, style)));
    for (index, (name, style)) in (0..cells).zip(order) {
        let cell = library.paint(name, style)?;
        ensure!(cell.dimensions() == (TILE, height), "{name} is not {TILE}x{height}");
        let (x, y) = (index % columns * TILE, index / columns * height);
        paint::draw(&mut canvas, &cell, x.into(), y.into());
    }
    Ok(canvas)
}

fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let text = fs::read_to_string(path).map_err(anyhow::Error::from);
    text.and_then(|text| parse(&text)).with_context(|| path.display().to_string())
}

/// The files with this extension at any depth, sorted so that every machine builds the same.
pub fn files_under(dir: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| dir.display().to_string())? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_under(&path, extension)?);
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
