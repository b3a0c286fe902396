//! Keeps the machine from sleeping, through the system's own tool.

use std::{
    io,
    process::{ChildStdin, Command, Stdio},
};

#[cfg(target_os = "macos")]
pub const INHIBITOR: &[&str] = &["caffeinate", "-i"];
#[cfg(not(target_os = "macos"))]
pub const INHIBITOR: &[&str] = &["systemd-inhibit", "--what=idle:sleep", "--who=Hivefloor", "--why=Agents are working"];

/// The inhibitor runs `cat` on this pipe, so it ends when this is dropped and also when the office is killed.
pub struct Awake(#[expect(dead_code, reason = "it is only held")] Option<ChildStdin>);

impl Awake {
    pub fn begin() -> io::Result<Self> {
        let mut command = Command::new(INHIBITOR[0]);
        command.args(&INHIBITOR[1..]).arg("cat").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let pipe = child.stdin.take();
        std::thread::Builder::new().name("awake".into()).spawn(move || child.wait())?;
        Ok(Self(pipe))
    }
}
