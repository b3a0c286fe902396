//! Finds the project's own sprites in a picture of the floor.

use image::{GenericImageView, RgbaImage};

pub const SIZE: (usize, usize) = (1280, 720);
/// Screen pixels to an art pixel, at that size.
pub const ZOOM: usize = 2;

/// Red, green and blue, row by row.
pub struct Picture(pub Vec<u8>);

/// The opaque pixels of a picture, or of a part of it.
pub type Sprite = Vec<(usize, usize, [u8; 3])>;

pub fn sprite(file: &str, part: Option<[u32; 4]>) -> Sprite {
    let sheet: RgbaImage = image::open(format!("{}/assets/sprites/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap().into();
    let [x, y, width, height] = part.unwrap_or([0, 0, sheet.width(), sheet.height()]);
    let view = sheet.view(x, y, width, height);
    view.pixels()
        .filter(|(.., it)| it[3] == 255)
        .map(|(x, y, it)| (x as usize, y as usize, [it[0], it[1], it[2]]))
        .collect()
}

impl Picture {
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        *self.0[(y * SIZE.0 + x) * 3..].first_chunk().unwrap()
    }

    /// The middle of the first level line of that colour and of this length or more, under the bar and in those columns.
    pub fn line(&self, colour: [u8; 3], length: usize, columns: std::ops::Range<usize>) -> Option<(usize, usize)> {
        let starts = (48..690).flat_map(|y| (columns.start..columns.end - length).map(move |x| (x, y)));
        starts
            .into_iter()
            .find(|&(x, y)| (x..x + length).all(|x| self.at(x, y) == colour))
            .map(|(x, y)| (x + length / 2, y))
    }

    /// Where on the floor every pixel of the sprite shows.
    pub fn find(&self, sprite: &Sprite) -> Option<(usize, usize)> {
        let shows = |&(left, top): &(usize, usize)| {
            sprite
                .iter()
                .all(|&(x, y, colour)| top + y * ZOOM < SIZE.1 && self.at(left + x * ZOOM, top + y * ZOOM) == colour)
        };
        (0..SIZE.1)
            .step_by(ZOOM)
            .flat_map(|top| (0..SIZE.0 - 64).step_by(ZOOM).map(move |left| (left, top)))
            .find(shows)
    }
}

pub fn icon(cell: u32) -> Sprite {
    sprite("icons.png", Some([cell * 16, 0, 16, 16]))
}
