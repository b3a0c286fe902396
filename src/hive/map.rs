//! Turns the Tiled maps into a floor plan.

use std::{
    io::{self, Cursor},
    path::Path,
};

use include_dir::{Dir, include_dir};
use tiled::{Layer, Map, Object, Properties, PropertyValue};

use crate::model::{FloorPlan, Ground, Prop, Room, Seat, Station, TILE, Tile};

static MAPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/maps");

/// The office with as many wings as `desks` people need, besides the manager.
pub fn plan_for(desks: usize) -> Result<FloorPlan, String> {
    let mut plan = load("office.tmx")?;
    if plan.seats.len() <= desks {
        let wing = load("wing.tmx")?;
        while plan.seats.len() <= desks {
            plan.add_wing(&wing);
        }
    }
    Ok(plan)
}

fn load(name: &str) -> Result<FloorPlan, String> {
    let read = |path: &Path| {
        MAPS.get_file(path).map(|file| Cursor::new(file.contents())).ok_or(io::Error::from(io::ErrorKind::NotFound))
    };
    let map = tiled::Loader::with_reader(read).load_tmx_map(name).map_err(|error| error.to_string());
    map.and_then(|map| plan_of(&map)).map_err(|problem| format!("{name}: {problem}"))
}

fn plan_of(map: &Map) -> Result<FloorPlan, String> {
    let layer = |name| map.layers().find(|layer| layer.name == name).ok_or(format!("the layer \"{name}\" is missing"));
    let tiles = |it: Layer<'_>, x, y| {
        let tile = it.as_tile_layer()?.get_tile(x, y)?;
        Some((tile.id(), tile.get_tile().is_some_and(|tile| is_set(&tile.properties, "solid"))))
    };
    let (floor, walls) = (layer("floor")?, layer("walls")?);
    let ground = |x, y| {
        let (floor, wall) = (tiles(floor, x, y), tiles(walls, x, y));
        let walkable = floor.is_some() && ![floor, wall].into_iter().flatten().any(|(_, solid)| solid);
        Ground(floor.map(|(id, _)| id), wall.map(|(id, _)| id), walkable)
    };
    let columns = (0..map.width as i32).map(|x| (0..map.height as i32).map(|y| ground(x, y)).collect()).collect();
    let mut plan = FloorPlan { columns, ..FloorPlan::default() };

    for (name, add) in [("props", add_prop as fn(&mut FloorPlan, &Object) -> _), ("places", add_place)] {
        for object in layer(name)?.as_object_layer().ok_or(format!("\"{name}\" is no object layer"))?.objects() {
            add(&mut plan, &object)
                .map_err(|problem| format!("object {} \"{}\": {problem}", object.id(), object.name))?;
        }
    }
    plan.seats.sort_by_key(|seat| (!seat.is_corner_office(), seat.id.as_str().len(), seat.id.clone()));
    Ok(plan)
}

fn add_prop(plan: &mut FloorPlan, object: &Object) -> Result<(), String> {
    let tile = object.get_tile().and_then(|tile| tile.get_tile()).ok_or("it is not a tile object")?;
    let image = tile.image.as_ref().ok_or("its tile has no image")?;
    let prop = Prop {
        sprite: image.source.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        x: object.x as i32,
        y: object.y as i32,
        width: image.width,
        height: image.height,
        depth: if let Some(PropertyValue::IntValue(depth)) = tile.properties.get("depth") { *depth } else { 0 },
        flat: is_set(&tile.properties, "flat"),
    };
    for Tile(x, y) in prop.footprint() {
        let ground = plan.columns.get_mut(x as usize).and_then(|column| column.get_mut(y as usize));
        ground.ok_or("it stands outside the map")?.2 = false;
    }
    plan.props.push(prop);
    Ok(())
}

fn add_place(plan: &mut FloorPlan, object: &Object) -> Result<(), String> {
    let tile = Tile(object.x as i32 / TILE, object.y as i32 / TILE);
    match (object.user_type.as_str(), &object.shape) {
        ("seat", _) => plan.seats.push(Seat { id: object.name.parse()?, tile }),
        ("station", _) => plan.stations.push(Station { kind: object.name.parse()?, tile }),
        ("room", &tiled::ObjectShape::Rect { width, height }) => {
            let role = match object.properties.get("role") {
                Some(PropertyValue::StringValue(role)) => Some(role.parse()?),
                _ => None,
            };
            let (width, height) = (width as i32 / TILE, height as i32 / TILE);
            plan.rooms.push(Room { name: object.name.clone(), role, top_left: tile, width, height });
        }
        _ => return Err("it is no seat, station or rectangular room".to_owned()),
    }
    Ok(())
}

fn is_set(properties: &Properties, name: &str) -> bool {
    matches!(properties.get(name), Some(PropertyValue::BoolValue(true)))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn wings_add_seats_and_move_none() {
        let (small, large) = (plan_for(3).unwrap(), plan_for(200).unwrap());
        assert!(small.seats[0].is_corner_office());
        assert_eq!(large.seats[..small.seats.len()], small.seats);
        assert!(large.seats.len() > 200);
        assert_eq!(large.seats.iter().map(|seat| &seat.id).collect::<HashSet<_>>().len(), large.seats.len());
        assert!(large.seats.iter().all(|seat| large.is_walkable(seat.tile)));
    }
}
