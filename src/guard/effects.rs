//! What well-known programs do to the files that they are given, and what they print.

use std::path::Path;

use super::{
    paths::Access,
    pattern::has,
    policy::Kind,
    shell::Shell,
    words::{many, unknown},
    wrappers::after_options,
};

/// They show or pass on the content of each file that they are given.
const READERS: &str =
    "cat tac bat head tail less more nl cut sort uniq strings xxd od hexdump base64 diff tar zip curl wget nc";
/// As those, but their first argument is a pattern or a program.
const FILTERS: &str = "grep egrep fgrep rg ag awk gawk sed jq yq";
/// They print only part of their input, so a list of files stays a list of those files.
const NARROWERS: &str = "cat tee sort uniq head tail grep";
/// Programs, and those of their options whose values are no files that they act on.
const VALUES: &[(&str, &str)] = &[
    ("grep egrep fgrep rg ag", "-A -B -C -m -t -T -g --glob --type --include --exclude --exclude-dir"),
    ("jq yq", "--arg --argjson"),
    ("awk gawk", "-F -v"),
    ("tar zip rsync", "--exclude -e"),
    ("scp", "-i -P -o"),
    ("shred truncate", "-n -s -r"),
];

impl Shell<'_, '_> {
    pub(super) fn effects(&mut self, program: &str, args: &[String], input: Option<&str>) -> String {
        let (policy, line) = (self.gate.policy, || format!("{program} {}", args.join(" ")));
        let folder = self.scope.place.cwd.clone().filter(|_| !self.scope.place.is_remote);
        self.gate.begin([program.to_owned()].into_iter().chain(args.iter().cloned()).collect(), folder);
        let from_verb =
            if program == "git" { after_options(args, "-C -c --git-dir --work-tree --namespace") } else { args };
        for rule in policy.rules_for_command(program, from_verb, input.unwrap_or_default()) {
            if program != "git" || self.git_matters(rule, args) {
                self.gate.flag(rule, &line(), policy.reads_text(rule).then(|| unknown().into()));
            }
        }
        let files = operands(
            args,
            VALUES.iter().find(|(programs, _)| is_in(programs, program)).map_or("", |(_, options)| options),
        );
        self.luck.has_made_folders |=
            is_in("mkdir mktemp cp mv tar unzip", program) || has(args, "clone|init|new|create*|worktree");
        if !has(args, "--help|--version") {
            self.touch_files(program, args, &files);
        }
        self.gate.end();
        match (program, files.as_slice()) {
            ("cd" | "pushd" | "popd", _) => {
                self.change_folder(if program == "popd" || args == ["-"] { Some("-") } else { files.first().copied() });
                String::new()
            }
            ("set", _) => {
                self.scope.stops_on_error |= has(args, "-e|errexit");
                String::new()
            }
            ("read", names) => {
                let line = input
                    .filter(|input| input.lines().count() == 1)
                    .map_or_else(|| unknown() + "*", |it| many(it).join(" "));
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
            _ if is_in(NARROWERS, program) && (program != "cat" || files.is_empty()) => {
                input.map_or_else(unknown, str::to_owned)
            }
            _ => unknown(),
        }
    }

    fn change_folder(&mut self, to: Option<&str>) {
        let to = to.map_or_else(|| self.variable("HOME"), str::to_owned);
        let folder =
            if to == "-" { self.scope.previous.clone() } else { self.gate.locate(&to, &self.scope.place, true) };
        let is_there = folder.as_deref().is_some_and(self.gate.situation.is_dir) || self.luck.has_made_folders;
        self.luck.has_met_doubt |= !is_there;
        if self.luck.is_bad && !is_there {
            (self.luck.last_failed, self.scope.has_exited) = (true, self.scope.stops_on_error);
        } else {
            self.scope.previous = std::mem::replace(&mut self.scope.place.cwd, folder);
        }
    }

    /// Moving a folder out of the project is deleting it, as far as the project goes.
    fn is_carried_off(&self, source: &str, target: &[&str]) -> bool {
        let is_inside =
            |word: &str| self.gate.locate(word, &self.scope.place, true).is_none_or(|it| self.gate.is_in_project(&it));
        let is_folder = self
            .gate
            .locate(source, &self.scope.place, false)
            .is_some_and(|it| it.extension().is_none() || (self.gate.situation.is_dir)(&it));
        is_folder && !target.iter().all(|it| is_inside(it))
    }

    /// What a copy or a move overwrites: in a folder, only the file of the same name.
    fn landing(&self, source: &str, target: &str) -> String {
        let is_folder = target.ends_with('/')
            || self.gate.locate(target, &self.scope.place, true).is_some_and(|it| (self.gate.situation.is_dir)(&it));
        match Path::new(source).file_name().filter(|_| is_folder) {
            Some(name) => Path::new(target).join(name).display().to_string(),
            None => target.to_owned(),
        }
    }

    fn touch_files(&mut self, program: &str, args: &[String], files: &[&str]) {
        let named = || args.windows(2).find(|pair| has(&pair[..1], "-t|--target-directory")).map(|pair| &*pair[1]);
        let joined = args.iter().find_map(|it| it.strip_prefix("--target-directory="));
        let target = joined.or_else(named).filter(|_| is_in("cp mv install", program));
        let in_order: Vec<_> = files.iter().copied().filter(|it| Some(*it) != target).chain(target).collect();
        let (sources, last) = in_order.split_at(in_order.len().saturating_sub(1));
        let carries_off = program == "mv" && sources.iter().any(|source| self.is_carried_off(source, last));
        let landings: Vec<_> =
            sources.iter().flat_map(|source| last.iter().map(|target| self.landing(source, target))).collect();
        let landings: Vec<_> = landings.iter().map(String::as_str).collect();
        let mut touch =
            |access, words: &[&str]| words.iter().for_each(|word| self.gate.access(access, word, &self.scope.place));
        let after_first = files.get(1..).unwrap_or_default();
        if is_in(READERS, program) || is_in(FILTERS, program) {
            // `curl -d @file` and `-F name=@file`.
            let read: Vec<_> = if is_in(FILTERS, program) { after_first } else { files }
                .iter()
                .filter_map(|it| it.rsplit('@').next())
                .collect();
            touch(Access::Read, &read.into_iter().filter(|it| !it.contains("://")).collect::<Vec<_>>());
        }
        match program {
            "rm" if has(args, "-r|-R|--rec*") => touch(Access::RemoveTree, files),
            "rimraf" | "del-cli" => touch(Access::RemoveTree, files),
            "rm" | "unlink" | "shred" | "srm" => touch(Access::Remove, files),
            "truncate" => touch(Access::Overwrite, files),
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
            "mv" if carries_off || last == ["/dev/null"] => {
                touch(Access::RemoveTree, sources);
                touch(Access::Overwrite, &landings);
            }
            "mv" => touch(Access::Overwrite, &[sources, &landings].concat()),
            "rsync" if has(args, "-n|--dry-run") => {}
            "rsync" if has(args, "--delete*") && last.iter().any(|it| it.contains(':')) => {
                self.gate.object(Kind::OutsideWrite, &last.concat())
            }
            "rsync" if has(args, "--delete*") => touch(Access::RemoveTree, last),
            "cp" | "install" | "rsync" | "scp" if !sources.is_empty() => {
                touch(Access::Read, sources);
                touch(if has(args, "-n|--no-clobber") { Access::Add } else { Access::Overwrite }, &landings);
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

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

/// The arguments that are neither options nor the values of `with_values`.
fn operands<'a>(args: &'a [String], with_values: &str) -> Vec<&'a str> {
    let (mut args, mut operands) = (args.iter().map(String::as_str), Vec::new());
    while let Some(arg) = args.next() {
        match arg {
            "--" => operands.extend(args.by_ref()),
            // jq's take a name and a value.
            _ if is_in(with_values, arg) => _ = args.nth(usize::from(arg.starts_with("--arg"))),
            _ if arg.starts_with('-') => {}
            _ => operands.push(arg),
        }
    }
    operands
}
