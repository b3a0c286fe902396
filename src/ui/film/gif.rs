//! A GIF in which each frame holds only the pixels that changed, in a palette of their own.

use std::{fs::File, io::BufWriter};

use bevy::platform::collections::HashMap;
use color_quant::NeuQuant;
use gif::{DisposalMethod, Frame, Repeat};

use super::{Encoder, Order};
use crate::sim::raster::Pixels;

const UNCHANGED: u8 = 0;
const COLOURS: usize = 255;
/// A pixel that has changed by no more than this in any channel is left as it is.
const DRIFT: u8 = 3;

pub struct Gif<'a> {
    encoder: gif::Encoder<BufWriter<&'a File>>,
    /// The colour that each pixel was last drawn for.
    drawn: Vec<[u8; 3]>,
    frames: u32,
    fps: u32,
}

fn problem(error: impl std::fmt::Display) -> String {
    format!("the GIF cannot be written: {error}")
}

impl<'a> Gif<'a> {
    pub fn new(file: &'a tempfile::NamedTempFile, order: &Order) -> Result<Self, String> {
        let [width, height] = order.size.as_u16vec2().to_array();
        let mut encoder = gif::Encoder::new(BufWriter::new(file.as_file()), width, height, &[]).map_err(problem)?;
        encoder.set_repeat(Repeat::Infinite).map_err(problem)?;
        Ok(Self { encoder, drawn: Vec::new(), frames: 0, fps: order.fps.into() })
    }
}

impl Encoder for Gif<'_> {
    fn add(&mut self, Pixels { size, rgb }: Pixels) -> Result<(), String> {
        let has_drifted =
            |(old, new): (&[u8; 3], &[u8; 3])| old != new && (0..3).any(|n| old[n].abs_diff(new[n]) > DRIFT);
        let mut changed: Vec<_> =
            self.drawn.iter().zip(&rgb).enumerate().filter(|it| has_drifted(it.1)).map(|it| it.0).collect();
        if self.drawn.is_empty() {
            (changed, self.drawn) = ((0..rgb.len()).collect(), rgb.clone());
        }
        let (mut indices, mut palette) = (HashMap::new(), vec![[0; 3]]);
        for pixel in changed.iter().map(|index| rgb[*index]) {
            indices.entry(pixel).or_insert_with(|| (palette.len() as u8, palette.push(pixel)).0);
        }
        if indices.len() > COLOURS {
            // Each colour once as well, so that a small bright thing is not lost among the floor's many pixels.
            let sample = changed.iter().step_by(changed.len() / 8000 + 1).map(|index| &rgb[*index]);
            let sample = sample.chain(palette[1..].iter().step_by(palette.len() / 8000 + 1));
            let quantiser =
                NeuQuant::new(1, COLOURS, &sample.flat_map(|&[r, g, b]| [r, g, b, 255]).collect::<Vec<_>>());
            indices.iter_mut().for_each(|(&[r, g, b], index)| *index = quantiser.index_of(&[r, g, b, 255]) as u8 + 1);
            palette.splice(1.., quantiser.color_map_rgb().as_chunks().0.iter().copied());
        }
        let mut buffer = vec![UNCHANGED; rgb.len()];
        changed.into_iter().for_each(|index| (buffer[index], self.drawn[index]) = (indices[&rgb[index]], rgb[index]));

        // Delays are hundredths of a second, so they alternate to keep the rate.
        let ends = |frames: u32| (frames * 100 + self.fps / 2) / self.fps;
        let delay = (ends(self.frames + 1) - ends(self.frames)) as u16;
        self.frames += 1;
        let frame = Frame::from_palette_pixels(size.x as u16, size.y as u16, buffer, palette.concat(), Some(UNCHANGED));
        self.encoder.write_frame(&Frame { delay, dispose: DisposalMethod::Keep, ..frame }).map_err(problem)
    }

    fn finish(self: Box<Self>) -> Result<(), String> {
        self.encoder.into_inner().map_err(problem)?.into_inner().map(drop).map_err(problem)
    }
}
