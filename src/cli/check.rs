//! `check`: the gate's verdicts on commands, with no office. Nothing is run.

use std::{
    io::{self, BufRead, Read},
    path::Path,
};

use anyhow::Result;
use serde::Deserialize;

use super::{Place, output::print_json};
use crate::{
    guard::{self, Call, Judgement, Policy, Situation, Verdict},
    hive::{Stored, locate},
};

#[derive(Deserialize)]
struct Line {
    #[serde(alias = "Command")]
    command: String,
}

/// Holds the longest command that the gate reads, however it is escaped.
const MAX_LINE: u64 = 2 << 20;

pub fn run(place: &Place, cwd: Option<&Path>) -> Result<()> {
    let cwd = locate::resolve(&std::path::absolute(cwd.unwrap_or(Path::new(".")))?);
    let policy = Stored::open(place.layout.policy(), Policy::parse)?;
    let situation = Situation {
        workplace: &cwd,
        cwd: &cwd,
        role: None,
        checkout: None,
        office: &[place.layout.root().to_owned(), place.layout.local()],
        own: &[],
        standing: &[],
        variable: &|name| std::env::var(name).ok(),
        resolve: &locate::resolve,
        is_file: &Path::is_file,
        is_dir: &Path::is_dir,
    };
    let mut unread = 0;
    let mut input = io::stdin().lock();
    for number in 1.. {
        let mut line = Vec::new();
        if (&mut input).take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        // What is left of it does not parse, and so is reported.
        if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let line = encoding_rs::UTF_8.decode(&line).0;
        if line.trim().is_empty() {
            continue;
        }
        // A bad line still gets its verdict, so that answers stay in step with questions.
        let judgement = serde_json::from_str(&line).map_or_else(
            |error| {
                unread += 1;
                let reason = format!("line {number} is not {{\"command\": \"…\"}}: {error}");
                Judgement::new(Verdict::Ask, Some("unreadable"), reason)
            },
            |Line { command }| guard::judge(Call::Shell(&command), policy.value(), &situation),
        );
        print_json(&judgement, false)?;
    }
    anyhow::ensure!(unread == 0, "{} could not be read", crate::model::text::count(unread, "line"));
    Ok(())
}
