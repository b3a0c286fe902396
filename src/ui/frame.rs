//! A frame as the GPU is to draw it: the floor's picture and egui's triangles, in runs that are filled alike.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;
use bevy_egui::{
    EguiOutput, EguiPostUpdateSet, EguiRenderOutput,
    egui::{
        self, ClippedPrimitive, Color32, ColorImage, TextureId, TextureOptions, TexturesDelta,
        epaint::{ImageDelta, Mesh, Primitive, Vertex, WHITE_UV},
    },
};

use super::{
    pacing,
    widgets::{ATLAS, atlas},
};
use crate::sim::{
    art::Art,
    camera::View,
    raster::{self, Picture},
};

const FLOOR: TextureId = TextureId::User(1);
/// In pixels. A smaller triangle is not worth a run of its own.
const LARGE: f32 = 1500.0;

pub fn plugin(app: &mut App) {
    let compose = raster::paint.pipe(compose).run_if(pacing::is_seen);
    app.init_resource::<Frame>().add_systems(Startup, send_atlas).add_systems(
        PostUpdate,
        (take_textures, compose)
            .chain()
            .after(EguiPostUpdateSet::ProcessOutput)
            .before(EguiPostUpdateSet::PostProcessOutput),
    );
}

#[derive(Resource, Default)]
pub struct Frame {
    pub textures: TexturesDelta,
    pub shapes: Shapes,
}

#[derive(Default)]
pub struct Shapes {
    pub size: UVec2,
    /// For each, its place in clip space and in its texture as four `f32`, and its colour as four bytes.
    pub vertices: Vec<u8>,
    pub indices: Vec<u32>,
    pub runs: Vec<Run>,
}

pub struct Run {
    pub fill: Fill,
    pub texture: TextureId,
    pub clip: URect,
    pub indices: Range<u32>,
}

/// With no GPU, a pixel costs what it samples and what it blends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fill {
    Plain,
    Copied,
    Blended,
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.textures.clear();
    }
}

fn send_atlas(art: Res<Art>, mut frame: ResMut<Frame>) {
    frame.textures.push(ATLAS, ImageDelta::full(atlas(&art), TextureOptions::NEAREST));
}

fn take_textures(mut output: Single<&mut EguiRenderOutput>, mut frame: ResMut<Frame>) {
    frame.textures.append(std::mem::take(&mut output.textures_delta));
}

fn compose(
    In(picture): In<Picture>,
    (view, window): (Res<View>, Single<&Window>),
    egui: Single<(&mut EguiRenderOutput, &EguiOutput)>,
    mut frame: ResMut<Frame>,
) {
    let (mut output, EguiOutput { pixels_per_point, .. }) = egui.into_inner();
    let mut shapes = Shapes { size: window.physical_size(), ..default() };
    if !picture.pixels.rgb.is_empty() {
        let ((origin, scale), size) = (picture.placing(&view), picture.pixels.size);
        let rect = |min: Vec2, max: Vec2| egui::Rect::from_min_max(egui::pos2(min.x, min.y), egui::pos2(max.x, max.y));
        let mut mesh = Mesh::with_texture(FLOOR);
        mesh.add_rect_with_uv(
            rect(origin, origin + size.as_vec2() * scale),
            rect(Vec2::ZERO, Vec2::ONE),
            Color32::WHITE,
        );
        shapes.add(&mesh, rect(view.area.min, view.area.max), 1.0);
        let pixels = picture.pixels.rgb.iter().map(|&[red, green, blue]| Color32::from_rgb(red, green, blue));
        let image = ColorImage::new(size.to_array().map(|it| it as usize), pixels.collect());
        frame.textures.push(FLOOR, ImageDelta::full(Arc::new(image), TextureOptions::NEAREST));
    }
    for ClippedPrimitive { clip_rect, primitive } in output.paint_jobs.drain(..) {
        if let Primitive::Mesh(mesh) = primitive {
            shapes.add(&mesh, clip_rect, *pixels_per_point);
        }
    }
    frame.shapes = shapes;
}

impl Shapes {
    pub const VERTEX_BYTES: usize = 20;

    /// `scale` is pixels to a unit of the mesh and of `clip`.
    fn add(&mut self, mesh: &Mesh, clip: egui::Rect, scale: f32) {
        let pixels = |at: egui::Pos2| vec2(at.x, at.y) * scale;
        let [min, max] = [clip.min, clip.max].map(|it| pixels(it).round().as_uvec2().min(self.size));
        let (clip, texture) = (URect { min, max }, mesh.texture_id);
        if clip.is_empty() {
            return;
        }
        let first = (self.vertices.len() / Self::VERTEX_BYTES) as u32;
        for Vertex { pos, uv, color } in &mesh.vertices {
            let at = pixels(*pos) / self.size.as_vec2() * 2.0 - 1.0;
            self.vertices.extend_from_slice([at.x, -at.y, uv.x, uv.y].map(f32::to_ne_bytes).as_flattened());
            self.vertices.extend_from_slice(&color.to_array());
        }
        for triangle in mesh.triangles() {
            let corners = triangle.map(|it| mesh.vertices[it as usize]);
            let is_plain = texture == default() && corners.iter().all(|it| it.uv == WHITE_UV && it.color.is_opaque());
            let [a, b, c] = corners.map(|it| pixels(it.pos));
            let last = self.runs.last_mut().filter(|run| (run.texture, run.clip) == (texture, clip));
            let fill = match () {
                () if texture == FLOOR => Fill::Copied,
                () if !is_plain => Fill::Blended,
                () if (b - a).perp_dot(c - a).abs() >= 2.0 * LARGE => Fill::Plain,
                () => last.as_ref().map_or(Fill::Blended, |run| run.fill),
            };
            self.indices.extend(triangle.map(|it| first + it));
            let end = self.indices.len() as u32;
            match last.filter(|run| run.fill == fill) {
                Some(run) => run.indices.end = end,
                None => self.runs.push(Run { fill, texture, clip, indices: end - 3..end }),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_opaque_shapes_are_filled_without_blending_and_none_changes_its_turn() {
        let (mut mesh, mut shapes) = (Mesh::default(), Shapes { size: uvec2(400, 300), ..default() });
        let square = |side: f32| egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(side));
        for (side, colour) in
            [(5.0, Color32::RED), (90.0, Color32::RED), (5.0, Color32::RED), (90.0, Color32::from_black_alpha(9))]
        {
            mesh.add_colored_rect(square(side), colour);
        }
        shapes.add(&mesh, egui::Rect::EVERYTHING, 2.0);
        shapes.add(&mesh, square(50.0).translate(egui::vec2(500.0, 0.0)), 2.0);
        let runs: Vec<_> = shapes.runs.iter().map(|run| (run.fill, run.indices.clone(), run.clip.max)).collect();
        let expected = [(Fill::Blended, 0..6), (Fill::Plain, 6..18), (Fill::Blended, 18..24)];
        assert_eq!(runs, expected.map(|(fill, indices)| (fill, indices, shapes.size)));
    }
}
