//! Desktop notifications, through the system's own tool. The text is an argument, and never part of a script.

use std::process::{Command, Stdio};

#[cfg(target_os = "macos")]
pub const TOOL: &[&str] = &[
    "osascript",
    "-e",
    "on run a",
    "-e",
    "display notification (item 2 of a) with title (item 1 of a)",
    "-e",
    "end run",
];
#[cfg(not(target_os = "macos"))]
pub const TOOL: &[&str] = &["notify-send", "--app-name=Hivefloor", "--"];

/// A machine without the tool has no desktop to notify, and the entry waits in the queue all the same.
pub fn send(title: &str, body: &str) {
    let mut command = Command::new(TOOL[0]);
    command.args(&TOOL[1..]).arg(title).arg(body).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || command.status());
}
