//! The jobs in an agent's own worktree: committing what it wrote, and taking it to what it works on next.

use super::{Position, Result, Worktree, git::args};
use crate::model::{Branch, Check, CommitId, Conflict, Work, text};

/// What becomes of the changes in a worktree, and where it goes then.
pub struct Errand {
    pub settle: Settle,
    pub goal: Goal,
}

pub enum Settle {
    /// The agent asked for this commit, and hears if it fails. The files must have no conflict markers left.
    Checkpoint { branch: Branch, message: String, resolved: Vec<String> },
    /// The task leaves the worktree half done.
    Shelve { branch: Branch, message: String },
    /// No task is in hand, so a change, or a commit other than this one, stops the errand.
    Expect(Option<CommitId>),
    /// They stay as they are.
    Carry,
}

pub enum Goal {
    Stay,
    /// Where the user's checkout is.
    Tip,
    /// Work that is to be reviewed.
    Commit(CommitId),
    Task(Box<Work>),
    /// Its agent has left.
    Retire,
}

#[derive(Default)]
pub struct Arrival {
    /// There are changes that belong to no task, and the worktree has not moved.
    pub has_loose_changes: bool,
    /// The commit that they were made on, unless the agent has made commits itself.
    pub loose_from: Option<CommitId>,
    pub committed: Option<CommitId>,
    /// Nothing, if the changes were not looked at.
    pub left_out: Option<Vec<String>>,
    /// The branch that the task is to land on, and where its own changes begin.
    pub start: Option<(Option<Branch>, CommitId)>,
    pub conflict: Option<Conflict>,
    /// The task's branch has commits that were not checked.
    pub has_grown: bool,
    /// Nothing, if no set-up ran.
    pub failed_setup: Option<Option<Check>>,
    pub is_removed: bool,
}

pub struct HandedIn {
    pub left_out: Vec<String>,
    /// A further commit that the work needs does not merge.
    pub conflict: Option<Conflict>,
    /// In resolving a conflict, the author also changed other files.
    pub has_strayed: bool,
}

impl Worktree {
    /// Nothing, if it has to be prepared first.
    pub async fn position(&self) -> Option<Position> {
        self.git.position().await.ok().filter(|_| Self::is_whole(self.path()))
    }

    pub async fn run(&self, Errand { settle, goal }: Errand, must_look: bool) -> Result<Arrival> {
        let (here, mut arrival) = (self.git.position().await?, Arrival::default());
        let detached_at = match &goal {
            Goal::Tip => Some(self.checkout.position().await?.commit),
            Goal::Commit(commit) => Some(commit.clone()),
            Goal::Stay | Goal::Task(_) | Goal::Retire => None,
        };
        let is_there = here.branch.is_none() && detached_at.as_ref() == Some(&here.commit);
        if must_look || !is_there {
            self.settle(settle, &here, &mut arrival).await?;
        }
        match (goal, detached_at) {
            _ if arrival.has_loose_changes || is_there => {}
            (_, Some(commit)) => arrival.failed_setup = Some(self.go(&commit, None, &[]).await?.failed_setup),
            (Goal::Task(work), _) => self.open(&work, &mut arrival).await?,
            (Goal::Retire, _) => arrival.is_removed = self.retire().await?,
            _ => {}
        }
        Ok(arrival)
    }

    async fn settle(&self, settle: Settle, here: &Position, arrival: &mut Arrival) -> Result<()> {
        let (branch, message, is_shelved) = match settle {
            Settle::Carry => return Ok(()),
            Settle::Expect(commit) => {
                let changes = self.changes().await?;
                let holders =
                    args!["for-each-ref", "--count=1", "--contains", "HEAD", "refs/heads", "refs/remotes", "refs/tags"];
                let has_committed = self.has_own_commit().await?;
                arrival.has_loose_changes = changes.has_any
                    || commit.is_some_and(|commit| commit != here.commit)
                    || (has_committed && here.branch.is_none() && self.git.run(holders).await?.is_empty());
                arrival.loose_from = (!has_committed).then(|| here.commit.clone());
                arrival.left_out = Some(changes.left_out);
                return Ok(());
            }
            Settle::Checkpoint { branch, message, resolved } => {
                self.insist_on_resolved(&resolved).await?;
                (branch, message, false)
            }
            Settle::Shelve { branch, message } => (branch, message, true),
        };
        let (left_out, is_staged) = self.stage_on(&branch).await?;
        arrival.left_out = Some(left_out);
        if is_staged {
            match self.commit_staged(&message).await {
                Err(_) if is_shelved => self.commit_unfinished(&message).await?,
                outcome => outcome?,
            }
            arrival.committed = Some(self.git.position().await?.commit);
        }
        Ok(())
    }

