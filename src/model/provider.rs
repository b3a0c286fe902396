//! What kind of program an agent is, and what that can and cannot do.

use serde::{Deserialize, Serialize};

use super::{Agent, CliId, Office};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Provider {
    Cli(CliId),
    Custom,
    /// The demo's stand-in, which follows a script and calls no model.
    Scripted,
}

/// Claude Code.
impl Default for Provider {
    fn default() -> Self {
        Self::Cli("claude".parse().expect("it is a slug"))
    }
}

impl std::str::FromStr for Provider {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(|id: CliId| match id.as_str() {
            "custom" => Self::Custom,
            "scripted" => Self::Scripted,
            _ => Self::Cli(id),
        })
    }
}

impl std::fmt::Display for Provider {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Cli(id) => id.as_str(),
            Self::Custom => "custom",
            Self::Scripted => "scripted",
        })
    }
}

/// What views need of a provider's file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CliCard {
    pub id: CliId,
    pub name: String,
    pub is_installed: bool,
    pub install: String,
    pub tested: Option<String>,
    pub has_gate: bool,
    pub has_cost: bool,
    pub can_compact: bool,
    pub lacks: Vec<String>,
}

impl CliCard {
    /// Each is a sentence.
    pub fn shortfalls(&self) -> Vec<String> {
        let known = [
            (self.tested.is_none(), "It is untested."),
            (!self.has_gate, "It has no gate, status or resume, and is rung by typing."),
            (!self.has_cost, "Its cost is not counted."),
        ];
        known.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).chain(self.lacks.clone()).collect()
    }
}

impl Office {
    pub fn cli_of(&self, agent: &Agent) -> Option<&CliCard> {
        self.clis.iter().find(|card| matches!(&agent.provider, Provider::Cli(id) if *id == card.id))
    }

    pub fn check_compaction(&self, agent: &Agent) -> Result<(), String> {
        match agent.provider == Provider::Scripted || self.cli_of(agent).is_some_and(|it| it.can_compact) {
            true => Ok(()),
            false => {
                Err(format!("{} is a {} agent, and the office knows no way to compact it", agent.name, agent.provider))
            }
        }
    }

    pub fn has_gate(&self, agent: &Agent) -> bool {
        agent.provider != Provider::Custom && self.cli_of(agent).is_none_or(|card| card.has_gate)
    }

    /// What the office cannot promise of an agent, in two words.
    pub fn blind_spot(&self, agent: &Agent) -> Option<&'static str> {
        if self.has_gate(agent) {
            self.cli_of(agent).filter(|it| !it.has_cost).map(|_| "no cost")
        } else {
            Some("no gate")
        }
    }
}
