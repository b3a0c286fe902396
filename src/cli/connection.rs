//! A link with its fold, for commands that ask and wait.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Place, lifecycle};
use crate::{
    hive::{Hive, Layout, log},
    model::{AgentId, Answer, Change, Command, Event, Link, Office, Prop, Update},
    net::client,
    runtime,
};

const LOST: &str = "the office went away before it answered; `hivefloor status` shows where it stands";

pub struct Connection {
    pub link: Link,
    pub office: Office,
}

impl Connection {
    /// Nothing, if no office answers.
    pub fn to_running(layout: &Layout) -> Result<Option<Self>> {
        Ok(client::connect(layout)?.and_then(Self::over))
    }

    /// Nothing, if it closes before its snapshot.
    pub fn over(link: Link) -> Option<Self> {
        let mut connection = Self { link, office: Office::default() };
        connection.next().ok().map(|_snapshot| connection)
    }

    /// Starts the office again first, if it crashed. Nothing, if it was stopped.
    pub fn open(place: &Place) -> Result<Option<Self>> {
        require_hive(place)?;
        match Self::to_running(&place.layout)? {
            None if runtime::has_crashed(&place.layout) => lifecycle::revive(place).map(Some),
            connection => Ok(connection),
        }
    }

    pub fn require(place: &Place) -> Result<Self> {
        Self::open(place)?.context("the office is not running; run `hivefloor start`")
    }

    /// The next update, already folded in.
    pub fn next(&mut self) -> Result<Update> {
        let update = self.link.updates.recv().context(LOST)?;
        if let Update::Event(event) = &update {
            self.office.apply(event);
        }
        Ok(update)
    }

    pub fn call(&mut self, command: Command) -> Result<Answer> {
        let sent = self.link.send(command);
        loop {
            match self.next()? {
                Update::Reply { ticket, result } if ticket == sent => {
                    return result.map_err(|problem| anyhow!(problem));
                }
                _ => {}
            }
        }
    }

    pub fn catalogue(&mut self) -> Result<Vec<Prop>> {
        match self.call(Command::Catalogue)? {
            Answer::Catalogue(props) => Ok(props),
            other => unexpected(&other),
        }
    }

    pub fn agent(&self, name: &str) -> Result<AgentId> {
        Ok(self.office.find(name).map_err(|problem| anyhow!(problem))?.agent.id.clone())
    }
}

pub fn require_hive(place: &Place) -> Result<()> {
    let (root, project) = (place.layout.root().display(), place.project.display());
    ensure!(place.layout.exists(), "there is no office for {project} yet (no hive at {root}); run `hivefloor start`");
    Ok(())
}

/// For a choice that is to hold from the office's first start.
pub fn ensure_hive(place: &Place) -> Result<()> {
    if place.layout.exists() { Ok(()) } else { Ok(Hive::create(&place.layout, &place.project)?) }
}

/// The office's state, live or as its log left it.
pub fn office_of(place: &Place) -> Result<Office> {
    Connection::open(place)?.map_or_else(|| stopped_office(&place.layout), |connection| Ok(connection.office))
}

pub fn stopped_office(layout: &Layout) -> Result<Office> {
    let mut office = log::read(layout)?;
    office.apply(&Event { at: crate::hive::now(), change: Change::Closed });
    // They may have been changed since.
    office.limits = Hive::read_limits(layout).unwrap_or(office.limits);
    Ok(office)
}

pub fn unexpected<T>(answer: &Answer) -> Result<T> {
    bail!("the office gave an answer of the wrong kind: {answer:?}")
}
