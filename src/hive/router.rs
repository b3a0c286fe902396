//! Carries out each order exactly once.
//!
//! A file is first *claimed*: renamed into the spool under the id that the office gives it. Every later step can be
//! repeated without effect, and the claim is removed only when the results are on the disk. So after a crash at any
//! point, running the claims that are left finishes the job.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{
    Hive, Layout,
    error::{At, Error, Result},
    files, log, now,
    outbox::read_order,
    repeats::{Fingerprint, Repeats},
    settle::Settled,
    unsent::Unsent,
};
use crate::model::{Act, AgentId, Checkpoint, Draft, Message, MessageId, Order, Party, Tag, TaskChange, text};

const MINUTE: Duration = Duration::from_secs(60);

pub(super) struct Router {
    last_id: MessageId,
    repeats: Repeats,
    /// For each sender, when its minute began and how much it has sent since.
    rates: HashMap<AgentId, (Instant, u32)>,
    /// Deliveries that the log has, for as long as any claim may be run again.
    logged: HashSet<MessageId>,
    stuck: Vec<Stuck>,
    unsent: Unsent,
    /// Until the next try, new orders wait their turn behind those that are stuck.
    is_disk_full: bool,
}

/// Work that waits for the disk, or for a file to be mended.
enum Stuck {
    Claim(Claim),
    Notice(Box<Message>),
}

impl Stuck {
    fn id(&self) -> MessageId {
        match self {
            Self::Claim(claim) => claim.id,
            Self::Notice(message) => message.id,
        }
    }
}

pub(super) struct Claim {
    id: MessageId,
    sender: Party,
    /// Its name in the outbox. A crash forgets it.
    file_name: String,
}

struct Outcome {
    text: String,
    /// The sender needs to hear it: a new task's id, for one.
    is_news: bool,
}

impl Router {
    pub fn open(layout: &Layout) -> Result<Self> {
        let (unsent, left) = Unsent::open(layout)?;
        Ok(Self {
            last_id: MessageId::at(now(), 0),
            repeats: Repeats::load(layout),
            rates: HashMap::new(),
            logged: HashSet::new(),
            stuck: left.into_iter().map(|message| Stuck::Notice(Box::new(message))).collect(),
            unsent,
            is_disk_full: false,
        })
    }

    pub fn next_id(&mut self) -> MessageId {
        self.last_id = self.last_id.next().max(MessageId::at(now(), fastrand::u64(..20_000)));
        self.last_id
    }

    pub fn is_logged(&self, id: MessageId) -> bool {
        self.logged.contains(&id)
    }

    pub fn note_logged(&mut self, id: MessageId) {
        self.logged.insert(id);
    }

    pub fn forget_logged(&mut self) {
        if !self.is_stuck() {
            self.logged = HashSet::new();
        }
    }

    pub fn is_stuck(&self) -> bool {
        !self.stuck.is_empty()
    }
}

impl Hive {
    /// Mail from the human. It is refused only if nobody has a copy, so sending it again doubles nothing.
    pub fn send(&mut self, draft: Draft) -> Result<MessageId> {
        let id = self.router.next_id();
        let message = self.compose(id, &Party::Human, draft)?;
        match self.dispatch(&message) {
            Err(error) if self.find_copy(id).is_none() => return Err(error),
            Err(error) => self.hold_back(message, &error),
            Ok(()) => {}
        }
        Ok(id)
    }

    /// Mail that the office writes. If the disk refuses it, it waits for [`Hive::retry`].
    pub(super) fn post(&mut self, message: Message) {
        if let Err(error) = self.dispatch(&message) {
            self.hold_back(message, &error);
        }
    }

    fn hold_back(&mut self, message: Message, error: &Error) {
        self.router.unsent.keep(&message);
        self.stick(Stuck::Notice(Box::new(message)), error);
    }

    pub fn retry(&mut self) {
        self.redo_chores();
        let was_stuck = self.router.is_stuck();
        self.router.is_disk_full = false;
        for stuck in std::mem::take(&mut self.router.stuck) {
            match stuck {
                _ if self.router.is_disk_full => self.router.stuck.push(stuck),
                Stuck::Claim(claim) => self.replay(claim),
                Stuck::Notice(message) => {
                    if let Err(error) = self.dispatch(&message) {
                        self.stick(Stuck::Notice(message), &error);
                    }
                }
            }
        }
        if !self.router.is_stuck() {
            self.router.unsent.forget_all();
            self.set_fault("mail", None);
            // What was moved into an inbox meanwhile could not be told from a delivery that was half done.
            if was_stuck {
                self.sync_inboxes();
            }
            self.tend_ledger();
        }
    }

