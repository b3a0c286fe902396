//! The words of the mail that the ledger calls for: briefs, requests for review, and reports.

use super::{Hive, files};
use crate::model::{Act, Brief, Message, Party, Stage, Tag, Task, TaskStatus, Work, text};

/// Of a diff in a request for review. More would not fit in one hand-over, and git has the rest.
const DIFF_BYTES: usize = 5000;

impl Hive {
    pub(super) fn brief(&self, task: &Task) -> Option<Message> {
        let Brief { to, mail, .. } = task.brief.as_ref()?;
        let to = Party::from(to);
        let is_review = task.status == TaskStatus::Review;
        let is_owners = !is_review && task.owner != to && self.office.has_inbox(&task.owner);
        let from = if is_owners { task.owner.clone() } else { Party::Office };
        let (kind, body) = match &task.work {
            Some(work) if is_review => ("Review", self.review_request(task, work)),
            Some(work) if work.findings.note.is_some() => ("Returned", self.assignment(task)),
            _ => ("Task", self.assignment(task)),
        };
        let message = Message::new(*mail, from, to, Act::Request, format!("{kind} {}: {}", task.id, task.title), body);
        Some(Message { tag: Some(Tag::Task(task.id)), ..message })
    }

    fn assignment(&self, task: &Task) -> String {
        let (work, mut body) = (task.work.as_ref(), String::new());
        body.extend(work.and_then(|work| work.findings.note.as_ref()).map(|note| format!("{}\n\n", note.trim())));
        if let Some(conflict) = work.and_then(|work| work.findings.conflict.as_ref()) {
            body += &format!(
                "The office has merged other work into your worktree, and these files conflict: {}. Edit each so that it \
                 keeps the meaning of both sides and has no line of <<<<<<<, ======= or >>>>>>> left. A file with no \
                 such lines is binary or was deleted on one side: `git show MERGE_HEAD:PATH` has the other side.\n\n",
                text::line(&text::list(&conflict.files), 1500)
            );
        }
        body += &format!("{}\n\nPriority {} of 5.\n", task.description.trim(), task.priority);
        for before in task.depends_on.iter().filter_map(|id| self.task(*id)) {
            let result = text::line(before.result.as_deref().unwrap_or_default(), 1000);
            body += &format!("It builds on {} ({}), which is done: {result}\n", before.id, before.title);
            let is_elsewhere = |theirs: &&Work| work.is_none_or(|ours| ours.repository != theirs.repository);
            if let Some(theirs) = before.work.as_ref().filter(|_| before.has_unlanded_work()).filter(is_elsewhere) {
                body += &format!("That work is not in your folder yet. Read it on the branch {}.\n", theirs.branch);
            }
        }
        body.extend(work.map(|work| format!("Your worktree is now on this task's branch, {}.\n", work.branch)));
        body +=
            "When it is finished, call `finish_task` or reply `done`, with the result. Reply `refuse` to hand it back.";
        body.trim_start().to_owned()
    }

    fn review_request(&self, task: &Task, work: &Work) -> String {
        let diff = files::read_text(&self.layout.diff(task.id)).unwrap_or_default();
        let shown = &diff[..diff.floor_char_boundary(DIFF_BYTES)];
        let [base, head] = [&work.commits.base, &work.commits.head].map(|it| format!("{:.12}", text::list(it)));
        format!(
            "Reply `agree` if this is good to keep, or `refuse` with each fault. A refusal goes to its author, {}.\n\n\
             The task: {}\nThe author's result: {}\n{}\n\
             `git diff {base} {head}` shows {} diff ({}), and `git show {head}:PATH` a file.\n\n{shown}",
            self.office.agent_name(&work.author),
            text::line(&task.description, 1200),
            text::line(task.result.as_deref().unwrap_or_default(), 800),
            check_line(work),
            if shown.len() < diff.len() { "the rest of this" } else { "this" },
            work.findings.size,
        )
    }

    /// Tells whoever gave the task out that its work has passed. Nothing, if that is its own author.
    pub(super) fn report(&self, task: &Task) -> Option<Message> {
        let work = task.work.as_ref()?;
        let (author, result) = (Party::from(&work.author), task.result.as_deref().unwrap_or_default());
        let to = self.owner_to_tell(task, &author);
        let body = match work.stage {
            Stage::Empty => result.to_owned(),
            stage => format!(
                "{result}\n\nThe work is on the branch {} ({}). {} It is {}. Tasks that depend on it start from it.",
                work.branch,
                work.findings.size,
                check_line(work),
                if stage == Stage::Ready { "not in the project until the human lands it" } else { "being landed" },
            ),
        };
        let subject = format!("{} is done: {}", task.id, task.title);
        let from = if self.office.has_inbox(&author) { author } else { Party::Office };
        (to != from).then(|| Some(Message::new(work.findings.report?, from, to, Act::Done, subject, body)))?
    }

    /// For work that has just become stuck, or has failed to land.
    pub(super) fn call_for_human(&mut self, task: &Task, was: Option<Stage>) -> Option<Message> {
        let (work, id) = (task.work.as_ref().filter(|work| Some(work.stage) != was)?, task.id);
        let (state, remedy) = match work.stage {
            Stage::Stuck => (
                "is stuck",
                format!(
                    "`hivefloor send-back {id} --note …` gives it another try, and `hivefloor task cancel {id}` drops it. \
                     Or mend the branch {} yourself, and run `hivefloor land {id}`.",
                    work.branch
                ),
            ),
            Stage::Ready if was == Some(Stage::Landing) => {
                ("did not land", format!("`hivefloor land {id}` tries again."))
            }
            _ => return None,
        };
        let body = format!("{}\n\n{remedy}", work.findings.note.as_deref().unwrap_or_default());
        Some(self.notice_to(&Party::Human, format!("{id} {state}: {}", task.title), body))
    }
}

fn check_line(work: &Work) -> String {
    match &work.findings.check {
        Some(check) => format!("The check `{}` {}.", check.command, if check.passed { "passed" } else { "failed" }),
        None => "No check was run.".to_owned(),
    }
}
