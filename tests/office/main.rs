//! The real program, driven as its users and its agents drive it. One binary, since each would link Bevy.
//!
//! Tests marked `ignore` need what `scripts/test` installs, and fail without it.

mod claude;
mod claude_control;
mod claude_landing;
mod commands;
mod control;
mod durability;
#[cfg(feature = "gui")]
mod floor;
mod import;
mod landing;
mod launching;
mod layers;
#[cfg(target_os = "linux")]
mod limits;
mod mail;
mod manual;
mod memory;
mod moves;
mod providers;
#[cfg(feature = "gui")]
mod remote;
#[cfg(feature = "gui")]
mod screenshot;
mod seating;
mod support;
#[cfg(feature = "gui")]
mod timelapse;
mod tools;
mod turns;
mod typing;
#[cfg(feature = "gui")]
mod window;
mod worktrees;
