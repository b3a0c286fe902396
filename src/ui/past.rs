//! Rewinding. The window then shows another fold, fed from the log, while the live one is kept up aside.

use std::time::{Duration, Instant};

use super::session::{Session, State};
use crate::{
    model::{Change, Cue, Event, Office, Timestamp},
    sim::{
        Pace,
        replay::{Next, Player},
    },
};

pub const SPEEDS: [u32; 5] = [1, 10, 60, 300, 1000];
/// Of one frame, for playing events.
const FRAME_SHARE: Duration = Duration::from_millis(8);

pub struct Past {
    pub player: Player,
    pub(super) live: Office,
    pub motion: Transport,
    pub speed: u32,
    advanced_at: Instant,
    /// How far playing is to get in this frame.
    due: Timestamp,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    Paused,
    Playing,
    /// To the next news, and all that has the same time once that is known.
    Stepping(Option<Timestamp>),
    /// Back to the live office, with the next frame.
    Leaving,
}

impl Past {
    pub fn pace(&self) -> (Pace, f64) {
        match self.motion {
            Transport::Playing => Pace::of(self.speed.into()),
            _ => (Pace::Still(self.player.now), 1.0),
        }
    }
}

impl Session {
    pub fn is_past(&self) -> bool {
        self.past.is_some()
    }

    /// There is no office, only its log.
    pub fn is_recording(&self) -> bool {
        matches!(self.state, State::Recorded)
    }

    /// The time that the window shows.
    pub fn now(&self) -> Timestamp {
        self.past.as_ref().map_or_else(Timestamp::now, |past| past.player.now)
    }

    pub fn live<'a>(&'a self, shown: &'a Office) -> &'a Office {
        self.past.as_ref().map_or(shown, |past| &past.live)
    }

    pub fn rewind(&mut self, shown: &Office, cue: Cue) {
        let (archive, now) = (&self.host.archive, self.now());
        let past = self.past.get_or_insert_with(|| {
            let player = Player::new(archive(), now);
            Past {
                player,
                live: shown.clone(),
                motion: Transport::Paused,
                speed: 60,
                advanced_at: Instant::now(),
                due: now,
            }
        });
        past.player.seek(cue);
        past.motion = Transport::Paused;
    }

    pub fn transport(&mut self, motion: Transport) {
        let is_recording = self.is_recording();
        let Some(past) = self.past.as_mut().filter(|_| motion != Transport::Leaving || !is_recording) else { return };
        if motion == Transport::Playing && past.player.has_ended() && is_recording {
            past.player.seek(Cue::At(Timestamp::MIN));
        }
        past.motion = motion;
    }

    pub fn play_or_pause(&mut self) {
        let is_playing = self.past.as_ref().is_some_and(|past| past.motion == Transport::Playing);
        self.transport(if is_playing { Transport::Paused } else { Transport::Playing });
    }

    /// The next event for the fold that is shown, if one is due in the frame that began then.
    pub(super) fn next_of_past(&mut self, shown: &Office, frame: Instant) -> Option<Event> {
        let is_recording = self.is_recording();
        if let Some(past) = self.past.take_if(|past| past.motion == Transport::Leaving) {
            return Some(Event { at: Timestamp::now(), change: Change::Snapshot { office: Box::new(past.live) } });
        }
        let past = self.past.as_mut()?;
        if past.advanced_at < frame {
            let passed = std::mem::replace(&mut past.advanced_at, frame);
            past.due = past.player.now + frame.duration_since(passed).min(Duration::from_millis(200)) * past.speed;
        }
        let until = match past.motion {
            Transport::Playing => past.due,
            Transport::Stepping(news) => news.unwrap_or(Timestamp::MAX),
            _ => past.player.now,
        };
        match (frame.elapsed() < FRAME_SHARE).then(|| past.player.next(until, Duration::ZERO))? {
            Ok(Next::Event(event)) => {
                if let Some(words) = event.news(shown) {
                    past.player.news = Some((event.at, words));
                    past.motion = if past.motion == Transport::Stepping(None) {
                        Transport::Stepping(Some(event.at))
                    } else {
                        past.motion
                    };
                } else if let Change::Snapshot { .. } = event.change {
                    past.due = event.at;
                }
                return Some(event);
            }
            Ok(Next::Reached) if past.motion == Transport::Playing && !past.player.has_ended() => {}
            // Not back to live, which would put other buttons under the pointer.
            Ok(Next::Reached) => past.motion = Transport::Paused,
            Ok(Next::Waiting) => {}
            Err(problem) => {
                (self.error, past.motion) =
                    (Some(problem), if is_recording { Transport::Paused } else { Transport::Leaving })
            }
        }
        None
    }
}
