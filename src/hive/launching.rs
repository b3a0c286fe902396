//! `launch.toml`: what a role's agents, or one agent, are started with besides their provider's own.

use std::{collections::BTreeMap, io::ErrorKind, path::Path};

use serde::Deserialize;

use super::files;
use crate::model::{AgentId, Provider, Role};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LaunchFile {
    role: BTreeMap<Role, Extras>,
    agent: BTreeMap<AgentId, Extras>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extras {
    /// The default for a hire. The rest then applies only to agents of that provider.
    pub provider: Option<Provider>,
    pub model: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Whether one that reports no events is rung by typing.
    pub typing: Option<bool>,
}

impl LaunchFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let parsed = match files::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
            // Not the error whole, which quotes the line, and that may hold a key.
            Ok(bytes) => toml::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| {
                let line =
                    bytes.iter().take(error.span().map_or(0, |it| it.start)).filter(|it| **it == b'\n').count() + 1;
                format!("line {line}: {}", error.message())
            }),
        };
        parsed.map_err(|problem| format!("{}: {problem}", path.display()))
    }

    pub fn provider_for(&self, role: &Role) -> Option<Provider> {
        self.role.get(role)?.provider.clone()
    }

    /// The agent's own come after its role's.
    pub fn extras(&self, agent: &crate::model::Agent) -> Extras {
        let both = [self.role.get(&agent.role), self.agent.get(&agent.id)].into_iter().flatten().cloned();
        both.filter(|it| it.provider.as_ref().is_none_or(|it| *it == agent.provider)).fold(
            Extras::default(),
            |mut all, next| {
                all.args.extend(next.args);
                all.env.extend(next.env);
                Extras { model: next.model.or(all.model), typing: next.typing.or(all.typing), ..all }
            },
        )
    }
}
