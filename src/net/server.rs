//! Accepts connections and hands what they say to the runtime.

use std::{
    io,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{
        UnixListener, UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::{Notify, mpsc, oneshot},
    time::timeout,
};

use super::{PROTOCOL, mcp, relay};
use crate::model::{Frame, MessageId, Request, Update};

const MAX_GREETING: u64 = 4096;
/// Of a hook's payload, which can hold a whole file, and of one request.
const MAX_PAYLOAD: u64 = 64 << 20;
/// A client that falls this many writes or bytes behind is cut off, so that it cannot fill the office's memory.
const MAX_BACKLOG: usize = 20_000;
const MAX_BACKLOG_BYTES: usize = 32 << 20;
/// For a caller to say what it wants, and for a hook to send its payload.
const PATIENCE: Duration = Duration::from_secs(20);

pub type Answerer<T> = oneshot::Sender<Result<T, String>>;
pub type Inbound = mpsc::UnboundedSender<Incoming>;

pub enum HookReply {
    /// The text, and the mail that it hands over.
    Now(String, Vec<MessageId>),
    /// It waits for the human.
    Later(oneshot::Receiver<String>),
}

/// Tells by a process id whether a caller is one of the agents' processes.
pub type IsAgents = Arc<dyn Fn(u32) -> bool + Send + Sync>;

/// `run` is the caller's `HIVEFLOOR_RUN`.
pub enum Incoming {
    Hook {
        run: String,
        event: String,
        doorbell: Option<PathBuf>,
        payload: Vec<u8>,
        answer: Answerer<HookReply>,
    },
    /// Whether a hook's reply that held this mail reached the relay. It comes before that agent's next hook.
    Replied {
        run: String,
        mail: Vec<MessageId>,
        has_arrived: bool,
    },
    Tool {
        run: String,
        call: mcp::Call,
        answer: Answerer<String>,
    },
    Joined(ClientId, Client),
    Request(ClientId, Request),
    Left(ClientId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClientId(u64);

/// The office's end of a link. Dropping it ends the connection once all that was sent has been written.
pub struct Client {
    pub is_agents: bool,
    /// Holds one frame, so that a slow viewer gets fewer frames and not older ones.
    pub frames: mpsc::Sender<Frame>,
    lines: mpsc::Sender<Arc<[u8]>>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    cut_off: Notify,
}

impl Client {
    pub fn send(&self, lines: Arc<[u8]>) {
        let behind = self.backlog.bytes.fetch_add(lines.len(), Ordering::Relaxed);
        if behind > MAX_BACKLOG_BYTES || self.lines.try_send(lines).is_err() {
            self.backlog.cut_off.notify_one();
        }
    }

    /// Ends the connection, and returns when it has ended.
    pub async fn close(self) {
        drop(self.lines);
        self.frames.closed().await;
    }
}

/// Serialised once, however many clients there are.
pub fn encode(updates: impl IntoIterator<Item = Update>) -> Arc<[u8]> {
    let mut lines = Vec::new();
    for update in updates {
        serde_json::to_writer(&mut lines, &update).expect("updates have string keys and UTF-8 paths");
        lines.push(b'\n');
    }
    lines.into()
}

pub async fn serve(listener: UnixListener, inbound: Inbound, is_agents: IsAgents) {
    for id in (0..).map(ClientId) {
        match listener.accept().await {
            // A connection that fails concerns only its own peer, who sees it close.
            Ok((stream, _)) => drop(tokio::spawn(converse(id, stream, inbound.clone(), is_agents.clone()))),
            // Out of descriptors, most likely, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

async fn converse(id: ClientId, stream: UnixStream, inbound: Inbound, is_agents: IsAgents) -> io::Result<()> {
    let peer = stream.peer_cred()?;
    if peer.uid() != rustix::process::geteuid().as_raw() {
        return Ok(());
    }
    let (reader, mut writer) = stream.into_split();
    let (mut reader, mut greeting) = (BufReader::new(reader), String::new());
    timeout(PATIENCE, (&mut reader).take(MAX_GREETING).read_line(&mut greeting)).await??;
    match *greeting.trim_end_matches('\n').split('\t').collect::<Vec<_>>() {
        [run, "hook", event, doorbell] => {
            let mut payload = Vec::new();
            let length = timeout(PATIENCE, reader.take(MAX_PAYLOAD).read_to_end(&mut payload)).await??;
            let outcome = if length as u64 == MAX_PAYLOAD {
                Err(format!("the hook's payload is larger than {} MiB", MAX_PAYLOAD >> 20))
            } else {
                let (run, event, doorbell) =
                    (run.into(), event.into(), (!doorbell.is_empty()).then(|| doorbell.into()));
                ask(&inbound, |answer| Incoming::Hook { run, event, doorbell, payload, answer }).await
            };
            let (verdict, text, mail) = match outcome {
                Ok(HookReply::Now(text, mail)) => (relay::ACCEPTED, text, mail),
                Ok(HookReply::Later(reply)) => match wait_with_signs(reply, &mut writer).await? {
                    Some(text) => (relay::ACCEPTED, text, Vec::new()),
                    None => (relay::REFUSED, "the question was withdrawn".to_owned(), Vec::new()),
                },
                Err(reason) => (relay::REFUSED, reason, Vec::new()),
            };
            // A write to a relay that has timed out or been killed fails at once.
            let written = writer.write_all(&[&[verdict], text.as_bytes()].concat()).await;
            if !mail.is_empty() {
                let _ = inbound.send(Incoming::Replied { run: run.into(), mail, has_arrived: written.is_ok() });
            }
            written
        }
        [run, "mcp"] => mcp::serve(run.to_owned(), inbound, reader, writer).await,
        [_, "link"] => {
            let is_agents = peer.pid().is_none_or(|pid| is_agents(pid as u32));
            writer.write_all(format!("{PROTOCOL}\n").as_bytes()).await?;
            let ((lines, queued), (frames, framed)) = (mpsc::channel(MAX_BACKLOG), mpsc::channel(1));
            let backlog = Arc::<Backlog>::default();
            let _ = inbound.send(Incoming::Joined(id, Client { is_agents, frames, lines, backlog: backlog.clone() }));
            let outcome = tokio::select! {
                outcome = read_requests(id, reader, &inbound) => outcome,
                outcome = write_updates(writer, queued, framed, &backlog) => outcome,
                () = backlog.cut_off.notified() => Ok(()),
            };
            let _ = inbound.send(Incoming::Left(id));
            outcome
        }
        _ => Ok(()),
    }
}

/// Tells the relay now and then that the office is alive, which also finds out a relay that is gone.
async fn wait_with_signs(
    mut reply: oneshot::Receiver<String>,
    writer: &mut OwnedWriteHalf,
) -> io::Result<Option<String>> {
    loop {
        match timeout(Duration::from_secs(2), &mut reply).await {
            Ok(reply) => return Ok(reply.ok()),
            Err(_) => writer.write_all(b" ").await?,
        }
    }
}

pub(super) async fn ask<T>(inbound: &Inbound, question: impl FnOnce(Answerer<T>) -> Incoming) -> Result<T, String> {
    let (answerer, answer) = oneshot::channel();
    let _ = inbound.send(question(answerer));
    answer.await.unwrap_or_else(|_| Err("the office is closing".to_owned()))
}

async fn read_requests(id: ClientId, mut reader: BufReader<OwnedReadHalf>, inbound: &Inbound) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        (&mut reader).take(MAX_PAYLOAD).read_until(b'\n', &mut line).await?;
        // The end of the stream is an empty line, which does not parse.
        let _ = inbound.send(Incoming::Request(id, serde_json::from_slice(&line)?));
    }
}

async fn write_updates(
    mut writer: OwnedWriteHalf,
    mut lines: mpsc::Receiver<Arc<[u8]>>,
    mut frames: mpsc::Receiver<Frame>,
    backlog: &Backlog,
) -> io::Result<()> {
    loop {
        let next = tokio::select! {
            lines = lines.recv() => lines.inspect(|it| _ = backlog.bytes.fetch_sub(it.len(), Ordering::Relaxed)),
            Some(frame) = frames.recv() => Some(encode([Update::Frame(frame)])),
        };
        let Some(bytes) = next else { return Ok(()) };
        writer.write_all(&bytes).await?;
    }
}
