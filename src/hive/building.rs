//! Puts the maps together into a building of the size that the team needs. Growing it moves nothing.

use serde::{Deserialize, Serialize};

use crate::model::{FloorPlan, Ground, Prop, Room, Seat, Station, TILE, Tile};

/// The building gets another row of wings once it is this many times as wide as it is high.
const WIDEST: f32 = 2.4;

#[derive(Clone)]
pub struct Maps {
    /// The office furnished for a few, and with all its desks.
    pub small: FloorPlan,
    pub full: FloorPlan,
    pub(super) wings: Vec<Wing>,
    /// Every prop that there is, by name.
    pub catalogue: Vec<Prop>,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Extent {
    pub is_full: bool,
    pub wings: usize,
}

#[derive(Clone)]
pub(super) struct Wing {
    /// With no doorway open, the west one, the north one, and both.
    pub plans: [FloorPlan; 4],
    pub doorways: [Doorway; 2],
}

#[derive(Clone)]
pub(super) struct Doorway {
    pub side: Side,
    /// What differs when it is open: a tile, its place in `tiles.png`, and whether that is solid.
    pub cells: Vec<(Tile, u32, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    West,
    North,
}

impl Side {
    pub fn layer(self) -> &'static str {
        match self {
            Self::West => "door-west",
            Self::North => "door-north",
        }
    }
}

impl Wing {
    /// With its walls, which it shares with its neighbours.
    pub const SIZE: Tile = Tile(11, 21);
    const PITCH: Tile = Tile(Self::SIZE.0 - 1, Self::SIZE.1 - 1);
}

impl Maps {
    pub fn plan(&self, extent: Extent) -> FloorPlan {
        let mut plan = if extent.is_full { self.full.clone() } else { self.small.clone() };
        // Numbered as if the office were full, so that filling it renames no seat in a wing.
        let mut numbering = FloorPlan { seats: self.full.seats.clone(), ..FloorPlan::default() };
        for (index, corner) in wing_sites(&self.full).take(extent.wings).enumerate() {
            add_wing(&mut plan, &self.wings[index % self.wings.len()], corner, &mut numbering);
        }
        plan
    }
}

/// The top left tile of each wing, in the order of building.
fn wing_sites(office: &FloorPlan) -> impl Iterator<Item = Tile> + use<> {
    let Tile(across, down) = Wing::PITCH;
    let cells = |side: i32, pitch: i32| ((side + pitch - 2) / pitch).max(1);
    let (mut columns, mut rows) = (cells(office.width(), across), cells(office.height(), down));
    let next_strip = move || {
        if ((columns * across) as f32) < WIDEST * (rows * down) as f32 {
            columns += 1;
            (0..rows).map(|row| Tile((columns - 1) * across, row * down)).collect::<Vec<_>>()
        } else {
            rows += 1;
            (0..columns).map(|column| Tile(column * across, (rows - 1) * down)).collect()
        }
    };
    std::iter::repeat_with(next_strip).flatten()
}

fn add_wing(plan: &mut FloorPlan, wing: &Wing, corner: Tile, numbering: &mut FloorPlan) {
    let moved = |Tile(x, y)| corner.plus(x, y);
    let leads_somewhere = |Doorway { side, cells }: &Doorway| {
        let beyond = |Tile(x, y)| {
            if *side == Side::West { (x == 0).then_some(Tile(-1, y)) } else { (y == 0).then_some(Tile(x, -1)) }
        };
        let mut gaps = cells.iter().filter(|(.., is_solid)| !is_solid).filter_map(|(tile, ..)| beyond(*tile));
        gaps.any(|tile| plan.ground(moved(tile)).2)
    };
    let is_open = wing.doorways.each_ref().map(leads_somewhere);
    let part = &wing.plans[usize::from(is_open[0]) + 2 * usize::from(is_open[1])];

    let Tile(width, height) = moved(Wing::SIZE);
    let height = height.max(plan.height()) as usize;
    plan.columns.resize(plan.columns.len().max(width as usize), Vec::new());
    plan.columns.iter_mut().for_each(|column| column.resize(height, Ground::default()));
    for (x, column) in part.columns.iter().enumerate() {
        plan.columns[corner.0 as usize + x][corner.1 as usize..][..column.len()].copy_from_slice(column);
    }
    for (doorway, _) in wing.doorways.iter().zip(is_open).filter(|(_, is_open)| *is_open) {
        for &(tile, id, is_solid) in &doorway.cells {
            let ground = &mut plan.columns[moved(tile).0 as usize][moved(tile).1 as usize];
            *ground = if is_solid { Ground(ground.0, Some(id), false) } else { Ground(Some(id), None, true) };
        }
    }
    plan.props.extend(part.props.iter().map(|it| Prop {
        x: it.x + corner.0 * TILE,
        y: it.y + corner.1 * TILE,
        ..it.clone()
    }));
    plan.stations.extend(part.stations.iter().map(|it| Station { kind: it.kind, tile: moved(it.tile) }));
    plan.rooms.extend(part.rooms.iter().map(|it| Room { top_left: moved(it.top_left), ..it.clone() }));
    for seat in &part.seats {
        let seat = Seat { id: numbering.new_seat_id(), tile: moved(seat.tile) };
        numbering.seats = vec![seat.clone()];
        plan.seats.push(seat);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_every_size_all_can_be_reached_and_no_seat_has_moved() {
        let maps = crate::hive::map::load(None).unwrap();
        let largest = maps.plan(Extent { is_full: true, wings: 63 });
        assert!(largest.seats.len() > 500);
        for extent in (0..=63).flat_map(|wings| [false, true].map(|is_full| Extent { is_full, wings })) {
            let plan = maps.plan(extent);
            assert_eq!(plan.check(), Ok(()), "{extent:?}");
            assert!(plan.seats.iter().all(|seat| largest.seat(&seat.id) == Some(seat)), "{extent:?}");
            assert!(plan.width() < 3 * plan.height(), "{extent:?} is a corridor");
        }
    }
}
