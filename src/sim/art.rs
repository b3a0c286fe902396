//! The embedded sprite sheets, and the names of their cells. `docs/art.md` has the layouts.

use std::collections::HashMap;

use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use include_dir::{Dir, include_dir};

use crate::model::{Act, Activity, Status, Tag};

static PROPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/sprites/props");

/// The colour of the outer wall, which the floor fades into.
pub const BACKDROP: Color = Color::srgb_u8(0x47, 0x28, 0x2f);

#[derive(Resource)]
pub struct Art {
    pub tiles: Handle<Image>,
    pub cast: Sheet,
    pub icons: Sheet,
    pub portraits: Sheet,
    /// All props in one texture, so that the floor is drawn in a few batches.
    props: (Handle<Image>, HashMap<String, Rect>),
}

pub struct Sheet {
    pub image: Handle<Image>,
    cell: UVec2,
    pub cells: UVec2,
}

impl Sheet {
    pub fn rect(&self, column: u32, row: u32) -> Rect {
        let corner = UVec2::new(column, row) * self.cell;
        Rect::from_corners(corner.as_vec2(), (corner + self.cell).as_vec2())
    }

    pub fn sprite(&self, column: u32, row: u32) -> Sprite {
        Sprite { image: self.image.clone(), rect: Some(self.rect(column, row)), ..default() }
    }
}

impl Art {
    pub fn prop(&self, name: &str) -> Option<Sprite> {
        let (image, rects) = &self.props;
        Some(Sprite { image: image.clone(), rect: Some(*rects.get(name)?), ..default() })
    }

    /// The row of the cast for a look. The first is the manager's alone.
    pub fn cast_row(&self, look: u32) -> u32 {
        look.checked_sub(1).map_or(0, |look| 1 + look % (self.cast.cells.y - 1))
    }
}

impl FromWorld for Art {
    fn from_world(world: &mut World) -> Self {
        let props: Vec<_> =
            PROPS.files().map(|file| (file.path().file_stem().unwrap_or_default(), decode(file.contents()))).collect();
        let mut packer = TextureAtlasBuilder::default();
        props.iter().fold(packer.padding(UVec2::ONE), |packer, (_, image)| packer.add_texture(None, image));
        let (layout, _, mut packed) = packer.build().expect("the props fit in one texture");
        packed.sampler = ImageSampler::nearest();
        let rects = props
            .iter()
            .zip(layout.textures)
            .map(|((name, _), rect)| (name.to_string_lossy().into_owned(), rect.as_rect()));

        let mut images = world.resource_mut::<Assets<Image>>();
        let mut sheet = |bytes, height| {
            let (image, cell) = (decode(bytes), UVec2::new(16, height));
            Sheet { cells: image.size() / cell, image: images.add(image), cell }
        };
        Self {
            tiles: sheet(include_bytes!("../../assets/sprites/tiles.png"), 16).image,
            cast: sheet(include_bytes!("../../assets/sprites/cast.png"), 32),
            icons: sheet(include_bytes!("../../assets/sprites/icons.png"), 16),
            portraits: sheet(include_bytes!("../../assets/sprites/portraits.png"), 16),
            props: (images.add(packed), rects.collect()),
        }
    }
}

fn decode(png: &[u8]) -> Image {
    let (format, usage) = (ImageType::Extension("png"), RenderAssetUsages::default());
    Image::from_buffer(png, format, CompressedImageFormats::NONE, true, ImageSampler::nearest(), usage)
        .expect("the art is tested")
}

/// A cell of `icons.png`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Icon(pub u32);

impl Icon {
    pub const WARNING: Self = Self(19);
    pub const RING: Self = Self(20);
    pub const SPARKLE: Self = Self(26);
    pub const LOGO: Self = Self(27);

    pub fn envelope(act: Act, tag: Option<Tag>) -> Self {
        Self(if tag == Some(Tag::Bounce) { 7 } else { act as u32 })
    }

    pub fn tray(unread: usize) -> Option<Self> {
        (unread > 0).then(|| Self(20 + unread.min(3) as u32))
    }

    pub fn intern(beat: u32) -> Self {
        Self(24 + beat % 2)
    }

    /// What floats over an agent's head.
    pub fn of(status: Status) -> Option<Self> {
        Some(Self(match status {
            Status::Idle | Status::Stopped => return None,
            Status::Working(Activity::Thinking) => 8,
            Status::Working(Activity::Editing) => 9,
            Status::Working(Activity::Reading) => 10,
            Status::Working(Activity::Shell) => 11,
            Status::Working(Activity::Web) => 12,
            Status::Working(Activity::Mcp) => 13,
            Status::Working(Activity::Delegating) => 14,
            Status::Working(Activity::Compacting) => 15,
            Status::NeedsYou => 16,
            Status::Waiting | Status::Paused => 17,
            Status::Starting => 18,
            Status::Fault | Status::Exited => Self::WARNING.0,
        }))
    }
}

#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pose {
    /// Not on the floor: yet to come in, or without a process.
    Absent,
    Stand,
    Walk(Facing),
    Sit,
    Type,
    Think,
    Slump,
    Wave,
    Use,
    Drink,
    Read,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Facing {
    Down,
    Up,
    Left,
    Right,
}

impl Pose {
    /// The column of `cast.png` at this many seconds.
    pub fn column(self, seconds: f32) -> u32 {
        let (first, frames, per_second) = match self {
            Self::Absent | Self::Stand => (0, 1, 0.0),
            Self::Walk(Facing::Down) => (0, 4, 10.0),
            Self::Walk(Facing::Up) => (4, 4, 10.0),
            Self::Walk(Facing::Left | Facing::Right) => (8, 4, 10.0),
            Self::Sit => (12, 1, 0.0),
            Self::Type => (13, 2, 6.0),
            Self::Think => (15, 1, 0.0),
            Self::Slump => (16, 1, 0.0),
            Self::Wave => (17, 2, 3.0),
            Self::Use => (19, 2, 3.0),
            Self::Drink => (21, 2, 0.8),
            Self::Read => (25, 2, 0.8),
        };
        first + (seconds * per_second) as u32 % frames
    }

    pub fn is_seated(self) -> bool {
        matches!(self, Self::Sit | Self::Type | Self::Think | Self::Slump)
    }
}
