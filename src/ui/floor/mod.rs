//! What lies over the floor, and all that the pointer and the keys do there.

pub mod build;
pub mod chips;
mod dragging;
pub mod lenses;
pub mod notices;
mod steering;
mod strip;
pub mod tags;
mod things;

use bevy::math;
use bevy_egui::egui::{CursorIcon, DragAndDrop, Key, Painter, Pos2, Rect, Response, Sense, Ui, Vec2};
pub use dragging::Held;
pub use steering::wheel_steps;

use self::{
    tags::{Figure, Person, Projection, Who},
    things::Thing,
};
use super::{
    actions::{self, Menu},
    panels::Panel,
    shell::Shared,
};
use crate::sim::{
    Spot,
    envelopes::Flight,
    extras::{Extra, Steering},
    hand::Hand,
    whiteboard::Card,
};

/// What the simulation has on the floor, and the user's hold on it.
pub struct Scene<'a> {
    pub people: Vec<Person<'a>>,
    pub extras: Vec<(&'a Extra, &'a Spot)>,
    pub flights: Vec<(&'a Flight, &'a Spot)>,
    pub cards: Vec<&'a Card>,
    pub hand: &'a mut Hand,
    pub steering: &'a mut Steering,
}

#[derive(Default)]
pub struct Floor {
    pub builder: build::Builder,
    /// What the button went down on, while it is down.
    press: Option<Press>,
}

enum Press {
    /// To pan, or with Shift to select those in a box.
    Floor {
        from: Pos2,
        selects: bool,
    },
    On(Thing),
}

/// The floor's part of one frame.
pub struct Canvas<'a> {
    pub ui: &'a Ui,
    pub painter: Painter,
    pub response: Response,
    pub projection: Projection,
    /// Wherever it is over the floor, also while something is dragged in from a panel.
    pub pointer: Option<Pos2>,
}

impl Floor {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, mut scene: Scene) {
        let (area, scale) = (ui.available_rect_before_wrap(), ui.pixels_per_point());
        shared.view.area =
            math::Rect::from_corners(physical(area.min.to_vec2(), scale), physical(area.max.to_vec2(), scale));
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        let pointer = ui.input(|input| input.pointer.latest_pos()).filter(|_| response.contains_pointer());
        let canvas = Canvas {
            ui,
            painter: ui.painter_at(area),
            response,
            projection: Projection::new(shared.view, scale),
            pointer,
        };

        let is_building = shared.focus.panel == Some(Panel::Build);
        lenses::paint(&canvas, shared, is_building);
        let held = DragAndDrop::payload::<Held>(ui.ctx());
        let is_dragging = ui.input(|input| input.pointer.is_decidedly_dragging());
        if let Some(held) = held.as_deref().filter(|_| is_dragging) {
            dragging::light_targets(&canvas, shared.office, held);
        }
        let above_strip = canvas.painter.with_clip_rect(area.with_max_y(area.max.y - strip::HEIGHT));
        let figures =
            tags::paint(&above_strip, canvas.projection, &scene.people, &scene.extras, &shared.focus.selected);
        if is_building {
            self.builder.show(&canvas, shared);
        } else {
            self.play(&canvas, shared, &mut scene, &figures);
        }

