//! The real window under Xvfb, driven with xdotool and judged by its pixels.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    assert_has,
    desktop::{Desktop, HONEY, Killed, Point},
    feed, is_alive,
    picture::{Sprite, icon, sprite},
    poll, until,
};

#[test]
#[ignore = "needs Xvfb"]
fn the_demo_shows_people_walking_sitting_and_exchanging_envelopes_and_takes_keys() {
    let desktop = Desktop::new();
    let _window = desktop.open(&["demo", "--agents", "3"]);
    // Ada is the second row of the cast. Mid-stride frames show only in a walk, and a desk hides a sitter's legs.
    let frames = |columns: &[u32], height| {
        columns.iter().map(|it| sprite("cast.png", Some([it * 16, 32, 16, height]))).collect()
    };
    let envelopes = [0, 6].map(icon).into();
    let mut sights: [(&str, Vec<Sprite>, usize, Vec<_>); 3] = [
        ("walking", frames(&[1, 3, 5, 7, 9, 11], 32), 2, vec![]),
        ("sitting", frames(&[12, 13, 14, 15], 19), 1, vec![]),
        ("envelopes", envelopes, 2, vec![]),
    ];
    poll(|| {
        let picture = desktop.look();
        for (_, sprites, _, places) in sights.iter_mut().filter(|(_, _, wanted, places)| places.len() < *wanted) {
            places
                .extend(sprites.iter().find_map(|sprite| picture.find(sprite)).filter(|place| !places.contains(place)));
        }
        sights.iter().all(|(_, _, wanted, places)| places.len() == *wanted).then_some(())
    });
    for (sight, _, wanted, places) in sights {
        assert_eq!(places.len(), wanted, "{sight} was seen at {places:?}");
    }

    desktop.open_terminal();
    // A chord that begins and ends within one frame.
    desktop.xdotool(&["key", "--delay", "0", "x", "ctrl+u"]);
    desktop.enter("Hello there!");
    desktop.office.await_screen("marlow", "You typed \"Hello there!\"");
}

#[test]
#[ignore = "needs Xvfb"]
fn agents_outlive_the_window_and_its_terminals_come_back() {
    let desktop = Desktop::new();
    let office = &desktop.office;
    office.ok(&["start", "--no-manager"]);
    let script = r#"printf '\033[48;2;1;200;3m%40s\033[0m\n'; while read line; do echo "{\"to\": \"human\", \"body\": \"$line\"}" > "$HIVEFLOOR_AGENT_DIR/outbox/m.json"; done"#;
    office.ok(&["hire", "Boss", "--role", "manager", "--", "sh", "-c", script]);
    let pid = office.agent("boss")["pid"].as_u64().unwrap() as u32;

    let window = Killed(office.command(&[]).spawn().unwrap());
    until("the first run asks for the limits", || desktop.is_dimmed());
    desktop.xdotool(&["key", "Return"]);
    until("they are confirmed", || {
        !desktop.is_dimmed() && office.ok(&["log"]).contains("a ceiling of $50.00, unattended off")
    });
    desktop.click((1000, 685));
    desktop.enter("Paint the fence");
    until("the job reaches the manager", || {
        office.unread("boss").first().is_some_and(|mail| mail["body"] == "Paint the fence")
    });
    drop(window);
    office.type_into("boss", "after the kill\r");
    office.await_letter("after the kill");

    let mut window = desktop.open(&[]);
    desktop.open_terminal();
    until("it shows what was printed before", || desktop.look().at(900, 150) == [1, 200, 3]);
    desktop.xdotool(&["key", "alt+F4"]);
    until("it asks", || desktop.is_dimmed());
    desktop.xdotool(&["key", "Return"]);
    until("the window closes", || window.0.try_wait().unwrap().is_some_and(|status| status.success()));
    assert!(is_alive(pid) && office.agent("boss")["pid"] == pid);
}

/// Whoever sits on the tile, in a small office beside the narrow panel.
pub fn chair(column: usize, row: usize) -> Point {
    (32 * column - 8, 32 * row + 56)
}

#[test]
#[ignore = "needs Xvfb"]
fn drags_reseat_swap_change_a_role_and_assign_and_a_click_approves() {
    let desktop = Desktop::new();
    let office = &desktop.office;
    office.ok(&["start", "--no-manager"]);
    office.ok(&["budget", "--daily", "5"]);
    // So that nobody is on the way when the pointer comes for it.
    fs::write(office.hive.with_extension("local").join("window.json"), r#"{"reduced_motion": true}"#).unwrap();
    let (ada, _bo) = (office.hire_puppet("Ada", "builder"), office.hire_puppet("Bo", "builder"));
    let stored = |file: &str| serde_json::from_slice::<Value>(&fs::read(office.hive.join(file)).unwrap()).unwrap();
    let expect = |wanted: [&str; 2]| {
        let place = |agent: &Value| format!("{} {}", agent["role"].as_str().unwrap(), agent["seat"].as_str().unwrap());
        until(&format!("Ada and Bo are {wanted:?}"), || {
            [0, 1].map(|n| place(&stored("registry.json")["agents"][n])) == wanted
        });
    };
    let (first, second, reviewers) = (chair(5, 12), chair(8, 12), chair(13, 12));
    let _window = desktop.open(&[]);

    desktop.drag(first, second);
    expect(["builder desk-2", "builder desk-1"]);
    desktop.drag(first, reviewers);
    expect(["builder desk-2", "reviewer desk-3"]);
    until("it has its new identity", || {
        fs::read_to_string(office.dir("bo").join("identity.md")).unwrap().contains("Role: reviewer")
    });
    desktop.drag(second, first);
    expect(["builder desk-1", "reviewer desk-3"]);
    for wanted in [["builder desk-2", "reviewer desk-3"], ["builder desk-2", "builder desk-1"]] {
        desktop.xdotool(&["sleep", "0.5", "key", "ctrl+z"]);
        expect(wanted);
    }

    office.ok(&["task", "add", "Dig"]);
    desktop.xdotool(&["key", "3", "sleep", "1"]);
    desktop.drag((740, 140), second);
    until("the task is Ada's", || stored("tasks.json")["tasks"][0]["assignee"] == "ada");

    desktop.xdotool(&["key", "5"]);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm publish"}});
    let mut relay = ada.relay();
    let hook = std::thread::spawn(move || feed(relay.args(["hook", "PreToolUse"]), call.to_string().as_bytes()));
    until("its button is pressed", || {
        desktop.look().line(HONEY, 70, 680..1280).into_iter().for_each(|(x, y)| desktop.click((x, y + 10)));
        hook.is_finished()
    });
    let reply: Value = serde_json::from_slice(&hook.join().unwrap().stdout).unwrap();
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "allow");
    assert_has(fs::read_to_string(office.hive.join("log.jsonl")).unwrap(), r#""decision":"allowed""#);
    until("it is committed", || office.git(&["log"]).contains("Bo is now reviewer at seat desk-3"));
}
