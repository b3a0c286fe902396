//! Where the office is that a window or a picture shows: here, or at the far end of ssh.

use anyhow::{Context, Result, bail};

use super::{
    Place,
    connection::{Connection, unexpected},
    lifecycle::{Start, ensure_running},
};
use crate::{
    hive::archive,
    model::{Answer, Command, Link, Timestamp},
    net::{
        client,
        remote::{End, Remote},
    },
};

#[derive(Clone)]
pub(super) enum Site {
    Here(Place),
    There(Remote),
}

impl Site {
    /// If told to, it starts an office that was stopped.
    pub fn link(&self, starts: bool) -> Result<Link> {
        match self {
            Self::There(remote) => {
                remote.link(if starts { End::Start } else { End::Office }).map_err(anyhow::Error::msg)
            }
            Self::Here(place) => {
                let running =
                    if starts { Some(ensure_running(place, Start::WithManager)?) } else { Connection::open(place)? };
                Ok(running
                    .and_then(|_| client::connect(&place.layout).transpose())
                    .context("The office is closed.")??)
            }
        }
    }

    /// The hive is only read, so it may be a copy.
    pub fn archive(&self) -> Link {
        match self {
            Self::Here(place) => archive::link(&place.layout),
            Self::There(remote) => remote.archive(),
        }
    }

    /// The times of the log's first event and its last.
    pub fn extent(&self) -> Result<(Timestamp, Timestamp)> {
        match self.archive().ask(Command::Extent).map_err(anyhow::Error::msg)? {
            Answer::Extent(Some(extent)) => Ok(extent),
            Answer::Extent(None) => {
                bail!("that hive has no log; `hivefloor start` begins one, and --hive names another")
            }
            other => unexpected(&other),
        }
    }
}
