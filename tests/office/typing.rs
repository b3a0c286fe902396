//! Typing at an agent's prompt: what holds it back, and what must not.

use std::{fs, thread::sleep, time::Duration};

use serde_json::json;

use crate::support::{Office, assert_has, until};

/// Gemini CLI's cursor passes over a blank line in each repaint.
const HALF_PAINTED: &str = "\x1b[2J\x1b[Hpainting\n";
const PAINTED: &str = "\x1b[2J\x1b[Hpainted\n> ";

/// Adds the provider `plain`, which runs `program` and knows how to compact.
fn add_provider(office: &Office, program: &str) {
    let file = format!("name = 'Plain'\nprogram = '{program}'\ncompact = '/compact'");
    office.ok(&["stop"]);
    fs::write(office.hive.join("providers/plain.toml"), file).unwrap();
    office.ok(&["start", "--no-manager"]);
}

fn await_ring(office: &Office, typed: impl Fn() -> Vec<String>) {
    office.ok(&["send", "--to", "ada", "--subject", "hello"]);
    office.await_agent("ada", "was rung", |_| typed().iter().any(|line| line == "[hive] You have mail. (1)"));
}

#[test]
fn nothing_is_typed_over_a_draft() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    office.type_into("ada", "half a line");
    assert_has(office.ok(&["send", "--to", "ada", "--subject", "hello"]), "holds a draft");
    office.type_into("ada", "\x15");
    until("it is rung once the line is clean", || !ada.typed().is_empty());
    assert_eq!(ada.typed(), ["[hive] You have mail. (1)"]);
}

#[test]
fn nothing_is_typed_into_a_dialog_even_when_the_human_says_wake() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    office.type_into("ada", "Overwrite? (y/n)");
    office.await_screen("ada", "(y/n)");
    office.ok(&["send", "--to", "ada", "--subject", "hello"]);
    assert_has(office.fails(&["wake", "ada"]), "a dialog is open");
    office.type_into("ada", "\r");
    until("the human's line arrives", || !ada.typed().is_empty());
    assert_eq!(ada.typed(), ["Overwrite? (y/n)"]);
}

#[test]
fn a_typed_ring_whose_enter_was_swallowed_is_sent_after_all() {
    let office = Office::started();
    let script = r#"stty -echo -icanon -icrnl; echo '{}' | "$HIVEFLOOR_RELAY" hook SessionStart > /dev/null
        perl -e '$| = 1; print "> "; while (sysread STDIN, $c, 1) { $c eq "\r" ? $enters++ && last : print $c }'
        echo '{"prompt": "go"}' | "$HIVEFLOOR_RELAY" hook UserPromptSubmit > ~/heard; cat"#;
    office.script("starved", script);
    office.ok(&["hire", "Ada", "--", "starved"]);
    until("its hooks have come", || office.ok(&["screen", "Ada"]).contains('>'));
    office.ok(&["send", "--to", "Ada", "--subject", "Wake up"]);
    let heard = || std::fs::read_to_string(office.home.join("heard")).unwrap_or_default();
    until("it has the mail", || heard().contains("Wake up"));
}

#[test]
fn a_command_to_compact_whose_enter_was_swallowed_is_sent_before_the_ring() {
    let office = Office::started();
    let script = r#"stty -echo -icanon -icrnl; echo '{}' | "$HIVEFLOOR_RELAY" hook SessionStart > /dev/null
        perl -e '$| = 1; print "> "; while (sysread STDIN, $c, 1) { $c eq "\r" ? $enters++ && last : print $c }'
        printf '\ncompacted\n> '; stty sane; cat"#;
    office.script("starved", script);
    add_provider(&office, "starved");
    office.ok(&["hire", "Ada", "--provider", "plain"]);
    office.await_screen("ada", ">");
    office.ok(&["compact", "Ada"]);
    office.ok(&["send", "--to", "Ada", "--subject", "hello"]);
    office.await_screen("ada", "> /compact\ncompacted\n> [hive] You have mail.");
    assert!(!office.ok(&["log"]).contains("holds a draft"));
}

#[test]
fn a_compaction_begun_during_a_repaint_holds_no_mail() {
    let office = Office::started();
    add_provider(&office, "sh");
    let ada = office.hire_puppet_of("Ada", "plain");
    ada.paint(HALF_PAINTED);
    office.await_screen("ada", "painting");
    office.ok(&["compact", "Ada"]);
    await_ring(&office, || ada.typed());
    assert_eq!(ada.typed()[0], "/compact");
    assert!(!office.ok(&["log"]).contains("holds a draft"));
}

#[test]
fn a_key_pressed_during_a_repaint_holds_mail_only_while_it_shows() {
    let office = Office::started();
    let ada = office.hire_puppet("Ada", "builder");
    // The office takes a line for the empty prompt once it has stood for a second.
    sleep(Duration::from_secs(3));
    ada.begin_turn();
    ada.paint(HALF_PAINTED);
    office.await_screen("ada", "painting");
    office.type_into("ada", "word");
    office.await_screen("ada", "word");
    ada.paint(&format!("{PAINTED}word"));
    ada.end_turn("Done.");
    sleep(Duration::from_secs(2));
    assert_has(office.ok(&["send", "--to", "ada", "--subject", "hello"]), "holds a draft");
    office.type_into("ada", "\x15");
    await_ring(&office, || ada.typed());
}

#[test]
fn the_answer_to_a_dialog_is_no_draft() {
    let office = Office::started();
    let ada = office.hire_silent("Ada", "builder");
    office.await_screen("ada", ">");
    ada.paint("Trust this folder? (y/n) ");
    office.await_status("ada", "needs_you");
    office.type_into("ada", "y\r");
    until("it has the answer", || ada.typed() == ["y"]);
    ada.paint(PAINTED);
    office.await_screen("ada", "painted");
    ada.hook("SessionStart", json!({"source": "startup"}));
    await_ring(&office, || ada.typed());
}
