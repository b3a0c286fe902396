//! Changes of seat and role, taking an agent back, and what a new role means for tasks and owed replies.

use super::{Hive, briefs::step, chores::Chore, error::Result};
use crate::model::{Agent, AgentId, Change, Message, Party, Pending, Placement, Role, SeatId, text};

impl Hive {
    /// All of them or none.
    pub fn place(&mut self, placements: &[Placement]) -> Result<()> {
        for Placement { agent, seat, role } in placements {
            let was = &self.office.find(agent.as_str())?.agent.role;
            self.check_place(seat.as_ref(), Some(role).filter(|role| *role != was))?;
        }
        self.edit_registry(|registry| {
            for agent in &mut registry.agents {
                if let Some(Placement { seat, role, .. }) = placements.iter().find(|it| it.agent == agent.id) {
                    (agent.seat, agent.role) = (seat.clone(), role.clone());
                }
            }
        })
    }

    pub(super) fn check_place(&self, seat: Option<&SeatId>, role: Option<&Role>) -> Result<()> {
        if let Some(role) = role.filter(|role| !self.office.roles.contains(role)) {
            let (roles, file) = (text::list(&self.office.roles), self.layout.role(role));
            return Err(format!("there is no role {role}; use one of {roles}, or write {}", file.display()).into());
        }
        seat.filter(|seat| self.office.plan.seat(seat).is_none())
            .map_or(Ok(()), |seat| Err(format!("there is no seat {seat}").into()))
    }

    /// The last to have left of that name or id, as it would come back. Of namesakes, the id as it is spelt chooses.
    pub fn former(&self, name: &str) -> Result<Agent> {
        let is_meant = |it: &&Agent| {
            it.id.as_str().eq_ignore_ascii_case(name.trim()) || it.name.to_lowercase() == name.trim().to_lowercase()
        };
        let former = self
            .registry
            .value()
            .agents
            .iter()
            .filter(is_meant)
            .filter(|it| it.dismissed_at.is_some())
            .max_by_key(|it| (it.name == name || it.id.as_str() == name, it.dismissed_at));
        let former = former.ok_or(format!("nobody called \"{}\" has been dismissed", text::line(name, 60)))?;
        Ok(Agent { cwd: self.registry.value().folder(&former.cwd), ..former.clone() })
    }

    /// With no seat given, it gets one that fits its role. A former manager whose place is taken comes back as a builder.
    pub fn take_back(&mut self, id: &AgentId, seat: Option<SeatId>) -> Result<()> {
        let role =
            seat.as_ref().and_then(|seat| self.office.plan.seat(seat)).and_then(|seat| self.office.plan.role_of(seat));
        self.check_place(seat.as_ref(), role.as_ref())?;
        let has_manager = self.office.manager().is_some();
        self.edit_registry(|registry| {
            for agent in registry.agents.iter_mut().filter(|agent| agent.id == *id) {
                let old = if agent.role.is_manager() && has_manager { Role::builder() } else { agent.role.clone() };
                (agent.dismissed_at, agent.paused, agent.seat, agent.role) =
                    (None, false, seat.clone(), role.clone().unwrap_or(old));
            }
        })
    }

    /// Records a pause in the registry, so that the history has it. It holds even if that fails.
    pub fn record_pauses(&mut self) {
        let paused: Vec<_> = self.office.members.iter().filter(|it| it.paused).map(|it| it.agent.id.clone()).collect();
        let _ = self
            .edit_registry(|registry| registry.agents.iter_mut().for_each(|it| it.paused = paused.contains(&it.id)));
    }

    /// Gives back the tasks that the new role cannot do. Whoever runs the agent tells its model.
    pub(super) fn on_new_role(&mut self, agent: &Agent, former_manager: Option<&AgentId>) {
        self.emit(Change::Pending { agent: agent.id.clone(), what: Pending::Role, is_waiting: true });
        let former = former_manager.filter(|_| agent.role.is_manager());
        self.recast_tasks(&agent.id, former);
        if let Some(former) = former {
            self.hand_over(&former.into(), agent);
        }
    }

    pub(super) fn recast_tasks(&mut self, id: &AgentId, former_manager: Option<&AgentId>) {
        let Some(agent) = self.office.member(id).map(|it| it.agent.clone()) else { return };
        let (party, former) = (Party::from(id), former_manager.map(Party::from));
        let mut pooled = String::new();
        let stored = self.edit_ledger(|ledger| {
            for task in ledger.tasks.iter_mut().filter(|task| task.status.is_open()) {
                task.owner = if Some(&task.owner) == former.as_ref() { party.clone() } else { task.owner.clone() };
                let is_given_up = agent.role.drops_tasks() && task.status.is_with_assignee();
                if task.assignee.take_if(|it| *it == agent.id && is_given_up).is_some() {
                    task.history.push(step(
                        Party::Office,
                        &format!("back in the pool, since {} is now {}", agent.id, agent.role),
                    ));
                    pooled += &format!("- {}: {}\n", task.id, text::line(&task.title, 120));
                }
            }
        });
        self.note_outcome(Chore::Recast(agent.id, former_manager.cloned()), stored.as_ref().err());
        self.tell_of_pool(stored.map_or_default(|()| pooled));
    }

    /// The new manager gets the old one's open tasks, and the human's requests that it had not answered.
    fn hand_over(&mut self, former: &Party, manager: &Agent) {
        let (to, name) = (Party::from(&manager.id), self.office.name(former).to_owned());
        let open = self.office.tasks.iter().filter(|card| card.status.is_open()).take(40);
        let open: String = open.map(|card| format!("- {}\n", self.office.task_line(card.id))).collect();
        let memory = former.agent().map(|id| self.layout.memory(id)).unwrap_or_default();
        let body = format!(
            "You are the manager now, in place of {name}. The plan is on the board, and {name}'s notes are in {}. Ask {name} by \
             mail for what those lack. If nothing is under way, do nothing.\n\nOpen tasks:\n{}",
            memory.display(),
            if open.is_empty() { "none" } else { &open },
        );
        self.tell_aside(&to, format!("Handover from {name}"), body);
        let owed: Vec<_> = self
            .office
            .owed_by(former)
            .filter(|it| it.asker == Party::Human && it.task.is_none())
            .map(|it| it.mail)
            .collect();
        for request in owed.into_iter().filter_map(|mail| self.find_copy(mail)).collect::<Vec<_>>() {
            let body = format!(
                "(This was sent to {name}, who may have begun on it: see the board and the tasks.)\n\n{}",
                request.body
            );
            let copy =
                Message::new(self.router.next_id(), Party::Human, to.clone(), request.act, request.subject, body);
            self.post(Message { conversation: request.conversation, ..copy });
            self.emit(Change::Waived { mail: request.id, by: former.clone() });
        }
    }
}
