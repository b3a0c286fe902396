//! The loop that owns an office's state and joins the hive, the agents and the socket.
//!
//! One thread changes state. Terminals, connections and git run beside it and reach it through channels. Hooks and
//! commands go before routing, and routing goes in small steps, so a burst of mail delays neither.

mod approvals;
mod boundaries;
mod closing;
mod commands;
mod crash;
mod errands;
mod exits;
mod gate;
mod handover;
mod heap;
mod hooks;
mod jobs;
mod landings;
mod overlaps;
mod processes;
mod reactions;
mod restraint;
mod routing;
mod spawning;
mod spending;
mod timers;
mod tools;
mod trees;
mod unhooked;
mod waking;

use std::{
    collections::{BTreeMap, HashMap, HashSet, VecDeque},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
pub use crash::{has_crashed, kept_environment, lay_to_rest};
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
};

use self::{
    closing::Closing,
    commands::{Asker, Viewer},
    processes::Desk,
    timers::{Timer, Timers},
};
use crate::{
    agents::{awake::Awake, launch, provider::Clis, pty::Exit, reap},
    guard::{Policy, Prices},
    hive::{
        Hive, Layout, Stored,
        git::{Committer, Report},
        settle::Settler,
        watch::{Edit, Seen, Watcher},
    },
    model::{AgentId, Answer, Change, Hire, Recruit, Role, TaskId},
    net::{
        endpoint::{self, Endpoint},
        server::{self, ClientId, Incoming},
    },
    recall::Indexer,
};

/// Files handled between two looks at the socket.
const ROUTING_STEP: usize = 4;
/// In an office that is never quiet.
const RELEASE_EVERY: Duration = Duration::from_secs(20);

pub struct Options {
    pub layout: Layout,
    /// For a new hive, or one whose project has moved.
    pub project: PathBuf,
    /// Hire a manager if there is none.
    pub manager: bool,
    /// A demo hires scripted agents, and is not revived after a crash.
    pub demo: bool,
    /// Nobody asked for this start, so agents get the variables that they had, and not this process's.
    pub revived: bool,
}

pub enum Ended {
    Stopped,
    /// Another office has the hive.
    Busy,
}

/// Runs the office until it is stopped. `ready` is called once clients are served.
pub fn run(options: &Options, ready: impl FnOnce()) -> Result<Ended> {
    options.layout.create_local()?;
    let Some(lock) = endpoint::lock(&options.layout).context("cannot lock the hive")? else { return Ok(Ended::Busy) };
    // Each agent takes a few descriptors, and macOS starts a process with 256.
    let mut files = getrlimit(Resource::Nofile);
    files.current = files.current.map(|now| now.max(4096).min(files.maximum.unwrap_or(u64::MAX)));
    setrlimit(Resource::Nofile, files)?;

    let workers = std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 4);
    let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    tokio.block_on(async {
        let (runtime, channels) = Runtime::open(options, lock)?;
        ready();
        runtime.serve(channels).await
    })?;
    Ok(Ended::Stopped)
}

/// What the runtime's own helpers tell it.
enum Signal {
    Exited {
        agent: AgentId,
        exit: Exit,
    },
    ScreenChanged(AgentId),
    RingFailed(AgentId),
    /// All processes of an agent are gone.
    Reaped(AgentId),
    /// All processes of all agents are gone; these had to be killed.
    AllReaped(Vec<u32>),
    Git(Report),
    /// With what went wrong, if anything.
    Indexed(Option<String>),
    JobDone(jobs::Sequel),
}

struct Channels {
    incoming: UnboundedReceiver<Incoming>,
    signals: UnboundedReceiver<Signal>,
    seen: UnboundedReceiver<Seen>,
}

struct Runtime {
    hive: Hive,
    policy: Stored<Policy>,
    prices: Stored<Prices>,
    clis: Clis,
    /// For the office and for each agent that has a ceiling.
    alarms: HashMap<Option<AgentId>, spending::Alarm>,
    desks: BTreeMap<AgentId, Desk>,
    trees: BTreeMap<AgentId, trees::Tree>,
    examinations: HashMap<TaskId, landings::Examination>,
    jobs: jobs::Jobs,
    touched: overlaps::Touched,
    viewers: HashMap<ClientId, Viewer>,
    /// Sent after the events that their commands caused.
    replies: Vec<(Asker, Result<Answer, String>)>,
    /// File events in the order they came, and the same as a set, so that none waits twice.
    backlog: (VecDeque<Seen>, HashSet<Seen>),
    timers: Timers,
    signals: UnboundedSender<Signal>,
    watcher: Watcher,
    committer: Committer,
    settler: Settler,
    indexer: Indexer,
    awake: Option<Awake>,
    closing: Option<Closing>,
    /// Begins the `HIVEFLOOR_RUN` of every process that this office starts.
    token: String,
    launches: u64,
    /// This program's path, taken before an upgrade can replace it.
    program: PathBuf,
    endpoint: Endpoint,
}

