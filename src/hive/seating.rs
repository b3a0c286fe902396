//! Who sits where. An agent gets a desk in its role's department, or else in a wing, and the building grows to fit.

use std::{collections::HashSet, sync::Arc};

use super::{
    Hive,
    building::{Extent, Maps},
    files, map,
    registry::Registry,
};
use crate::model::{Change, FloorPlan, Role, Seat, SeatId};

/// Enough for the most agents that an office holds.
const MAX_WINGS: usize = 63;

/// The maps, and how much of them is built.
pub(super) struct Site {
    pub maps: Maps,
    pub extent: Extent,
    pub plan: Arc<FloorPlan>,
    /// Some of the maps are the user's.
    is_own: bool,
}

impl Site {
    pub fn new(maps: Maps) -> Self {
        Self { plan: Arc::new(maps.plan(Extent::default())), extent: Extent::default(), maps, is_own: false }
    }

    /// Takes the least growth, if any, after which the plan is what is wanted. Tells whether it is.
    fn grow_until(&mut self, is_wanted: impl Fn(&FloorPlan) -> bool) -> bool {
        if is_wanted(&self.plan) {
            return true;
        }
        let Extent { is_full, wings } = self.extent;
        // An office that has wings looks wrong half furnished.
        for extent in (wings + usize::from(is_full)..=MAX_WINGS).map(|wings| Extent { is_full: true, wings }) {
            let plan = self.maps.plan(extent);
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
        if !is_own && !self.site.is_own && !self.office.faults.contains_key("the map") {
            return;
        }
        let loaded = map::load(Some(&self.layout.maps()));
        let problem = loaded.as_ref().err().map(|it| format!("{}/{it}", self.layout.maps().display()));
        self.set_fault("the map", problem);
        if let Ok(maps) = loaded {
            self.site = Site { is_own, ..Site::new(maps) };
        }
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
