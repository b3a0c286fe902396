//! Turns sprites into pixels.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use image::{Rgba, RgbaImage, imageops};

use crate::grid::{Layer, Sprite};

/// Far deeper than any picture needs, so reaching it means that a sprite stamps itself.
const MAX_DEPTH: u32 = 16;

/// The colour of each character of a grid.
pub type Palette = HashMap<char, Rgba<u8>>;

/// What a sprite is painted with.
#[derive(Clone)]
pub struct Style {
    pub palette: Palette,
    /// The text for each placeholder in the name of a stamp.
    pub shapes: BTreeMap<String, String>,
}

impl Style {
    /// Reads lines of `CHARACTER RRGGBB[AA] name`.
    pub fn from_palette(text: &str) -> Result<Self> {
        let mut palette = Palette::new();
        for line in text.lines().map(str::trim) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (key, colour) =
                parse_colour(line).with_context(|| format!("expected `CHARACTER RRGGBB name`, found `{line}`"))?;
            ensure!(palette.insert(key, colour).is_none(), "`{key}` has two colours");
        }
        Ok(Self { palette, shapes: BTreeMap::new() })
    }

    /// Gives each first character the colour of the second, all at once, so that a ramp can
    /// shift along itself.
    pub fn swapped(&self, swaps: impl IntoIterator<Item = (char, char)>) -> Result<Self> {
        let mut style = self.clone();
        for (from, to) in swaps {
            style.palette.insert(from, self.colour(to)?);
        }
        Ok(style)
    }

    fn colour(&self, key: char) -> Result<Rgba<u8>> {
        let colour = self.palette.get(&key).copied();
        colour.with_context(|| format!("`{key}` is not in the palette"))
    }

    fn fill_in(&self, name: &str) -> String {
        self.shapes.iter().fold(name.to_owned(), |name, (layer, shape)| name.replace(&format!("{{{layer}}}"), shape))
    }
}

fn parse_colour(line: &str) -> Option<(char, Rgba<u8>)> {
    let mut words = line.split_whitespace();
    let key = words.next()?.parse().ok()?;
    let hex = words.next()?;
    let value = u32::from_str_radix(hex, 16).ok()?;
    let rgba = match hex.len() {
        6 => value << 8 | 0xff,
        8 => value,
        _ => return None,
    };
    Some((key, Rgba(rgba.to_be_bytes())))
}

/// Every sprite, by name.
#[derive(Default)]
pub struct Library(HashMap<String, Sprite>);

impl Library {
    pub fn add(&mut self, sprite: Sprite) -> Result<()> {
        ensure!(!self.0.contains_key(&sprite.name), "two sprites are named {}", sprite.name);
        self.0.insert(sprite.name.clone(), sprite);
        Ok(())
    }

    pub fn paint(&self, name: &str, style: &Style) -> Result<RgbaImage> {
        self.paint_nested(name, style, 0)
    }

    fn paint_nested(&self, name: &str, style: &Style, depth: u32) -> Result<RgbaImage> {
        ensure!(depth < MAX_DEPTH, "{name} stamps itself");
        let sprite = self.0.get(name).with_context(|| format!("no sprite is named {name}"))?;
        let mut canvas = RgbaImage::new(sprite.width, sprite.height);
        for layer in &sprite.layers {
            self.paint_layer(&mut canvas, layer, style, depth).with_context(|| format!("in {name}"))?;
        }
        Ok(canvas)
    }

    fn paint_layer(&self, canvas: &mut RgbaImage, layer: &Layer, style: &Style, depth: u32) -> Result<()> {
        match layer {
            Layer::Rows(rows) => {
                let keys = rows.iter().flat_map(|row| row.chars());
                for (pixel, key) in canvas.pixels_mut().zip(keys) {
                    *pixel = over(style.colour(key)?, *pixel);
                }
            }
            Layer::Stamp(stamp) => {
                let style = style.swapped(stamp.swaps.iter().copied())?;
                let mut part = self.paint_nested(&style.fill_in(&stamp.sprite), &style, depth + 1)?;
                if stamp.mirror {
                    imageops::flip_horizontal_in_place(&mut part);
                }
                draw(canvas, &part, stamp.x, stamp.y);
            }
        }
        Ok(())
    }
}

/// Draws `part` over `canvas`, clipped to it.
pub fn draw(canvas: &mut RgbaImage, part: &RgbaImage, left: i64, top: i64) {
    for (x, y, colour) in part.enumerate_pixels() {
        let x = u32::try_from(left + i64::from(x));
        let y = u32::try_from(top + i64::from(y));
        if let (Ok(x), Ok(y)) = (x, y)
            && let Some(pixel) = canvas.get_pixel_mut_checked(x, y)
        {
            *pixel = over(*colour, *pixel);
        }
    }
}

/// Blends in whole numbers: the `image` crate's float blend can leave an opaque pixel at 254.
fn over(front: Rgba<u8>, back: Rgba<u8>) -> Rgba<u8> {
    let front_weight = u32::from(front[3]) * 255;
    let back_weight = u32::from(back[3]) * u32::from(255 - front[3]);
    let total = front_weight + back_weight;
    if total == 0 {
        return Rgba([0; 4]);
    }
    let mix = |channel: usize| {
        let sum = u32::from(front[channel]) * front_weight + u32::from(back[channel]) * back_weight;
        (sum / total) as u8
    };
    Rgba([mix(0), mix(1), mix(2), (total / 255) as u8])
}
