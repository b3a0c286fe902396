//! A task's work: its branch, and how far that has come on its way into the project.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{AgentId, MessageId, TaskId, text, word_enum};

/// Part of a task in `tasks.json`. All that the office does with a branch follows from it, so a restart goes on from here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub stage: Stage,
    /// Relative to the project, if inside it.
    pub repository: PathBuf,
    pub branch: Branch,
    /// Whose worktree has it, or had it last.
    pub author: AgentId,
    #[serde(flatten)]
    pub commits: Commits,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Commits {
    /// The branch that the user's checkout had when the work began.
    pub onto: Option<Branch>,
    /// The tasks whose commits the branch holds, and which must therefore land first.
    pub builds_on: Vec<TaskId>,
    /// The task's own changes are those from `base` to `head`. There is no base until the branch exists.
    pub base: Option<CommitId>,
    /// What was checked. This lands, and not whatever the branch has by then.
    pub head: Option<CommitId>,
    /// Commits that are still to be merged into the branch.
    pub wants: Vec<CommitId>,
    /// The branch holds commits that are not to land, so its changes land as one new commit.
    pub is_replayed: bool,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub size: DiffSize,
    pub check: Option<Check>,
    pub reviewer: Option<AgentId>,
    /// What the reviewer said, if it agreed.
    pub agreed: Option<String>,
    /// Each changed file that no commit holds, with the reason.
    pub left_out: Vec<String>,
    pub conflict: Option<Conflict>,
    /// Why it came back, is stuck, or did not land.
    pub note: Option<String>,
    /// How often the office has returned it since the human last did.
    pub returns: u32,
    /// How often it has been handed in, which tells a job of an earlier round from the present one.
    pub rounds: u32,
    /// The human has said to land it.
    pub is_approved: bool,
    /// The office made the task, for changes that an agent made without one.
    pub is_loose: bool,
    /// The mail that told the task's owner that it is done.
    pub report: Option<MessageId>,
}

impl Findings {
    /// The reason for leaving out a whole new file that is a credential, and so was never part of the work.
    pub const NAMED_AS_CREDENTIAL: &str = "it is named like a credential";

    pub fn is_partial(&self) -> bool {
        self.left_out.iter().any(|file| !file.ends_with(Self::NAMED_AS_CREDENTIAL))
    }
}

word_enum! {
    Stage, "a stage" {
        /// For its assignee's worktree to be free.
        Waiting = "waiting",
        /// Its author has it.
        Open = "open",
        Committing = "committing",
        Checking = "checking",
        /// It waits for a reviewer to be free.
        Checked = "checked",
        Reviewing = "reviewing",
        /// It waits for the human.
        Ready = "ready",
        /// It is in the queue to land.
        Landing = "landing",
        Landed = "landed",
        /// It changed nothing, so there is nothing to land.
        Empty = "empty",
        /// It came back too often, and the human must decide.
        Stuck = "stuck",
    }
}

impl Stage {
    /// Whether its author has handed it in, and it has neither landed nor come back.
    pub fn is_in_review(self) -> bool {
        !matches!(self, Self::Waiting | Self::Open) && !self.is_over()
    }

    pub fn is_over(self) -> bool {
        matches!(self, Self::Landed | Self::Empty)
    }

    pub fn needs_human(self) -> bool {
        matches!(self, Self::Ready | Self::Stuck)
    }

    /// Whether the human can land it or send it back. There is no need to wait for a reviewer.
    pub fn can_be_judged(self) -> bool {
        self.needs_human() || matches!(self, Self::Checked | Self::Reviewing)
    }

