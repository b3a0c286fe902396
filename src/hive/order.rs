//! Parses an outbox file. What has one clear meaning is accepted, however it is spelt; the rest gets a reason.

use serde::Deserialize;
use serde_json::Value;

use super::{files, keys};
use crate::model::{Draft, Extra, Order, text};

pub const MAX_BYTES: u64 = 1 << 20;
pub const TOO_LARGE: &str = "it is larger than the limit of 1 MiB; put the content in a file and send its path";

const MAIL_KEYS: &[&str] = &[
    "to recipient recipients",
    "act",
    "subject",
    "body",
    "in_reply_to reply_to",
    "conversation",
    "id",
    "requires_reply",
    "needs_human",
    "urgent",
    "from",
    "hops",
    "created_at",
];
const ORDER_KEYS: &[&str] = &[
    "do",
    "task id",
    "title",
    "description",
    "assignee",
    "priority",
    "depends_on",
    "result",
    "name",
    "role",
    "capabilities",
    "message",
];

#[derive(Debug, PartialEq)]
pub struct Malformed {
    pub reason: String,
    pub kind: Flaw,
}

/// Whether more writing could still mend the file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    Empty,
    CutShort,
    Wrong,
}

pub fn parse(bytes: &[u8]) -> Result<Order, Malformed> {
    // A write can stop in the middle of a character.
    let text = files::decode(bytes).map_err(|reason| Malformed { reason, kind: Flaw::CutShort })?;
    if text.trim().is_empty() {
        return Err(Malformed { reason: "the file is empty".to_owned(), kind: Flaw::Empty });
    }
    let value = serde_json::from_str(&text).map_err(|error| Malformed {
        reason: format!("it is not valid JSON: {error}"),
        kind: if error.is_eof() { Flaw::CutShort } else { Flaw::Wrong },
    })?;
    order_of(value).map_err(|reason| Malformed { reason, kind: Flaw::Wrong })
}

fn order_of(value: Value) -> Result<Order, String> {
    let object = keys::object(value, &["do"])?;
    let Some(verb) = object.get("do") else { return draft_of(object).map(Order::Mail) };
    let verb = scalar("do", verb)?.to_lowercase().replace(['-', ' '], "_");
    let mut object = keys::spell(object, ORDER_KEYS)?;
    spell_task_values(&mut object);
    object.shift_remove("do");
    let order = match verb.as_str() {
        "hire" => Deserialize::deserialize(object).map(Order::Hire),
        "checkpoint" => Deserialize::deserialize(object).map(Order::Checkpoint),
        _ => {
            object.insert("do".to_owned(), verb.into());
            Deserialize::deserialize(object).map(Order::Task)
        }
    };
    order.map_err(|error| error.to_string())
}

/// People write a task as `7`, and one dependency without its list.
pub(super) fn spell_task_values(object: &mut Extra) {
    fn as_text(value: &mut Value) {
        if value.is_number() {
            *value = value.to_string().into();
        }
    }
    for (key, value) in object {
        match (key.as_str(), &mut *value) {
            ("task" | "id" | "title", _) => as_text(value),
            ("depends_on", Value::Array(tasks)) => tasks.iter_mut().for_each(as_text),
            ("depends_on", Value::Number(task)) => *value = vec![task.to_string()].into(),
            ("depends_on" | "capabilities", Value::String(list)) => *value = split(list).collect(),
            _ => {}
        }
    }
}

fn draft_of(object: Extra) -> Result<Draft, String> {
    let mut object = keys::spell(object, MAIL_KEYS)?;
    if !object.contains_key("body") {
        let alias = |key: &&String| ["message", "text", "content"].contains(&key.to_lowercase().as_str());
        if let Some(body) = object.keys().find(alias).cloned().and_then(|key| object.shift_remove(&key)) {
            object.insert("body".to_owned(), body);
        }
    }
    let mut draft = Draft::default();
    for (key, value) in object {
        let word = || scalar(&key, &value).map(|text| Some(text).filter(|text| !text.is_empty()));
        match key.as_str() {
            "to" => {
                let names =
                    if let Value::Array(names) = &value { names.as_slice() } else { std::slice::from_ref(&value) };
                for name in names {
                    draft.to.extend(split(&scalar("to", name)?));
                }
            }
            "act" => draft.act = word()?.map(|act| act.parse()).transpose()?,
            "subject" => draft.subject = prose(value),
            "body" => draft.body = prose(value),
            "in_reply_to" => draft.in_reply_to = word()?,
            "conversation" => draft.conversation = word()?,
            "id" => draft.sender_id = word()?,
            "requires_reply" => draft.waives_reply = !flag(&key, &value)?,
            "needs_human" => draft.needs_human = flag(&key, &value)?,
            "urgent" => draft.urgent = flag(&key, &value)?,
            // The office knows these better than the sender.
            "from" | "hops" | "created_at" => {}
            _ => drop(draft.extra.insert(key, value)),
        }
    }
    Ok(draft)
}

