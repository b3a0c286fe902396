//! Every subcommand, team tool and panel, in an office of the usual size and in one of ten times that.

use std::{thread, time::Duration};

use hivefloor::model::Change;
use serde_json::{Value, json};

use crate::{
    AGENTS, Samples,
    mail::{await_event, file_inbox},
    mib,
    support::{Office, tools::Tools, until},
    time,
};

/// What was timed, and its figure.
type Figures = Vec<(String, String)>;

/// Each is run in turn, so one can undo the one before. `$task` and `$mail` are those that were made last.
const COMMANDS: &[&str] = &[
    "status",
    "send --to w1 --subject hello",
    "mail $mail",
    "mail",
    "inbox --json",
    "log",
    "report",
    "approvals",
    "allowed",
    "cost",
    "budget",
    "unattended",
    "check",
    "screen w1",
    "board",
    "recall rounding",
    "task add Sweep",
    "task assign $task w2",
    "task edit $task --priority 4",
    "task show $task",
    "task done $task",
    "task list",
    "review",
    "seats",
    "seat w1 desk-1",
    "seat w1 desk-2",
    "role w3 reviewer",
    "role w3 builder",
    "pause",
    "resume",
    "meet w1 w2 --topic Names",
    "meet --end",
    "build props",
    "set",
    "set max_hops 13",
    "wake w4",
    "restart w4",
    "dismiss w5",
    "rehire w5",
    "providers",
    "completions bash",
    "stop",
    "start --no-manager",
];

pub fn all() {
    let [usual, tenfold] = [1, 10].map(|times| {
        #[cfg(feature = "gui")]
        let desktop = crate::support::desktop::Desktop::new();
        #[cfg(feature = "gui")]
        let office = &desktop.office;
        #[cfg(not(feature = "gui"))]
        let office = &Office::new();
        fill(office, times);
        let mut figures = vec![("The office's memory".to_owned(), mib(office.pid()))];
        #[cfg(feature = "gui")]
        figures.extend(crate::window::panels(&desktop));
        figures.extend(tools(office));
        figures.extend(commands(office));
        figures
    });
    println!("{:<58} {:<24} 150, 100,000 and 1,000", "Agents, messages and tasks", "15, 10,000 and 100");
    usual.iter().zip(tenfold).for_each(|((work, usual), (_, tenfold))| println!("  {work:<56} {usual:<24} {tenfold}"));
}

fn fill(office: &Office, times: usize) {
    office.ok(&["start", "--no-manager"]);
    let (agents, link) = (AGENTS * times, office.link());
    let name = |n: usize| format!("w{}", n % agents);
    (0..agents).for_each(|n| drop(office.ok(&["hire", &name(n), "--", "cat"])));
    for start in (0..10_000 * times).step_by(1000) {
        let mut left = 1000;
        for n in start..start + left {
            let to = if n % 100 == 0 { "human".to_owned() } else { name(n + 1) };
            let mail =
                json!({"to": to, "subject": format!("Report {n}"), "body": "The rounding tests pass. ".repeat(12)});
            let task = json!({"do": "add_task", "title": format!("Task {n}"), "description": "word ".repeat(100)});
            office.post(&name(n), &format!("{n}.json"), &mail.to_string());
            if n % 100 == 50 {
                office.post(&name(n), &format!("task-{n}.json"), &task.to_string());
            }
        }
        await_event(&link, |change| {
            left -= usize::from(matches!(change, Change::Delivered { mail } if mail.subject.starts_with("Report")));
            left == 0
        });
        (0..agents).for_each(|n| file_inbox(office, &name(n)));
    }
    until("all tasks are there", || office.list(&["task", "list"]).len() == 100 * times);
    // So that what is timed is not the first indexing, or a commit of all this.
    office.ok(&["recall", "rounding"]);
    while link.updates.recv_timeout(Duration::from_secs(15)).is_ok() {}
}

fn medians(names: impl Iterator<Item = String>, rounds: Vec<Vec<Duration>>) -> Figures {
    let median = |index: usize| Samples::from_iter(rounds.iter().map(|round| round[index])).ms(50);
    names.enumerate().map(|(index, name)| (name, format!("{:.1} ms", median(index)))).collect()
}

fn commands(office: &Office) -> Figures {
    let (mut task, mut mail) = (String::new(), String::new());
    let mut run = |command: &&str| {
        let (line, mut printed) = (command.replace("$task", &task).replace("$mail", &mail), String::new());
        // What the one before has set going is not this one's.
        thread::sleep(Duration::from_millis(if command.starts_with("status") { 3000 } else { 60 }));
        let taken = time(|| printed = office.ok(&line.split(' ').collect::<Vec<_>>()));
        let word = |place| printed.split_whitespace().nth(place).unwrap().to_owned();
        match *command {
            "task add Sweep" => task = word(0),
            _ if command.starts_with("send") => mail = word(1),
            _ => {}
        }
        taken
    };
    let rounds = (0..7).map(|_| COMMANDS.iter().map(&mut run).collect()).collect();
    medians(COMMANDS.iter().map(|command| format!("`hivefloor {command}`")), rounds)
}

fn tools(office: &Office) -> Figures {
    let boss = office.hire_silent("Boss", "manager");
    let mut tools = Tools::of(&boss);
    let calls = |task: &str| {
        [
            ("roster", json!({})),
            ("list_tasks", json!({})),
            ("send_mail", json!({"to": "w1", "body": "hello"})),
            ("send_mail", json!({"to": "w1", "body": "word ".repeat(180_000)})),
            ("ask_human", json!({"question": "Which?"})),
            ("remember", json!({"note": "Totals are rounded before tax."})),
            ("recall", json!({"query": "when are totals rounded"})),
            ("update_task", json!({"task": task, "assignee": "w2"})),
            ("finish_task", json!({"task": task, "result": "It is done."})),
            ("add_task", json!({"title": "A task"})),
        ]
    };
    let mut call = |(tool, arguments): (&str, Value)| {
        thread::sleep(Duration::from_millis(60));
        time(|| drop(tools.call(tool, arguments).unwrap()))
    };
    let rounds = (1..16).map(|n| calls(&format!("t{n}")).map(&mut call).into()).collect();
    let name =
        |(tool, arguments): (_, Value)| format!("The `{tool}` tool, given {} bytes", arguments.to_string().len());
    medians(calls("").into_iter().map(name), rounds)
}
