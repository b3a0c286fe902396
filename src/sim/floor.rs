//! Draws the floor plan: tiles, props, lit screens and mail trays.

use std::sync::Arc;

use bevy::{platform::collections::HashSet, prelude::*, sprite::Anchor};
use bevy_ecs_tilemap::prelude::*;

use super::{
    Fold, Spot, Step,
    art::{Art, Icon},
    envelopes::desk_of,
};
use crate::model::{FloorPlan, Party, SeatId, TILE};

pub fn plugin(app: &mut App) {
    app.add_plugins(TilemapPlugin);
    app.add_systems(
        Update,
        (build, light_desks, fill_trays).chain().run_if(resource_changed::<Fold>).in_set(Step::Draw),
    );
}

#[derive(Component)]
struct Fixture;

#[derive(Component)]
struct Desk {
    seat: SeatId,
    /// Its picture with the screen dark, and lit.
    looks: [Sprite; 2],
}

#[derive(Component)]
struct Tray;

fn build(
    mut commands: Commands,
    fold: Res<Fold>,
    art: Res<Art>,
    mut built: Local<Arc<FloorPlan>>,
    old: Query<Entity, With<Fixture>>,
) {
    let plan = &fold.plan;
    if Arc::ptr_eq(&built, plan) {
        return;
    }
    *built = plan.clone();
    old.iter().for_each(|entity| commands.entity(entity).despawn());

    let size = TilemapSize { x: plan.width() as u32, y: plan.height() as u32 };
    let tile_size = TilemapTileSize { x: TILE as f32, y: TILE as f32 };
    for layer in 0..2 {
        let (map, mut storage) = (commands.spawn(Fixture).id(), TileStorage::empty(size));
        for (x, column) in (0..).zip(&plan.columns) {
            // A tilemap counts its rows from the bottom.
            for (y, ground) in (0..).zip(column.iter().rev()) {
                let Some(index) = [ground.0, ground.1][layer] else { continue };
                let (position, texture_index) = (TilePos { x, y }, TileTextureIndex(index));
                let tile = TileBundle { position, texture_index, tilemap_id: TilemapId(map), ..default() };
                storage.set(&position, commands.spawn((tile, Fixture)).id());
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

    for (index, prop) in plan.props.iter().enumerate() {
        let Some(sprite) = art.prop(&prop.sprite) else { continue };
        // Props on one line keep the order that they have in the map.
        let order = index as f32 / plan.props.len() as f32;
        let mut translation = Spot(Vec2::new(prop.x as f32, prop.y as f32)).translation(Vec2::ZERO, order * 4.0);
        if prop.flat {
            translation.z = 2.0 + order;
        }
        let mut entity =
            commands.spawn((Fixture, sprite.clone(), Anchor::BOTTOM_LEFT, Transform::from_translation(translation)));
        let lit = art.prop(&format!("{}_on", prop.sprite));
        let seat = || plan.seats.iter().find(|seat| prop.footprint().any(|tile| tile == seat.desk()));
        if let Some((lit, seat)) = lit.and_then(|lit| Some((lit, seat()?))) {
            entity.insert(Desk { seat: seat.id.clone(), looks: [sprite, lit] });
        }
    }
}

fn light_desks(fold: Res<Fold>, mut desks: Query<(&Desk, &mut Sprite)>) {
    let lit: HashSet<_> =
        fold.members.iter().filter(|it| it.status.is_working()).filter_map(|it| it.agent.seat.as_ref()).collect();
    for (desk, mut sprite) in &mut desks {
        sprite.rect = desk.looks[usize::from(lit.contains(&desk.seat))].rect;
    }
}

fn fill_trays(mut commands: Commands, fold: Res<Fold>, art: Res<Art>, old: Query<Entity, With<Tray>>) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let agents = fold.members.iter().filter(|member| member.unread > 0).map(|member| Party::from(&member.agent.id));
    for party in agents.chain([Party::Human]) {
        if let Some((icon, spot)) = Icon::tray(fold.unread(&party)).zip(desk_of(&fold, &party)) {
            let transform = Transform::from_translation(spot.translation(Vec2::ZERO, 5.0));
            commands.spawn((Tray, art.icons.sprite(icon.0, 0), Anchor::BOTTOM_CENTER, transform));
        }
    }
}
