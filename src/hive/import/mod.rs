//! Copies a Munder Difflin hive into a new one. The source is only read.
//!
//! Agents edit those files by hand, so any field may be missing or of the wrong type. What cannot be carried over is
//! listed, and never fails the rest.

mod agents;
mod cost;
mod mail;
mod tasks;

use std::{
    collections::{HashMap, HashSet},
    fmt, fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{
    Hive, Layout,
    error::{At, Result},
    files, git,
    registry::Registry,
    settle, template,
};
use crate::model::{AgentId, Change, text};

/// Of one source file.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Report {
    agents: usize,
    read: usize,
    unread: usize,
    unsent: usize,
    tasks: usize,
    usd: f64,
    /// What was changed or left behind.
    notes: Vec<String>,
}

struct Import {
    source: PathBuf,
    /// Where the new hive is built, so that a failure leaves none.
    target: Layout,
    registry: Registry,
    /// New ids by the source's.
    ids: HashMap<String, AgentId>,
    sessions: Vec<(AgentId, String)>,
    /// Source files that were carried over, or that have a note of their own.
    seen: HashSet<PathBuf>,
    report: Report,
}

/// The caller holds the lock of `layout`.
pub fn run(source: &Path, layout: &Layout, project: &Path) -> Result<Report> {
    let source = [source.to_owned(), source.join("hive")]
        .into_iter()
        .find(|dir| dir.join("registry.json").is_file())
        .ok_or(format!(
        "{} is no Munder Difflin hive: neither it nor its hive/ has a registry.json (unpack an archive first)",
        source.display()
    ))?;
    // The Finder leaves this in any folder that it has shown.
    let _ = template::is_vacant(layout.root())?.then(|| fs::remove_file(layout.root().join(".DS_Store")));
    if !files::names_in(layout.root())?.is_empty() {
        return Err(format!(
            "{} exists, and import makes a new hive; name another with --hive",
            layout.root().display()
        )
        .into());
    }
    let staging = tempfile::Builder::new().prefix("import-").tempdir_in(layout.local()).at(&layout.local())?;
    let target = Layout::new(&staging.path().join("hive"))?;
    template::create(&target, project, false)?;
    template::complete(&target)?;

    let registry = Registry::new(project, false);
    let (ids, sessions, seen, report) = Default::default();
    let mut import = Import { source, target, registry, ids, sessions, seen, report };
    import.agents()?;
    import.cost();
    files::replace(&import.target.registry(), &files::to_json(&import.registry))?;
    import.mail()?;
    let questions = import.tasks()?;
    import.copy(Path::new("board.md"), &import.target.board())?;
    import.note_leftovers();
    files::move_to(import.target.root(), layout.root())?;

    for (agent, session) in &import.sessions {
        files::replace(&layout.session(agent, &Default::default()), session.as_bytes())?;
    }
    let mut hive = Hive::open(layout.clone(), project, false)?;
    questions.into_iter().for_each(|(subject, body)| hive.tell(&crate::model::Party::Human, subject, body));
    hive.emit(Change::Closed);
    let flushed = hive.flush();
    settle::settle(&flushed.settled).at(layout.root())?;
    let batch = git::Batch { lines: vec!["import a Munder Difflin hive".to_owned()], rescan: true, ..flushed.commit };
    git::commit_now(layout.root(), &batch)
        .map_err(|error| format!("the hive was copied, but not committed: {error:#}"))?;
    Ok(import.report)
}

impl Import {
    fn note(&mut self, note: String) {
        self.report.notes.push(text::line(&note, 300));
    }

    /// Nothing if the file is missing. A link is not followed.
    fn read(&mut self, file: &Path) -> Option<Vec<u8>> {
        self.seen.insert(file.to_owned());
        match files::read_plain(&self.source.join(file), MAX_BYTES) {
            Err(error) if error.is_not_found() => None,
            bytes => bytes.inspect_err(|error| self.note(format!("{} was left: {error}", file.display()))).ok(),
        }
    }

    fn read_json(&mut self, file: &Path) -> Option<Value> {
        let parsed =
            files::decode(&self.read(file)?).and_then(|text| serde_json::from_str(&text).map_err(|it| it.to_string()));
        parsed
            .inspect_err(|problem| {
                self.note(format!("{} was left, since it does not parse: {problem}", file.display()))
            })
            .ok()
    }

    fn copy(&mut self, file: &Path, to: &Path) -> Result<()> {
        self.read(file).map_or(Ok(()), |bytes| write(to, &bytes))
    }

    /// Names every other file, folder by folder, apart from those that the source generates.
    fn note_leftovers(&mut self) {
        const GENERATED: &[&str] =
            &[".git", ".gitignore", "PROTOCOL.md", "COMMANDS.md", "bin", "fleet.json", "hooks.sock", "cursor.json"];
        let is_generated = |entry: &walkdir::DirEntry| GENERATED.iter().any(|name| entry.file_name() == *name);
        let walk = walkdir::WalkDir::new(&self.source).min_depth(1).sort_by_file_name().into_iter();
        let files =
            walk.filter_entry(|entry| !is_generated(entry)).flatten().filter(|entry| !entry.file_type().is_dir());
        let mut left: Vec<_> =
            files.filter_map(|entry| Some(entry.path().strip_prefix(&self.source).ok()?.to_owned())).collect();
        left.retain(|file| !self.seen.contains(file));
        let group = |file: &PathBuf| {
            let depth = if !file.starts_with("agents") {
                1
            } else if file.iter().any(|part| part == ".sent") {
                4
            } else {
                3
            };
            file.iter().take(depth).collect::<PathBuf>()
        };
        for files in left.chunk_by(|a, b| group(a) == group(b)) {
            let (group, count) = (group(&files[0]), text::count(files.len(), "file"));
            self.note(match group.file_name().and_then(|name| name.to_str()) {
                Some(".sent") => {
                    format!("{}/ was left: {count}, the senders' raw copies of routed mail", group.display())
                }
                _ if group == files[0] => format!("{} was left", group.display()),
                _ => format!("{}/ was left: {count}", group.display()),
            });
        }
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, bytes)).at(path)
}

/// A field as text, whatever its type.
fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { unread, unsent, usd, .. } = self;
        let [agents, mail, tasks] = [(self.agents, "agent"), (self.read + unread, "message"), (self.tasks, "task")]
            .map(|(n, it)| text::count(n, it));
        writeln!(
            f,
            "Imported {agents} with their memory, {mail} ({unread} unread), {tasks}, the board, and ${usd:.2} of past cost."
        )?;
        if unread + unsent > 0 {
            writeln!(
                f,
                "At the first start, {unsent} unsent will be routed, and agents with unread mail or tasks will be woken."
            )?;
        }
        if !self.notes.is_empty() {
            writeln!(f, "\nChanged or not carried over:")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "- {note}"))
    }
}
