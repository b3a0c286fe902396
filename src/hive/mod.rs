//! The hive: the folder that holds the truth, and every change that can be made to it.
//!
//! [`Hive`] starts no process and no thread. Each change writes its files, then records an event; the caller collects
//! both with [`Hive::flush`] and passes them on to views and to the committer.

mod approvals;
pub mod archive;
mod briefing;
mod briefs;
pub mod building;
mod chasing;
mod chores;
mod compose;
pub mod disk;
mod error;
mod files;
pub mod git;
pub mod history;
pub mod import;
mod inboxes;
mod journal;
mod keys;
pub mod launching;
mod layout;
mod ledger;
mod limits;
pub mod locate;
pub mod log;
pub mod mailbox;
pub mod map;
mod meetings;
pub mod memory;
mod moves;
pub mod notes;
mod notices;
pub mod order;
mod outbox;
mod recorder;
mod registry;
mod repeats;
mod reviews;
mod roster;
mod router;
mod seating;
pub mod secrets;
mod settings;
pub mod settle;
mod stages;
mod stored;
pub mod tape;
mod task_mail;
mod tasks;
mod template;
mod unsent;
pub mod watch;

#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

pub use error::{Error, Result, is_for_want_of_room};
pub use files::read_text;
pub use layout::Layout;
pub use outbox::Routed;
pub use reviews::review_of;
pub use settings::{PermissionMode, Settings, configure};
pub use stored::Stored;

use self::{ledger::Ledger, recorder::Recorder, registry::Registry, router::Router, settle::Settled, watch::Edit};
use crate::model::{
    AgentId, Change, Document, Event, Limits, MessageId, Office, Party, Role, Task, TaskCard, Timestamp, Urgency,
};

pub struct Hive {
    layout: Layout,
    office: Office,
    log: Recorder,
    settings: Stored<Settings>,
    registry: Stored<Registry>,
    ledger: Stored<Ledger>,
    limits: Stored<Limits>,
    unread: HashMap<Party, BTreeMap<MessageId, Urgency>>,
    /// The registry has a change that the disk has not let the office carry out.
    is_roster_behind: bool,
    chores: HashSet<chores::Chore>,
    router: Router,
    site: seating::Site,
    changes: Stored<seating::Changes>,
    /// The archives that their agents have not yet been asked to sum up.
    unsummarised: HashMap<AgentId, PathBuf>,
    pending: Flushed,
}

/// What has happened since the last flush.
#[derive(Default)]
pub struct Flushed {
    pub events: Vec<Event>,
    pub commit: git::Batch,
    pub settled: Vec<Settled>,
    /// Each agent that asks for a commit, with its message.
    pub checkpoints: Vec<(AgentId, String)>,
}

impl Hive {
    /// Opens the hive, or makes one for `project`, and finishes what a crash left half done.
    /// The caller holds the hive's lock.
    pub fn open(layout: Layout, project: &Path, demo: bool) -> Result<Self> {
        template::create(&layout, project, demo)?;
        let registry = Stored::open(layout.registry(), Registry::parse)?;
        template::complete(&layout)?;
        let settings = Stored::open(layout.settings(), Settings::parse)?;
        let (log, office) = Recorder::open(&layout)?;
        let mut hive = Self {
            router: Router::open(&layout)?,
            site: seating::Site::new(map::load(None)?, Default::default()),
            ledger: Stored::unread(layout.tasks()),
            limits: Stored::unread(layout.limits()),
            changes: Stored::unread(layout.floor_changes()),
            office,
            layout,
            log,
            settings,
            registry,
            unread: HashMap::new(),
            is_roster_behind: false,
            chores: HashSet::new(),
            unsummarised: HashMap::new(),
            pending: Flushed::default(),
        };
        let project = hive.follow_project(project)?;
        hive.emit(Change::Opened { pid: std::process::id(), project, demo: hive.registry.value().demo });
        hive.report_settings();
        hive.reload_limits();
        hive.sync_roles();
        hive.reload_maps();
        hive.sync_roster()?;
        hive.sync_inboxes();
        hive.recover_claims()?;
        hive.resend_lost_mail();
        hive.tend_ledger();
        hive.retry();
        hive.sync_inboxes();
        Ok(hive)
    }

