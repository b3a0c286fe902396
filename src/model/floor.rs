//! The floor plan. It is state like any other, so seating needs no window and a replay needs no map file.

use serde::{Deserialize, Serialize};

use super::{Role, SeatId, word_enum};

/// The side of a tile in art pixels.
pub const TILE: i32 = 16;

/// Column and row, from the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
pub struct Tile(pub i32, pub i32);

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct FloorPlan {
    /// From west to east, each from north to south, so that a wing only appends.
    pub columns: Vec<Vec<Ground>>,
    pub props: Vec<Prop>,
    /// In the order in which they are filled.
    pub seats: Vec<Seat>,
    pub stations: Vec<Station>,
    pub rooms: Vec<Room>,
}

/// The floor tile, the wall tile, and whether people can stand there.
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
        Tile(self.tile.0, self.tile.1 + 1)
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
        /// Where agents wait for the human.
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
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Room {
    pub name: String,
    pub role: Option<Role>,
    pub top_left: Tile,
    pub width: i32,
    pub height: i32,
}

impl FloorPlan {
    pub fn width(&self) -> i32 {
        self.columns.len() as i32
    }

    pub fn height(&self) -> i32 {
        self.columns.first().map_or(0, Vec::len) as i32
    }

    pub fn is_walkable(&self, Tile(x, y): Tile) -> bool {
        let ground = || self.columns.get(usize::try_from(x).ok()?)?.get(usize::try_from(y).ok()?);
        ground().is_some_and(|ground| ground.2)
    }

    pub fn seat(&self, id: &SeatId) -> Option<&Seat> {
        self.seats.iter().find(|seat| seat.id == *id)
    }

    pub fn stations(&self, kind: StationKind) -> impl Iterator<Item = Tile> {
        self.stations.iter().filter(move |station| station.kind == kind).map(|station| station.tile)
    }

    /// Builds `wing` on to the east. Its first column is the shared wall, and nothing that stands moves.
    pub fn add_wing(&mut self, wing: &Self) {
        self.columns.pop();
        let shift = self.width();
        let moved = |Tile(x, y)| Tile(x + shift, y);
        self.columns.extend(wing.columns.iter().cloned());
        self.props.extend(wing.props.iter().map(|prop| Prop { x: prop.x + shift * TILE, ..prop.clone() }));
        self.stations.extend(wing.stations.iter().map(|it| Station { kind: it.kind, tile: moved(it.tile) }));
        self.rooms.extend(wing.rooms.iter().map(|room| Room { top_left: moved(room.top_left), ..room.clone() }));
        for seat in &wing.seats {
            // Numbering goes on from the desks before; the corner office stands in for desk 0.
            let id = format!("desk-{}", self.seats.len()).parse().expect("a word and a number make a seat id");
            self.seats.push(Seat { id, tile: moved(seat.tile) });
        }
    }
}
