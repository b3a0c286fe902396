//! What well-known programs do to the files that they are given, and what they print.

use super::{paths::Access, pattern::has, policy::Kind, shell::Shell, words::unknown, wrappers::after_options};

/// They show or pass on the content of each file that they are given.
const READERS: &str =
    "cat tac bat head tail less more nl cut sort uniq strings xxd od hexdump base64 diff tar zip curl wget nc";
/// As those, but their first argument is a pattern or a program.
const FILTERS: &str = "grep egrep fgrep rg ag awk gawk sed jq yq";
/// They print only part of their input, so a list of files stays a list of those files.
const NARROWERS: &str = "cat tee sort uniq head tail grep";

impl Shell<'_, '_> {
    pub(super) fn effects(&mut self, program: &str, args: &[String], input: Option<&str>) -> String {
        let (policy, line) = (self.gate.policy, || format!("{program} {}", args.join(" ")));
        let folder = self.scope.place.cwd.clone().filter(|_| !self.scope.place.is_remote);
        self.gate.begin([program.to_owned()].into_iter().chain(args.iter().cloned()).collect(), folder);
        for rule in policy.rules_for_command(program, args, input.unwrap_or_default()) {
            if program != "git" || self.git_matters(rule, args) {
                self.gate.flag(rule, &line(), None);
            }
        }
        let files = operands(args);
        if !has(args, "--help|--version") {
            self.touch_files(program, args, &files);
        }
        self.gate.end();
        let is_in = |list: &str| list.split(' ').any(|it| it == program);
        match (program, files.as_slice()) {
            ("cd" | "pushd" | "popd", _) => {
                let to = files.first().map_or_else(
                    || if program == "cd" && args.is_empty() { self.variable("HOME") } else { unknown() },
                    |it| (*it).to_owned(),
                );
                self.scope.place.cwd = self.gate.locate(&to, &self.scope.place, true);
                String::new()
            }
            ("read", names) => {
                let line = input.filter(|input| input.lines().count() == 1).map_or_else(unknown, str::to_owned);
                names.iter().for_each(|name| self.set(name, line.trim()));
                String::new()
            }
            ("echo", _) => after_options(args, "").join(" ") + "\n",
            ("printf", [format, rest @ ..]) if format.starts_with("%s") => rest.join("\n"),
            ("printf", _) => files.join(" ").replace("\\n", "\n"),
            ("pwd", _) => self.variable("PWD"),
            ("mktemp", _) => "/tmp/mktemp".to_owned(),
            ("which", [name]) => (*name).to_owned(),
            ("git", ["rev-parse"]) if has(args, "--show-toplevel") => {
                self.gate.situation.workplace.to_string_lossy().into_owned()
            }
            // By custom these print only settings for `eval`.
            ("ssh-agent", _) | (_, ["init" | "env" | "shellenv" | "hook" | "activate" | "export", ..]) => String::new(),
            _ if is_in(NARROWERS) && (program != "cat" || files.is_empty()) => {
                input.map_or_else(unknown, str::to_owned)
            }
            _ => unknown(),
        }
    }

    fn touch_files(&mut self, program: &str, args: &[String], files: &[&str]) {
        let is_in = |list: &str| list.split(' ').any(|it| it == program);
        let mut touch =
            |access, words: &[&str]| words.iter().for_each(|word| self.gate.access(access, word, &self.scope.place));
        let (sources, last) = files.split_at(files.len().saturating_sub(1));
        let after_first = files.get(1..).unwrap_or_default();
        if is_in(READERS) || is_in(FILTERS) {
            // `curl -d @file` and `-F name=@file`.
            let read: Vec<_> = if is_in(FILTERS) { after_first } else { files }
                .iter()
                .filter_map(|it| it.rsplit('@').next())
                .collect();
            touch(Access::Read, &read.into_iter().filter(|it| !it.contains("://")).collect::<Vec<_>>());
        }
        match program {
            "rm" if has(args, "-r|-R|--rec*") => touch(Access::RemoveTree, files),
            "rimraf" | "del-cli" => touch(Access::RemoveTree, files),
            "rm" | "unlink" | "shred" | "srm" => touch(Access::Remove, &operands(after_options(args, "-n -s"))),
            "truncate" => touch(Access::Overwrite, &operands(after_options(args, "-s -r"))),
            "tee" => touch(if has(args, "-a|--append") { Access::Add } else { Access::Overwrite }, files),
            "touch" | "mkdir" => touch(Access::Add, files),
            "sed" | "perl" if has(args, "-i|-i*|--in-place") => {
                let scripts: Vec<_> = args
                    .windows(2)
                    .filter(|pair| pair[0].starts_with('-') && pair[0].ends_with('e'))
                    .map(|pair| &*pair[1])
                    .collect();
                let edited = files
                    .iter()
                    .filter(|it| !it.is_empty() && !scripts.contains(it))
                    .skip(usize::from(scripts.is_empty()));
                touch(Access::Overwrite, &edited.copied().collect::<Vec<_>>());
            }
            "dd" => {
                touch(Access::Read, &files.iter().filter_map(|it| it.strip_prefix("if=")).collect::<Vec<_>>());
                touch(Access::Overwrite, &files.iter().filter_map(|it| it.strip_prefix("of=")).collect::<Vec<_>>());
            }
            "chmod" | "chown" | "chgrp" => {
                touch(if has(args, "-R|--recursive") { Access::Overwrite } else { Access::Add }, after_first)
            }
            "ln" if !sources.is_empty() => {
                touch(if has(args, "-f|--force") { Access::Overwrite } else { Access::Add }, last)
            }
            "mv" if last == ["/dev/null"] => touch(Access::RemoveTree, sources),
            "mv" => touch(Access::Overwrite, files),
            "rsync" if has(args, "-n|--dry-run") => {}
            "rsync" if has(args, "--delete*") && last.iter().any(|it| it.contains(':')) => {
                self.gate.object(Kind::OutsideWrite, &last.concat())
            }
            "rsync" if has(args, "--delete*") => touch(Access::RemoveTree, last),
            "cp" | "install" | "rsync" | "scp" if !sources.is_empty() => {
                touch(
                    Access::Read,
                    &operands(after_options(args, "-i -P -e"))
                        .into_iter()
                        .filter(|it| !last.contains(it))
                        .collect::<Vec<_>>(),
                );
                touch(if has(args, "-n|--no-clobber") { Access::Add } else { Access::Overwrite }, last);
            }
            _ => {}
        }
    }

    /// Git in a scratch repository is the agent's own business, until it pushes.
    fn git_matters(&self, rule: &str, args: &[String]) -> bool {
        let dir = args.windows(2).find(|pair| pair[0] == "-C").map_or(".", |pair| &pair[1]);
        let repository = self.gate.locate(dir, &self.scope.place, true).filter(|_| !has(args, "--git-dir|--work-tree"));
        let is_elsewhere =
            repository.as_ref().is_some_and(|it| !self.gate.is_in_project(it)) || self.scope.place.is_remote;
        let is_scratch = is_elsewhere && repository.is_some_and(|it| self.gate.is_temporary(&it));
        has(args, "push") || !(is_scratch || (is_elsewhere && rule == Kind::SingleCommitter.word()))
    }
}

/// The arguments that are no options.
fn operands(args: &[String]) -> Vec<&str> {
    let end = args.iter().position(|arg| arg == "--").unwrap_or(args.len());
    let before = args[..end].iter().filter(|arg| !arg.starts_with('-'));
    before.chain(args.iter().skip(end + 1)).map(String::as_str).collect()
}
