//! The evaluation set for recall: engineering notes and questions, written and labelled by a model.

use std::fs;

use hivefloor::{hive::Layout, recall};
use serde_json::Value;

use super::Office;

/// The folder that `scripts/test` put the sentence model in.
pub fn model() -> String {
    std::env::var("HIVEFLOOR_TEST_MODEL").expect("scripts/test fetches the model")
}

pub fn half(name: &str) -> Value {
    serde_json::from_slice(
        &fs::read(format!("{}/tests/fixtures/recall/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap(),
    )
    .unwrap()
}

/// For paraphrases and for keywords: the share of questions whose note comes first, and among the first five.
pub fn quality(name: &str, is_semantic: bool) -> [[f64; 2]; 2] {
    let (office, set) = (Office::started(), half(name));
    office.ok(&["stop"]);
    let notes = set["notes"].as_array().unwrap();
    let lines: String =
        notes.iter().map(|it| format!("- {}\n", it["text"].as_str().unwrap().replace('\n', " "))).collect();
    fs::write(office.hive.join("board.md"), lines).unwrap();
    is_semantic.then(|| office.ok(&["semantic", "on", "--model", &model()]));
    ["paraphrase", "keyword"].map(|kind| {
        let rank = |question: &Value| {
            let found =
                recall::search(&Layout::new(&office.hive).unwrap(), question["q"].as_str().unwrap(), 5).unwrap();
            assert_eq!(found.faults, [""; 0]);
            found.hits.iter().position(|hit| notes[hit.line.unwrap() as usize - 1]["id"] == question["note"])
        };
        let ranks: Vec<_> =
            set["questions"].as_array().unwrap().iter().filter(|it| it["kind"] == kind).map(rank).collect();
        [1, 5].map(|top| ranks.iter().flatten().filter(|rank| **rank < top).count() as f64 / ranks.len() as f64)
    })
}
