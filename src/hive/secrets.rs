//! Keeps what looks like a credential out of the log and out of git. Mailboxes keep the real text.

use std::{borrow::Cow, sync::LazyLock};

use regex::bytes::Regex;

/// What is a credential wherever it stands.
const KEY: &str = r"
    sk-[A-Za-z0-9_-]{20,} | [sr]k_live_[A-Za-z0-9]{16,} | gh[pousr]_[A-Za-z0-9]{30,}
  | github_pat_[A-Za-z0-9_]{30,} | glpat-[A-Za-z0-9_-]{20,} | npm_[A-Za-z0-9]{30,} | hf_[A-Za-z0-9]{30,}
  | xox[abprs]-[A-Za-z0-9-]{10,} | A[KS]IA[A-Z0-9]{16} | AIza[A-Za-z0-9_-]{35}
  | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+";
const BEFORE_KEY: &str = r"(?:^|[^A-Za-z0-9]|\\[nrt])";
const PRIVATE_KEY: &str = r"-----BEGIN[A-Z\x20]*PRIVATE\x20KEY----- (?:[A-Za-z0-9+/=\s]|\\[nr])";

/// No pattern can match a quote or end inside an escape, so masked JSON is still JSON.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r#"(?x-u) (?<keep> {BEFORE_KEY} ) (?: {KEY} )
      | (?<label> Bearer\x20 | (?i:password|passwd|secret|token|api_?key|secret_?(?:access_)?key)=(?:'|\\")? )
        [A-Za-z0-9/+_.=-]{{8,}}
      | (?<user> ://[A-Za-z0-9_.-]+: ) [^\s/@"\\]+ (?<host>@)
      | {PRIVATE_KEY}*"#
    );
    Regex::new(&pattern).expect("the pattern is tested")
});

/// The keys in a project's file. Source code is full of `token=name`, so only what can be nothing else counts.
pub fn keys(text: &[u8]) -> Vec<&[u8]> {
    static KEYS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("(?x-u) {BEFORE_KEY} (?: {KEY} ) | {PRIVATE_KEY}{{60,}}")).expect("the pattern is tested")
    });
    // A name such as `sk-loading-spinner-container` has no digit.
    KEYS.find_iter(text).map(|key| key.as_bytes()).filter(|key| key.iter().any(u8::is_ascii_digit)).collect()
}

pub fn mask(text: &[u8]) -> Cow<'_, [u8]> {
    SECRET.replace_all(text, b"${keep}${label}${user}[secret]${host}")
}

#[cfg(test)]
mod tests {
    fn check(text: &str, expected: &str) {
        assert_eq!(String::from_utf8_lossy(&super::mask(text.as_bytes())), expected);
    }

    #[test]
    fn credentials_are_masked_and_their_surroundings_kept() {
        let key = format!("sk-ant-{}", "a1".repeat(12));
        check(&format!(r#"{{"body":"use\n{key}"}}"#), r#"{"body":"use\n[secret]"}"#);
        check("DB_PASSWORD=hunter2hunter2 make", "DB_PASSWORD=[secret] make");
        check("postgres://app:s3cret@db/x", "postgres://app:[secret]@db/x");
        check(r#""-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END""#, r#""[secret]-----END""#);
    }

    #[test]
    fn a_key_in_code_is_found_and_a_mention_is_not() {
        let key = format!("KEY = \"sk-ant-{}\"", "a1".repeat(12));
        assert_eq!(super::keys(key.as_bytes()).len(), 1);
        let code = "f(token=self.token_value) # .sk-loading-spinner-container\nif s == '-----BEGIN PRIVATE KEY-----':";
        assert_eq!(super::keys(code.as_bytes()).len(), 0);
    }

    #[test]
    fn ordinary_text_is_untouched() {
        for text in ["task-list-for-the-whole-of-next-week", "the token is stale", "http://host:8080/a@b"] {
            check(text, text);
        }
    }
}
