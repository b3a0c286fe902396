//! Hivefloor runs terminal coding agents as a team in a pixel-art office. `docs/architecture.md` is the map.

pub mod agents;
pub mod cli;
pub mod guard;
pub mod hive;
pub mod model;
pub mod net;
pub mod recall;
pub mod runtime;
#[cfg(feature = "gui")]
pub mod sim;
#[cfg(feature = "gui")]
pub mod ui;
