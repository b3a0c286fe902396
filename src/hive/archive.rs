//! Answers from the files alone. It needs no office and changes nothing, so the past is read-only by construction.

use std::thread;

use super::{Hive, Layout, document, error::Result, files, history, log, mailbox, reviews::review_of, tape::Tape};
use crate::model::{Answer, Command, Letter, Link, MessageId, Party, READ_ONLY, Request, Update};

/// In one answer.
pub const MOST_LETTERS: usize = 50;

/// It brings no snapshot and no events.
pub fn link(layout: &Layout) -> Link {
    let ((link, requests, updates), layout) = (Link::pair(), layout.clone());
    let reply = move |Request { ticket, command }| Update::Reply {
        ticket,
        result: answer(&layout, command).map_err(String::from),
    };
    thread::spawn(move || requests.iter().map(reply).all(|update| updates.send(update).is_ok()));
    link
}

pub fn answer(layout: &Layout, command: Command) -> Result<Answer> {
    Ok(match command {
        Command::Extent => Answer::Extent(Tape::open(layout)?.extent()?),
        Command::Rewind(cue) => Answer::Moment(Box::new(Tape::open(layout)?.seek(cue)?)),
        Command::Reel(bookmark) => {
            Tape::open(layout)?.reel(bookmark).map(|(events, next)| Answer::Reel(events, next))?
        }
        Command::Survey { from, to } => Answer::Survey(Tape::open(layout)?.survey(from, to)?),
        Command::History { topic, limit, until } => Answer::History(history::entries(layout, &topic, limit, until)?),
        Command::Report { since, until } => Answer::Report(Box::new(history::report(layout, since, until)?)),
        Command::Document(which) => Answer::Text(document(layout, &which)?),
        Command::Letters(mail) => {
            let agents = files::names_in(&layout.agents())?;
            let everyone: Vec<_> = agents.iter().filter_map(|name| name.parse().ok()).chain([Party::Human]).collect();
            let letters = mail.into_iter().take(MOST_LETTERS).map(|id| letter(layout, &everyone, id));
            Answer::Letters(letters.collect::<Result<_>>()?)
        }
        Command::Review { task } => {
            let found = Hive::read_tasks(layout, &log::read(layout)?)?.into_iter().find(|(it, _)| it.id == task);
            let (task, _) =
                found.ok_or(format!("{task} has since left the ledger; `hivefloor task show {task}` has it"))?;
            Answer::Review(Box::new(review_of(layout, task)))
        }
        _ => return Err(READ_ONLY.into()),
    })
}

fn letter(layout: &Layout, everyone: &[Party], id: MessageId) -> Result<Letter> {
    let message = everyone.iter().find_map(|party| layout.mailbox(party).find(id));
    Ok(mailbox::letter(layout, message.ok_or(format!("no mailbox holds the message {id}"))?))
}
