//! A [`Link`] to an office that runs behind a socket.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::Shutdown,
    thread,
};

use super::{PROTOCOL, endpoint, relay};
use crate::{hive::Layout, model::Link};

/// Nothing, if no office answers.
pub fn connect(layout: &Layout) -> io::Result<Option<Link>> {
    let Ok(mut socket) = endpoint::connect(layout) else { return Ok(None) };
    let mut lines = BufReader::new(socket.try_clone()?).lines();
    let greeted = socket.write_all(relay::greeting(&["link"]).as_bytes());
    let (Ok(()), Some(Ok(hello))) = (greeted, lines.next()) else { return Ok(None) };
    match hello.split_once(' ') {
        Some((PROTOCOL, _)) => {}
        other => {
            let pid = other.map_or("?", |(_, pid)| pid);
            return Err(io::Error::other(format!(
                "the running office is of another version of Hivefloor; stop it with `kill {pid}`, and start it again"
            )));
        }
    }

    let (link, requests, updates) = Link::pair();
    thread::Builder::new().name("link-out".into()).spawn(move || {
        for request in requests {
            let sent = serde_json::to_string(&request).map(|line| socket.write_all((line + "\n").as_bytes()));
            if !matches!(sent, Ok(Ok(()))) {
                break;
            }
        }
        socket.shutdown(Shutdown::Both)
    })?;
    thread::Builder::new().name("link-in".into()).spawn(move || {
        let mut received = lines.map_while(Result::ok).map_while(|line| serde_json::from_str(&line).ok());
        received.try_for_each(|update| updates.send(update).ok())
    })?;
    Ok(Some(link))
}
