//! The office's one socket, and the three things spoken on it: links, hooks and the team tools.

pub mod client;
pub mod endpoint;
pub mod mcp;
pub mod relay;
pub mod remote;
pub mod server;

/// Of the link's wire format. A client and an office that differ say so instead of misreading each other.
const PROTOCOL: &str = "2";
