//! The command line. Each subcommand is a [`Command`](crate::model::Command) on a link, as the window's are.

mod approvals;
mod args;
mod attach;
mod check;
mod connection;
mod demo;
mod desktop;
mod doctor;
mod feed;
mod floor;
mod lifecycle;

mod mail;
mod money;
mod output;
#[cfg(feature = "gui")]
mod picture;
mod providers;
mod recall;
mod remote;
mod replay;
mod report;
mod review;
mod settings;
mod site;
mod tasks;
mod team;
mod window;

use std::{io, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;

use self::{
    args::{Cli, Subcommand},
    site::Site,
};
use crate::{
    hive::{Layout, locate},
    model::Decision,
    net::{relay, remote::Remote},
};

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // These need this machine's screen, or write a file on it.
    let is_local = matches!(
        cli.command,
        None | Some(Subcommand::Replay { .. } | Subcommand::Timelapse(_) | Subcommand::Screenshot { .. })
    );
    match cli
        .host
        .clone()
        .filter(|_| !is_local)
        .map_or_else(|| run(cli).map(|()| ExitCode::SUCCESS), |host| remote::run(&host))
    {
        Ok(code) => code,
        // The reader has what it wanted, as with `| head`.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::warn(&format!("hivefloor: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { hive, host, last, stats, command }: Cli) -> Result<()> {
    if last {
        ensure!(command.is_none(), "--last opens a window, and takes no subcommand");
        return desktop::open_last(stats);
    }
    let place = || Place::find(hive.as_deref());
    let there = host.map(|host| Remote { hive: hive.as_ref().map(|it| it.display().to_string()), ..host });
    let site = || there.map_or_else(|| place().map(Site::Here), |remote| Ok(Site::There(remote)));
    let Some(command) = command else {
        return window::show(site()?, window::Subject::Office { until: None, starts: true }, stats);
    };
    match command {
        Subcommand::Demo(args) => demo::run(hive.as_deref(), &args, stats),
        Subcommand::Start { no_manager } => lifecycle::start(&place()?, !no_manager),
        Subcommand::Stop { now } => lifecycle::stop(&place()?, now),
        Subcommand::Status(format) => team::status(&place()?, format),
        Subcommand::Hire(args) => team::hire(&place()?, args),
        Subcommand::Dismiss { name } => team::dismiss(&place()?, &name),
        Subcommand::Rehire { name, seat } => floor::rehire(&place()?, name, seat),
        Subcommand::Providers(format) => providers::list(&place()?, format),
        Subcommand::Switch { name, provider, model, args } => {
            providers::switch(&place()?, &name, provider, model, args)
        }
        Subcommand::Seats(format) => floor::seats(&place()?, format),
        Subcommand::Seat { name, seat } => floor::seat(&place()?, &name, &seat),
        Subcommand::Role { name, role } => floor::role(&place()?, &name, &role),
        Subcommand::Compact { name } => floor::compact(&place()?, &name),
        Subcommand::Meet { names, topic, end: _ } => floor::meet(&place()?, &names, topic),
        Subcommand::Build(order) => floor::build(&place()?, order),
        Subcommand::Report { hours, format } => report::run(&place()?, hours, format),
        Subcommand::Recall { query, limit, format } => recall::search(&place()?, &query, limit, format),
        Subcommand::Semantic { choice, model } => recall::semantic(&place()?, choice, model),
        Subcommand::Set { key, value, format } => settings::set(&place()?, key.zip(value), format),
        Subcommand::Restart { name } => team::restart(&place()?, &name),
        Subcommand::Wake { name } => team::wake(&place()?, &name),
        Subcommand::Screen { name } => team::screen(&place()?, &name),
        Subcommand::Attach { name } => attach::run(&place()?, &name),
        Subcommand::Pause { name } => approvals::pause(&place()?, name.as_deref(), true),
        Subcommand::Resume { name } => approvals::pause(&place()?, name.as_deref(), false),
        Subcommand::Approvals(format) => approvals::list(&place()?, format),
        Subcommand::Approve { id, always, yes, note } => {
            approvals::decide(&place()?, id, if always { Decision::Always } else { Decision::Allowed }, note, yes)
        }
        Subcommand::Deny { id, note } => approvals::decide(&place()?, id, Decision::Denied, note, true),
        Subcommand::Allowed { revoke, format } => approvals::allowed(&place()?, revoke, format),
        Subcommand::Unattended { choice } => money::unattended(&place()?, choice),
        Subcommand::Budget(args) => money::budget(&place()?, args),
        Subcommand::Cost { by, transcripts, format } => money::cost(&place()?, by, transcripts.as_deref(), format),
        Subcommand::Send(args) => mail::send(&place()?, args),
        Subcommand::Inbox { all, limit, format } => mail::inbox(&place()?, all, limit, format),
        Subcommand::Mail { id: Some(id), format, .. } => mail::show(&place()?, id, format),
        Subcommand::Mail { id: None, owed, format } => mail::list(&place()?, owed, format),
        Subcommand::Task(command) => tasks::run(&place()?, command),
        Subcommand::Review { id: Some(id), format } => review::show(&place()?, id, format),
        Subcommand::Review { id: None, format } => review::list(&place()?, format),
        Subcommand::Land { ids, all: _, no_wait } => review::land(&place()?, ids, !no_wait),
        Subcommand::SendBack { id, note } => review::send_back(&place()?, id, note),
        Subcommand::Checkpoint { name, message } => review::checkpoint(&place()?, &name, message),
        Subcommand::Board => tasks::board(&place()?),
        Subcommand::Log { follow, limit, format } => feed::log(&place()?, follow, limit, format),
        Subcommand::Replay { at } => replay::open(site()?, at, stats),
        #[cfg(feature = "gui")]
        Subcommand::Screenshot { out, size, time, force } => picture::screenshot(&site()?, &out, size, time, force),
        #[cfg(feature = "gui")]
        Subcommand::Timelapse(args) => picture::timelapse(&site()?, args),
        #[cfg(not(feature = "gui"))]
        Subcommand::Screenshot { .. } | Subcommand::Timelapse(_) => {
            Err(anyhow!("this build has no graphics; build it with the `gui` feature"))
        }
        Subcommand::Map => floor::map(&place()?),
        Subcommand::Import { dir } => lifecycle::import(&place()?, &dir),
        Subcommand::Check { cwd } => check::run(&place()?, cwd.as_deref()),
        Subcommand::Doctor(format) => doctor::run(&place()?, format),
        Subcommand::Completions { shell } => desktop::completions(shell),
        Subcommand::Desktop => desktop::add_to_menu(),
        Subcommand::Hook { event } => relay::hook(&event).map_err(|problem| anyhow!(problem)),
        Subcommand::Mcp => relay::mcp().map_err(|problem| anyhow!(problem)),
        Subcommand::Office { start } => lifecycle::be_the_office(place()?, start),
        Subcommand::Bridge { end } => remote::bridge(place()?, end),
        Subcommand::Revive => connection::Connection::open(&place()?).map(drop),
        Subcommand::ScriptedAgent => demo::actor::run(),
    }
}

/// The project that a command was run in, and the hive that it is about.
#[derive(Clone)]
struct Place {
    project: PathBuf,
    layout: Layout,
}

impl Place {
    fn find(hive: Option<&std::path::Path>) -> Result<Self> {
        let project = locate::project_of(&std::env::current_dir().context("the current folder is gone")?)?;
        let layout = hive.map_or_else(|| locate::hive_of(&project), |hive| Layout::new(&locate::expand_home(hive)))?;
        Ok(Self { project, layout })
    }
}
