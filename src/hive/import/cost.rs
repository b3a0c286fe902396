//! Each agent's lifetime cost, from the source's ledger.

use std::{collections::BTreeMap, path::Path};

use serde_json::Value;

use super::{Import, text_of};
use crate::model::text;

impl Import {
    pub(super) fn cost(&mut self) {
        let Some(bytes) = self.read(Path::new("cost-ledger.jsonl")) else { return };
        let (totals, skipped) = totals(&String::from_utf8_lossy(&bytes));
        if skipped > 0 {
            self.note(format!("{} of cost-ledger.jsonl did not parse", text::count(skipped, "line")));
        }
        for (old, usd) in totals {
            let usd = (usd * 1e6).round() / 1e6;
            match self.registry.agents.iter_mut().find(|agent| self.ids.get(&old) == Some(&agent.id)) {
                Some(agent) => {
                    agent.extra.insert("imported_usd".to_owned(), usd.into());
                    self.report.usd += usd;
                }
                None => self.note(format!("${usd:.2} spent by \"{old}\" was left, since there is no such agent")),
            }
        }
    }
}

/// Dollars by agent, and how many lines were skipped.
fn totals(ledger: &str) -> (BTreeMap<String, f64>, usize) {
    let (mut totals, mut latest, mut skipped) = (BTreeMap::new(), BTreeMap::new(), 0);
    for line in ledger.lines().filter(|line| !line.trim().is_empty()) {
        let Ok(row) = serde_json::from_str::<Value>(line.trim_start_matches('\u{feff}')) else {
            skipped += 1;
            continue;
        };
        let (agent, session, usd) =
            (text_of(&row["agent_id"]), text_of(&row["session_id"]), row["usd"].as_f64().unwrap_or(0.0));
        // A proxy's rows are amounts. The others are running totals, which start again when that app does.
        let before = if session.starts_with("proxy-") { None } else { latest.insert((agent.clone(), session), usd) };
        *totals.entry(agent).or_insert(0.0) += usd - before.filter(|before| usd > before - 1e-9).unwrap_or(0.0);
    }
    (totals, skipped)
}

#[cfg(test)]
mod tests {
    #[test]
    fn running_totals_add_their_peaks_and_proxy_rows_add_up() {
        let rows = [("s", 1.0), ("s", 4.0), ("s", 4.0), ("proxy-x", 1.0), ("s", 0.5), ("proxy-x", 2.0), ("s", 2.0)];
        let ledger: String = rows
            .map(|(session, usd)| format!("{{\"agent_id\":\"a\",\"session_id\":\"{session}\",\"usd\":{usd}}}\n"))
            .concat();
        assert_eq!(super::totals(&(ledger + "{torn")), ([("a".to_owned(), 9.0)].into(), 1));
    }
}
