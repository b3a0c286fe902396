//! Agents as processes: their terminals, how they are launched and ended, and what their hooks say of them.

pub mod awake;
pub mod courier;
pub mod dialog;
pub mod doorbell;
pub mod hook;
pub mod launch;
pub mod notify;
pub mod provider;
pub mod pty;
pub mod reap;
pub mod screen;
pub mod session;
pub mod typing;
pub mod usage;
pub mod worktree;
