//! Importing a Munder Difflin hive. The one made here is in that app's format, with the flaws that hand edits leave.

use std::{collections::BTreeMap, fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Office, assert_has, until};

fn write_source(home: &Path, project: &Path) {
    let agent = |name: &str, more: Value| {
        let mut agent = json!({"name": name, "cwd": project, "archived": true});
        agent.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        agent
    };
    let mail = |id: &str, from: &str, to: &str, body: Value| json!({"id": id, "conversation": "conv-1", "from": from, "to": to, "act": "query", "body": body, "created_at": "2026-05-30T14:03:11.123Z"});
    let mut reply = mail("../2", "kit-1", "god", json!({"rows": 3}));
    (reply["in_reply_to"], reply["act"]) = ("1".into(), "shout".into());
    let cost = |usd| json!({"agent_id": "kit-1", "session_id": "s", "usd": usd}).to_string();
    let agents = json!({
        "god": agent("Lead", json!({"archived": false, "sessionId": "abc"})),
        "kit-1": agent("Kit", json!({"role": "Code reviewer", "capabilities": ["sql"], "provider": "codex"})),
        "kit-2": agent("kit", json!({"cwd": "/gone"})),
        "../old": agent("Old", json!({})),
    });
    let tasks = json!([
        {"id": "a", "title": "First", "status": "done", "result": "Merged.", "assignee": "kit-1", "priority": 5},
        {"id": "b", "title": "Second", "status": "doing", "dependsOn": ["a", "c", "lost"], "priority": "high", "repo": "x"},
        {"id": "c", "title": "Third", "status": "blocked", "assignee": "kit-1", "deps": ["b"], "humanQA": [{"q": "Which licence?"}]},
    ]);
    let roster = json!({"agents": [{"id": "kit-1", "command": "cat --dangerously-bypass", "goal": "Keep it tidy"}], "restorable": [{"id": "kit-2"}]});
    for (path, content) in [
        ("roster.json", roster.to_string()),
        ("hive/registry.json", json!({"godId": "god", "agents": agents}).to_string()),
        ("hive/tasks.json", json!({"tasks": tasks}).to_string()),
        ("hive/board.md", "# The plan\n".to_owned()),
        ("hive/log.jsonl", "{}\n".to_owned()),
        ("hive/cost-ledger.jsonl", [cost(0.1), cost(0.4), cost(0.2)].join("\n")),
        ("hive/agents/kit-1/memory.md", "Fields may hold newlines.".to_owned()),
        ("hive/agents/kit-1/.codex/auth.json", "a login".to_owned()),
        ("hive/agents/kit-1/inbox/.done/1.json", mail("1", "god", "kit-1", "How many?".into()).to_string()),
        ("hive/agents/kit-1/outbox/late.json", r#"{"to": "human", "body": "never routed"}"#.to_owned()),
        ("hive/agents/god/inbox/2.json", reply.to_string()),
        ("hive/agents/god/inbox/3.json", mail("3", "kit-1", "human", "For you".into()).to_string()),
        ("hive/agents/god/inbox/torn.json", "{".to_owned()),
    ] {
        fs::create_dir_all(home.join(path).parent().unwrap()).unwrap();
        fs::write(home.join(path), content).unwrap();
    }
}

#[test]
fn import_carries_over_what_it_can_lists_the_rest_and_leaves_the_source_alone() {
    let office = Office::new();
    let source = office.scratch.path().join("source");
    write_source(&source, &office.project);
    let files = || {
        walkdir::WalkDir::new(&source)
            .into_iter()
            .flatten()
            .map(|it| (it.path().to_owned(), fs::read(it.path()).ok()))
            .collect()
    };
    let before: BTreeMap<_, _> = files();

    assert_has(office.fails(&["import", "."]), "is no Munder Difflin hive");
    let report = office.ok(&["import", source.to_str().unwrap()]);
    for line in [
        "4 agents with their memory, 3 messages (2 unread), 3 tasks, the board, and $0.60",
        "Kit's command-line flags were left",
        "kit-2 is called kit 3 here",
        "its folder \"/gone\" is not on this machine",
        "Old was archived",
        "torn.json was left, since it does not parse",
        "t2 no longer depends on \"lost\"",
        "t3 no longer depends on \"b\": the dependencies would form a cycle",
        "agents/kit-1/.codex/ was left: 1 file",
        "log.jsonl was left",
    ] {
        assert_has(&report, line);
    }
    assert_eq!(files(), before);
    assert_has(office.fails(&["import", source.to_str().unwrap()]), "import makes a new hive");

    let (lead, kit) = (office.agent("god"), office.agent("kit-1"));
    assert!(office.json(&["status"])["pid"].is_null() && lead["pid"].is_null());
    assert_eq!(
        [&lead["role"], &lead["seat"], &kit["role"], &kit["capabilities"][0]],
        ["manager", "corner", "reviewer", "sql"]
    );
    assert_eq!(kit["imported_usd"], 0.6);
    assert_eq!(
        office.git(&["show", "HEAD:agents/kit-1/memory.md", "HEAD:board.md"]),
        "Fields may hold newlines.# The plan\n"
    );
    assert_has(office.git(&["show", "HEAD:agents/kit-1/identity.md"]), "Goal: Keep it tidy");
    let reply = &office.unread("god")[0];
    assert_eq!(
        [&reply["in_reply_to"], &reply["body"], &reply["extra"]["act"]],
        [&office.read("kit-1")[0]["id"], &json!("{\"rows\":3}"), &json!("shout")]
    );
    let tasks = office.list(&["task", "list"]);
    assert_eq!(
        (&tasks[0]["result"], &tasks[1]["depends_on"], &tasks[1]["imported"]["repo"]),
        (&json!("Merged."), &json!(["t1", "t3"]), &json!("x"))
    );
    for text in ["For you", "Which licence?"] {
        office.await_letter(text);
    }

    office.script("claude", "echo \"$@\" > \"$HIVEFLOOR_AGENT_DIR/args\"; exec cat");
    office.ok(&["start"]);
    office.await_letter("never routed");
    until("its session is resumed", || {
        fs::read_to_string(office.dir("god").join("args")).is_ok_and(|it| it.contains("--resume=abc"))
    });
}
