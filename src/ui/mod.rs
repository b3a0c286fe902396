//! The window: panels round the floor. It knows the office only through its link.

mod agent;
mod approvals;
mod bar;
mod compose;
mod dialogs;
mod floor;
mod fonts;
mod hire;
mod keyboard;
mod limits;
mod lists;
mod mail;
mod query;
mod review;
mod session;
mod terminal;
mod theme;
mod widgets;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::{
    log::{Level, LogPlugin},
    prelude::*,
    window::{WindowCloseRequested, WindowOccluded, WindowResizeConstraints},
    winit::{UpdateMode, WinitSettings},
};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, EguiTextureHandle, egui};

use self::{session::Session, widgets::Pictures};
use crate::{
    model::{AgentId, Environment, Link, Office},
    sim::{
        self, Fold, Selection, Spot,
        art::{Art, Pose},
        avatars::Avatar,
        camera::View,
    },
};

/// Beside a floor of 28 tiles at twice its size, this fills a window 1280 wide.
const SIDE_WIDTH: f32 = 384.0;
/// Eighty columns.
const TERMINAL_WIDTH: f32 = 600.0;

/// What the window needs of the program round it.
pub struct Host {
    /// Makes a new link, and may block. If told to, it starts an office that was stopped.
    pub reconnect: Arc<dyn Fn(bool) -> Result<Link, String> + Send + Sync>,
    pub environment: Environment,
    /// When the window closes by itself.
    pub until: Option<Instant>,
}

pub fn run(link: Link, host: Host) -> Result<(), String> {
    let window = Window {
        title: "Hivefloor".to_owned(),
        name: Some("hivefloor".to_owned()),
        resolution: (1280, 720).into(),
        resize_constraints: WindowResizeConstraints { min_width: 720.0, min_height: 480.0, ..default() },
        ..default()
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() })
        .set(LogPlugin { level: Level::ERROR, ..default() });
    // Bevy panics when it finds no display or no graphics driver.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        App::new()
            .add_plugins((plugins, EguiPlugin::default(), sim::logic, sim::picture, session::plugin, keyboard::plugin))
            .insert_resource(Session::new(link, host))
            .insert_resource(WinitSettings { focused_mode: every(16), unfocused_mode: every(100) })
            .init_resource::<Panels>()
            .add_systems(Update, (rest_while_hidden, ask_before_closing))
            .add_systems(EguiPrimaryContextPass, draw)
            .run()
    }));
    match outcome {
        Ok(AppExit::Success) => Ok(()),
        _ => Err(
            "the window failed, for the reason above. It needs X11 and a Vulkan driver (on Debian: libxkbcommon-x11-0 \
                  and mesa-vulkan-drivers); every subcommand works without it, the demo with --headless"
                .to_owned(),
        ),
    }
}

fn every(ms: u64) -> UpdateMode {
    UpdateMode::reactive_low_power(Duration::from_millis(ms))
}

fn rest_while_hidden(mut changes: MessageReader<WindowOccluded>, mut camera: Single<&mut Camera>) {
    if let Some(change) = changes.read().last() {
        camera.is_active = !change.occluded;
    }
}

fn ask_before_closing(mut requests: MessageReader<WindowCloseRequested>, mut panels: ResMut<Panels>) {
    if requests.read().count() > 0 {
        panels.dialog = Some(dialogs::Dialog::Close);
    }
}

/// What the panels remember from frame to frame.
#[derive(Resource, Default)]
struct Panels {
    tab: lists::Tab,
    dialog: Option<dialogs::Dialog>,
    compose: compose::Drafts,
    mail: mail::Reader,
    reviews: review::Reviews,
    terminal: terminal::Terminal,
    approval: approvals::Card,
    /// The limits have been offered in this window.
    has_asked: bool,
    fonts: Option<fonts::Fallback>,
}

/// What every panel works with.
struct Shared<'a> {
    office: &'a Office,
    session: &'a mut Session,
    selected: &'a mut Option<AgentId>,
    dialog: &'a mut Option<dialogs::Dialog>,
    pictures: Pictures<'a>,
}

fn draw(
    mut contexts: EguiContexts,
    (fold, art): (Res<Fold>, Res<Art>),
    (mut panels, mut session, mut selection, mut view): (
        ResMut<Panels>,
        ResMut<Session>,
        ResMut<Selection>,
        ResMut<View>,
    ),
    avatars: Query<(&Avatar, &Spot, &Pose)>,
) -> Result {
    let [icons, portraits] =
        [&art.icons, &art.portraits].map(|it| contexts.add_image(EguiTextureHandle::Weak(it.image.id())));
    let ctx = contexts.ctx_mut()?;
    let Panels { tab, dialog, compose, mail, reviews, terminal, approval, has_asked, fonts } = &mut *panels;
    let Some(fonts) = fonts else {
        // New fonts can be used from the next pass.
        *fonts = Some(fonts::install(ctx));
        theme::install(ctx);
        return Ok(());
    };
    if fold.phase.pid().is_some() && !std::mem::replace(has_asked, true) && !fold.limits.confirmed && !fold.demo {
        *dialog = Some(dialogs::Dialog::Limits(limits::Form::of(&fold)));
    }
    selection.0.take_if(|id| fold.member(id).is_none());
    let member = selection.0.as_ref().and_then(|id| fold.member(id));
    let pictures = Pictures { art: &art, icons, portraits };
    let shared = &mut Shared { office: &fold, session: &mut session, selected: &mut selection.0, dialog, pictures };
    terminal.follow(shared.session, member);

    let root = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(ctx.viewport_rect());
    let ui = &mut egui::Ui::new(ctx.clone(), "window".into(), root);
    egui::Panel::top("bar").exact_size(48.0).frame(theme::bar()).show(ui, |ui| bar::show(ui, shared, tab, &mut view));
    let usual_size = ui.available_size() - egui::vec2(SIDE_WIDTH, 0.0);
    let is_reviewing = member.is_none() && *tab == lists::Tab::Review && reviews.open.is_some();
    let side = match member.is_some() || is_reviewing {
        true => egui::Panel::right("agent")
            .default_size(TERMINAL_WIDTH)
            .size_range(SIDE_WIDTH..=ui.available_width() - 120.0),
        false => egui::Panel::right("lists").exact_size(SIDE_WIDTH).resizable(false),
    };
    side.frame(theme::side()).show(ui, |ui| {
        if is_reviewing {
            return reviews.task(ui, shared);
        }
        let foot = egui::Panel::bottom("compose").frame(egui::Frame::NONE).resizable(false).show_separator_line(false);
        foot.show(ui, |ui| compose.show(ui, shared, member));
        match member {
            Some(member) => agent::show(ui, shared, member, terminal),
            None => lists::show(ui, shared, tab, mail, reviews),
        }
    });
    approval.show(ui, shared, ui.available_rect_before_wrap());
    floor::show(ui, shared, &mut view, usual_size, avatars.iter());
    dialogs::show(ui, shared);
    fonts.cover_what_was_drawn(ctx);
    Ok(())
}
