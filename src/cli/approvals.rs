//! `approvals`, `approve`, `deny`, `allowed`, `pause` and `resume`.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, ensure};

use super::{
    Place,
    args::Format,
    connection::{self, Connection},
    output::{clock, print_json, print_quoted, say},
};
use crate::model::{ApprovalId, Command, Decision, text};

pub fn list(place: &Place, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    if format.json {
        return print_json(&office.approvals, true);
    }
    for approval in &office.approvals {
        let who = approval.agent.as_ref().map_or("office", |agent| office.agent_name(agent));
        say!("{}  {}  {who}{}", approval.id, clock(approval.asked_at), if approval.parked { "  (parked)" } else { "" });
        print_quoted(&approval.summary)?;
        say!("{}", if approval.reason.is_empty() { String::new() } else { format!("  Why: {}\n", approval.reason) });
    }
    match office.approvals.first() {
        Some(first) => say!("Answer with `hivefloor approve {0}` or `hivefloor deny {0} --note \"…\"`.", first.id),
        None => say!("Nothing waits for you."),
    }
    Ok(())
}

pub fn decide(place: &Place, approval: ApprovalId, decision: Decision, note: String, is_sure: bool) -> Result<()> {
    let mut connection = Connection::require(place)?;
    let scopes = connection.office.approval(approval).map(|it| it.matter.always()).unwrap_or_default();
    if decision == Decision::Always && !scopes.is_empty() {
        say!("From now on, any agent may run without asking:");
        scopes.iter().try_for_each(|scope| print_quoted(&scope.to_string()))?;
        if !is_sure {
            ensure!(io::stdin().is_terminal(), "nothing was saved; add --yes to save this");
            say!("Save this? [y/N]");
            let answer = io::stdin().lines().next().context("nothing was saved")??;
            ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was saved");
        }
    }
    connection.call(Command::Decide { approval, decision, note })?;
    say!("{approval} is {decision}.");
    Ok(())
}

pub fn allowed(place: &Place, revoke: Option<ApprovalId>, format: Format) -> Result<()> {
    if let Some(id) = revoke {
        Connection::require(place)?.call(Command::Revoke(id))?;
    }
    let office = connection::office_of(place)?;
    match office.standing.as_slice() {
        standing if format.json => print_json(&standing, true)?,
        [] => say!("Nothing is allowed for good."),
        standing => {
            for it in standing {
                say!("{}", it.id);
                print_quoted(&it.scope.to_string())?;
            }
        }
    }
    Ok(())
}

pub fn pause(place: &Place, name: Option<&str>, paused: bool) -> Result<()> {
    let mut connection = Connection::require(place)?;
    let agent = name.filter(|name| !name.eq_ignore_ascii_case("all")).map(|name| connection.agent(name)).transpose()?;
    let who = agent.as_ref().map_or("Everyone", |agent| connection.office.agent_name(agent)).to_owned();
    connection.call(Command::Pause { agent: agent.clone(), paused })?;
    say!("{who} {}.", if paused { "is paused: no further tool runs, and mail waits" } else { "may go on" });
    let meant =
        connection.office.members.iter().map(|it| &it.agent).filter(|it| agent.as_ref().is_none_or(|id| it.id == *id));
    let loose = text::list(meant.filter(|it| paused && !connection.office.has_gate(it)).map(|it| &it.name));
    if !loose.is_empty() {
        say!("The office has no gate on {loose}, so it stops only its own rings there.");
    }
    Ok(())
}
