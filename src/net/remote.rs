//! An office on another machine, reached through the user's own OpenSSH. Each link is one session, whose far end is
//! `hivefloor bridge`, so no port is opened.

use std::{
    io::{BufRead, BufReader, Read},
    process::{Command, Stdio},
    thread,
};

use super::{PROTOCOL, client};
use crate::model::{Link, Request, Update, text, word_enum};

const HELLO: &str = "hivefloor bridge";
/// The exit code of a shell that cannot find a program.
const NOT_FOUND: i32 = 127;

/// `user@box`, or `user@box:path/to/project`.
#[derive(Debug, Clone)]
pub struct Remote {
    pub host: String,
    pub folder: Option<String>,
    /// As the far side is to read it.
    pub hive: Option<String>,
}

word_enum! {
    /// What a bridge leads to.
    End, "an end of a bridge" {
        Office = "office",
        /// The office, which is started if it is stopped.
        Start = "start",
        Archive = "archive",
    }
}

impl std::str::FromStr for Remote {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, folder) =
            text.trim().split_once(':').map_or((text.trim(), None), |(host, folder)| (host, Some(folder.to_owned())));
        let is_host = !host.is_empty()
            && !host.starts_with('-')
            && host.chars().all(|c| c.is_alphanumeric() || "@._-".contains(c));
        is_host
            .then(|| Self { host: host.to_owned(), folder, hive: None })
            .ok_or("write it as user@box, or user@box:path/to/project")
    }
}

/// A bridge's first line.
pub fn hello() -> String {
    format!("{HELLO} {} (protocol {PROTOCOL})", env!("CARGO_PKG_VERSION"))
}

impl Remote {
    /// Runs `hivefloor` there, with the variables of a login, since agents' CLIs need those.
    pub fn command<'a>(
        &'a self,
        args: impl IntoIterator<Item = &'a str>,
        has_terminal: bool,
    ) -> Result<Command, String> {
        let hive = self.hive.iter().flat_map(|hive| ["--hive", hive]);
        let folder =
            self.folder.as_deref().filter(|it| !matches!(*it, "" | "~")).map_or(".", |it| it.trim_start_matches("~/"));
        let script = r#"cd && cd -- "$1" && shift && PATH="$PATH:$HOME/.cargo/bin" exec hivefloor "$@""#;
        let words = ["exec", "sh", "-lc", script, "hivefloor", folder].into_iter().chain(hive).chain(args);
        let mut ssh = Command::new("ssh");
        // A laptop that has slept would otherwise wait for ever on a connection that is gone.
        ssh.args([
            if has_terminal { "-t" } else { "-T" },
            "-o",
            "ServerAliveInterval=5",
            "-o",
            "ServerAliveCountMax=3",
            "--",
        ]);
        ssh.arg(&self.host).arg(shlex::try_join(words).map_err(|error| error.to_string())?);
        Ok(ssh)
    }

    pub fn explain(&self, code: Option<i32>) -> Option<String> {
        (code == Some(NOT_FOUND)).then(|| format!("install Hivefloor on {}, on the PATH of its ~/.profile; `cargo install --no-default-features` needs no graphics", self.host))
    }

    pub fn link(&self, end: End) -> Result<Link, String> {
        let mut ssh = self.command(["bridge", end.word()], false)?;
        let mut ssh = ssh
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| format!("ssh cannot be run: {error}"))?;
        let (Some(input), Some(output), Some(mut errors)) = (ssh.stdin.take(), ssh.stdout.take(), ssh.stderr.take())
        else {
            unreachable!("they are piped")
        };
        let ended = thread::spawn(move || {
            let mut said = Vec::new();
            let _ = errors.read_to_end(&mut said);
            (String::from_utf8_lossy_owned(said), ssh.wait().ok().and_then(|it| it.code()))
        });
        let mut output = BufReader::new(output);
        // A login script may print something first.
        let theirs = (&mut output)
            .split(b'\n')
            .map_while(Result::ok)
            .map(String::from_utf8_lossy_owned)
            .find(|line| line.contains(HELLO));
        let mismatch = |theirs: &str| {
            format!(
                "{} has {}, and this is {}; install the same Hivefloor on both",
                self.host,
                text::line(theirs, 80),
                &hello()[HELLO.len() + 1..]
            )
        };
        match theirs {
            Some(theirs) if theirs.ends_with(&hello()) => {
                client::over(output, input, drop).map_err(|error| error.to_string())
            }
            Some(theirs) => Err(mismatch(theirs.rsplit(HELLO).next().unwrap_or_default())),
            None => Err(match ended.join().unwrap_or_default() {
                (said, _) if said.contains("unrecognized subcommand") => mismatch("an older Hivefloor"),
                (said, code) => self.explain(code).unwrap_or(format!(
                    "{}: {}",
                    self.host,
                    text::line(said.trim_start_matches("hivefloor: "), 600)
                )),
            }),
        }
    }

    /// It connects with its first query, and again with the first after a drop.
    pub fn archive(&self) -> Link {
        let ((link, requests, updates), remote, mut open) = (Link::pair(), self.clone(), None::<Link>);
        let mut ask = move |command: crate::model::Command| {
            for _ in 0..2 {
                let mut link = open.take().map_or_else(|| remote.link(End::Archive), Ok)?;
                link.send(command.clone());
                if let Ok(Update::Reply { result, .. }) = link.updates.recv() {
                    open = Some(link);
                    return result;
                }
            }
            Err(format!("the connection to {} was lost", remote.host))
        };
        thread::spawn(move || {
            requests
                .iter()
                .all(|Request { ticket, command }| updates.send(Update::Reply { ticket, result: ask(command) }).is_ok())
        });
        link
    }
}
