//! A picture of the floor with no window: the same scene and the same tags, drawn into an image.

use bevy::{
    camera::RenderTarget,
    prelude::*,
    render::{
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

use super::{
    floor::tags::{self, Projection},
    fonts, graphics, theme,
};
use crate::{
    model::{Change, Event, Office, Timestamp},
    sim::{
        self, Fold, Happened, Motion, Spot,
        avatars::Avatar,
        camera::{View, Zoom},
        daylight::Daylight,
        poses::Bearing,
    },
};

/// For the fonts, the camera and the tags to settle, each of which waits for the one before.
const SETTLING_FRAMES: u32 = 6;
const MOST_FRAMES: u32 = 600;

#[derive(Resource, Default)]
struct Captured(Option<Image>);

#[derive(Resource, Default)]
struct Fonts(Option<fonts::Fallback>);

pub fn screenshot(
    office: Office,
    size: UVec2,
    time: jiff::civil::Time,
    (out, replaces): (&std::path::Path, bool),
) -> Result<(), String> {
    let out = super::outfile::Outfile::create(out, replaces)?;
    render(office, size, time)?
        .save_with_format(out.draft.path(), image::ImageFormat::Png)
        .map_err(|error| error.to_string())?;
    out.keep()
}

fn render(office: Office, size: UVec2, time: jiff::civil::Time) -> Result<image::RgbImage, String> {
    let plugins = graphics::plugins()
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    graphics::guarded(|| {
        let mut app = App::new();
        app.add_plugins((plugins, EguiPlugin::default(), sim::logic, sim::picture, sim::gpu::plugin));
        app.init_resource::<Captured>().init_resource::<Fonts>().add_systems(EguiPrimaryContextPass, draw);
        app.insert_resource(Daylight::at(time)).insert_resource(Motion::Reduced).insert_resource(Fold(office.clone()));
        let world = app.world_mut();
        world.write_message(Happened(Event {
            at: Timestamp::MAX,
            change: Change::Snapshot { office: Box::new(office) },
        }));
        let target = world.resource_mut::<Assets<Image>>().add(Image::new_target_texture(
            size.x,
            size.y,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        let camera = world.query_filtered::<Entity, With<Camera>>().single(world).map_err(|error| error.to_string())?;
        world.entity_mut(camera).insert(RenderTarget::Image(target.clone().into()));
        graphics::finish(&mut app);
        app.cleanup();

        let mut settled = 0;
        for _ in 0..MOST_FRAMES {
            app.update();
            let is_waiting = app.world().resource::<Fonts>().0.as_ref().is_some_and(fonts::Fallback::is_searching);
            settled = if is_waiting { 0 } else { settled + 1 };
            if settled == SETTLING_FRAMES {
                let keep = |shot: On<ScreenshotCaptured>, mut captured: ResMut<Captured>| {
                    captured.0 = Some(shot.image.clone())
                };
                app.world_mut().spawn(Screenshot::image(target.clone())).observe(keep);
            }
            if let Some(image) = app.world_mut().resource_mut::<Captured>().0.take() {
                return Ok(image.try_into_dynamic().map_err(|error| error.to_string())?.to_rgb8());
            }
        }
        Err("the graphics driver returned no picture".to_owned())
    })
}

fn draw(
    mut contexts: EguiContexts,
    (fold, mut view, mut fonts): (Res<Fold>, ResMut<View>, ResMut<Fonts>),
    people: Query<(&Avatar, &Spot, &Bearing)>,
) -> Result {
    let ctx = contexts.ctx_mut()?;
    let Some(fonts) = &mut fonts.0 else {
        fonts.0 = Some(fonts::install(ctx));
        theme::install(ctx);
        return Ok(());
    };
    let canvas = ctx.viewport_rect().size();
    view.area = Rect::new(0.0, 0.0, canvas.x, canvas.y);
    view.fitting = Zoom::to_fit(&fold.plan, view.area.size());
    let people: Vec<_> = people.iter().collect();
    tags::paint(&ctx.layer_painter(egui::LayerId::background()), Projection::new(&view, 1.0), &people, &[], &[]);
    fonts.cover_what_was_drawn(ctx);
    Ok(())
}
