//! The window's end of the link: it feeds the fold, matches replies to requests, and reconnects.

use std::{
    collections::HashMap,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use crossbeam_channel::{Receiver, TryRecvError};

use super::{Host, chronicle::Chronicle, shift::Shift, undo::History};
use crate::{
    model::{AgentId, Answer, Change, Command, Environment, Event, Frame, Link, Office, Party, Phase, Ticket, Update},
    sim::{Fold, Happened, Step},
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
    host: Host,
    pub state: State,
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
    pub fn new(link: Link, host: Host) -> Self {
        let (awaited, frames, chronicles, history, shift, counts) = default();
        Self {
            host,
            state: State::Linked(link),
            awaited,
            frames,
            chronicles,
            history,
            shift,
            error: None,
            counts,
            is_leaving: false,
            quit: false,
        }
    }

    pub fn environment(&self) -> &Environment {
        &self.host.environment
    }

    pub fn has_cli(&self) -> bool {
        self.host.has_cli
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

    /// Clears `pending` once there is an outcome.
    pub fn outcome(&mut self, pending: &mut Option<Ticket>) -> Option<Result<Answer, String>> {
        let ticket = pending.take_if(|ticket| !matches!(self.awaited.get(ticket), Some(Interest::Waiting)))?;
        match self.awaited.remove(&ticket) {
            Some(Interest::Answered(outcome)) => Some(outcome),
            _ => Some(Err("the office went away before it answered".to_owned())),
        }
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
        let State::Linked(link) = &mut self.state else { return None };
        let ticket = link.send(command);
        self.awaited.extend(interest.map(|interest| (ticket, interest)));
        Some(ticket)
    }

    fn note(&mut self, change: &Change) {
        match change {
            Change::Snapshot { .. } => {
                let Counts { links, inbox, board, commits } = self.counts;
                self.counts = Counts { links: links + 1, inbox: inbox + 1, board: board + 1, commits: commits + 1 };
                // They have a gap for the time that the link was down.
                self.chronicles.clear();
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
    mut exit: MessageWriter<AppExit>,
) {
    let started = Instant::now();
    let is_gone = !matches!(session.state, State::Linked(_));
    if session.quit
        || session.host.until.is_some_and(|until| started >= until)
        || (is_gone && (session.is_leaving || fold.demo))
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
}

impl Session {
    /// Folds in what has come, for a part of one frame, and passes each event on.
    pub fn take_in(&mut self, office: &mut Office, mut pass_on: impl FnMut(Event)) {
        let started = Instant::now();
        while started.elapsed() < FRAME_SHARE
            && let Some(update) = self.next(office)
        {
            match update {
                Update::Event(event) => {
                    self.note(&event.change);
                    self.shift.note(&event.change, office);
                    self.chronicles.iter_mut().for_each(|chronicle| chronicle.note(&event, office));
                    office.apply(&event);
                    pass_on(event);
                }
                Update::Frame(frame) => drop(self.frames.insert(frame.agent.clone(), frame)),
                Update::Reply { ticket, result } => match (self.awaited.remove(&ticket), result) {
                    (Some(Interest::Waiting), result) => drop(self.awaited.insert(ticket, Interest::Answered(result))),
                    (Some(_), Err(problem)) => self.error = Some(problem),
                    _ => {}
                },
            }
        }
        self.follow_deeds();
        self.follow_chronicles();
    }

    fn next(&mut self, office: &Office) -> Option<Update> {
        match &self.state {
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
