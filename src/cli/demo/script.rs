//! What the scripted agents do: a manager plans a set of unit converters, and the others build, check and document it.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use serde_json::json;

use super::actor::{Actor, Mail};
use crate::model::text;

/// A converter's name and its factor.
const UNITS: &[(&str, u32)] = &[
    ("feet-to-inches", 12),
    ("days-to-hours", 24),
    ("stones-to-pounds", 14),
    ("gallons-to-pints", 8),
    ("miles-to-yards", 1760),
    ("weeks-to-days", 7),
    ("fathoms-to-feet", 6),
    ("reams-to-sheets", 500),
    ("pounds-to-ounces", 16),
    ("hours-to-minutes", 60),
    ("furlongs-to-chains", 10),
    ("bytes-to-bits", 8),
];

#[derive(Default)]
pub struct Script {
    /// The manager's: the human's requests, and how many tasks are still out.
    jobs: Vec<String>,
    tasks_out: usize,
    planned: usize,
    /// A builder's: briefs that wait for the researcher's answer, with their converters.
    asked: Vec<(String, String)>,
}

impl Script {
    /// Acts on a message, and returns what the agent then says.
    pub fn handle(&mut self, actor: &mut Actor, mail: &Mail) -> Result<String> {
        let subject = mail.text.lines().next().unwrap_or_default();
        let task = subject.strip_prefix("Task ").and_then(|rest| rest.split_once(": ")).map(|(_, title)| title);
        match (mail.act.as_str(), task.map(|title| title.split_once(' ').unwrap_or((title, "")))) {
            ("request", Some(("Build", unit))) if factor(unit).is_some() => self.ask_or_build(actor, mail, unit),
            ("request", Some(("Review", _))) => {
                let checked = actor.shell("for f in units/*.sh; do sh -n \"$f\" || exit 1; done; ls units | wc -l")?;
                finish(actor, &mail.id, &format!("All {checked} converters parse"))
            }
            ("request", Some(("Document", _))) => {
                actor.read("README.md")?;
                let mut names: Vec<_> =
                    fs::read_dir("units")?.flatten().map(|it| format!("- `{}`\n", it.path().display())).collect();
                names.sort();
                actor.write(Path::new("UNITS.md"), &format!("# Converters\n\n{}", names.concat()))?;
                finish(actor, &mail.id, "UNITS.md lists every converter")
            }
            ("request", Some(_)) => {
                actor.send(
                    &json!({"act": "refuse", "in_reply_to": mail.id, "subject": "My script has no part for that task"}),
                )?;
                Ok("Handed back.".to_owned())
            }
            ("request", None) if staff(actor, "manager")?.contains(&actor.id) => self.plan(actor, mail),
            ("query", _) if let Some(factor) = subject.split(' ').find_map(factor) => {
                actor.read("README.md")?;
                actor.send(
                    &json!({"act": "inform", "in_reply_to": mail.id, "subject": format!("The factor is {factor}")}),
                )?;
                Ok("Answered.".to_owned())
            }
            ("inform", _) if subject.starts_with("The factor") && !self.asked.is_empty() => {
                let (brief, unit) = self.asked.remove(0);
                build(actor, &brief, &unit)
            }
            ("done", _) if self.tasks_out > 0 => {
                self.tasks_out -= 1;
                self.report_if_finished(actor)
            }
            _ => Ok("I only follow a script, and it has no part for that.".to_owned()),
        }
    }

    fn plan(&mut self, actor: &mut Actor, job: &Mail) -> Result<String> {
        let mut add = |actor: &mut Actor, title: &str, assignee: &str, after: &[String]| {
            let line = actor.call("add_task", &json!({"title": title, "assignee": assignee, "depends_on": after}))?;
            self.tasks_out += 1;
            anyhow::Ok(line.split(' ').next().unwrap_or_default().to_owned())
        };
        let (mut builds, mut board) = (Vec::new(), format!("# Board\n\nGoal: {}\n\n", text::line(&job.text, 200)));
        for builder in staff(actor, "builder")? {
            let (name, _) = UNITS[self.planned % UNITS.len()];
            let round = self.planned / UNITS.len();
            let unit = if round == 0 { name.to_owned() } else { format!("{name}-{round}") };
            self.planned += 1;
            builds.push(add(actor, &format!("Build {unit}"), &builder, &[])?);
            board += &format!("- {builder} builds {unit}.\n");
        }
        for (role, title) in [("reviewer", "Review the new converters"), ("writer", "Document the new converters")] {
            if let Some(agent) = staff(actor, role)?.first() {
                add(actor, title, agent, &builds)?;
                board += &format!("- Then {agent}: {title}.\n");
            }
        }
        actor.write(&actor.hive.join("board.md"), &board)?;
        self.jobs.push(job.id.clone());
        self.report_if_finished(actor)
    }

    fn report_if_finished(&mut self, actor: &mut Actor) -> Result<String> {
        if self.tasks_out > 0 {
            return Ok(format!("Waiting for {}.", text::count(self.tasks_out, "task")));
        }
        for job in std::mem::take(&mut self.jobs) {
            let body = format!("units/ now holds {}.", text::count(fs::read_dir("units")?.count(), "converter"));
            actor.send(
                &json!({"act": "done", "in_reply_to": job, "subject": "The converters are finished", "body": body}),
            )?;
        }
        Ok("The job is finished.".to_owned())
    }

    /// Every other converter is worth a question, unless so many would queue that the job drags.
    fn ask_or_build(&mut self, actor: &mut Actor, brief: &Mail, unit: &str) -> Result<String> {
        let is_doubtful = UNITS.iter().step_by(2).any(|(name, _)| *name == unit);
        let Some(researcher) = staff(actor, "researcher")?.pop().filter(|_| is_doubtful) else {
            return build(actor, &brief.id, unit);
        };
        actor.send(&json!({"to": researcher, "act": "query", "subject": format!("Which factor does {unit} need?")}))?;
        self.asked.push((brief.id.clone(), unit.to_owned()));
        Ok(format!("Waiting for {researcher}."))
    }
}

fn factor(unit: &str) -> Option<u32> {
    let name = unit.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    UNITS.iter().find(|(known, _)| *known == name).map(|(_, factor)| *factor)
}

fn build(actor: &mut Actor, brief: &str, unit: &str) -> Result<String> {
    let (path, factor) = (format!("units/{unit}.sh"), factor(unit).context("no such unit")?);
    actor.write(Path::new(&path), &format!("#!/bin/sh\necho $(($1 * {factor}))\n"))?;
    let output = actor.shell(&format!("sh {path} 2"))?;
    finish(actor, brief, &format!("{path} turns 2 into {output}"))
}

fn finish(actor: &mut Actor, brief: &str, result: &str) -> Result<String> {
    let memory = actor.hive.join(format!("agents/{}/memory.md", actor.id));
    fs::write(&memory, format!("{}- {result}.\n", fs::read_to_string(&memory)?))?;
    actor.send(&json!({"act": "done", "in_reply_to": brief, "subject": result}))?;
    Ok(format!("{result}."))
}

/// The ids of those who have a role.
fn staff(actor: &Actor, role: &str) -> Result<Vec<String>> {
    let registry: serde_json::Value = serde_json::from_slice(&fs::read(actor.hive.join("registry.json"))?)?;
    let agents = registry["agents"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|it| it["role"] == role && it["dismissed_at"].is_null());
    Ok(agents.filter_map(|agent| agent["id"].as_str()).map(str::to_owned).collect())
}
