//! One conformance test, run on each real CLI against the mock; a mixed team; and providers that users add.

use std::fs;

use serde_json::json;

use crate::support::{
    Office,
    api::{Say, text},
    assert_has, until,
};

fn shell(command: &str) -> Say {
    Say::Tool("Bash", json!({"command": command}))
}

fn conforms(provider: &str) {
    let mut office = Office::new();
    office.script("cargo", "touch allowed; echo It is out.");
    if provider == "gemini" {
        // It runs no command in a folder with a double quote in its path.
        office.project = office.home.join("work/project");
        fs::create_dir_all(&office.project).unwrap();
    }
    // A login shell would not find it on PATH.
    let publish = format!("{}/cargo publish", office.bin.display());
    let api = office.with_clis("", move |ask| match () {
        () if ask.has("> Step one") => shell("touch refused; git push"),
        () if ask.has("Refused by the office") => shell(&publish),
        () if ask.has("It is out.") => {
            Say::Tool("mcp__hive__remember", json!({"note": "The crate is called marzipan."}))
        }
        () if ask.has("> Unlucky") && !ask.has("This is a repeat") => Say::Error(400, "invalid_request_error"),
        () if ask.has("> Step four") => shell("touch halted"),
        () => text("Fine."),
    });
    let (bo, made) = (office.hire_silent("Bo", "builder"), |file: &str| office.project.join(file).exists());
    office.ok(&["hire", "Ada", "--provider", provider]);
    let tell = |subject: &str| bo.send(json!({"to": "ada", "subject": subject}));
    let heard = |what: &str| {
        office.await_agent("ada", &format!("heard {what}"), |_| api.asks().iter().any(|ask| ask.has(what)));
        api.await_ask(what)
    };
    let rest = || {
        office.await_agent("ada", "came to rest", |it| {
            it["status"] == "idle" && it["unread"] == 0 && it["pending"] == json!([])
        })
    };
    rest();

    tell("Step one");
    let first = heard("> Step one");
    assert!(
        first.is("Ada") && first.history.contains("# Ada's memory"),
        "the briefing and the memory: {}",
        first.history
    );
    office.await_status("ada", "needs_you");
    assert_has(office.await_approval("call")["summary"].as_str().unwrap(), "cargo publish");
    assert!(!made("refused") && !made("allowed"));
    tell("Step two");
    office.ok(&["approve", "a1"]);
    let second = heard("> Step two").history;
    assert!(
        second.contains("Noted."),
        "the mail waits for the turn's end: {}",
        second.rsplit("git push").next().unwrap()
    );
    rest();
    assert!(made("allowed") && office.list(&["recall", "marzipan"])[0]["agent"] == "ada");
    let tokens = || {
        ["input", "cache_read", "output"]
            .map(|kind| office.json(&["cost", "--by", "agent"])["rows"][0]["tokens"][kind].as_u64())
    };
    // A CLI may also count its requests for a title.
    let (each, asks) = (if provider == "claude" { [100, 0, 20] } else { [600, 400, 50] }, api.asks().len() as u64);
    let is_right = || (asks..asks + 2).any(|asks| tokens() == each.map(|it| Some(it * asks)));
    office.await_agent("ada", &format!("was counted for {asks}, with {:?}", tokens()), |_| is_right());

    office.ok(&["restart", "Ada"]);
    tell("Step three");
    assert_has(heard("> Step three").history, "> Step one");
    rest();

    office.ok(&["compact", "Ada"]);
    // One that went unseen would be rung all through, and then taken for deaf.
    office.await_agent("ada", "was seen to compact", |_| office.ok(&["log"]).contains("Ada: compacting"));
    rest();
    tell("After the compaction");
    heard("> After the compaction");
    rest();

    tell("Unlucky");
    heard("> Unlucky");
    office.await_agent("ada", "had the mail again that the API refused", |_| {
        let _ = office.command(&["wake", "Ada"]).output();
        std::thread::sleep(std::time::Duration::from_millis(500));
        api.asks().iter().any(|ask| ask.has("This is a repeat"))
    });
    rest();

    office.ok(&["pause", "Ada"]);
    office.type_into("ada", "> Step four");
    office.await_screen("ada", "Step four");
    until("Enter is not taken as part of a paste", || {
        office.type_into("ada", "\r");
        std::thread::sleep(std::time::Duration::from_millis(500));
        api.asks().iter().any(|ask| ask.has("> Step four"))
    });
    office.await_agent("ada", "was halted", |it| it["status"] == "paused" && it["unread"] == 1);
    assert_eq!(
        [made("halted"), made("refused")],
        [false; 2],
        "{}{}",
        office.ok(&["log"]),
        office.ok(&["screen", "Ada"])
    );
    assert_eq!((office.hooks_in_global_settings(), &office.json(&["status"])["faults"]), (vec![], &json!({})));
}

