//! The floor plan. It is state like any other, so seating needs no window and a replay needs no map file.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Role, SeatId, word_enum};

/// The side of a tile in art pixels.
pub const TILE: i32 = 16;

/// Column and row, from the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
pub struct Tile(pub i32, pub i32);

impl Tile {
    pub fn plus(self, columns: i32, rows: i32) -> Self {
        Self(self.0.saturating_add(columns), self.1.saturating_add(rows))
    }

    pub fn neighbours(self) -> [Self; 4] {
        [self.plus(1, 0), self.plus(-1, 0), self.plus(0, 1), self.plus(0, -1)]
    }

    /// In four-way steps, were nothing in the way.
    pub fn distance(self, other: Self) -> u32 {
        self.0.abs_diff(other.0) + self.1.abs_diff(other.1)
    }
}

impl std::str::FromStr for Tile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let index = |index: &str| index.trim().parse::<u16>().ok().map(i32::from);
        let tile = text.split_once(',').and_then(|(column, row)| Some(Self(index(column)?, index(row)?)));
        tile.ok_or("write a tile as its column and row, such as 12,8")
    }
}

impl std::fmt::Display for Tile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "column {}, row {}", self.0, self.1)
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct FloorPlan {
    /// From west to east, each from north to south.
    pub columns: Vec<Vec<Ground>>,
    pub props: Vec<Prop>,
    /// In the order in which they are filled.
    pub seats: Vec<Seat>,
    pub stations: Vec<Station>,
    /// Where two overlap, the later counts.
    pub rooms: Vec<Room>,
}

/// The floor tile, the wall tile, and whether people could stand there if no furniture did.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Ground(pub Option<u32>, pub Option<u32>, pub bool);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prop {
    /// The stem of its picture in `sprites/props`.
    pub sprite: String,
    /// Its bottom left corner and size, in art pixels.
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    /// How many rows it blocks, up from its bottom edge.
    pub depth: i32,
    /// Drawn under everyone, as a rug is.
    pub flat: bool,
    /// Seen only by day, as a patch of sun is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub daylight: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light: Option<Light>,
}

/// A pool of light at night. Its middle is in art pixels from the prop's top left corner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Light {
    pub x: i32,
    pub y: i32,
    pub radius: i32,
    pub colour: [u8; 3],
}

impl Prop {
    pub fn footprint(&self) -> impl Iterator<Item = Tile> + use<> {
        let (columns, bottom, depth) =
            (self.x / TILE..(self.x + self.width + TILE - 1) / TILE, self.y / TILE, self.depth);
        columns.flat_map(move |x| (bottom - depth..bottom).map(move |y| Tile(x, y)))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub id: SeatId,
    pub tile: Tile,
}

impl Seat {
    pub fn is_corner_office(&self) -> bool {
        self.id.as_str() == "corner"
    }

