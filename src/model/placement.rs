//! Where an agent sits decides what it is. These work out what a move means, for the window and the command line alike.

use serde::{Deserialize, Serialize};

use super::{Agent, AgentId, Alteration, ConversationId, Office, Role, SeatId, text, word_enum};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub agent: AgentId,
    /// Nothing lets the office choose one that fits the role.
    pub seat: Option<SeatId>,
    pub role: Role,
}

impl Placement {
    pub fn of(agent: &Agent) -> Self {
        Self { agent: agent.id.clone(), seat: agent.seat.clone(), role: agent.role.clone() }
    }
}

word_enum! {
    /// What has been asked for, and waits for the agent's turn to reach a boundary.
    #[derive(PartialOrd, Ord)]
    Pending, "something pending" {
        Role = "new role",
        Restart = "restart",
        Compaction = "compaction",
    }
}

/// A thread in which every reply goes to all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Meeting {
    pub conversation: ConversationId,
    pub topic: String,
    pub agents: Vec<AgentId>,
}

impl Office {
    pub fn sitter(&self, seat: &SeatId) -> Option<&Agent> {
        self.members.iter().map(|member| &member.agent).find(|agent| agent.seat.as_ref() == Some(seat))
    }

    /// The agent takes the seat and its department's role. Whoever had the seat, or was the manager, takes the agent's.
    pub fn move_to_seat(&self, agent: &Agent, seat: &SeatId) -> Result<Vec<Placement>, String> {
        let target = self.plan.seat(seat).ok_or(format!("there is no seat {seat}; `hivefloor seats` lists them"))?;
        let other = self.sitter(seat).filter(|other| other.id != agent.id);
        // Outside the departments an agent keeps its role, unless that has just gone to the other.
        let role_at = |seat: Option<&SeatId>, agent: &Agent, other: Option<&Agent>| {
            let department = seat.and_then(|seat| self.plan.seat(seat)).and_then(|seat| self.plan.role_of(seat));
            let is_replaced =
                agent.role.is_manager() && agent.seat.as_ref().is_some_and(|seat| seat.as_str() == "corner");
            department.unwrap_or_else(|| other.filter(|_| is_replaced).unwrap_or(agent).role.clone())
        };
        let first = Placement {
            agent: agent.id.clone(),
            seat: Some(target.id.clone()),
            role: role_at(Some(seat), agent, other),
        };
        let second = other.map(|other| Placement {
            agent: other.id.clone(),
            seat: agent.seat.clone(),
            role: role_at(agent.seat.as_ref(), other, Some(agent)),
        });
        Ok(self.with_one_manager([first].into_iter().chain(second).collect()))
    }

    /// The agent takes the role, and a desk that fits it.
    pub fn move_to_role(&self, agent: &Agent, role: &Role) -> Result<Vec<Placement>, String> {
        if !self.roles.contains(role) {
            return Err(format!("there is no role {role}; use one of {}", text::list(&self.roles)));
        }
        let corner = self.plan.seats.iter().find(|seat| seat.is_corner_office());
        if let Some(corner) = corner.filter(|_| role.is_manager()) {
            return self.move_to_seat(agent, &corner.id);
        }
        let department =
            agent.seat.as_ref().and_then(|seat| self.plan.seat(seat)).and_then(|seat| self.plan.role_of(seat));
        let seat = agent.seat.clone().filter(|_| *role == agent.role || department.as_ref() == Some(role));
        Ok(self.with_one_manager(vec![Placement { agent: agent.id.clone(), seat, role: role.clone() }]))
    }

    /// The changes of role that an alteration brings, since a desk may move into a department or be painted into one.
    pub fn moves_for(&self, alteration: &Alteration) -> Result<Vec<Placement>, String> {
        let (plan, mut placements) = (self.plan.altered(alteration)?, Vec::new());
        for agent in self.members.iter().map(|member| &member.agent) {
            let Some(before) = agent.seat.as_ref().and_then(|seat| self.plan.seat(seat)) else { continue };
            let after = plan.seat(&before.id).ok_or(format!("{} sits there", agent.name))?;
            let role = plan
                .role_of(after)
                .filter(|role| *role != agent.role && self.plan.role_of(before).as_ref() != Some(role));
            placements.extend(role.map(|role| Placement { role, ..Placement::of(agent) }));
        }
        Ok(placements)
    }

