//! `policy.toml`: the gate's rules as data. The template in `hive/` explains the format.

use std::collections::BTreeMap;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::{
    Verdict,
    pattern::{Pattern, glob},
};
use crate::model::{Role, word_enum};

word_enum! {
    /// The rules that the gate's own code applies, and that every policy must therefore have.
    Kind, "a rule" {
        RecursiveDelete = "recursive-delete",
        OutsideWrite = "outside-write",
        GitDiscard = "git-discard",
        Credentials = "credentials",
        Unreadable = "unreadable",
        HiveFiles = "hive-files",
        ReadOnlyRole = "read-only-role",
        UsersCheckout = "users-checkout",
        SingleCommitter = "single-committer",
    }
}

const USERS_CHECKOUT: &str = "that is the human's checkout, which changes only when work lands; a worker edits its own \
                              worktree, and the manager gives out a task";

/// The paths whose content is a credential.
#[derive(Debug, Clone)]
pub struct CredentialNames {
    patterns: Vec<String>,
    exceptions: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub(super) read_only_roles: Vec<Role>,
    disposable: Vec<String>,
    credentials: Vec<String>,
    not_credentials: Vec<String>,
    rules: BTreeMap<String, Rule>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub verdict: Verdict,
    pub reason: String,
    #[serde(default)]
    commands: Vec<Pattern>,
    #[serde(default)]
    tools: Vec<String>,
    text: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Text(Regex);

impl TryFrom<String> for Text {
    type Error = regex::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        // Unicode classes would cost milliseconds and megabytes to compile, and commands are spelt in ASCII.
        RegexBuilder::new(&pattern).unicode(false).build().map(Self)
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::parse(include_str!("../../hive/policy.toml")).expect("the template is tested")
    }
}

impl Policy {
    /// A missing rule is an error and not a permission, so that a file saved half way loosens nothing.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut policy: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        // This rule only ever refuses, so a policy that lacks it can have it without loosening anything.
        let (name, reason) = (Kind::UsersCheckout.to_string(), USERS_CHECKOUT.to_owned());
        let refusal = Rule { verdict: Verdict::Deny, reason, commands: Vec::new(), tools: Vec::new(), text: None };
        policy.rules.entry(name).or_insert(refusal);
        match Kind::ALL.iter().find(|kind| policy.rule(kind.word()).is_none()) {
            Some(kind) => {
                Err(format!("[rules.{kind}] is missing; to switch a rule off, give it the verdict \"allow\""))
            }
            None => Ok(policy),
        }
    }

    /// Whether the rule goes by a command's input, which no prefix describes.
    pub(super) fn reads_text(&self, name: &str) -> bool {
        self.rule(name).is_some_and(|rule| rule.text.is_some())
    }

    pub(super) fn rule(&self, name: &str) -> Option<&Rule> {
        self.rules.get(name)
    }

    pub(super) fn rules_for_command<'a>(
        &'a self,
        program: &'a str,
        args: &'a [String],
        input: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        let has_text = move |Text(text): &Text| {
            args.iter().map(String::as_str).chain([input]).any(|it| text.is_match(it.as_bytes()))
        };
        let applies = move |rule: &Rule| {
            rule.commands.iter().any(|it| it.matches(program, args)) && rule.text.as_ref().is_none_or(has_text)
        };
        self.rules.iter().filter(move |(_, rule)| applies(rule)).map(|(name, _)| name.as_str())
    }

    pub(super) fn rules_for_tool<'a>(&'a self, tool: &'a str) -> impl Iterator<Item = &'a str> {
        self.rules.iter().filter(|(_, rule)| rule.tools.iter().any(|it| glob(it, tool))).map(|(name, _)| name.as_str())
    }

    pub(super) fn is_disposable(&self, name: &str) -> bool {
        self.disposable.iter().any(|pattern| pattern == name || glob(pattern, name))
    }

    pub fn credential_names(&self) -> CredentialNames {
        CredentialNames { patterns: self.credentials.clone(), exceptions: self.not_credentials.clone() }
    }

    pub(super) fn is_credential(&self, path: &str, home: &str) -> bool {
        ends_with_any(&self.credentials, path, home, true) && !ends_with_any(&self.not_credentials, path, home, false)
    }
}

impl CredentialNames {
    /// `path` is relative to a repository, and is no glob.
    pub fn matches(&self, path: &str) -> bool {
        ends_with_any(&self.patterns, path, "~", false) && !self.excuses(path)
    }

    pub fn excuses(&self, path: &str) -> bool {
        ends_with_any(&self.exceptions, path, "~", false)
    }
}

/// The path may itself be a glob, as in `cat .env*` or `cat ~/.aws/*`.
fn ends_with_any(patterns: &[String], path: &str, home: &str, may_be_glob: bool) -> bool {
    patterns.iter().any(|pattern| {
        let (pattern, mut parts) = (pattern.replacen('~', home, 1), path.rsplit('/'));
        let is_telling = |part: &str| may_be_glob && part.ends_with('*') && (part.len() > 2 || pattern.contains('/'));
        let fits = |(index, wanted)| {
            parts
                .next()
                .is_some_and(|part| glob(wanted, part) || (index == 0 && is_telling(part) && glob(part, wanted)))
        };
        pattern.rsplit('/').enumerate().all(fits)
    })
}
