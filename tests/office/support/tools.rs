//! An MCP client for the team tools.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use super::{BIN, puppet::Puppet};

pub struct Tools(Child, Lines<BufReader<ChildStdout>>);

impl Tools {
    pub fn of(agent: &Puppet) -> Self {
        let mut server = agent.command(BIN).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut tools = Self(server, replies);
        tools.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}));
        writeln!(
            tools.0.stdin.as_ref().unwrap(),
            "{}",
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
        )
        .unwrap();
        tools
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        writeln!(
            self.0.stdin.as_ref().unwrap(),
            "{}",
            json!({"jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params})
        )
        .unwrap();
        serde_json::from_str(&self.1.next().unwrap().unwrap()).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        match reply["result"]["content"][0]["text"].as_str() {
            Some(text) if reply["result"]["isError"] != true => Ok(text.to_owned()),
            _ => Err(reply.to_string()),
        }
    }
}

impl Drop for Tools {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        let _ = self.0.wait();
    }
}
