//! Finished work as the human is shown it, in the window and on the command line alike.

use serde::{Deserialize, Serialize};

use super::{Amount, Branch, Check, Office, Task, text};

/// A task with its diff, as a query returns it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub task: Task,
    pub diff: String,
}

impl Review {
    /// What the human should know before landing it, each under a label.
    pub fn facts(&self, office: &Office) -> Vec<(&'static str, String)> {
        let id = self.task.id;
        let Some((work, card)) = self.task.work.as_ref().zip(office.task(id).and_then(|card| card.work.as_ref()))
        else {
            return Vec::new();
        };
        let (findings, onto) = (&work.findings, work.commits.onto.as_ref().map_or("your branch", Branch::as_str));
        let check = match &findings.check {
            Some(Check { command, passed, seconds, .. }) => {
                format!("`{command}` {} in {seconds} s", if *passed { "passed" } else { "FAILED" })
            }
            None => "none was run; `check` in hivefloor.toml names one".to_owned(),
        };
        let reviewer = findings.reviewer.as_ref().map(|id| office.agent_name(id));
        let agreed = reviewer
            .zip(findings.agreed.as_ref())
            .map(|(name, words)| format!("{name} agrees: {}", text::line(words, 600)));
        let failure = findings.check.as_ref().filter(|check| !check.passed && findings.note.is_none());
        let facts = [
            ("Summary", self.task.result.clone().unwrap_or_default()),
            ("Author", office.agent_name(&work.author).to_owned()),
            ("Branch", format!("{} onto {onto}", work.branch)),
            ("Changes", findings.size.to_string()),
            ("Cost", office.task_spend.get(&id).map_or("unknown".to_owned(), Amount::to_string)),
            ("Check", check),
            ("Output", failure.map(|check| check.output.clone()).unwrap_or_default()),
            ("Review", agreed.unwrap_or_default()),
            ("Lands after", text::list(&card.lands_after)),
            (
                "Lands without",
                card.holds_dropped.iter().map(|id| format!("the work of {id}, which was dropped. ")).collect(),
            ),
            ("Left out", findings.left_out.join("\n")),
            ("Note", findings.note.clone().unwrap_or_default()),
        ];
        facts.into_iter().filter(|(_, fact)| !fact.is_empty()).collect()
    }
}

/// The kinds of line in a unified diff.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DiffLine {
    File,
    /// Modes, hashes and the like, between a file's name and its first hunk.
    Meta,
    Hunk,
    Added,
    Removed,
    Context,
}

/// Within a hunk a line such as `--- x` is a removal, so each line is read by what came before.
pub fn diff_lines(diff: &str) -> impl Iterator<Item = (DiffLine, &str)> {
    diff.lines().scan(false, |is_in_hunk, line| {
        let kind = match line.as_bytes() {
            _ if line.starts_with("diff --git ") => DiffLine::File,
            [b'@', b'@', ..] => DiffLine::Hunk,
            _ if !*is_in_hunk => DiffLine::Meta,
            [b'+', ..] => DiffLine::Added,
            [b'-', ..] => DiffLine::Removed,
            _ => DiffLine::Context,
        };
        *is_in_hunk = !matches!(kind, DiffLine::File | DiffLine::Meta);
        Some((kind, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_line_of_dashes_is_no_header() {
        use DiffLine::*;
        let diff =
            "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- old\n+++ new\n same\ndiff --git a/y b/y\n--- a/y";
        let kinds: Vec<_> = diff_lines(diff).map(|(kind, _)| kind).collect();
        assert_eq!(kinds, [File, Meta, Meta, Hunk, Removed, Added, Context, File, Meta]);
    }
}
