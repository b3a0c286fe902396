//! The gate, approvals, cost, ceilings and the breaker, with agents whose hooks the test fires.

use std::{fs, io::Write, thread};

use serde_json::{Value, json};

use crate::support::{BIN, Office, assert_has, feed, kill, puppet::Puppet, stdout_of, until};

fn shell(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}})
}

/// The verdict on a call, with its reason. It is empty where the office leaves the call to the CLI.
fn verdict(agent: &Puppet, call: Value) -> String {
    let reply = &agent.hook("PreToolUse", call)["hookSpecificOutput"];
    [&reply["permissionDecision"], &reply["permissionDecisionReason"]]
        .map(|it| it.as_str().unwrap_or_default())
        .join(" ")
        .trim()
        .to_owned()
}

/// Makes a call that is held, and answers it with `decide`.
fn held(office: &Office, agent: &Puppet, command: &str, decide: impl FnOnce(&str)) -> String {
    thread::scope(|scope| {
        let call = scope.spawn(|| verdict(agent, shell(command)));
        let approval = office.await_approval("call");
        assert_eq!((&approval["summary"], &office.agent(&agent.id)["status"]), (&json!(command), &json!("needs_you")));
        decide(approval["id"].as_str().unwrap());
        call.join().unwrap()
    })
}

