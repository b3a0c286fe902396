//! Who sits where, on the built-in maps and on the user's own.

use std::fs;

use crate::support::{Office, assert_has, until};

fn hire(office: &Office, name: &str, role: &str) -> String {
    office.ok(&["hire", name, "--role", role, "--", "cat"]);
    office.agent(&name.to_lowercase())["seat"].as_str().unwrap().to_owned()
}

#[test]
fn agents_sit_in_their_departments_and_then_in_wings_and_keep_their_seats() {
    let office = Office::started();
    let roles = ["writer", "reviewer", "builder", "manager", "reviewer", "reviewer"];
    let seats: Vec<_> = roles.iter().enumerate().map(|(n, role)| hire(&office, &format!("a{n}"), role)).collect();
    assert_eq!(seats, ["desk-5", "desk-3", "desk-1", "corner", "desk-7", "desk-13"]);
    office.ok(&["dismiss", "a4"]);
    office.ok(&["stop"]);
    office.ok(&["start"]);
    assert_eq!(office.agent("a5")["seat"], "desk-13");
    assert_eq!(hire(&office, "next", "reviewer"), "desk-7");
}

#[test]
fn a_map_of_the_users_takes_effect_at_once_and_a_broken_one_moves_nobody() {
    let office = Office::started();
    assert_has(office.ok(&["map"]), "floor/maps/office.tmx");
    let file = office.hive.join("floor/maps/office.tmx");
    let own = fs::read_to_string(&file).unwrap().replace(r#"name="desk-5""#, r#"name="attic""#);
    fs::write(&file, &own).unwrap();
    until("it is committed", || office.git(&["log", "-p"]).contains("attic"));
    assert_eq!(hire(&office, "Ada", "writer"), "attic");

    fs::write(&file, own.replace(r#"name="attic" type="seat""#, r#"name="attic" type="sofa""#)).unwrap();
    let fault = || office.json(&["status"])["faults"]["the map"].as_str().map(str::to_owned);
    until("the fault shows", || fault().is_some());
    assert_has(fault().unwrap(), r#"office.tmx: object 106 "attic""#);
    office.ok(&["stop"]);
    office.ok(&["start", "--no-manager"]);
    assert_eq!(office.agent("ada")["seat"], "attic");
    fs::write(&file, own).unwrap();
    until("the fault clears", || fault().is_none());
    assert_eq!(office.agent("ada")["seat"], "attic");
}
