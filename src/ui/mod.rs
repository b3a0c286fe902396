//! The window: panels round the floor. It knows the office only through its link.

mod actions;
mod bar;
mod chronicle;
mod deeds;
mod dialogs;
mod export;
pub mod film;
mod floor;
mod fonts;
mod frame;
mod gpu;
mod graphics;
mod keyboard;
mod menus;
mod outfile;
mod pacing;
mod panels;
mod past;
mod prefs;
mod query;
mod session;
mod shell;
mod shift;
mod terminal;
mod theme;
mod timeline;
mod undo;
mod widgets;

#[cfg(test)]
mod tests;

use std::{path::PathBuf, sync::Arc, time::Instant};

use bevy::{
    prelude::*,
    window::{Monitor, PrimaryMonitor, WindowCloseRequested, WindowResizeConstraints},
};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
pub use graphics::probe;

use self::{
    floor::Scene,
    prefs::{Keeper, Prefs},
    session::Session,
    shell::{Focus, Shared, Shell},
    widgets::Pictures,
};
use crate::{
    model::{Environment, Link, Timestamp},
    sim::{
        self, Fold, Motion, Selection, Spot,
        art::Art,
        avatars::Avatar,
        camera::View,
        envelopes::Flight,
        extras::{Extra, Steering},
        hand::Hand,
        poses::Bearing,
        whiteboard::Card,
    },
};

/// What the window needs of the program round it.
pub struct Host {
    /// Makes a new link, and may block. If told to, it starts an office that was stopped.
    pub reconnect: Arc<dyn Fn(bool) -> Result<Link, String> + Send + Sync>,
    /// Makes a link that answers from the hive's files.
    pub archive: Box<dyn Fn() -> Link + Send + Sync>,
    /// For `replay`: the moment to open at, and that of the log's last event.
    pub starts: Option<Timestamp>,
    pub ends: Option<Timestamp>,
    /// Where a timelapse goes, unless the user chooses.
    pub videos: PathBuf,
    pub has_ffmpeg: bool,
    pub start_demo: Box<dyn Fn() -> Result<(), String> + Send + Sync>,
    pub environment: Environment,
    pub prefs_file: PathBuf,
    /// When the window closes by itself.
    pub until: Option<Instant>,
    /// Print the frame rate each second.
    pub stats: bool,
}

/// With no link, it shows only the past.
pub fn run(link: Option<Link>, host: Host) -> Result<(), String> {
    let window = Window {
        title: "Hivefloor".to_owned(),
        name: Some("hivefloor".to_owned()),
        resolution: (1280, 720).into(),
        resize_constraints: WindowResizeConstraints { min_width: 720.0, min_height: 480.0, ..default() },
        ..default()
    };
    let started = Instant::now();
    let plugins = graphics::plugins().set(WindowPlugin {
        primary_window: Some(window),
        close_when_requested: false,
        ..default()
    });
    graphics::guarded(|| {
        let mut app = App::new();
        app.add_plugins((
            plugins,
            EguiPlugin::default(),
            sim::logic,
            sim::play,
            sim::picture,
            frame::plugin,
            gpu::plugin,
            session::plugin,
            keyboard::plugin,
            pacing::plugin,
        ));
        if host.stats {
            app.add_plugins(pacing::stats(started));
        }
        let (keeper, prefs) = Keeper::open(host.prefs_file.clone());
        app.insert_non_send(Interface { shell: Shell::default(), focus: Focus::default(), fonts: None, keeper, prefs });
        app.insert_resource(Session::new(link, host));
        app.add_systems(Update, (ask_before_closing, graphics::set_icon, use_a_large_screen));
        app.add_systems(EguiPrimaryContextPass, draw.run_if(pacing::is_seen));
        pacing::use_one_thread(&mut app);
        app.run().is_success().ok_or("the window failed, for the reason above".to_owned())
    })
}

/// What a title bar and a task bar may take of a screen.
const FRAME: Vec2 = vec2(0.0, 80.0);

/// Room for an office with a wing beside the side panel, where the screen has it.
fn use_a_large_screen(
    screens: Query<(&Monitor, Has<PrimaryMonitor>), Added<Monitor>>,
    mut window: Single<&mut Window>,
    mut has_chosen: Local<bool>,
) {
    // Wayland calls none of them primary.
    let chosen = screens.iter().max_by_key(|(_, is_primary)| *is_primary);
    if let Some((screen, _)) = chosen.filter(|_| !std::mem::replace(&mut has_chosen, true)) {
        let room = screen.physical_size().as_vec2() / screen.scale_factor as f32;
        let wanted = vec2(1600.0, 900.0) * auto_scale(room.y);
        if room.cmpgt(wanted).all() {
            window.resolution.set(wanted.x, wanted.y);
            // It was placed while it was small, and may now reach past the screen's edge.
            let corner = (screen.physical_size().as_vec2() - wanted * screen.scale_factor as f32) / 2.0;
            window.position.set(screen.physical_position + corner.as_ivec2());
        } else if room.cmplt(window.size() + FRAME).any() {
            window.set_maximized(true);
        }
    }
}

/// For a screen of very many pixels whose system does not scale it.
fn auto_scale(height: f32) -> f32 {
    ((height / 450.0).floor() / 2.0).clamp(1.0, 2.0)
}

fn ask_before_closing(mut requests: MessageReader<WindowCloseRequested>, mut interface: NonSendMut<Interface>) {
    if requests.read().count() > 0 {
        interface.focus.dialog = Some(dialogs::Dialog::Close);
    }
}

struct Interface {
    shell: Shell,
    focus: Focus,
    fonts: Option<fonts::Fallback>,
    keeper: Keeper,
    prefs: Prefs,
}

fn draw(
    mut contexts: EguiContexts,
    mut interface: NonSendMut<Interface>,
    (fold, art, window): (Res<Fold>, Res<Art>, Single<&Window>),
    (mut session, mut selection, mut view): (ResMut<Session>, ResMut<Selection>, ResMut<View>),
    (mut hand, mut steering, mut motion): (ResMut<Hand>, ResMut<Steering>, ResMut<Motion>),
    (people, extras): (Query<(&Avatar, &Spot, &Bearing)>, Query<(&Extra, &Spot)>),
    (flights, cards): (Query<(&Flight, &Spot)>, Query<&Card>),
) -> Result {
    let ctx = contexts.ctx_mut()?;
    let Interface { shell, focus, fonts, keeper, prefs } = &mut *interface;
    let Some(fonts) = fonts else {
        // New fonts can be used from the next pass.
        *fonts = Some(fonts::install(ctx));
        theme::install(ctx);
        return Ok(());
    };
    ctx.set_zoom_factor(prefs.scale.map_or(auto_scale(window.height()), |scale| scale.clamp(0.5, 3.0)));
    let root = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(ctx.viewport_rect());
    let scene = Scene {
        people: people.iter().collect(),
        extras: extras.iter().collect(),
        flights: flights.iter().collect(),
        cards: cards.iter().collect(),
        hand: &mut hand,
        steering: &mut steering,
    };
    let shared = &mut Shared {
        office: &fold,
        session: &mut session,
        focus,
        prefs,
        view: &mut view,
        pictures: Pictures { art: &art },
    };
    shell.show(&mut egui::Ui::new(ctx.clone(), "window".into(), root), shared, scene);

    selection.0.clone_from(&focus.selected);
    *motion = if prefs.reduced_motion { Motion::Reduced } else { Motion::Full };
    keeper.keep(prefs);
    fonts.cover_what_was_drawn(ctx);
    Ok(())
}
