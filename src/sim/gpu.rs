//! Puts the picture on a screen: the tiles as one picture, the light as a multiplying layer, and the camera.
//!
//! With no GPU a frame costs what it blends, so the ground and the side panel's back are opaque.

use std::sync::Arc;

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    camera::CameraOutputMode,
    image::ImageSampler,
    mesh::MeshVertexBufferLayoutRef,
    prelude::*,
    render::render_resource::{
        AsBindGroup, BlendComponent, BlendFactor, BlendOperation, BlendState, Extent3d, RenderPipelineDescriptor,
        SpecializedMeshPipelineError, TextureDimension, TextureFormat,
    },
    shader::ShaderRef,
    sprite_render::{AlphaMode2d, Material2d, Material2dKey, Material2dPlugin},
};

use super::{
    Fold, LIGHT_DEPTH, Step,
    art::{Art, BACKDROP},
    camera::View,
    light::{Light, TEXEL},
    raster,
};
use crate::model::FloorPlan;

const SHADER: Handle<Shader> = uuid_handle!("6f1c0a52-93d4-4b7e-8a35-2c9e71d0b4f6");

pub fn plugin(app: &mut App) {
    // Added, and not loaded, so that it is there for the first frame.
    let shader = Shader::from_wgsl(include_str!("sheet.wgsl"), "sheet.wgsl");
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, shader)
        .expect("a fixed id is always free to take");
    app.add_plugins((Material2dPlugin::<Multiply>::default(), Material2dPlugin::<Opaque>::default()))
        .insert_resource(ClearColor(BACKDROP));
    let output_mode = CameraOutputMode::Write { blend_state: None, clear_color: ClearColorConfig::None };
    app.world_mut().spawn((Camera2d, Camera { output_mode, ..default() }, Msaa::Off));
    app.add_systems(Update, (tile, shade.run_if(resource_changed::<Light>), project, back_panel).after(Step::Draw));
}

