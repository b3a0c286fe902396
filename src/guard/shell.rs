//! Walks a shell script as if running it: every branch is taken, variables and `cd` are followed, and each command
//! yields what it would print, where that can be known.

use std::{collections::HashMap, ops::ControlFlow, path::PathBuf, rc::Rc, sync::LazyLock};

use regex::Regex;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::{
    Gate,
    paths::{Access, Place},
    policy::Kind,
    words::unknown,
};

const MAX_BYTES: usize = 256 << 10;
const LIFTED: &str = "/dev/heredoc/";
const MAX_DEPTH: u32 = 100;
/// Nodes visited and pieces of text handled, which bounds the time that any script can take.
const MAX_STEPS: usize = 50_000;

pub struct Shell<'g, 'a> {
    pub gate: &'g mut Gate<'a>,
    pub scope: Scope,
    pub luck: Luck,
    /// Bodies that were lifted out of a script.
    heredocs: Vec<String>,
    depth: u32,
    steps: usize,
}

/// A `cd` to a folder that is not there leaves the next command in the old one.
#[derive(Default)]
pub struct Luck {
    /// In this walk, each `cd` that may fail does.
    pub is_bad: bool,
    pub has_met_doubt: bool,
    /// An earlier command may have made the folder.
    pub has_made_folders: bool,
    pub last_failed: bool,
}

/// What a subshell gets a copy of.
#[derive(Clone)]
pub struct Scope {
    pub place: Place,
    /// For `cd -`.
    pub previous: Option<PathBuf>,
    pub stops_on_error: bool,
    pub has_exited: bool,
    variables: Rc<HashMap<String, Rc<str>>>,
}

pub fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect::<Vec<_>>().into_iter()
}

/// Walks the script, and once more with its doubtful `cd`s failing if it has any.
pub fn run(gate: &mut Gate, place: &Place, script: &str) {
    for is_bad in [false, true] {
        let scope = Scope {
            place: place.clone(),
            previous: None,
            stops_on_error: false,
            has_exited: false,
            variables: Rc::default(),
        };
        let mut shell =
            Shell { gate, scope, luck: Luck { is_bad, ..Luck::default() }, heredocs: Vec::new(), depth: 0, steps: 0 };
        shell.script(script, None);
        if !shell.luck.has_met_doubt {
            break;
        }
    }
}

fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits the parser");
    // Recovery from errors is the slow part of parsing, and its result would not be used.
    let mut progress =
        |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let read = &mut |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    tree.filter(|tree| !tree.root_node().has_error())
}

/// A `<<` in a comment or a string starts no heredoc, and lifting it would hide the commands after it.
fn lifted_only_heredocs((tree, source): &(Tree, String)) -> bool {
    source.match_indices(LIFTED).all(|(at, _)| {
        let word = tree.root_node().descendant_for_byte_range(at, at + 1);
        word.and_then(|word| word.parent()).is_some_and(|parent| parent.kind() == "file_redirect")
    })
}

impl Shell<'_, '_> {
    pub(super) fn script(&mut self, script: &str, input: Option<&str>) -> String {
        if script.len() > MAX_BYTES || !self.spend(script.len() / 64 + 20) {
            return self.give_up("it is too long");
        }
        // The grammar takes a continued line for two words, where a shell joins them.
        let source = format!("{}\n", script.replace("\\\n", ""));
        let parsed = |source: String| Some((parse(&source)?, source));
        match parsed(source.clone()).or_else(|| parsed(self.lift_heredocs(&source)?).filter(lifted_only_heredocs)) {
            Some((tree, source)) => self.statement(tree.root_node(), &source, input),
            None => self.give_up("it does not parse"),
        }
    }

    /// The grammar fails on a heredoc whose line goes on, as in `<<EOF 2>&1 | tail`. This makes each an input file.
    fn lift_heredocs(&mut self, source: &str) -> Option<String> {
        static START: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(^|[^<])<<-? *(['"\\]?)([A-Za-z_][A-Za-z0-9_]*)['"]?"#).expect("it is tested")
        });
        let (mut lines, mut lifted) = (source.lines(), String::new());
        while let Some(line) = lines.next() {
            let mut copied = 0;
            for start in START.captures_iter(line) {
                let body = lines.by_ref().take_while(|line| line.trim() != &start[3]).collect::<Vec<_>>().join("\n");
                // Unquoted, it would run what it substitutes.
                if start[2].is_empty() && (body.contains("$(") || body.contains('`')) {
                    return None;
                }
                lifted += &format!("{}< {LIFTED}{} ", &line[copied..start.get(1)?.end()], self.heredocs.len());
                self.heredocs.push(body);
                copied = start.get(0)?.end();
            }
            lifted += &format!("{}\n", &line[copied..]);
        }
        Some(lifted)
    }

