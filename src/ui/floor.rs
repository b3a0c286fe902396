//! What lies over the floor: name tags, faults, and the pointer's panning, zooming and selecting.

use bevy::math;
use bevy_egui::egui::{self, CursorIcon, Event, Key, MouseWheelUnit, Rect, Response, Sense, Ui, Vec2, vec2};

use super::{
    Shared,
    tags::{self, Lens, Person},
    theme, widgets,
};
use crate::{
    model::{Member, Status},
    sim::camera::{Framing, View},
};

/// Of a touchpad's travel, for one step of zoom.
const POINTS_PER_STEP: f32 = 60.0;

pub fn show<'a>(ui: &mut Ui, shared: &mut Shared, view: &mut View, people: impl Iterator<Item = Person<'a>>) {
    let (area, scale) = (ui.available_rect_before_wrap(), ui.pixels_per_point());
    view.area = math::Rect::from_corners(physical(area.min.to_vec2(), scale), physical(area.max.to_vec2(), scale));
    let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
    let figures =
        tags::paint(&ui.painter_at(area), Lens { view, pixels_per_point: scale }, people, shared.selected.as_slice());
    let is_under = |rect: Rect| response.hover_pos().is_some_and(|pointer| rect.contains(pointer));
    let pointed =
        figures.iter().rfind(|it| is_under(it.body) || it.tag.is_some_and(is_under)).map(|it| it.avatar.id.clone());
    if pointed.is_some() {
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    }
    if response.clicked() {
        *shared.selected = pointed;
    }
    steer(ui, &response, view);
    warn(ui, shared, area);
}

pub fn physical(points: Vec2, scale: f32) -> math::Vec2 {
    math::vec2(points.x, points.y) * scale
}

fn steer(ui: &Ui, floor: &Response, view: &mut View) {
    let scale = ui.pixels_per_point();
    if floor.dragged() {
        view.pan(physical(floor.drag_delta(), scale));
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }
    if let Some(pointer) = floor.hover_pos() {
        let steps = wheel_steps(ui, POINTS_PER_STEP).clamp(-1, 1);
        if steps != 0 {
            view.zoom_by(steps, physical(pointer.to_vec2(), scale));
        }
    }
    // Keys meant for a terminal or a text box never move the camera.
    if ui.memory(|memory| memory.focused().is_none()) {
        ui.input(|input| {
            let axis = |less, more| f32::from(input.key_down(less)) - f32::from(input.key_down(more));
            let push = vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown));
            if push != Vec2::ZERO {
                view.pan(physical(push * 600.0 * input.stable_dt.min(0.1), scale));
            }
            let keys = [(Key::Plus, 1), (Key::Equals, 1), (Key::Minus, -1)];
            for (_, steps) in keys.into_iter().filter(|(key, _)| input.key_pressed(*key) && !input.modifiers.command) {
                view.zoom_by(steps, view.area.center());
            }
            if input.key_pressed(Key::Home) {
                view.framing = Framing::Fit;
            }
        });
    }
}

/// This frame's whole steps of the wheel, upward. A touchpad's fractions are carried over to the next.
pub fn wheel_steps(ui: &Ui, points_per_step: f32) -> i32 {
    let turned = |event: &Event| match event {
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => delta.y / points_per_step,
        Event::MouseWheel { delta, .. } => delta.y,
        _ => 0.0,
    };
    let turned: f32 = ui.input(|input| input.events.iter().map(turned).sum());
    ui.data_mut(|data| {
        let carried = data.get_temp_mut_or_default::<f32>("wheel".into());
        let steps = (*carried + turned).trunc();
        *carried += turned - steps;
        steps as i32
    })
}

fn warn(ui: &mut Ui, shared: &mut Shared, area: Rect) {
    let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(12.0)));
    for (about, problem) in shared.office.faults.iter().take(3) {
        widgets::problem(ui, &format!("Fault in {about}: {problem}"));
    }
    let is_down = |it: &&Member| {
        matches!(it.status, Status::Exited | Status::Fault) && shared.selected.as_ref() != Some(&it.agent.id)
    };
    // Without a manager nothing happens, so that must not hide in the roster.
    if let Some(manager) = shared.office.manager().filter(is_down) {
        widgets::problem(ui, &format!("{}, the manager, is down: {}", manager.agent.name, manager.detail));
    }
    if let Some(error) = shared.session.error.clone() {
        widgets::card(ui, theme::ALARM, |ui| {
            widgets::prose(ui, &error);
            if ui.button("OK").clicked() {
                shared.session.error = None;
            }
        });
    }
}