    /// A commit that no branch holds may also be one that the user has since amended or rebased away.
    async fn has_own_commit(&self) -> Result<bool> {
        let last = self
            .git
            .run(args!["reflog", "show", "--no-show-signature", "--max-count=1", "--format=%gs", "HEAD"])
            .await?;
        Ok(!last.starts_with(b"checkout: ") && !last.is_empty())
    }

    async fn open(&self, work: &Work, arrival: &mut Arrival) -> Result<()> {
        let (here, tip) = (self.git.position().await?, self.checkout.tip(work.commits.onto.as_ref()).await?);
        let start = self.git.resolve(&work.branch.reference()).await?.unwrap_or(tip.commit);
        let (is_on_it, is_unfinished) = (here.branch.as_ref() == Some(&work.branch), self.is_unfinished(&start).await?);
        arrival.has_grown = work.commits.head.as_ref() != Some(&start);
        // Nothing can be merged over changes. What is still wanted is merged when they have been committed.
        let is_dirty = is_unfinished || (is_on_it && self.changes().await?.has_any);
        let wants = if is_dirty { &[] } else { work.commits.wants.as_slice() };
        if is_on_it && wants.is_empty() {
            arrival.conflict = self.open_conflict().await?;
        } else {
            let moved = self.go(&start, Some(&work.branch), wants).await?;
            (arrival.conflict, arrival.failed_setup) = (moved.conflict, Some(moved.failed_setup));
        }
        if is_unfinished {
            self.undo_unfinished().await?;
        }
        arrival.start = Some((tip.branch, self.git.position().await?.commit));
        Ok(())
    }

    pub async fn hand_in(&self, work: &Work, message: &str) -> Result<HandedIn> {
        let conflict = work.findings.conflict.as_ref();
        self.insist_on_resolved(conflict.map_or(&[], |conflict| &conflict.files)).await?;
        let (left_out, is_staged) = self.stage_on(&work.branch).await?;
        if is_staged {
            self.commit_staged(message).await?;
        }
        let has_strayed = match conflict {
            Some(Conflict { files, marked: Some(marked), .. }) => {
                let changed =
                    self.git.names(args!["diff-tree", "-r", "--name-only", "-z", marked.as_str(), "HEAD"]).await;
                !changed.is_ok_and(|changed| changed.iter().all(|file| files.contains(file)))
            }
            Some(_) => true,
            None => work.commits.head != Some(self.git.position().await?.commit),
        };
        Ok(HandedIn { left_out, conflict: self.catch_up(&work.commits.wants).await?, has_strayed })
    }

    async fn insist_on_resolved(&self, files: &[String]) -> Result<()> {
        match self.marked(files, None).await?.as_slice() {
            [] => Ok(()),
            marked => Err(format!("Conflict markers are still in {}.", text::list(marked))),
        }
    }

    /// Returns what is left out, and whether there is anything to commit.
    async fn stage_on(&self, branch: &Branch) -> Result<(Vec<String>, bool)> {
        if self.git.position().await?.branch.as_ref() != Some(branch) {
            if let Some(tip) = self.git.resolve(&branch.reference()).await?
                && !self.git.holds("HEAD", &tip).await?
            {
                return Err(format!("The worktree {} has been switched away from {branch}.", self.path().display()));
            }
            self.git.write(args!["switch", "--quiet", "--no-track", "--force-create", branch.as_str()]).await?;
        }
        let changes = self.changes().await?;
        let is_staged = self.stage(&changes).await?;
        Ok((changes.left_out, is_staged))
    }
}
