//! Answers from the log. These read many files, so an office runs them beside its loop.

use std::collections::{BTreeMap, HashSet};

use super::{Layout, error::Result, log};
use crate::model::{
    Agent, AgentId, Amount, Change, Entry, Event, Office, Report, TaskId, TaskStatus, Timestamp, Topic, text,
};

/// The most entries in one answer.
pub const MAX_ENTRIES: usize = 200_000;

/// The last `limit` of what `pick` makes of the events, oldest first. It gets each with the state before it.
pub fn latest<T>(layout: &Layout, limit: usize, mut pick: impl FnMut(&Event, &Office) -> Option<T>) -> Result<Vec<T>> {
    let (mut files, mut picked) = (log::segments(layout)?, Vec::new());
    files.push(layout.log());
    // Newest segment first. Each begins with a snapshot, so none needs the one before.
    while let Some(file) = files.pop().filter(|_| picked.len() < limit) {
        let (mut office, start) = (Office::default(), picked.len());
        for event in log::events_in(&file)? {
            picked.extend(pick(&event, &office));
            office.apply(&event);
        }
        picked[start..].reverse();
    }
    picked.truncate(limit);
    picked.reverse();
    Ok(picked)
}

pub fn entries(layout: &Layout, topic: &Topic, limit: usize) -> Result<Vec<Entry>> {
    latest(layout, limit.min(MAX_ENTRIES), |event, office| topic.entry(event, office))
}

/// Each agent's finished tasks, and the reviews that it gave.
#[derive(Default)]
struct Merit {
    tasks: HashSet<TaskId>,
    reviews: HashSet<TaskId>,
    spent: Amount,
}

pub fn report(layout: &Layout, since: Timestamp) -> Result<Report> {
    let mut report =
        Report { since, landed: Vec::new(), tasks_done: 0, messages: 0, spent: Amount::default(), employee: None };
    let (mut office, mut merits, mut done) = (Office::default(), BTreeMap::<AgentId, Merit>::new(), HashSet::new());
    for event in log::events_back_to(layout, since)? {
        match &event.change {
            _ if event.at < since => {}
            Change::Landed { task, .. } => {
                report.landed.push((*task, office.task(*task).map(|it| it.title.clone()).unwrap_or_default()))
            }
            Change::Delivered { .. } => report.messages += 1,
            Change::Spent { charge } => {
                report.spent += charge.amount;
                merits.entry(charge.agent.clone()).or_default().spent += charge.amount;
            }
            Change::TaskChanged { task }
                if task.status == TaskStatus::Done && office.task(task.id).is_some_and(|it| it.status.is_open()) =>
            {
                done.insert(task.id);
                task.assignee.iter().for_each(|id| _ = merits.entry(id.clone()).or_default().tasks.insert(task.id));
                let reviewer = task.work.as_ref().and_then(|work| work.reviewer.as_ref());
                reviewer.into_iter().for_each(|id| _ = merits.entry(id.clone()).or_default().reviews.insert(task.id));
            }
            _ => {}
        }
        office.apply(&event);
    }
    // A task is worth two reviews, and of two who did the same, the one who spent less did better.
    let score = |merit: &Merit| 2 * merit.tasks.len() + merit.reviews.len();
    let present = merits
        .iter()
        .filter(|(_, merit)| score(merit) > 0)
        .filter_map(|(id, merit)| Some((&office.member(id)?.agent, merit)));
    let best = present
        .max_by(|(_, one), (_, other)| score(one).cmp(&score(other)).then(other.spent.usd.total_cmp(&one.spent.usd)));
    let praise = |(agent, merit): (&Agent, &Merit)| {
        let deeds = [(merit.tasks.len(), "finished"), (merit.reviews.len(), "reviewed")]
            .into_iter()
            .filter(|(count, _)| *count > 0);
        (
            agent.clone(),
            deeds
                .map(|(count, verb)| format!("{verb} {}", text::count(count, "task")))
                .collect::<Vec<_>>()
                .join(" and "),
        )
    };
    Ok(Report { tasks_done: done.len(), employee: best.map(praise), ..report })
}