    /// For people. Nothing where the task's own status says it all.
    pub fn label(self) -> Option<&'static str> {
        Some(match self {
            Self::Waiting | Self::Open | Self::Empty => return None,
            Self::Committing => "being committed",
            Self::Checking => "being checked",
            Self::Checked => "waiting for a reviewer",
            Self::Reviewing => "with the reviewer",
            Self::Ready => "ready to land",
            Self::Landing | Self::Landed | Self::Stuck => self.word(),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct DiffSize {
    pub files: usize,
    pub added: u64,
    pub removed: u64,
}

impl fmt::Display for DiffSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, +{} -{}", text::count(self.files, "file"), self.added, self.removed)
    }
}

/// A run of the project's check command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub passed: bool,
    pub seconds: u64,
    /// The end of what it printed.
    pub output: String,
}

/// A merge that the author must finish by editing files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub files: Vec<String>,
    /// The tree with git's markers in it, which shows what else the author changed.
    pub marked: Option<CommitId>,
    #[serde(default)]
    pub failures: u32,
}

/// What views need of a task's work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkCard {
    pub stage: Stage,
    pub author: AgentId,
    pub reviewer: Option<AgentId>,
    pub size: DiffSize,
    /// Nothing, if no check has run.
    pub passed: Option<bool>,
    /// Some of its changes are in no commit.
    pub is_partial: bool,
    /// The start of why it came back, is stuck or did not land.
    pub trouble: Option<String>,
    /// The tasks that must land before it, and have not.
    pub lands_after: Vec<TaskId>,
    /// The tasks whose commits it holds, though they were dropped.
    pub holds_dropped: Vec<TaskId>,
}

impl WorkCard {
    pub fn check_word(&self) -> &'static str {
        self.passed.map_or("not checked", |passed| if passed { "check passed" } else { "check failed" })
    }

    /// Whether landing everything includes it. Anything doubtful has to be named.
    pub fn is_routine(&self) -> bool {
        self.stage == Stage::Ready && self.passed != Some(false) && !self.is_partial && self.holds_dropped.is_empty()
    }
}

/// Declares a name that goes on git's command line, and so is checked when it is read from a file.
macro_rules! git_name {
    ($name:ident, $what:literal, $is_valid:expr) => {
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(name: String) -> Result<Self, String> {
                let is_valid: fn(&str) -> bool = $is_valid;
                if is_valid(&name) {
                    Ok(Self(name))
                } else {
                    Err(format!("\"{}\" is not {}", text::line(&name, 60), $what))
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

git_name!(CommitId, "a full commit id", |id| matches!(id.len(), 40 | 64) && id.chars().all(|c| c.is_ascii_hexdigit()));
git_name!(Branch, "a branch's name", |name| {
    let is_special = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
    !name.is_empty()
        && !name.starts_with('-')
        && !name.contains(is_special)
        && !name.contains("..")
        && !name.contains("@{")
});

impl Branch {
    /// `salt` keeps it from meeting a branch that an earlier hive of the same project left.
    pub fn for_task(task: TaskId, title: &str, salt: u16) -> Self {
        let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.take(4).map(|word| format!("{word:.16}-").to_ascii_lowercase()).collect();
        Self(format!("hivefloor/{task}-{stem}{salt:04x}"))
    }

    pub fn is_the_offices(&self) -> bool {
        self.0.starts_with("hivefloor/")
    }

    /// Its full name, which no tag or file can be mistaken for.
    pub fn reference(&self) -> String {
        format!("refs/heads/{self}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_title_gives_a_branch_and_no_option_is_taken_for_one() {
        for title in ["Add a --json flag to the report", "日本語", "../..@{x} $(y)", ""] {
            let branch = Branch::for_task(TaskId(7), title, 0x4f2a);
            assert_eq!(Branch::try_from(branch.to_string()), Ok(branch));
        }
        assert_eq!(
            Branch::for_task(TaskId(7), "Add a --json flag to it", 1).as_str(),
            "hivefloor/t7-add-a-json-flag-0001"
        );
        assert!(Branch::try_from("--force".to_owned()).is_err() && Branch::try_from("a:b".to_owned()).is_err());
        assert!(CommitId::try_from("--output=x".to_owned()).is_err());
    }
}
