//! Fills in a provider's templates: its files, arguments and variables. No settings file of the user's changes.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};

use minijinja::{Environment, Value, context, value::Serde};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{BUILT_IN, Cli};
use crate::agents::launch::Launch;

/// What the templates can name, besides `env`, `variables` and `events`.
#[derive(Serialize)]
pub struct Setup<'a> {
    pub name: &'a str,
    pub model: &'a str,
    /// The one to go on with. Empty for a new one.
    pub session: &'a str,
    pub briefing: &'a str,
    pub permission_mode: &'a str,
    pub unattended: bool,
    /// For its generated files, outside the hive.
    pub dir: &'a Path,
    pub relay: &'a Path,
    pub hive: &'a Path,
    /// Its folder in the hive.
    pub own: &'a Path,
    /// What it may change without asking.
    pub writable: Vec<PathBuf>,
}

/// A folder of the user's, seen through one of the agent's own. Generated files are added to the user's of that name.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mirror {
    from: String,
    to: PathBuf,
    #[serde(default)]
    except: Vec<String>,
}

pub(super) static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_auto_escape_callback(|_| minijinja::AutoEscape::None);
    templates.add_filter("json", |value: Value| serde_json::to_string(&value).unwrap_or_default());
    templates.add_filter("sha256", |text: &str| {
        Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    });
    templates.add_filter("snake", |name: &str| {
        let letters = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        letters.skip_while(|c| *c == '_').collect::<String>()
    });
    templates.add_filter("gitignore", |path: &str| {
        let escape = |c| ['\\', '*', '?', '[', ']', '(', ')'].contains(&c).then_some('\\').into_iter().chain([c]);
        path.chars().flat_map(escape).collect::<String>() + if Path::new(path).is_dir() { "/**" } else { "" }
    });
    for (name, script) in
        BUILT_IN.files().filter_map(|it| it.path().to_str().zip(it.contents_utf8())).filter(|it| it.0.ends_with(".js"))
    {
        templates.add_template(name, script).expect("the scripts are tested");
    }
    templates
});

pub(super) fn render(template: &str, facts: impl Serialize) -> Result<String, String> {
    TEMPLATES.render_str(template, Serde(facts)).map_err(|error| format!("a template of its provider fails: {error}"))
}

fn as_text(env: &BTreeMap<OsString, OsString>) -> BTreeMap<&str, &str> {
    env.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str())).collect()
}

impl Cli {
    pub fn configure(&self, launch: &mut Launch, setup: &Setup) -> Result<(), String> {
        let env = as_text(&launch.env);
        // Some CLIs give an MCP server only the variables that they are told to.
        let variables: BTreeMap<_, _> =
            env.iter().filter(|(name, _)| ["HIVEFLOOR_SOCKET", "HIVEFLOOR_RUN"].contains(name)).collect();
        let facts = context! { env => Serde(&env), variables => Serde(variables), events => Serde(self.subscriptions(setup.relay)), ..Value::from(Serde(setup)) };
        let mirror = self
            .mirror
            .as_ref()
            .map(|it| render(&it.from, &facts).map(|from| (it, PathBuf::from(from))))
            .transpose()?;
        let failed = |path: &Path, error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
        for (name, template) in &self.files {
            let (file, mut text) = (setup.dir.join(name), render(template, &facts)?);
            if !Path::new(name).components().all(|it| matches!(it, Component::Normal(_))) {
                return Err(format!("its provider's file {name} is outside its folder"));
            }
            let users =
                mirror.as_ref().and_then(|(it, from)| Some(from.join(Path::new(name).strip_prefix(&it.to).ok()?)));
            if let Some(users) = users.filter(|it| it.exists()) {
                let old =
                    encoding_rs::UTF_8.decode(&fs::read(&users).map_err(|it| failed(&users, &it))?).0.into_owned();
                text = if name.ends_with(".json") {
                    merge_json(&old, &text).map_err(|it| failed(&users, &it))?
                } else {
                    format!("{old}\n\n{text}")
                };
            }
            // It may be a link from before, which must not be written through.
            let _ = fs::remove_file(&file);
            fs::create_dir_all(file.with_file_name(""))
                .and_then(|()| fs::write(&file, text))
                .map_err(|it| failed(&file, &it))?;
        }
        for (mirror, from) in mirror.iter() {
            for entry in fs::read_dir(from)
                .into_iter()
                .flatten()
                .flatten()
                .filter(|it| mirror.except.iter().all(|name| it.file_name() != **name))
            {
                // What is there already is generated, or is this link.
                let _ = std::os::unix::fs::symlink(entry.path(), setup.dir.join(&mirror.to).join(entry.file_name()));
            }
        }
        let mut args = Vec::new();
        for group in &self.args {
            let words = group.iter().map(|word| render(word, &facts)).collect::<Result<Vec<_>, _>>()?;
            args.extend(words.iter().filter(|_| words.iter().all(|it| !it.is_empty())).map(OsString::from));
        }
        launch.args.splice(..0, args);
        self.env.iter().try_for_each(|(name, value)| render(value, &facts).map(|value| launch.set(name, value)))
    }

    /// Whether a change of the unattended mode needs a new process.
    pub fn takes_unattended_at_launch(&self) -> bool {
        self.args
            .iter()
            .flatten()
            .chain(self.env.values())
            .chain(self.files.values())
            .any(|it| it.contains("unattended"))
    }

    /// For one whose events do not name it.
    pub fn transcript(&self, session: &str, env: &BTreeMap<OsString, OsString>) -> Option<PathBuf> {
        render(self.transcript.as_ref()?, context! { session, env => Serde(as_text(env)) }).ok().map(PathBuf::from)
    }
}

fn merge_json(old: &str, new: &str) -> serde_json::Result<String> {
    use serde_json::Value::{self, Array, Object};
    fn merge(old: &mut Value, new: Value) {
        match (old, new) {
            (Object(old), Object(new)) => {
                new.into_iter().for_each(|(key, new)| merge(old.entry(key).or_insert(Value::Null), new))
            }
            (Array(old), Array(new)) => old.extend(new),
            (old, new) => *old = new,
        }
    }
    let mut merged = serde_json::from_reader(json_comments::StripComments::new(old.as_bytes()))?;
    merge(&mut merged, serde_json::from_str(new)?);
    Ok(merged.to_string())
}
