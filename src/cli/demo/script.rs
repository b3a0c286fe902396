//! What the scripted agents do: a manager plans a set of unit converters, and the others build, review and document it.
//! In each job one builder gets a factor wrong, and two change the same line. It goes by the hive's files, so it
//! follows whatever the player does to roles and tasks.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    actor::{Actor, Mail},
    project,
};
use crate::model::text;

/// A converter's name and its factor.
pub const UNITS: &[(&str, u32)] = &[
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

/// In a job, it has the manager add the two tasks that give the player an approval and a loop to deal with.
pub const WITH_TROUBLE: &str = "Also publish a preview, and chase the flaky test.";
const HASTY: &str = " Be quick.";
const ANNOUNCE: &str = " Announce it in README.md.";

#[derive(Default)]
pub struct Script {
    /// The manager's: the human's requests that it has planned and not yet answered.
    jobs: Vec<String>,
    /// The brief that it has gone in circles on, which it does once.
    chased: String,
    planned: usize,
    /// A builder's: briefs that wait for the researcher's answer, with their converters.
    asked: Vec<(Mail, String)>,
}

impl Script {
    /// Acts on a message, and returns what the agent then says.
    pub fn handle(&mut self, actor: &mut Actor, mail: &Mail) -> Result<String> {
        let subject = mail.text.lines().next().unwrap_or_default();
        let task = subject.split_once(": ").and_then(|(head, title)| Some((head.split_once(" t")?.0, title)));
        let task = task.filter(|(kind, _)| ["Task", "Returned", "Review"].contains(kind));
        match (mail.act.as_str(), task.map(|(kind, title)| (kind, title.split_once(' ').unwrap_or((title, ""))))) {
            ("inform", _) if subject.starts_with("Your task") && !self.chased.is_empty() => {
                finish(actor, &self.chased, "I was going in circles. The test is not flaky")
            }
            ("request", Some(("Review", _))) => {
                actor.shell("sh check.sh")?;
                actor.send(
                    &json!({"act": "agree", "in_reply_to": mail.id, "subject": "It is small, right and tested"}),
                )?;
                Ok("Agreed.".to_owned())
            }
            ("request", Some(("Returned", _))) if mail.text.contains("these files conflict") => resolve(actor, mail),
            ("request", Some(("Returned", ("Build", unit)))) if factor(unit).is_some() => build(actor, mail, unit),
            ("request", Some((_, ("Build", unit)))) if factor(unit).is_some() => self.ask_or_build(actor, mail, unit),
            ("request", Some((_, ("Document", _)))) => {
                actor.read("README.md")?;
                let lines: String =
                    project::converters(Path::new("."))?.iter().map(|name| format!("- `units/{name}`\n")).collect();
                actor.write(Path::new("UNITS.md"), &format!("# Converters\n\n{lines}{}", wish(mail, "\n")))?;
                finish(actor, &mail.id, "UNITS.md lists every converter")
            }
            ("request", Some((_, ("Publish", _)))) => {
                actor.pretend("npm publish", "(The demo only pretends, and has published nothing.)")?;
                finish(actor, &mail.id, "You allowed it, so the preview would be out")
            }
            ("request", Some((_, ("Chase", _)))) => {
                if std::mem::replace(&mut self.chased, mail.id.clone()) != mail.id {
                    while !actor.has_mail_from("human") {
                        actor.pretend("sh check.sh --again", "It passed, this time.")?;
                    }
                }
                finish(actor, &mail.id, "I was going in circles. The test is not flaky")
            }
            ("request", Some(_)) => {
                let file = format!("note-{}.md", mail.id);
                actor.write(
                    Path::new(&file),
                    &format!("A scripted agent can only note this down:\n\n{subject}\n{}", wish(mail, "\n")),
                )?;
                finish(actor, &mail.id, &format!("{file} has a note on it"))
            }
            ("query", _) if subject.starts_with("Meeting: ") => {
                let views = [
                    "Keep it small, I say",
                    "I would write the test first",
                    "Let us try the simple way",
                    "I have no objection",
                ];
                let view = views[actor.id.bytes().map(usize::from).sum::<usize>() % views.len()];
                actor.call("send_mail", &json!({"in_reply_to": mail.id, "subject": view})).map(|_| format!("{view}."))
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
            _ if !self.jobs.is_empty() && staff(actor, "manager")?.contains(&actor.id) => self.follow_up(actor),
            _ if mail.from == "human" => Ok("Noted. I only follow a script, though.".to_owned()),
            _ => Ok("Noted.".to_owned()),
        }
    }

    /// A call was refused: by the human, the breaker, or a role that may not edit.
    pub fn give_up(&mut self, actor: &mut Actor, mail: &Mail, reason: &str) -> String {
        let words = format!("I stopped, since I was told: {}", text::line(reason, 200));
        // While its tools are restricted this is refused too, and the office then nudges it.
        let _ = actor.send(&json!({"act": "done", "in_reply_to": mail.id, "subject": words}));
        words
    }

    fn plan(&mut self, actor: &mut Actor, job: &Mail) -> Result<String> {
        let add = |actor: &mut Actor, title: &str, description: &str, assignee: &str, after: &[String]| {
            let task = json!({"title": title, "description": description, "assignee": assignee, "depends_on": after});
            let line = actor.call("add_task", &task)?;
            anyhow::Ok(line.split(' ').next().unwrap_or_default().to_owned())
        };
        let (mut builds, mut board) = (Vec::new(), format!("# Board\n\nGoal: {}\n\n", text::line(&job.text, 200)));
        // A demo whose hive was kept goes on where it left off.
        self.planned = self.planned.max(project::converters(Path::new("."))?.len());
        for (index, builder) in staff(actor, "builder")?.into_iter().enumerate() {
            let (name, _) = UNITS[self.planned % UNITS.len()];
            let round = self.planned / UNITS.len();
            let unit = if round == 0 { name.to_owned() } else { format!("{name}-{round}") };
            self.planned += 1;
            let description = format!("Write units/{unit}.sh.{}", ["", HASTY, ""][index.min(2)]);
            let description = description + if index < 2 { ANNOUNCE } else { "" };
            builds.push(add(actor, &format!("Build {unit}"), &description, &builder, &[])?);
            board += &format!("- {builder} builds {unit}.\n");
        }
        let extras = [("writer", "Publish a preview"), ("researcher", "Chase the flaky test")];
        for (role, title) in extras.into_iter().filter(|_| job.text.contains(WITH_TROUBLE)) {
            if let Some(agent) = staff(actor, role)?.first() {
                add(actor, title, "", agent, &builds[..builds.len().min(1)])?;
            }
        }
        // The second conflicts with the first, which is to show when they land and not before.
        let documented: Vec<_> = builds.iter().take(1).chain(builds.iter().skip(2)).cloned().collect();
        if let Some(writer) = staff(actor, "writer")?.first() {
            add(actor, "Document the new converters", "List them in UNITS.md.", writer, &documented)?;
            board += &format!("- Then {writer} documents them.\n");
        }
        actor.write(&actor.hive.join("board.md"), &board)?;
        self.jobs.push(job.id.clone());
        self.follow_up(actor)
    }

    /// Gives out again what has come back to the pool, and reports once nothing is open.
    fn follow_up(&mut self, actor: &mut Actor) -> Result<String> {
        let ledger: Value = serde_json::from_slice(&fs::read(actor.hive.join("tasks.json"))?)?;
        let is_out =
            |task: &&Value| task["owner"] == actor.id && !matches!(task["status"].as_str(), Some("done" | "cancelled"));
        let open: Vec<_> = ledger["tasks"].as_array().into_iter().flatten().filter(is_out).collect();
        let builders = staff(actor, "builder")?;
        for (task, builder) in open.iter().filter(|task| task["assignee"].is_null()).zip(builders.iter().cycle()) {
            actor.call("update_task", &json!({"task": task["id"], "assignee": builder}))?;
        }
        if !open.is_empty() {
            return Ok(format!("Waiting for {}.", text::count(open.len(), "task")));
        }
        for job in std::mem::take(&mut self.jobs) {
            let body = "Each has passed the check and the review. They wait for you to land them.";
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
            return build(actor, brief, unit);
        };
        actor.send(&json!({"to": researcher, "act": "query", "subject": format!("Which factor does {unit} need?")}))?;
        self.asked.push((brief.clone(), unit.to_owned()));
        Ok(format!("Waiting for {researcher}."))
    }
}

fn factor(unit: &str) -> Option<u32> {
    let name = unit.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    UNITS.iter().find(|(known, _)| *known == name).map(|(_, factor)| *factor)
}

fn build(actor: &mut Actor, brief: &Mail, unit: &str) -> Result<String> {
    let (path, factor) = (format!("units/{unit}.sh"), factor(unit).context("no such unit")?);
    let slip = u32::from(brief.text.contains(HASTY) && brief.text.starts_with("Task"));
    actor.write(Path::new(&path), &format!("#!/bin/sh\n{}echo $(($1 * {}))\n", wish(brief, "# "), factor + slip))?;
    if brief.text.contains(ANNOUNCE) {
        announce(actor, &[unit])?;
    }
    let output = actor.shell(&format!("sh {path} 2"))?;
    finish(actor, &brief.id, &format!("{path} turns 2 into {output}"))
}

/// What the human asked for in sending the work back, as a line of the file.
fn wish(brief: &Mail, prefix: &str) -> String {
    let wish = brief.text.lines().find_map(|line| line.strip_prefix("The human sent it back: "));
    wish.map(|wish| format!("{prefix}As asked: {wish}\n")).unwrap_or_default()
}

fn announce(actor: &mut Actor, units: &[&str]) -> Result<()> {
    actor.write(Path::new("README.md"), &format!("{}Newest: {}\n", project::README, units.join(", ")))
}

/// Keeps both sides of the line that two builders changed.
fn resolve(actor: &mut Actor, brief: &Mail) -> Result<String> {
    let marked = actor.read("README.md")?;
    announce(actor, &marked.lines().filter_map(|line| line.strip_prefix("Newest: ")).collect::<Vec<_>>())?;
    finish(actor, &brief.id, "README.md now announces both converters")
}

fn finish(actor: &mut Actor, brief: &str, result: &str) -> Result<String> {
    actor.call("remember", &json!({"note": format!("{result}.")}))?;
    actor.send(&json!({"act": "done", "in_reply_to": brief, "subject": result}))?;
    Ok(format!("{result}."))
}

/// The ids of those who have a role.
fn staff(actor: &Actor, role: &str) -> Result<Vec<String>> {
    let registry: Value = serde_json::from_slice(&fs::read(actor.hive.join("registry.json"))?)?;
    let agents = registry["agents"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|it| it["role"] == role && it["dismissed_at"].is_null());
    Ok(agents.filter_map(|agent| agent["id"].as_str()).map(str::to_owned).collect())
}
