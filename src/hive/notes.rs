//! The shape of a markdown file of notes: its entries, and the passages that are searched.

use std::ops::Range;

/// About two sentences more than a typical note, so that most notes are one passage.
const PASSAGE_BYTES: usize = 320;
/// A line with no space in it is cut here all the same.
const LONGEST_PIECE: usize = 2 * PASSAGE_BYTES;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Heading,
    /// With the lines that continue it.
    Item,
    /// Or a fenced block.
    Paragraph,
}

/// With the blank lines that follow it, so that a file's entries add up to the file.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Counted from 1.
    pub line: usize,
    /// The last before it, or its own, without the `#`.
    pub heading: &'a str,
}

pub fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut start, mut end) = (Vec::<Entry>::new(), 0, 0);
    let (mut is_fenced, mut is_after_blank, mut heading) = (false, true, "");
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let is_number = first.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
        let kind = match first {
            "" => None,
            _ if is_fenced || line.trim().is_empty() => None,
            _ if first.bytes().all(|it| it == b'#') => Some(Kind::Heading),
            _ if is_number || ["-", "*", "+"].contains(&first) => Some(Kind::Item),
            _ => {
                (is_after_blank || entries.last().is_some_and(|it| it.kind == Kind::Heading)).then_some(Kind::Paragraph)
            }
        };
        // Notes that are plain lines, with no blank between, must not make one endless entry. Nor must an open fence.
        let is_overlong = end - start > if is_fenced { 4000 } else { 1200 } && !line.trim().is_empty();
        if let Some(kind) = kind.or((is_overlong || entries.is_empty()).then_some(Kind::Paragraph)) {
            heading = if kind == Kind::Heading { rest.trim() } else { heading };
            entries.push(Entry { kind, text: "", line: index + 1, heading });
            (start, is_fenced) = (end, false);
        }
        end += line.len();
        entries.last_mut().into_iter().for_each(|entry| entry.text = &text[start..end]);
        is_fenced ^= line.trim_start().starts_with("```") && line.matches("```").count() == 1;
        is_after_blank = line.trim().is_empty();
    }
    entries
}

/// Whole sentences or lines, of which each passage repeats the last of the one before.
pub fn passages(text: &str) -> Vec<Range<usize>> {
    let (mut ends, mut chars) = (vec![0], text.trim_end().char_indices().peekable());
    while let Some((at, c)) = chars.next() {
        let (end, next) = (at + c.len_utf8(), chars.peek().map(|it| it.1));
        let length = end - ends[ends.len() - 1];
        let ends_sentence = matches!((c, next), ('.' | '!' | '?', Some(' ')) | ('\n' | '。', _) | (_, None));
        if ends_sentence || length >= LONGEST_PIECE || (length >= PASSAGE_BYTES && c == ' ') {
            ends.push(end);
        }
    }
    let (mut passages, mut first) = (Vec::new(), 0);
    while first + 1 < ends.len() {
        let last = (first + 2..ends.len())
            .take_while(|it| ends[*it] - ends[first] <= PASSAGE_BYTES)
            .last()
            .unwrap_or(first + 1);
        passages.push(ends[first]..ends[last]);
        first = if last + 1 == ends.len() { last } else { (last - 1).max(first + 1) };
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_item_keeps_its_continuation_and_a_fence_its_contents() {
        let text = "# Title\r\nIntro\r\n\r\n- one\n  more\n\n  - inner\n2. two\n\n```sh\n# no heading\n\n- no item\n```\n## Next\n#hashtag";
        let found: Vec<_> = entries(text).into_iter().map(|it| (it.kind, it.line, it.heading)).collect();
        use Kind::*;
        let title = [(Heading, 1), (Paragraph, 2), (Item, 4), (Item, 8), (Paragraph, 10)]
            .map(|(kind, line)| (kind, line, "Title"));
        assert_eq!(found, [&title[..], &[(Heading, 15, "Next"), (Paragraph, 16, "Next")]].concat());
    }
}
