//! The window's end of the link: it feeds the fold, matches replies to requests, and reconnects.

use std::{
    collections::HashMap,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use crossbeam_channel::{Receiver, TryRecvError};

use super::{Host, chronicle::Chronicle, export::Export, past::Past, shift::Shift, timeline::Timeline, undo::History};
use crate::{
    model::{
        AgentId, Answer, Change, Command, Cue, Environment, Event, Frame, Link, Office, Party, Phase, Ticket, Update,
    },
    sim::{Fold, Happened, Pace, Step, daylight::Daylight, extras::IsHiring},
};

/// Of one frame, for taking in updates. A burst is spread over several.
const FRAME_SHARE: Duration = Duration::from_millis(4);
/// Between looks for an office that is gone.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

pub fn plugin(app: &mut App) {
    app.add_systems(bevy::app::Update, receive.in_set(Step::Receive));
}

#[derive(Resource)]
pub struct Session {
    pub host: Host,
    pub state: State,
    /// To the hive's files. In the past, all commands go here.
    archive: Link,
    pub past: Option<Past>,
    pub timeline: Timeline,
    pub export: Option<Export>,
    awaited: HashMap<Ticket, Interest>,
    /// The newest frame of each terminal that is watched.
    pub frames: HashMap<AgentId, Frame>,
    pub(super) chronicles: Vec<Chronicle>,
    pub history: History,
    pub shift: Shift,
    /// A command's failure, until the user has read it.
    pub error: Option<String>,
    pub counts: Counts,
    /// The window closes as soon as the office has.
    pub is_leaving: bool,
    /// The window closes now.
    pub quit: bool,
}

/// Go up when what a panel fetched is out of date.
#[derive(Default, Clone, Copy)]
pub struct Counts {
    pub links: u64,
    pub inbox: u64,
    pub board: u64,
    pub commits: u64,
}

pub enum State {
    /// `replay`: there is only the log.
    Recorded,
    Linked(Link),
    Reconnecting(Receiver<Result<Link, String>>),
    /// Someone may start it again, so it is looked for while `_looking` is held.
    Lost {
        reason: String,
        found: Receiver<Link>,
        _looking: Arc<()>,
    },
}

enum Interest {
    OnlyFailure,
    Waiting,
    Answered(Result<Answer, String>),
}

impl Session {
    pub fn new(link: Option<Link>, host: Host) -> Self {
        let (awaited, frames, chronicles, history, shift, counts) = default();
        let mut session = Self {
            state: link.map_or(State::Recorded, State::Linked),
            archive: (host.archive)(),
            past: None,
            timeline: default(),
            export: None,
            host,
            awaited,
            frames,
            chronicles,
            history,
            shift,
            error: None,
            counts,
            is_leaving: false,
            quit: false,
        };
        if let Some(start) = session.host.starts {
            session.rewind(&Office::default(), Cue::At(start));
        }
        session
    }

    pub fn environment(&self) -> &Environment {
        &self.host.environment
    }

    /// This office has nobody who can work, so it is stopped.
    pub fn leave_for_demo(&mut self) {
        self.error = (self.host.start_demo)().err();
        if self.error.is_none() {
            self.tell(Command::Stop { now: true });
            self.is_leaving = true;
        }
    }

    /// A failure is shown to the user.
    pub fn tell(&mut self, command: Command) {
        self.send(command, Some(Interest::OnlyFailure));
    }

    /// For keys and sizes, whose failure the agent's status explains already.
    pub fn whisper(&mut self, command: Command) {
        self.send(command, None);
    }

    /// The caller collects the outcome with [`Session::outcome`].
    pub fn ask(&mut self, command: Command) -> Option<Ticket> {
        self.send(command, Some(Interest::Waiting))
    }

    pub(super) fn ask_archive(&mut self, query: Command) -> Ticket {
        let ticket = self.archive.send(query);
        self.awaited.insert(ticket, Interest::Waiting);
        ticket
    }

    /// Clears `pending` once there is an outcome.
    pub fn outcome(&mut self, pending: &mut Option<Ticket>) -> Option<Result<Answer, String>> {
        let ticket = pending.take_if(|ticket| !matches!(self.awaited.get(ticket), Some(Interest::Waiting)))?;
        match self.awaited.remove(&ticket) {
            Some(Interest::Answered(outcome)) => Some(outcome),
            _ => Some(Err("the office went away before it answered".to_owned())),
        }
    }

    /// For a reply that nobody will collect.
    pub(super) fn forget(&mut self, ticket: Ticket) {
        self.awaited.remove(&ticket);
    }

    pub fn reconnect(&mut self, start: bool) {
        let (reconnect, (sender, receiver)) = (self.host.reconnect.clone(), crossbeam_channel::bounded(1));
        thread::spawn(move || sender.send(reconnect(start)).is_ok());
        self.state = State::Reconnecting(receiver);
        self.awaited.clear();
    }

    fn lose(&mut self, reason: String) {
        let (reconnect, (sender, found), looking) =
            (self.host.reconnect.clone(), crossbeam_channel::bounded(1), Arc::new(()));
        let is_wanted = Arc::downgrade(&looking);
        let attempts =
            std::iter::repeat_with(|| thread::sleep(LOOK_AGAIN)).take_while(move |()| is_wanted.strong_count() > 0);
        thread::spawn(move || {
            attempts.into_iter().find_map(|()| reconnect(false).ok()).is_some_and(|link| sender.send(link).is_ok())
        });
        self.state = State::Lost { reason, found, _looking: looking };
        self.awaited.clear();
    }

    fn send(&mut self, command: Command, interest: Option<Interest>) -> Option<Ticket> {
        let link = match &mut self.state {
            _ if self.past.is_some() && interest.is_some() => &mut self.archive,
            State::Linked(link) => link,
            _ => return None,
        };
        let ticket = link.send(command);
        self.awaited.extend(interest.map(|interest| (ticket, interest)));
        Some(ticket)
    }

    fn note(&mut self, change: &Change) {
        match change {
            Change::Snapshot { .. } => {
                let Counts { links, inbox, board, commits } = self.counts;
                self.counts = Counts { links, inbox: inbox + 1, board: board + 1, commits: commits + 1 };
                self.chronicles.iter_mut().for_each(Chronicle::refresh);
            }
            Change::Delivered { mail } if mail.from == Party::Human || mail.to.contains(&Party::Human) => {
                self.counts.inbox += 1
            }
            Change::Read { by: Party::Human, .. } | Change::Unread { party: Party::Human, .. } => {
                self.counts.inbox += 1
            }
            Change::BoardChanged => self.counts.board += 1,
            Change::Committed { .. } => self.counts.commits += 1,
            _ => {}
        }
    }
}

fn receive(
    mut session: ResMut<Session>,
    mut fold: ResMut<Fold>,
    mut happened: MessageWriter<Happened>,
    (mut exit, mut is_hiring): (MessageWriter<AppExit>, ResMut<IsHiring>),
    (mut pace, mut clock, mut daylight): (ResMut<Pace>, ResMut<Time<Virtual>>, ResMut<Daylight>),
) {
    let started = Instant::now();
    let is_gone = !matches!(session.state, State::Linked(_) | State::Recorded);
    if session.quit
        || session.host.until.is_some_and(|until| started >= until)
        || (is_gone && (session.is_leaving || session.live(&fold).demo))
    {
        exit.write(AppExit::Success);
    }
    // Most frames bring no event, and the simulation skips much while the fold is unchanged.
    let mut events = Vec::new();
    session.take_in(fold.bypass_change_detection(), |event| events.push(Happened(event)));
    if !events.is_empty() {
        fold.set_changed();
        happened.write_batch(events);
    }
    let (new_pace, haste) = session.past.as_ref().map_or((Pace::Real, 1.0), Past::pace);
    pace.set_if_neq(new_pace);
    is_hiring.set_if_neq(IsHiring(!session.is_past()));
    clock.set_relative_speed_f64(haste);
    daylight.set_if_neq(Daylight::local(session.now()));
}

impl Session {
    /// Folds in what has come, for a part of one frame, and passes each event on.
    pub fn take_in(&mut self, office: &mut Office, mut pass_on: impl FnMut(Event)) {
        let started = Instant::now();
        let mut show = |session: &mut Self, office: &mut Office, event: Event| {
            session.note(&event.change);
            session.chronicles.iter_mut().for_each(|chronicle| chronicle.note(&event, office));
            office.apply(&event);
            pass_on(event);
        };
        while started.elapsed() < FRAME_SHARE
            && let Some(update) = self.archive.updates.try_recv().ok().or_else(|| self.next(office))
        {
            match update {
                Update::Event(event) => {
                    if let Change::Snapshot { .. } = event.change {
                        self.counts.links += 1;
                        self.timeline.refresh();
                    }
                    self.timeline.note(&event);
                    self.shift.note(&event.change, self.past.as_ref().map_or(office, |past| &past.live));
                    match &mut self.past {
                        Some(past) => {
                            past.live.apply(&event);
                            past.player.expect_more();
                        }
                        None => show(self, office, event),
                    }
                }
                Update::Frame(frame) => drop(self.frames.insert(frame.agent.clone(), frame)),
                Update::Reply { ticket, result } => match (self.awaited.remove(&ticket), result) {
                    (Some(Interest::Waiting), result) => drop(self.awaited.insert(ticket, Interest::Answered(result))),
                    (Some(_), Err(problem)) => self.error = Some(problem),
                    _ => {}
                },
            }
        }
        while let Some(event) = self.next_of_past(office, started) {
            show(self, office, event);
        }
        self.follow_deeds();
        self.follow_timeline();
        self.follow_export();
        self.follow_chronicles();
    }

    fn next(&mut self, shown: &Office) -> Option<Update> {
        let office = self.live(shown);
        match &self.state {
            State::Recorded => {}
            State::Linked(link) => match link.updates.try_recv() {
                Ok(update) => return Some(update),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) if office.phase == Phase::Closed || office.demo => {
                    self.lose("The office is closed.".to_owned())
                }
                Err(TryRecvError::Disconnected) => {
                    self.error =
                        Some("The window lost the office. If it crashed, its agents were restarted.".to_owned());
                    self.reconnect(false);
                }
            },
            State::Reconnecting(attempt) => match attempt.try_recv().ok()? {
                Ok(link) => self.state = State::Linked(link),
                Err(reason) => self.lose(reason),
            },
            State::Lost { found, .. } => self.state = State::Linked(found.try_recv().ok()?),
        }
        None
    }
}
