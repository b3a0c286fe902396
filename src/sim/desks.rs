//! Draws what a desk tells: its monitor, its mail tray, the paper of a filling context, and the breaker's signs.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    Fold, Motion, Spot, Step,
    art::{Art, Icon, LIGHTS_OUT},
    envelopes::tray_of,
    sprite::{Anchor, Layer, Sprite, UNTINTED},
};
use crate::model::{Breaker, Party, Tile};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (dress.run_if(resource_changed::<Fold>), (light, flash)).chain().in_set(Step::Draw));
}

#[derive(Component)]
pub struct Desk {
    pub seat: Tile,
    /// Its picture with the screen dark, and lit.
    pub looks: [Rect; 2],
}

/// With the tile that it belongs to.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
struct Item(Tile, Kind);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Tray(Icon),
    Paper(Icon),
    Beacon,
    TapeBehind,
    TapeBefore,
}

fn dress(mut commands: Commands, fold: Res<Fold>, art: Res<Art>, shown: Query<(Entity, &Item)>) {
    let seats = fold.plan.seat_tiles();
    let humans = Icon::tray(fold.human_unread).zip(tray_of(&fold, &Party::Human));
    let mut wanted: Vec<_> =
        humans.map(|(icon, spot)| Item(spot.tile().plus(0, -1), Kind::Tray(icon))).into_iter().collect();
    for (member, &seat) in fold.members.iter().filter_map(|it| Some((it, seats.get(it.agent.seat.as_ref()?)?))) {
        let is_taped = member.breaker == Breaker::Constrained;
        let kinds = [
            Icon::tray(member.unread).map(Kind::Tray),
            member.gauges.context.and_then(Icon::paper).map(Kind::Paper),
            (member.breaker == Breaker::Steering).then_some(Kind::Beacon),
            is_taped.then_some(Kind::TapeBehind),
            is_taped.then_some(Kind::TapeBefore),
        ];
        wanted.extend(kinds.into_iter().flatten().map(|kind| Item(seat, kind)));
    }
    let mut old: HashMap<_, _> = shown.iter().map(|(entity, item)| (*item, entity)).collect();
    for item @ Item(seat, kind) in wanted.into_iter().filter(|item| old.remove(item).is_none()) {
        let desk = Spot::of(seat.plus(0, 1));
        let (part, place) = match kind {
            Kind::Tray(icon) => (Some(art.icon(icon)), desk.place(vec2(16.0, 0.0), Layer::Ring)),
            Kind::Paper(icon) => (Some(art.icon(icon)), desk.place(vec2(-14.0, 8.0), Layer::OnDesk)),
            Kind::Beacon => (Some(art.icon(Icon::beacon(0))), desk.place(vec2(14.0, 13.0), Layer::OnDesk)),
            Kind::TapeBehind => {
                (art.prop_rect("tape_back"), Spot::of(seat.plus(0, -1)).place(vec2(0.0, -34.0), Layer::OnDesk))
            }
            Kind::TapeBefore => (art.prop_rect("tape_front"), desk.place(vec2(0.0, -2.0), Layer::BeforePerson)),
        };
        commands.spawn((item, Sprite::new(part, Anchor::Feet, place)));
    }
    old.into_values().for_each(|entity| commands.entity(entity).despawn());
}

fn light(fold: Res<Fold>, mut desks: Query<(&Desk, &mut Sprite)>, new: Query<(), Added<Desk>>) {
    if !fold.is_changed() && new.is_empty() {
        return;
    }
    let seats = fold.plan.seat_tiles();
    let sitters: HashMap<_, _> =
        fold.members.iter().filter_map(|it| Some((*seats.get(it.agent.seat.as_ref()?)?, it))).collect();
    for (desk, mut sprite) in &mut desks {
        let sitter = sitters.get(&desk.seat);
        sprite.part = Some(desk.looks[usize::from(sitter.is_some_and(|it| it.status.is_working()))]);
        sprite.tint = if sitter.is_some_and(|it| it.breaker == Breaker::Stopped) { LIGHTS_OUT } else { UNTINTED };
    }
}

fn flash((art, time, motion): (Res<Art>, Res<Time>, Res<Motion>), mut items: Query<(&Item, &mut Sprite)>) {
    for (_, mut sprite) in items.iter_mut().filter(|(item, _)| item.1 == Kind::Beacon) {
        sprite.part = Some(art.icon(Icon::beacon((motion.beat(&time) * 3.0) as u32)));
    }
}
