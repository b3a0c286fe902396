//! Events in words, for the live feed, the window and commit messages.

use super::{Activity, Agent, Change, Member, Office, Party, Pending, Stage, Status, Tag, TaskCard, text};

impl Change {
    /// Whether a live feed shows it. The pauses between tool calls would bury the rest.
    pub fn is_newsworthy(&self) -> bool {
        use Status::{Idle, Starting, Stopped, Working};
        !matches!(
            self,
            Self::Read { .. } | Self::Status { status: Idle | Starting | Stopped | Working(Activity::Thinking), .. }
        )
    }

    /// One line, or nothing for bookkeeping. `office` is the state before the change, which still knows a leaver's name.
    pub fn describe(&self, office: &Office) -> Option<String> {
        let name = |id| office.agent_name(id);
        let line = match self {
            Self::Opened { project, .. } => format!("the office opened on {}", project.display()),
            Self::Closing => "the office is closing".to_owned(),
            Self::Closed => "the office closed".to_owned(),
            Self::Hired { agent } => {
                let seat = agent.seat.as_ref().map_or_default(|seat| format!(", seat {seat}"));
                format!("{} was hired as {} ({}{seat})", agent.name, agent.role, agent.provider)
            }
            Self::AgentChanged { agent } => {
                // A pause has its own line.
                let is_same = |it: &Member| Agent { paused: agent.paused, ..it.agent.clone() } == *agent;
                if office.member(&agent.id).is_some_and(is_same) {
                    return None;
                }
                if office
                    .member(&agent.id)
                    .is_some_and(|it| (&it.agent.provider, &it.agent.model) != (&agent.provider, &agent.model))
                {
                    return Some(text::line(
                        &format!("{} now runs {} {}", agent.name, agent.provider, text::list(&agent.model)),
                        200,
                    ));
                }
                format!("{} is now {} at seat {}", agent.name, agent.role, text::list(&agent.seat))
            }
            Self::Pending { agent, what: Pending::Compaction, is_waiting: true } => {
                format!("{} is to compact its context", name(agent))
            }
            Self::Meeting { meeting: Some(it) } => {
                format!("{} meet on: {}", text::list(it.agents.iter().map(name)), it.topic)
            }
            Self::Meeting { meeting: None } => "the meeting ended".to_owned(),
            Self::Dismissed { agent } => format!("{} was dismissed", name(agent)),
            Self::Status { agent, status, detail, .. } if detail.is_empty() => {
                format!("{}: {}", name(agent), status.label())
            }
            Self::Status { agent, status, detail, .. } => format!("{}: {} ({detail})", name(agent), status.label()),
            Self::Delivered { mail } => {
                let to = match mail.to.as_slice() {
                    many if many.len() > 3 => format!("{} recipients", many.len()),
                    few => text::list(few.iter().map(|party| office.name(party))),
                };
                let act = match mail.tag {
                    Some(Tag::Bounce) => "bounce",
                    Some(Tag::LastWords) => "last words",
                    Some(Tag::StoppedThread) => "stopped thread",
                    _ => mail.act.word(),
                };
                format!("{} → {to} [{act}] {}", office.name(&mail.from), mail.subject)
            }
            Self::Read { by: Party::Human, .. } => return None,
            Self::Read { by, mail } => format!("{} read {}", office.name(by), text::count(mail.len(), "message")),
            Self::Held { agent, reason: Some(reason) } => format!("mail for {} waits: {reason}", name(agent)),
            Self::TaskChanged { task } => {
                let gist = |card: &TaskCard| (card.state(), card.assignee.clone(), card.title.clone(), card.priority);
                let before = office.task(task.id);
                // A landing has its own line.
                if before.is_some_and(|before| gist(before) == gist(task)) || task.stage() == Some(Stage::Landed) {
                    return None;
                }
                let who = task.assignee.as_ref().map_or("unassigned", name);
                let is_back =
                    before.and_then(TaskCard::stage).is_some_and(Stage::is_in_review) && task.status.is_with_assignee();
                match task.work.as_ref().and_then(|work| work.trouble.as_ref()).filter(|_| is_back) {
                    Some(trouble) => format!("task {} goes back to {who}. {trouble}", task.id),
                    None => format!("task {} is {} ({who}): {}", task.id, task.state(), task.title),
                }
            }
            Self::Landed { task, onto, commit } => format!("{task} landed on {onto} as {commit:.8}"),
            Self::Overlap { file, agents: [first, second] } => {
                format!("{} and {} both changed {}", name(first), name(second), file.display())
            }
            Self::Asked { approval } => {
                format!(
                    "{} waits for you ({}): {}",
                    approval.id,
                    approval.agent.as_ref().map_or("office", name),
                    approval.summary
                )
            }
            Self::Parked { approval } => format!("{approval} was parked, for want of an answer"),
            Self::Decided { approval, decision, note } => {
                let summary = office.approval(*approval).map(|it| text::line(&it.summary, 120)).unwrap_or_default();
                format!(
                    "{approval} was {decision}: {summary}{}",
                    if note.is_empty() { String::new() } else { format!(" ({note})") }
                )
            }
            Self::Revoked { standing } => format!("what {standing} allowed for good was revoked"),
            Self::LimitsChanged { limits } => {
                let ceiling =
                    limits.office.usd.map_or("no ceiling".to_owned(), |usd| format!("a ceiling of ${usd:.2}"));
                format!("the limits changed: {ceiling}, unattended {}", if limits.unattended { "on" } else { "off" })
            }
            Self::Paused { agent, paused } => {
                format!("{} was {}", name(agent), if *paused { "paused" } else { "resumed" })
            }
            Self::Breaker { agent, level, cause } => {
                format!("breaker: {} is {level} ({})", name(agent), cause.as_deref().unwrap_or("recovering"))
            }
            Self::BoardChanged => "the board changed".to_owned(),
            Self::Fault { about, problem: Some(problem) } => format!("FAULT {about}: {problem}"),
            Self::Fault { about, problem: None } => format!("{about} is in order again"),
            Self::Notice { text } => text.clone(),
            Self::Snapshot { .. }
            | Self::FloorChanged { .. }
            | Self::RolesChanged { .. }
            | Self::ProvidersChanged { .. }
            | Self::Process { .. }
            | Self::Pending { .. }
            | Self::Subagents { .. }
            | Self::Unread { .. }
            | Self::Waived { .. }
            | Self::Permit { .. }
            | Self::Spent { .. }
            | Self::Gauges { .. }
            | Self::Held { reason: None, .. }
            | Self::TaskRemoved { .. }
            | Self::Committed { .. } => return None,
        };
        Some(text::line(&line, 500))
    }
}
