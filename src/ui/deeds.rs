//! What a gesture means: its commands, the words for them, and how to take it back. A drop, a menu and the palette all
//! come here, so they cannot disagree.

use crate::{
    model::{
        Agent, Alteration, Command, Environment, Hire, Member, Office, Placement, Recruit, Role, SeatId, TaskChange,
        TaskId, TaskUpdate, text,
    },
    sim::extras::Candidate,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Deed {
    pub caption: String,
    pub commands: Vec<Command>,
    /// Empty, if it cannot be undone.
    pub undo: Vec<Command>,
}

/// The error says why it cannot be done.
pub type Meaning = Result<Deed, String>;

fn names(members: &[&Member]) -> String {
    match members {
        [_, _, _, _, ..] => format!("{} agents", members.len()),
        few => text::list(few.iter().map(|member| &member.agent.name)),
    }
}

fn each(members: &[&Member], command: impl Fn(&Agent) -> Command) -> Vec<Command> {
    members.iter().map(|member| command(&member.agent)).collect()
}

fn before(office: &Office, placements: &[Placement]) -> Vec<Placement> {
    placements.iter().filter_map(|it| Some(Placement::of(&office.member(&it.agent)?.agent))).collect()
}

fn place(office: &Office, placements: Vec<Placement>) -> Meaning {
    let caption = Some(office.describe_moves(&placements)).filter(|it| !it.is_empty()).ok_or("Nothing changes")?;
    Ok(Deed {
        caption,
        undo: vec![Command::Place(before(office, &placements))],
        commands: vec![Command::Place(placements)],
    })
}

/// A paused agent that is put at a desk goes back to work.
pub fn seat(office: &Office, member: &Member, seat: &SeatId) -> Meaning {
    let moved = place(office, office.move_to_seat(&member.agent, seat)?);
    match (moved, pause(&[member], false)) {
        (Ok(moved), Ok(resumed)) if member.paused => Ok(Deed {
            caption: format!("{}, and goes back to work", moved.caption),
            commands: [moved.commands, resumed.commands].concat(),
            undo: [moved.undo, resumed.undo].concat(),
        }),
        (Err(_), resumed @ Ok(_)) => resumed,
        (moved, _) => moved,
    }
}

pub fn role(office: &Office, members: &[&Member], role: &Role) -> Meaning {
    if role.is_manager() && members.len() > 1 {
        return Err("An office has one manager".to_owned());
    }
    let moves = members.iter().map(|member| office.move_to_role(&member.agent, role));
    place(office, moves.collect::<Result<Vec<_>, _>>()?.concat())
}

pub fn pause(members: &[&Member], paused: bool) -> Meaning {
    let is_held = |it: &Member| it.paused || (!paused && it.breaker != Default::default());
    let changed: Vec<_> = members.iter().copied().filter(|it| is_held(it) != paused).collect();
    if changed.is_empty() {
        return Err(if paused { "Paused already" } else { "Not paused" }.to_owned());
    }
    let set = |paused| each(&changed, |agent| Command::Pause { agent: Some(agent.id.clone()), paused });
    Ok(Deed {
        caption: format!("{} {}", if paused { "Pause" } else { "Resume" }, names(&changed)),
        commands: set(paused),
        undo: set(!paused),
    })
}

pub fn compact(office: &Office, members: &[&Member]) -> Meaning {
    members.iter().try_for_each(|member| office.check_compaction(&member.agent))?;
    let when = if members.iter().any(|it| it.mid_turn) { ", when the turn ends" } else { "" };
    let commands = each(members, |agent| Command::Compact { agent: agent.id.clone() });
    Ok(Deed { caption: format!("Compact the context of {}{when}", names(members)), commands, undo: Vec::new() })
}

pub fn restart(members: &[&Member], env: &Environment) -> Meaning {
    let commands = each(members, |agent| Command::Restart { agent: agent.id.clone(), env: env.clone() });
    Ok(Deed { caption: format!("Restart {}", names(members)), commands, undo: Vec::new() })
}

pub fn wake(members: &[&Member]) -> Meaning {
    let held: Vec<_> = members.iter().copied().filter(|it| it.hold.is_some() || it.unread > 0).collect();
    let commands = Some(each(&held, |agent| Command::Wake { agent: agent.id.clone() })).filter(|it| !it.is_empty());
    Ok(Deed {
        caption: format!("Hand {} the waiting mail", names(&held)),
        commands: commands.ok_or("No mail waits")?,
        undo: Vec::new(),
    })
}

pub fn dismiss(members: &[&Member], env: &Environment) -> Meaning {
    Ok(Deed {
        caption: format!("Dismiss {}; memory and work are kept", names(members)),
        commands: each(members, |agent| Command::Dismiss { agent: agent.id.clone() }),
        undo: each(members, |agent| Command::Rehire {
            name: agent.id.to_string(),
            seat: agent.seat.clone(),
            env: env.clone(),
        }),
    })
}

/// With no agent, it goes back to the pool.
pub fn assign(office: &Office, task: TaskId, to: Option<&Agent>) -> Meaning {
    let card = office.task(task).ok_or("The task is gone")?;
    if !card.status.is_with_assignee() {
        return Err(format!("{task} is {}", card.state()));
    } else if card.assignee.as_ref() == to.map(|agent| &agent.id) {
        return Err(format!("{} has it already", to.map_or("The pool", |agent| &agent.name)));
    }
    let give = |assignee: Option<String>| {
        let assignee = assignee.or(Some("nobody".to_owned()));
        vec![Command::Task(TaskChange::UpdateTask(TaskUpdate { task, assignee, priority: None, depends_on: None }))]
    };
    Ok(Deed {
        caption: format!(
            "Give {task} to {}: {}",
            to.map_or("the pool", |agent| &agent.name),
            text::line(&card.title, 40)
        ),
        commands: give(to.map(|agent| agent.id.to_string())),
        undo: give(card.assignee.as_ref().map(ToString::to_string)),
    })
}

/// At that seat if it is free, or else at one that fits the role.
pub fn hire(
    office: &Office,
    candidate: &Candidate,
    seat: Option<&SeatId>,
    role: Option<Role>,
    env: &Environment,
) -> Meaning {
    let (name, env) = (candidate.name.clone(), env.clone());
    let role = seat.and_then(|seat| office.plan.role_of(office.plan.seat(seat)?)).or(role);
    let sitter = seat.and_then(|seat| office.sitter(seat));
    if let Some(manager) = sitter.filter(|sitter| sitter.role.is_manager()) {
        return Err(format!("{} sits there", manager.name));
    }
    // A small office has no free desk, and gets more with its next hire.
    let seat = seat.filter(|_| sitter.is_none());
    let named = role.as_ref().map(|role| format!(" as {role}")).unwrap_or_default();
    let (verb, command) = match seat.cloned() {
        None if candidate.is_former => return Err(format!("Put {name} at a free desk")),
        seat if candidate.is_former => ("Take back", Command::Rehire { name: name.clone(), seat, env }),
        seat => {
            let recruit = Recruit { name: name.clone(), role, capabilities: Vec::new() };
            ("Hire", Command::Hire { hire: Hire { recruit, seat, look: Some(candidate.look), ..Hire::default() }, env })
        }
    };
    Ok(Deed { caption: format!("{verb} {name}{named}"), commands: vec![command], undo: Vec::new() })
}

pub fn alter(office: &Office, caption: String, alteration: Alteration) -> Meaning {
    let placements = office.moves_for(&alteration)?;
    let caption = [caption, office.describe_moves(&placements)]
        .into_iter()
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("; ");
    let undo = Command::Alter { alteration: alteration.clone().undone(), placements: before(office, &placements) };
    Ok(Deed { caption, commands: vec![Command::Alter { alteration, placements }], undo: vec![undo] })
}
