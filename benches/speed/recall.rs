//! `recall` on 100,000 notes, and its quality on the evaluation set.

use std::{fs, io::Write};

use serde_json::json;

use crate::{
    AGENTS, Samples, name, row,
    support::{notes, tools::Tools},
    team, time,
};

const NOTES: usize = 100_000;
/// About what a memory holds when it is archived.
const IN_AN_ARCHIVE: usize = 50;

pub fn speed() {
    let (office, set) = (team(), notes::half("tuning"));
    office.ok(&["stop", "--now"]);
    // Words are drawn as often as the set uses them, so common ones are in tens of thousands of notes.
    let words: Vec<_> =
        set["notes"].as_array().unwrap().iter().flat_map(|it| it["text"].as_str().unwrap().split(' ')).collect();
    let mut random = fastrand::Rng::with_seed(5);
    for file in 0..NOTES / IN_AN_ARCHIVE {
        let mut note = |n| {
            format!(
                "- Ticket {}: {}\n",
                file * IN_AN_ARCHIVE + n,
                [0; 20].map(|_| random.choice(&words).unwrap().trim_end_matches('.')).join(" ")
            )
        };
        let folder = office.dir(&name(file % AGENTS)).join("archive");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{file}.md")), (0..IN_AN_ARCHIVE).map(&mut note).collect::<String>()).unwrap();
    }
    let build = time(|| drop(office.ok(&["recall", "ticket"])));
    let size = office.hive.with_extension("local").join("index.sqlite").metadata().unwrap().len() >> 20;
    row("Building the index of 100,000 notes", format!("{:.1} s, {size} MiB", build.as_secs_f64()), "");
    let questions: Vec<_> = set["questions"].as_array().unwrap().iter().map(|it| it["q"].as_str().unwrap()).collect();
    let ask = |n: usize| time(|| drop(office.ok(&["recall", questions[n % questions.len()]])));
    row("`recall`, whole process, office stopped", Samples::of(160, ask), "≤ 40 ms");
    let fresh = |n| {
        time(|| {
            writeln!(
                fs::File::options().append(true).open(office.dir("w1").join("memory.md")).unwrap(),
                "- zyzzyva {n}"
            )
            .unwrap();
            assert_eq!(office.list(&["recall", &format!("zyzzyva {n}")])[0]["text"], format!("zyzzyva {n}"));
        })
    };
    row("  a note written, and found", Samples::of(50, fresh), "≤ 200 ms");

    office.ok(&["start", "--no-manager"]);
    let agent = office.hire_silent("Asker", "builder");
    let mut tools = Tools::of(&agent);
    row(
        "The `recall` tool",
        Samples::of(160, |n| {
            time(|| drop(tools.call("recall", json!({"query": questions[n % questions.len()]})).unwrap()))
        }),
        "",
    );
    row(
        "The `remember` tool",
        Samples::of(500, |n| {
            time(|| drop(tools.call("remember", json!({"note": questions[n % questions.len()]})).unwrap()))
        }),
        "",
    );

    let small = team();
    fs::write(
        small.hive.join("board.md"),
        (0..1000).map(|n| format!("- {}\n", words[n..n + 25].join(" "))).collect::<String>(),
    )
    .unwrap();
    row(
        "Embedding 1,000 notes",
        format!("{:.1} s", time(|| drop(small.ok(&["semantic", "on", "--model", &notes::model()]))).as_secs_f64()),
        "",
    );
    row(
        "  `recall` among them, whole process",
        Samples::of(20, |n| time(|| drop(small.ok(&["recall", questions[n]])))),
        "",
    );
}

pub fn quality() {
    for (half, is_semantic) in ["tuning", "held-out"].into_iter().flat_map(|half| [(half, false), (half, true)]) {
        let [paraphrases, keywords] =
            notes::quality(half, is_semantic).map(|[one, five]| format!("{:.0}/{:.0}", one * 100.0, five * 100.0));
        row(
            &format!("Recall@1/@5, {half}{}", if is_semantic { ", semantic" } else { "" }),
            format!("paraphrases {paraphrases}, keywords {keywords}"),
            "",
        );
    }
}
