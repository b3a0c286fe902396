//! Seeking, on logs that are cut into segments anywhere and have what crashes, clocks and newer versions leave.

use std::{fs, ops::ControlFlow};

use proptest::prelude::*;
use serde_json::json;

use super::properties::config;
use crate::{
    hive::{Layout, tape::Tape},
    model::{Bookmark, Change, Cue, Event, MessageId, Office, Skipped, Timestamp},
};

#[derive(Debug, Clone)]
enum Line {
    Event(u8, u8),
    /// A crash may cost the new segment its snapshot.
    Roll {
        has_snapshot: bool,
    },
    Torn,
    Newer,
}

fn time(ms: i64) -> Timestamp {
    Timestamp::from_millisecond(1_800_000_000_000 + ms).unwrap()
}

fn change(kind: u8, n: u8, at: Timestamp) -> Change {
    let agent = format!("a{n}");
    let change = match kind {
        0 => json!({"kind": "hired", "agent": {"id": agent, "name": agent, "cwd": "/"}}),
        1 => json!({"kind": "dismissed", "agent": agent}),
        2 => {
            json!({"kind": "status", "agent": agent, "status": {"working": "editing"}, "detail": at, "mid_turn": true})
        }
        3 => {
            json!({"kind": "task_changed", "task": {"id": format!("t{n}"), "title": at, "status": "todo", "priority": 3, "blocked_by": []}})
        }
        4 => {
            json!({"kind": "delivered", "mail": {"id": MessageId::at(at, n.into()), "conversation": "c", "from": "human",
            "to": [agent], "act": "query", "subject": "", "hops": 0, "requires_reply": true}})
        }
        _ => json!({"kind": "closed"}),
    };
    serde_json::from_value(change).unwrap()
}

/// Returns the events without the snapshots, at the times that they count at.
fn write(layout: &Layout, lines: &[(i64, Line)]) -> (Vec<Event>, Skipped) {
    let snapshot = |at, office: &Office| {
        format!("{}\n", json!(Event { at, change: Change::Snapshot { office: Box::new(office.clone()) } }))
    };
    let (mut office, mut events, mut skipped, mut now) = (Office::default(), Vec::new(), Skipped::default(), 0);
    let mut text = snapshot(time(0), &office);
    fs::create_dir_all(layout.segments()).unwrap();
    for (index, (gap, line)) in lines.iter().enumerate() {
        now += gap;
        match *line {
            Line::Event(kind, n) => {
                let event = Event { at: time(now), change: change(kind, n, time(now)) };
                text += &format!("{}\r\n\n", json!(event));
                office.apply(&event);
                events.push(event);
            }
            Line::Roll { has_snapshot } => {
                fs::write(layout.segments().join(format!("{index:03}.jsonl")), &text).unwrap();
                text = if has_snapshot { snapshot(time(now), &office) } else { String::new() };
            }
            Line::Torn => (text, skipped.torn) = (text + "{\"at\":\"2027-\n", skipped.torn + 1),
            Line::Newer => {
                text += &format!("{}\n", json!({"at": time(now), "kind": "teleported"}));
                skipped.newer += 1;
            }
        }
    }
    fs::write(layout.log(), text.trim_end()).unwrap();
    (events, skipped)
}

fn lines(gaps: std::ops::Range<i64>) -> impl Strategy<Value = Vec<(i64, Line)>> {
    let line = prop_oneof![
        12 => (0..6u8, 1..4u8).prop_map(|(kind, n)| Line::Event(kind, n)),
        3 => prop::bool::weighted(0.8).prop_map(|has_snapshot| Line::Roll { has_snapshot }),
        1 => Just(Line::Torn),
        1 => Just(Line::Newer),
    ];
    prop::collection::vec((gaps, line), 0..40)
}

fn play_out(tape: &Tape, at: Timestamp) -> (Office, Vec<Timestamp>) {
    let (mut moment, mut times) = (tape.seek(Cue::At(at)).unwrap(), Vec::new());
    let take = |event: Event| {
        moment.office.apply(&event);
        times.push(event.at);
        ControlFlow::Continue(())
    };
    tape.play(&mut moment.bookmark, take).unwrap();
    (moment.office, times)
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn seeking_to_any_time_equals_folding_from_the_start(lines in lines(0..3)) {
        let dir = tempfile::tempdir().unwrap();
        let layout = Layout::new(dir.path()).unwrap();
        let ((events, skipped), tape) = (write(&layout, &lines), Tape::open(&layout).unwrap());
        let fold = |at| {
            let (mut office, mut news) = (Office::default(), time(0));
            for event in events.iter().filter(|event| event.at <= at) {
                news = event.news(&office).map_or(news, |_| event.at);
                office.apply(event);
            }
            (office, news)
        };
        for ms in 0..lines.iter().map(|(gap, _)| gap).sum::<i64>() + 2 {
            prop_assert_eq!(tape.seek(Cue::At(time(ms))).unwrap().office, fold(time(ms)).0);
            prop_assert_eq!(tape.seek(Cue::Before(time(ms))).unwrap().at, fold(time(ms - 1)).1);
            prop_assert_eq!(play_out(&tape, time(ms)).0, fold(Timestamp::MAX).0);
        }
        let mut start = Bookmark { segment: 0, offset: 0, time: time(0), skipped: Skipped::default(), is_end: false };
        tape.play(&mut start, |_| ControlFlow::Continue(())).unwrap();
        prop_assert_eq!(start.skipped, skipped);
    }

    #[test]
    fn a_roll_under_a_reader_hides_no_event_from_it(lines in lines(0..3)) {
        let dir = tempfile::tempdir().unwrap();
        let layout = Layout::new(dir.path()).unwrap();
        let ((mut events, _), tape) = (write(&layout, &lines), Tape::open(&layout).unwrap());
        fs::rename(layout.log(), layout.segments().join("999.jsonl")).unwrap();
        fs::write(layout.log(), "").unwrap();
        events.retain(|event| matches!(event.change, Change::Hired { .. }));
        prop_assert_eq!(Vec::from_iter(tape.segments_until(Timestamp::MAX, "hired").flat_map(Result::unwrap)), events);
    }

    #[test]
    fn a_clock_that_is_set_back_never_turns_the_tape_back(lines in lines(-5..8), at in 0..60i64) {
        let dir = tempfile::tempdir().unwrap();
        let layout = Layout::new(dir.path()).unwrap();
        write(&layout, &lines);
        let (_, times) = play_out(&Tape::open(&layout).unwrap(), time(at));
        prop_assert!(times.is_sorted() && times.iter().all(|it| *it > time(at)));
    }
}
