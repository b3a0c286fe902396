//! What an agent's CLI waits for: its hooks.

use std::{
    io::{Read, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    process::Command,
    time::Duration,
};

use serde_json::json;

use crate::{
    Samples, row,
    support::{BIN, feed, puppet::Puppet, stdout_of},
    team, time,
};

const PAYLOAD: &str = include_str!("../../tests/fixtures/claude/PreToolUse.Bash.json");

/// The least that a relay written in Node does, against the same office.
const NODE_RELAY: &str = "const socket = require('net').connect(process.env.HIVEFLOOR_SOCKET);
socket.write(process.env.HIVEFLOOR_RUN + '\\thook\\tPreToolUse\\t\\n');
process.stdin.pipe(socket).pipe(process.stdout);";

pub fn round_trip() {
    let office = team();
    // The breaker would take these calls for a loop.
    office.set("repeated_calls = 100000");
    let agent = office.hire_puppet("Ada", "builder");
    let call = |command: &mut Command, payload: &str| time(|| drop(stdout_of(&feed(command, payload.as_bytes()))));
    let ours = Samples::of(300, |_| call(agent.relay().args(["hook", "PreToolUse"]), PAYLOAD));
    row("Hook, whole process, gate included", &ours, "");
    match which::which("node") {
        Ok(node) => {
            let node =
                Samples::of(50, |_| call(agent.command(node.to_str().unwrap()).args(["-e", NODE_RELAY]), PAYLOAD));
            row("  a minimal Node relay", &node, "");
            row("  ours / Node's", format!("1/{:.0}", node.ms(50) / ours.ms(50)), "≤ 1/5");
        }
        Err(_) => row("  a minimal Node relay", "NOT MEASURED: node is not on PATH", ""),
    }
    row(
        "  through `hivefloor hook`",
        Samples::of(100, |_| call(agent.command(BIN).args(["hook", "PreToolUse"]), PAYLOAD)),
        "",
    );
    let script = "cd src && for f in $(git ls-files '*.rs'); do grep -c 'rm -rf' \"$f\" | tee -a /tmp/n; done; cargo test 2>&1 | tail";
    for (work, command) in [
        ("  with a compound command to judge", script.to_owned()),
        ("  with a 100 kB heredoc", format!("cat > a.rs <<'EOF'\n{}EOF", "let a = 1;\n".repeat(9000))),
    ] {
        let payload = json!({"tool_name": "Bash", "tool_input": {"command": command}}).to_string();
        row(work, Samples::of(100, |_| call(agent.relay().args(["hook", "PreToolUse"]), &payload)), "");
    }
    let large = json!({"tool_name": "Write", "tool_input": {"file_path": "a", "content": "line\n".repeat(200_000)}})
        .to_string();
    row("  with a 1 MB payload", Samples::of(50, |_| call(agent.relay().args(["hook", "PreToolUse"]), &large)), "");
}

/// One hook, without the start of a process.
pub fn at_socket(agent: &Puppet) -> Duration {
    time(|| {
        let mut socket = UnixStream::connect(&agent.env["HIVEFLOOR_SOCKET"]).unwrap();
        socket.write_all(format!("{}\thook\tPreToolUse\t\n{PAYLOAD}", agent.env["HIVEFLOOR_RUN"]).as_bytes()).unwrap();
        socket.shutdown(Shutdown::Write).unwrap();
        let mut answer = Vec::new();
        socket.read_to_end(&mut answer).unwrap();
        assert_eq!(answer, b"+");
    })
}
