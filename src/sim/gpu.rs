//! Puts the picture on a screen: the tiles as tilemaps, the light as a multiplying layer, and the camera.

use std::sync::Arc;

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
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
use bevy_ecs_tilemap::prelude::*;

use super::{
    Fold, LIGHT_DEPTH, Step,
    art::{Art, BACKDROP},
    camera::View,
    light::{Light, TEXEL},
};
use crate::model::{FloorPlan, TILE};

const SHADER: Handle<Shader> = uuid_handle!("6f1c0a52-93d4-4b7e-8a35-2c9e71d0b4f6");

pub fn plugin(app: &mut App) {
    // Added, and not loaded, so that it is there for the first frame.
    let shader = Shader::from_wgsl(include_str!("light.wgsl"), "light.wgsl");
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, shader)
        .expect("a fixed id is always free to take");
    app.add_plugins((TilemapPlugin, Material2dPlugin::<Multiply>::default())).insert_resource(ClearColor(BACKDROP));
    app.world_mut().spawn((Camera2d, Msaa::Off));
    app.add_systems(Update, (tile, shade.run_if(resource_changed::<Light>), project).after(Step::Draw));
}

#[derive(Component)]
struct Ground;

fn tile(
    mut commands: Commands,
    (fold, art): (Res<Fold>, Res<Art>),
    mut laid: Local<Arc<FloorPlan>>,
    old: Query<Entity, With<Ground>>,
) {
    if super::is_new_plan(&mut laid, &fold) {
        old.iter().for_each(|entity| commands.entity(entity).despawn());
        (0..2).for_each(|layer| lay_tiles(&mut commands, &fold.plan, &art, layer));
    }
}

fn lay_tiles(commands: &mut Commands, plan: &FloorPlan, art: &Art, layer: usize) {
    let size = TilemapSize { x: plan.width() as u32, y: plan.height() as u32 };
    let tile_size = TilemapTileSize { x: TILE as f32, y: TILE as f32 };
    let (map, mut storage) = (commands.spawn(Ground).id(), TileStorage::empty(size));
    for (x, column) in (0..).zip(&plan.columns) {
        // A tilemap counts its rows from the bottom.
        for (y, ground) in (0..).zip(column.iter().rev()) {
            let Some(index) = [ground.0, ground.1][layer] else { continue };
            let (position, texture_index) = (TilePos { x, y }, TileTextureIndex(index));
            let tile = TileBundle { position, texture_index, tilemap_id: TilemapId(map), ..default() };
            storage.set(&position, commands.spawn((tile, Ground)).id());
        }
    }
    commands.entity(map).insert(TilemapBundle {
        grid_size: tile_size.into(),
        size,
        storage,
        tile_size,
        texture: TilemapTexture::Single(art.tiles.clone()),
        anchor: TilemapAnchor::TopLeft,
        transform: Transform::from_xyz(0.0, 0.0, layer as f32),
        ..default()
    });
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
    let size = Extent3d { width: light.size.x as u32, height: light.size.y as u32, depth_or_array_layers: 1 };
    let (bytes, format) = (light.texels.as_flattened().to_vec(), TextureFormat::Rgba8UnormSrgb);
    let mut image = Image::new(size, TextureDimension::D2, bytes, format, RenderAssetUsages::RENDER_WORLD);
    image.sampler = ImageSampler::linear();
    let map = images.add(image);
    if let Some(mut material) = overlay.as_ref().and_then(|(_, material, _)| materials.get_mut(material)) {
        material.map = map;
        return;
    }
    let (floor, material) = ((light.size * TEXEL).as_vec2(), materials.add(Multiply { map }));
    let middle = Transform::from_xyz(floor.x / 2.0, -floor.y / 2.0, LIGHT_DEPTH);
    let entity =
        commands.spawn((Mesh2d(meshes.add(Rectangle::from_size(floor))), MeshMaterial2d(material.clone()), middle));
    *overlay = Some((entity.id(), material, light.size));
}

fn project(view: Res<View>, camera: Single<(&Camera, &mut Transform, &mut Projection)>) {
    let (camera, mut transform, mut projection) = camera.into_inner();
    let Some((canvas, density)) = camera.physical_target_size().zip(camera.target_scaling_factor()) else { return };
    // Below life size a screen pixel's middle would fall between two art pixels, and so on either by chance.
    let nudge = if view.zoom() < 1.0 { 0.25 } else { 0.0 };
    let middle = view.to_floor(canvas.as_vec2() / 2.0) + nudge;
    transform.set_if_neq(Transform::from_xyz(middle.x, -middle.y, 0.0));
    let scale = density / view.zoom();
    if !matches!(&*projection, Projection::Orthographic(flat) if flat.scale == scale) {
        *projection =
            Projection::Orthographic(OrthographicProjection { scale, ..OrthographicProjection::default_2d() });
    }
}
