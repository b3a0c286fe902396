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
mod pacing;
mod query;
mod review;
mod session;
mod still;
mod tags;
mod terminal;
mod theme;
mod widgets;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    time::Instant,
};

use bevy::{
    app::PluginGroupBuilder,
    log::{Level, LogPlugin},
    prelude::*,
    render::RenderPlugin,
    window::{WindowCloseRequested, WindowResizeConstraints},
};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, EguiTextureHandle, egui};
pub use still::screenshot;

use self::{session::Session, widgets::Pictures};
use crate::{
    model::{AgentId, Environment, Link, Office},
    sim::{
        self, Fold, Selection, Spot,
        art::Art,
        avatars::Avatar,
        camera::{View, Zoom},
        daylight::Daylight,
        poses::Bearing,
    },
};

/// Beside the office at twice its size, this fills a window 1280 wide.
const SIDE_WIDTH: f32 = 336.0;
/// Eighty columns.
const TERMINAL_WIDTH: f32 = 600.0;

/// What the window needs of the program round it.
pub struct Host {
    /// Makes a new link, and may block. If told to, it starts an office that was stopped.
    pub reconnect: Arc<dyn Fn(bool) -> Result<Link, String> + Send + Sync>,
    pub environment: Environment,
    /// When the window closes by itself.
    pub until: Option<Instant>,
    /// Print the frame rate each second.
    pub stats: bool,
}

pub fn run(link: Link, host: Host) -> Result<(), String> {
    let window = Window {
        title: "Hivefloor".to_owned(),
        name: Some("hivefloor".to_owned()),
        resolution: (1280, 720).into(),
        resize_constraints: WindowResizeConstraints { min_width: 720.0, min_height: 480.0, ..default() },
        ..default()
    };
    let started = Instant::now();
    let plugins =
        plugins().set(WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() });
    with_graphics(|| {
        let mut app = App::new();
        app.add_plugins((
            plugins,
            EguiPlugin::default(),
            sim::logic,
            sim::picture,
            session::plugin,
            keyboard::plugin,
            pacing::plugin,
        ));
        if host.stats {
            app.add_plugins(pacing::stats(started));
        }
        app.insert_resource(Session::new(link, host)).init_resource::<Panels>();
        app.add_systems(Update, (follow_the_sun.before(sim::Step::Draw), ask_before_closing));
        app.add_systems(EguiPrimaryContextPass, draw.run_if(pacing::is_seen));
        app.run().is_success().then_some(()).ok_or("the window failed, for the reason above".to_owned())
    })
}

fn plugins() -> PluginGroupBuilder {
    // There are only a few pipelines, and without them a frame would be blank.
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    DefaultPlugins.set(LogPlugin { level: Level::ERROR, ..default() }).set(render)
}

/// Bevy panics when it finds no display or no graphics driver, so a panic becomes an error that names the remedy.
fn with_graphics<T>(run: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    let is_drivers = |message: &str| message.contains("Unable to find a GPU");
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.payload_as_str().is_some_and(is_drivers) {
            report(info);
        }
    }));
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|cause| {
        let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        Err(match message.is_some_and(is_drivers) {
            true => "no Vulkan driver was found. Mesa's needs no GPU: on Debian or Ubuntu, install mesa-vulkan-drivers and libvulkan1",
            false => "the graphics failed, for the reason above. A window needs X11 and, on Debian, libxkbcommon-x11-0",
        }
        .to_owned())
    })
}

fn follow_the_sun(mut daylight: ResMut<Daylight>) {
    daylight.set_if_neq(Daylight::at(jiff::tz::TimeZone::system().to_datetime(crate::model::Timestamp::now()).time()));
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
    avatars: Query<(&Avatar, &Spot, &Bearing)>,
) -> Result {
    let atlas = contexts.add_image(EguiTextureHandle::Weak(art.atlas.id()));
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
    let pictures = Pictures { art: &art, atlas };
    let shared = &mut Shared { office: &fold, session: &mut session, selected: &mut selection.0, dialog, pictures };
    terminal.follow(shared.session, member);

    let root = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(ctx.viewport_rect());
    let ui = &mut egui::Ui::new(ctx.clone(), "window".into(), root);
    egui::Panel::top("bar").exact_size(48.0).frame(theme::bar()).show(ui, |ui| bar::show(ui, shared, tab, &mut view));
    view.fitting = Zoom::to_fit(
        &fold.plan,
        floor::physical(ui.available_size() - egui::vec2(SIDE_WIDTH, 0.0), ui.pixels_per_point()),
    );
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
    floor::show(ui, shared, &mut view, avatars.iter());
    dialogs::show(ui, shared);
    fonts.cover_what_was_drawn(ctx);
    Ok(())
}
