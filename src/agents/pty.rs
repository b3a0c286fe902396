//! One process in a pseudo-terminal, served by one task.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, ErrorKind, Read, Write},
    os::fd::BorrowedFd,
    time::Duration,
};

use anyhow::{Context, Result};
use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize};
use tokio::{
    io::unix::AsyncFd,
    signal::unix::{Signal, SignalKind, signal},
    sync::mpsc,
    time::{Instant, sleep_until},
};

use super::{launch::Launch, screen::Screen};
use crate::model::Size;

/// Parsed under one hold of the grid's lock, after which other tasks get their turn.
const CHUNK_BYTES: usize = 32 << 10;
/// Of input that a program has not read. More is dropped, as a full keyboard buffer would drop it.
const MAX_UNSENT: usize = 4 << 20;

pub struct Pty {
    pub pid: u32,
    ops: mpsc::UnboundedSender<Op>,
}

enum Op {
    Write(Vec<u8>),
    /// Later writes wait this long.
    Pause(Duration),
    Resize(Size),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Exit {
    Clean,
    /// In words: `exit code 3`.
    Failed(String),
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if let Self::Failed(how) = self { how } else { "exit code 0" })
    }
}

impl Pty {
    /// Starts the program as the leader of a new session. `ended` is called when its last output is on the screen.
    pub fn spawn(launch: &Launch, screen: &Screen, ended: impl FnOnce(Exit) + Send + 'static) -> Result<Self> {
        let mut command = CommandBuilder::new(&launch.program);
        command.args(&launch.args);
        command.cwd(&launch.cwd);
        command.env_clear();
        launch.env.iter().for_each(|(name, value)| command.env(name, value));

        let pair = portable_pty::native_pty_system().openpty(pty_size(screen.size()))?;
        let fd = pair.master.as_raw_fd().context("the terminal has no descriptor")?;
        #[expect(unsafe_code, reason = "portable-pty lends its descriptor only as a number")]
        // SAFETY: `pair.master` owns the descriptor and outlives this borrow.
        let file = File::from(unsafe { BorrowedFd::borrow_raw(fd) }.try_clone_to_owned()?);
        rustix::io::ioctl_fionbio(&file, true)?;
        #[expect(unsafe_code, reason = "tokio cannot know that a descriptor stays the same")]
        // SAFETY: a `File` keeps one open descriptor for as long as it lives.
        let file = unsafe { AsyncFd::register(file) }.map_err(io::Error::from)?;
        let child_signal = signal(SignalKind::child())?;

        let child = pair.slave.spawn_command(command)?;
        let pid = child.process_id().context("the process has no id")?;
        let (ops, queue) = mpsc::unbounded_channel();
        let pump = Pump { master: pair.master, file, child, child_signal, screen: screen.clone() };
        tokio::spawn(async move { ended(pump.run(queue).await) });
        Ok(Self { pid, ops })
    }

    pub fn write(&self, bytes: Vec<u8>) {
        self.send(Op::Write(bytes));
    }

    /// Pastes `text` and presses Enter. They are apart, because some programs take them for one paste otherwise.
    pub fn submit(&self, text: Vec<u8>) {
        for op in [Op::Write(text), Op::Pause(Duration::from_millis(250)), Op::Write(b"\r".to_vec())] {
            self.send(op);
        }
    }

    pub fn resize(&self, size: Size) {
        self.send(Op::Resize(size));
    }

    fn send(&self, op: Op) {
        // The task ends only with the process, and `ended` reports that.
        let _ = self.ops.send(op);
    }
}

fn pty_size(size: Size) -> PtySize {
    PtySize { rows: size.rows, cols: size.columns, pixel_width: 0, pixel_height: 0 }
}

struct Pump {
    master: Box<dyn MasterPty + Send>,
    file: AsyncFd<File>,
    child: Box<dyn Child + Send + Sync>,
    child_signal: Signal,
    screen: Screen,
}

impl Pump {
    async fn run(mut self, mut ops: mpsc::UnboundedReceiver<Op>) -> Exit {
        let mut unsent = VecDeque::<u8>::new();
        let (mut paused_until, mut repaint_due, mut is_open) = (None, None, true);
        let status = loop {
            tokio::select! {
                ready = self.file.readable(), if is_open => {
                    let Ok(mut ready) = ready else { is_open = false; continue };
                    let (answers, due, end) = read_chunk(self.file.get_ref(), &self.screen);
                    queue(&mut unsent, answers.as_bytes());
                    repaint_due = due;
                    match end {
                        Some(ErrorKind::WouldBlock) => ready.clear_ready(),
                        Some(_) => is_open = false,
                        None => tokio::task::yield_now().await,
                    }
                }
                Ok(mut ready) = self.file.writable(), if is_open && !unsent.is_empty() => {
                    match ready.try_io(|file| file.get_ref().write(unsent.as_slices().0)) {
                        Ok(Ok(written)) => drop(unsent.drain(..written)),
                        Ok(Err(_)) => unsent.clear(),
                        Err(_would_block) => {}
                    }
                }
                Some(op) = ops.recv(), if paused_until.is_none() => match op {
                    Op::Write(bytes) => queue(&mut unsent, &bytes),
                    Op::Pause(time) => paused_until = Some(Instant::now() + time),
                    // It fails only when the terminal is closing.
                    Op::Resize(size) => drop(self.master.resize(pty_size(size))),
                },
                () = sleep_until(paused_until.unwrap_or_else(Instant::now)), if paused_until.is_some() => paused_until = None,
                () = sleep_until(repaint_due.unwrap_or_else(Instant::now)), if repaint_due.is_some() => {
                    repaint_due = None;
                    self.screen.release_repaint();
                }
                _ = self.child_signal.recv() => if let Some(status) = self.child.try_wait().transpose() {
                    break status;
                },
            }
        };
        // A child that it left behind may print for ever, so the last read is bounded.
        (0..8).find(|_| read_chunk(self.file.get_ref(), &self.screen).2.is_some());
        self.screen.release_repaint();
        exit_of(status)
    }
}

fn queue(unsent: &mut VecDeque<u8>, bytes: &[u8]) {
    if unsent.len() < MAX_UNSENT {
        unsent.extend(bytes);
    }
}

/// Returns the terminal's answers, when a held repaint is due, and why reading stopped short of a whole chunk.
fn read_chunk(mut file: &File, screen: &Screen) -> (String, Option<Instant>, Option<ErrorKind>) {
    let (mut chunk, mut filled, mut end) = ([0; CHUNK_BYTES], 0, None);
    while filled < CHUNK_BYTES && end.is_none() {
        match file.read(&mut chunk[filled..]) {
            Ok(0) => end = Some(ErrorKind::UnexpectedEof),
            Ok(count) => filled += count,
            Err(error) => end = Some(error.kind()).filter(|kind| *kind != ErrorKind::Interrupted),
        }
    }
    let (answers, due) = screen.feed(&chunk[..filled]);
    (answers, due.map(Instant::from_std), end)
}

fn exit_of(status: io::Result<ExitStatus>) -> Exit {
    match status {
        Ok(status) if status.success() => Exit::Clean,
        Ok(status) => Exit::Failed(match status.signal() {
            Some(signal) => format!("signal: {signal}"),
            None => format!("exit code {}", status.exit_code()),
        }),
        Err(error) => Exit::Failed(error.to_string()),
    }
}