    /// A manager who sat elsewhere than the corner office takes its successor's old role.
    fn with_one_manager(&self, mut placements: Vec<Placement>) -> Vec<Placement> {
        let successor = placements.iter().find(|it| it.role.is_manager()).and_then(|it| self.member(&it.agent));
        let manager = self.manager().filter(|manager| placements.iter().all(|it| it.agent != manager.agent.id));
        if let Some((manager, successor)) = manager.zip(successor) {
            placements.push(Placement { role: successor.agent.role.clone(), ..Placement::of(&manager.agent) });
        }
        placements
    }

    /// What the placements would do, in words.
    pub fn describe_moves(&self, placements: &[Placement]) -> String {
        let line = |placement: &Placement| {
            let agent = &self.member(&placement.agent)?.agent;
            let has_tasks =
                self.tasks.iter().any(|it| it.status.is_with_assignee() && it.assignee.as_ref() == Some(&agent.id));
            let article = if placement.role.is_manager() { "the" } else { "a" };
            let tasks =
                if has_tasks && placement.role.drops_tasks() { ", and its tasks return to the pool" } else { "" };
            match &placement.seat {
                _ if placement.role != agent.role => {
                    Some(format!("{} becomes {article} {}{tasks}", agent.name, placement.role))
                }
                Some(seat) if placement.seat != agent.seat => Some(format!("{} moves to {seat}", agent.name)),
                _ => None,
            }
        };
        let mut lines: Vec<_> = placements.iter().filter_map(line).collect();
        let is_manager_moved =
            self.manager().is_some_and(|manager| placements.iter().any(|it| it.agent == manager.agent.id));
        if is_manager_moved && !placements.iter().any(|it| it.role.is_manager()) {
            lines.push("the office is left with no manager".to_owned());
        }
        lines.join("; ")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::{Change, Event, FloorPlan, Room, Seat, Tile, Timestamp};

    /// Seats `corner`, `review`, and `open-1` and `open-2` in no department.
    fn office(team: &[(&str, &str, &str)]) -> Office {
        let seats = (0..)
            .zip(["corner", "review", "open-1", "open-2"])
            .map(|(x, id)| Seat { id: id.parse().unwrap(), tile: Tile(x, 0) });
        let room = Room {
            name: String::new(),
            role: "reviewer".parse().ok(),
            top_left: Tile(1, 0),
            width: 1,
            height: 1,
            is_painted: false,
        };
        let plan = FloorPlan { seats: seats.collect(), rooms: vec![room], ..FloorPlan::default() };
        let mut office = Office { plan: plan.into(), ..Office::default() };
        for (id, role, seat) in team {
            let agent =
                serde_json::from_value(json!({"id": id, "name": id, "role": role, "seat": seat, "cwd": "/"})).unwrap();
            office.apply(&Event { at: Timestamp::UNIX_EPOCH, change: Change::Hired { agent } });
        }
        office
    }

    #[test]
    fn a_move_gives_the_seats_role_and_never_makes_two_managers() {
        let usual = [("max", "manager", "corner"), ("ada", "writer", "open-1"), ("rev", "reviewer", "review")];
        for (team, agent, seat, meaning) in [
            (&usual[..], "ada", "open-2", "ada moves to open-2"),
            (&usual, "ada", "open-1", ""),
            (&usual, "ada", "review", "ada becomes a reviewer; rev moves to open-1"),
            (&usual, "ada", "corner", "ada becomes the manager; max becomes a writer"),
            (&usual, "max", "open-1", "max becomes a writer; ada becomes the manager"),
            (&usual, "max", "open-2", "max moves to open-2"),
            (&usual[..2], "max", "review", "max becomes a reviewer; the office is left with no manager"),
            (
                &[("max", "manager", "open-2"), usual[1]],
                "ada",
                "corner",
                "ada becomes the manager; max becomes a writer",
            ),
        ] {
            let office = office(team);
            let moves = office.move_to_seat(&office.find(agent).unwrap().agent, &seat.parse().unwrap()).unwrap();
            assert_eq!(office.describe_moves(&moves), meaning);
        }
    }
}
