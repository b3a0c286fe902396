//! Finds the command that really runs, behind whatever starts it.

use super::{
    paths::Place,
    pattern::has,
    policy::Kind,
    shell::Shell,
    words::{UNKNOWN, many, unknown},
};

/// A wrapper's words, its options that take a value, and how many other arguments come before the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("sudo|doas", "-u -g -h -p -C -D -R -T -U --user --group", 0),
    ("env", "-u -C --unset --chdir", 0),
    (
        "command|builtin|exec|nohup|time|setsid|caffeinate|busybox|chronic|unbuffer|xvfb-run|strace|valgrind",
        "-a -o -f -e",
        0,
    ),
    ("nice|ionice|stdbuf", "-n -c -i -o -e", 0),
    ("timeout|gtimeout", "-s -k --signal --kill-after", 1),
    ("flock|chroot|taskset", "-w", 1),
    ("npx|bunx|pnpx|uvx", "-p --package --from --with", 0),
    ("npm|pnpm|yarn|bun|bundle|mise|asdf exec|dlx|x", "-p --package --filter -F -w --workspace -C --dir --prefix", 0),
    ("uv|poetry|pipenv|pipx|pdm|hatch|conda|rye run", "-n --with --project --python", 0),
    ("direnv exec", "", 1),
    ("dotenv", "-e", 0),
];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su"];
const SSH_VALUES: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";
const EXEC_VALUES: &str = "-e -u -w -c -n -v -p --name --env --user --workdir --container --namespace";
const XARGS_VALUES: &str = "-I -n -P -L -d -a -s -E -j --max-args --max-procs --delimiter";

impl Shell<'_, '_> {
    /// Judges one command, and returns what it would print.
    pub(super) fn command(&mut self, words: &[String], input: Option<&str>) -> String {
        let Some((name, args)) = words.split_first().filter(|_| !self.scope.has_exited) else { return String::new() };
        self.scope.has_exited =
            std::mem::take(&mut self.luck.last_failed) && matches!(name.as_str(), "exit" | "return");
        if !self.spend(words.iter().map(|word| 1 + word.len() / 64).sum()) || !self.descend() {
            return self.give_up("it is too long");
        }
        // Where file names ignore case, as on macOS, `RM` runs `rm`.
        let program = &*name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        // `npx prisma@5 …`
        let output = self.unwrap(program.rsplit_once('@').map_or(program, |(name, _)| name), args, input);
        self.ascend();
        output
    }

    fn unwrap(&mut self, program: &str, args: &[String], input: Option<&str>) -> String {
        let first = args.first().map_or("", String::as_str);
        for (names, with_values, skipped) in WRAPPERS {
            let (programs, verbs) =
                names.split_once(' ').map_or((*names, None), |(programs, verbs)| (programs, Some(verbs)));
            let from_verb = if verbs.is_some() { after_options(args, with_values) } else { args };
            let has_verb =
                verbs.is_none_or(|verbs| from_verb.first().is_some_and(|word| verbs.split('|').any(|it| it == word)));
            if has_verb && programs.split('|').any(|it| it == program) {
                if matches!(program, "sudo" | "doas") {
                    self.gate.note_unscoped();
                }
                if program == "command" && matches!(first, "-v" | "-V") {
                    return args.get(1).cloned().unwrap_or_default();
                }
                let rest = after_options(&from_verb[usize::from(verbs.is_some())..], with_values);
                let rest = after_options(rest.get(*skipped..).unwrap_or_default(), "");
                let command = rest
                    .iter()
                    .position(|word| !word.contains('=') || word.contains(' '))
                    .map_or(&[][..], |at| &rest[at..]);
                return match command {
                    // As in `env -S`, `flock -c` and `npx -c`.
                    [line] if line.contains(' ') => self.inner(line, input),
                    _ => self.command(command, input),
                };
            }
        }
        match program {
            _ if program.contains(UNKNOWN) => self.give_up("its program is not known beforehand"),
            _ if SHELLS.contains(&program) => self.shell(args, input),
            "source" | "." if let Some(script) = first.strip_prefix("/dev/fd/") => self.script(script, None),
            "eval" => self.script(&args.join(" "), input),
            "trap" => self.inner(first, None),
            "watch" => self.inner(&after_options(args, "-n --interval").join(" "), None),
            "ssh" => match after_options(after_options(args, SSH_VALUES).get(1..).unwrap_or_default(), SSH_VALUES) {
                [] => self.remote(|shell| shell.shell(&[], input)),
                command => self.remote(|shell| shell.inner(&command.join(" "), input)),
            },
            "docker" | "podman" | "docker-compose" | "kubectl" | "oc"
                if let Some(at) = args.iter().take(6).position(|arg| {
                    arg == "exec" || (arg == "run" && (program.ends_with("compose") || first == "compose"))
                }) =>
            {
                let command = after_options(
                    after_options(&args[at + 1..], EXEC_VALUES).get(1..).unwrap_or_default(),
                    EXEC_VALUES,
                );
                self.remote(|shell| shell.command(command, input))
            }
            "cargo" if first.starts_with('+') => self.effects(program, &args[1..], input),
            "xargs" | "parallel" => self.xargs(args, input),
            "find" => self.find(args),
            "php" | "ruby" | "node" if !first.starts_with('-') && !first.is_empty() && !first.contains('.') => {
                self.command(args, input)
            }
            _ if program.starts_with("python") && first == "-m" => self.command(&args[1..], input),
            _ if program.starts_with("python") && first.ends_with("manage.py") => self.command(args, input),
            "yarn" | "pnpm" if matches!(first, "prisma" | "rimraf" | "sequelize" | "knex" | "typeorm" | "supabase") => {
                self.command(args, input)
            }
            _ => self.effects(program, args, input),
        }
    }

