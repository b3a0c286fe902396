//! What is done about an agent that sits idle on a task.

use super::Hive;
use crate::model::{AgentId, Brief, Chased, Party, Task, TaskStatus, text};

impl Hive {
    /// Nudges an agent that sits idle on a task, and the second time reports it. Tells whether more may follow.
    pub fn chase(&mut self, agent: &AgentId, last_words: &str) -> bool {
        let (party, name) = (Party::from(agent), self.office.agent_name(agent).to_owned());
        let stalled: Vec<_> = self.stalled_tasks(agent).map(|task| task.id).collect();
        let mut notices = Vec::new();
        let stored = self
            .edit_ledger(|ledger| {
                for task in ledger.tasks.iter_mut().filter(|task| stalled.contains(&task.id)) {
                    if let Some(brief) = &mut task.brief {
                        brief.chased = if brief.chased == Chased::No { Chased::Nudged } else { Chased::Reported };
                        let named = format!("{} ({})", task.id, text::line(&task.title, 80));
                        notices.push((brief.chased, named, task.status == TaskStatus::Review));
                    }
                }
            })
            .is_ok();
        for (chased, task, is_review) in notices.into_iter().filter(|_| stored) {
            if chased == Chased::Nudged && is_review {
                let body = "Send mail to `office` with the act `agree`, or with `refuse` and each fault.";
                self.tell(&party, format!("Your review of {task} is still owed"), body.to_owned());
            } else if chased == Chased::Nudged {
                let body = "Go on with it, finish it with `finish_task`, or tell the manager what stands in the way.";
                self.tell(&party, format!("Your task {task} is still open"), body.to_owned());
            } else {
                let body = format!("It was nudged once. Its last words were:\n\n{last_words}");
                self.tell(&self.superior(&party), format!("{name} sits idle on {task}"), body);
            }
        }
        self.stalled_tasks(agent).next().is_some()
    }

    /// The tasks that the agent has begun, has not been reported for, and has asked nobody about.
    pub fn stalled_tasks<'a>(&'a self, agent: &'a AgentId) -> impl Iterator<Item = &'a Task> {
        let is_stalled = move |brief: &Brief| {
            brief.to == *agent && brief.chased != Chased::Reported && !self.is_waiting(&agent.into(), brief.mail)
        };
        let is_begun = |task: &&Task| matches!(task.status, TaskStatus::Doing | TaskStatus::Review);
        self.tasks().iter().filter(is_begun).filter(move |task| task.brief.as_ref().is_some_and(is_stalled))
    }
}