    pub(super) fn recover_claims(&mut self) -> Result<()> {
        let names = files::names_in(&self.layout.spool())?;
        let claim_of = |name: &String| {
            let (id, sender) = name.split_once('.')?;
            Some(Claim { id: id.parse().ok()?, sender: sender.parse().ok()?, file_name: format!("{id}.json") })
        };
        let mut claims: Vec<_> = names.iter().filter_map(claim_of).collect();
        claims.sort_by_key(|claim| (claim.id, claim.sender.clone()));
        self.router.stuck.extend(claims.into_iter().map(Stuck::Claim));
        if let Some(oldest) = self.router.stuck.iter().map(Stuck::id).min() {
            self.router.logged = log::delivered_since(&self.layout, oldest.time())?;
        }
        Ok(())
    }

    pub(super) fn claim(&mut self, agent: &AgentId, file: &Path, name: &OsStr) -> Result<Claim> {
        let file_name = name.to_string_lossy().into_owned();
        let claim = Claim { id: self.router.next_id(), sender: agent.into(), file_name };
        files::move_to(file, &self.claim_path(claim.id, &claim.sender))?;
        Ok(claim)
    }

    /// Takes a new claim to its end: carried out, bounced, or kept for another try.
    pub(super) fn carry_through(&mut self, claim: Claim) {
        let outcome = match self.count_against_rate(&claim.sender) {
            Ok(()) if self.router.is_disk_full => return self.router.stuck.push(Stuck::Claim(claim)),
            Ok(()) => self.carry_out_or_bounce(&claim),
            Err((reason, 1)) => self.bounce(&claim, &reason),
            // A flood is not answered with a flood.
            Err(_) => self.set_aside(&claim),
        };
        if let Err(error) = outcome {
            self.stick(Stuck::Claim(claim), &error);
        }
    }

    /// For a sender that waits for the outcome, and so needs no bounce.
    pub(super) fn carry_out_for_caller(&mut self, claim: Claim) -> Result<String> {
        let counted = self.count_against_rate(&claim.sender).map_err(|(reason, _)| reason.into());
        match counted.and_then(|()| self.carry_out(&claim)) {
            Ok(outcome) => Ok(outcome.text),
            Err(Error::Refused(reason)) => {
                let path = self.claim_path(claim.id, &claim.sender);
                fs::remove_file(&path).at(&path).and(Err(reason.into()))
            }
            Err(error) => {
                self.stick(Stuck::Claim(claim), &error);
                Ok(format!("Queued, so do not send it again. The office keeps trying, since: {error}"))
            }
        }
    }

    fn replay(&mut self, claim: Claim) {
        let outcome = match (&claim.sender, self.find_copy(claim.id)) {
            (Party::Agent(_), Some(notice)) if notice.tag == Some(Tag::Bounce) => {
                self.dispatch(&notice).and_then(|()| self.set_aside(&claim))
            }
            (_, Some(message)) => self.resume(&claim, &message),
            (Party::Agent(_), None) => self.carry_out_or_bounce(&claim),
            // It came from no outbox and was never begun, so nobody was told that it was sent.
            (_, None) => {
                self.settle(self.claim_path(claim.id, &claim.sender), None);
                Ok(())
            }
        };
        if let Err(error) = outcome {
            self.stick(Stuck::Claim(claim), &error);
        }
    }

    /// Finishes a claim of which a copy had already reached an inbox.
    fn resume(&mut self, claim: &Claim, message: &Message) -> Result<()> {
        let path = self.claim_path(claim.id, &claim.sender);
        self.deliver(message)?;
        if let (Some(agent), Ok(Ok(order))) = (claim.sender.agent(), read_order(&path)) {
            let fingerprint = Fingerprint::of(agent, &claim.file_name, &order);
            match order {
                Order::Task(change) => match self.change_task(&claim.sender, change, Some(claim.id)) {
                    // Someone else has changed the task since, and that stands.
                    Ok(_) | Err(Error::Refused(_)) => {}
                    Err(error) => return Err(error),
                },
                Order::Mail(_) | Order::Hire(_) | Order::Checkpoint(_) => self.follow_reply(message)?,
            }
            self.router.repeats.insert(&self.layout, fingerprint);
        }
        self.settle(path, Some(message));
        Ok(())
    }

