//! Whether there is room to spend.

use crate::model::{AgentId, Amount, Ceiling, Limits, Office, Timestamp};

pub const WARN_AT: f64 = 0.8;
/// An approved raise sets a ceiling to this many times what was spent.
const RAISE: f64 = 1.5;

/// The fullest of the ceilings on the office, or on one agent.
pub struct Fill {
    /// 1 at the ceiling.
    pub share: f64,
    /// `$41.00 of $50.00`.
    pub words: String,
}

pub fn fill(office: &Office, agent: Option<&AgentId>, now: Timestamp) -> Option<Fill> {
    let (spent, limits) = (office.spent(agent, now), &office.limits);
    let ceiling = agent.map_or(Some(&limits.office), |agent| limits.agents.get(agent))?;
    let share = |spent: f64, limit: f64| if limit > 0.0 { spent / limit } else { f64::INFINITY };
    let tokens = |spent: u64, limit: u64, what| Fill {
        share: share(spent as f64, limit as f64),
        words: format!("{spent} of {limit} {what}"),
    };
    let fills = [
        ceiling
            .usd
            .map(|limit| Fill { share: share(spent.usd, limit), words: format!("${:.2} of ${limit:.2}", spent.usd) }),
        ceiling.tokens.map(|limit| tokens(spent.tokens, limit, "tokens")),
        (agent.is_none() && spent.unpriced > 0)
            .then(|| tokens(spent.unpriced, limits.unpriced_tokens, "tokens of unknown price")),
    ];
    fills.into_iter().flatten().max_by(|a, b| a.share.total_cmp(&b.share))
}

pub fn is_spent(office: &Office, agent: &AgentId, now: Timestamp) -> bool {
    [None, Some(agent)].into_iter().filter_map(|whose| fill(office, whose, now)).any(|fill| fill.share >= 1.0)
}

/// The limits with each ceiling that was reached raised.
pub fn raised(office: &Office, agent: Option<&AgentId>, now: Timestamp) -> Limits {
    let (Amount { usd, tokens, unpriced }, mut limits) = (office.spent(agent, now), office.limits.clone());
    let more = |limit: u64, spent: u64| if spent < limit { limit } else { (spent as f64 * RAISE) as u64 + 1000 };
    let ceiling = agent.map_or(&mut limits.office, |agent| limits.agents.entry(agent.clone()).or_default());
    *ceiling = Ceiling {
        usd: ceiling.usd.map(|limit| if usd < limit { limit } else { (usd * RAISE * 100.0).ceil().max(1.0) / 100.0 }),
        tokens: ceiling.tokens.map(|limit| more(limit, tokens)),
    };
    if agent.is_none() {
        limits.unpriced_tokens = more(limits.unpriced_tokens, unpriced);
    }
    limits
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;
    use crate::model::{Change, Charge, Event, Source, Tokens};

    #[test]
    fn spend_counts_for_a_day_and_outlasts_its_agent() {
        let (mut office, ada, bo) = (Office::default(), "ada".parse().unwrap(), "bo".parse().unwrap());
        let hour = |hours| Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hours);
        for (at, usd, unpriced) in [(hour(0), 30.0, 0), (hour(12), 25.0, 0), (hour(60), 0.0, 5_000_000)] {
            let (amount, source) = (Amount { usd, tokens: unpriced, unpriced }, Source::Cli { total: usd, rise: usd });
            let (agent, model, session) = (AgentId::clone(&ada), String::new(), String::new());
            let charge = Charge {
                agent,
                task: None,
                model,
                session,
                time: at,
                amount,
                tokens: Tokens::default(),
                source,
                since: None,
            };
            office.apply(&Event { at, change: Change::Spent { charge } });
            office.apply(&Event { at, change: Change::Dismissed { agent: ada.clone() } });
            assert_eq!(
                [is_spent(&office, &bo, at), is_spent(&office, &bo, at + SignedDuration::from_hours(25))],
                [at > hour(0), false]
            );
        }
        assert_eq!(raised(&office, None, hour(60)).unpriced_tokens, 7_501_000);
    }
}
