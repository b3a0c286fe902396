//! Turns the picture into pixels without a GPU. At the art's own size the floor is a fifth of a 720p frame, so this is
//! several times faster than software Vulkan, and it gives the same bytes whatever the driver.

use std::sync::Arc;

use bevy::{prelude::*, sprite::Anchor};

use super::{
    Fold, LIGHT_DEPTH,
    art::{Art, BACKDROP},
    camera::View,
    light::{Light, TEXEL},
};
use crate::model::{FloorPlan, TILE};

#[derive(Clone, Default)]
pub struct Pixels {
    pub size: IVec2,
    /// Row by row.
    pub rgb: Vec<[u8; 3]>,
}

#[derive(Default)]
pub struct Raster {
    plan: Arc<FloorPlan>,
    /// The tiles alone.
    ground: Pixels,
}

/// A part of a sheet, and how it is drawn.
struct Stamp<'a> {
    sheet: &'a Image,
    part: IRect,
    size: IVec2,
    is_mirrored: bool,
    tint: [u8; 3],
}

impl Raster {
    pub fn paint(&mut self, world: &mut World, size: IVec2) -> Pixels {
        let mut sprites = world.query::<(&Sprite, &Anchor, &Transform, &Visibility)>();
        let (art, images, light) =
            (world.resource::<Art>(), world.resource::<Assets<Image>>(), world.resource::<Light>());
        let [atlas, tiles] = [&art.atlas, &art.tiles].map(|it| images.get(it).expect("the art is never unloaded"));
        if super::is_new_plan(&mut self.plan, world.resource::<Fold>()) {
            self.ground = ground(&self.plan, tiles);
        }
        let mut sprites: Vec<_> = sprites.iter(world).filter(|(.., seen)| **seen != Visibility::Hidden).collect();
        sprites.sort_by(|one, other| one.2.translation.z.total_cmp(&other.2.translation.z));
        let (lit, floating) = sprites.split_at(sprites.partition_point(|it| it.2.translation.z < LIGHT_DEPTH));

        let mut floor = self.ground.clone();
        let draw = |floor: &mut Pixels, sprites: &[(&Sprite, &Anchor, &Transform, &Visibility)]| {
            for (sprite, anchor, transform, _) in sprites {
                let part = sprite.rect.unwrap_or_default();
                let size = sprite.custom_size.unwrap_or(part.size());
                let corner = (transform.translation.xy() - anchor.as_vec() * size) * vec2(1.0, -1.0) - size / 2.0;
                let (part, size, tint) = (part.as_irect(), size.as_ivec2(), bytes(sprite.color));
                floor.stamp(
                    &Stamp { sheet: atlas, part, size, is_mirrored: sprite.flip_x, tint },
                    corner.round().as_ivec2(),
                );
            }
        };
        draw(&mut floor, lit);
        floor.multiply(light);
        draw(&mut floor, floating);
        floor.seen_through(world.resource::<View>(), size, bytes(light.backdrop))
    }
}

fn bytes(colour: Color) -> [u8; 3] {
    colour.to_srgba().to_u8_array_no_alpha()
}

pub(super) fn ground(plan: &FloorPlan, sheet: &Image) -> Pixels {
    let (size, across) = (ivec2(plan.width(), plan.height()) * TILE, sheet.width() as i32 / TILE);
    let mut pixels = Pixels { size, rgb: vec![bytes(BACKDROP); size.element_product() as usize] };
    for (x, column) in (0..).zip(&plan.columns) {
        for (y, index) in
            (0..).zip(column).flat_map(|(y, it)| [it.0, it.1].into_iter().flatten().map(move |it| (y, it as i32)))
        {
            let (corner, size) = (ivec2(index % across, index / across) * TILE, IVec2::splat(TILE));
            let part = IRect::from_corners(corner, corner + size);
            pixels.stamp(&Stamp { sheet, part, size, is_mirrored: false, tint: [255; 3] }, ivec2(x, y) * TILE);
        }
    }
    pixels
}