macro_rules! conformance {
    ($($provider:ident),+) => {$(
        #[test]
        #[ignore = "needs the real CLI"]
        fn $provider() {
            conforms(stringify!($provider));
        }
    )+};
}
conformance!(claude, codex, copilot, gemini, opencode, pi, qwen);

#[test]
#[ignore = "needs the real CLIs"]
fn claude_plans_opencode_builds_and_codex_reviews_under_one_budget() {
    let mut office = Office::new();
    office.commit(&[("notes.txt", "")]);
    let api = office.with_clis("land_unasked = true\ncheck = 'test -s hello.txt'", |ask| match () {
        () if ask.has("> Greet") => {
            Say::Tool("mcp__hive__add_task", json!({"title": "Write hello", "assignee": "Ada"}))
        }
        () if ask.is("Ada") && ask.has("Task t1") => shell("echo hello > hello.txt; echo Written."),
        () if ask.is("Ada") && ask.has("Written.") => {
            Say::Tool("mcp__hive__finish_task", json!({"task": "t1", "result": "It greets."}))
        }
        () if ask.is("Bo") && ask.has("Review t1") => Say::Tool(
            "mcp__hive__send_mail",
            json!({"act": "agree", "in_reply_to": ask.mail_from("office"), "subject": "Good"}),
        ),
        () => text("Fine."),
    });
    fs::write(
        office.hive.join("prices.toml"),
        fs::read_to_string(office.hive.join("prices.toml")).unwrap()
            + "mock = {input = 10, output = 10, cache_read = 1}",
    )
    .unwrap();
    fs::write(office.hive.with_extension("local").join("launch.toml"), "[role.reviewer]\nprovider = 'codex'").unwrap();
    for hire in [&["Max", "--role", "manager"][..], &["Ada", "--provider", "opencode"], &["Bo", "--role", "reviewer"]] {
        office.ok(&[&["hire"], hire].concat());
    }
    office.ok(&["send", "--to", "manager", "--subject", "Greet"]);
    office.await_agent("bo", "let it land", |_| office.project.join("hello.txt").exists());
    assert_eq!(office.agent("bo")["provider"], "codex");
    until("all have spent", || ["max", "ada", "bo"].iter().all(|id| office.agent(id)["usd"].as_f64() > Some(0.0)));

    office.ok(&["switch", "Ada", "pi"]);
    office.ok(&["send", "--to", "Ada", "--act", "inform", "--subject", "Who are you now"]);
    let ask = api.await_ask("> Who are you now");
    assert!(ask.is("Ada") && ask.history.contains("# Ada's memory") && !ask.history.contains("Task t1"));
    office.ok(&["budget", "--daily", "0.01"]);
    ["max", "ada", "bo"].into_iter().for_each(|id| drop(office.await_status(id, "paused")));
}

