//! The words of the office as types, and the fold that turns events into state. No I/O and no clock.

mod agent;
mod alteration;
mod approval;
mod command;
mod event;
mod fault;
mod feed;
mod floor;
mod history;
mod ids;
mod link;
mod mail;
mod office;
mod placement;
mod provider;
mod review;
mod rewind;
mod screen;
mod spend;
mod tally;
mod task;
pub mod text;
mod work;

pub use agent::*;
pub use alteration::*;
pub use approval::*;
pub use command::*;
pub use event::*;
pub use fault::*;
pub use floor::*;
pub use history::*;
pub use ids::*;
pub use jiff::Timestamp;
pub use link::*;
pub use mail::*;
pub use office::*;
pub use placement::*;
pub use provider::*;
pub use review::*;
pub use rewind::*;
pub use screen::*;
pub use spend::*;
pub use tally::*;
pub use task::*;
pub use work::*;

/// Keys that a person or an agent added to a stored record. They are written back as they came.
pub type Extra = serde_json::Map<String, serde_json::Value>;

/// Declares an enum that is stored as a word and read in any letter case.
macro_rules! word_enum {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String", into = "&'static str")]
        pub enum $name { $($(#[$doc])* $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                Self::ALL.iter().copied().find(|it| it.word().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
                    format!("\"{}\" is not {}; use one of: {}", $crate::model::text::line(text, 40), $what, [$($word),+].join(", "))
                })
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for &'static str {
            fn from(it: $name) -> Self {
                it.word()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }
    };
}
pub(crate) use word_enum;
