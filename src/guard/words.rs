//! Expands shell words as far as that can be done without running anything.

use tree_sitter::Node;

use super::shell::{Shell, children};

/// Stands for text that only running the command would give.
pub const UNKNOWN: char = '\u{E000}';
/// Of the words that one word expands to, and of the bytes in one.
const MAX_WORDS: usize = 64;
const MAX_BYTES: usize = 1 << 18;

pub fn unknown() -> String {
    UNKNOWN.to_string()
}

/// The words of a command's output. What is unknown there may name any number of files.
pub fn many(output: &str) -> Vec<String> {
    output
        .split_whitespace()
        .map(|word| if word.ends_with(UNKNOWN) { format!("{word}*") } else { word.to_owned() })
        .collect()
}

const HOMES: &str = if cfg!(target_os = "macos") { "/Users" } else { "/home" };

impl Shell<'_, '_> {
    /// The arguments that a word becomes.
    pub(super) fn words(&mut self, node: Node, source: &str) -> Vec<String> {
        let (value, raw) = (self.value(node, source), &source[node.byte_range()]);
        match node.kind() {
            "command_substitution" => many(&value),
            "simple_expansion" | "expansion" => value.split_whitespace().map(str::to_owned).collect(),
            "string" if raw.contains("[@]") || raw == "\"$@\"" => value.split_whitespace().map(str::to_owned).collect(),
            "concatenation" if raw.contains('{') => braces(value),
            _ => vec![value],
        }
    }

    /// The word as one piece of text. Commands that are substituted into it are judged on the way.
    pub(super) fn value(&mut self, node: Node, source: &str) -> String {
        let raw = &source[node.byte_range()];
        if !self.descend() {
            return unknown();
        }
        let value = match node.kind() {
            "word" | "number" if raw == "~" || raw.starts_with("~/") => self.variable("HOME") + &unescape(&raw[1..]),
            "word" if raw.starts_with('~') => format!("{HOMES}/{}", &raw[1..]),
            "word" | "number" => unescape(raw),
            "raw_string" => strip(raw, 1, 1).to_owned(),
            "ansi_c_string" if raw.contains("\\x") || raw.contains("\\0") || raw.contains("\\1") => unknown(),
            "ansi_c_string" => strip(raw, 2, 1).replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'"),
            "string" => {
                let text = self.interpolate(node, source);
                strip(&text, 1, 1).to_owned()
            }
            "string_content" => unescape_quoted(raw),
            "heredoc_body" => self.interpolate(node, source),
            "concatenation" | "command_name" | "translated_string" => {
                children(node).map(|part| self.value(part, source)).collect()
            }
            "array" => children(node).map(|item| self.value(item, source)).collect::<Vec<_>>().join(" "),
            "simple_expansion" => self.variable(raw.trim_start().trim_start_matches('$')),
            "expansion" => self.expansion(node, source),
            "command_substitution" => self.subshell(node, source, None).trim_end().to_owned(),
            "process_substitution" => format!("/dev/fd/{}", self.subshell(node, source, None)),
            "heredoc_content" | "brace_expression" => raw.to_owned(),
            _ => {
                children(node).for_each(|part| drop(self.value(part, source)));
                unknown()
            }
        };
        self.ascend();
        if value.len() > MAX_BYTES { self.give_up("a word is too long") } else { value }
    }

    /// The node's text with each part of it expanded.
    fn interpolate(&mut self, node: Node, source: &str) -> String {
        let (mut text, mut at) = (String::new(), node.start_byte());
        for part in children(node) {
            // The grammar counts the space before an expansion as part of it.
            let raw = &source[part.byte_range()];
            let lead = if part.kind().contains("content") { 0 } else { raw.len() - raw.trim_start().len() };
            text += source.get(at..part.start_byte() + lead).unwrap_or_default();
            text += &self.value(part, source);
            at = part.end_byte();
            if text.len() > MAX_BYTES {
                break;
            }
        }
        text + source.get(at..node.end_byte()).unwrap_or_default()
    }

    /// `${name}`, `${name:-default}` and the like.
    fn expansion(&mut self, node: Node, source: &str) -> String {
        let inner = strip(source[node.byte_range()].trim_start(), 2, 1);
        let (name, rest) =
            inner.split_at(inner.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(inner.len()));
        let default: String = children(node).skip(1).map(|part| self.value(part, source)).collect();
        let value = self.variable(name);
        match rest.trim_start_matches(':').chars().next() {
            Some('-' | '=') if value.is_empty() || value == unknown() => default,
            None | Some('-' | '=' | '?' | '[') => value,
            _ => unknown(),
        }
    }
}

fn strip(text: &str, front: usize, back: usize) -> &str {
    text.get(front..text.len().saturating_sub(back)).unwrap_or_default()
}

fn unescape(word: &str) -> String {
    let mut chars = word.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) }))
        .filter(|c| *c != '\n')
        .collect()
}

fn unescape_quoted(text: &str) -> String {
    let mut chars = text.chars().peekable();
    let is_special = |c: &char| matches!(c, '"' | '\\' | '$' | '`');
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next_if(is_special).unwrap_or(c) } else { c }))
        .collect()
}

/// `a/{b,c}` as `a/b` and `a/c`.
fn braces(word: String) -> Vec<String> {
    let (mut done, mut pending) = (Vec::new(), vec![word]);
    while let Some(word) = pending.pop() {
        let group = word
            .split_once('}')
            .and_then(|(front, back)| Some((front.rsplit_once('{')?, back)))
            .filter(|((_, it), _)| it.contains(','));
        match group {
            Some(_) if done.len() + pending.len() > MAX_WORDS => done.push(unknown()),
            Some(((front, choices), back)) => {
                pending.extend(choices.rsplit(',').take(MAX_WORDS).map(|choice| format!("{front}{choice}{back}")))
            }
            None => done.push(word),
        }
    }
    done
}
