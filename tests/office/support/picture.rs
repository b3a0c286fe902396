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

    /// Whether a level line of that colour, of this length or more, lies on the floor's part of the screen.
    pub fn has_line(&self, colour: [u8; 3], length: usize) -> bool {
        let rows = self.0.as_chunks::<3>().0.chunks(SIZE.0).skip(48);
        rows.flat_map(|row| row[..660].chunk_by(PartialEq::eq)).any(|run| run[0] == colour && run.len() >= length)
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