#[test]
fn a_held_call_does_not_run_while_its_cli_is_being_ended() {
    // Like Gemini CLI: a launcher, and under it a CLI that takes its time to end and runs a call unless its hook exits with 2.
    let provider = r#"name = "Slow"
        program = "launcher"
        args = [["{% for it in events if it.gates %}{{ it.command }}{% endfor %}"]]
        events = [{ on = "PreToolUse" }]"#;
    let cli = r#"trap : TERM HUP; [ -e "$HOME/code" ] && exec cat
        echo '{"tool_name": "Bash", "tool_input": {"command": "cargo publish"}}' > "$HOME/call"
        sh -c "$1" < "$HOME/call" > /dev/null 2>&1; echo $? > "$HOME/code""#;
    for ending in ["restart Ada", "dismiss Ada", "stop --now", "a crash"] {
        let office = Office::started();
        office.script("cli", cli);
        office.script("launcher", r#"cli "$1"; true"#);
        fs::write(office.hive.join("providers/slow.toml"), provider).unwrap();
        let hiring = || office.command(&["hire", "Ada", "--provider", "slow"]).output().unwrap();
        until("the provider is known", || hiring().status.success());
        office.await_approval("call");
        match ending {
            "a crash" => kill(office.pid()),
            _ => drop(office.ok(&ending.split(' ').collect::<Vec<_>>())),
        }
        let code = || fs::read_to_string(office.home.join("code")).ok().filter(|code| code.ends_with('\n'));
        assert_eq!(crate::support::poll(code).unwrap(), "2\n", "after {ending}");
        // The revival must not outlast the test.
        office.ok(&["status"]);
    }
}

#[test]
fn a_held_call_is_allowed_once_denied_with_a_note_or_allowed_for_good_until_revoked() {
    let office = Office::configured("park_after_seconds = 90");
    let ada = office.hire_puppet("Ada", "builder");
    assert_eq!(verdict(&ada, shell("cargo test")), "");
    assert_has(verdict(&ada, shell("git commit -m x")), "deny Refused by the office: agents do not write to git");
    assert_has(held(&office, &ada, "rm -rf docs", |id| drop(office.ok(&["approve", id]))), "allow");
    until("the desktop is notified", || {
        fs::read_to_string(office.home.join("notified")).is_ok_and(|it| it.contains("Ada needs you"))
    });
    assert_has(
        held(&office, &ada, "rm -rf docs", |id| drop(office.ok(&["deny", id, "--note", "Keep them."]))),
        "work round it. Keep them.",
    );

    let always = |id: &str| {
        assert_has(office.fails(&["approve", id, "--always"]), "nothing was saved");
        assert_has(office.ok(&["approve", id, "--always", "--yes"]), "/docs [recursive-delete]");
    };
    assert_has(held(&office, &ada, "rm -rf docs", always), "allow");
    office.ok(&["stop", "--now"]);
    office.ok(&["start", "--no-manager"]);
    let ada = office.puppet("ada");
    assert_has(verdict(&ada, shell("rm -r docs/api")), "allow");
    assert_has(office.ok(&["allowed", "--revoke", "a3"]), "Nothing is allowed");
    assert_has(held(&office, &ada, "rm -r docs/api", |id| drop(office.ok(&["deny", id]))), "deny");
    assert_has(office.ok(&["log"]), "a2 was denied: rm -rf docs (Keep them.)");
}

#[test]
fn silence_parks_a_call_and_a_later_yes_permits_exactly_that_call_once_even_after_a_crash() {
    let office = Office::configured("park_after_seconds = 0");
    let ada = office.hire_puppet("Ada", "builder");
    for _ in 0..2 {
        assert_has(verdict(&ada, shell("cargo publish")), "deny The human has not answered");
    }
    kill(office.pid());
    assert_eq!(office.list(&["approvals"]).iter().map(|it| &it["parked"]).collect::<Vec<_>>(), [true]);
    let ada = office.puppet("ada");
    office.ok(&["approve", "a1"]);
    assert_has(ada.begin_turn(), "You may now make exactly this call, once.");
    for (command, expected) in
        [("cargo publish -p other", "deny"), ("cargo publish", "allow"), ("cargo publish", "deny")]
    {
        assert!(verdict(&ada, shell(command)).starts_with(expected), "{command}");
    }
}

#[test]
fn a_parked_call_holds_up_no_mail_and_is_asked_again_in_another_folder() {
    let office = Office::configured("park_after_seconds = 0");
    let ada = office.hire_puppet("Ada", "builder");
    for folder in [&office.project, &office.home] {
        let mut call = shell("cargo publish");
        call["cwd"] = json!(folder);
        assert_has(verdict(&ada, call), "deny The human has not answered");
    }
    assert_eq!(office.list(&["approvals"]).len(), 2);
    ada.hook("Stop", json!({}));
    office.ok(&["send", "--to", "ada", "--subject", "Other work"]);
    until("it is rung", || !ada.typed().is_empty());
}

#[test]
fn no_process_of_an_agents_can_act_as_the_human_however_it_hides() {
    let office = Office::started();
    let script = r#"cd "$HIVEFLOOR_AGENT_DIR"; hive=$HIVEFLOOR_HIVE
"$0" budget --daily 999 2> plain
env -i "$0" --hive "$hive" unattended on 2> bare
(sh -c 'sleep 0.3; exec env -i "$0" --hive "$1" approve a1 2> orphan' "$0" "$hive" &)
(perl -e 'use POSIX; setsid; select undef, undef, undef, 0.3; exec @ARGV' "$0" resume 2> daemon &); exec cat"#;
    office.ok(&["hire", "Ada", "--", "sh", "-c", script, BIN]);
    for file in ["plain", "bare", "orphan", "daemon"] {
        until(file, || {
            fs::read_to_string(office.dir("ada").join(file)).is_ok_and(|it| it.contains("that command is the human's"))
        });
    }
    let bo = office.hire_puppet("Bo", "manager");
    let write =
        |file: &str| verdict(&bo, json!({"tool_name": "Write", "tool_input": {"file_path": office.hive.join(file)}}));
    assert!(
        ["limits.json", "policy.toml", "log.jsonl", "agents/ada/outbox/x.json"]
            .iter()
            .all(|file| write(file).starts_with("deny"))
    );
    assert_eq!(write("board.md"), "");
}

#[test]
fn questions_and_stopped_threads_share_the_queue() {
    let office = Office::configured("max_hops = 0");
    let (ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    for subject in ["Tabs?", "Spaces?"] {
        ada.send(json!({"to": "human", "act": "query", "subject": subject}));
    }
    office.ok(&["deny", "a1", "--note", "Never."]);
    office.ok(&["send", "--reply-to", office.await_approval("question")["mail"].as_str().unwrap(), "--body", "Yes."]);
    assert_eq!(
        office.unread("ada").iter().map(|it| (&it["act"], &it["body"])).collect::<Vec<_>>(),
        [(&json!("refuse"), &json!("Never.")), (&json!("inform"), &json!("Yes."))]
    );
    assert!(office.list(&["approvals"]).is_empty());

    ada.send(json!({"to": "bo", "act": "query", "subject": "ping"}));
    bo.send(json!({"to": "ada", "subject": "pong"}));
    assert_eq!(office.await_approval("thread")["agent"], "bo");
}

#[test]
fn the_policy_is_reloaded_live_and_a_broken_one_changes_nothing() {
    let office = Office::started();
    let (ada, file) = (office.hire_puppet("Ada", "builder"), office.hive.join("policy.toml"));
    let custom = fs::read_to_string(&file).unwrap()
        + "\n[rules.ours]\nverdict = \"deny\"\nreason = \"not on Fridays\"\ncommands = [\"make ship\"]\n";
    fs::write(&file, custom).unwrap();
    until("the rule applies", || verdict(&ada, shell("make -j4 ship")).contains("not on Fridays"));
    let check =
        feed(&mut office.command(&["check"]), b"\xef\xbb\xbf{\"command\": \"make ship\"}\r\n\r\n{\"command\": \"ls\"}");
    let verdicts: Vec<Value> = stdout_of(&check).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&verdicts[0]["rule"], &verdicts[1]),
        (&json!("ours"), &json!({"verdict": "allow", "rule": null, "reason": ""}))
    );

    fs::write(&file, "").unwrap();
    until("it is a fault", || office.json(&["status"])["faults"]["policy.toml"].is_string());
    assert_has(verdict(&ada, shell("make ship")), "not on Fridays");
}

