//! `budget`, `unattended` and `cost`.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;
use serde_json::json;

use super::{
    Place,
    args::{self, Format},
    connection::{self, Connection},
    output::{print_json, print_table, say},
};
use crate::{
    agents::usage::{self, Response},
    guard::Prices,
    hive::{Hive, Stored, now, tape::Tape},
    model::{Amount, Ceiling, Change, Command, Limits, Office, Timestamp, Tokens, word_enum},
};

word_enum! {
    Grouping, "a grouping" {
        Agent = "agent",
        Task = "task",
        Model = "model",
        Day = "day",
    }
}

/// A ceiling as typed: a number, or `none`.
#[derive(Clone, Copy)]
pub struct Bound<T>(Option<T>);

impl<T: std::str::FromStr> std::str::FromStr for Bound<T> {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = || text.trim_start_matches('$').parse().map_err(|_| "give a number, or none");
        // JSON has no such numbers, and would carry them as no ceiling.
        let is_word = text.contains(|c: char| c.is_ascii_alphabetic());
        if text.eq_ignore_ascii_case("none") {
            Ok(Self(None))
        } else if is_word {
            Err("give a number, or none")
        } else {
            number().map(|it| Self(Some(it)))
        }
    }
}

pub fn budget(place: &Place, args: args::Budget) -> Result<()> {
    if args.daily.is_some() || args.tokens.is_some() {
        connection::ensure_hive(place)?;
        let office = connection::office_of(place)?;
        let agent = args.agent.as_deref().map(|name| office.find(name).map(|it| it.agent.id.clone()));
        let (agent, mut limits) = (agent.transpose().map_err(anyhow::Error::msg)?, office.limits);
        let ceiling = agent.map_or(&mut limits.office, |agent| limits.agents.entry(agent).or_default());
        *ceiling = Ceiling {
            usd: args.daily.map_or(ceiling.usd, |it| it.0),
            tokens: args.tokens.map_or(ceiling.tokens, |it| it.0),
        };
        limits.agents.retain(|_, ceiling| *ceiling != Ceiling::default());
        choose(place, limits)?;
    }
    let office = connection::office_of(place)?;
    let ceilings = [(None, &office.limits.office)]
        .into_iter()
        .chain(office.limits.agents.iter().map(|(agent, it)| (Some(agent), it)));
    if args.format.json {
        let entry = |(agent, ceiling): (_, &Ceiling)| json!({"agent": agent, "ceiling": ceiling, "spent": office.spent(agent, now())});
        return print_json(&ceilings.map(entry).collect::<Vec<_>>(), true);
    }
    let row = |(agent, ceiling): (_, &Ceiling)| {
        let (spent, or_none) = (office.spent(agent, now()), |text: Option<String>| text.unwrap_or("none".to_owned()));
        let name = agent.map_or("office", |agent| office.agent_name(agent)).to_owned();
        [
            name,
            spent.to_string(),
            or_none(ceiling.usd.map(|usd| format!("${usd:.2}"))),
            spent.tokens.to_string(),
            or_none(ceiling.tokens.map(|it| it.to_string())),
        ]
    };
    print_table(["LAST 24 HOURS", "SPENT", "CEILING", "TOKENS", "CEILING"], ceilings.map(row))?;
    note_if_notional(&office)
}

fn choose(place: &Place, limits: Limits) -> Result<()> {
    let limits = Limits { confirmed: true, ..limits };
    match Connection::open(place)? {
        Some(mut connection) => connection.call(Command::SetLimits(limits)).map(drop),
        None => Ok(Hive::write_limits(&place.layout, limits)?),
    }
}

pub fn unattended(place: &Place, choice: Option<bool>) -> Result<()> {
    if let Some(unattended) = choice {
        connection::ensure_hive(place)?;
        choose(place, Limits { unattended, ..connection::office_of(place)?.limits })?;
    }
    match connection::office_of(place)?.limits.unattended {
        true => say!("Unattended mode is on: whatever the gate passes runs without a prompt."),
        false => say!("Unattended mode is off: each CLI's own permission prompts apply as well as the gate."),
    }
    Ok(())
}