impl Pixels {
    fn stamp(&mut self, Stamp { sheet, part, size, is_mirrored, tint }: &Stamp, corner: IVec2) {
        let (source, width) = (sheet.data.as_deref().unwrap_or_default().as_chunks::<4>().0, sheet.width() as i32);
        let (from, to) = ((-corner).max(IVec2::ZERO), size.min(self.size - corner));
        for y in from.y..to.y {
            // A patch of colour is one pixel, drawn out.
            let row = (part.min.y + y.min(part.height() - 1)) * width + part.min.x;
            for x in from.x..to.x {
                let column = if *is_mirrored { size.x - 1 - x } else { x }.min(part.width() - 1);
                let Some(&[red, green, blue, alpha @ 1..=255]) = source.get((row + column) as usize) else { continue };
                let under = &mut self.rgb[((corner.y + y) * self.size.x + corner.x + x) as usize];
                for ((under, over), tint) in under.iter_mut().zip([red, green, blue]).zip(tint) {
                    let over = (u32::from(over) * u32::from(*tint) / 255) as u8;
                    *under = if alpha == 255 { over } else { blend(*under, over, alpha) };
                }
            }
        }
    }

    /// Between its texels the light is interpolated, as a GPU's sampler does.
    fn multiply(&mut self, light: &Light) {
        let between = |at: i32, length: i32| {
            let (steps, at) = (2 * TEXEL, (2 * at + 1 - TEXEL).max(0));
            ((at / steps) as usize, (at / steps + 1).min(length - 1) as usize, (at % steps * 256 / steps) as u32)
        };
        let mix = |one: [u32; 3], other: [u32; 3], share: u32| {
            [0, 1, 2].map(|n| (one[n] * (256 - share) + other[n] * share) >> 8)
        };
        let (rows, wide): (Vec<_>, _) =
            (light.texels.chunks(light.size.x.max(1) as usize).collect(), |it: &[u8; 4]| {
                [0, 1, 2].map(|n| u32::from(it[n]))
            });
        let columns: Vec<_> = (0..self.size.x).map(|x| between(x, light.size.x)).collect();
        for (y, pixels) in (0..).zip(self.rgb.chunks_mut(self.size.x.max(1) as usize)).filter(|_| !rows.is_empty()) {
            let (above, below, share) = between(y, light.size.y);
            let row: Vec<_> =
                rows[above].iter().zip(rows[below]).map(|(one, other)| mix(wide(one), wide(other), share)).collect();
            for (pixel, &(left, right, share)) in pixels.iter_mut().zip(&columns) {
                let light = mix(row[left], row[right], share);
                *pixel = [0, 1, 2].map(|n| (u32::from(pixel[n]) * light[n] / 255) as u8);
            }
        }
    }

    fn seen_through(&self, view: &View, size: IVec2, backdrop: [u8; 3]) -> Self {
        let source = |screen: i32, axis: usize| {
            let at = view.to_floor(Vec2::splat(screen as f32 + 0.5))[axis].floor() as i32;
            (0..self.size[axis]).contains(&at).then_some(at as usize)
        };
        let (columns, width): (Vec<_>, _) = ((0..size.x).map(|x| source(x, 0)).collect(), size.x as usize);
        let mut rgb = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            match source(y, 1) {
                row if y > 0 && row == source(y - 1, 1) => rgb.extend_from_within(rgb.len() - width..),
                None => rgb.resize(rgb.len() + width, backdrop),
                Some(row) => {
                    let row = &self.rgb[row * self.size.x as usize..];
                    rgb.extend(columns.iter().map(|column| column.map_or(backdrop, |column| row[column])));
                }
            }
        }
        Self { size, rgb }
    }
}

/// In linear light, near enough, as the window blends its shadows.
fn blend(under: u8, over: u8, alpha: u8) -> u8 {
    let [under, over, alpha] = [under, over, alpha].map(f32::from);
    ((over * over * alpha + under * under * (255.0 - alpha)) / 255.0).sqrt().round() as u8
}