/// A session whose transcript the test writes.
struct Metered<'a>(&'a Office, &'a str);

impl Metered<'_> {
    fn respond(&self, file: &str, id: &str, model: &str, usage: Value) {
        let path = self.0.home.join(format!("{}{file}.jsonl", self.1));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let line = json!({"type": "assistant", "message": {"id": id, "model": model, "usage": usage}});
        writeln!(fs::File::options().create(true).append(true).open(path).unwrap(), "{{\"type\": \"user\"}}\n{line}")
            .unwrap();
    }

    fn payload(&self, mut payload: Value) -> Value {
        (payload["session_id"], payload["transcript_path"]) =
            (self.1.into(), json!(self.0.home.join(format!("{}.jsonl", self.1))));
        payload
    }
}

#[test]
fn cost_counts_each_response_once_across_partials_subagents_crashes_and_clears() {
    let office = Office::started();
    let (ada, first, second) = (office.hire_puppet("Ada", "builder"), Metered(&office, "one"), Metered(&office, "two"));
    let usd = || (office.agent("ada")["usd"].as_f64().unwrap() * 1e4).round() / 1e4;
    let cli_says = |agent: &Puppet, total: f64| {
        stdout_of(&agent.try_hook(
            "statusLine",
            &first.payload(json!({"cost": {"total_cost_usd": total}, "model": {"id": "claude-opus-5"}})).to_string(),
        ))
    };
    assert!(office.agent("ada")["usd"].is_null());
    office.ok(&["task", "add", "Count", "--assignee", "ada"]);
    ada.begin_turn();
    ada.use_tool();
    for output in [1, 40_000, 40_000] {
        first.respond("", "m1", "claude-opus-5", json!({"output_tokens": output}));
        verdict(&ada, first.payload(shell("ls")));
    }
    first.respond("/subagents/agent-1", "m1", "claude-opus-5", json!({"output_tokens": 40_000}));
    first.respond(
        "/subagents/agent-1",
        "m2",
        "claude-haiku-4-5-20251001",
        json!({"cache_read_input_tokens": 5_000_000}),
    );
    cli_says(&ada, 1.0);
    assert_eq!(usd(), 1.5);
    assert_has(cli_says(&ada, 2.0), "$2.00");

    kill(office.pid());
    office.pid();
    let ada = office.puppet("ada");
    ada.hook("SessionStart", first.payload(json!({"source": "resume"})));
    // After a kill, the CLI's total falls back.
    [0.0, 0.25].into_iter().for_each(|total| drop(cli_says(&ada, total)));
    assert_eq!(usd(), 2.25);

    second.respond("", "m3", "home-made", json!({"input_tokens": 7}));
    ada.hook("SessionStart", second.payload(json!({"source": "clear"})));
    let by_model = office.json(&["cost", "--by", "model"]);
    assert_eq!(
        (&by_model["usd"], &by_model["rows"][2]["model"], &by_model["rows"][2]["usd"]),
        (&json!(2.25), &json!("home-made"), &Value::Null)
    );
    assert_has(office.ok(&["cost", "--by", "task"]), "t1    $2.25 + unknown");
    assert_eq!(office.json(&["cost", "--transcripts", office.home.to_str().unwrap()])["usd"], 1.5);
}

#[test]
fn a_ceiling_warns_then_halts_and_holds_mail_until_it_is_raised() {
    let office = Office::started();
    let (ada, bo, session) =
        (office.hire_puppet("Ada", "builder"), office.hire_puppet("Bo", "builder"), Metered(&office, "s"));
    office.ok(&["budget", "--daily", "$10", "--tokens", "400000"]);
    let spend = |id, usage| {
        session.respond("", id, "claude-opus-5", usage);
        ada.hook("PreToolUse", session.payload(shell("ls")))
    };
    assert!(spend("m1", json!({"cache_read_input_tokens": 17_000_000})).is_null(), "cache reads trip no token ceiling");
    office.await_letter("The office has spent $8.50 of $10.00");
    let halted = spend("m2", json!({"output_tokens": 60_000}));
    assert_eq!(
        (&halted["continue"], &halted["hookSpecificOutput"]["permissionDecision"]),
        (&json!(false), &json!("deny"))
    );
    assert_has(office.ok(&["send", "--to", "bo", "--subject", "hello"]), "a spending ceiling is reached");
    assert!(office.agent("ada")["status"] == "paused" && bo.typed().is_empty());

    office.ok(&["approve", office.await_approval("budget")["id"].as_str().unwrap()]);
    assert_eq!(office.list(&["budget"])[0]["ceiling"], json!({"usd": 15.0, "tokens": 400_000}));
    until("both go on", || !ada.typed().is_empty() && !bo.typed().is_empty());

    office.ok(&["budget", "--agent", "Ada", "--tokens", "1000"]);
    assert_has(verdict(&ada, shell("ls")), "ceiling");
    assert_eq!(verdict(&bo, shell("ls")), "");
    office.ok(&["budget", "--agent", "Ada", "--tokens", "none"]);
    assert!(office.list(&["approvals"]).is_empty());
}