pub fn cost(place: &Place, by: Option<Grouping>, transcripts: Option<&Path>, format: Format) -> Result<()> {
    let by = by.unwrap_or(if transcripts.is_some() { Grouping::Model } else { Grouping::Agent });
    let (mut rows, zone) = (BTreeMap::<String, (Amount, Tokens)>::new(), TimeZone::system());
    let day = |time: Timestamp| zone.to_datetime(time).date().to_string();
    let mut add = |key, amount, tokens| {
        let row = rows.entry(key).or_default();
        row.0 += amount;
        row.1 = row.1.zip(tokens, u64::saturating_add);
    };
    let office = if transcripts.is_some() { Office::default() } else { connection::office_of(place)? };
    if let Some(dir) = transcripts {
        ensure!(
            matches!(by, Grouping::Model | Grouping::Day),
            "transcripts know no agent or task; group them by model or day"
        );
        let prices = Stored::open(place.layout.prices(), Prices::parse)?;
        for Response { model, time, tokens, is_fast, .. } in responses_in(dir)? {
            let (usd, counted) = (prices.value().cost(&model, tokens, is_fast), tokens.counted());
            let amount =
                Amount { usd: usd.unwrap_or(0.0), tokens: counted, unpriced: if usd.is_some() { 0 } else { counted } };
            add(if by == Grouping::Day { time.map(day).unwrap_or_default() } else { model }, amount, tokens);
        }
    } else {
        for events in Tape::open(&place.layout)?.segments_until(Timestamp::MAX, "spent") {
            for event in events? {
                let Change::Spent { charge } = event.change else { continue };
                let key = match by {
                    Grouping::Agent => charge.agent.to_string(),
                    Grouping::Task => charge.task.map_or("no task".to_owned(), |task| task.to_string()),
                    Grouping::Model => charge.model,
                    Grouping::Day => day(charge.time),
                };
                add(key, charge.amount, charge.tokens);
            }
        }
    }
    rows.retain(|_, (amount, tokens)| amount.usd > 0.0 || *tokens != Tokens::default());
    let total: Amount = rows.values().map(|(amount, _)| *amount).sum();
    if format.json {
        let entry = |(key, (amount, tokens)): (&String, &(Amount, Tokens))| json!({by.word(): key, "usd": amount.known_usd(), "unpriced_tokens": amount.unpriced, "tokens": tokens});
        let rows: Vec<_> = rows.iter().map(entry).collect();
        return print_json(
            &json!({"usd": total.known_usd(), "unpriced_tokens": total.unpriced, "notional": office.is_notional(), "rows": rows}),
            true,
        );
    }
    let row = |(key, (amount, it)): (&String, &(Amount, Tokens))| {
        let [input, output, written, read] =
            [it.input, it.output, it.cache_write_5m + it.cache_write_1h, it.cache_read].map(|it| it.to_string());
        [key.clone(), amount.to_string(), input, output, written, read]
    };
    print_table(
        [&by.word().to_uppercase(), "COST", "INPUT", "OUTPUT", "CACHE WRITE", "CACHE READ"],
        rows.iter().map(row),
    )?;
    say!("\nTotal: {total}");
    note_if_notional(&office)
}

/// Each response once, with its largest counts, however many lines and files hold it.
fn responses_in(dir: &Path) -> Result<Vec<Response>> {
    let mut responses = HashMap::<String, Response>::new();
    for entry in walkdir::WalkDir::new(dir) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "jsonl") {
            for response in usage::read(&usage::Usage::Named(usage::Reader::Claude), &path, &mut 0, u64::MAX)
                .with_context(|| path.display().to_string())?
            {
                let tokens = response.tokens;
                let first = responses.entry(response.id.clone()).or_insert(response);
                first.tokens = first.tokens.zip(tokens, u64::max);
            }
        }
    }
    Ok(responses.into_values().collect())
}

fn note_if_notional(office: &Office) -> Result<()> {
    if office.is_notional() {
        say!("These dollars are notional: a subscription is not billed by the token.");
    }
    Ok(())
}
