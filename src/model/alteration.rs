//! The user's changes to the floor plan: furniture and desks that come, go and move, and departments that are painted.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{FloorPlan, Prop, Role, Room, Seat, SeatId, Station, StationKind, TILE, Tile, Ways};

/// Undone by the same with its two sides exchanged.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Alteration {
    pub remove: Pieces,
    pub add: Pieces,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pieces {
    pub props: Vec<Prop>,
    pub seats: Vec<Seat>,
    pub stations: Vec<Station>,
    pub rooms: Vec<Room>,
}

impl Pieces {
    /// One prop from the catalogue, standing on `tile` with its left end. A desk comes with a chair and a seat.
    pub fn new(plan: &FloorPlan, catalogue: &[Prop], sprite: &str, tile: Tile) -> Result<Self, String> {
        let find = |sprite: &str| {
            catalogue.iter().find(|prop| prop.sprite == sprite).ok_or(format!("there is no prop {sprite}"))
        };
        let prop = find(sprite)?;
        let at = |prop: &Prop, Tile(x, y)| Prop {
            x: x.saturating_mul(TILE),
            y: y.saturating_add(1).saturating_mul(TILE),
            ..prop.clone()
        };
        if !prop.is_desk() {
            return Ok(Self { props: vec![at(prop, tile)], ..Self::default() });
        }
        // Not `desk-N`, which a wing that is yet to be built may need.
        let id = (1..).filter_map(|n| format!("own-{n}").parse().ok()).find(|id: &SeatId| plan.seat(id).is_none());
        let seat = Seat { id: id.ok_or("no name is left for a seat")?, tile: tile.plus(1, -1) };
        Ok(Self {
            props: vec![at(find("chair_blue")?, seat.tile), at(prop, tile)],
            seats: vec![seat],
            ..Self::default()
        })
    }

    /// The frontmost furniture at a point in art pixels, with what belongs to it: a desk's chair and seat, or the places
    /// from which a machine is used.
    pub fn at(plan: &FloorPlan, x: i32, y: i32) -> Option<Self> {
        let covers =
            |it: &&Prop| (it.x..it.x + it.width).contains(&x) && (it.y - it.height..it.y).contains(&y) && !it.daylight;
        let prop = plan.props.iter().filter(covers).max_by_key(|prop| (!prop.flat, prop.y))?;
        let is_at =
            |prop: &Prop, seat: &Seat| prop.footprint().any(|tile| tile == seat.desk()) || prop.is_chair_of(seat);
        if let Some(seat) = plan.seats.iter().find(|seat| is_at(prop, seat)) {
            let props = plan.props.iter().filter(|prop| is_at(prop, seat)).cloned().collect();
            return Some(Self { props, seats: vec![seat.clone()], ..Self::default() });
        }
        let serves = |station: &&Station| match station.kind {
            StationKind::Door | StationKind::Lounge | StationKind::Human | StationKind::Candidate => false,
            StationKind::Sofa | StationKind::HumanDesk => prop.footprint().any(|tile| tile == station.tile),
            _ => prop.footprint().any(|tile| tile.plus(0, 1) == station.tile),
        };
        Some(Self {
            props: vec![prop.clone()],
            stations: plan.stations.iter().filter(serves).cloned().collect(),
            ..Self::default()
        })
    }

    pub fn moved(mut self, columns: i32, rows: i32) -> Self {
        let shift = |pixels: i32, tiles: i32| pixels.saturating_add(tiles.saturating_mul(TILE));
        self.props.iter_mut().for_each(|it| (it.x, it.y) = (shift(it.x, columns), shift(it.y, rows)));
        let tiles = self.seats.iter_mut().map(|it| &mut it.tile).chain(self.stations.iter_mut().map(|it| &mut it.tile));
        tiles.for_each(|tile| *tile = tile.plus(columns, rows));
        self
    }

    pub fn name(&self) -> String {
        match (self.seats.first(), self.props.last(), self.rooms.first()) {
            (Some(_), ..) => "desk".to_owned(),
            (_, Some(prop), _) => prop.sprite.replace('_', " "),
            (.., room) => room.map(|room| room.name.clone()).unwrap_or_default(),
        }
    }
}

impl Prop {
    pub fn is_desk(&self) -> bool {
        self.sprite.starts_with("desk_") && self.sprite != "desk_human"
    }

    fn is_chair_of(&self, seat: &Seat) -> bool {
        self.sprite.starts_with("chair_") && Tile((self.x + self.width / 2) / TILE, (self.y - 1) / TILE) == seat.tile
    }
}