fn split(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned)
}

fn scalar(key: &str, value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(number) => Ok(number.to_string()),
        other => Err(format!("\"{key}\" must be text, not {}", text::line(&other.to_string(), 40))),
    }
}

/// Structured content is passed on as its JSON. It is not indented, since deep nesting would multiply its size.
fn prose(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

fn flag(key: &str, value: &Value) -> Result<bool, String> {
    match prose(value.clone()).trim().to_lowercase().as_str() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" | "" => Ok(false),
        other => Err(format!("\"{key}\" must be true or false, not {}", text::line(other, 40))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Act, TaskChange, TaskId};

    fn draft(text: &str) -> Draft {
        match parse(text.as_bytes()) {
            Ok(Order::Mail(draft)) => draft,
            other => panic!("{text} gave {other:?}"),
        }
    }

    #[test]
    fn sloppy_mail_means_the_same_as_clean_mail() {
        let clean = draft(r#"{"to":["ada","bo"],"act":"query","body":"hi","needs_human":true}"#);
        assert_eq!((clean.to.len(), clean.act, clean.needs_human), (2, Some(Act::Query), true));
        for sloppy in [
            "\u{feff}\r\n{\"To\":\"ada, bo\",\r\n\"ACT\":\" Query \",\"Body\":\"hi\",\"needsHuman\":\"yes\"}\r\n\r\n",
            r#"{"recipients":["ada","bo"],"act":"query","message":"hi","needs-human":1,"subject":null,"hops":99}"#,
        ] {
            assert_eq!(draft(sloppy), clean);
        }
    }

    #[test]
    fn structured_bodies_and_unknown_keys_are_kept() {
        let mail = draft(r#"{"to":"ada","body":{"files":["a.rs"]},"text":"also","branch":"x"}"#);
        assert_eq!(mail.body, r#"{"files":["a.rs"]}"#);
        assert_eq!(mail.extra.keys().collect::<Vec<_>>(), ["text", "branch"]);
    }

    #[test]
    fn task_orders_take_loose_values() {
        let Ok(Order::Task(TaskChange::AddTask(task))) =
            parse(br#"{"Do":"Add-Task","title":"x","priority":"5","dependsOn":[1,"T2"]}"#)
        else {
            panic!("not a new task");
        };
        assert_eq!((task.priority, task.depends_on), ("5".parse().ok(), vec![TaskId(1), TaskId(2)]));
    }

    #[test]
    fn what_is_unclear_gets_its_cause() {
        for (text, kind, cause) in [
            (" \n", Flaw::Empty, "empty"),
            (r#"{"to":"ada","bo"#, Flaw::CutShort, "line 1 column 15"),
            ("{\"to\":\"ada\",\n\"body\":\"a\nb\"}", Flaw::Wrong, "line 3 column 0"),
            (r#"[{"to":"ada"}]"#, Flaw::Wrong, "expected an object"),
            (r#"{"to":"ada","TO":"bo"}"#, Flaw::Wrong, "\"to\" is given twice"),
            (r#"{"to":"ada","act":"shout"}"#, Flaw::Wrong, "use one of: request"),
            (r#"{"to":{"name":"ada"}}"#, Flaw::Wrong, "\"to\" must be text"),
            (r#"{"do":"add_task","title":"x","asignee":"ada"}"#, Flaw::Wrong, "unknown field `asignee`"),
            (&"[".repeat(100_000), Flaw::Wrong, "recursion limit"),
        ] {
            let malformed = parse(text.as_bytes()).unwrap_err();
            assert!(malformed.reason.contains(cause) && malformed.kind == kind, "{text:.40} gave {malformed:?}");
        }
    }
}
