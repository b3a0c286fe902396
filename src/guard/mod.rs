//! The gate: judges a tool call by what it would do. No I/O and no clock; facts about files are passed in.
//!
//! It guards against mistakes and persuasion. It is no sandbox: what a script or a compiled program does is not seen.

mod effects;
mod paths;
mod pattern;
mod policy;
mod shell;
mod words;
mod wrappers;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use policy::Policy;
use serde::Serialize;

use self::{paths::Access, policy::Kind};
use crate::model::{Role, text, word_enum};

word_enum! {
    /// From the mildest to the strictest.
    #[derive(PartialOrd, Ord)]
    Verdict, "a verdict" {
        Allow = "allow",
        Ask = "ask",
        Deny = "deny",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub rule: Option<String>,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Call<'a> {
    Shell(&'a str),
    Write(&'a str),
    Read(&'a str),
    /// Any other tool, by its name.
    Tool(&'a str),
}

/// Who calls, and where. The folders have their links resolved.
pub struct Situation<'a> {
    /// The agent's working folder.
    pub workplace: &'a Path,
    /// Where its shell is now.
    pub cwd: &'a Path,
    pub role: Option<&'a Role>,
    /// Folders that are the office's, and the paths within them that this agent may write.
    pub office: &'a [PathBuf],
    pub own: &'a [PathBuf],
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Resolves the links in as much of a path as exists.
    pub resolve: &'a dyn Fn(&Path) -> PathBuf,
    pub is_file: &'a dyn Fn(&Path) -> bool,
}

pub fn judge(call: Call, policy: &Policy, situation: &Situation) -> Judgement {
    let mut gate = Gate { policy, situation, worst: None };
    let place = paths::Place { cwd: Some(situation.cwd.to_owned()), is_remote: false };
    match call {
        Call::Shell(script) => shell::Shell::new(&mut gate, place).run(script),
        Call::Write(path) => gate.access(Access::Overwrite, path, &place),
        Call::Read(path) => gate.access(Access::Read, path, &place),
        Call::Tool(name) => policy.rules_for_tool(name).for_each(|rule| gate.flag(rule, name)),
    }
    gate.worst
        .map_or(Judgement { verdict: Verdict::Allow, rule: None, reason: String::new() }, |(_, judgement)| judgement)
}

/// Collects objections, and keeps the one that decides.
struct Gate<'a> {
    policy: &'a Policy,
    situation: &'a Situation<'a>,
    worst: Option<((bool, Verdict), Judgement)>,
}

impl Gate<'_> {
    fn object(&mut self, kind: Kind, subject: &str) {
        self.flag(kind.word(), subject);
    }

    fn flag(&mut self, name: &str, subject: &str) {
        let Some(rule) = self.policy.rule(name).filter(|rule| rule.verdict != Verdict::Allow) else { return };
        let rank = (name != Kind::SingleCommitter.word(), rule.verdict);
        if self.worst.as_ref().is_none_or(|(worst, _)| rank > *worst) {
            let reason = format!("{} ({})", rule.reason, text::line(&subject.replace(words::UNKNOWN, "…"), 120));
            self.worst = Some((rank, Judgement { verdict: rule.verdict, rule: Some(name.to_owned()), reason }));
        }
    }
}
