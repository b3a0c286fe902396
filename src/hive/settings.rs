//! `hivefloor.toml`. The office changes a line of it only when the human asks.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Layout, error::Result, files, keys};
use crate::model::{Extra, Setting, text, word_enum};

/// The template `hive/hivefloor.toml` explains each field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub claude: String,
    pub permission_mode: PermissionMode,
    pub headcount: usize,
    pub max_hops: u32,
    pub mail_per_minute: u32,
    pub nudge_after_seconds: u32,
    pub stop_grace_seconds: u32,
    pub keep_awake: bool,
    pub park_after_seconds: u32,
    pub notify: bool,
    pub beat_seconds: u32,
    pub output_tokens_per_minute: u64,
    pub repeated_calls: usize,
    pub api_errors: u32,
    pub idle_exchanges: u32,
    pub hard_stop: bool,
    pub check: String,
    pub land_unasked: bool,
    pub copy: Vec<String>,
    pub setup: String,
    pub first_port: u16,
    pub ports_each: u16,
    pub check_seconds: u32,
    pub setup_seconds: u32,
    pub git_seconds: u32,
    pub parallel_jobs: usize,
    pub min_free_mib: u64,
    pub memory_bytes: usize,
    pub semantic_model: String,
    #[serde(flatten)]
    unknown: Extra,
}

static KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    static DEFAULTS: LazyLock<Value> = LazyLock::new(|| serde_json::json!(Settings::default()));
    DEFAULTS.as_object().into_iter().flat_map(|all| all.keys()).map(String::as_str).collect()
});

word_enum! {
    /// Claude Code's modes, without the one that bypasses its permissions.
    PermissionMode, "a permission mode that the office allows" {
        Default = "default",
        AcceptEdits = "acceptEdits",
        Plan = "plan",
        DontAsk = "dontAsk",
        Auto = "auto",
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            claude: "claude".to_owned(),
            permission_mode: PermissionMode::Default,
            headcount: 4,
            max_hops: 12,
            mail_per_minute: 10_000,
            nudge_after_seconds: 120,
            stop_grace_seconds: 30,
            keep_awake: true,
            park_after_seconds: 600,
            notify: true,
            beat_seconds: 30,
            output_tokens_per_minute: 60_000,
            repeated_calls: 8,
            api_errors: 5,
            idle_exchanges: 8,
            hard_stop: false,
            check: String::new(),
            land_unasked: false,
            copy: Vec::new(),
            setup: String::new(),
            first_port: 20_000,
            ports_each: 10,
            check_seconds: 1800,
            setup_seconds: 900,
            git_seconds: 300,
            parallel_jobs: 2,
            min_free_mib: 1024,
            memory_bytes: 7000,
            semantic_model: String::new(),
            unknown: Extra::new(),
        }
    }
}

impl Settings {
    pub const MOST_JOBS: usize = 16;

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut table = keys::spell(toml::from_str(text).map_err(|error| error.to_string())?, &KEYS)?;
        // One key at a time first, because serde does not say which key had the wrong type.
        for (key, value) in &mut table {
            let check = |value: &Value| Self::deserialize(Extra::from_iter([(key.clone(), value.clone())]));
            if let Err(error) = check(value) {
                // A number or a truth value in quotes, or one item without its list.
                let unquoted = value.as_str().and_then(|it| it.to_lowercase().parse().ok());
                let mut readings = unquoted.into_iter().chain([Value::Array(vec![value.clone()])]);
                *value = readings.find(|reading| check(reading).is_ok()).ok_or(format!("{key}: {error}"))?;
            }
        }
        Self::deserialize(table).map_err(|error| error.to_string())
    }

    /// In the template's order, each with the comment that stands above it there.
    pub fn list(&self) -> Vec<Setting> {
        let (values, mut help, mut is_used) = (serde_json::json!(self), String::new(), false);
        let setting = |line: &str| {
            let comment = line.strip_prefix("# ");
            if line.is_empty() || (comment.is_some() && std::mem::take(&mut is_used)) {
                help.clear();
            }
            help.extend(comment.map(|comment| format!("{comment} ")));
            let (key, _) = line.split_once(" = ").filter(|_| comment.is_none())?;
            is_used = true;
            Some(Setting { key: key.to_owned(), value: values[key].clone(), help: help.trim_end().to_owned() })
        };
        include_str!("../../hive/hivefloor.toml").lines().filter_map(setting).collect()
    }

    /// A misspelt key would otherwise leave a default in force unnoticed.
    pub(super) fn complaint(&self) -> Option<String> {
        let unknown = text::list(self.unknown.keys());
        let is_within = (1..=Self::MOST_JOBS).contains(&self.parallel_jobs);
        (!unknown.is_empty())
            .then(|| format!("no setting is called {unknown}; the settings are {}", text::list(&*KEYS)))
            .or((!is_within)
                .then(|| format!("parallel_jobs is from 1 to {}; the nearest is in force", Self::MOST_JOBS)))
    }
}

/// Changes one setting, and keeps the file's comments and order. The items of a list are separated by commas.
pub fn configure(layout: &Layout, key: &str, value: &str) -> Result<()> {
    let spell =
        |key: &str| keys::spell(Extra::from_iter([(key.to_owned(), true.into())]), &KEYS).ok()?.keys().next().cloned();
    let key = spell(key).filter(|key| KEYS.contains(&&**key));
    let key = key.ok_or(format!("there is no such setting; the settings are {}", text::list(&*KEYS)))?;
    let new: toml_edit::Value = match &serde_json::json!(Settings::default())[&key] {
        Value::String(_) => value.into(),
        Value::Array(_) => value.split(',').map(str::trim).filter(|item| !item.is_empty()).collect(),
        _ => value.trim().to_lowercase().parse().unwrap_or_else(|_| value.into()),
    };
    let path = layout.settings();
    let broken = |problem: String| super::Error::Broken(format!("{}: {problem}", path.display()));
    let mut file: toml_edit::DocumentMut =
        files::read_text(&path)?.parse().map_err(|error| broken(format!("{error}")))?;
    let written = file
        .iter()
        .map(|(written, _)| written)
        .find(|written| spell(written).as_ref() == Some(&key))
        .unwrap_or(&key)
        .to_owned();
    file[&written] = toml_edit::value(new);
    Settings::parse(&file.to_string())?;
    files::replace(&path, file.to_string().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_states_the_defaults() {
        assert_eq!(Settings::parse(include_str!("../../hive/hivefloor.toml")), Ok(Settings::default()));
        let list = Settings::default().list();
        assert!(list.len() == KEYS.len() && list.iter().all(|it| !it.help.is_empty() && !it.value.is_null()));
    }

    #[test]
    fn keys_and_words_are_read_in_any_case() {
        let settings = Settings::parse("\r\nMax-Hops = \"3\"\r\nPERMISSION_MODE = \"acceptedits\"\r\n").unwrap();
        assert_eq!((settings.max_hops, settings.permission_mode), (3, PermissionMode::AcceptEdits));
        let settings = Settings::parse("check = \"true\"\ncopy = \".env\"\nland_unasked = \"True\"").unwrap();
        assert_eq!((&*settings.check, settings.copy, settings.land_unasked), ("true", vec![".env".to_owned()], true));
    }

    #[test]
    fn mistakes_are_named() {
        assert!(Settings::parse("permission_mode = \"bypassPermissions\"").unwrap_err().contains("office allows"));
        assert!(Settings::parse("headcount = \"many\"").unwrap_err().starts_with("headcount: invalid type"));
        assert!(Settings::parse("headcont = 9").unwrap().complaint().unwrap().contains("called headcont"));
    }
}
