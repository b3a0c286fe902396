//! What dragging and building do, from the command line.

use std::fs;

use serde_json::json;

use crate::{
    claude::gate,
    support::{
        Office,
        api::{Say, text},
        assert_has, until,
    },
};

fn places(office: &Office, ids: &[&str]) -> Vec<String> {
    ids.iter()
        .map(|id| office.agent(id))
        .map(|it| format!("{} {}", it["role"].as_str().unwrap(), it["seat"].as_str().unwrap()))
        .collect()
}

#[test]
fn seats_and_roles_change_together_are_committed_and_survive_a_restart() {
    let office = Office::started();
    let (ada, _bo) = (office.hire_puppet("Ada", "builder"), office.hire_silent("Bo", "writer"));
    assert_has(office.ok(&["seat", "Ada", "desk-2"]), "Ada moves to desk-2");
    assert_has(office.ok(&["seat", "Bo", "desk-2"]), "Bo becomes a builder; Ada becomes a writer");
    assert_has(office.unread("bo")[0]["body"].as_str().unwrap(), "Your role: builder");
    office.add_task("Write", "Ada", "");
    ada.begin_turn();
    assert_has(office.ok(&["role", "Ada", "reviewer"]), "its tasks return to the pool");
    assert_eq!((&office.agent("ada")["pending"], &office.task("t1")["assignee"]), (&json!(["new role"]), &json!(null)));
    assert_has(ada.use_tool(), "You are now reviewer");
    assert_eq!(office.agent("ada")["pending"], json!([]));
    assert_has(fs::read_to_string(office.dir("ada").join("identity.md")).unwrap(), "Role: reviewer");

    fs::write(office.hive.join("roles/tester.md"), "You test.").unwrap();
    until("the role is known", || office.command(&["role", "Bo", "tester"]).output().unwrap().status.success());
    office.ok(&["pause", "Bo"]);
    for (args, cause) in [
        (["seat", "Ada", "attic"], "no seat attic"),
        (["role", "Ada", "chef"], "no role chef"),
        (["seat", "Al", "desk-1"], "nearest is Ada"),
    ] {
        assert_has(office.fails(&args), cause);
    }
    office.ok(&["stop", "--now"]);
    assert_has(office.git(&["log"]), "Ada is now reviewer at seat desk-3");
    assert_has(office.git(&["show", "HEAD:registry.json"]), r#""paused": true"#);
    office.ok(&["start", "--no-manager"]);
    assert_eq!(
        (places(&office, &["ada", "bo"]), &office.agent("bo")["paused"]),
        (vec!["reviewer desk-3".into(), "tester desk-13".into()], &json!(true))
    );
}

#[test]
fn a_new_manager_gets_the_old_ones_tasks_and_the_humans_open_requests() {
    let office = Office::started();
    let (max, _ada, _bo) = (
        office.hire_puppet("Max", "manager"),
        office.hire_silent("Ada", "writer"),
        office.hire_silent("Bo", "builder"),
    );
    office.ok(&["send", "--to", "manager", "--subject", "Paint the fence"]);
    max.send(json!({"do": "add_task", "title": "Buy paint", "assignee": "Bo"}));
    office.ok(&["role", "Ada", "manager"]);
    assert_eq!(places(&office, &["ada", "max"]), ["manager corner", "writer desk-5"]);
    let mail = office.unread("ada");
    let handover = mail.iter().find(|it| it["subject"] == "Handover from Max").unwrap();
    assert_has(handover["body"].as_str().unwrap(), "Buy paint");
    assert!(mail.iter().any(|it| it["subject"] == "Paint the fence" && it["from"] == "human"));
    assert_eq!(office.task("t1")["owner"], "ada");
    assert!(office.list(&["mail", "--owed"]).iter().all(|it| it["owed_by"] != "max"));
}

#[test]
fn a_dismissed_agent_is_taken_back_with_its_memory() {
    let office = Office::started();
    office.hire_puppet("Ada", "builder");
    fs::write(office.dir("ada").join("memory.md"), "The key is under the mat.").unwrap();
    office.ok(&["dismiss", "Ada"]);
    assert_has(office.fails(&["rehire", "Bo"]), "has been dismissed");
    assert_has(office.ok(&["rehire", "ada", "--seat", "desk-4"]), "back as researcher");
    assert_has(office.puppet("ada").context("SessionStart", json!({"source": "startup"})), "under the mat");
    assert_eq!(office.list(&["recall", "MAT key?"])[0]["agent"], "ada");
}

#[test]
fn in_a_meeting_each_reply_goes_to_all_and_only_first_views_wake_them() {
    let office = Office::started();
    let [ada, bo, _cy] = ["Ada", "Bo", "Cy"].map(|name| office.hire_silent(name, "builder"));
    assert_has(office.fails(&["meet", "Ada", "--topic", "Alone"]), "from 2 to 8");
    office.ok(&["meet", "Ada", "Bo", "--topic", "Tabs or spaces?"]);
    ada.send(json!({"in_reply_to": ada.take("Meeting: Tabs")["id"], "subject": "Tabs"}));
    let view = bo.take("Tabs");
    bo.send(json!({"in_reply_to": view["id"], "act": "agree", "subject": "Fine"}));
    let answer = ada.take("Fine");
    assert_eq!(
        (&view["tag"], &answer["tag"], &answer["conversation"]),
        (&json!(null), &json!("aside"), &view["conversation"])
    );
    assert_eq!((office.list(&["inbox"]).len(), office.unread("cy").len()), (2, 0));
    office.ok(&["meet", "--end"]);
    ada.send(json!({"in_reply_to": answer["id"], "subject": "Between us"}));
    assert_eq!(office.list(&["inbox"]).len(), 2);
}

#[test]
fn building_is_saved_changes_roles_and_refuses_to_wall_anyone_in() {
    let office = Office::started();
    office.hire_silent("Ada", "builder");
    office.ok(&["build", "place", "desk_oak", "22,9"]);
    assert_eq!(office.list(&["seats"]).last().unwrap()["id"], "own-1");
    office.ok(&["seat", "Ada", "own-1"]);
    assert_has(office.ok(&["build", "paint", "22,8", "25,9", "--role", "writer"]), "Ada becomes a writer");
    office.ok(&["build", "move", "23,9", "24,9"]);
    for (args, cause) in [
        (&["remove", "24,9"][..], "Ada sits there"),
        (&["place", "plant_ficus", "0,9"], "a wall is in the way"),
        (&["place", "plant_ficus", "24,9"], "other furniture"),
        (&["place", "plant_ficus", "14,2"], "people need to stand there"),
        (&["place", "unicorn", "9,9"], "no prop unicorn"),
        (&["place", "plant_ficus", "9000,9"], "outside the office"),
        (&["paint", "8,3", "--role", "manager"], "only the corner office"),
        (&["remove", "18,9"], "nothing stands"),
    ] {
        assert_has(office.fails(&[&["build"], args].concat()), cause);
    }
    // A row of plants across the corner office.
    let plant = |column| office.command(&["build", "place", "plant_ficus", &format!("{column},5")]).output().unwrap();
    let refusals: String = (1..=5).map(|column| String::from_utf8(plant(column).stderr).unwrap()).collect();
    assert_has(refusals, "wall someone in");

    office.ok(&["stop"]);
    assert_has(office.git(&["show", "HEAD:floor.json"]), "own-1");
    office.ok(&["start", "--no-manager"]);
    let seat = office.list(&["seats"]).pop().unwrap();
    assert_eq!((&seat["tile"], &seat["agent"], &seat["role"]), (&json!([24, 8]), &json!("ada"), &json!("writer")));
}

#[test]
fn a_setting_is_changed_in_place_and_a_bad_value_is_refused() {
    let office = Office::started();
    let file = || fs::read_to_string(office.hive.join("hivefloor.toml")).unwrap();
    let before = file();
    office.ok(&["set", "Check", "echo \"it's\" fine"]);
    office.ok(&["set", "land-unasked", "True"]);
    assert_has(office.fails(&["set", "headcount", "many"]), "headcount: invalid type");
    assert_has(office.fails(&["set", "headcont", "3"]), "no such setting");
    assert_eq!(before.lines().zip(file().lines()).filter(|(old, new)| old != new).count(), 2);
    let settings = office.list(&["set"]);
    assert_eq!(settings.iter().find(|it| it["key"] == "check").unwrap()["value"], "echo \"it's\" fine");
}

#[test]
fn the_report_tells_what_landed_and_who_did_most() {
    let office = Office::on_repository("");
    let (ada, bo) = (office.hire_silent("Ada", "builder"), office.hire_silent("Bo", "builder"));
    for (agent, name) in [(&ada, "a"), (&bo, "b"), (&bo, "c")] {
        let task = office.add_task(name, &agent.id, "");
        agent.build(&task, &[(name, "")]);
        office.await_stage(&task, "ready");
    }
    office.ok(&["land", "t1"]);
    let report = office.ok(&["report"]);
    for part in ["3 tasks finished, 1 landed", "landed t1: a", "Bo, who finished 2 tasks", "2 tasks to review"] {
        assert_has(&report, part);
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn a_model_that_is_made_a_reviewer_mid_turn_is_told_so_and_its_next_edit_is_refused() {
    let mut office = Office::new();
    let ((wait, go), file) = (gate(), office.worktree("ada").join("late.txt"));
    let edit = json!({"file_path": file, "content": "late"});
    let api = office.with_claude(move |ask| match () {
        () if ask.has("> Get going") => {
            wait();
            Say::Tool("Bash", json!({"command": "ls"}))
        }
        () if ask.has("You are now reviewer") => Say::Tool("Write", edit.clone()),
        () => text("Noted."),
    });
    office.commit(&[("notes.txt", "")]);
    office.start_with("", &["--no-manager"]);
    office.ok(&["hire", "Ada"]);
    office.ok(&["send", "--to", "Ada", "--subject", "Get going"]);
    let first = api.await_ask("> Get going");
    office.ok(&["seat", "Ada", "desk-3"]);
    go.send(()).unwrap();
    assert_has(api.await_ask("You are now reviewer").input, "You read others' changes and edit nothing");
    assert_eq!(api.await_ask("your role does not change the project").session, first.session);
    assert!(!file.exists());
}

#[test]
#[ignore = "needs Claude Code"]
fn a_manager_and_a_builder_change_places_and_folders_and_keep_their_conversations() {
    let mut office = Office::new();
    let api = office.with_claude(|_| text("Noted."));
    office.commit(&[("notes.txt", "")]);
    office.start_with("", &[]);
    office.ok(&["hire", "Ada"]);
    let say = |subject: &str| {
        ["marlow", "ada"].map(|id| {
            office.ok(&["send", "--to", id, "--act", "inform", "--subject", &format!("{subject} {id}")]);
            let ask = api.await_ask(&format!("> {subject} {id}"));
            office.await_agent(id, "came to rest", |agent| agent["status"] == "idle" && agent["unread"] == 0);
            ask
        })
    };
    say("Remember");
    office.ok(&["seat", "Ada", "corner"]);
    let [marlow, ada] = say("Again");
    assert!(marlow.history.contains("> Remember marlow") && ada.history.contains("> Remember ada"));
    assert!(marlow.system.contains("Your role: builder") && ada.system.contains("Your role: manager"));
    assert_eq!(
        [office.agent("marlow")["cwd"].clone(), office.agent("ada")["cwd"].clone()],
        [json!(office.worktree("marlow")), json!(office.project)]
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_compaction_waits_for_the_turn_to_end_and_for_a_draft_to_go() {
    let (wait, go) = gate();
    let (office, api) = crate::claude::with_manager(move |ask| {
        if ask.has("> Get going") {
            wait();
        }
        text("<summary>All is well.</summary>")
    });
    crate::claude::tell(&office, "Get going");
    api.await_ask("> Get going");
    office.ok(&["compact", "Marlow"]);
    office.type_into("marlow", "half a thought");
    office.await_screen("marlow", "half a thought");
    go.send(()).unwrap();
    assert_eq!(office.await_status("marlow", "idle")["pending"], json!(["compaction"]));
    office.type_into("marlow", "\x15");
    until("it compacts", || office.ok(&["log"]).contains("Marlow: compacting"));
    crate::claude::tell(&office, "And then");
    assert_has(api.await_ask("> And then").history, "All is well");
}
