//! `status`, and the commands about one agent.

use anyhow::{Context, Result, anyhow};
use serde_json::json;

use super::{
    Place,
    args::{self, Format},
    connection::{self, Connection, unexpected},
    output::{print_json, print_table, print_with_output, say},
};
use crate::{
    agents::launch::own_environment,
    hive::locate,
    model::{Answer, Breaker, Command, Concern, Hire, Member, Office, Party, Recruit, Stage, Status, text},
};

pub fn status(place: &Place, format: Format) -> Result<()> {
    let office = connection::office_of(place)?;
    if !format.json {
        match office.phase.pid() {
            Some(pid) => say!("The office is open on {} (pid {pid}).\n", office.project.display()),
            None => say!("The office is not running; `hivefloor start` opens it.\n"),
        }
        return print_office(&office);
    }
    let entry = |member @ Member { agent, status, .. }: &Member| {
        json!({
            "id": agent.id, "name": agent.name, "role": agent.role, "seat": agent.seat,
            "status": status.word(),
            "activity": if let Status::Working(activity) = status { Some(activity) } else { None },
            "detail": member.detail,
            "pid": member.process.map(|process| process.pid),
            "dir": place.layout.agent(&agent.id), "cwd": agent.cwd, "repository": agent.repository,
            "provider": agent.provider, "model": agent.model, "capabilities": agent.capabilities,
            "unread": member.unread, "hold": member.hold, "owes": office.owed_by(&(&agent.id).into()).count(),
            "subagents": member.subagents,
            "imported_usd": agent.extra.get("imported_usd"),
            "breaker": member.breaker, "paused": member.paused, "pending": member.pending, "gauges": member.gauges,
            "usd": office.spend.get(&agent.id).and_then(|spend| spend.lifetime.known_usd()),
        })
    };
    let status = json!({
        "pid": office.phase.pid(), "project": office.project, "hive": place.layout.root(),
        "unread": office.human_unread, "approvals": office.approvals.len(), "faults": office.faults,
        "agents": office.members.iter().map(entry).collect::<Vec<_>>(),
    });
    print_json(&status, true)
}

pub fn print_office(office: &Office) -> Result<()> {
    let row = |Member { agent, status, unread, detail, .. }: &Member| {
        let owes = office.owed_by(&(&agent.id).into()).count();
        let spent = office.spend.get(&agent.id).map_or("-".to_owned(), |spend| spend.lifetime.to_string());
        let (seat, status) = (text::list(&agent.seat), status.label().to_owned());
        [
            agent.name.clone(),
            agent.role.to_string(),
            seat,
            status,
            unread.to_string(),
            owes.to_string(),
            spent,
            detail.clone(),
        ]
    };
    if office.members.is_empty() {
        say!("Nobody works here yet; `hivefloor hire NAME` adds an agent.");
    } else {
        print_table(["NAME", "ROLE", "SEAT", "STATUS", "UNREAD", "OWES", "SPENT", ""], office.members.iter().map(row))?;
    }
    let mut notes = Vec::new();
    for Member { agent, status, hold, breaker, .. } in &office.members {
        notes.extend(hold.as_ref().map(|reason| format!("Mail for {} waits: {reason}.", agent.name)));
        notes.extend(
            (*breaker != Breaker::Healthy).then(|| format!("The breaker has {} at \"{breaker}\".", agent.name)),
        );
        if *status == Status::NeedsYou && office.approvals.iter().all(|it| it.agent.as_ref() != Some(&agent.id)) {
            notes.push(format!("{} needs you: `hivefloor attach {}`", agent.name, agent.id));
        }
    }
    notes.extend(
        (!office.approvals.is_empty())
            .then(|| format!("Waiting for your decision: {}. See `hivefloor approvals`", office.approvals.len())),
    );
    for (stage, news) in [(Stage::Ready, "Finished work waits for you"), (Stage::Stuck, "Work is stuck")] {
        let count = office.reviews().filter(|(_, work)| work.stage == stage).count();
        notes.extend((count > 0).then(|| format!("{news}: {}. See `hivefloor review`", text::count(count, "task"))));
    }
    notes.extend(office.faults.iter().map(|(about, problem)| format!("Fault in {about}: {problem}")));
    match (office.human_unread, office.owed_by(&Party::Human).count()) {
        (0, 0) => {}
        (0, owed) => {
            notes.push(format!("You owe an answer to {}: `hivefloor mail --owed`", text::count(owed, "message")))
        }
        (unread, _) => notes.push(format!("You have {}: `hivefloor inbox`", text::count(unread, "unread message"))),
    }
    if !notes.is_empty() {
        say!("");
    }
    Ok(notes.iter().try_for_each(|note| print_with_output(note))?)
}

