//! Seeded, so that a failure repeats. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.

use std::collections::BTreeMap;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use super::{Team, id};
use crate::{
    hive::{ledger::Ledger, log, order, secrets},
    model::{Act, Change, Event, MAX_OBLIGATIONS, Office, Order, Party, RECENT_MAIL, Tag},
};

const AGENTS: [&str; 3] = ["boss", "ada", "bo"];

pub fn config(cases: u32) -> Config {
    let given = |name| std::env::var_os(name).is_some();
    let default = Config::default();
    Config {
        cases: if given("PROPTEST_CASES") { default.cases } else { cases },
        rng_seed: if given("PROPTEST_RNG_SEED") { default.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        ..default
    }
}

#[derive(Debug, Clone)]
enum Step {
    Mail { from: usize, to: Vec<&'static str>, act: Act },
    Reply { from: usize, act: Act },
    Garbage { from: usize },
    Task { assignee: usize },
    Read { by: usize },
    Flush { settles: bool },
    Crash,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let (agent, act) = (0..AGENTS.len(), prop::sample::select(Act::ALL));
    let to = prop::sample::subsequence(vec!["boss", "ada", "bo", "human", "broadcast", "typo"], 1..3);
    let step = prop_oneof![
        4 => (agent.clone(), to, act.clone()).prop_map(|(from, to, act)| Step::Mail { from, to, act }),
        2 => (agent.clone(), act).prop_map(|(from, act)| Step::Reply { from, act }),
        1 => agent.clone().prop_map(|from| Step::Garbage { from }),
        1 => agent.clone().prop_map(|assignee| Step::Task { assignee }),
        2 => agent.prop_map(|by| Step::Read { by }),
        2 => any::<bool>().prop_map(|settles| Step::Flush { settles }),
        1 => Just(Step::Crash),
    ];
    prop::collection::vec(step, 1..40)
}

/// Plays the steps. Returns who must hold which subjects, by a model of the rules that shares no code with the router.
fn play(team: &mut Team, steps: &[Step]) -> BTreeMap<String, Vec<String>> {
    let mut expected = BTreeMap::<_, Vec<_>>::new();
    for (n, step) in steps.iter().enumerate() {
        let subject = format!("#{n}");
        let holders: Vec<String> = match step {
            Step::Mail { from, to, act } => {
                team.send(AGENTS[*from], json!({"to": to, "act": act, "subject": subject}));
                let is_named = |name: &&str| to.contains(name) || (*name != "human" && to.contains(&"broadcast"));
                let named = AGENTS.into_iter().chain(["human"]).filter(|name| *name != AGENTS[*from]).filter(is_named);
                let named: Vec<_> = named.filter(|_| !to.contains(&"typo")).map(str::to_owned).collect();
                if named.is_empty() { vec![format!("bounced to {}", AGENTS[*from])] } else { named }
            }
            Step::Reply { from, act } => {
                match team.inbox(AGENTS[*from]).iter().rfind(|it| it.from.agent().is_some() && it.hops < 12) {
                    Some(parent) => {
                        team.send(AGENTS[*from], json!({"in_reply_to": parent.id, "act": act, "subject": subject}));
                        vec![parent.from.to_string()]
                    }
                    None => Vec::new(),
                }
            }
            Step::Garbage { from } => {
                team.route(AGENTS[*from], "garbage.json", format!("{{{subject}"));
                vec![format!("bounced to {}", AGENTS[*from])]
            }
            Step::Task { assignee } => {
                team.send("boss", json!({"do": "add_task", "title": subject, "assignee": AGENTS[*assignee]}));
                vec![AGENTS[*assignee].to_owned()]
            }
            Step::Read { by } => {
                team.read_all(AGENTS[*by]);
                continue;
            }
            Step::Flush { settles } => {
                team.flush(*settles);
                continue;
            }
            Step::Crash => {
                team.crash();
                continue;
            }
        };
        holders.into_iter().for_each(|holder| expected.entry(holder).or_default().push(subject.clone()));
    }
    team.flush(true);
    expected
}

/// Any JSON, with keys and words that mean something to the parsers among the noise.
fn any_json() -> impl Strategy<Value = Value> {
    let words = "to|TO|do|act|body|id|tasks|title|task|depends_on|priority|assignee|status|hire|add_task|t1|1|ada|done|\\PC{0,8}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        words.prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 6, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            3 => prop::collection::vec((words, inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn every_order_reaches_each_recipient_once_and_in_order_or_is_bounced(steps in steps()) {
        let mut team = Team::new();
        let mut expected = play(&mut team, &steps);
        for party in AGENTS.into_iter().chain(["human"]) {
            let letters = team.hive.layout.mailbox(&party.parse().unwrap()).letters(1000, &team.hive.office).unwrap();
            let (bounces, mail): (Vec<_>, Vec<_>) = letters.iter().map(|it| &it.message).partition(|it| it.tag == Some(Tag::Bounce));
            let mail = mail.iter().filter(|it| it.tag != Some(Tag::Aside));
            let subjects: Vec<_> = mail.filter_map(|it| Some(format!("#{}", it.subject.split_once('#')?.1))).collect();
            prop_assert_eq!(subjects, expected.remove(party).unwrap_or_default(), "in the inbox of {}", party);
            prop_assert_eq!(bounces.len(), expected.remove(&format!("bounced to {party}")).unwrap_or_default().len());
            prop_assert_eq!(team.hive.office.unread(&party.parse().unwrap()), team.inbox(party).len());
        }
        prop_assert!(AGENTS.iter().all(|agent| team.hive.outbox_files(&id(agent)).is_empty()));
    }

    #[test]
    fn the_fold_is_the_same_from_the_log_and_from_a_snapshot_at_any_point(steps in steps(), cut: prop::sample::Index) {
        let mut team = Team::new();
        play(&mut team, &steps);
        prop_assert_eq!(&log::read(&team.hive.layout).unwrap(), &team.hive.office);

        let (before, after) = team.events.split_at(cut.index(team.events.len()));
        let snapshot = Event { at: after[0].at, change: Change::Snapshot { office: Box::new(fold(before)) } };
        let stored: Event = serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
        prop_assert_eq!(&fold([&stored].into_iter().chain(after)), &team.hive.office);
    }

    #[test]
    fn the_fold_stays_bounded_and_sane_under_any_order_and_repetition_of_events(steps in steps(), seed: u64) {
        let mut team = Team::new();
        play(&mut team, &steps);
        team.hive.dismiss(&id("bo")).unwrap();
        team.flush(true);
        let mut random = fastrand::Rng::with_seed(seed);
        let office = fold((0..8000).map(|_| &team.events[random.usize(..team.events.len())]));
        prop_assert!(office.recent_mail.len() <= RECENT_MAIL && office.obligations.len() <= MAX_OBLIGATIONS && office.members.len() <= 3);
        prop_assert!(office.tasks.windows(2).all(|pair| pair[0].id < pair[1].id));
        prop_assert!(office.obligations.iter().all(|it| it.owed_by == Party::Human || office.has_inbox(&it.owed_by)));
    }
}

fn fold<'a>(events: impl IntoIterator<Item = &'a Event>) -> Office {
    let mut office = Office::default();
    events.into_iter().for_each(|event| office.apply(event));
    office
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn parsers_give_a_value_or_a_reason_for_any_json_cut_anywhere(value in any_json(), cut: prop::sample::Index) {
        let text = value.to_string();
        if let Err(malformed) = order::parse(text.as_bytes()) {
            prop_assert!(malformed.kind == order::Flaw::Wrong && !malformed.reason.is_empty());
        }
        if value.is_object() {
            let half = order::parse(&text.as_bytes()[..cut.index(text.len())]);
            prop_assert!(half.is_err_and(|it| it.kind != order::Flaw::Wrong), "half a file must be waited for");
        }
        if let Ok(ledger) = Ledger::parse(&json!({"tasks": [value]}).to_string(), &Office::default()) {
            prop_assert_eq!(Ledger::parse(&json!(ledger).to_string(), &Office::default()), Ok(ledger));
        }
    }

    #[test]
    fn a_body_survives_however_the_file_is_saved(body in "\\PC*|[\\x00-\\x7f]*", bom: bool, crlf: bool, utf16: bool) {
        let text = format!("{}{:#}\n\n", if bom || utf16 { "\u{feff}" } else { "" }, json!({"To": "ada", "BODY": body}));
        let text = if crlf { text.replace('\n', "\r\n") } else { text };
        let bytes = if utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() };
        prop_assert!(matches!(order::parse(&bytes), Ok(Order::Mail(draft)) if draft.body == body && draft.to == ["ada"]));
    }

    #[test]
    fn masked_json_is_still_json(text in r#"(sk-|[a-zA-Z0-9]{1,24}|token=|Bearer |://u:|@|"|\\|\n|\x01|-----BEGIN PRIVATE KEY-----| ){0,12}"#) {
        let masked = secrets::mask(json!({"body": text}).to_string().as_bytes()).into_owned();
        prop_assert!(serde_json::from_slice::<Value>(&masked).is_ok(), "{}", String::from_utf8_lossy(&masked));
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn notes_are_cut_into_entries_and_passages_with_nothing_lost(
        lines in prop::collection::vec("(|- |  |## |1\\. |```|\\[pin\\] )[a-c .é語\r]{0,300}", 0..30),
        room in 0..3000usize,
    ) {
        use crate::hive::{memory, notes};
        let text = lines.join("\n");
        prop_assert_eq!(notes::entries(&text).iter().map(|it| it.text).collect::<String>(), &*text);
        let covered = notes::passages(&text).into_iter().try_fold(0, |end, it| (it.start <= end && it.len() < 700).then_some(it.end));
        prop_assert_eq!(covered, Some(text.trim_end().len()));
        let kept = memory::essence(&text, room);
        let mut all = text.lines();
        prop_assert!(kept.lines().all(|line| all.any(|it| it == line)), "in order and verbatim");
        prop_assert!(text.lines().filter(|line| line.contains("[pin]")).all(|line| kept.contains(line)));
    }
}
