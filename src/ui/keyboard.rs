//! Passes keys to egui in place of bevy_egui, which gives every key the modifiers held at the frame's end. A quick
//! Ctrl+C would arrive as a `c`.

use bevy::{
    input::keyboard::{Key, KeyboardFocusLost, KeyboardInput},
    prelude::*,
};
use bevy_egui::{
    EguiClipboard, EguiGlobalSettings, EguiInputSet, PrimaryEguiContext,
    egui::{self, Event, Modifiers},
    helpers,
    input::EguiInputEvent,
};

pub fn plugin(app: &mut App) {
    app.world_mut()
        .resource_mut::<EguiGlobalSettings>()
        .input_system_settings
        .run_write_keyboard_input_messages_system = false;
    app.add_systems(PreUpdate, pass_keys.in_set(EguiInputSet::ReadBevyMessages));
}

fn pass_keys(
    (mut keys, mut focus_losses): (MessageReader<KeyboardInput>, MessageReader<KeyboardFocusLost>),
    (mut held, mut clipboard): (Local<Modifiers>, ResMut<EguiClipboard>),
    context: Single<Entity, With<PrimaryEguiContext>>,
    mut events: MessageWriter<EguiInputEvent>,
) {
    for input in keys.read() {
        let pressed = input.state.is_pressed();
        match input.logical_key {
            Key::Shift => held.shift = pressed,
            Key::Control => held.ctrl = pressed,
            // With Shift down, X11 calls the Alt key Meta.
            Key::Alt | Key::Meta => held.alt = pressed,
            Key::Super => held.mac_cmd = pressed && cfg!(target_os = "macos"),
            _ => {}
        }
        held.command = if cfg!(target_os = "macos") { held.mac_cmd } else { held.ctrl };
        let physical_key = helpers::bevy_to_egui_physical_key(&input.key_code);
        let key = helpers::bevy_to_egui_key(&input.logical_key).or(physical_key);
        let mut send = |event| _ = events.write(EguiInputEvent { context: *context, event });

        let is_paste =
            pressed && ((key == Some(egui::Key::V) && held.command) || (key == Some(egui::Key::Insert) && held.shift));
        if let Some(text) = is_paste.then(|| clipboard.get_text()).flatten() {
            send(Event::Paste(text));
            continue;
        }
        let typed = input
            .text
            .as_ref()
            .filter(|text| pressed && !held.ctrl && !held.mac_cmd && !text.contains(char::is_control));
        typed.into_iter().for_each(|text| send(Event::Text(text.to_string())));
        let Some(key) = key else { continue };
        send(Event::Key { key, physical_key, pressed, repeat: false, modifiers: *held });
        match key {
            egui::Key::C if pressed && held.command => send(Event::Copy),
            egui::Key::X if pressed && held.command => send(Event::Cut),
            _ => {}
        }
    }
    if focus_losses.read().count() > 0 {
        *held = Modifiers::NONE;
    }
}
