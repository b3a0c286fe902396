//! Draws a frame straight into the window, in one pass.
//!
//! Bevy's own way is to draw into a texture and copy that, and bevy_egui's blends every pixel through four powers. With no
//! GPU those two are half of a frame's time.

use bevy::{
    ecs::schedule::ScheduleLabel,
    platform::collections::HashMap,
    prelude::*,
    render::{
        MainWorld, RenderApp,
        camera::{CameraRenderGraph, ExtractedCamera},
        render_resource::{
            binding_types::{sampler, texture_2d},
            *,
        },
        renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery},
        view::ViewTarget,
    },
};
use bevy_egui::egui::{ImageData, TextureFilter, TextureId, epaint::ImageDelta};

use super::{
    frame::{Fill, Frame, Run, Shapes},
    theme,
};

#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct Paint;

pub fn plugin(app: &mut App) {
    app.world_mut().spawn((Camera::default(), Projection::default(), CameraRenderGraph::new(Paint), Msaa::Off));
    app.sub_app_mut(RenderApp).add_systems(ExtractSchedule, take_frame).add_systems(Paint, paint);
}

#[derive(Resource)]
struct Painter {
    layout: BindGroupLayout,
    textures: HashMap<TextureId, (Texture, BindGroup)>,
    /// For each `Fill`, once the window's format is known.
    pipelines: Option<[RenderPipeline; 3]>,
    shapes: Shapes,
}

fn take_frame(world: &mut World) {
    let (device, queue) = (world.resource::<RenderDevice>().clone(), world.resource::<RenderQueue>().clone());
    let mut frame = std::mem::take(&mut *world.resource_mut::<MainWorld>().resource_mut::<Frame>());
    let mut painter = world.get_resource_or_insert_with(|| Painter::new(&device));
    for (id, deltas) in &frame.textures.set {
        deltas.iter().for_each(|delta| painter.write(&device, &queue, *id, delta));
    }
    painter.textures.retain(|id, _| !frame.textures.free.contains(id));
    painter.shapes = std::mem::take(&mut frame.shapes);
}

impl Painter {
    fn new(device: &RenderDevice) -> Self {
        let bindings =
            (texture_2d(TextureSampleType::Float { filterable: true }), sampler(SamplerBindingType::Filtering));
        let layout = device
            .create_bind_group_layout(None, &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, bindings));
        Self { layout, textures: default(), pipelines: None, shapes: default() }
    }

    fn write(&mut self, device: &RenderDevice, queue: &RenderQueue, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let size = Extent3d { width: image.width() as u32, height: image.height() as u32, depth_or_array_layers: 1 };
        if delta.is_whole() && self.textures.get(&id).is_none_or(|(texture, _)| texture.size() != size) {
            let texture = device.create_texture(&TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: TextureDimension::D2,
                format: TextureFormat::Rgba8UnormSrgb,
                usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
                view_formats: &[],
            });
            let is_smooth = delta.options.magnification == TextureFilter::Linear;
            let filter = if is_smooth { FilterMode::Linear } else { FilterMode::Nearest };
            let sampler =
                device.create_sampler(&SamplerDescriptor { mag_filter: filter, min_filter: filter, ..default() });
            let view = texture.create_view(&default());
            let group = device.create_bind_group(None, &self.layout, &BindGroupEntries::sequential((&view, &sampler)));
            self.textures.insert(id, (texture, group));
        }
        let (Some((texture, _)), [x, y]) = (self.textures.get(&id), delta.pos.unwrap_or_default()) else { return };
        let place =
            TexelCopyTextureInfo { origin: Origin3d { x: x as u32, y: y as u32, z: 0 }, ..texture.as_image_copy() };
        let rows = TexelCopyBufferLayout { bytes_per_row: Some(4 * size.width), ..default() };
        queue.write_texture(place, image.as_raw(), rows, size);
    }
}

fn pipelines(device: &RenderDevice, layout: &BindGroupLayout, format: TextureFormat) -> [RenderPipeline; 3] {
    let source = ShaderSource::Wgsl(include_str!("gpu.wgsl").into());
    let module = &device.create_and_validate_shader_module(ShaderModuleDescriptor { label: None, source });
    let layout =
        device.create_pipeline_layout(&PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..default() });
    let attributes = &[
        VertexAttribute { format: VertexFormat::Float32x4, offset: 0, shader_location: 0 },
        VertexAttribute { format: VertexFormat::Unorm8x4, offset: 16, shader_location: 1 },
    ];
    let buffers =
        &[Some(RawVertexBufferLayout { array_stride: Shapes::VERTEX_BYTES as u64, step_mode: default(), attributes })];
    [Fill::Plain, Fill::Copied, Fill::Blended].map(|fill| {
        let (entry, blend) = match fill {
            Fill::Plain => ("plain", None),
            Fill::Copied => ("copied", None),
            Fill::Blended => ("blended", Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
        };
        let targets = &[Some(ColorTargetState { blend, ..format.into() })];
        device.create_render_pipeline(&RawRenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: RawVertexState { module, entry_point: None, compilation_options: default(), buffers },
            fragment: Some(RawFragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: default(),
                targets,
            }),
            primitive: default(),
            depth_stencil: None,
            multisample: default(),
            multiview_mask: None,
            cache: None,
        })
    })
}

fn paint(target: ViewQuery<(&ViewTarget, &ExtractedCamera)>, painter: ResMut<Painter>, mut context: RenderContext) {
    let (Painter { layout, textures, pipelines: made, shapes }, (target, camera)) =
        (painter.into_inner(), target.into_inner());
    let [red, green, blue, _] = theme::PANEL.to_array();
    let attachment = target.out_texture_color_attachment(Some(Color::srgb_u8(red, green, blue).into()));
    let Some((attachment, format)) = attachment.zip(target.out_texture_view_format()) else { return };
    let device = context.render_device().clone();
    let made = made.get_or_insert_with(|| pipelines(&device, layout, format));
    let buffer =
        |usage, contents| device.create_buffer_with_data(&BufferInitDescriptor { label: None, contents, usage });
    let indices: Vec<_> = shapes.indices.iter().map(|it| it.to_ne_bytes()).collect();
    let (vertices, indices) =
        (buffer(BufferUsages::VERTEX, &shapes.vertices), buffer(BufferUsages::INDEX, indices.as_flattened()));

    let mut pass =
        context.begin_tracked_render_pass(RenderPassDescriptor { color_attachments: &[Some(attachment)], ..default() });
    // A clip that reaches past the window is an error, and the window may just have been resized.
    if shapes.runs.is_empty() || camera.physical_target_size != Some(shapes.size) {
        return;
    }
    pass.set_vertex_buffer(0, vertices.slice(..));
    pass.set_index_buffer(indices.slice(..), IndexFormat::Uint32);
    for Run { fill, texture, clip, indices } in &shapes.runs {
        let Some((_, group)) = textures.get(texture) else { continue };
        pass.set_render_pipeline(&made[*fill as usize]);
        pass.set_bind_group(0, group, &[]);
        pass.set_scissor_rect(clip.min.x, clip.min.y, clip.width(), clip.height());
        pass.draw_indexed(indices.clone(), 0, 0..1);
    }
}
