//! Starts the jobs of agents' worktrees, and records what came of them.

use std::time::Instant;

use super::{
    Runtime,
    trees::{Job, Step, Waiter, commit_message},
};
use crate::{
    agents::worktree::{Arrival, Errand, Goal, HandedIn, Position, Worktree},
    model::{AgentId, Answer, Check, CommitId, Concern, Conflict, Party, Stage, Task, TaskId, Work, text},
};

type Outcome<T> = Result<T, String>;

impl Runtime {
    /// Has the worktree prepared before the agent's process starts. Tells whether there is one to wait for.
    pub(super) fn await_tree(&mut self, id: &AgentId) -> bool {
        let agent = self.hive.office().member(id).map(|member| &member.agent).filter(|it| it.repository.is_some());
        let has_one = agent.is_some();
        if has_one && self.trees.get(id).map(|tree| &tree.agent) != agent {
            self.sync_trees();
        }
        self.trees.get_mut(id).filter(|_| has_one).map(|tree| tree.is_awaited = true).is_some()
    }

    pub(super) fn checkpoint(&mut self, id: &AgentId, message: String, waiter: Waiter) {
        // One from an outbox can wait until the worktree is prepared, as after a start.
        let can_wait = matches!(waiter, Waiter::Outbox);
        match (self.hive.may_checkpoint(id, &message), self.trees.get_mut(id)) {
            (Ok(()), Some(tree)) if (can_wait || tree.position.is_some()) && tree.checkpoints.len() < 8 => {
                tree.checkpoints.push_back((message, waiter));
                self.jobs.is_due = true;
            }
            (Ok(()), _) => self.answer(waiter, Err("the worktree cannot take a checkpoint now".to_owned())),
            (Err(refusal), _) => self.answer(waiter, Err(refusal.into())),
        }
    }

    pub(super) fn sweep(&mut self, id: &AgentId) {
        if let Some(tree) = self.trees.get_mut(id) {
            (tree.is_unswept, tree.has_failed) = (true, false);
            self.tend_tree(id);
        }
    }

    pub(super) fn take_step(&mut self, id: &AgentId, step: Step, job: Job) -> Option<()> {
        let tree = self.trees.get(id)?;
        let (agent, place, path) = (tree.agent.clone(), tree.place, self.hive.layout().worktree(id));
        let (must_look, is_new) = (tree.is_unswept, !path.exists());
        let worktree = self.worktree(path, agent.repository.as_ref()?, place);
        let tree = self.trees.get_mut(id)?;
        tree.job = Some(job);
        match step {
            Step::Prepare => {
                let prepare = async move { (worktree.prepare(&agent.cwd).await, worktree) };
                self.run_in(id, prepare, move |runtime, id, outcome| runtime.on_prepared(id, is_new, outcome));
            }
            Step::HandIn(task) => {
                let task = self.hive.task(task)?.clone();
                let result = task.result.as_deref().filter(|result| result.trim() != task.title).unwrap_or_default();
                let message = commit_message(&format!("{}\n\n{result}", task.title), &task, &agent);
                let work = task.work?;
                let hand_in = async move { (worktree.hand_in(&work, &message).await, worktree) };
                self.run_in(id, hand_in, move |runtime, id, outcome| runtime.on_handed_in(id, task.id, outcome));
            }
            Step::Checkpoint => {
                let (message, waiter) = tree.checkpoints.pop_front()?;
                let errand = Errand { settle: self.settle(self.trees.get(id)?, Some(&message)), goal: Goal::Stay };
                let commit = async move { (worktree.run(errand, true).await, worktree) };
                self.run_in(id, commit, move |runtime, id, outcome| {
                    runtime.on_checkpoint(id, &message, waiter, outcome)
                });
            }
            Step::Errand(errand, task) => {
                (tree.is_unswept, tree.is_stale) = (false, false);
                let opened = if let Goal::Task(work) = &errand.goal { Some(work.clone()) } else { None };
                let run = async move { (worktree.run(errand, must_look).await, worktree) };
                self.run_in(id, run, move |runtime, id, outcome| runtime.on_arrival(id, task, opened, outcome));
            }
        }
        Some(())
    }

