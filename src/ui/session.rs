//! The window's end of the link: it feeds the fold, matches replies to requests, and reconnects.

use std::{
    collections::{HashMap, VecDeque},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use crossbeam_channel::{Receiver, TryRecvError};

use super::Host;
use crate::{
    model::{Answer, Change, Command, Environment, Frame, Link, Party, Phase, Ticket, Timestamp, Update},
    sim::{Fold, Happened, Step},
};

/// Of one frame, for taking in updates. A burst is spread over several.
const FRAME_SHARE: Duration = Duration::from_millis(4);
const FEED_LINES: usize = 500;

pub fn plugin(app: &mut App) {
    app.add_systems(bevy::app::Update, receive.in_set(Step::Receive));
}

#[derive(Resource)]
pub struct Session {
    host: Host,
    pub state: State,
    awaited: HashMap<Ticket, Interest>,
    /// The newest frame of the watched terminal.
    pub frame: Option<Frame>,
    pub feed: VecDeque<(Timestamp, String)>,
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
}

pub enum State {
    Linked(Link),
    Reconnecting(Receiver<Result<Link, String>>),
    Lost(String),
}

enum Interest {
    OnlyFailure,
    Waiting,
    Answered(Result<Answer, String>),
}

impl Session {
    pub fn new(link: Link, host: Host) -> Self {
        let (awaited, feed, counts) = default();
        Self {
            host,
            state: State::Linked(link),
            awaited,
            frame: None,
            feed,
            error: None,
            counts,
            is_leaving: false,
            quit: false,
        }
    }

    pub fn environment(&self) -> Environment {
        self.host.environment.clone()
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

    fn send(&mut self, command: Command, interest: Option<Interest>) -> Option<Ticket> {
        let State::Linked(link) = &mut self.state else { return None };
        let ticket = link.send(command);
        self.awaited.extend(interest.map(|interest| (ticket, interest)));
        Some(ticket)
    }

    fn note(&mut self, change: &Change) {
        match change {
            Change::Snapshot { .. } => {
                let Counts { links, inbox, board } = self.counts;
                self.counts = Counts { links: links + 1, inbox: inbox + 1, board: board + 1 };
            }
            Change::Delivered { mail } if mail.from == Party::Human || mail.to.contains(&Party::Human) => {
                self.counts.inbox += 1
            }
            Change::Read { by: Party::Human, .. } | Change::Unread { party: Party::Human, .. } => {
                self.counts.inbox += 1
            }
            Change::BoardChanged => self.counts.board += 1,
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
    while started.elapsed() < FRAME_SHARE {
        let update = match &session.state {
            State::Linked(link) => link.updates.try_recv(),
            State::Reconnecting(attempt) => {
                let Ok(outcome) = attempt.try_recv() else { return };
                session.state = outcome.map_or_else(State::Lost, State::Linked);
                continue;
            }
            State::Lost(_) => return,
        };
        match update {
            Ok(Update::Event(event)) => {
                let line = event.change.describe(&fold).filter(|_| event.change.is_newsworthy());
                session.feed.extend(line.map(|line| (event.at, line)));
                let excess = session.feed.len().saturating_sub(FEED_LINES);
                session.feed.drain(..excess);
                session.note(&event.change);
                fold.apply(&event);
                happened.write(Happened(event));
            }
            Ok(Update::Frame(frame)) => session.frame = Some(frame),
            Ok(Update::Reply { ticket, result }) => match (session.awaited.remove(&ticket), result) {
                (Some(Interest::Waiting), result) => drop(session.awaited.insert(ticket, Interest::Answered(result))),
                (Some(_), Err(problem)) => session.error = Some(problem),
                _ => {}
            },
            Err(TryRecvError::Empty) => return,
            Err(TryRecvError::Disconnected) if fold.phase == Phase::Closed || fold.demo => {
                session.state = State::Lost("The office is closed.".to_owned());
                session.awaited.clear();
            }
            Err(TryRecvError::Disconnected) => {
                session.error =
                    Some("The window lost the office. If it crashed, its agents were restarted.".to_owned());
                session.reconnect(false);
            }
        }
    }
}