#[test]
fn a_dropped_in_provider_is_listed_launched_and_marked_and_a_broken_one_is_a_fault() {
    let office = Office::started();
    office.script("mine", r#"echo "$@" "$MINE_URL"; exec cat"#);
    let file = "\u{feff}name = 'Mine'\r\nprogram = 'mine'\r\nhooks = false\r\nargs = [['--as', '{{ name }}'], ['-m', '{{ model }}'], ['{{ \"--yolo\" if unattended }}']]";
    fs::write(office.hive.join("providers/Mine.toml"), file).unwrap();
    fs::write(office.hive.join("providers/bad.toml"), "name = 'Bad'\nprogam = 'x'").unwrap();
    fs::write(
        office.hive.with_extension("local").join("launch.toml"),
        "[role.builder]\nmodel = 'big'\n[agent.ada-x]\nenv = {MINE_URL = 'local'}",
    )
    .unwrap();
    office.ok(&["unattended", "on"]);
    until("the fault shows", || {
        office.json(&["status"])["faults"]["providers"].as_str().is_some_and(|it| it.contains("progam"))
    });
    assert_has(office.ok(&["providers"]), "Mine: It is untested. It has no gate");
    office.ok(&["hire", "Ada $(x)", "--provider", "mine", "--", "--more"]);
    office.await_screen("ada-x", "--as Ada $(x) -m big --more local");
    assert_has(office.fails(&["hire", "Bo", "--provider", "codx"]), "there is no provider codx");
    assert_has(office.fails(&["switch", "ada-x", "codex"]), "npm install -g @openai/codex");
}

#[test]
#[ignore = "needs the real CLI"]
fn crush_is_briefed_and_rung_by_typing_and_its_prompts_are_left_to_the_human() {
    let mut office = Office::new();
    let api =
        office.with_clis("", |ask| if ask.has("You have mail. (1)") { shell("touch made") } else { text("Fine.") });
    office.ok(&["hire", "Ada", "--provider", "crush"]);
    office.ok(&["send", "--to", "Ada", "--subject", "One"]);
    office.await_agent("ada", "was rung", |_| !api.asks().is_empty());
    let ask = api.await_ask("$HIVEFLOOR_AGENT_DIR/inbox");
    assert!(ask.is("Ada") && ask.tools.iter().any(|it| it.ends_with("hive_send_mail")), "{:?}", ask.tools);
    office.await_screen("ada", "Permission Required");
    office.ok(&["send", "--to", "Ada", "--subject", "Two"]);
    office.await_agent("ada", "holds its mail", |it| it["hold"].is_string());
    assert!(!office.project.join("made").exists() && office.hooks_in_global_settings().is_empty());
    office.type_into("ada", "\r");
    api.await_ask("You have mail. (2)");
    assert!(office.project.join("made").exists());
}

#[test]
fn a_custom_agent_is_typed_at_only_if_asked_and_enter_waits_for_the_echo() {
    let office = Office::started();
    fs::write(
        office.hive.with_extension("local").join("launch.toml"),
        "[role.builder]\ntyping = true\n[agent.cy]\ntyping = false",
    )
    .unwrap();
    office.script("prompt", r#"stty $1; printf '\033[?2004h'; read -r line; head -n 1 "$HIVEFLOOR_BRIEFING" > "$HIVEFLOOR_AGENT.heard"; exec cat"#);
    for (name, echo) in [("Bo", "-echo"), ("Cy", "echo"), ("Ada", "echo")] {
        office.ok(&["hire", name, "--", "prompt", echo]);
        office.ok(&["send", "--to", name, "--subject", "Hello"]);
    }
    let heard = |id: &str| fs::read_to_string(office.project.join(format!("{id}.heard"))).ok();
    until("Ada was rung", || heard("ada").is_some_and(|it| it.contains("You are Ada")));
    office.await_agent("bo", "showed no echo", |it| it["hold"].as_str().is_some_and(|it| it.contains("did not show")));
    assert_eq!((heard("bo"), heard("cy")), (None, None));
}
