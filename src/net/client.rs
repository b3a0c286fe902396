//! A [`Link`] to an office that runs behind a socket.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::Shutdown,
    thread,
    time::Duration,
};

use super::{PROTOCOL, endpoint, relay};
use crate::{hive::Layout, model::Link};

pub const PATIENCE: Duration = Duration::from_secs(10);

/// Nothing, if no office answers.
pub fn connect(layout: &Layout) -> io::Result<Option<Link>> {
    // A copy of a running office's hive names that office's socket, but nobody holds its lock.
    let (Ok(mut socket), Some(pid)) = (endpoint::connect(layout), endpoint::holder(layout)) else { return Ok(None) };
    let mut reader = BufReader::new(socket.try_clone()?);
    let advise = |problem| io::Error::other(format!("the office (pid {pid}) {problem}; `hivefloor stop` ends it"));
    socket.set_read_timeout(Some(PATIENCE))?;
    match socket.write_all(relay::greeting(&["link"]).as_bytes()).map(|()| (&mut reader).lines().next()) {
        Ok(Some(Ok(protocol))) if protocol == PROTOCOL => socket.set_read_timeout(None)?,
        Ok(Some(Ok(_))) => return Err(advise("is of another version of Hivefloor")),
        Ok(Some(Err(error))) if error.kind() == io::ErrorKind::WouldBlock => return Err(advise("does not answer")),
        _ => return Ok(None),
    }
    over(reader, socket, |socket| drop(socket.shutdown(Shutdown::Both))).map(Some)
}

/// A line of JSON each way for each request and update. `close` gets the writer when the link is dropped.
pub fn over<W: Write + Send + 'static>(
    reader: impl BufRead + Send + 'static,
    mut writer: W,
    close: fn(W),
) -> io::Result<Link> {
    let (link, requests, updates) = Link::pair();
    thread::Builder::new().name("link-out".into()).spawn(move || {
        for request in requests {
            let sent = serde_json::to_string(&request).map(|line| writer.write_all((line + "\n").as_bytes()));
            if !matches!(sent, Ok(Ok(()))) {
                break;
            }
        }
        close(writer)
    })?;
    thread::Builder::new().name("link-in".into()).spawn(move || {
        let mut received = reader.lines().map_while(Result::ok).map_while(|line| serde_json::from_str(&line).ok());
        received.try_for_each(|update| updates.send(update).ok())
    })?;
    Ok(link)
}
