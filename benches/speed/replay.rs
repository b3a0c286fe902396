//! Seeking and filming on a generated eight-hour log, beside Gource on the same events.

use std::{fs, process::Stdio};

use hivefloor::{
    hive::{Layout, archive, tape::Tape},
    model::{Change, Command, Cue, Timestamp},
};

use crate::{
    AGENTS, Samples, row,
    support::{day, desktop::Desktop, stdout_of},
    time,
};

const FRAMES: f64 = 900.0;

pub fn day() {
    let mut desktop = Desktop::new();
    desktop.office.env.push(("TZ", "UTC".into()));
    let office = &desktop.office;
    let (events, layout) =
        (day::write(&office.hive, AGENTS, 400_000, "parser/tokens"), Layout::new(&office.hive).unwrap());
    let (mut link, mut random) = (archive::link(&layout), fastrand::Rng::with_seed(3));
    let mut ask = |query| time(|| drop((link.send(query), link.updates.recv())));
    let mut somewhere = || day::start() + jiff::SignedDuration::from_secs(random.i64(0..day::HOURS * 3600));
    row(
        &format!("Seek in 8 hours, {events} events"),
        Samples::of(200, |_| ask(Command::Rewind(Cue::At(somewhere())))),
        "≤ 50 ms",
    );
    row("  a step back", Samples::of(100, |_| ask(Command::Rewind(Cue::Before(somewhere())))), "");
    row("  the timeline", Samples::of(5, |_| ask(Command::Survey { from: Timestamp::MIN, to: Timestamp::MAX })), "");

    let film = |args: &[&str]| {
        let mut seconds = office.program("time");
        seconds
            .args(["-f", "%e %M", crate::support::BIN, "timelapse", "--force", "--hive"])
            .arg(&office.hive)
            .args(args);
        let output = seconds.output().expect("scripts/bench installs GNU time");
        stdout_of(&output);
        let figures: Vec<f64> =
            String::from_utf8_lossy(&output.stderr).split_whitespace().map(|it| it.parse().unwrap()).collect();
        let megabytes = fs::metadata(office.project.join(args[0])).unwrap().len() as f64 / 1e6;
        (figures[0], format!("{:.1} s, {:.0} MiB; {megabytes:.1} MB", figures[0], figures[1] / 1024.0))
    };
    let (ours, words) = film(&["day.mp4"]);
    row("That log as 30 s of 720p at 30 fps: MP4", words, "≤ 20 s");
    row("  WebM", film(&["day.webm"]).1, "");
    row("  GIF", film(&["day.gif"]).1, "");
    row("  GIF of its last hour, 5 s", film(&["hour.gif", "--last", "1h", "--length", "5"]).1, "");

    // Gource gets one file for each agent and activity, and only every hundredth change, so its tree stays small.
    let (mut lines, tape) = (Vec::new(), Tape::open(&layout).unwrap());
    let take = |event: hivefloor::model::Event| {
        if let Change::Status { agent, status, .. } = event.change {
            lines.push(format!("{}|{agent}|M|/{agent}/{}\n", event.at.as_second(), status.label()));
        }
        std::ops::ControlFlow::Continue(())
    };
    tape.play(&mut tape.seek(Cue::At(day::start())).unwrap().bookmark, take).unwrap();
    fs::write(office.project.join("gource.log"), lines.into_iter().step_by(100).collect::<String>()).unwrap();
    let gource = "gource -1280x720 --log-format custom --seconds-per-day 90 --disable-auto-skip --stop-at-time 30 -r 30 -o - gource.log";
    let encode = "ffmpeg -v error -f image2pipe -c:v ppm -r 30 -i - -frames:v 900 -c:v libx264 -preset superfast -pix_fmt yuv420p g.mp4";
    let theirs = time(|| {
        drop(stdout_of(
            &office.program("sh").args(["-c", &format!("{gource} | {encode}")]).stderr(Stdio::null()).output().unwrap(),
        ))
    });
    let count = ["-v", "error", "-show_entries", "stream=nb_frames", "-of", "csv=p=0", "g.mp4"];
    let frames: f64 = stdout_of(&office.program("ffprobe").args(count).output().unwrap()).trim().parse().unwrap();
    let (ours, theirs) = (FRAMES / ours, frames / theirs.as_secs_f64());
    row(
        &format!("  against Gource ({frames} frames)"),
        format!("{ours:.0} fps to {theirs:.0}: {:.1}×", ours / theirs),
        "≥ 2×",
    );

    // For whoever wants to look at them.
    let kept = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    ["day.mp4", "day.gif"]
        .into_iter()
        .for_each(|name| _ = fs::copy(office.project.join(name), kept.join(name)).unwrap());
    day::write(&kept.join("day"), 12, 40_000, "parser/tokens");
}
