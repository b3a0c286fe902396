//! The jobs in the office's own worktrees, which hold nobody's work: checking a branch, and merging it for a landing.

use std::{collections::BTreeSet, fs, path::Path};

use super::{
    Position, Result, Worktree, at,
    git::{args, line},
    process::Keep,
};
use crate::model::{Branch, Check, CommitId, DiffSize, Work, text};

const DIFF_BYTES: usize = 2 << 20;

pub struct Examined {
    pub base: CommitId,
    pub head: CommitId,
    pub size: DiffSize,
    /// Why the branch cannot be taken as it is. The check is then not run.
    pub flaw: Option<String>,
    pub check: Option<Check>,
}

pub enum Trial {
    /// The branch that it lands on has it already.
    Held {
        onto: Branch,
        head: CommitId,
    },
    Flawed(String),
    Conflicts {
        onto: Branch,
        update: Update,
    },
    /// `commit` is `tip` with the work merged in.
    Merged {
        onto: Branch,
        tip: CommitId,
        head: CommitId,
        commit: CommitId,
        check: Option<Check>,
        update: Update,
    },
}

/// What to merge into the branch to bring it up to date.
pub struct Update {
    pub commit: CommitId,
    pub is_replay: bool,
}

impl Worktree {
    /// Checks the branch's tip, and writes its diff to `diff_file`.
    pub async fn examine(&self, work: &Work, diff_file: &Path) -> Result<Examined> {
        let (git, head) = (&self.checkout, self.head_of(work).await?);
        let tip = git.tip(work.commits.onto.as_ref()).await?.commit;
        let shared: CommitId = line(&git.run(args!["merge-base", head.as_str(), tip.as_str()]).await?).try_into()?;
        // Once the branch has been brought up to date, what it took in is not its own.
        let base = match &work.commits.base {
            Some(base) if git.holds(base.as_str(), &shared).await? => base.clone(),
            _ => shared,
        };
        let diff = |format: &str| {
            args!["-c", "core.quotePath=false", "diff-tree", "-r", "-M", format, base.as_str(), head.as_str()]
        };
        let mut size = DiffSize::default();
        for counts in line(&git.run(diff("--numstat")).await?).lines() {
            let mut counts = counts.split('\t').map(|count| count.parse().unwrap_or(0));
            size = DiffSize {
                files: size.files + 1,
                added: size.added + counts.next().unwrap_or(0),
                removed: size.removed + counts.next().unwrap_or(0),
            };
        }
        let patch = git.run_with(diff("--patch"), None, Keep::Start(DIFF_BYTES)).await?;
        let rest = format!("\n@@ The diff is cut here. `git diff {base} {head}` has all of it.\n");
        let patch = String::from_utf8_lossy(&patch) + if patch.len() == DIFF_BYTES { &*rest } else { "" };
        fs::create_dir_all(diff_file.parent().unwrap_or(diff_file))
            .and_then(|()| fs::write(diff_file, &*patch))
            .map_err(at(diff_file))?;

        let flaw = self.flaw(work, &head).await?;
        let is_due = size.files > 0 && flaw.is_none() && self.has_check();
        let check = if is_due { self.reset(&head).await.map(|()| self.check())?.await? } else { None };
        Ok(Examined { base, head, size, flaw, check })
    }

