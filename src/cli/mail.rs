//! `send`, `inbox` and `mail`.

use std::io::Read;

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    Place,
    args::{Format, Send},
    connection::{self, Connection, unexpected},
    output::{clock, print_json, print_table, say},
};
use crate::{
    hive::order,
    model::{Answer, Command, Draft, Letter, MailState, MessageId, Obligation, Office, Party, Tag, Tracked, text},
};

pub fn send(place: &Place, Send { to, act, subject, body, reply_to }: Send) -> Result<()> {
    let mut body = body.unwrap_or_default();
    if body == "-" {
        let mut bytes = Vec::new();
        // Enough past the limit that the office refuses it, and no more.
        std::io::stdin().take(order::MAX_BYTES * 3).read_to_end(&mut bytes).context("cannot read standard input")?;
        body = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
    }
    let draft =
        Draft { to, act, subject: subject.unwrap_or_default(), body, in_reply_to: reply_to, ..Draft::default() };
    let mut connection = Connection::require(place)?;
    let answer = connection.call(Command::Send(draft)).context("not sent")?;
    let Answer::Sent(id) = answer else { return unexpected(&answer) };
    let office = &connection.office;
    let recipients = office.tracked(id).map(|tracked| tracked.mail.to.as_slice()).unwrap_or_default();
    say!("Delivered {id} to {}.", text::list(recipients.iter().map(|party| office.name(party))));
    for member in recipients.iter().filter_map(|party| office.member(party.agent()?)) {
        if let Some(reason) = &member.hold {
            say!("It waits in {}'s inbox: {reason}.", member.agent.name);
        }
    }
    Ok(())
}

pub fn inbox(place: &Place, all: bool, limit: usize, format: Format) -> Result<()> {
    let mut connection = Connection::open(place)?;
    let (mut letters, office) = match &mut connection {
        Some(connection) => (letters_of(connection.call(Command::Inbox { limit })?)?, connection.office.clone()),
        None => {
            let office = connection::stopped_office(&place.layout)?;
            (place.layout.mailbox(&Party::Human).letters(limit, &office)?, office)
        }
    };
    if format.json {
        return print_json(&letters, true);
    }
    let is_owed = |letter: &Letter| office.owed_by(&Party::Human).any(|it| it.mail == letter.message.id);
    letters.retain(|letter| all || letter.state == MailState::Delivered || is_owed(letter));
    if letters.is_empty() {
        say!("No new mail.{}", if all { "" } else { " `hivefloor inbox --all` shows what you have read." });
    }
    letters.iter().try_for_each(|letter| print_letter(letter, &office))?;
    if let Some(connection) = &mut connection {
        connection.call(Command::MarkRead(letters.iter().map(|letter| letter.message.id).collect()))?;
        if connection.office.human_unread > 0 {
            say!("{} more; run this again.", connection.office.human_unread);
        }
    }
    Ok(())
}

pub fn show(place: &Place, mail: MessageId, format: Format) -> Result<()> {
    let mut connection = Connection::require(place)?;
    for letter in letters_of(connection.call(Command::Letters(vec![mail]))?)? {
        if format.json { print_json(&letter, true)? } else { print_letter(&letter, &connection.office)? }
    }
    Ok(())
}

pub fn list(place: &Place, owed: bool, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    let name = |party| office.name(party).to_owned();
    match (owed, format.json) {
        (true, true) => print_json(&office.obligations, true),
        (true, false) => {
            let row = |it: &Obligation| {
                [
                    it.mail.to_string(),
                    clock(it.mail.time()),
                    office.name(&it.owed_by).into(),
                    office.name(&it.asker).into(),
                    it.subject.clone(),
                ]
            };
            print_table(["ID", "SINCE", "OWED BY", "TO", "SUBJECT"], office.obligations.iter().map(row))
        }
        (false, true) => {
            let entry = |tracked: &Tracked| {
                let mut entry = json!(tracked.mail);
                entry["state"] = tracked.state().word().into();
                entry
            };
            print_json(&office.recent_mail.iter().map(entry).collect::<Vec<_>>(), true)
        }
        (false, false) => {
            let rows = office.recent_mail.iter().map(|tracked @ Tracked { mail, .. }| {
                let (to, state) = (text::line(&text::list(mail.to.iter().map(name)), 24), tracked.state().to_string());
                [
                    mail.id.to_string(),
                    clock(mail.id.time()),
                    name(&mail.from),
                    to,
                    mail.act.to_string(),
                    state,
                    mail.subject.clone(),
                ]
            });
            print_table(["ID", "TIME", "FROM", "TO", "ACT", "STATE", "SUBJECT"], rows)
        }
    }
}

fn letters_of(answer: Answer) -> Result<Vec<Letter>> {
    if let Answer::Letters(letters) = answer { Ok(letters) } else { unexpected(&answer) }
}

fn print_letter(Letter { message, state }: &Letter, office: &Office) -> Result<()> {
    let (id, to) = (message.id, text::list(message.recipients.iter().map(|party| office.name(party))));
    let kind = if message.tag == Some(Tag::LastWords) { "last words of its turn" } else { message.act.word() };
    say!("{id}  {}  {} → {to}  [{kind}]", clock(message.created_at), office.name(&message.from));
    super::output::print_quoted(&message.full_text())?;
    if message.requires_reply && message.recipients.contains(&Party::Human) && *state != MailState::Answered {
        say!("To answer: hivefloor send --reply-to {id} --body \"…\"");
    }
    say!("");
    Ok(())
}
