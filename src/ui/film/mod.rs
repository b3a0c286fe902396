//! A timelapse: the floor's own systems, run over the log on a stepped clock and drawn without a window.

mod direction;
mod gif;
mod mesh;
mod overlay;
mod still;
mod video;

use std::{ops::ControlFlow, path::PathBuf, thread, time::Duration};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, time::TimeUpdateStrategy};

pub use self::still::screenshot;
use self::{direction::Direction, mesh::Canvas, overlay::Overlay};
use super::outfile::Outfile;
use crate::{
    model::{AgentId, Answer, Command, Cue, Link, Skipped, Timestamp, word_enum},
    sim::{
        self, Fold, Happened, Pace, Selection,
        camera::{Framing, View, Zoom},
        daylight::Daylight,
        raster::{self, Pixels},
        replay::{Next, Player},
    },
};

/// For one answer from the log.
const PATIENCE: Duration = Duration::from_secs(600);

word_enum! {
    Format, "a kind of timelapse" {
        Mp4 = "mp4",
        WebM = "webm",
        Gif = "gif",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Order {
    /// Its extension is the format.
    pub out: PathBuf,
    pub replaces: bool,
    pub from: Timestamp,
    pub to: Timestamp,
    pub seconds: f64,
    pub size: UVec2,
    pub fps: u16,
    pub follow: Option<String>,
    /// Captions may name tasks and commands.
    pub has_details: bool,
}

trait Encoder: Send {
    fn add(&mut self, frame: Pixels) -> Result<(), String>;
    fn finish(self: Box<Self>) -> Result<(), String>;
}

impl Order {
    pub fn frames(&self) -> u32 {
        (self.seconds * f64::from(self.fps)).round().max(1.0) as u32
    }

    fn format(&self) -> Result<Format, String> {
        let format = self.out.extension().and_then(|it| it.to_str()?.parse().ok());
        match format.ok_or("the name must end in .gif, .mp4 or .webm")? {
            _ if !(1.0..=3600.0).contains(&self.seconds) => Err("the length must be from 1 to 3600 seconds".to_owned()),
            // Browsers show a shorter frame for a tenth of a second.
            Format::Gif if self.fps > 50 => Err("a GIF has at most 50 frames a second".to_owned()),
            Format::Mp4 | Format::WebM if self.size % 2 != UVec2::ZERO => {
                Err("a video's width and height must be even".to_owned())
            }
            format => Ok(format),
        }
    }
}

/// `log` leads to the hive's archive. `progress` is told of each frame, and may break off.
pub fn timelapse(
    mut log: Link,
    order: &Order,
    mut progress: impl FnMut() -> ControlFlow<()>,
) -> Result<Skipped, String> {
    let (format, out) = (order.format()?, Outfile::create(&order.out, order.replaces)?);
    let Answer::Survey(Some(survey)) = log.ask(Command::Survey { from: order.from, to: order.to })? else {
        return Err("nothing happened in that range".to_owned());
    };
    let followed = order.follow.as_ref().map(|name| find(&mut log, name, [survey.to, survey.from])).transpose()?;
    let encoder: Box<dyn Encoder> = match format {
        Format::Gif => Box::new(gif::Gif::new(&out.draft, order)?),
        _ => Box::new(video::Video::new(out.draft.path(), format, order)?),
    };
    let direction = Direction::new(&survey, order.seconds);
    let before = survey.from.saturating_sub(Duration::from_millis(1)).unwrap_or(survey.from);
    let (mut player, mut app, (pace, haste)) = (Player::new(log, before), stage(), Pace::of(direction.speed));
    let step = Duration::from_secs_f64(haste / f64::from(order.fps));
    app.insert_resource(pace).insert_resource(TimeUpdateStrategy::ManualDuration(step));
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(step);
    let (mut overlay, mut canvas) = (Overlay::new(order, &direction), Canvas::new(app.world(), order.size));
    app.insert_resource(Selection(followed.into_iter().collect()));

    let frames = (0..order.frames()).map(|frame| {
        let (second, world) = (f64::from(frame) / f64::from(order.fps), app.world_mut());
        let now = if frame + 1 == order.frames() { survey.to } else { direction.time_at(second) };
        loop {
            // The first events of a log come before its floor, and the first frame is the preview.
            let due = if world.resource::<Fold>().plan.columns.is_empty() { survey.to } else { now };
            let event = match player.next(due, PATIENCE)? {
                Next::Event(event) => event,
                Next::Reached => break,
                Next::Waiting => return Err("the log could not be read".to_owned()),
            };
            overlay.note(&event, world.resource::<Fold>(), second);
            world.resource_mut::<Fold>().apply(&event);
            world.write_message(Happened(event));
        }
        // A change of light is a whole new picture, which in a GIF is fifty times the size of a usual frame.
        if format != Format::Gif || frame % u32::from(order.fps.div_ceil(2)) == 0 {
            world.resource_mut::<Daylight>().set_if_neq(Daylight::local(now));
        }
        aim(world, overlay.floor());
        app.update();
        let mut pixels = floor(app.world_mut(), order.size);
        overlay.paint(app.world_mut(), &mut canvas, &mut pixels, now, second);
        if progress().is_break() { Err("it was cancelled".to_owned()) } else { Ok(pixels) }
    });
    encode(frames, encoder)?;
    out.keep().map(|()| player.skipped())
}

/// On a thread of its own, so that the next frame is drawn meanwhile.
fn encode(
    frames: impl Iterator<Item = Result<Pixels, String>>,
    mut encoder: Box<dyn Encoder + '_>,
) -> Result<(), String> {
    thread::scope(|scope| {
        let (drawn, queue) = crossbeam_channel::bounded(2);
        let adding = scope.spawn(move || queue.iter().try_for_each(|frame| encoder.add(frame)).map(|()| encoder));
        for frame in frames {
            if drawn.send(frame?).is_err() {
                break;
            }
        }
        drop(drawn);
        adding.join().map_err(|_| "the encoder failed, for the reason above")??.finish()
    })
}

/// Among those who are there, or have lately left, at either time.
fn find(log: &mut Link, name: &str, times: [Timestamp; 2]) -> Result<AgentId, String> {
    let mut problem = None;
    for time in times {
        let Answer::Moment(moment) = log.ask(Command::Rewind(Cue::At(time)))? else { continue };
        let former = moment.office.alumni.iter().rfind(|it| it.name.eq_ignore_ascii_case(name));
        match moment.office.find(name).map(|it| &it.agent).or_else(|problem| former.ok_or(problem)) {
            Ok(agent) => return Ok(agent.id.clone()),
            Err(unknown) => problem = problem.or(Some(unknown)),
        }
    }
    Err(problem.unwrap_or_default())
}

fn stage() -> App {
    let mut app = App::new();
    app.add_plugins((bevy::time::TimePlugin, sim::logic, sim::picture));
    // Systems that do not depend on each other must still run in one order, for the frames to repeat.
    app.edit_schedule(Update, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    app
}

fn floor(world: &mut World, size: UVec2) -> Pixels {
    let picture = world.run_system_cached(raster::paint).expect("the stage has all that it reads");
    picture.enlarged(world.resource::<View>(), size.as_ivec2())
}

fn aim(world: &mut World, area: Rect) {
    let (fold, selection) = (world.resource::<Fold>(), world.resource::<Selection>());
    let (fitting, follows) =
        (Zoom::to_fit(&fold.plan, area.size()), selection.0.iter().any(|id| fold.member(id).is_some()));
    let mut view = world.resource_mut::<View>();
    (view.area, view.fitting) = (area, fitting);
    if follows && view.framing != Framing::Follow {
        view.follow();
    }
}
