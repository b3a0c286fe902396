//! The policy's patterns for commands and names.

use serde::Deserialize;

/// Such as `git push -f|--force`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    program: String,
    words: Vec<String>,
    options: Vec<String>,
    absent: Vec<String>,
}

impl TryFrom<String> for Pattern {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut parts = text.split_whitespace();
        let program = parts.next().ok_or("a command needs a program")?.to_ascii_lowercase();
        let (mut words, mut options, mut absent) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            match part.strip_prefix('!') {
                Some(unwanted) => absent.push(unwanted.to_owned()),
                None if part.starts_with('-') => options.push(part.to_owned()),
                None => words.push(part.to_owned()),
            }
        }
        Ok(Self { program, words, options, absent })
    }
}

impl Pattern {
    pub fn matches(&self, program: &str, args: &[String]) -> bool {
        let is_rehearsal = |arg: &String| {
            matches!(arg.as_str(), "--help" | "--dry-run" | "--dryrun" | "--dry-run=client" | "--dry-run=server")
        };
        any_of(&self.program, program)
            && self.options.iter().all(|option| has(args, option))
            && !self.absent.iter().any(|unwanted| has(args, unwanted))
            && !args.iter().any(is_rehearsal)
            && self.has_words(args)
    }

    /// Which options take a value is not known, so a word after an option may be skipped as one.
    fn has_words(&self, args: &[String]) -> bool {
        // For each count of the pattern's words, whether the arguments so far can have matched just those.
        let mut reached = vec![false; self.words.len() + 1];
        reached[0] = true;
        let mut may_be_value = false;
        for arg in args.iter().map(Some).chain([None]) {
            for index in (0..self.words.len()).filter(|&index| self.words[index] == "**") {
                reached[index + 1] |= reached[index];
            }
            let Some(arg) = arg.filter(|_| !reached[self.words.len()]) else { break };
            if !arg.starts_with('-') {
                for (index, word) in self.words.iter().enumerate().rev() {
                    reached[index + 1] |= reached[index] && any_of(word, arg);
                    reached[index] &= may_be_value || word == "**";
                }
            }
            may_be_value = arg.starts_with('-') && !arg.contains('=');
        }
        reached[self.words.len()]
    }
}

fn any_of(choices: &str, text: &str) -> bool {
    choices.split('|').any(|choice| glob(choice, text))
}

/// Whether one of the `choices` is among the arguments: alone, with a value, or as a letter in a group such as `-rf`.
pub fn has(args: &[String], choices: &str) -> bool {
    let is_given = |choice: &str, arg: &str| {
        let letters = arg.strip_prefix('-').filter(|it| it.len() < 8 && it.bytes().all(|c| c.is_ascii_alphabetic()));
        let is_in_group =
            choice.len() == 2 && choice.starts_with('-') && letters.is_some_and(|it| it.contains(&choice[1..]));
        is_in_group
            || glob(choice, arg)
            || (choice.starts_with('-') && arg.split_once('=').is_some_and(|(name, _)| name == choice))
    };
    choices.split('|').any(|choice| args.iter().any(|arg| is_given(choice, arg)))
}

/// `*` is any text, and `[a-c_]` one of those characters.
pub fn glob(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text, mut retry) = (pattern.as_bytes(), text.as_bytes(), None);
    loop {
        let (is_match, length) = match (pattern, text.first()) {
            ([], None) => return true,
            ([b'*', rest @ ..], _) => {
                (pattern, retry) = (rest, Some((rest, text)));
                continue;
            }
            ([b'[', rest @ ..], Some(c)) if let Some(end) = rest.iter().position(|it| *it == b']') => {
                let in_range = rest[..end].windows(3).any(|it| it[1] == b'-' && (it[0]..=it[2]).contains(c));
                (in_range || rest[..end].contains(c), end + 2)
            }
            _ => (!text.is_empty() && pattern.first() == text.first(), 1),
        };
        (pattern, text) = match retry {
            _ if is_match => (&pattern[length..], &text[1..]),
            Some((after_star, [_, shorter @ ..])) => *retry.insert((after_star, shorter)),
            _ => return false,
        };
    }
}
