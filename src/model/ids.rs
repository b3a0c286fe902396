//! Identifiers. Those that name a file or folder can hold nothing that leaves it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{Provider, Timestamp, text};

/// Stores a type as the text of its `Display`, and checks it with its `FromStr`.
macro_rules! stored_as_text {
    ($($name:ident),+) => {$(
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.to_string()
            }
        }
    )+};
}
stored_as_text!(Provider, MessageId, TaskId, ApprovalId, Party, Address);

/// Declares a lower-case name that is safe as a file name.
macro_rules! slug {
    ($(#[$doc:meta])* $name:ident, $what:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let slug = text.trim().to_ascii_lowercase();
                let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
                if (1..=64).contains(&slug.len()) && slug.chars().all(allowed) {
                    Ok(Self(slug))
                } else {
                    Err(format!("\"{}\" is not {}: use up to 64 letters, digits, - and _", text::line(text, 40), $what))
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        stored_as_text!($name);
    };
}

slug!(
    /// The name of a provider's file.
    CliId,
    "a provider"
);
slug!(
    /// An agent's folder name. It is never given out twice in one hive.
    AgentId,
    "an agent id"
);
slug!(
    /// The stem of a file in `roles/`.
    Role,
    "a role"
);
slug!(SeatId, "a seat");

impl AgentId {
    /// The first id made from `text` that is not `taken`.
    pub fn derive(text: &str, taken: impl Fn(&Self) -> bool) -> Self {
        let text: String = text.nfd().filter(|c| !is_combining_mark(*c)).collect();
        let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut stem = if words.is_empty() { "agent".to_owned() } else { words.join("-").to_ascii_lowercase() };
        stem.truncate(48);
        let mut id = Self(stem.clone());
        for n in 2.. {
            if !taken(&id) && matches!(id.0.parse(), Ok(Address::One(Party::Agent(_)))) {
                break;
            }
            id = Self(format!("{stem}-{n}"));
        }
        id
    }
}

impl Role {
    pub fn manager() -> Self {
        Self("manager".into())
    }

    pub fn builder() -> Self {
        Self("builder".into())
    }

    /// One who takes this role cannot go on with the tasks that it had, since it edits nothing.
    pub fn drops_tasks(&self) -> bool {
        self.is_manager() || self.is_reviewer()
    }

    pub fn is_reviewer(&self) -> bool {
        self.0 == "reviewer"
    }

    pub fn is_manager(&self) -> bool {
        self.0 == "manager"
    }
}

/// Given by the office, never by a sender. It holds its own time, so a message's file is found with no index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct MessageId(u64);

impl MessageId {
    const DIGITS: u32 = 11;
    const PER_MS: u64 = 36 * 36 * 36;

    /// An id for `time`. The `salt` keeps apart ids made in one millisecond, as after a clock is set back.
    pub fn at(time: Timestamp, salt: u64) -> Self {
        let ms = u64::try_from(time.as_millisecond()).unwrap_or(0);
        Self(ms * Self::PER_MS + salt % Self::PER_MS)
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn time(self) -> Timestamp {
        Timestamp::from_millisecond((self.0 / Self::PER_MS) as i64).unwrap_or(Timestamp::MAX)
    }

    /// One of 16 evenly filled groups.
    pub fn shard(self) -> u64 {
        self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 60
    }
}

impl FromStr for MessageId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let digits = Self::DIGITS as usize..=Self::DIGITS as usize + 1;
        match u64::from_str_radix(text, 36) {
            Ok(id) if digits.contains(&text.len()) => Ok(Self(id)),
            _ => Err(format!("\"{}\" is not a message id", text::line(text, 40))),
        }
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = Self::DIGITS.max(self.0.checked_ilog(36).unwrap_or(0) + 1);
        let digit = |place| char::from_digit((self.0 / 36u64.pow(place) % 36) as u32, 36);
        f.pad(&(0..digits).rev().filter_map(digit).collect::<String>())
    }
}

/// The name of a thread: the id of its first message, unless its sender chose one.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ConversationId(pub String);

/// Declares a count that is written with a letter before it.
macro_rules! numbered {
    ($name:ident, $letter:literal, $what:literal) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub struct $name(pub u32);

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let number = text.trim().to_lowercase().trim_start_matches([$letter, '#']).parse();
                number
                    .map(Self)
                    .map_err(|_| format!("\"{}\" is not {} such as {}7", text::line(text, 40), $what, $letter))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&format!("{}{}", $letter, self.0))
            }
        }
    };
}

numbered!(TaskId, 't', "a task id");
numbered!(ApprovalId, 'a', "an approval id");

/// Someone who sends or gets mail.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Party {
    Human,
    /// The program itself. It sends notices and has no inbox.
    Office,
    Agent(AgentId),
}

impl Party {
    pub fn agent(&self) -> Option<&AgentId> {
        match self {
            Self::Agent(id) => Some(id),
            Self::Human | Self::Office => None,
        }
    }
}

impl From<&AgentId> for Party {
    fn from(id: &AgentId) -> Self {
        Self::Agent(id.clone())
    }
}

impl FromStr for Party {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let id: AgentId = text.parse()?;
        Ok(match id.as_str() {
            "human" => Self::Human,
            "office" => Self::Office,
            _ => Self::Agent(id),
        })
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Human => "human",
            Self::Office => "office",
            Self::Agent(id) => id.as_str(),
        })
    }
}

/// The `to` of a delivered message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Address {
    One(Party),
    Broadcast,
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "broadcast" { Ok(Self::Broadcast) } else { text.parse().map(Self::One) }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(party) => party.fmt(f),
            Self::Broadcast => f.pad("broadcast"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_id_is_never_a_path_or_an_address() {
        assert!("../x".parse::<AgentId>().is_err());
        assert_eq!(AgentId::derive("../Ada Lovelace", |_| false).as_str(), "ada-lovelace");
        assert_eq!(AgentId::derive("小明", |_| false).as_str(), "agent");
        assert_eq!(AgentId::derive("Human!", |_| false).as_str(), "human-2");
        assert_eq!(AgentId::derive("Ada", |id| id.as_str() == "ada").as_str(), "ada-2");
    }

    #[test]
    fn a_message_id_keeps_its_time_through_text() {
        for time in ["1970-01-01T00:00:00Z", "2027-01-02T13:01:46.525Z", "2100-01-01T00:00:00Z"] {
            let time: Timestamp = time.parse().unwrap();
            let id = MessageId::at(time, 77);
            assert_eq!(id.to_string().to_uppercase().parse(), Ok(id));
            assert_eq!(id.time(), time);
        }
    }
}
