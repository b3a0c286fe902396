//! `demo`: a real office in a scratch project, staffed by scripted agents.

pub mod actor;
mod project;
mod script;

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    Place,
    args::{Demo, Format},
    connection::{Connection, stopped_office},
    feed, lifecycle,
    output::say,
    window,
};
use crate::{
    agents::launch::own_environment,
    hive::Layout,
    model::{
        Act, Change, Command, Draft, FIRST_NAMES, Hire, NewTask, Party, Recruit, Stage, TaskCard, TaskChange,
        TaskStatus, Update,
    },
    runtime::{self, Options},
};

/// In the order of hiring, and then again from the top.
const ROLES: &[&str] =
    &["builder", "reviewer", "builder", "researcher", "writer", "builder", "builder", "reviewer", "builder"];
/// In the window, the time that the user gets to review and land a job's work before the demo does.
const TO_REVIEW: Duration = Duration::from_secs(90);
/// A larger one keeps the feed and the machine busy without hurrying.
const LARGE_TEAM: usize = 30;
const BETWEEN_JOBS: Duration = Duration::from_secs(6);

pub fn run(hive: Option<&Path>, args: &Demo, stats: bool) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("hivefloor-demo-").tempdir()?;
    let layout = Layout::new(hive.unwrap_or(&scratch.path().join("hive")))?;
    ensure!(
        !layout.exists() || stopped_office(&layout)?.demo,
        "{} is a real office's hive; give the demo another --hive, or unset HIVEFLOOR_HIVE",
        layout.root().display()
    );
    let place = Place { project: layout.local().join("project"), layout };
    place.layout.create_local()?;
    project::create(&place.project)?;

    let no_window = if args.headless { Some("") } else { window::why_no_window() };
    if let Some(reason) = no_window.filter(|reason| !reason.is_empty()) {
        say!("The demo runs headless, because {reason}.");
    }
    say!("The agents are scripted: no model, no cost. Their terminals, hooks, mail and commits are real.");
    say!("While it runs, try: hivefloor --hive {} status\n", shlex::try_quote(&place.layout.root().to_string_lossy())?);

    let (ready, is_ready) = crossbeam_channel::bounded(1);
    let options = Options {
        layout: place.layout.clone(),
        project: place.project.clone(),
        manager: true,
        demo: true,
        revived: false,
    };
    let office = thread::Builder::new()
        .name("office".into())
        .spawn(move || runtime::run(&options, || ready.send(()).unwrap_or(())))?;
    let played = is_ready.recv().context("another office is running on that hive").and_then(|()| {
        project::configure(&place.layout)?;
        let until = args.seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
        let connection = Connection::to_running(&place.layout)?.context("the demo's office closed")?;
        let director = Director { connection, agents: args.agents.into(), until, is_headless: no_window.is_some() };
        let played = if director.is_headless {
            director.direct()
        } else {
            thread::spawn(|| director.direct());
            window::show(
                super::site::Site::Here(place.clone()),
                window::Subject::Office { until, starts: false },
                stats,
            )
        };
        Connection::to_running(&place.layout)?
            .map(|connection| lifecycle::stop_through(connection, true))
            .transpose()?;
        played
    });
    office.join().map_err(|_| anyhow!("the demo's office crashed"))??;
    played?;
    let built = project::converters(&place.project)?.len();
    say!("\nThe team built and landed {}.", crate::model::text::count(built, "converter"));
    match hive {
        Some(_) => say!(
            "The hive is kept in {}, and the project in {}",
            place.layout.root().display(),
            place.project.display()
        ),
        None => say!("Run `hivefloor` in a project of yours for a team of real agents."),
    }
    Ok(())
}

/// Plays the human: hires the team, gives the manager one job after another, and lands the work.
struct Director {
    connection: Connection,
    agents: usize,
    until: Option<Instant>,
    is_headless: bool,
}

impl Director {
    fn direct(self) -> Result<()> {
        let Connection { mut link, mut office } = self.connection;
        let mut env = own_environment();
        env.0.extend((self.is_headless && self.agents <= LARGE_TEAM).then(|| (actor::HURRY.into(), "1".into())));
        for index in office.members.len().saturating_sub(1)..self.agents - 1 {
            let (name, round) = (FIRST_NAMES[index % FIRST_NAMES.len()], index / FIRST_NAMES.len());
            let name = if round == 0 { name.to_owned() } else { format!("{name} {}", round + 1) };
            let recruit = Recruit { name, role: ROLES[index % ROLES.len()].parse().ok(), capabilities: Vec::new() };
            link.send(Command::Hire { hire: Hire { recruit, ..Hire::default() }, env: env.clone() });
        }
        if !self.is_headless && office.tasks.is_empty() {
            let (title, description) =
                ("Build bytes-to-bits".to_owned(), "This one is for you to give out.".to_owned());
            link.send(Command::Task(TaskChange::AddTask(NewTask { title, description, ..NewTask::default() })));
        }
        // In the window, the team first gets to walk in.
        let mut next_job =
            Some(Instant::now() + if self.is_headless { Duration::from_millis(300) } else { Duration::from_secs(4) });
        let (mut landing, mut is_reported) = (None, false);
        while self.until.is_none_or(|until| Instant::now() < until) {
            if next_job.take_if(|at| *at <= Instant::now()).is_some() {
                let subject = "Demo job: add some unit converters".to_owned();
                let body = if self.is_headless { "" } else { script::WITH_TROUBLE }.to_owned();
                link.send(Command::Send(Draft { to: vec!["manager".into()], subject, body, ..Draft::default() }));
            }
            if landing.take_if(|at| *at <= Instant::now()).is_some() {
                link.send(Command::Land(office.landable().into_iter().map(|task| (task, None)).collect()));
            }
            let wake = next_job
                .into_iter()
                .chain(landing)
                .chain(self.until)
                .min()
                .unwrap_or(Instant::now() + Duration::from_secs(3600));
            let event = match link.updates.recv_deadline(wake) {
                Ok(Update::Event(event)) => event,
                Ok(Update::Reply { result: Err(problem), .. }) if self.is_headless => return Err(anyhow!(problem)),
                Err(error) if error.is_disconnected() => break,
                _ => continue,
            };
            let is_report = matches!(&event.change, Change::Delivered { mail } if mail.to == [Party::Human] && mail.act == Act::Done);
            let is_shown = self.is_headless && event.change.is_newsworthy();
            let format = Format { json: false };
            if let Some(line) = feed::fold(&mut office, event, format).filter(|_| is_shown) {
                feed::print(&line, format)?;
            }
            is_reported |= is_report;
            if is_reported && landing.is_none() && !office.landable().is_empty() {
                landing = Some(Instant::now() + if self.is_headless { Duration::ZERO } else { TO_REVIEW });
            }
            let has_landed =
                |card: &TaskCard| card.status == TaskStatus::Cancelled || card.stage().is_none_or(Stage::is_over);
            if is_reported && office.tasks.iter().all(has_landed) {
                if self.is_headless && self.until.is_none() {
                    break;
                }
                (next_job, landing, is_reported) = (Some(Instant::now() + BETWEEN_JOBS), None, false);
            }
        }
        Ok(())
    }
}
