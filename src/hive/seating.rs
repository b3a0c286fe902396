//! Who sits where. An agent gets a desk in its role's department, or else in a wing, and the building grows to fit.

use std::{collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Hive,
    building::{Extent, Maps},
    error::Result,
    files, map,
    registry::Registry,
};
use crate::model::{Alteration, Change, FloorPlan, Pieces, Placement, Prop, Role, Seat, SeatId};

/// Enough for the most agents that an office holds.
const MAX_WINGS: usize = 63;

/// `floor.json`: the sum of what the user has built.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub(super) struct Changes {
    /// How far the office had grown. Its furniture is not exchanged under what the user has placed.
    extent: Extent,
    #[serde(flatten)]
    alteration: Alteration,
}

/// The maps, and how much of them is built.
pub(super) struct Site {
    pub maps: Maps,
    changes: Changes,
    extent: Extent,
    plan: Arc<FloorPlan>,
    /// Some of the maps are the user's.
    is_own: bool,
}

impl Site {
    pub fn new(maps: Maps, changes: Changes) -> Self {
        let mut site = Self { plan: Arc::default(), extent: changes.extent, maps, changes, is_own: false };
        site.plan = Arc::new(site.plan_at(site.extent));
        site
    }

    fn plan_at(&self, extent: Extent) -> FloorPlan {
        let mut plan = self.maps.plan(extent);
        // What a newer map no longer has need not be removed.
        plan.apply(self.changes.alteration.clone());
        plan
    }

    /// Takes the least growth, if any, after which the plan is what is wanted. Tells whether it is.
    fn grow_until(&mut self, is_wanted: impl Fn(&FloorPlan) -> bool) -> bool {
        if is_wanted(&self.plan) {
            return true;
        }
        let Extent { is_full, wings } = self.extent;
        let fills = !is_full && self.changes.alteration == Alteration::default();
        for extent in (wings + usize::from(!fills)..=MAX_WINGS).map(|wings| Extent { is_full: is_full || fills, wings })
        {
            let plan = self.plan_at(extent);
            // A map of the user's may have no doorway for a wing.
            if plan.check().is_err() {
                break;
            }
            if is_wanted(&plan) {
                (self.extent, self.plan) = (extent, Arc::new(plan));
                return true;
            }
        }
        false
    }

    /// A free desk for the role.
    pub fn desk_for(&mut self, role: &Role, taken: &HashSet<SeatId>) -> Option<SeatId> {
        let free = |plan: &FloorPlan, is_fit: &dyn Fn(Option<Role>) -> bool| {
            let is_free = |seat: &&Seat| !taken.contains(&seat.id) && is_fit(plan.role_of(seat));
            plan.seats.iter().find(is_free).map(|seat| seat.id.clone())
        };
        let own = |plan: &FloorPlan| free(plan, &|room| room.as_ref() == Some(role));
        let fitting = |plan: &FloorPlan| own(plan).or_else(|| free(plan, &|room| room.is_none()));
        self.grow_until(|plan| fitting(plan).is_some());
        fitting(&self.plan).or_else(|| free(&self.plan, &|room| room.is_none_or(|room| !room.is_manager())))
    }
}

impl Hive {
    /// A map that does not load shows as a fault, and the last good one stays: at a start, the built-in one.
    pub(super) fn reload_maps(&mut self) {
        let is_own = !files::names_in(&self.layout.maps()).unwrap_or_default().is_empty();
        let is_altered = self.changes.refresh(parse_changes);
        if !(is_own
            || is_altered
            || self.changes.problem().is_some()
            || self.site.is_own
            || self.office.faults.contains_key("the map"))
        {
            return;
        }
        let site = || {
            let maps =
                map::load(Some(&self.layout.maps())).map_err(|it| format!("{}/{it}", self.layout.maps().display()))?;
            self.changes.writable()?;
            let (changes, file) = (self.changes.value().clone(), self.layout.floor_changes());
            let mut plan = maps.plan(changes.extent);
            plan.apply(Alteration { add: Pieces::default(), ..changes.alteration.clone() });
            let fitted = plan.altered(&Alteration { remove: Pieces::default(), ..changes.alteration.clone() });
            fitted.map_err(|problem| format!("{} does not fit the map: {problem}", file.display()))?;
            Ok::<_, String>(Site { is_own, ..Site::new(maps, changes) })
        };
        let problem = site().map(|site| self.site = site).err();
        self.set_fault("the map", problem);
    }

    pub fn catalogue(&self) -> &[Prop] {
        &self.site.maps.catalogue
    }

    pub fn alter(&mut self, alteration: Alteration, placements: &[Placement]) -> Result<()> {
        if let Some(problem) = self.office.faults.get("the map") {
            return Err(format!("mend the map first: {problem}").into());
        }
        self.office.moves_for(&alteration)?;
        alteration.add.rooms.iter().try_for_each(|room| self.check_place(None, room.role.as_ref()))?;
        let mut changes = Changes { extent: self.site.extent, alteration: self.site.changes.alteration.clone() };
        changes.alteration.then(alteration);
        if changes.alteration == Alteration::default() {
            changes.extent = Extent::default();
        }
        self.changes.save(changes.clone())?;
        self.site.changes = changes;
        self.site.plan = Arc::new(self.site.plan_at(self.site.extent));
        self.pending.commit.lines.push("the human changed the floor".to_owned());
        self.touch(self.layout.floor_changes());
        self.place(placements)
    }

    /// Gives a seat to whoever has none.
    pub(super) fn seat_everyone(&mut self, registry: &mut Registry) {
        let mut taken: HashSet<_> = registry.present().filter_map(|agent| agent.seat.clone()).collect();
        let mut missing: Vec<_> = taken.iter().filter(|seat| self.site.plan.seat(seat).is_none()).collect();
        missing.sort_by_key(|seat| std::cmp::Reverse((seat.as_str().len(), (*seat).clone())));
        missing.into_iter().for_each(|seat| _ = self.site.grow_until(|plan| plan.seat(seat).is_some()));

        // Look 0 is the manager's.
        let mut last_look = registry.agents.iter().map(|agent| agent.look).max().unwrap_or(0);
        let is_map_broken = self.office.faults.contains_key("the map");
        for agent in &mut registry.agents {
            if agent.look == 0 && !agent.role.is_manager() {
                last_look = last_look.saturating_add(1);
                agent.look = last_look;
            }
            // A seat of a map that is broken for now is kept for when it is mended.
            let is_seated =
                agent.seat.as_ref().is_some_and(|seat| is_map_broken || self.site.plan.seat(seat).is_some());
            if agent.dismissed_at.is_none() && !is_seated {
                agent.seat = self.site.desk_for(&agent.role, &taken);
                taken.extend(agent.seat.clone());
            }
        }
        if !Arc::ptr_eq(&self.site.plan, &self.office.plan) && self.site.plan != self.office.plan {
            self.emit(Change::FloorChanged { plan: self.site.plan.clone() });
        }
    }
}

fn parse_changes(text: &str) -> Result<Changes, String> {
    let changes: Changes = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if changes.extent.wings > MAX_WINGS { Err(format!("an office has at most {MAX_WINGS} wings")) } else { Ok(changes) }
}