pub fn hire(place: &Place, args: args::Hire) -> Result<()> {
    let args::Hire { name, role, provider, model, cwd, capabilities, no_worktree, seat, mut command } = args;
    // The office would read both from the project's folder, and the user means them from here.
    let cwd = cwd.map(|cwd| std::path::absolute(locate::expand_home(&cwd))).transpose().context("--cwd is no path")?;
    if let Some(program) = command.first_mut().filter(|it| {
        !matches!(provider, Some(crate::model::Provider::Cli(_)))
            && it.contains('/')
            && std::path::Path::new(it).exists()
    }) {
        *program = std::path::absolute(&program)?.to_string_lossy().into_owned();
    }
    anyhow::ensure!(cwd.as_ref().is_none_or(|cwd| cwd.to_str().is_some()), "--cwd is not UTF-8");
    let hire = Hire {
        recruit: Recruit { name, role, capabilities },
        provider,
        model,
        cwd,
        command,
        no_worktree,
        seat,
        look: None,
    };
    let mut connection = Connection::require(place)?;
    let answer = connection.call(Command::Hire { hire, env: own_environment() })?;
    let Answer::Hired(id) = &answer else { return unexpected(&answer) };
    let Member { agent, status, detail, .. } = connection.office.member(id).context("the agent has already left")?;
    say!("Hired {} (id {id}) as {}, at {}.", agent.name, agent.role, text::list(&agent.seat));
    match &agent.repository {
        Some(_) => say!("It works in a worktree of its own, {}", agent.cwd.display()),
        None if agent.role.is_manager() || no_worktree => {}
        None => say!("It edits {} itself, since that is not in a git repository with a commit.", agent.cwd.display()),
    }
    if let Some(problem) = connection.office.faults.get(&Concern::Setup.about(id)) {
        print_with_output(&format!("Its set-up {problem}"))?;
    }
    match status {
        Status::NeedsYou => say!("It needs you ({detail}): `hivefloor attach {id}`"),
        Status::Exited => {
            say!("Its program has already ended, with no error. `hivefloor screen {id}` shows its output.")
        }
        _ => {}
    }
    Ok(())
}

pub fn dismiss(place: &Place, name: &str) -> Result<()> {
    let mut connection = Connection::require(place)?;
    let agent = connection.agent(name)?;
    let (name, dir) = (connection.office.agent_name(&agent).to_owned(), place.layout.agent(&agent));
    let worktree = place.layout.worktree(&agent);
    connection.call(Command::Dismiss { agent })?;
    say!("{name} has left. Its memory and mail stay in {}", dir.display());
    if worktree.exists() {
        say!(
            "Its worktree stays, since it has work that has not landed or files that were left out: {}",
            worktree.display()
        );
    }
    Ok(())
}

pub fn restart(place: &Place, name: &str) -> Result<()> {
    let mut connection = Connection::require(place)?;
    let agent = connection.agent(name)?;
    connection.call(Command::Restart { agent: agent.clone(), env: own_environment() })?;
    say!("{} is starting.", connection.office.agent_name(&agent));
    Ok(())
}

pub fn wake(place: &Place, name: &str) -> Result<()> {
    let mut connection = Connection::require(place)?;
    let agent = connection.agent(name)?;
    connection.call(Command::Wake { agent: agent.clone() })?;
    match connection.office.member(&agent).context("the agent has left")? {
        Member { hold: Some(reason), .. } => anyhow::bail!("its mail still waits: {reason}"),
        Member { unread: 0, agent, .. } => say!("{} has no mail.", agent.name),
        Member { agent, .. } => say!("Nothing holds {}'s mail now.", agent.name),
    }
    Ok(())
}

pub fn screen(place: &Place, name: &str) -> Result<()> {
    let Some(mut connection) = Connection::open(place)? else {
        let office = connection::stopped_office(&place.layout)?;
        let agent = &office.find(name).map_err(|problem| anyhow!(problem))?.agent;
        let last = std::fs::read_to_string(place.layout.last_screen(&agent.id));
        say!("{}", last.with_context(|| format!("the office is not running, and kept no screen of {}", agent.name))?);
        return Ok(());
    };
    let agent = connection.agent(name)?;
    let answer = connection.call(Command::Screen { agent })?;
    let Answer::Text(screen) = &answer else { return unexpected(&answer) };
    say!("{screen}");
    Ok(())
}