        let held = DragAndDrop::payload::<Held>(ui.ctx());
        (scene.hand.agents, scene.hand.candidate) = match held.as_deref() {
            Some(Held::Agents(agents)) => (agents.clone(), None),
            Some(Held::Candidate(candidate)) => (Vec::new(), Some(candidate.clone())),
            _ => (Vec::new(), None),
        };
        scene.hand.at = ui
            .input(|input| input.pointer.latest_pos())
            .map_or(scene.hand.at, |at| canvas.projection.spot(area.clamp(at)));
        if let Some(held) = held.filter(|_| is_dragging) {
            dragging::carry(&canvas, shared, &held, &figures);
        }
        let pans = if is_building {
            self.builder.pans()
        } else {
            matches!(self.press, Some(Press::Floor { selects: false, .. }))
        };
        steering::steer(&canvas, shared, scene.steering, pans);
        notices::show(ui, shared, area);
        strip::show(ui, shared, area);
    }

    fn play(&mut self, canvas: &Canvas, shared: &mut Shared, scene: &mut Scene, figures: &[Figure]) {
        let Canvas { ui, response, .. } = canvas;
        let (modifiers, is_pressed, is_down) =
            ui.input(|it| (it.modifiers, it.pointer.primary_pressed(), it.pointer.primary_down()));
        // A quick hand is well on its way by the frame that reports the press.
        let origin = ui.input(|input| input.pointer.press_origin()).or(canvas.pointer);
        let thing_at = |at: Option<Pos2>| things::at(canvas.projection, shared.office, scene, figures, at?);
        let pointed = thing_at(canvas.pointer).filter(|_| !is_down);
        if is_pressed && (response.is_pointer_button_down_on() || response.clicked()) {
            let thing = thing_at(origin);
            if let Some(held) = thing
                .as_ref()
                .filter(|_| !modifiers.shift && !shared.session.is_past())
                .and_then(|thing| thing.held(&shared.focus.selected))
            {
                DragAndDrop::set_payload(ui.ctx(), held);
            }
            self.press = thing.map(Press::On).or(origin.map(|from| Press::Floor { from, selects: modifiers.shift }));
        }
        if let Some((thing, at)) = pointed.as_ref().zip(canvas.pointer) {
            ui.ctx().set_cursor_icon(if thing.held(&[]).is_some() && !shared.session.is_past() {
                CursorIcon::Grab
            } else {
                CursorIcon::PointingHand
            });
            thing.hint(shared.office).into_iter().for_each(|hint| chips::caption(canvas, at, &hint, true));
        }

        match (&self.press, canvas.pointer) {
            (Some(Press::On(Thing::Agent(id))), _) if response.clicked() && modifiers.shift => {
                let was_selected = shared.focus.selected.extract_if(.., |it| it == id).count() > 0;
                shared.focus.selected.extend((!was_selected).then(|| id.clone()));
            }
            (Some(Press::On(thing)), _) if response.clicked() => thing.clone().open(shared),
            (Some(Press::Floor { .. }), Some(at)) if response.clicked() => {
                scene.steering.goal = Some(Spot(canvas.projection.spot(at) + math::Vec2::Y).tile());
                shared.focus.selected.clear();
            }
            (Some(Press::Floor { from, selects: true }), Some(to)) if response.dragged() => {
                let frame = Rect::from_two_pos(*from, to);
                chips::outline(canvas, frame, super::theme::HONEY);
                let agent = |figure: &Figure| if let Who::Agent(id) = &figure.who { Some(id.clone()) } else { None };
                shared.focus.selected =
                    figures.iter().filter(|it| frame.intersects(it.body)).filter_map(agent).collect();
            }
            _ => {}
        }
        // The hint is for one who is walking, and not for one who points.
        scene.steering.has_walked &= !matches!(self.press, Some(Press::On(_)));
        self.press.take_if(|_| !is_down);

        if let Some(Thing::Agent(id)) = pointed.filter(|_| response.secondary_clicked())
            && !shared.focus.selected.contains(&id)
        {
            shared.focus.selected = vec![id];
        }
        response.context_menu(|ui| {
            crate::ui::menus::menu(
                ui,
                shared,
                if shared.focus.selected.is_empty() { Menu::Office } else { Menu::Agent },
            )
        });

        if !actions::is_typing(ui, shared) {
            things::offer_nearest(canvas, shared, scene);
            // Escape first lets go of what is held.
            if ui.input(|input| input.key_pressed(Key::Escape)) && !is_down {
                shared.focus.selected.clear();
                shared.focus.go_back();
            }
        }
    }
}

pub fn physical(points: Vec2, scale: f32) -> math::Vec2 {
    math::vec2(points.x, points.y) * scale
}
