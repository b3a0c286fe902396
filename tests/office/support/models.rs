//! The same scripted model behind OpenAI's Responses and Chat Completions, and Gemini's API.

use std::time::Instant;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response};

use super::api::{Ask, Say, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Responses,
    Chat,
    Gemini,
}

/// With its namespace and its schema.
type Tool<'a> = (&'a str, Option<&'a str>, &'a Value);

fn tools<'a>(list: &'a Value, namespace: Option<&'a str>) -> Vec<Tool<'a>> {
    let one = |tool: &'a Value| match (
        tool.get("functionDeclarations"),
        tool.get("tools"),
        tool.get("function").unwrap_or(tool),
    ) {
        (Some(inner), ..) | (_, Some(inner), _) => tools(inner, tool["name"].as_str()),
        (.., own) => Vec::from_iter(
            own["name"]
                .as_str()
                .map(|name| (name, namespace, own.get("parameters").unwrap_or(&own["parametersJsonSchema"]))),
        ),
    };
    list.as_array().into_iter().flatten().flat_map(one).collect()
}

fn words(value: &Value) -> String {
    match value {
        // Gemini CLI and Qwen Code escape what a hook adds.
        Value::String(text) => text.replace("&gt;", ">") + "\n",
        Value::Array(items) => items.iter().map(words).collect(),
        Value::Object(fields) => fields.values().map(words).collect(),
        _ => String::new(),
    }
}

/// A call in Claude Code's names, as one of a tool that this CLI has offered.
fn call<'a>(offered: &[Tool<'a>], name: &'a str, input: Value) -> (&'a str, Option<&'a str>, Value) {
    let wanted: &[&str] = match name {
        "Bash" => &["exec_command", "shell_command", "run_shell_command", "bash"],
        _ => &[name.trim_start_matches("mcp__hive__")],
    };
    let is_wanted = |tool: &&Tool| {
        wanted.iter().any(|it| tool.0 == *it || (name != "Bash" && tool.0.ends_with(it) && tool.0.contains("hive")))
    };
    match offered.iter().find(is_wanted) {
        Some(&(tool, namespace, schema)) if name == "Bash" => {
            let mut arguments =
                json!({if schema["properties"]["cmd"].is_null() { "command" } else { "cmd" }: input["command"]});
            if schema["required"].to_string().contains("description") {
                arguments["description"] = "A step".into();
            }
            (tool, namespace, arguments)
        }
        Some(&(tool, namespace, _)) => (tool, namespace, input),
        None => (name, None, input),
    }
}

impl Dialect {
    pub fn of(url: &str) -> Option<Self> {
        let ends =
            [("/responses", Self::Responses), ("/chat/completions", Self::Chat), ("generatecontent", Self::Gemini)];
        ends.into_iter().find(|(end, _)| url.split('?').next().unwrap().to_lowercase().ends_with(end)).map(|it| it.1)
    }

    /// Each response takes 1,000 tokens, 400 of them cached, and gives 50, 10 of them thoughts.
    pub fn answer(self, request: Request, body: &Value, model: impl FnOnce(&Ask) -> Say) -> std::io::Result<()> {
        let turns =
            ["input", "messages", "contents"].iter().find_map(|key| body[key].as_array()).cloned().unwrap_or_default();
        let is_models =
            |it: &Value| matches!(it["role"].as_str(), Some("assistant" | "model")) || it["type"] == "function_call";
        let mut offered = tools(&body["tools"], None);
        offered.extend(body["input"].as_array().into_iter().flatten().flat_map(|item| tools(&item["tools"], None)));
        let history = words(&turns.clone().into());
        let ask = Ask {
            at: Instant::now(),
            session: String::new(),
            system: words(&body["instructions"]) + &words(&body["systemInstruction"]) + &history,
            input: words(&turns[turns.iter().rposition(is_models).map_or(0, |last| last + 1)..].into()),
            history,
            tools: offered.iter().map(|it| it.0.to_owned()).collect(),
        };
        // With no tools it is for a title, a summary or the like.
        let aside =
            if body["generationConfig"]["responseMimeType"] == "application/json" { "{}" } else { "A summary." };
        let (said, called) = match if offered.is_empty() { text(aside) } else { model(&ask) } {
            Say::Text(said) => (Some(said), None),
            Say::Tool(name, input) => (None, Some(call(&offered, name, input))),
            Say::Error(status, message) => {
                let error = json!({"error": {"message": message, "code": status}});
                return request.respond(Response::from_string(error.to_string()).with_status_code(status));
            }
        };
        let id = format!("id_{}", fastrand::u64(..));
        let (whole, events) = match self {
            Self::Responses => {
                let item = called.map_or(
                    json!({"id": id, "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": said}]}),
                    |(name, namespace, input)| json!({"id": id, "type": "function_call", "call_id": id, "name": name, "namespace": namespace, "arguments": input.to_string()}),
                );
                let usage = json!({"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 400}, "output_tokens": 50, "output_tokens_details": {"reasoning_tokens": 10}, "total_tokens": 1050});
                let whole = json!({"id": id, "model": body["model"], "output": [item], "usage": usage});
                let events = [
                    json!({"type": "response.created", "response": {"id": id}}),
                    json!({"type": "response.output_item.done", "item": item}),
                    json!({"type": "response.completed", "response": whole}),
                ];
                (whole, events.map(|it| it.to_string()).to_vec())
            }
            Self::Chat => {
                let mut message = json!({"role": "assistant", "content": said});
                let reason = called.map_or("stop", |(name, _, input)| {
                    message["tool_calls"] = json!([{"index": 0, "id": id, "type": "function", "function": {"name": name, "arguments": input.to_string()}}]);
                    "tool_calls"
                });
                let usage = json!({"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 400}, "completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 10}, "total_tokens": 1050});
                let with = |choices: Value, usage: &Value| json!({"id": id, "object": "chat.completion.chunk", "created": 1, "model": body["model"], "choices": choices, "usage": usage});
                let chunks = [
                    with(json!([{"index": 0, "delta": message}]), &Value::Null),
                    with(json!([{"index": 0, "delta": {}, "finish_reason": reason}]), &Value::Null),
                    with(json!([]), &usage),
                ];
                (
                    with(json!([{"index": 0, "message": message, "finish_reason": reason}]), &usage),
                    chunks.iter().map(Value::to_string).chain(["[DONE]".to_owned()]).collect(),
                )
            }
            Self::Gemini => {
                let part = called.map_or(
                    json!({"text": said}),
                    |(name, _, input)| json!({"functionCall": {"name": name, "args": input}}),
                );
                let usage = json!({"promptTokenCount": 1000, "cachedContentTokenCount": 400, "candidatesTokenCount": 40, "thoughtsTokenCount": 10, "totalTokenCount": 1050});
                let whole = json!({"responseId": id, "candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": [part]}}], "usageMetadata": usage});
                (whole.clone(), vec![whole.to_string()])
            }
        };
        let (reply, kind) = match body["stream"] == true || request.url().contains("streamGenerate") {
            true => (events.iter().map(|event| format!("data: {event}\n\n")).collect(), "text/event-stream"),
            false => (whole.to_string(), "application/json"),
        };
        request.respond(Response::from_string(reply).with_header(Header::from_bytes("content-type", kind).unwrap()))
    }
}