fn picture(size: IVec2, rgba: Vec<u8>) -> Image {
    let size = Extent3d { width: size.x as u32, height: size.y as u32, depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    Image { sampler: ImageSampler::nearest(), ..Image::new(size, TextureDimension::D2, rgba, format, usage) }
}

/// Over the whole floor, whose size is in art pixels.
fn sheet(meshes: &mut Assets<Mesh>, size: IVec2, depth: f32) -> impl Bundle {
    let size = size.as_vec2();
    (Mesh2d(meshes.add(Rectangle::from_size(size))), Transform::from_xyz(size.x / 2.0, -size.y / 2.0, depth))
}

fn tile(
    mut commands: Commands,
    (fold, art): (Res<Fold>, Res<Art>),
    (mut images, mut materials, mut meshes): (ResMut<Assets<Image>>, ResMut<Assets<Opaque>>, ResMut<Assets<Mesh>>),
    (mut laid, mut ground): (Local<Arc<FloorPlan>>, Local<Option<Entity>>),
) {
    if !super::is_new_plan(&mut laid, &fold) || fold.plan.columns.is_empty() {
        return;
    }
    let tiles = raster::ground(&fold.plan, images.get(&art.tiles).expect("the art is never unloaded"));
    let rgba = tiles.rgb.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
    let material = materials.add(Opaque { map: images.add(picture(tiles.size, rgba)) });
    let new = commands.spawn((sheet(&mut meshes, tiles.size, 0.0), MeshMaterial2d(material))).id();
    ground.replace(new).into_iter().for_each(|old| commands.entity(old).despawn());
}

/// In front of everything, so that no sprite and no light behind it is drawn at all.
fn back_panel(
    mut commands: Commands,
    view: Res<View>,
    (mut images, mut materials, mut meshes): (ResMut<Assets<Image>>, ResMut<Assets<Opaque>>, ResMut<Assets<Mesh>>),
    mut back: Local<Option<Entity>>,
) {
    let Some((area, colour)) = view.panel else {
        return back.take().into_iter().for_each(|old| commands.entity(old).despawn());
    };
    let back = *back.get_or_insert_with(|| {
        let map = images.add(picture(IVec2::ONE, colour.to_srgba().to_u8_array().into()));
        commands.spawn((Mesh2d(meshes.add(Rectangle::default())), MeshMaterial2d(materials.add(Opaque { map })))).id()
    });
    let (middle, size) = (view.to_floor(area.center()) + nudge(&view), area.size() / view.zoom());
    commands.entity(back).insert(Transform::from_xyz(middle.x, -middle.y, 999.0).with_scale(size.extend(1.0)));
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Opaque {
    #[texture(0)]
    #[sampler(1)]
    map: Handle<Image>,
}

impl Material2d for Opaque {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Multiply {
    #[texture(0)]
    #[sampler(1)]
    map: Handle<Image>,
}

impl Material2d for Multiply {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }

    fn specialize(
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: Material2dKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let color = BlendComponent {
            src_factor: BlendFactor::Dst,
            dst_factor: BlendFactor::Zero,
            operation: BlendOperation::Add,
        };
        for target in pipeline.fragment.iter_mut().flat_map(|fragment| fragment.targets.iter_mut().flatten()) {
            target.blend = Some(BlendState { color, alpha: BlendComponent::OVER });
        }
        Ok(())
    }
}

fn shade(
    mut commands: Commands,
    (light, mut clear): (Res<Light>, ResMut<ClearColor>),
    (mut images, mut materials, mut meshes): (ResMut<Assets<Image>>, ResMut<Assets<Multiply>>, ResMut<Assets<Mesh>>),
    mut overlay: Local<Option<(Entity, Handle<Multiply>, IVec2)>>,
) {
    clear.0 = light.backdrop;
    if let Some((entity, ..)) = overlay.take_if(|(.., size)| light.texels.is_empty() || *size != light.size) {
        commands.entity(entity).despawn();
    }
    if light.texels.is_empty() {
        return;
    }
    // Decoded here once, and not four times for each pixel.
    let linear: [u8; 256] = std::array::from_fn(|it| (Srgba::gamma_function(it as f32 / 255.0) * 255.0).round() as u8);
    let mut image =
        picture(light.size, light.texels.as_flattened().iter().map(|it| linear[usize::from(*it)]).collect());
    (image.texture_descriptor.format, image.sampler) = (TextureFormat::Rgba8Unorm, ImageSampler::linear());
    let map = images.add(image);
    if let Some(mut material) = overlay.as_ref().and_then(|(_, material, _)| materials.get_mut(material)) {
        material.map = map;
        return;
    }
    let material = materials.add(Multiply { map });
    let entity =
        commands.spawn((sheet(&mut meshes, light.size * TEXEL, LIGHT_DEPTH), MeshMaterial2d(material.clone())));
    *overlay = Some((entity.id(), material, light.size));
}

/// Below life size a screen pixel's middle would fall between two art pixels, and so on either by chance.
fn nudge(view: &View) -> f32 {
    if view.zoom() < 1.0 { 0.25 } else { 0.0 }
}

fn project(view: Res<View>, camera: Single<(&Camera, &mut Transform, &mut Projection)>) {
    let (camera, mut transform, mut projection) = camera.into_inner();
    let Some((canvas, density)) = camera.physical_target_size().zip(camera.target_scaling_factor()) else { return };
    let middle = view.to_floor(canvas.as_vec2() / 2.0) + nudge(&view);
    transform.set_if_neq(Transform::from_xyz(middle.x, -middle.y, 0.0));
    let scale = density / view.zoom();
    if !matches!(&*projection, Projection::Orthographic(flat) if flat.scale == scale) {
        *projection =
            Projection::Orthographic(OrthographicProjection { scale, ..OrthographicProjection::default_2d() });
    }
}