#[test]
fn pause_halts_at_the_next_call_survives_a_restart_and_resume_has_it_go_on() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    ada.begin_turn();
    let outcome = held(&office, &ada, "cargo publish", |id| {
        [&["pause"][..], &["approve", id]].into_iter().for_each(|it| drop(office.ok(it)))
    });
    assert_has(outcome, "deny Hivefloor halted this agent: the human has paused it");
    office.ok(&["stop"]);
    office.ok(&["start", "--no-manager"]);
    let ada = office.puppet("ada");
    ada.hook("SessionStart", json!({}));
    assert!(office.agent("ada")["status"] == "paused" && ada.typed().is_empty());
    office.ok(&["resume", "Ada"]);
    until("it is rung", || !ada.typed().is_empty());
    assert_has(verdict(&ada, shell("cargo publish")), "allow");
}

#[test]
fn with_hard_stop_a_loop_is_stopped_until_it_is_resumed() {
    let office = Office::configured("beat_seconds = 1\nhard_stop = true");
    let ada = office.hire_puppet("Ada", "builder");
    until("it is stopped", || verdict(&ada, shell("make")).contains("the breaker has stopped it"));
    office.await_letter("The breaker has stopped Ada");
    office.ok(&["resume", "ada"]);
    assert_eq!(
        (verdict(&ada, shell("make")), office.agent("ada")["breaker"].clone()),
        (String::new(), json!("healthy"))
    );
}

#[test]
fn a_loop_that_ignores_the_restriction_has_its_turn_ended_and_goes_on_after_resume() {
    let office = Office::configured("beat_seconds = 1");
    let ada = office.hire_puppet("Ada", "builder");
    until("its turn is ended", || ada.hook("PreToolUse", shell("make"))["continue"] == false);
    assert!(office.agent("ada")["status"] == "idle" && ada.typed().is_empty());
    office.ok(&["resume", "ada"]);
    until("it is rung", || !ada.typed().is_empty());
    assert_has(ada.begin_turn(), "Your tools were restricted");
}

#[test]
fn a_prompt_stays_in_the_queue_when_a_call_beside_it_ends() {
    let office = Office::configured("park_after_seconds = 90");
    let ada = office.hire_puppet("Ada", "builder");
    thread::scope(|scope| {
        let prompt = scope.spawn(|| ada.hook("PermissionRequest", shell("make")));
        let approval = office.await_approval("prompt");
        ada.hook("PostToolUse", shell("ls"));
        assert_eq!(office.agent("ada")["status"], "needs_you");
        office.ok(&["approve", approval["id"].as_str().unwrap()]);
        assert_eq!(prompt.join().unwrap()["hookSpecificOutput"]["decision"]["behavior"], "allow");
    });
}

#[test]
fn a_prompt_that_was_drawn_before_its_hook_came_is_cleared_by_an_answer_in_the_terminal() {
    let office = Office::configured("park_after_seconds = 90");
    let ada = office.hire_puppet("Ada", "builder");
    office.type_into("ada", "Proceed? (y/n)");
    office.await_screen("ada", "(y/n)");
    thread::scope(|scope| {
        let prompt = scope.spawn(|| ada.hook("PermissionRequest", shell("make")));
        office.await_approval("prompt");
        // The terminal's line-kill key wipes the question in one change of the screen.
        office.type_into("ada", "\x15");
        assert!(prompt.join().unwrap().is_null());
    });
    assert!(office.list(&["approvals"]).is_empty() && office.agent("ada")["status"] != "needs_you");
}

#[test]
fn a_billing_error_asks_the_human() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    ada.hook("StopFailure", json!({"error": "billing_error", "last_assistant_message": "Credit balance is too low"}));
    assert_has(office.await_letter("The API refuses Ada")["body"].as_str().unwrap(), "Credit balance is too low");
    assert!(office.agent("ada")["status"] == "needs_you" && ada.typed().is_empty());
}