    /// However a job ends, the worktree's position is read again before anything follows from it.
    fn run_in<T: Send + 'static>(
        &mut self,
        id: &AgentId,
        job: impl Future<Output = (Outcome<T>, Worktree)> + Send + 'static,
        then: impl FnOnce(&mut Self, &AgentId, Outcome<T>) + Send + 'static,
    ) {
        let id = id.clone();
        let job = async move {
            let (outcome, worktree) = job.await;
            (outcome, worktree.position().await)
        };
        self.start_job(job, move |runtime, (outcome, position): (_, Option<Position>)| {
            let is_the_disks = outcome.is_err() && runtime.is_disk_full();
            let Some(tree) = runtime.trees.get_mut(&id) else { return };
            let position = position.filter(|_| !is_the_disks || tree.job == Some(Job::Light));
            (tree.job, tree.position, tree.looked_at) = (None, position, Some(Instant::now()));
            let was_in_the_way = std::mem::take(&mut tree.was_in_the_way);
            then(runtime, &id, outcome);
            if was_in_the_way {
                runtime.ask_to_go_on(&id, "Your worktree was being moved");
            }
            runtime.review(&id);
        });
    }

    fn on_prepared(&mut self, id: &AgentId, is_new: bool, outcome: Outcome<Option<Check>>) {
        let is_the_disks = outcome.is_err() && self.is_disk_full();
        let Some(tree) = self.trees.get_mut(id) else { return };
        let is_awaited = !is_the_disks && std::mem::take(&mut tree.is_awaited);
        tree.position.take_if(|_| outcome.is_err());
        match outcome {
            Ok(_) if tree.position.is_none() && !is_awaited => self.note_failure(id, Some("git cannot read it".into())),
            Ok(failed_setup) => {
                self.note_failure(id, None);
                if is_new || failed_setup.is_some() {
                    self.note_setup(id, failed_setup.as_ref());
                }
                // The folder was deleted under a task, whose branch still has its commits.
                if let Some((task, _)) = self.authored(id, Stage::Open).filter(|_| is_new) {
                    self.edit_work(task.id, Stage::Open, |work| work.stage = Stage::Waiting);
                }
                if is_awaited {
                    self.start_process(id);
                }
            }
            Err(problem) if is_awaited => self.fail_to_start(id, format!("its worktree cannot be made: {problem}")),
            Err(problem) => self.note_failure(id, Some(problem)),
        }
    }

    fn on_checkpoint(&mut self, id: &AgentId, message: &str, waiter: Waiter, outcome: Outcome<Arrival>) {
        let answer = outcome.and_then(|arrival| {
            self.trees.entry(id.clone()).and_modify(|tree| tree.has_failed = false);
            let left_out = self.flag_left_out(id, arrival.left_out.unwrap_or_default());
            Ok(match arrival.committed {
                _ if arrival.has_loose_changes => {
                    let task =
                        self.adopt(id, arrival.loose_from, message.lines().next().unwrap_or_default(), message)?;
                    format!("No task is in hand, so the changes are committed and handed in as {task}.{left_out}")
                }
                Some(commit) => format!("Committed as {commit:.8}.{left_out}"),
                None => format!("There is nothing to commit.{left_out}"),
            })
        });
        match (&waiter, answer) {
            (Waiter::Tool(_) | Waiter::Outbox, Err(problem)) => {
                let body =
                    format!("{problem}\n\nYour changes are still in your worktree. Mend the cause, and try again.");
                self.hive.tell_urgently(&id.into(), "Your checkpoint was not committed".to_owned(), body);
                self.answer(waiter, Err("It was not committed. The office has mailed you why.".to_owned()));
            }
            (_, answer) => self.answer(waiter, answer),
        }
    }

    fn on_handed_in(&mut self, id: &AgentId, task: TaskId, outcome: Outcome<HandedIn>) {
        let HandedIn { left_out, conflict, has_strayed } = match outcome {
            Ok(handed_in) => handed_in,
            Err(_) if self.is_disk_full() => return,
            Err(problem) => {
                let hint =
                    "\n\nWhere a hook refuses only the message, a `checkpoint` with a better one gets the work in.";
                let hint = if problem.starts_with("`git commit`") { hint } else { "" };
                let note = format!("The work could not be committed, and is still in the worktree. {problem}{hint}");
                return self.edit_at(task, Stage::Committing, |task| task.give_back("its commit failed", note));
            }
        };
        self.flag_left_out(id, left_out.clone());
        self.edit_at(task, Stage::Committing, |task| {
            let Some(work) = &mut task.work else { return };
            work.findings.rounds += 1;
            work.findings.is_approved &= !has_strayed;
            (work.stage, work.findings.left_out, work.findings.note) = (Stage::Checking, left_out, None);
            if conflict.is_some() {
                work.findings.conflict = None;
                task.give_back("more work conflicts with it", "There is a further merge to finish.".to_owned());
                task.work.iter_mut().for_each(|work| work.findings.conflict.clone_from(&conflict));
            } else {
                work.commits.wants.clear();
            }
        });
    }

    fn on_arrival(&mut self, id: &AgentId, task: Option<TaskId>, opened: Option<Box<Work>>, outcome: Outcome<Arrival>) {
        self.note_failure(id, outcome.as_ref().err().cloned());
        let Ok(arrival) = outcome else { return };
        if let Some(left_out) = arrival.left_out {
            self.flag_left_out(id, left_out);
        }
        if let Some(failed) = &arrival.failed_setup {
            self.note_setup(id, failed.as_ref());
        }
        match (task, opened, arrival.start) {
            _ if arrival.is_removed => {
                self.trees.remove(id);
                self.see_out(id);
            }
            _ if arrival.has_loose_changes => {
                let words = self.run_of(id).map(|run| run.last_words.clone()).unwrap_or_default();
                let name = self.trees.get(id).map(|tree| tree.agent.name.clone()).unwrap_or_default();
                let failure =
                    self.adopt(id, arrival.loose_from, &format!("Changes by {name} outside a task"), &words).err();
                self.note_failure(id, failure);
            }
            (Some(task), Some(opened), Some((onto, base))) => self.edit_work(task, Stage::Waiting, |work| {
                let (commits, findings) = (&mut work.commits, &mut work.findings);
                (commits.builds_on, commits.wants) = (opened.commits.builds_on, opened.commits.wants);
                commits.onto = onto;
                findings.is_approved &= !arrival.has_grown;
                commits.base = commits.base.take().or((!findings.is_loose).then_some(base));
                let failures = findings.conflict.as_ref().map_or(0, |conflict| conflict.failures);
                findings.conflict =
                    arrival.conflict.map(|new| Conflict { failures, ..new }).or(findings.conflict.take());
                (work.stage, work.author) = (Stage::Open, id.clone());
            }),
            (Some(task), None, _) => self.give_for_review(task, id),
            _ => {}
        }
    }

    fn adopt(&mut self, id: &AgentId, base: Option<CommitId>, title: &str, result: &str) -> Outcome<TaskId> {
        let tree = self.trees.get_mut(id).ok_or("it has no worktree")?;
        // One that has left is to be retired once this is committed.
        (tree.adopted_at, tree.is_stale) = (Some(Instant::now()), true);
        let tree = &self.trees[id];
        let (agent, on) = (tree.agent.clone(), self.task_on(tree).map(|(task, _)| task.id));
        Ok(self.hive.adopt(&agent, (on, base), title, result)?)
    }

    /// Tells the human of each file once. Returns the same in words for the agent.
    fn flag_left_out(&mut self, id: &AgentId, left_out: Vec<String>) -> String {
        let lines: String = left_out.iter().take(20).map(|file| format!("\n- {file}")).collect();
        let Some(tree) = self.trees.get_mut(id) else { return String::new() };
        let is_news = left_out.iter().any(|file| !tree.left_out.contains(file));
        tree.left_out = left_out;
        if is_news {
            let subject =
                format!("{} by {} left out of the commits", text::count(tree.left_out.len(), "file"), tree.agent.name);
            let body = format!(
                "They stay in {}. If one is no credential, name it under not_credentials in policy.toml.\n{lines}",
                self.hive.layout().worktree(id).display()
            );
            self.hive.tell(&Party::Human, subject, body);
        }
        if lines.is_empty() { lines } else { format!(" These were left out:{lines}") }
    }

    fn note_failure(&mut self, id: &AgentId, problem: Option<String>) {
        if problem.is_some() && self.is_disk_full() {
            return drop(self.trees.entry(id.clone()).and_modify(|tree| tree.is_unswept = true));
        }
        self.trees.entry(id.clone()).and_modify(|tree| tree.has_failed = problem.is_some());
        let path = self.hive.layout().worktree(id);
        let problem = problem.map(|it| format!("{it}\nMend that in {}, then `hivefloor restart {id}`", path.display()));
        self.hive.set_fault(&Concern::Worktree.about(id), problem);
    }

    /// The agent goes on without it, since its task may be to mend just that.
    fn note_setup(&mut self, id: &AgentId, failed: Option<&Check>) {
        let problem = failed.map(|setup| format!("`{}` failed:\n{}", setup.command, setup.output));
        if let Some(problem) = problem.clone().filter(|_| self.hive.office().member(id).is_some()) {
            self.hive.tell_aside(&id.into(), "The set-up of your worktree failed".to_owned(), problem);
        }
        self.hive.set_fault(&Concern::Setup.about(id), problem);
    }

    fn answer(&mut self, waiter: Waiter, outcome: Outcome<String>) {
        match waiter {
            Waiter::Tool(answer) => drop(answer.send(outcome)),
            Waiter::Human(asker) => self.replies.push((asker, outcome.map(Answer::Text))),
            Waiter::Outbox => {}
        }
    }

    /// A job's outcome counts only if the work is still at the stage that the job was for. A failure to store it shows as
    /// a fault, and the job is run again.
    pub(super) fn edit_at(&mut self, task: TaskId, stage: Stage, edit: impl FnOnce(&mut Task)) {
        let _ = self.hive.edit_task(task, |task| {
            if task.work.as_ref().is_some_and(|work| work.stage == stage) {
                edit(task);
            }
        });
    }

    pub(super) fn edit_work(&mut self, task: TaskId, stage: Stage, edit: impl FnOnce(&mut Work)) {
        self.edit_at(task, stage, |task| _ = task.work.as_mut().map(edit));
    }
}
