//! What agents are told about themselves, the team and their mail.

use super::{Hive, files, memory};
use crate::model::{Agent, Member, Message, Party, Tag, text};

/// Of all that a session gets at its start. Claude Code replaces more than 10,000 characters with a preview.
const SITUATION_BYTES: usize = 9500;
const ROLE_BYTES: usize = 4000;
const ROSTER_CHARS: usize = 2500;
const TASKS_CHARS: usize = 1500;

impl Hive {
    /// Who the agent is and how the hive works: its system prompt.
    pub fn briefing(&self, agent: &Agent) -> String {
        let (layout, id) = (&self.layout, &agent.id);
        let read = |path: std::path::PathBuf| files::read_text(&path).unwrap_or_default().trim().to_owned();
        format!(
            "You are {}, one of a team of agents in a Hivefloor office.\n\n{}\n\n\
             # Your paths\n\n- Memory: {}\n- Outbox: {}\n- Board: {}\n\n{}\n\n{}\n\n{}\n",
            agent.name,
            read(layout.identity(id)),
            layout.memory(id).display(),
            layout.outbox(id).display(),
            layout.board().display(),
            workplace(agent),
            read(layout.protocol()),
            read(layout.role(&agent.role)),
        )
    }

    /// For a model whose conversation began in another role. The whole briefing follows where there is room.
    pub fn new_role(&self, agent: &Agent) -> String {
        let role = files::read_text(&self.layout.role(&agent.role)).unwrap_or_default();
        let role = &role[..role.floor_char_boundary(ROLE_BYTES)];
        format!(
            "\nThe human has changed your role. You are now {}, and this replaces your old role:\n\n{role}",
            agent.role
        )
    }

    /// Who is here. It leaves out what changes by the minute, so that it can be sent again whenever it differs.
    pub fn roster_text(&self) -> String {
        let lines = self.office.members.iter().map(|member| format!("{}\n", introduce(&member.agent)));
        format!("The team now:\n{}", within(lines, ROSTER_CHARS, "roster"))
    }

    /// The roster with what everyone is doing.
    pub fn roster_report(&self) -> String {
        let line = |Member { agent, status, .. }: &Member| {
            let held =
                self.office.tasks.iter().filter(|it| it.status.is_open() && it.assignee.as_ref() == Some(&agent.id));
            format!("{}; {}; open tasks: [{}]\n", introduce(agent), status.label(), text::list(held.map(|it| it.id)))
        };
        let members: String = self.office.members.iter().map(line).collect();
        format!("{members}Roles: {}. Headcount: {}.", text::list(&self.office.roles), self.settings().headcount)
    }

    /// What a session needs at its start, or after its context was cleared or compacted.
    pub fn situation(&self, agent: &Agent) -> String {
        let party = Party::from(&agent.id);
        let is_mine = |id: &Option<_>| agent.role.is_manager() || id.as_ref() == Some(&agent.id);
        let tasks = self.office.tasks.iter().filter(|card| card.status.is_open() && is_mine(&card.assignee));
        let tasks = tasks.map(|card| format!("- {}\n", self.office.task_line(card.id)));
        let owed = self.office.owed_by(&party).filter(|it| it.task.is_none());
        let owed = owed.map(|it| format!("- a reply to {} from {}: {}\n", it.mail, it.asker, it.subject));
        let open = within(tasks.chain(owed), TASKS_CHARS, "list_tasks");

        let open = if open.is_empty() { open } else { format!("\nOpen:\n{open}") };
        let (head, all) =
            (self.roster_text() + &open, memory::read(&self.layout.memory(&agent.id)).unwrap_or_default());
        let room = SITUATION_BYTES.saturating_sub(head.len() + 100);
        let kept = memory::essence(&all, room);
        // More may be pinned than fits, or one entry be longer than all the room.
        let kept = if kept.len() > room || kept.len() < all.len().min(room) / 4 {
            ends(if kept.len() > room { &kept } else { &all }, room)
        } else {
            kept
        };
        let title = if kept.len() == all.len() { "Your memory" } else { "Part of your memory (the file has more)" };
        format!("{head}\n{title}:\n{kept}")
    }

