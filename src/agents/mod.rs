//! Agents as processes: their terminals, how they are launched and ended, and what their hooks say of them.

pub mod awake;
pub mod claude;
pub mod courier;
pub mod dialog;
pub mod hook;
pub mod launch;
pub mod notify;
pub mod pty;
pub mod reap;
pub mod screen;
pub mod session;
pub mod typing;
pub mod usage;
pub mod worktree;
