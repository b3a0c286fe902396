//! What is particular to each agent CLI, as data. `docs/providers.md` describes the files.

mod dialect;
mod setup;

use std::{collections::BTreeMap, fs, path::Path, sync::Arc};

pub(super) use dialect::holds;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
pub use setup::Setup;

use super::{hook::HookEvent, session::Habits, usage::Usage};
use crate::model::{CliCard, CliId, text};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/providers");

/// Most of its text is MiniJinja templates.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cli {
    pub name: String,
    pub program: String,
    pub install: String,
    pub tested: Option<String>,
    lacks: Vec<String>,
    /// It reports events, and obeys a refusal of a tool call.
    pub hooks: bool,
    /// It reports nothing before its first prompt, and shows this once it can take one.
    ready: Option<String>,
    pub compact: Option<String>,
    /// What it prints before it exits, when the session to resume is gone.
    pub lost_session: Option<String>,
    /// How many ends of a turn in a row can be continued. One more would be dropped without a word.
    pub continuations: u32,
    /// A reply can end its turn. Any other is halted by a restart.
    pub halts: bool,
    pub batches: bool,
    spins: bool,
    args: Vec<Vec<String>>,
    env: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
    mirror: Option<setup::Mirror>,
    /// None, if it speaks Claude Code's format.
    events: Vec<dialect::Event>,
    tools: BTreeMap<String, String>,
    team_tools: Option<String>,
    shell_folder: Option<String>,
    replies: dialect::Replies,
    pub usage: Option<Usage>,
    transcript: Option<String>,
}

impl Default for Cli {
    fn default() -> Self {
        let (name, program, install, tested, lacks, ready, compact, lost_session) = Default::default();
        let (args, env, files, mirror, events, tools, team_tools, shell_folder, replies, usage, transcript) =
            Default::default();
        Self {
            name,
            program,
            install,
            tested,
            lacks,
            hooks: true,
            ready,
            compact,
            lost_session,
            continuations: 8,
            halts: false,
            batches: false,
            spins: false,
            args,
            env,
            files,
            mirror,
            events,
            tools,
            team_tools,
            shell_folder,
            replies,
            usage,
            transcript,
        }
    }
}

impl Cli {
    /// For a custom or a scripted agent, which may speak Claude Code's format and is given nothing.
    pub fn plain(is_scripted: bool) -> Self {
        Self {
            halts: true,
            compact: is_scripted.then(|| "/compact".to_owned()),
            usage: Some(Usage::Named(Default::default())),
            ..Self::default()
        }
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let cli: Self = toml::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(|error| error.to_string())?;
        if cli.name.trim().is_empty() || cli.program.trim().is_empty() {
            return Err("it needs a name and a program".to_owned());
        }
        let events = cli.events.iter().map(dialect::Event::meaning).collect::<Result<Vec<_>, _>>()?;
        if cli.hooks && !events.is_empty() && !events.contains(&HookEvent::PreTool) {
            return Err(
                "none of its events is PreToolUse, so it has no gate; add one, or say `hooks = false`".to_owned()
            );
        }
        Ok(cli)
    }

    pub fn habits(&self, is_custom: bool) -> Habits {
        Habits {
            must_report: self.hooks && !is_custom,
            batches: self.batches,
            spins: self.spins,
            ready: self.ready.clone(),
        }
    }
}

/// The built-in ones, and the user's, each of which replaces any of its name.
#[derive(Default)]
pub struct Clis {
    all: BTreeMap<CliId, Arc<Cli>>,
    /// The files that were left out, each with the reason.
    pub problems: Vec<String>,
}

impl Clis {
    /// `claude` is the setting that names that program.
    pub fn load(own: &Path, claude: &str) -> Self {
        let built_in = BUILT_IN.files().map(|file| (file.path().to_owned(), Ok(file.contents().to_vec())));
        let own = fs::read_dir(own).into_iter().flatten().flatten().map(|it| (it.path(), fs::read(it.path())));
        let mut clis = Self::default();
        for (path, bytes) in
            built_in.chain(own).filter(|(path, _)| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")))
        {
            let id = path.file_stem().unwrap_or_default().to_string_lossy().parse::<CliId>();
            match id.and_then(|id| Ok((id, Cli::parse(&bytes.map_err(|error| error.to_string())?)?))) {
                Ok((id, mut cli)) => {
                    cli.program = if cli.program == "claude" { claude.to_owned() } else { cli.program };
                    clis.all.insert(id, Arc::new(cli));
                }
                Err(problem) => clis.problems.push(format!("{}: {}", path.display(), text::line(&problem, 500))),
            }
        }
        clis
    }

    pub fn get(&self, id: &CliId) -> Result<&Arc<Cli>, String> {
        self.all
            .get(id)
            .ok_or_else(|| format!("there is no provider {id}; use one of {}, or custom", text::list(self.all.keys())))
    }

    pub fn cards(&self, is_installed: impl Fn(&str) -> bool) -> Vec<CliCard> {
        let card = |(id, cli): (&CliId, &Arc<Cli>)| CliCard {
            id: id.clone(),
            name: text::line(&cli.name, 40),
            is_installed: is_installed(&cli.program),
            install: cli.install.clone(),
            tested: cli.tested.clone(),
            has_gate: cli.hooks,
            has_cost: cli.hooks && cli.usage.is_some(),
            can_compact: cli.hooks && cli.compact.is_some(),
            lacks: cli.lacks.clone(),
        };
        self.all.iter().map(card).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_docs_table_is_that_of_the_built_in_files() {
        let clis = Clis::load(Path::new("/none"), "claude");
        assert_eq!(clis.problems, [""; 0]);
        let docs = include_str!("../../../docs/providers.md");
        let rows: Vec<_> = docs
            .lines()
            .skip_while(|line| !line.starts_with("| Provider"))
            .skip(2)
            .take_while(|it| !it.is_empty())
            .collect();
        let row = |it: CliCard| {
            format!(
                "| `{}` | {} | {} | {} |",
                it.id,
                it.name,
                it.tested.clone().unwrap_or_default(),
                it.shortfalls().join(" ")
            )
        };
        assert_eq!(rows, clis.cards(|_| false).into_iter().map(row).collect::<Vec<_>>());
    }
}
