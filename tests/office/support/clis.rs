//! The other real CLIs, each set up as its user would have it, and pointed at the mock with a made-up key.

use std::{fs, path::PathBuf};

use serde_json::json;

use super::{
    BIN, Office,
    api::{Api, Ask, Say},
    stdout_of,
};

impl Office {
    /// Returns with the office open, unattended, and run by an unprivileged user. Claude Code is there too.
    pub fn with_clis(&mut self, settings: &str, model: impl Fn(&Ask) -> Say + Send + Sync + 'static) -> Api {
        let api = self.with_claude(model);
        let programs =
            std::env::var("HIVEFLOOR_TEST_CLIS").expect("scripts/test installs the CLIs and names their folder");
        let (root, project) = (format!("http://{}", api.server.server_addr()), self.project.to_str().unwrap());
        let url = format!("{root}/v1");
        let quiet = json!({"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}, "privacy": {"usageStatisticsEnabled": false}});
        let with = |more: serde_json::Value| {
            let mut settings = quiet.clone();
            settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            settings.to_string()
        };
        let codex = format!(
            "model = 'mock'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n\
             features = {{daemon_updates = false, plugins = false, remote_plugin = false, apps = false}}\n\
             model_providers.mock = {{name = 'Mock', base_url = '{url}', wire_api = 'responses', env_key = 'OPENAI_API_KEY'}}\n\
             projects.{}.trust_level = 'trusted'\n",
            json!(project)
        );
        let opencode = json!({"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url, "apiKey": "made-up"}, "models": {"mock": {}}});
        let pi = json!({"baseUrl": url, "api": "openai-completions", "apiKey": "made-up", "models": [{"id": "mock"}]});
        let crush = json!({"type": "openai-compat", "base_url": url, "api_key": "made-up", "models": [{"id": "mock", "name": "Mock", "context_window": 200_000}]});
        let trusted = self.project.parent().unwrap().to_str().unwrap();
        let files = [
            (".codex/config.toml", codex),
            (".gemini/settings.json", format!("// Mine\n{}", with(json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"}})))),
            (".gemini/trustedFolders.json", json!({trusted: "TRUST_FOLDER"}).to_string()),
            (".qwen/settings.json", with(json!({"security": {"auth": {"selectedType": "openai"}}, "memory": {"enableManagedAutoMemory": false}, "ui": {"enableFollowupSuggestions": false}}))),
            (".copilot/config.json", json!({"trustedFolders": [trusted]}).to_string()),
            (".config/opencode/opencode.json", json!({"$schema": "https://opencode.ai/config.json", "provider": {"mock": opencode}, "model": "mock/mock", "share": "disabled"}).to_string()),
            (".config/crush/crush.json", json!({"options": {"disable_metrics": true, "disable_provider_auto_update": true, "disable_default_providers": true}, "providers": {"mock": crush}}).to_string()),
            (".pi/agent/models.json", json!({"providers": {"mock": pi}}).to_string()),
            (".pi/agent/settings.json", json!({"defaultProvider": "mock", "defaultModel": "mock", "compaction": {"keepRecentTokens": 1}}).to_string()),
        ];
        for (name, content) in files {
            fs::create_dir_all(self.home.join(name).with_file_name("")).unwrap();
            fs::write(self.home.join(name), content).unwrap();
        }
        let path = format!("{}:{programs}:/usr/bin:/bin", self.bin.display());
        let on = [
            "COPILOT_OFFLINE",
            "npm_config_offline",
            "OPENCODE_DISABLE_AUTOUPDATE",
            "OPENCODE_DISABLE_MODELS_FETCH",
            "OPENCODE_DISABLE_LSP_DOWNLOAD",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS",
            "PI_OFFLINE",
        ];
        let keys = ["OPENAI_API_KEY", "GEMINI_API_KEY", "COPILOT_PROVIDER_API_KEY"].map(|name| (name, "made-up"));
        let places = [
            ("PATH", &*path),
            ("OPENAI_BASE_URL", &url),
            ("COPILOT_PROVIDER_BASE_URL", &url),
            ("GOOGLE_GEMINI_BASE_URL", &root),
        ];
        let rest = [("OPENAI_MODEL", "mock"), ("COPILOT_MODEL", "mock"), ("COPILOT_AUTO_UPDATE", "false")];
        self.env.extend(
            on.map(|name| (name, "true"))
                .into_iter()
                .chain(keys)
                .chain(places)
                .chain(rest)
                .map(|(name, value)| (name, value.into())),
        );

        self.start_with(settings, &["--no-manager"]);
        self.ok(&["unattended", "on"]);
        if rustix::process::geteuid().is_root() {
            self.ok(&["stop"]);
            // Some behave otherwise for root. In this namespace the test's files are an ordinary user's.
            let mut start = self.program("unshare");
            start
                .args(["--user", "--map-user=1000", "--map-group=1000", BIN, "start", "--no-manager", "--hive"])
                .arg(&self.hive);
            stdout_of(&start.output().unwrap());
        }
        api
    }

    /// Those of the user's own settings files that the office has got into.
    pub fn hooks_in_global_settings(&self) -> Vec<PathBuf> {
        let files = [
            ".codex/config.toml",
            ".config/crush/crush.json",
            ".gemini/settings.json",
            ".qwen/settings.json",
            ".copilot/config.json",
            ".config/opencode/opencode.json",
            ".pi/agent/settings.json",
            ".claude/settings.json",
        ];
        let is_ours =
            |text: String| ["relay", "hooks", "plugin.js", "extension.js"].iter().any(|word| text.contains(word));
        files
            .into_iter()
            .map(|name| self.home.join(name))
            .filter(|file| fs::read_to_string(file).is_ok_and(is_ours))
            .collect()
    }
}
