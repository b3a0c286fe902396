//! Reads a key as it was meant, however its writer has spelt it.

use serde_json::Value;

use crate::model::{Extra, text};

/// Gives each key the first spelling of its entry in `known`, whatever its case and punctuation. An entry may list
/// other names after a space. Null stands for a key that is left out.
pub fn spell(object: Extra, known: &[&str]) -> Result<Extra, String> {
    let letters = |key: &str| key.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let mut spelt = Extra::new();
    for (key, value) in object {
        let wanted = letters(&key);
        let is_named = |name: &str| name.bytes().filter(|&byte| byte != b'_').eq(wanted.bytes());
        let entry = known.iter().find(|entry| entry.split(' ').any(is_named));
        let key = match entry.and_then(|entry| entry.split(' ').next()) {
            Some(_) if value.is_null() => continue,
            Some(name) => name.to_owned(),
            None => key,
        };
        if spelt.insert(key.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
            return Err(format!("\"{}\" is given twice, under two spellings", text::line(&key, 40)));
        }
    }
    Ok(spelt)
}

/// The object that `value` must be, with its keys spelt as `known`.
pub fn object(value: Value, known: &[&str]) -> Result<Extra, String> {
    match value {
        Value::Object(object) => spell(object, known),
        other => Err(format!("expected an object {{…}}, found {}", text::line(&other.to_string(), 40))),
    }
}