    fn carry_out_or_bounce(&mut self, claim: &Claim) -> Result<()> {
        match self.carry_out(claim) {
            Ok(Outcome { text, is_news: true }) => {
                let note =
                    Message::new(claim.id, Party::Office, claim.sender.clone(), Act::Inform, text, String::new());
                self.post(Message { tag: Some(Tag::Aside), ..note });
                Ok(())
            }
            Err(Error::Refused(reason)) => self.bounce(claim, &reason),
            outcome => outcome.map(drop),
        }
    }

    fn carry_out(&mut self, claim: &Claim) -> Result<Outcome> {
        let (path, sender) = (self.claim_path(claim.id, &claim.sender), &claim.sender);
        let agent = sender.agent().ok_or("only agents have outboxes")?;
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
                self.follow_reply(message)?;
                let text = match message.tag {
                    Some(Tag::StoppedThread) => "This thread has gone on too long. The office stopped it.".to_owned(),
                    _ => format!("Delivered to {} as {}.", text::list(&message.recipients), message.id),
                };
                Outcome { text, is_news: false }
            }
            Order::Task(change) => {
                let is_news = matches!(change, TaskChange::AddTask(_));
                let task = self.change_task(sender, change, Some(claim.id))?;
                Outcome { text: self.office.task_line(task), is_news }
            }
            Order::Hire(recruit) => Outcome { text: self.hire_for(agent, recruit)?, is_news: true },
            Order::Checkpoint(Checkpoint { message }) => {
                self.may_checkpoint(agent, &message)?;
                self.pending.checkpoints.push((agent.clone(), message));
                Outcome { text: "It is being committed.".to_owned(), is_news: false }
            }
        };
        self.router.repeats.insert(&self.layout, fingerprint);
        self.settle(path, delivered.as_ref());
        Ok(outcome)
    }

    /// The error has the reason, and how many messages past the limit this one is.
    fn count_against_rate(&mut self, sender: &Party) -> Result<(), (String, u32)> {
        let (limit, Some(agent)) = (self.settings().mail_per_minute, sender.agent()) else { return Ok(()) };
        let (since, count) = self.router.rates.entry(agent.clone()).or_insert((Instant::now(), 0));
        if since.elapsed() >= MINUTE {
            (*since, *count) = (Instant::now(), 0);
        }
        *count = count.saturating_add(1);
        if *count <= limit {
            return Ok(());
        }
        let wait = MINUTE.saturating_sub(since.elapsed()).as_secs() + 1;
        let reason = format!(
            "you passed the limit of {limit} messages a minute. For the next {wait} s, whatever you write to your outbox \
             is put in bounced/ with no further notice"
        );
        Err((reason, *count - limit))
    }

    /// Tells the sender why, and keeps the original where the sender can mend it.
    fn bounce(&mut self, claim: &Claim, reason: &str) -> Result<()> {
        let (name, kept) = (text::line(&claim.file_name, 100), self.layout.bounced(&claim.sender, claim.id));
        let subject = format!("Not delivered: {}", text::line(reason, 100));
        let body = format!(
            "{name} was not delivered: {}.\nThe original is kept at {}",
            text::line(reason, 1000),
            kept.display()
        );
        let notice = Message::new(claim.id, Party::Office, claim.sender.clone(), Act::Inform, subject, body);
        self.dispatch(&Message { tag: Some(Tag::Bounce), urgent: true, ..notice })?;
        self.set_aside(claim)
    }

    fn set_aside(&self, claim: &Claim) -> Result<()> {
        files::move_to(&self.claim_path(claim.id, &claim.sender), &self.layout.bounced(&claim.sender, claim.id))
    }

    /// Delivers mail that came from no outbox. An empty claim lets a restart finish the copies and the log.
    pub(super) fn dispatch(&mut self, message: &Message) -> Result<()> {
        let claim = self.claim_path(message.id, &Party::Office);
        fs::write(&claim, "").at(&claim)?;
        self.deliver(message)?;
        self.settle(claim, Some(message));
        Ok(())
    }

    fn claim_path(&self, id: MessageId, sender: &Party) -> PathBuf {
        self.layout.spool().join(format!("{id}.{sender}"))
    }

    fn settle(&mut self, claim: PathBuf, message: Option<&Message>) {
        let copies = |it: &Message| it.recipients.iter().map(|party| self.layout.mailbox(party).paths(it.id)).collect();
        self.pending.settled.push(Settled { claim, copies: message.map(copies).unwrap_or_default() });
    }

    fn stick(&mut self, stuck: Stuck, error: &Error) {
        if !self.office.faults.contains_key("mail") {
            self.set_fault("mail", Some(format!("{error}; nothing is lost, and the office keeps trying")));
        }
        self.router.is_disk_full |= error.is_for_want_of_room();
        self.router.stuck.push(stuck);
    }
}