    /// Merges the work with the newest commit of the branch that it lands on, and checks the result.
    pub async fn try_landing(&self, work: &Work, title: &str) -> Result<Trial> {
        self.take_back_last().await?;
        let head = match &work.commits.head {
            Some(head) => head.clone(),
            None => self.head_of(work).await?,
        };
        let Position { commit: tip, branch: Some(onto) } = self.checkout.tip(work.commits.onto.as_ref()).await? else {
            return Err("Your checkout is on no branch. Switch to the one that the work is to land on.".to_owned());
        };
        if work.commits.base.as_ref() == Some(&head) {
            return Ok(Trial::Flawed("None of its changes has been committed.".to_owned()));
        }
        if self.checkout.holds(tip.as_str(), &head).await? {
            return Ok(Trial::Held { onto, head });
        }
        if let Some(flaw) = self.flaw(work, &head).await? {
            return Ok(Trial::Flawed(flaw));
        }
        let update = self.update_for(work, &tip).await?;
        if !self.has_check() && !update.is_replay && self.checkout.holds(head.as_str(), &tip).await? {
            return Ok(Trial::Merged { onto, tip, commit: head.clone(), head, check: None, update });
        }
        self.reset(&update.commit).await?;
        // The user's hooks may lie among them.
        self.copy_settings().await?;
        if self.merge(&head, &format!("Merge branch '{}'\n\n{title}", work.branch)).await?.is_some() {
            return Ok(Trial::Conflicts { onto, update });
        }
        if update.is_replay {
            self.git.run(args!["reset", "--quiet", "--soft", tip.as_str()]).await?;
            if self.git.ask(args!["diff-index", "--cached", "--quiet", "HEAD"]).await?.is_some() {
                return Ok(Trial::Held { onto, head });
            }
            self.commit_staged(&format!("{title}\n\nHivefloor-Branch: {}", work.branch)).await?;
        }
        let commit = self.git.position().await?.commit;
        let check = if self.has_check() { self.check().await? } else { None };
        Ok(Trial::Merged { onto, tip, head, commit, check, update })
    }

    /// Only the diff that was reviewed may land. Under it may lie commits that `tip` lacks: the user has rebased or undone
    /// them, or they are a dropped task's. A commit with the files of `tip` and the work's base as a parent then makes
    /// a merge bring just that diff.
    async fn update_for(&self, work: &Work, tip: &CommitId) -> Result<Update> {
        let (git, plain) = (&self.checkout, Update { commit: tip.clone(), is_replay: work.commits.is_replayed });
        let Some(base) = &work.commits.base else { return Ok(plain) };
        if git
            .run(args!["rev-list", "--no-merges", "--max-count=1", base.as_str(), format!("^{tip}")])
            .await?
            .is_empty()
        {
            return Ok(plain);
        }
        let mut bridge = args!["commit-tree", "--no-gpg-sign", "-m", "Leave out commits that are not to land"];
        bridge.extend(args!["-p", tip.as_str(), "-p", base.as_str(), format!("{tip}^{{tree}}")]);
        Ok(Update { commit: line(&git.run(git.as_someone(bridge).await).await?).try_into()?, is_replay: true })
    }

    async fn head_of(&self, work: &Work) -> Result<CommitId> {
        self.checkout.resolve(&work.branch.reference()).await?.ok_or(format!("The branch {} is gone.", work.branch))
    }

    async fn flaw(&self, work: &Work, head: &CommitId) -> Result<Option<String>> {
        let conflicted = work.findings.conflict.as_ref().map_or(&[][..], |conflict| &conflict.files);
        Ok(match self.marked(conflicted, Some(head)).await?.as_slice() {
            [] if self.is_unfinished(head).await? => {
                Some("The project's commit hooks refused its last changes.".to_owned())
            }
            [] => None,
            marked => Some(format!("Conflict markers are still in {}.", text::list(marked))),
        })
    }

    fn has_check(&self) -> bool {
        !self.rules.check.command.trim().is_empty()
    }

    /// Ignored files stay, since they are what makes the next build quick.
    async fn reset(&self, commit: &CommitId) -> Result<()> {
        if self.register().await.is_err() {
            let _ = fs::remove_dir_all(self.path());
            self.register().await?;
        }
        self.withdraw_supplies().await?;
        self.force(commit).await?;
        self.git.run(args!["clean", "--quiet", "-ffd"]).await.map(drop)
    }

    /// A set-up that fails is a check that fails.
    async fn check(&self) -> Result<Option<Check>> {
        let check = match self.supply(&BTreeSet::new()).await? {
            None => self.git.runner.run_script(&self.rules.check, self.path()).await,
            failed => Ok(failed),
        };
        // A server that it left would hold its ports against the next check.
        self.git.runner.end_processes().await;
        check
    }
}