impl Runtime {
    fn open(options: &Options, lock: std::fs::File) -> Result<(Self, Channels)> {
        let layout = &options.layout;
        let interrupted = crash::clear_up(layout)?;
        let hive = Hive::open(layout.clone(), &options.project, options.demo)?;
        let (endpoint, listener) = Endpoint::bind(layout, lock).context("cannot open the office's socket")?;
        let token = crash::begin_run(layout, options.demo)?;

        let ((inbound, incoming), (signal_sender, signals)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (seen_sender, seen) = mpsc::unbounded_channel();
        listener.set_nonblocking(true)?;
        let mark = crash::mark(&token);
        let is_agents = Arc::new(move |pid| reap::is_agents(pid, &mark));
        tokio::spawn(server::serve(tokio::net::UnixListener::from_std(listener)?, inbound, is_agents));
        let (git_signals, index_signals) = (signal_sender.clone(), signal_sender.clone());
        let mut runtime = Self {
            watcher: Watcher::start(layout, move |seen| drop(seen_sender.send(seen)))
                .context("cannot watch the hive")?,
            committer: Committer::start(layout.root(), move |report| drop(git_signals.send(Signal::Git(report))))?,
            settler: Settler::start()?,
            indexer: Indexer::start(layout.clone(), move |problem| drop(index_signals.send(Signal::Indexed(problem))))?,
            program: std::env::current_exe()?,
            policy: Stored::unread(layout.policy()),
            prices: Stored::unread(layout.prices()),
            clis: Clis::default(),
            alarms: HashMap::new(),
            desks: BTreeMap::new(),
            trees: BTreeMap::new(),
            examinations: HashMap::new(),
            jobs: Default::default(),
            touched: Default::default(),
            viewers: HashMap::new(),
            replies: Vec::new(),
            backlog: Default::default(),
            timers: Timers::default(),
            signals: signal_sender,
            awake: None,
            closing: None,
            launches: 0,
            token,
            hive,
            endpoint,
        };
        runtime.reload_rules();
        runtime.sync_trees();
        if runtime.hive.office().meeting.is_some() {
            runtime.timers.set(Timer::Adjourn, boundaries::MEETING_LULL);
        }
        if let Some(interrupted) = interrupted {
            runtime.hive.notice("the last run of the office did not close properly; its processes were ended".into());
            interrupted.iter().for_each(|agent| runtime.ask_to_go_on(agent, "The office crashed"));
        }
        if options.manager && runtime.hive.office().manager().is_none() {
            let name = ["Marlow", "Manager"].into_iter().find(|name| runtime.hive.office().find(name).is_err());
            let recruit = Recruit {
                name: name.unwrap_or("Manager").into(),
                role: Some(Role::manager()),
                capabilities: Vec::new(),
            };
            let manager = runtime.hive.candidate(&Hire { recruit, ..Hire::default() })?;
            runtime.hive.hire(manager)?;
        }
        let present: Vec<_> = runtime.hive.office().members.iter().map(|member| member.agent.id.clone()).collect();
        let _ = crash::keep_environment(layout, None, &launch::own_environment());
        for agent in &present {
            let kept = options.revived.then(|| crash::kept_environment(layout, Some(agent))).flatten();
            runtime.seat(agent, kept.unwrap_or_else(launch::own_environment));
        }
        runtime.flush();
        Ok((runtime, Channels { incoming, signals, seen }))
    }

    async fn serve(mut self, mut channels: Channels) -> Result<()> {
        let [mut terminate, mut interrupt, mut hang_up] =
            [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?, signal(SignalKind::hangup())?];
        while !self.is_finished() {
            let due = self.timers.next();
            tokio::select! {
                biased;
                _ = terminate.recv() => self.close(None, true),
                _ = interrupt.recv() => self.close(None, true),
                _ = hang_up.recv() => self.close(None, true),
                Some(incoming) = channels.incoming.recv() => self.receive(incoming),
                Some(signal) = channels.signals.recv() => self.on_signal(signal),
                () = tokio::time::sleep_until(due.unwrap_or_else(Instant::now).into()), if due.is_some() => {}
                Some(seen) = channels.seen.recv() => self.enqueue(seen),
                () = std::future::ready(()), if !self.backlog.0.is_empty() => {}
            }
            // Whatever woke the loop, timers and routing get a turn, so that busy hooks cannot starve them.
            while let Some(timer) = self.timers.pop_due(Instant::now()) {
                self.on_timer(timer);
            }
            std::iter::from_fn(|| channels.seen.try_recv().ok()).take(256).for_each(|seen| self.enqueue(seen));
            self.work_off_backlog(ROUTING_STEP);
            self.flush();
        }
        self.finish().await;
        Ok(())
    }

    fn receive(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Hook { run, event, doorbell, payload, answer } => {
                drop(answer.send(self.on_hook(&run, &event, doorbell, &payload)));
            }
            Incoming::Replied { run, mail, has_arrived } => self.on_replied(&run, &mail, has_arrived),
            Incoming::Tool { run, call, answer } => self.on_tool(&run, call, answer),
            Incoming::Joined(id, client) => self.join(id, client),
            Incoming::Request(id, request) => self.on_request(id, request),
            Incoming::Left(id) => drop(self.viewers.remove(&id)),
        }
    }

