//! A scripted stand-in for the Anthropic Messages API on loopback, and the real Claude Code pointed at it.

use std::{
    fs,
    sync::{Arc, Mutex},
    thread,
    time::Instant,
};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::Office;

/// One request for a turn's next step.
#[derive(Debug, Clone)]
pub struct Ask {
    #[allow(dead_code, reason = "only the benchmarks time requests")]
    pub at: Instant,
    pub session: String,
    pub system: String,
    /// Everything since the model last spoke.
    pub input: String,
    /// The whole conversation.
    pub history: String,
    pub tools: Vec<String>,
}

pub enum Say {
    Text(String),
    Tool(&'static str, Value),
    Error(u16, &'static str),
}

pub fn text(text: &str) -> Say {
    Say::Text(text.to_owned())
}

impl Ask {
    pub fn is(&self, name: &str) -> bool {
        self.system.contains(&format!("You are {name}, one of a team"))
    }

    pub fn has(&self, text: &str) -> bool {
        self.input.contains(text)
    }

    /// The id of the first message from `sender` in the conversation.
    pub fn mail_from(&self, sender: &str) -> String {
        self.history.split(&format!(" from {sender} [")).next().unwrap().rsplit(' ').next().unwrap().to_owned()
    }
}

pub struct Api {
    pub(super) server: Arc<Server>,
    asks: Arc<Mutex<Vec<Ask>>>,
}

impl Api {
    pub fn asks(&self) -> Vec<Ask> {
        self.asks.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn await_ask(&self, text: &str) -> Ask {
        let found = super::poll(|| self.asks().into_iter().find(|ask| ask.has(text)));
        found.unwrap_or_else(|| {
            panic!("no request had {text:?}: {:#?}", self.asks().iter().map(|it| &it.input).collect::<Vec<_>>())
        })
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Office {
    /// Puts the Claude Code that `scripts/test` installed on PATH, with a made-up token, and `model` behind it.
    pub fn with_claude(&mut self, model: impl Fn(&Ask) -> Say + Send + Sync + 'static) -> Api {
        let claude = std::env::var_os("HIVEFLOOR_TEST_CLAUDE").expect("scripts/test installs Claude Code and names it");
        fs::remove_file(self.bin.join("claude")).unwrap();
        std::os::unix::fs::symlink(claude, self.bin.join("claude")).unwrap();
        self.trust(true);

        let api = Api { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), asks: Arc::default() };
        let url = format!("http://{}", api.server.server_addr());
        let fixed = [
            ("ANTHROPIC_BASE_URL", &*url),
            ("ANTHROPIC_AUTH_TOKEN", "made-up-token"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("SHELL", "/bin/bash"),
        ];
        self.env.extend(fixed.map(|(name, value)| (name, value.into())));
        self.env
            .extend(["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, self.scratch.path().into())));

        let (server, asks, model) = (api.server.clone(), api.asks.clone(), Arc::new(model));
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let (asks, model) = (asks.clone(), model.clone());
                thread::spawn(move || answer(request, &asks, &*model));
            }
        });
        api
    }

    /// Answers Claude Code's first-run dialogs in the scratch HOME, the one about the folder only if `trusted`.
    pub fn trust(&self, trusted: bool) {
        let projects = json!({self.project.to_str().unwrap(): {"hasTrustDialogAccepted": trusted}});
        fs::write(
            self.home.join(".claude.json"),
            json!({"hasCompletedOnboarding": true, "projects": projects}).to_string(),
        )
        .unwrap();
    }
}

fn answer(mut request: tiny_http::Request, asks: &Mutex<Vec<Ask>>, model: &dyn Fn(&Ask) -> Say) -> std::io::Result<()> {
    let at = Instant::now();
    let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    if let Some(dialect) = super::models::Dialect::of(request.url()) {
        return dialect.answer(request, &body, |ask| {
            asks.lock().unwrap().push(ask.clone());
            model(ask)
        });
    }
    let Some(messages) =
        body["messages"].as_array().filter(|_| request.url().split('?').next() == Some("/v1/messages"))
    else {
        return request.respond(Response::empty(404));
    };
    let since = messages.iter().rposition(|message| message["role"] == "assistant").map_or(0, |last| last + 1);
    let session = request.headers().iter().find(|header| header.field.equiv("x-claude-code-session-id"));
    let ask = Ask {
        at,
        session: session.map(|header| header.value.to_string()).unwrap_or_default(),
        system: flatten(&body["system"]),
        input: flatten(&messages[since..].into()),
        history: flatten(&body["messages"]),
        tools: body["tools"].as_array().into_iter().flatten().map(|tool| flatten(&tool["name"])).collect(),
    };
    // A request that offers no tools is for a title or the like.
    let said = if ask.tools.is_empty() {
        text("ok")
    } else {
        asks.lock().unwrap().push(ask.clone());
        model(&ask)
    };
    let id = fastrand::u64(..);
    let (block, delta, stop) = match said {
        Say::Text(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Say::Tool(name, input) => {
            let block = json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}});
            (block, json!({"type": "input_json_delta", "partial_json": input.to_string()}), "tool_use")
        }
        Say::Error(status, kind) => {
            let error = json!({"type": "error", "error": {"type": kind, "message": "refused by the mock"}});
            return request.respond(Response::from_string(error.to_string()).with_status_code(status));
        }
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 1});
    let message = json!({"id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage});
    let events = [
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}),
        json!({"type": "message_stop"}),
    ];
    let stream = events.map(|event| format!("event: {}\ndata: {event}\n\n", flatten(&event["type"]))).concat();
    request.respond(
        Response::from_string(stream).with_header(Header::from_bytes("content-type", "text/event-stream").unwrap()),
    )
}

/// The text of a string, a block or a list of them, tool results included.
fn flatten(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(flatten).collect::<Vec<_>>().join("\n"),
        Value::Object(block) => block.get("text").or(block.get("content")).map(flatten).unwrap_or_default(),
        _ => String::new(),
    }
}