impl Alteration {
    /// Makes the rectangle between two tiles a department, or with no role open plan. One tile stands for its whole room.
    pub fn paint(plan: &FloorPlan, from: Tile, to: Tile, role: Option<Role>) -> Self {
        let name = role.as_ref().map_or("open plan".to_owned(), Role::to_string);
        let whole = plan.room_at(from).filter(|_| from == to);
        let (top_left, width, height) = whole.map_or_else(
            || {
                (
                    Tile(from.0.min(to.0), from.1.min(to.1)),
                    from.0.abs_diff(to.0).min(9999) as i32 + 1,
                    from.1.abs_diff(to.1).min(9999) as i32 + 1,
                )
            },
            |room| (room.top_left, room.width, room.height),
        );
        let room = Room { name, role, top_left, width, height, is_painted: true };
        let is_covered = |old: &&Room| {
            old.is_painted
                && room.contains(old.top_left)
                && room.contains(old.top_left.plus(old.width - 1, old.height - 1))
        };
        let remove = Pieces { rooms: plan.rooms.iter().filter(is_covered).cloned().collect(), ..Pieces::default() };
        Self { remove, add: Pieces { rooms: vec![room], ..Pieces::default() } }
    }

    pub fn undone(self) -> Self {
        Self { remove: self.add, add: self.remove }
    }

    /// Adds a later change to this one. What one adds and the other removes drops out, so the sum stays small.
    pub fn then(&mut self, later: Self) {
        fn join<T: PartialEq>((removed, added): (&mut Vec<T>, &mut Vec<T>), remove: Vec<T>, add: Vec<T>) {
            removed.extend(take_out(added, remove));
            added.extend(take_out(removed, add));
        }
        let Self { remove, add } = self;
        join((&mut remove.props, &mut add.props), later.remove.props, later.add.props);
        join((&mut remove.seats, &mut add.seats), later.remove.seats, later.add.seats);
        join((&mut remove.stations, &mut add.stations), later.remove.stations, later.add.stations);
        join((&mut remove.rooms, &mut add.rooms), later.remove.rooms, later.add.rooms);
    }
}

/// Returns those that were not there.
fn take_out<T: PartialEq>(from: &mut Vec<T>, items: Vec<T>) -> Vec<T> {
    items
        .into_iter()
        .filter(|item| from.iter().position(|it| it == item).map(|index| from.remove(index)).is_none())
        .collect()
}

impl FloorPlan {
    /// Tells whether all that was to be removed was there.
    pub fn apply(&mut self, Alteration { remove, add }: Alteration) -> bool {
        let missing = take_out(&mut self.props, remove.props).len()
            + take_out(&mut self.seats, remove.seats).len()
            + take_out(&mut self.stations, remove.stations).len()
            + take_out(&mut self.rooms, remove.rooms).len();
        self.props.extend(add.props);
        self.seats.extend(add.seats);
        self.stations.extend(add.stations);
        self.rooms.extend(add.rooms);
        missing == 0
    }

    /// The plan with the change, or why it cannot be made.
    pub fn altered(&self, alteration: &Alteration) -> Result<Self, String> {
        let (mut plan, add) = (self.clone(), &alteration.add);
        if !plan.apply(Alteration { add: Pieces::default(), ..alteration.clone() }) {
            return Err("the floor has changed meanwhile".to_owned());
        }
        let is_inside = |prop: &Prop| {
            let has_size =
                (1..=256).contains(&prop.width) && (1..=256).contains(&prop.height) && (0..=8).contains(&prop.depth);
            has_size
                && (0..=self.width() * TILE - prop.width).contains(&prop.x)
                && (1..=self.height() * TILE).contains(&prop.y)
        };
        if !add.props.iter().all(is_inside) {
            return Err("that is outside the office".to_owned());
        }
        let (ways, stations) = (Ways::of(&plan), plan.stations.iter().map(|it| it.tile).collect::<HashSet<_>>());
        let mut needed = add.props.iter().flat_map(Prop::footprint).chain(add.seats.iter().map(|seat| seat.tile));
        match needed.find(|tile| !ways.is_open(*tile) || stations.contains(tile)) {
            Some(tile) if !plan.ground(tile).2 => return Err("a wall is in the way".to_owned()),
            Some(tile) if ways.is_open(tile) => return Err("people need to stand there".to_owned()),
            Some(_) => return Err("other furniture is in the way".to_owned()),
            None => {}
        }
        if let Some(seat) = add.seats.iter().find(|seat| plan.seat(&seat.id).is_some()) {
            return Err(format!("there is a seat {} already", seat.id));
        }
        if add.rooms.iter().any(|room| room.is_painted && room.role.as_ref().is_some_and(Role::is_manager)) {
            return Err("only the corner office makes a manager".to_owned());
        }
        plan.apply(Alteration { remove: Pieces::default(), add: add.clone() });
        plan.check().map(|()| plan).map_err(|problem| format!("that would wall someone in: {problem}"))
    }
}
