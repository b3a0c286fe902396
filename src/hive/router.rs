//! Takes files from outboxes and carries out each exactly once.
//!
//! A file is first *claimed*: renamed into the spool under the id that the office gives it. Every later step can be
//! repeated without effect, and the claim is removed only when the results are on the disk. So after a crash at any
//! point, running the claims that are left finishes the job.

use std::{
    collections::{HashMap, HashSet},
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{
    Hive, Layout,
    error::{At, Error, Result},
    files, log, now,
    order::{self, Flaw, Malformed},
    repeats::{Fingerprint, Repeats},
    settle::Settled,
};
use crate::model::{Act, AgentId, Draft, Message, MessageId, Order, Party, Tag, text};

const MINUTE: Duration = Duration::from_secs(60);

pub(super) struct Router {
    last_id: MessageId,
    repeats: Repeats,
    rates: HashMap<AgentId, Rate>,
    /// What the log had before this run. Kept only while claims from then are open.
    logged: HashSet<MessageId>,
    stuck: Vec<Stuck>,
}

struct Rate {
    since: Instant,
    count: u32,
}

/// Work that the disk refused.
enum Stuck {
    Claim(Claim),
    Notice(Box<Message>),
}

#[derive(Clone)]
struct Claim {
    id: MessageId,
    sender: Party,
    /// Its name in the outbox. A crash forgets it.
    file_name: String,
}

#[derive(Debug, PartialEq)]
pub enum Routed {
    Handled,
    /// The file may still be being written, or cannot be moved now.
    LookAgainIn(Duration),
}

impl Router {
    pub fn new(layout: &Layout) -> Self {
        let last_id = MessageId::at(now(), 0);
        let (repeats, logged) = (Repeats::load(layout), HashSet::new());
        Self { last_id, repeats, rates: HashMap::new(), logged, stuck: Vec::new() }
    }

    pub fn next_id(&mut self) -> MessageId {
        self.last_id = self.last_id.next().max(MessageId::at(now(), fastrand::u64(..20_000)));
        self.last_id
    }

    pub fn is_logged(&self, id: MessageId) -> bool {
        self.logged.contains(&id)
    }

    pub fn is_stuck(&self) -> bool {
        !self.stuck.is_empty()
    }
}

/// Whether a name in an outbox is a writer's temporary one, which the office leaves alone.
pub(super) fn is_temporary(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    let is_draft = |part| matches!(part, "tmp" | "temp" | "part" | "partial" | "swp") || part.starts_with("tmp-");
    name.starts_with('.') || name.ends_with('~') || (!name.ends_with(".json") && name.split('.').any(is_draft))
}

impl Hive {
    /// The files that wait in an outbox, oldest first.
    pub fn outbox_files(&mut self, agent: &AgentId) -> Vec<OsString> {
        let dir = self.layout.outbox(agent);
        let listed = self.open_outbox(agent).and_then(|()| fs::read_dir(&dir).at(&dir));
        self.set_fault(&format!("the outbox of {agent}"), listed.as_ref().err().map(Error::to_string));
        let entries = listed.into_iter().flatten().flatten().filter(|entry| !is_temporary(&entry.file_name()));
        let mut files: Vec<_> =
            entries.map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.file_name())).collect();
        files.sort();
        files.into_iter().map(|(_, name)| name).collect()
    }

    /// Handles one file of an outbox.
    pub fn route(&mut self, agent: &AgentId, name: &OsStr) -> Routed {
        let path = self.layout.outbox(agent).join(name);
        let Ok(meta) = fs::symlink_metadata(&path) else { return Routed::Handled };
        let is_json = Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let patience = match read_order(&path) {
            Ok(Ok(_)) if is_json => Duration::ZERO,
            Ok(Err(Malformed { kind: Flaw::Empty, .. })) => MINUTE,
            Ok(Err(Malformed { kind: Flaw::CutShort, .. })) => Duration::from_secs(5),
            _ if is_json => Duration::from_millis(500),
            // It may be a temporary name of a kind that the office does not know.
            _ => Duration::from_secs(5),
        };
        let age = meta.modified().ok().map(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()));
        if let Some(left) = age.and_then(|age| patience.checked_sub(age)).filter(|left| !left.is_zero()) {
            return Routed::LookAgainIn(left);
        }
        let claimed = self.claim(agent, name);
        let problem = claimed.as_ref().err().filter(|error| !error.is_not_found()).map(Error::to_string);
        self.set_fault(&format!("the outbox of {agent}"), problem.clone());
        if let Ok(claim) = claimed {
            self.finish(claim, false);
        }
        problem.map_or(Routed::Handled, |_| Routed::LookAgainIn(Duration::from_secs(2)))
    }

    /// Writes an order to the agent's outbox and handles it at once. The outcome is returned instead of mailed.
    pub fn submit(&mut self, agent: &AgentId, order: &[u8]) -> Result<String> {
        let name = OsString::from(format!("{}.json", self.router.next_id()));
        self.open_outbox(agent)?;
        fs::write(self.scratch(), order).at(&self.layout.outbox(agent))?;
        files::move_to(&self.scratch(), &self.layout.outbox(agent).join(&name))?;
        let claim = self.claim(agent, &name)?;
        match self.carry_out(&claim) {
            Err(Error::Refused(reason)) => {
                let path = self.claim_path(claim.id, &claim.sender);
                fs::remove_file(&path).at(&path).and(Err(reason.into()))
            }
            Err(error @ Error::Io { .. }) => {
                self.stick(Stuck::Claim(claim), &error);
                Ok(format!("Queued. The disk failed ({error}), and the office keeps trying; do not send it again."))
            }
            Ok(outcome) => Ok(outcome.text),
        }
    }

    /// Mail from the human.
    pub fn send(&mut self, draft: Draft) -> Result<MessageId> {
        let id = self.router.next_id();
        let message = self.compose(id, &Party::Human, draft)?;
        self.dispatch(&message)?;
        Ok(id)
    }

    /// Mail that the office writes. If the disk refuses it, it waits for [`Hive::retry`].
    pub(super) fn post(&mut self, message: Message) {
        if let Err(error) = self.dispatch(&message) {
            self.stick(Stuck::Notice(Box::new(message)), &error);
        }
    }

    pub fn retry(&mut self) {
        for stuck in std::mem::take(&mut self.router.stuck) {
            match stuck {
                Stuck::Claim(claim) => self.finish(claim, true),
                Stuck::Notice(message) => self.post(*message),
            }
        }
        if !self.router.is_stuck() {
            self.router.logged = HashSet::new();
            self.set_fault("mail", None);
            self.tend_ledger();
        }
    }

    pub(super) fn recover_claims(&mut self) -> Result<()> {
        let mut names = files::names_in(&self.layout.spool())?;
        names.sort();
        for name in names {
            if let Some((Ok(id), Ok(sender))) = name.split_once('.').map(|(id, sender)| (id.parse(), sender.parse())) {
                self.router.stuck.push(Stuck::Claim(Claim { id, sender, file_name: format!("{id}.json") }));
            }
        }
        if let Some(Stuck::Claim(oldest)) = self.router.stuck.first() {
            self.router.logged = log::delivered_since(&self.layout, oldest.id.time())?;
        }
        self.retry();
        Ok(())
    }

    /// An outbox that was deleted is made again. One that was replaced by a link is not followed.
    fn open_outbox(&self, agent: &AgentId) -> Result<()> {
        let dir = self.layout.outbox(agent);
        match fs::symlink_metadata(&dir) {
            Ok(meta) if meta.is_dir() => Ok(()),
            Ok(_) => Err(format!("{} is not a plain folder; remove it", dir.display()).into()),
            Err(_) => fs::create_dir_all(&dir).at(&dir),
        }
    }

    fn claim_path(&self, id: MessageId, sender: &Party) -> PathBuf {
        self.layout.spool().join(format!("{id}.{sender}"))
    }

    fn claim(&mut self, agent: &AgentId, name: &OsStr) -> Result<Claim> {
        self.open_outbox(agent)?;
        let claim = Claim { id: self.router.next_id(), sender: agent.into(), file_name: name.to_string_lossy().into() };
        files::move_to(&self.layout.outbox(agent).join(name), &self.claim_path(claim.id, &claim.sender))?;
        Ok(claim)
    }

    /// Delivers mail that came from no outbox. An empty claim lets a restart finish the copies and the log.
    fn dispatch(&mut self, message: &Message) -> Result<()> {
        let claim = self.claim_path(message.id, &Party::Office);
        fs::write(&claim, "").at(&claim)?;
        self.deliver(message)?;
        self.settle(claim, Some(message));
        Ok(())
    }

    /// Takes a claim to its end: carried out, bounced, or kept for another try.
    fn finish(&mut self, claim: Claim, is_replay: bool) {
        let begun = is_replay.then(|| self.find_copy(claim.id)).flatten();
        let outcome = match (&claim.sender, begun) {
            (Party::Agent(agent), Some(notice)) if notice.tag == Some(Tag::Bounce) => {
                self.dispatch(&notice).and_then(|()| self.set_aside(agent, claim.id))
            }
            (_, Some(message)) => self.resume(&claim, &message),
            (Party::Agent(_), None) => match self.carry_out(&claim) {
                Ok(Outcome { text, is_news: true }) => self.acknowledge(&claim, text),
                Ok(_) => Ok(()),
                Err(Error::Refused(reason)) => self.bounce(&claim, &reason),
                Err(error) => Err(error),
            },
            // It came from no outbox and was never begun, so nobody was told that it was sent.
            _ => {
                self.settle(self.claim_path(claim.id, &claim.sender), None);
                Ok(())
            }
        };
        match outcome {
            // A bounce has two claims, the original and the notice's.
            Ok(()) => self.router.logged.extend(is_replay.then_some(claim.id)),
            Err(error) => self.stick(Stuck::Claim(claim), &error),
        }
    }

    /// Finishes a claim of which a copy had already reached an inbox.
    fn resume(&mut self, claim: &Claim, message: &Message) -> Result<()> {
        let path = self.claim_path(claim.id, &claim.sender);
        self.deliver(message)?;
        if let (Some(agent), Ok(Ok(order))) = (claim.sender.agent(), read_order(&path)) {
            self.router.repeats.insert(&self.layout, Fingerprint::of(agent, &claim.file_name, &order));
            match order {
                Order::Task(change) => drop(self.change_task(&claim.sender, change, Some(claim.id))),
                Order::Mail(_) | Order::Hire(_) => self.follow_reply(message),
            }
        }
        self.settle(path, Some(message));
        Ok(())
    }

    fn carry_out(&mut self, claim: &Claim) -> Result<Outcome> {
        let (path, sender) = (self.claim_path(claim.id, &claim.sender), &claim.sender);
        let agent = sender.agent().ok_or("only agents have outboxes")?;
        self.count_against_rate(agent)?;
        // Read again, because the writer may have replaced the file between the first look and the claim.
        let order = read_order(&path)?.map_err(|malformed| malformed.reason)?;
        let fingerprint = Fingerprint::of(agent, &claim.file_name, &order);
        if self.router.repeats.contains(fingerprint) && !self.router.is_logged(claim.id) {
            let name = self.office.agent_name(agent);
            self.notice(format!("{name} sent {} again; the repeat was dropped", text::line(&claim.file_name, 80)));
            fs::remove_file(&path).at(&path)?;
            return Ok(Outcome { text: "That was sent before.".to_owned(), is_news: false });
        }
        let mut delivered = None;
        let outcome = match order {
            Order::Mail(draft) => {
                let message = delivered.insert(self.compose(claim.id, sender, draft)?);
                self.deliver(message)?;
                self.follow_reply(message);
                let text = match message.tag {
                    Some(Tag::StoppedThread) => "This thread has gone on too long. The office stopped it.".to_owned(),
                    _ => format!("Delivered to {} as {}.", text::list(&message.recipients), message.id),
                };
                Outcome { text, is_news: false }
            }
            Order::Task(change) => {
                let is_news = matches!(change, crate::model::TaskChange::AddTask(_));
                let task = self.change_task(sender, change, Some(claim.id))?;
                Outcome { text: self.office.task_line(task), is_news }
            }
            Order::Hire(recruit) => Outcome { text: self.hire_for(agent, recruit)?, is_news: true },
        };
        self.router.repeats.insert(&self.layout, fingerprint);
        self.settle(path, delivered.as_ref());
        Ok(outcome)
    }

    fn count_against_rate(&mut self, agent: &AgentId) -> Result<()> {
        let limit = self.settings().mail_per_minute;
        let rate = self.router.rates.entry(agent.clone()).or_insert(Rate { since: Instant::now(), count: 0 });
        if rate.since.elapsed() >= MINUTE {
            *rate = Rate { since: Instant::now(), count: 0 };
        }
        rate.count = rate.count.saturating_add(1);
        if rate.count <= limit {
            return Ok(());
        }
        let wait = MINUTE.saturating_sub(rate.since.elapsed()).as_secs() + 1;
        Err(format!(
            "you passed the limit of {limit} messages a minute. For the next {wait} s, whatever you send is put beside \
             this one with no further notice"
        )
        .into())
    }

    /// Tells the sender why, and keeps the original where the sender can mend it.
    fn bounce(&mut self, claim: &Claim, reason: &str) -> Result<()> {
        let Some(agent) = claim.sender.agent() else { return Ok(()) };
        let kept = self.layout.bounced(agent, claim.id);
        // A flood is not answered with a flood.
        let limit = self.settings().mail_per_minute.saturating_add(1);
        if self.router.rates.get(agent).is_none_or(|rate| rate.count <= limit) {
            let subject = format!("Not delivered: {}", text::line(reason, 100));
            let name = text::line(&claim.file_name, 100);
            let body = format!("{name} was not delivered: {reason}.\nThe original is kept at {}", kept.display());
            let notice = Message::new(claim.id, Party::Office, claim.sender.clone(), Act::Inform, subject, body);
            self.dispatch(&Message { tag: Some(Tag::Bounce), urgent: true, ..notice })?;
        }
        self.set_aside(agent, claim.id)
    }

    fn set_aside(&self, agent: &AgentId, id: MessageId) -> Result<()> {
        files::move_to(&self.claim_path(id, &agent.into()), &self.layout.bounced(agent, id))
    }

    /// Tells the sender what came of an order, when it could not know otherwise.
    fn acknowledge(&mut self, claim: &Claim, text: String) -> Result<()> {
        let notice = Message::new(claim.id, Party::Office, claim.sender.clone(), Act::Inform, text, String::new());
        self.deliver(&Message { tag: Some(Tag::Aside), ..notice })
    }

    fn settle(&mut self, claim: PathBuf, message: Option<&Message>) {
        let copies = |it: &Message| it.recipients.iter().map(|party| self.layout.mailbox(party).paths(it.id)).collect();
        self.pending.settled.push(Settled { claim, copies: message.map(copies).unwrap_or_default() });
    }

    fn stick(&mut self, stuck: Stuck, error: &Error) {
        if !self.office.faults.contains_key("mail") {
            self.set_fault("mail", Some(format!("{error}; nothing is lost, and the office keeps trying")));
        }
        self.router.stuck.push(stuck);
    }
}

struct Outcome {
    text: String,
    /// The sender needs to hear it: a new task's id, for one.
    is_news: bool,
}

fn read_order(path: &Path) -> Result<Result<Order, Malformed>> {
    match files::read_plain(path, order::MAX_BYTES) {
        Err(Error::Io { cause, .. }) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
            Err("its permissions do not let the office read it".into())
        }
        bytes => Ok(order::parse(&bytes?)),
    }
}