    /// The ledger in words: open tasks in full, and the results of the last few that closed.
    pub fn ledger_report(&self) -> String {
        let closed = self.tasks().iter().rev().filter(|task| !task.status.is_open()).take(10);
        let entry = |task: &crate::model::Task| {
            let more = task.result.as_deref().unwrap_or(&task.description);
            format!("{}\n  {}\n", self.office.task_line(task.id), text::line(more, 2000))
        };
        let report: String =
            self.tasks().iter().filter(|task| task.status.is_open()).chain(closed).map(entry).collect();
        if report.is_empty() { "There are no tasks.".to_owned() } else { report }
    }

    /// A message as a model reads it, in about `room` characters. It is complete in itself, since the reader may have
    /// no context. The body is quoted line by line, so that a sender cannot forge a second header.
    pub fn present(&self, reader: &Party, message: &Message, is_repeat: bool, room: usize) -> String {
        let Message { id, from, act, .. } = message;
        let mut head = format!("Mail {id} from {from} [{act}]\n");
        let notes = [
            message.in_reply_to.map(|parent| format!("It answers {parent}.")),
            (message.tag == Some(Tag::LastWords))
                .then(|| format!("{from} ended its turn without answering; these were its last words.")),
            is_repeat.then(|| "This is a repeat, and you may have dealt with it already.".to_owned()),
            message.requires_reply.then(|| format!("A reply is owed: give in_reply_to \"{id}\".")),
        ];
        head.extend(notes.into_iter().flatten().map(|note| format!("({note})\n")));

        let body = message.full_text().replace(['\u{2028}', '\u{2029}'], "\n");
        let quoted: String = body.lines().map(|line| format!("> {line}\n")).collect();
        // A receipt comes before any tool runs, so by the time the model reads the file it has moved here.
        let path = self.layout.mailbox(reader).done_path(*id);
        let rest = format!("\n(Cut here. Read the whole message in {})\n", path.display());
        let room = room.saturating_sub(head.len() + rest.len());
        if quoted.len() <= room { head + &quoted } else { head + &quoted[..quoted.floor_char_boundary(room)] + &rest }
    }
}

/// Its start and its end, in about `room` bytes.
fn ends(text: &str, room: usize) -> String {
    let (start, end) =
        (text.floor_char_boundary(room / 2), text.ceil_char_boundary(text.len().saturating_sub(room / 2)));
    format!("{}\n…\n{}", &text[..start], &text[end..])
}

fn workplace(agent: &Agent) -> String {
    let text = match &agent.repository {
        Some(checkout) => &format!(
            "It is a git worktree of your own. The human's checkout, {}, is not yours to change: take a path there to mean \
             the same path in your folder. The office puts your worktree on each task's branch, with the work that the task \
             depends on. It commits when you call `checkpoint` and when you finish, then checks the work, has it reviewed \
             and lands it. After `finish_task`, end your turn: a fault or your next task comes as mail. Servers that you \
             start use the ports in $HIVEFLOOR_PORTS.",
            checkout.display()
        ),
        None if agent.role.is_manager() => {
            "It is the human's own. In a git project you only read it: each worker has a worktree, and a task's work is on \
             its own branch until the human lands it. Give out all changes as tasks, with paths relative to the project, \
             and make a task depend on those whose work it needs. The office checks and reviews each, so add no task for that."
        }
        None => "You share it with others. Change only what your task covers, and never undo their work.",
    };
    format!("# Your working folder\n\n{text}")
}

fn introduce(agent: &Agent) -> String {
    let skills = if agent.capabilities.is_empty() {
        String::new()
    } else {
        format!(", good at {}", text::list(&agent.capabilities))
    };
    format!("- {} (id {}): {}{skills}", agent.name, agent.id, agent.role)
}

/// As many lines as fit, and a pointer to the tool that has the rest.
fn within(lines: impl Iterator<Item = String>, room: usize, tool: &str) -> String {
    let mut text = String::new();
    for line in lines {
        if text.len() + line.len() > room {
            return format!("{text}- … and more; the `{tool}` tool has them all.\n");
        }
        text += &line;
    }
    text
}
