//! The source's cards, renumbered. Its dependencies were never enforced, so some may be impossible to keep.

use std::path::Path;

use serde_json::Value;

use super::{Import, text_of};
use crate::{
    hive::{Result, files, ledger::Ledger, now},
    model::{Extra, Party, Priority, Task, TaskId, TaskStatus, TaskStep, text},
};

const CARRIED: &[&str] = &["title", "description", "result", "dependsOn", "deps"];

impl Import {
    /// Returns the questions that wait for the human, each as a subject and a body.
    pub(super) fn tasks(&mut self) -> Result<Vec<(String, String)>> {
        let file = self.read_json(Path::new("tasks.json")).unwrap_or_default();
        let cards: Vec<_> = file["tasks"].as_array().into_iter().flatten().filter(|card| card.is_object()).collect();
        if file["tasks"].as_array().map_or(!file.is_null(), |all| all.len() > cards.len()) {
            self.note("what in tasks.json is no card was left".to_owned());
        }
        let (mut ledger, mut questions) = (Ledger::default(), Vec::new());
        for card in &cards {
            let task = self.task(ledger.next_id()?, card);
            let is_open =
                |entry: &&Value| entry["a"].is_null() && entry["dismissedAt"].is_null() && card["status"] == "blocked";
            if let Some(entry) = card["humanQA"].as_array().and_then(|entries| entries.iter().rfind(is_open)) {
                questions.push((format!("{} ({}) waits for your answer", task.id, task.title), text_of(&entry["q"])));
            }
            ledger.tasks.push(task);
        }
        for (index, card) in cards.iter().enumerate() {
            for old in [&card["dependsOn"], &card["deps"]].into_iter().filter_map(Value::as_array).flatten() {
                let kept = cards
                    .iter()
                    .position(|card| card["id"] == *old)
                    .ok_or("there is no such task".to_owned())
                    .and_then(|other| {
                        let dependency = ledger.tasks[other].id;
                        ledger.tasks[index].depends_on.push(dependency);
                        // A closed task cannot be part of a cycle, and checking is the costly part.
                        let checked = if ledger.tasks[index].status.is_open() { ledger.check() } else { Ok(()) };
                        checked.inspect_err(|_| ledger.tasks[index].depends_on.retain(|id| *id != dependency))
                    });
                if let Err(problem) = kept {
                    self.note(format!("{} no longer depends on {old}: {problem}", ledger.tasks[index].id));
                }
            }
        }
        ledger.check()?;
        self.report.tasks = ledger.tasks.len();
        files::replace(&self.target.tasks(), &files::to_json(&ledger))?;
        Ok(questions)
    }

    fn task(&mut self, id: TaskId, card: &Value) -> Task {
        let status = match card["status"].as_str() {
            Some("done") => TaskStatus::Done,
            _ => TaskStatus::Todo,
        };
        let named = text_of(&card["assignee"]);
        let agent = self
            .registry
            .agents
            .iter()
            .find(|it| self.ids.get(&named) == Some(&it.id) || it.name.eq_ignore_ascii_case(&named));
        // Assigned, a blocked card would be handed out at once.
        let may_keep = |agent: &&crate::model::Agent| {
            !status.is_open() || (agent.dismissed_at.is_none() && card["status"] != "blocked")
        };
        let assignee = agent.filter(may_keep).map(|agent| agent.id.clone());
        if assignee.is_none() && !named.is_empty() {
            self.note(format!(
                "{id} is in the pool; it was {} with {named}",
                card["status"].as_str().unwrap_or("todo")
            ));
        }
        let level = Priority::try_from(card["priority"].clone()).ok();
        if level.is_none() && !card["priority"].is_null() {
            self.note(format!("{id} has priority 3, since {} is not 1 to 5", card["priority"]));
        }
        let rest = card.as_object().into_iter().flatten().filter(|(key, _)| !CARRIED.contains(&key.as_str()));
        let rest: Extra = rest.map(|(key, value)| (key.clone(), value.clone())).collect();
        let manager = self.registry.present().find(|agent| agent.role.is_manager());
        let at = text_of(&card["createdAt"]).parse().unwrap_or_else(|_| now());
        Task {
            id,
            title: Some(text::line(&text_of(&card["title"]), 500))
                .filter(|it| !it.is_empty())
                .unwrap_or("Untitled".to_owned()),
            description: text_of(&card["description"]),
            status,
            assignee,
            priority: level.unwrap_or_default(),
            depends_on: Vec::new(),
            result: Some(text_of(&card["result"])).filter(|result| !result.is_empty()),
            owner: manager.map_or(Party::Human, |manager| (&manager.id).into()),
            brief: None,
            work: None,
            history: vec![TaskStep { at, by: Party::Office, what: "added in Munder Difflin".to_owned(), order: None }],
            extra: Extra::from_iter([("imported".to_owned(), rest.into())]),
        }
    }
}
