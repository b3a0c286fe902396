//! Any bytes give an order or a reason, and an order means the same when it is written out cleanly.

#![no_main]

use hivefloor::{hive::order::parse, model::Order};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match parse(bytes) {
        Ok(Order::Mail(draft)) => {
            let clean = json!({"to": draft.to, "act": draft.act, "subject": draft.subject, "body": draft.body});
            let Ok(Order::Mail(again)) = parse(clean.to_string().as_bytes()) else { panic!("{clean} is refused") };
            assert_eq!((again.to, again.act, again.subject, again.body), (draft.to, draft.act, draft.subject, draft.body));
        }
        Ok(Order::Task(change)) => assert_eq!(parse(json!(change).to_string().as_bytes()), Ok(Order::Task(change))),
        Ok(Order::Hire(_) | Order::Checkpoint(_)) => {}
        Err(malformed) => assert!(!malformed.reason.is_empty()),
    }
});
