//! The arguments. Their doc comments are the `--help`.

use std::path::PathBuf;

use clap::{Args, Parser};

use super::{
    money::{Bound, Grouping},
    replay::{When, duration},
};
use crate::model::{Act, ApprovalId, MessageId, Priority, Provider, Role, SeatId, TaskId, Tile};

/// Runs coding agents as a team in a pixel-art office.
///
/// With no subcommand, opens the window on this project's office, starting it if need be.
#[derive(Parser)]
#[command(name = "hivefloor", version)]
pub struct Cli {
    /// The hive's folder [default: this project's, in your data folder]
    #[arg(
        long,
        global = true,
        env = "HIVEFLOOR_HIVE",
        value_name = "DIR",
        hide_env_values = true,
        display_order = 100
    )]
    pub hive: Option<PathBuf>,
    /// Use the office on another machine, through ssh; the path is its project's folder there
    #[arg(long, global = true, value_name = "USER@BOX[:PATH]", display_order = 101)]
    pub host: Option<crate::net::remote::Remote>,
    /// Open the window on the office that was used last, from any folder; with none yet, on the demo
    #[arg(long, conflicts_with = "host")]
    pub last: bool,
    /// With a window: print its frame rate each second
    #[arg(long)]
    pub stats: bool,
    #[command(subcommand)]
    pub command: Option<Subcommand>,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Watch a scripted team work in a scratch project: no account, no cost
    Demo(Demo),
    /// Start the office in the background
    Start {
        /// Do not hire a manager
        #[arg(long)]
        no_manager: bool,
    },
    /// Stop the office and all its agents
    Stop {
        /// Do not wait for agents to save their notes
        #[arg(long)]
        now: bool,
    },
    /// Show who is here and what they are doing
    Status(Format),
    /// Add an agent to the team
    Hire(Hire),
    /// Take an agent off the team; its memory and mail stay in the hive
    Dismiss { name: String },
    /// Take back an agent that was dismissed, with its memory and its conversation
    Rehire {
        name: String,
        #[arg(long)]
        seat: Option<SeatId>,
    },
    /// List the agent CLIs that can be hired: which are installed, and what each lacks
    Providers(Format),
    /// Have an agent run another CLI or model; it keeps its memory, mail and worktree
    Switch {
        name: String,
        provider: Provider,
        #[arg(long)]
        model: Option<String>,
        /// Further arguments for the CLI, or a custom agent's command
        #[arg(last = true)]
        args: Vec<String>,
    },
    /// List the seats, with their departments and who has them
    Seats(Format),
    /// Move an agent to a seat, swapping with whoever has it; each takes the role of its new department
    Seat { name: String, seat: SeatId },
    /// Give an agent another role, and a desk in that department
    Role { name: String, role: Role },
    /// Have an agent compact its context, once it is at rest
    Compact { name: String },
    /// Open one shared thread among several agents
    Meet {
        #[arg(required_unless_present = "end", value_delimiter = ',')]
        names: Vec<String>,
        #[arg(long, required_unless_present = "end", allow_hyphen_values = true)]
        topic: Option<String>,
        /// End the meeting that is open
        #[arg(long, conflicts_with_all = ["names", "topic"])]
        end: bool,
    },
    /// Change the furniture and the departments; a TILE is its column and row, such as 12,8
    #[command(subcommand)]
    Build(Build),
    /// Start an agent's program again, in the same conversation
    Restart { name: String },
    /// Hand an agent its waiting mail now, whatever holds it
    Wake { name: String },
    /// Let an agent, or everyone, run no further tool
    Pause { name: Option<String> },
    /// Undo a pause, and reset the breaker
    Resume { name: Option<String> },
    /// List what waits for your decision
    Approvals(Format),
    /// Allow a call, a hire or a raise, or agree to a question
    Approve {
        id: ApprovalId,
        /// Also allow this command prefix and path from now on; it is shown first
        #[arg(long)]
        always: bool,
        /// With --always, do not ask before saving
        #[arg(long, requires = "always")]
        yes: bool,
        /// Your answer, for a question
        #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
        note: String,
    },
    /// Refuse it
    Deny {
        id: ApprovalId,
        /// What the agent is told
        #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
        note: String,
    },
    /// List what you have allowed for good
    Allowed {
        /// Take one back
        #[arg(long, value_name = "ID")]
        revoke: Option<ApprovalId>,
        #[command(flatten)]
        format: Format,
    },
    /// Choose whether what the gate passes runs without the CLIs' own prompts
    Unattended {
        #[arg(value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
        choice: Option<bool>,
    },
    /// Show or set the ceilings on spend in any 24 hours
    Budget(Budget),
    /// Show what has been spent
    Cost {
        /// agent, task, model or day
        #[arg(long)]
        by: Option<Grouping>,
        /// Price the Claude Code transcripts in this folder instead
        #[arg(long, value_name = "DIR")]
        transcripts: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Send mail to an agent
    Send(Send),
    /// Read your mail
    Inbox {
        /// Also show what you have read; --json always does, and marks nothing as read
        #[arg(long)]
        all: bool,
        /// The most messages to show
        #[arg(long, default_value_t = 100)]
        limit: usize,
        #[command(flatten)]
        format: Format,
    },
    /// List the team's latest mail with its state, or show one message
    Mail {
        id: Option<MessageId>,
        /// List the replies that are owed instead
        #[arg(long, conflicts_with = "id")]
        owed: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Work with the task ledger
    #[command(subcommand)]
    Task(Task),
    /// List the finished work that has not landed, or show a task's summary, check and diff
    Review {
        id: Option<TaskId>,
        #[command(flatten)]
        format: Format,
    },
    /// Merge finished work into your branch, in order, checking each task again
    Land {
        #[arg(required_unless_present = "all")]
        ids: Vec<TaskId>,
        /// Land all that is ready
        #[arg(long, conflicts_with = "ids")]
        all: bool,
        /// Return once it is queued
        #[arg(long)]
        no_wait: bool,
    },
    /// Return finished work to its author
    SendBack {
        id: TaskId,
        /// What is to change
        #[arg(long, allow_hyphen_values = true)]
        note: String,
    },
    /// Commit what is in an agent's worktree
    Checkpoint {
        name: String,
        /// The commit's message
        #[arg(short, long, allow_hyphen_values = true)]
        message: String,
    },
    /// Show the manager's board
    Board,
    /// Sum up the day: what landed, what it cost, and what waits for you
    Report {
        #[arg(long, default_value_t = 24)]
        hours: u16,
        #[command(flatten)]
        format: Format,
    },
    /// Search the team's memories, the board, the tasks, read mail and knowledge/
    Recall {
        /// In plain words; punctuation is only text
        #[arg(allow_hyphen_values = true, num_args = 1)]
        query: String,
        #[arg(long, default_value_t = 10)]
        limit: usize,
        #[command(flatten)]
        format: Format,
    },
    /// Choose whether recall also goes by meaning, with a model that runs on this machine
    Semantic {
        #[arg(value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
        choice: Option<bool>,
        /// A folder with tokenizer.json and model.onnx [default: download all-MiniLM-L6-v2]
        #[arg(long, value_name = "DIR")]
        model: Option<PathBuf>,
    },
    /// List the settings, or change one
    Set {
        #[arg(requires = "value")]
        key: Option<String>,
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Show what has happened
    Log {
        /// Keep printing until the office stops
        #[arg(short, long)]
        follow: bool,
        /// The most past events to show
        #[arg(short = 'n', long, default_value_t = 200)]
        limit: usize,
        #[command(flatten)]
        format: Format,
    },
    /// Print an agent's terminal as text
    Screen { name: String },
    /// Use an agent's terminal in this one; Ctrl-] leaves it
    Attach { name: String },
    /// Draw the floor into a PNG, with no display; of a stopped office, its last moment at work
    Screenshot {
        out: PathBuf,
        #[arg(long, default_value = "1280x720", value_name = "WxH")]
        size: Dimensions,
        /// Light it as at this time of day, such as 22:30
        #[arg(long, value_name = "HH:MM")]
        time: Option<jiff::civil::Time>,
        /// Write over a file of that name
        #[arg(long)]
        force: bool,
    },
    /// Open the window on the log alone, read-only; the hive may be stopped, or a copy
    Replay {
        /// The moment to open at, such as 03:00 [default: the start of its last 24 hours]
        #[arg(long, value_name = "TIME")]
        at: Option<When>,
    },
    /// Make a film of the log, with no display
    Timelapse(Timelapse),
    /// Put the office's Tiled maps in the hive, for you to redraw
    Map,
    /// Copy a Munder Difflin hive into a new hive for this project
    Import {
        /// That hive's folder, or its parent
        dir: PathBuf,
    },
    /// Ask the gate about commands: reads {"command"} lines, and prints a verdict for each
    Check {
        /// The working folder to judge them in [default: this one]
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
    },
    /// Check this machine and this hive for set-up faults
    Doctor(Format),
    /// Print the script that completes commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Add Hivefloor, with its icon, to your desktop's menu of applications
    Desktop,
    /// For agents: report an event, with its JSON on standard input
    Hook { event: String },
    /// For agents: serve the team tools on standard input and output
    Mcp,

    /// Be the office; `start` runs this
    #[command(hide = true)]
    Office { start: super::lifecycle::Start },
    /// Carry a link on standard input and output; --host runs this
    #[command(hide = true)]
    Bridge { end: crate::net::remote::End },
    /// Start the office if it crashed; the relay runs this
    #[command(hide = true)]
    Revive,
    /// Be one of the demo's agents
    #[command(hide = true)]
    ScriptedAgent,
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// Width and height in pixels.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gui"), expect(dead_code, reason = "only pictures have a size"))]
pub struct Dimensions(pub u32, pub u32);

impl std::str::FromStr for Dimensions {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |side: &str| side.trim().parse().ok().filter(|side| (64..=8192).contains(side));
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        sides.map(|(width, height)| Self(width, height)).ok_or("write it as 1280x720, with each side from 64 to 8192")
    }
}

#[derive(Args)]
pub struct Timelapse {
    /// A .gif; or with ffmpeg installed, an .mp4 or a .webm
    pub out: PathBuf,
    /// Such as 22:00, or 2027-01-04 22:00
    #[arg(long, value_name = "TIME")]
    pub from: Option<When>,
    /// [default: the log's last event]
    #[arg(long, value_name = "TIME")]
    pub to: Option<When>,
    /// How much of the log, counted back from the end, such as 90m or 8h [default: 24h]
    #[arg(long, conflicts_with = "from", value_name = "SPAN", value_parser = duration)]
    pub last: Option<jiff::SignedDuration>,
    /// Of the film
    #[arg(long, default_value_t = 30.0, value_name = "SECONDS")]
    pub length: f64,
    #[arg(long, default_value = "1280x720", value_name = "WxH")]
    pub size: Dimensions,
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=120))]
    pub fps: u16,
    /// Keep the camera close on this agent
    #[arg(long, value_name = "NAME")]
    pub follow: Option<String>,
    /// Let captions show task titles and commands
    #[arg(long)]
    pub details: bool,
    /// Write over a file of that name
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Budget {
    /// Dollars, or none
    #[arg(long, value_name = "USD")]
    pub daily: Option<Bound<f64>>,
    /// Tokens other than cache reads, or none
    #[arg(long, value_name = "N")]
    pub tokens: Option<Bound<u64>>,
    /// Set this agent's ceiling, and not the office's
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Demo {
    /// The size of the team, the manager included
    #[arg(long, default_value_t = Demo::AGENTS, value_parser = clap::value_parser!(u16).range(2..=200))]
    pub agents: u16,
    /// Stop after this long [default: headless after one job, else when the window closes]
    #[arg(long)]
    pub seconds: Option<u32>,
    /// Print a live feed instead of opening the window
    #[arg(long)]
    pub headless: bool,
}

impl Demo {
    pub const AGENTS: u16 = 6;
}

#[derive(Args)]
pub struct Hire {
    pub name: String,
    /// A file in the hive's roles/: builder, reviewer, researcher, writer or manager [default: builder]
    #[arg(long)]
    pub role: Option<Role>,
    /// One that `hivefloor providers` lists, or custom [default: custom if there is a COMMAND, else claude]
    #[arg(long)]
    pub provider: Option<Provider>,
    /// A free seat; its department gives the role, unless you name one
    #[arg(long)]
    pub seat: Option<SeatId>,
    /// The model to ask the CLI for
    #[arg(long)]
    pub model: Option<String>,
    /// Where it works [default: the project]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// What it is good at, for the manager to go by; separate several with commas
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    pub capabilities: Vec<String>,
    /// Edit the folder itself, and not a git worktree of its own
    #[arg(long)]
    pub no_worktree: bool,
    /// The program and arguments of a custom agent; with --provider, further arguments for its CLI
    #[arg(last = true)]
    pub command: Vec<String>,
}

#[derive(Args)]
pub struct Send {
    /// A name, manager or broadcast; separate several with commas
    #[arg(long, value_delimiter = ',', required_unless_present = "reply_to")]
    pub to: Vec<String>,
    /// request, inform, propose, query, agree, refuse or done [default: request; for a reply, inform]
    #[arg(long)]
    pub act: Option<Act>,
    /// One line
    #[arg(long, required_unless_present = "body", allow_hyphen_values = true)]
    pub subject: Option<String>,
    /// The text; - reads it from standard input
    #[arg(long, allow_hyphen_values = true)]
    pub body: Option<String>,
    /// The message that this answers
    #[arg(long, value_name = "ID", alias = "in-reply-to")]
    pub reply_to: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Task {
    /// Add a task, and print its id
    Add {
        title: String,
        /// All that the assignee needs to know
        #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
        description: String,
        /// Who does it
        #[arg(long, visible_alias = "to", value_name = "NAME")]
        assignee: Option<String>,
        #[command(flatten)]
        order: TaskOrder,
    },
    /// List the tasks
    List(Format),
    /// Show a task with its history
    Show {
        id: TaskId,
        #[command(flatten)]
        format: Format,
    },
    /// Give a task to an agent, or to "nobody"
    Assign { id: TaskId, name: String },
    /// Change a task's priority or dependencies
    Edit {
        id: TaskId,
        #[command(flatten)]
        order: TaskOrder,
    },
    /// Mark a task done, which releases those that wait for it
    Done(TaskEnd),
    /// Drop a task, or finished work that has not landed; its branch stays
    Cancel(TaskEnd),
}

#[derive(Args)]
pub struct TaskOrder {
    /// 1 (lowest) to 5 (highest)
    #[arg(long)]
    pub priority: Option<Priority>,
    /// Tasks that must be done first; separate several with commas, or give none to clear them
    #[arg(long, visible_alias = "after", value_delimiter = ',', value_name = "IDS", num_args = 0..=1)]
    pub depends_on: Option<Vec<TaskId>>,
}

#[derive(Args)]
pub struct TaskEnd {
    pub id: TaskId,
    /// What came of it
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    pub result: String,
}

#[derive(clap::Subcommand)]
pub enum Build {
    /// List what can be placed
    Props,
    /// Stand a prop on a tile, with its left end. A desk comes with a chair and a seat
    Place { prop: String, tile: Tile },
    /// Move what stands on a tile
    Move { from: Tile, to: Tile },
    /// Remove what stands on a tile
    Remove { tile: Tile },
    /// Give a role to the room at a tile, or to the rectangle between two; those who sit there take it
    Paint {
        from: Tile,
        to: Option<Tile>,
        /// [default: none, which is open plan]
        #[arg(long)]
        role: Option<Role>,
    },
}
