//! Night. The floor is multiplied by a small map of light: the sky's, with pools from lamps and monitors.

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

use super::{
    Fold, LIGHT_DEPTH, Spot, Step,
    art::BACKDROP,
    avatars::Avatar,
    daylight::{Daylight, rgb},
};
use crate::model::{Breaker, FloorPlan, Status, TILE, Tile};

const SHADER: Handle<Shader> = uuid_handle!("6f1c0a52-93d4-4b7e-8a35-2c9e71d0b4f6");
/// Art pixels to one of the map's. It is smoothed as it is drawn.
const TEXEL: i32 = 4;
const MONITOR: [u8; 3] = [0xd8, 0xe4, 0xff];
const DESK_LAMP: [u8; 3] = [0x98, 0x80, 0x58];

pub fn plugin(app: &mut App) {
    // Added, and not loaded, so that it is there for the first frame.
    let shader = Shader::from_wgsl(include_str!("light.wgsl"), "light.wgsl");
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, shader)
        .expect("a fixed id is always free to take");
    app.add_plugins(Material2dPlugin::<Multiply>::default()).add_systems(Update, light.in_set(Step::Draw));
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

#[derive(Default)]
struct Lit {
    plan: Arc<FloorPlan>,
    size: IVec2,
    /// The light of the lamps alone, and nothing for what is outside the walls.
    lamps: Vec<Option<Vec3>>,
    /// What the map was last made from: the hour, and each desk with whether its monitor is on.
    made_from: Option<(Daylight, Vec<(Tile, bool)>)>,
    overlay: Option<(Entity, Handle<Multiply>)>,
}

fn light(
    mut commands: Commands,
    (fold, daylight, mut lit): (Res<Fold>, Res<Daylight>, Local<Lit>),
    (mut images, mut materials, mut meshes): (ResMut<Assets<Image>>, ResMut<Assets<Multiply>>, ResMut<Assets<Mesh>>),
    mut clear: ResMut<ClearColor>,
    avatars: Query<&Avatar>,
) {
    if !fold.is_changed() && !daylight.is_changed() {
        return;
    }
    let is_new_plan = super::is_new_plan(&mut lit.plan, &fold);
    if is_new_plan {
        (lit.size, lit.made_from) = (ivec2(fold.plan.width(), fold.plan.height()) * TILE / TEXEL, None);
        lit.lamps = lamps(&fold.plan, lit.size);
    }
    let (ambient, is_off) = (daylight.ambient(), daylight.is_full_day() || lit.lamps.is_empty());
    let [backdrop, sky] = [BACKDROP, Color::srgb(ambient.x, ambient.y, ambient.z)].map(|it| it.to_linear().to_vec3());
    clear.0 = LinearRgba::from_vec3(backdrop * sky).into();
    if let Some((overlay, _)) = lit.overlay.take_if(|_| is_off || is_new_plan) {
        commands.entity(overlay).despawn();
    }
    let has_light = |it: &&Avatar| {
        it.breaker != Breaker::Stopped && !it.has_left && !matches!(it.status, Status::Stopped | Status::Exited)
    };
    let now =
        (*daylight, avatars.iter().filter(has_light).map(|it| (it.seat, it.status.is_working())).collect::<Vec<_>>());
    if is_off || (lit.overlay.is_some() && lit.made_from.as_ref() == Some(&now)) {
        return;
    }

    let mut map = lit.lamps.clone();
    for &(seat, is_on) in &now.1 {
        let (radius, colour) = if is_on { (44.0, MONITOR) } else { (34.0, DESK_LAMP) };
        add_pool(&mut map, lit.size, *Spot::of(seat) - vec2(0.0, 6.0), radius, rgb(colour));
    }
    lit.made_from = Some(now);
    // Lamps fill what the sky leaves dark, so by day they add nothing.
    let texel =
        |lamps: &Option<Vec3>| (ambient + (Vec3::ONE - ambient) * lamps.unwrap_or_default().min(Vec3::ONE)).extend(1.0);
    let bytes = map.iter().flat_map(|lamps| (texel(lamps) * 255.0).round().as_u8vec4().to_array()).collect();
    let size = Extent3d { width: lit.size.x as u32, height: lit.size.y as u32, depth_or_array_layers: 1 };
    let mut image =
        Image::new(size, TextureDimension::D2, bytes, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    image.sampler = ImageSampler::linear();
    let map = images.add(image);
    if let Some(mut material) = lit.overlay.as_ref().and_then(|(_, material)| materials.get_mut(material)) {
        material.map = map;
        return;
    }
    let (floor, material) = ((lit.size * TEXEL).as_vec2(), materials.add(Multiply { map }));
    let middle = Transform::from_xyz(floor.x / 2.0, -floor.y / 2.0, LIGHT_DEPTH);
    let overlay =
        commands.spawn((Mesh2d(meshes.add(Rectangle::from_size(floor))), MeshMaterial2d(material.clone()), middle));
    lit.overlay = Some((overlay.id(), material));
}

fn lamps(plan: &FloorPlan, size: IVec2) -> Vec<Option<Vec3>> {
    // The outer walls' tiles are mostly backdrop, which no lamp must light.
    let is_inside = |at: IVec2| {
        let is_built = |at: IVec2| {
            let tile = at.div_euclid(IVec2::splat(TILE));
            plan.ground(Tile(tile.x, tile.y)) != default()
        };
        [ivec2(-12, 0), ivec2(12, 0), ivec2(0, -2), ivec2(0, 12)].into_iter().all(|step| is_built(at + step))
    };
    let texels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y) * TEXEL + TEXEL / 2));
    let mut map: Vec<_> = texels.map(|at| is_inside(at).then_some(Vec3::ZERO)).collect();
    for (prop, light) in plan.props.iter().filter_map(|prop| Some((prop, prop.light?))) {
        let middle = ivec2(prop.x + light.x, prop.y - prop.height + light.y).as_vec2();
        add_pool(&mut map, size, middle, light.radius as f32, rgb(light.colour));
    }
    map
}

fn add_pool(map: &mut [Option<Vec3>], size: IVec2, middle: Vec2, radius: f32, colour: Vec3) {
    let [from, to] = [-radius, radius].map(|reach| ((middle + reach).as_ivec2() / TEXEL).clamp(IVec2::ZERO, size - 1));
    for at in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| ivec2(x, y))) {
        let nearness = 1.0 - ((at.as_vec2() + 0.5) * TEXEL as f32).distance_squared(middle) / (radius * radius);
        if let Some(texel) = map[(at.y * size.x + at.x) as usize].as_mut().filter(|_| nearness > 0.0) {
            *texel += colour * nearness * nearness * 1.15;
        }
    }
}