    fn on_signal(&mut self, signal: Signal) {
        match signal {
            Signal::Exited { agent, exit } => self.on_exit(&agent, exit),
            Signal::ScreenChanged(agent) => self.on_screen(&agent),
            Signal::RingFailed(agent) => self.on_ring_failed(&agent),
            Signal::Reaped(agent) => self.on_reaped(&agent),
            Signal::AllReaped(killed) => self.on_all_reaped(&killed),
            // What a job reports once its processes are being ended is not the work's fault.
            Signal::JobDone(_) if self.closing.as_ref().is_some_and(Closing::is_ending) => {}
            Signal::JobDone(sequel) => {
                sequel(self);
                self.jobs.is_due = true;
            }
            Signal::Git(Report::Committed { summary }) => {
                self.indexer.nudge();
                self.timers.set_once(Timer::Release, RELEASE_EVERY);
                self.hive.emit(Change::Committed { summary });
            }
            Signal::Git(Report::Tidied) => self.on_timer(Timer::Release),
            Signal::Indexed(problem) => self.hive.set_fault("recall", problem),
            Signal::Git(Report::Trouble(problem)) => self.hive.set_fault("git", problem),
            Signal::Git(Report::LeftOut(path)) => {
                self.hive
                    .notice(format!("{} is unreadable or over 8 MiB, and is left out of the history", path.display()));
            }
        }
    }

    fn on_timer(&mut self, timer: Timer) {
        match timer {
            Timer::Route(agent, name) => self.enqueue(Seen::Outgoing(agent, name)),
            Timer::Edit(edit) => {
                let is_rules = matches!(edit, Edit::Rules(_) | Edit::Settings);
                self.hive.take_edit(edit);
                if is_rules {
                    self.reload_rules();
                }
                self.jobs.is_due = true;
            }
            Timer::Adjourn => self.hive.adjourn(),
            Timer::Work => self.on_work_timer(),
            Timer::CatchUp => self.catch_trees_up(),
            Timer::Park(approval) => self.park(approval),
            Timer::Usage(agent) => _ = self.read_usage(&agent),
            Timer::Budget => self.mind_budget(),
            Timer::Beat(agent) => _ = self.on_beat(&agent),
            Timer::Retry => self.hive.retry(),
            Timer::Release => {
                self.timers.cancel(&Timer::Release);
                tokio::task::spawn_blocking(heap::release);
            }
            Timer::Doze => self.awake = None,
            Timer::Grace => self.end_processes(),
            // These matter only while they are set.
            Timer::LastExits | Timer::Quiet => {}
            Timer::Survived(agent) => self.confirm_hire(&agent),
            Timer::HooksDue(agent) => self.on_hooks_due(&agent),
            // What the crashed process started must not run on beside what the new one will.
            Timer::Relaunch(agent) => self.end_run(&agent, true),
            Timer::Ring(agent) => self.review(&agent),
            Timer::Silence(agent) => self.on_silence(&agent),
            Timer::TurnOver(agent) => self.on_turn_over(&agent),
            Timer::Chase(agent) => self.on_chase(&agent),
        }
    }
}
