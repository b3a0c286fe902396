//! Sums up a stretch of events, for the day's report and a timelapse's counters.

use std::collections::{BTreeMap, HashSet};

use super::{Agent, AgentId, Amount, Change, Office, TaskId, TaskStatus, text};

#[derive(Default)]
pub struct Tally {
    pub finished: usize,
    pub landed: usize,
    pub messages: usize,
    pub spent: Amount,
    merits: BTreeMap<AgentId, Merit>,
    /// Work that is sent back is finished again, and counts once. A task that leaves the ledger is forgotten.
    counted: HashSet<TaskId>,
}

#[derive(Default)]
struct Merit {
    tasks: usize,
    reviews: usize,
    spent: Amount,
}

impl Tally {
    /// `office` is the state before the change.
    pub fn note(&mut self, change: &Change, office: &Office) {
        match change {
            Change::Landed { .. } => self.landed += 1,
            Change::Delivered { .. } => self.messages += 1,
            Change::Spent { charge } => {
                self.spent += charge.amount;
                self.merit(&charge.agent).spent += charge.amount;
            }
            Change::TaskChanged { task }
                if task.status == TaskStatus::Done
                    && office.task(task.id).is_some_and(|it| it.status.is_open())
                    && self.counted.insert(task.id) =>
            {
                self.finished += 1;
                task.assignee.iter().for_each(|id| self.merit(id).tasks += 1);
                task.work.iter().flat_map(|work| &work.reviewer).for_each(|id| self.merit(id).reviews += 1);
            }
            Change::TaskRemoved { task } => _ = self.counted.remove(task),
            _ => {}
        }
    }

    /// Whoever of those present did most, with the reason in words.
    pub fn employee(&self, office: &Office) -> Option<(Agent, String)> {
        // A task is worth two reviews, and of two who did the same, the one who spent less did better.
        let score = |merit: &Merit| 2 * merit.tasks + merit.reviews;
        let deserving = self.merits.iter().filter(|(_, merit)| score(merit) > 0);
        let (member, merit) =
            deserving.filter_map(|(id, merit)| Some((office.member(id)?, merit))).max_by(|(_, one), (_, other)| {
                score(one).cmp(&score(other)).then(other.spent.usd.total_cmp(&one.spent.usd))
            })?;
        let deeds =
            [(merit.tasks, "finished"), (merit.reviews, "reviewed")].into_iter().filter(|(count, _)| *count > 0);
        let deeds: Vec<_> = deeds.map(|(count, verb)| format!("{verb} {}", text::count(count, "task"))).collect();
        Some((member.agent.clone(), deeds.join(" and ")))
    }

    fn merit(&mut self, agent: &AgentId) -> &mut Merit {
        self.merits.entry(agent.clone()).or_default()
    }
}
