//! Moves the camera and the user's figure.

use bevy_egui::egui::{CursorIcon, Event, Key, MouseWheelUnit, PointerButton, Ui, Vec2, vec2};

use super::{Canvas, physical};
use crate::{
    sim::extras::Steering,
    ui::{actions, shell::Shared},
};

/// Of a touchpad's travel, for one step of zoom.
const POINTS_PER_STEP: f32 = 60.0;
const PAN_POINTS_PER_SECOND: f32 = 600.0;
const WALKING_KEYS: [(Key, (i32, i32)); 4] = [(Key::W, (0, -1)), (Key::S, (0, 1)), (Key::A, (-1, 0)), (Key::D, (1, 0))];

/// `pans` says that a drag with the first button is for the camera. One with the middle button always is.
pub fn steer(Canvas { ui, response, pointer, .. }: &Canvas, shared: &mut Shared, steering: &mut Steering, pans: bool) {
    let scale = ui.pixels_per_point();
    if (pans && response.dragged()) || response.dragged_by(PointerButton::Middle) {
        shared.view.pan(physical(response.drag_delta(), scale));
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }
    if let Some((pointer, steps)) =
        pointer.map(|at| (at, wheel_steps(ui, POINTS_PER_STEP))).filter(|(_, steps)| *steps != 0)
    {
        shared.view.zoom_by(steps.signum(), physical(pointer.to_vec2(), scale));
    }
    steering.heading = None;
    // Keys meant for a terminal or a text box move nothing.
    if actions::is_typing(ui, shared) {
        return;
    }
    ui.input(|input| {
        let axis = |less, more| f32::from(input.key_down(less)) - f32::from(input.key_down(more));
        let push = vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown));
        if push != Vec2::ZERO {
            shared.view.pan(physical(push * PAN_POINTS_PER_SECOND * input.stable_dt.min(0.1), scale));
        }
        // A tap can begin and end within one frame.
        let is_held = |key| (input.key_down(key) || input.key_pressed(key)) && !input.modifiers.command;
        steering.heading = WALKING_KEYS.into_iter().find(|(key, _)| is_held(*key)).map(|(_, heading)| heading);
    });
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