    /// Names each file that an office would not accept, without changing anything.
    pub fn check(layout: &Layout) -> Vec<Error> {
        let office = log::read(layout).unwrap_or_default();
        let registry = Stored::open(layout.registry(), Registry::parse).err();
        let settings = Self::read_settings(layout).and_then(|settings| {
            settings.complaint().map_or(Ok(()), |it| Err(format!("{}: {it}", layout.settings().display()).into()))
        });
        let ledger = Stored::open(layout.tasks(), |text| Ledger::parse(text, &office)).err();
        [
            registry,
            settings.err(),
            ledger,
            map::load(Some(&layout.maps())).err().map(Error::from),
            Stored::open(layout.limits(), limits::parse).err(),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Makes the folder, so that choices can be stored before the office's first start.
    pub fn create(layout: &Layout, project: &Path) -> Result<()> {
        template::create(layout, project, false)?;
        template::complete(layout)?;
        locate::remember(layout, project)
    }

    pub fn read_settings(layout: &Layout) -> Result<Settings> {
        Ok(Stored::open(layout.settings(), Settings::parse)?.value().clone())
    }

    /// The ledger as it is on the disk, for a reader that does not hold the hive.
    pub fn read_tasks(layout: &Layout, office: &Office) -> Result<Vec<(Task, TaskCard)>> {
        let ledger = Stored::open(layout.tasks(), |text| Ledger::parse(text, office))?;
        Ok(ledger.value().tasks.iter().cloned().zip(ledger.value().cards()).collect())
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn office(&self) -> &Office {
        &self.office
    }

    pub fn settings(&self) -> &Settings {
        self.settings.value()
    }

    pub fn write_role(&mut self, role: &Role, text: &str) -> Result<()> {
        files::replace(&self.layout.role(role), format!("{}\n", text.trim_end()).as_bytes())?;
        self.take_edit(Edit::Role(self.layout.role(role)));
        Ok(())
    }

    /// Logs a change and folds it in.
    pub fn emit(&mut self, change: Change) {
        if is_audited(&change) {
            self.pending.commit.lines.extend(change.describe(&self.office));
        }
        let event = Event { at: now(), change };
        self.office.apply(&event);
        self.log.append(&event);
        self.pending.events.push(event);
    }

    pub fn notice(&mut self, text: String) {
        self.emit(Change::Notice { text });
    }

    /// Raises, rewords or clears a fault. Saying the same twice records nothing.
    pub fn set_fault(&mut self, about: &str, problem: Option<String>) {
        if self.office.faults.get(about) != problem.as_ref() {
            self.emit(Change::Fault { about: about.to_owned(), problem });
        }
    }

    /// Takes in a change that someone else made to a file.
    pub fn take_edit(&mut self, edit: Edit) {
        match edit {
            Edit::Registry => self.reload_registry(),
            Edit::Tasks => self.reload_ledger(),
            Edit::Settings => {
                self.settings.refresh(Settings::parse);
                self.report_settings();
                self.touch(self.layout.settings());
            }
            Edit::Rules(path) => self.touch(path),
            Edit::Limits => self.reload_limits(),
            Edit::Map(path) => {
                self.reload_maps();
                self.is_roster_behind = true;
                self.reload_registry();
                self.touch(path);
            }
            Edit::Board => {
                self.emit(Change::BoardChanged);
                self.touch(self.layout.board());
            }
            Edit::Role(path) => {
                self.sync_roles();
                self.touch(path);
            }
            Edit::Memory(agent) => {
                self.pending.commit.lines.push(format!("{}'s memory changed", self.office.agent_name(&agent)));
                self.tend_memory(&agent);
            }
            Edit::Inbox(party, mail) => self.sync_inbox_file(&party, mail),
            Edit::Document(path) => self.touch(path),
        }
    }

    /// Reads again everything that can change behind the office's back, after the watcher lost events.
    pub fn take_all_edits(&mut self) {
        for edit in [Edit::Registry, Edit::Tasks, Edit::Settings, Edit::Limits] {
            self.take_edit(edit);
        }
        self.take_edit(Edit::Map(self.layout.floor_changes()));
        let agents: Vec<_> = self.office.members.iter().map(|member| member.agent.id.clone()).collect();
        agents.iter().for_each(|agent| self.tend_memory(agent));
        self.sync_roles();
        self.sync_inboxes();
        self.pending.commit.rescan = true;
    }

    /// Whether something failed for want of a working disk, and waits for [`Hive::retry`].
    pub fn is_stuck(&self) -> bool {
        self.router.is_stuck() || self.log.is_behind() || !self.chores.is_empty()
    }

    pub fn flush(&mut self) -> Flushed {
        self.router.forget_logged();
        let written = self.log.write(&self.office);
        self.set_fault("the log", written.as_ref().err().map(Error::to_string));
        let mut flushed = std::mem::take(&mut self.pending);
        match written {
            Ok(segment) => flushed.commit.paths.extend(segment),
            // A claim is the only record of a delivery until the log has it.
            Err(_) => self.pending.settled = std::mem::take(&mut flushed.settled),
        }
        flushed
    }

    fn report_settings(&mut self) {
        let problem = self.settings.problem().map(|it| format!("{it}; the last good settings stay in force"));
        self.set_fault("hivefloor.toml", problem.or_else(|| self.settings().complaint()));
    }

    /// Marks a file for the next commit.
    fn touch(&mut self, path: PathBuf) {
        self.pending.commit.paths.push(path);
        self.pending.commit.is_pressing = true;
    }
}

/// Whether a change is told in the message of the commit that holds it.
fn is_audited(change: &Change) -> bool {
    use Change::*;
    matches!(
        change,
        Hired { .. }
            | AgentChanged { .. }
            | Dismissed { .. }
            | Delivered { .. }
            | Read { .. }
            | TaskChanged { .. }
            | Landed { .. }
            | Paused { .. }
            | Meeting { .. }
            | Pending { .. }
            | BoardChanged
            | Decided { .. }
            | Revoked { .. }
            | LimitsChanged { .. }
    )
}

/// The time, to the millisecond that the hive stores.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).expect("the present is within range")
}

pub fn document(layout: &Layout, document: &Document) -> Result<String> {
    let path = match document {
        Document::Board => layout.board(),
        Document::Memory(agent) => layout.memory(agent),
        Document::Role(role) => layout.role(role),
    };
    memory::read(&path)
}
