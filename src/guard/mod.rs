//! Decisions: the gate, which judges a tool call by what it would do, the breaker and the budget. No I/O and no clock;
//! time and facts about files are passed in.
//!
//! The gate guards against mistakes and persuasion. It is no sandbox: what a script or a compiled program does is not seen.

pub mod breaker;
pub mod budget;
mod effects;
mod paths;
mod pattern;
mod policy;
mod prices;
mod shell;
mod words;
mod wrappers;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use policy::{CredentialNames, Policy};
pub use prices::Prices;
use serde::Serialize;

use self::{paths::Access, policy::Kind};
use crate::model::{Role, Scope, Standing, text, word_enum};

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
    /// What allowing the call for good would allow. It is empty where that cannot be put in words.
    #[serde(skip)]
    pub always: Vec<Scope>,
    /// The human has allowed every command in it for good, so the CLI need not ask either.
    #[serde(skip)]
    pub is_covered: bool,
    /// The files in the working folder that it changes, other than build output.
    #[serde(skip)]
    pub writes: Vec<PathBuf>,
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
    /// The user's checkout, if this agent may only read it.
    pub checkout: Option<&'a Path>,
    /// Folders that are the office's, and the paths within them that this agent may write.
    pub office: &'a [PathBuf],
    pub own: &'a [PathBuf],
    pub standing: &'a [Standing],
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Resolves the links in as much of a path as exists.
    pub resolve: &'a dyn Fn(&Path) -> PathBuf,
    pub is_file: &'a dyn Fn(&Path) -> bool,
    pub is_dir: &'a dyn Fn(&Path) -> bool,
}

impl Judgement {
    pub fn new(verdict: Verdict, rule: Option<&str>, reason: String) -> Self {
        Self {
            verdict,
            rule: rule.map(str::to_owned),
            reason,
            always: Vec::new(),
            is_covered: false,
            writes: Vec::new(),
        }
    }
}

pub fn judge(call: Call, policy: &Policy, situation: &Situation) -> Judgement {
    let mut gate = Gate {
        policy,
        situation,
        worst: None,
        doing: None,
        objections: Vec::new(),
        commands: Vec::new(),
        writes: Vec::new(),
        is_excused: false,
    };
    let place = paths::Place { cwd: Some(situation.cwd.to_owned()), is_remote: false };
    match call {
        Call::Shell(script) => shell::run(&mut gate, &place, script),
        Call::Write(path) | Call::Read(path) => {
            let (tool, access) =
                if call == Call::Write(path) { ("Write", Access::Overwrite) } else { ("Read", Access::Read) };
            gate.begin(vec![tool.to_owned()], gate.locate(path, &place, true));
            gate.access(access, path, &place);
            gate.end();
        }
        Call::Tool(name) => {
            gate.begin(vec![name.to_owned()], Some(situation.workplace.to_owned()));
            policy.rules_for_tool(name).for_each(|rule| gate.flag(rule, name, None));
            gate.end();
        }
    }
    let is_covered = gate.worst.is_none() && gate.is_excused && gate.commands.is_empty();
    let scopes = if gate.worst.is_some() { gate.objections } else { gate.commands };
    let mut always =
        scopes.into_iter().collect::<Option<Vec<_>>>().filter(|scopes| scopes.len() <= 8).unwrap_or_default();
    always.dedup();
    let judgement = gate.worst.map_or(Judgement::new(Verdict::Allow, None, String::new()), |(_, judgement)| judgement);
    Judgement { always, is_covered, writes: gate.writes, ..judgement }
}

/// Collects objections, and keeps the one that decides.
struct Gate<'a> {
    policy: &'a Policy,
    situation: &'a Situation<'a>,
    worst: Option<((bool, Verdict), Judgement)>,
    doing: Option<Doing>,
    /// Those that the human has not allowed for good. Nothing stands for one that cannot be.
    objections: Vec<Option<Scope>>,
    commands: Vec<Option<Scope>>,
    writes: Vec<PathBuf>,
    /// Something in the call has been allowed for good.
    is_excused: bool,
}

/// The command that is being judged.
struct Doing {
    words: Vec<String>,
    folder: Option<PathBuf>,
    is_excused: bool,
}

impl Gate<'_> {
    fn begin(&mut self, words: Vec<String>, folder: Option<PathBuf>) {
        self.doing = Some(Doing { words, folder, is_excused: false });
    }

    fn end(&mut self) {
        let scope = self.scope(None, None);
        if self.doing.as_ref().is_some_and(|doing| doing.is_excused) || self.is_standing(scope.as_ref()) {
            self.is_excused = true;
        } else {
            self.commands.push(scope);
        }
        self.doing = None;
    }

    /// The call does something that no scope describes, so the CLI must still get its say.
    fn note_unscoped(&mut self) {
        self.commands.push(None);
    }

    /// For a file, the program and that file. Otherwise the command's first words and its folder.
    fn scope(&self, rule: Option<&str>, file: Option<PathBuf>) -> Option<Scope> {
        let Doing { words, folder, .. } = self.doing.as_ref()?;
        let length = if file.is_some() {
            1
        } else if rule.is_some() {
            4
        } else {
            2
        };
        let scope = Scope {
            prefix: words.iter().take(length).cloned().collect(),
            path: file.or(folder.clone())?,
            rule: rule.map(str::to_owned),
        };
        let is_plain = |text: &str| !text.contains([words::UNKNOWN, '\n']) && text.len() < 1000;
        (scope.prefix.iter().all(|word| is_plain(word)) && scope.path.to_str().is_some_and(is_plain)).then_some(scope)
    }

    fn is_standing(&self, wanted: Option<&Scope>) -> bool {
        let (Some(wanted), Some(doing)) = (wanted, &self.doing) else { return false };
        let covers = |scope: &Scope| {
            scope.rule == wanted.rule && doing.words.starts_with(&scope.prefix) && wanted.path.starts_with(&scope.path)
        };
        self.situation.standing.iter().any(|standing| covers(&standing.scope))
    }

    fn object(&mut self, kind: Kind, subject: &str) {
        self.flag(kind.word(), subject, None);
    }

    fn flag(&mut self, name: &str, subject: &str, file: Option<PathBuf>) {
        let Some(rule) = self.policy.rule(name).filter(|rule| rule.verdict != Verdict::Allow) else { return };
        if rule.verdict == Verdict::Ask {
            let scope = self.scope(Some(name), file);
            if self.is_standing(scope.as_ref()) {
                return self.doing.iter_mut().for_each(|doing| doing.is_excused = true);
            }
            self.objections.push(scope);
        } else if name == Kind::SingleCommitter.word() && self.doing.as_ref().is_some_and(|doing| doing.is_excused) {
            // Another rule held this very command, and the human has allowed it.
            return;
        }
        let rank = (name != Kind::SingleCommitter.word(), rule.verdict);
        if self.worst.as_ref().is_none_or(|(worst, _)| rank > *worst) {
            let reason = format!("{} ({})", rule.reason, text::line(&subject.replace(words::UNKNOWN, "…"), 120));
            self.worst = Some((rank, Judgement::new(rule.verdict, Some(name), reason)));
        }
    }
}