    pub fn desk(&self) -> Tile {
        self.tile.plus(0, 1)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Station {
    pub kind: StationKind,
    pub tile: Tile,
}

word_enum! {
    StationKind, "a station" {
        Door = "door",
        /// Where agents wait for the human, the first nearest the desk.
        Human = "human",
        HumanDesk = "human-desk",
        Library = "library",
        Server = "server",
        Web = "web",
        Gadget = "gadget",
        Coffee = "coffee",
        Whiteboard = "whiteboard",
        Archive = "archive",
        Lounge = "lounge",
        Meeting = "meeting",
        Sofa = "sofa",
        Candidate = "candidate",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Room {
    pub name: String,
    pub role: Option<Role>,
    pub top_left: Tile,
    pub width: i32,
    pub height: i32,
    /// The user has painted it over the map's rooms.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_painted: bool,
}

impl Room {
    pub fn contains(&self, Tile(x, y): Tile) -> bool {
        let Tile(left, top) = self.top_left;
        (left..left.saturating_add(self.width)).contains(&x) && (top..top.saturating_add(self.height)).contains(&y)
    }
}

impl FloorPlan {
    pub fn width(&self) -> i32 {
        self.columns.len() as i32
    }

    pub fn height(&self) -> i32 {
        self.columns.first().map_or(0, Vec::len) as i32
    }

    pub fn ground(&self, Tile(x, y): Tile) -> Ground {
        let ground = || self.columns.get(usize::try_from(x).ok()?)?.get(usize::try_from(y).ok()?);
        ground().copied().unwrap_or_default()
    }

    /// For looking up many at once.
    pub fn seat_tiles(&self) -> HashMap<&SeatId, Tile> {
        self.seats.iter().map(|seat| (&seat.id, seat.tile)).collect()
    }

    pub fn seat(&self, id: &SeatId) -> Option<&Seat> {
        self.seats.iter().find(|seat| seat.id == *id)
    }

    pub fn stations(&self, kind: StationKind) -> impl Iterator<Item = Tile> {
        self.stations.iter().filter(move |station| station.kind == kind).map(|station| station.tile)
    }

    pub fn door(&self) -> Tile {
        self.stations(StationKind::Door).next().unwrap_or_default()
    }

    pub fn room_at(&self, tile: Tile) -> Option<&Room> {
        self.rooms.iter().rev().find(|room| room.contains(tile))
    }

    /// The role of the department that the seat is in. The corner office is the manager's wherever it is drawn.
    pub fn role_of(&self, seat: &Seat) -> Option<Role> {
        if seat.is_corner_office() { Some(Role::manager()) } else { self.room_at(seat.tile)?.role.clone() }
    }

    /// The next number for a desk.
    pub fn new_seat_id(&self) -> SeatId {
        let numbers = self.seats.iter().filter_map(|seat| seat.id.as_str().strip_prefix("desk-")?.parse::<u32>().ok());
        format!("desk-{}", u64::from(numbers.max().unwrap_or(0)) + 1)
            .parse()
            .expect("a word and a number make a seat id")
    }

    /// Names a seat or a station that nobody could walk to.
    pub fn check(&self) -> Result<(), String> {
        let (ways, door) =
            (Ways::of(self), self.stations(StationKind::Door).next().ok_or("there is no station \"door\"")?);
        let (mut reached, mut unvisited) = (vec![false; ways.open.len()], VecDeque::from([door]));
        while let Some(tile) = unvisited.pop_front() {
            if ways.index(tile).is_some_and(|index| ways.open[index] && !std::mem::replace(&mut reached[index], true)) {
                unvisited.extend(tile.neighbours());
            }
        }
        let is_reached = |tile: Tile| ways.index(tile).is_some_and(|index| reached[index]);
        let is_beside = |tile: Tile| tile.neighbours().into_iter().any(is_reached);
        let stations = self.stations.iter().map(|Station { kind, tile }| match kind {
            StationKind::HumanDesk => ("station", kind.word(), *tile, true),
            StationKind::Sofa => ("station", kind.word(), *tile, is_beside(*tile)),
            _ => ("station", kind.word(), *tile, is_reached(*tile)),
        });
        let seats = self
            .seats
            .iter()
            .map(|seat| ("seat", seat.id.as_str(), seat.tile, self.ground(seat.tile).2 && is_beside(seat.tile)));
        match stations.chain(seats).find(|(.., is_fine)| !is_fine) {
            Some((kind, name, tile, _)) => {
                Err(format!("the {kind} \"{name}\" at {tile} cannot be reached from the door"))
            }
            None => Ok(()),
        }
    }
}

/// The tiles that anyone may cross: floor with no wall, furniture or chair on it.
#[derive(Default)]
pub struct Ways {
    size: Tile,
    open: Vec<bool>,
}

impl Ways {
    pub fn of(plan: &FloorPlan) -> Self {
        let open = plan.columns.iter().flatten().map(|ground| ground.2).collect();
        let mut ways = Self { size: Tile(plan.width(), plan.height()), open };
        for tile in plan.props.iter().flat_map(Prop::footprint).chain(plan.seats.iter().map(|seat| seat.tile)) {
            if let Some(index) = ways.index(tile) {
                ways.open[index] = false;
            }
        }
        ways
    }

    pub fn is_open(&self, tile: Tile) -> bool {
        self.index(tile).is_some_and(|index| self.open[index])
    }

    /// The open tile that is closest to `tile`, within a few.
    pub fn nearest(&self, tile: Tile) -> Option<Tile> {
        let around = (-3..=3).flat_map(|columns| (-3..=3).rev().map(move |rows| tile.plus(columns, rows)));
        around.filter(|it| self.is_open(*it)).min_by_key(|it| it.distance(tile))
    }

    fn index(&self, Tile(x, y): Tile) -> Option<usize> {
        ((0..self.size.0).contains(&x) && (0..self.size.1).contains(&y)).then(|| (x * self.size.1 + y) as usize)
    }
}