    pub(super) fn give_up(&mut self, why: &str) -> String {
        self.gate.object(Kind::Unreadable, why);
        unknown()
    }

    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= MAX_STEPS
    }

    pub(super) fn descend(&mut self) -> bool {
        let may = self.spend(1) && self.depth < MAX_DEPTH;
        if may {
            self.depth += 1
        } else {
            drop(self.give_up("it is too long or too deeply nested"))
        }
        may
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub(super) fn variable(&mut self, name: &str) -> String {
        let value = match (self.scope.variables.get(name), name) {
            (Some(value), _) => value.to_string(),
            (None, "PWD") => {
                self.scope.place.cwd.as_ref().map_or_else(unknown, |cwd| cwd.to_string_lossy().into_owned())
            }
            (None, "" | "?" | "!" | "RANDOM") => "0".to_owned(),
            (None, "TMPDIR") => (self.gate.situation.variable)(name).unwrap_or("/tmp".to_owned()),
            (None, _) => (self.gate.situation.variable)(name).unwrap_or_else(unknown),
        };
        self.spend(value.len() / 64);
        value
    }

    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.spend(self.scope.variables.len() / 16);
        Rc::make_mut(&mut self.scope.variables).insert(name.to_owned(), value.into());
    }

    /// Runs `work` and then forgets its `cd` and its variables.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = work(self);
        self.scope = outer;
        result
    }

    pub(super) fn subshell(&mut self, node: Node, source: &str, input: Option<&str>) -> String {
        self.scoped(|shell| shell.sequence(node, source, input))
    }

    fn sequence(&mut self, node: Node, source: &str, input: Option<&str>) -> String {
        let output: String = children(node).map(|child| self.statement(child, source, input)).collect();
        if self.spend(output.len() / 64) { output } else { unknown() }
    }

    /// Returns what it would print.
    fn statement(&mut self, node: Node, source: &str, input: Option<&str>) -> String {
        if !self.descend() {
            return unknown();
        }
        let output = match node.kind() {
            "command" | "redirected_statement" | "list" => self.redirected(node, source, input, Vec::new()),
            "pipeline" => self.pipeline(children(node), source, input),
            "subshell" => self.subshell(node, source, input),
            "variable_assignment" => {
                let value =
                    node.child_by_field_name("value").map(|value| self.value(value, source)).unwrap_or_default();
                let name = node.child_by_field_name("name").map_or("", |name| &source[name.byte_range()]);
                self.set(name, &value);
                String::new()
            }
            "for_statement" => self.for_each(node, source),
            "file_redirect" => self.redirect(node, source, &mut Vec::new()).unwrap_or_default(),
            "command_substitution" | "process_substitution" | "string" | "concatenation" | "expansion" => {
                self.value(node, source);
                String::new()
            }
            _ => self.sequence(node, source, input),
        };
        self.ascend();
        output
    }

    fn pipeline<'t>(&mut self, stages: impl Iterator<Item = Node<'t>>, source: &str, input: Option<&str>) -> String {
        let pipe =
            |input: Option<String>, stage| Some(self.scoped(|shell| shell.statement(stage, source, input.as_deref())));
        stages.fold(input.map(str::to_owned), pipe).unwrap_or_default()
    }

    fn for_each(&mut self, node: Node, source: &str) -> String {
        let name = node.child_by_field_name("variable").map_or("", |name| &source[name.byte_range()]);
        let lists: Vec<_> = node.children_by_field_name("value", &mut node.walk()).collect();
        let values: Vec<_> = lists.into_iter().flat_map(|list| self.words(list, source)).collect();
        for value in if values.is_empty() { vec![unknown()] } else { values } {
            self.set(name, &value);
            node.child_by_field_name("body").map(|body| self.statement(body, source, None));
        }
        unknown()
    }

    /// The grammar hangs redirections on a whole list or pipeline. They belong to its last command.
    fn redirected<'t>(
        &mut self,
        node: Node<'t>,
        source: &str,
        input: Option<&str>,
        mut redirects: Vec<Node<'t>>,
    ) -> String {
        let is_redirect = |child: &Node| child.kind().ends_with("_redirect");
        let mut parts: Vec<_> = children(node).collect();
        if matches!(node.kind(), "command" | "redirected_statement") {
            redirects.splice(..0, parts.extract_if(.., |part| is_redirect(part)));
        }
        match (node.kind(), parts.split_last()) {
            ("redirected_statement", Some((body, _))) => return self.nested(*body, source, input, redirects),
            ("list", Some((last, before))) => {
                let printed: String = before.iter().map(|part| self.statement(*part, source, input)).collect();
                if self.luck.last_failed && node.child(1).is_some_and(|operator| operator.kind() == "&&") {
                    return printed;
                }
                return printed + &self.nested(*last, source, input, redirects);
            }
            ("pipeline", Some((last, before))) => {
                let piped = self.pipeline(before.iter().copied(), source, input);
                return self.scoped(|shell| shell.nested(*last, source, Some(&piped), redirects));
            }
            _ => {}
        }

        let (mut input, mut late_args, mut after) = (input.map(str::to_owned), Vec::new(), Vec::new());
        for redirect in redirects {
            let given = match redirect.kind() {
                "heredoc_redirect" => Some(self.heredoc(redirect, source, &mut late_args, &mut after)),
                _ => self.redirect(redirect, source, &mut late_args),
            };
            input = given.or(input);
        }
        let output = match node.kind() {
            "command" => {
                let (assignments, words): (Vec<_>, Vec<_>) =
                    parts.into_iter().partition(|it| it.kind() == "variable_assignment");
                let unwrapped = |word: Node<'t>| {
                    if word.kind() == "command_name" { word.named_child(0).unwrap_or(word) } else { word }
                };
                let mut args: Vec<_> = words.into_iter().flat_map(|word| self.words(unwrapped(word), source)).collect();
                args.append(&mut late_args);
                assignments.into_iter().for_each(|assignment| drop(self.statement(assignment, source, None)));
                self.command(&args, input.as_deref())
            }
            "redirected_statement" => input.unwrap_or_default(),
            _ => self.statement(node, source, input.as_deref()),
        };
        after.into_iter().fold(output, |output, next| {
            self.statement(next, source, (next.kind() == "pipeline").then_some(output.as_str()))
        })
    }

    fn nested<'t>(&mut self, node: Node<'t>, source: &str, input: Option<&str>, redirects: Vec<Node<'t>>) -> String {
        if !self.descend() {
            return unknown();
        }
        let output = self.redirected(node, source, input, redirects);
        self.ascend();
        output
    }

    /// Returns the body. The grammar also puts the rest of the line here: arguments, redirections, further commands.
    fn heredoc<'t>(
        &mut self,
        node: Node<'t>,
        source: &str,
        args: &mut Vec<String>,
        after: &mut Vec<Node<'t>>,
    ) -> String {
        let mut body = String::new();
        for part in children(node) {
            match part.kind() {
                "heredoc_start" | "heredoc_end" | "file_descriptor" => {}
                "heredoc_body" => body = self.value(part, source),
                "file_redirect" => drop(self.redirect(part, source, args)),
                "word" | "string" | "raw_string" | "concatenation" | "number" | "simple_expansion" => {
                    args.extend(self.words(part, source))
                }
                _ => after.push(part),
            }
        }
        body
    }

    /// Returns the standard input that it gives, if it gives one. Words after its target are the command's arguments.
    fn redirect(&mut self, node: Node, source: &str, args: &mut Vec<String>) -> Option<String> {
        let mut words = children(node).filter(|part| part.kind() != "file_descriptor");
        let target = self.value(words.next()?, source);
        words.for_each(|word| args.extend(self.words(word, source)));
        let operator =
            source[node.byte_range()].trim_start_matches(|c: char| c.is_ascii_digit() || c == '&' || c == ' ');
        let access = match operator.as_bytes() {
            [b'<', b'<', b'<', ..] => return Some(target),
            [b'<', ..] if let Some(index) = target.strip_prefix(LIFTED) => {
                return self.heredocs.get(index.parse::<usize>().ok()?).cloned();
            }
            [b'<', ..] => Access::Read,
            [b'>', b'&', ..] if target.bytes().all(|c| c.is_ascii_digit() || c == b'-') => return None,
            [b'>', b'>', ..] => Access::Add,
            _ => Access::Overwrite,
        };
        if access != Access::Read && !target.starts_with("/dev/") {
            self.gate.note_unscoped();
        }
        self.gate.access(access, &target, &self.scope.place);
        (access == Access::Read).then(unknown)
    }
}
