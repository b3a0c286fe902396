//! Answers the team tools.

use super::{Runtime, trees::Waiter};
use crate::{
    hive::Layout,
    model::Found,
    net::{mcp::Call, server::Answerer},
    recall,
};

/// A passage is one line, and quoted, so that its writer cannot pose as the office.
fn present(layout: &Layout, Found { hits, faults }: &Found) -> String {
    let hits: String = hits.iter().map(|hit| format!("{}\n> {}\n", hit.source(), hit.text)).collect();
    let head = match hits.is_empty() {
        true => "Nothing has those words. Try others for the same thing.".to_owned(),
        false => format!("Best first. Paths are under {}", layout.root().display()),
    };
    format!("{head}\n{hits}{}", faults.join("\n"))
}

impl Runtime {
    pub(super) fn on_tool(&mut self, run: &str, call: Call, answer: Answerer<String>) {
        let outcome = match (self.caller(run), call) {
            (Err(refusal), _) => Err(refusal),
            (Ok(agent), Call::Checkpoint(message)) => return self.checkpoint(&agent, message, Waiter::Tool(answer)),
            (Ok(agent), Call::Order(order)) => {
                self.hive.submit(&agent, order.to_string().as_bytes()).map_err(String::from)
            }
            (Ok(agent), Call::Remember(note)) => self.hive.remember(&agent, &note).map_err(String::from),
            (_, Call::Recall(query, limit)) => {
                let search = move |layout: &Layout| {
                    let found = recall::search(layout, &query, limit).map_err(|error| error.to_string());
                    drop(answer.send(found.map(|found| present(layout, &found))));
                };
                return self.start_reader(search, |_, ()| {});
            }
            (_, Call::Roster) => Ok(self.hive.roster_report()),
            (_, Call::Tasks) => Ok(self.hive.ledger_report()),
        };
        drop(answer.send(outcome));
    }
}