    fn shell(&mut self, args: &[String], input: Option<&str>) -> String {
        let is_inline = |arg: &String| has(std::slice::from_ref(arg), "-c|--command");
        match (args.iter().position(is_inline), after_options(args, "-o -O")) {
            (Some(at), _) if let Some((script, positional)) = after_options(&args[at + 1..], "-o -O").split_first() => {
                self.scoped(|shell| {
                    positional
                        .iter()
                        .take(10)
                        .enumerate()
                        .for_each(|(index, value)| shell.set(&index.to_string(), value));
                    shell.set("@", &positional.get(1..).unwrap_or_default().join(" "));
                    shell.script(script, input)
                })
            }
            (_, [file, ..]) if let Some(script) = file.strip_prefix("/dev/fd/") => self.inner(script, None),
            // A script in a file is not read.
            (_, [_, ..]) if !has(args, "-s") => self.effects("sh", args, input),
            _ => input.filter(|_| !has(args, "-n")).map_or_else(String::new, |script| self.inner(script, None)),
        }
    }

    /// Where the script is some command's output, its first word is unknown, and that is objected to.
    fn inner(&mut self, script: &str, input: Option<&str>) -> String {
        self.scoped(|shell| shell.script(script, input))
    }

    fn remote(&mut self, work: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|shell| {
            shell.scope.place = Place { cwd: None, is_remote: true };
            work(shell)
        })
    }

    fn xargs(&mut self, args: &[String], input: Option<&str>) -> String {
        let command = after_options(args, XARGS_VALUES);
        let options = &args[..args.len() - command.len()];
        let given = options.iter().enumerate().find_map(|(at, it)| {
            it.strip_prefix("-I")
                .map(|rest| if rest.is_empty() { options.get(at + 1).map_or("", String::as_str) } else { rest })
        });
        let items = many(&input.map_or_else(unknown, str::to_owned));
        match given.filter(|it| !it.is_empty()).or(command.iter().any(|word| word.contains("{}")).then_some("{}")) {
            Some(mark) => self.for_items(command, mark, &items),
            None if command.is_empty() => {}
            None => drop(self.command(&[command, &items].concat(), None)),
        }
        unknown()
    }

    /// Prints one glob for each start and name, which stands for all that would be found.
    fn find(&mut self, args: &[String]) -> String {
        let args = &args[args.iter().take_while(|arg| matches!(arg.as_str(), "-L" | "-H" | "-P" | "-E")).count()..];
        let (starts, tests) =
            args.split_at(args.iter().position(|it| it.starts_with(['-', '(', '!'])).unwrap_or(args.len()));
        let is_negated = |at: usize| at > 0 && matches!(tests[at - 1].as_str(), "!" | "-not");
        let is_pruned = |at: usize| {
            tests.get(at + 2).is_some_and(|it| it == "-prune") && tests.get(at + 3).is_some_and(|it| it == "-o")
        };
        let is_name = |&at: &usize| {
            matches!(tests[at].as_str(), "-name" | "-iname" | "-path") && !is_negated(at) && !is_pruned(at)
        };
        let mut names: Vec<_> =
            (0..tests.len()).filter(is_name).filter_map(|at| tests.get(at + 1)).take(32).map(String::as_str).collect();
        names.extend(names.is_empty().then_some("*"));
        let starts: Vec<_> =
            starts.iter().map(String::as_str).chain(starts.is_empty().then_some(".")).take(32).collect();
        let found: Vec<_> =
            starts.iter().flat_map(|start| names.iter().map(move |name| format!("{start}/**/{name}"))).collect();

        if has(tests, "-delete") && !has(tests, "-empty") {
            self.for_items(&["rm".to_owned(), "{}".to_owned()], "{}", &found);
        }
        for clause in tests.split(|word| word == ";" || word == "+") {
            if let Some(at) =
                clause.iter().position(|word| matches!(word.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir"))
            {
                self.for_items(&clause[at + 1..], "{}", &found);
            }
        }
        found.join("\n")
    }

    fn for_items(&mut self, command: &[String], mark: &str, items: &[String]) {
        for item in items {
            if !self.spend(command.iter().map(|word| 1 + word.matches(mark).count() * item.len() / 64).sum()) {
                return self.gate.object(Kind::Unreadable, "it is too long");
            }
            let words: Vec<_> = command.iter().map(|word| word.replace(mark, item)).collect();
            self.scoped(|shell| shell.command(&words, None));
        }
    }
}

/// The arguments from the first that is neither an option nor the value of one of `with_values`.
pub(super) fn after_options<'a>(mut args: &'a [String], with_values: &str) -> &'a [String] {
    while let [option, rest @ ..] = args {
        args = match option.as_str() {
            "--" => return rest,
            _ if with_values.split(' ').any(|it| it == option) && !option.is_empty() => {
                rest.get(1..).unwrap_or_default()
            }
            _ if option.starts_with('-') => rest,
            _ => break,
        };
    }
    args
}
