//! An office whose project is a git repository, and agents that work in their worktrees.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{Office, poll, puppet::Puppet, stdout_of};

impl Office {
    /// Makes the project a repository whose branch `main` has these files.
    pub fn commit(&self, files: &[(&str, &str)]) {
        if !self.project.join(".git").exists() {
            self.in_project(&["init", "--quiet", "--initial-branch=main"]);
            self.in_project(&["config", "user.name", "Tester"]);
            self.in_project(&["config", "user.email", "tester@localhost"]);
        }
        write_all(&self.project, files);
        files.iter().for_each(|(name, _)| drop(self.in_project(&["add", "--force", "--", name])));
        self.in_project(&["commit", "--quiet", "--no-verify", "--allow-empty", "--message", "The user's own"]);
    }

    /// A running office with these settings, on a repository with one file, `notes.txt`.
    pub fn on_repository(settings: &str) -> Self {
        let office = Self::new();
        office.commit(&[("notes.txt", "one\ntwo\nthree\n")]);
        office.start_with(settings, &["--no-manager"]);
        office
    }

    pub fn start_with(&self, settings: &str, flags: &[&str]) {
        self.ok(&["start", "--no-manager"]);
        self.ok(&["stop"]);
        // The machine's free disk must not decide a test.
        self.set(&if settings.contains("min_free_mib") {
            settings.to_owned()
        } else {
            format!("min_free_mib = 1\n{settings}")
        });
        self.ok(&[&["start"], flags].concat());
    }

    #[track_caller]
    pub fn in_project(&self, args: &[&str]) -> String {
        self.git_in(&self.project, args)
    }

    #[track_caller]
    pub fn git_in(&self, dir: &Path, args: &[&str]) -> String {
        stdout_of(&self.program("git").current_dir(dir).args(args).output().unwrap()).trim_end().to_owned()
    }

    pub fn git_hook(&self, name: &str, body: &str) {
        self.script(name, body);
        fs::rename(self.bin.join(name), self.project.join(".git/hooks").join(name)).unwrap();
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.project.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn worktree(&self, id: &str) -> PathBuf {
        self.hive.with_added_extension("local").join("worktrees").join(id)
    }

    /// Returns its id.
    pub fn add_task(&self, title: &str, assignee: &str, after: &str) -> String {
        let after = if after.is_empty() { vec![] } else { vec!["--after", after] };
        self.ok(&[&["task", "add", title, "--to", assignee], &*after].concat()).trim().to_owned()
    }

    pub fn task(&self, id: &str) -> Value {
        self.json(&["task", "show", id])
    }

    /// Returns the task's work.
    #[track_caller]
    pub fn await_stage(&self, id: &str, stage: &str) -> Value {
        let task = || self.list(&["task", "list"]).into_iter().find(|task| task["id"] == id).unwrap_or_default();
        let found = poll(|| Some(task()["work"].clone()).filter(|work| work["stage"] == stage));
        found.unwrap_or_else(|| panic!("{id} never became {stage}:\n{}\n{:#}", self.ok(&["log"]), task()))
    }
}

impl Puppet<'_> {
    pub fn cwd(&self) -> PathBuf {
        self.office.agent(&self.id)["cwd"].as_str().unwrap().into()
    }

    pub fn write(&self, files: &[(&str, &str)]) {
        write_all(&self.cwd(), files);
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.cwd().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Waits for mail whose subject begins so, and files it as read.
    #[track_caller]
    pub fn take(&self, subject: &str) -> Value {
        let is_it = |mail: &Value| mail["subject"].as_str().unwrap().starts_with(subject);
        let mail = poll(|| self.office.unread(&self.id).into_iter().find(is_it));
        let mail = mail.unwrap_or_else(|| panic!("{} got no {subject:?}:\n{}", self.id, self.office.ok(&["log"])));
        let inbox = self.office.dir(&self.id).join("inbox");
        let mut files = fs::read_dir(&inbox).unwrap().flatten();
        let file = files.find(|it| it.file_name().to_string_lossy().contains(mail["id"].as_str().unwrap())).unwrap();
        fs::create_dir_all(inbox.join(".done")).unwrap();
        fs::rename(file.path(), inbox.join(".done").join(file.file_name())).unwrap();
        mail
    }

    pub fn finish(&self, task: &str) {
        self.send(json!({"do": "finish_task", "task": task, "result": format!("{task} is made")}));
    }

    /// Takes the task's brief, writes the files and hands it in.
    #[track_caller]
    pub fn build(&self, task: &str, files: &[(&str, &str)]) {
        self.take(&format!("Task {task}:"));
        self.write(files);
        self.finish(task);
    }
}

pub fn write_all(dir: &Path, files: &[(&str, &str)]) {
    for (name, content) in files {
        fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
        fs::write(dir.join(name), content).unwrap();
    }
}
