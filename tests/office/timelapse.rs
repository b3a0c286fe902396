//! `timelapse` and `replay`, on a hive that is nothing but a log.

use std::{
    fs::{self, File},
    io::Write,
    process::Stdio,
};

use rustix::process::Signal;

use crate::support::{
    Office, assert_has, day,
    desktop::Desktop,
    picture::{Picture, sprite},
    signal, stderr_of, stdout_of, until,
};

const SMALL: [&str; 6] = ["--size", "640x360", "--length", "6", "--fps", "5"];

fn recorded(private: &str) -> Office {
    let mut office = Office::new();
    office.env.push(("TZ", "UTC".into()));
    day::write(&office.hive, 6, 6000, private);
    office
}

fn film(office: &Office, name: &str, more: &[&str]) -> Vec<u8> {
    office.ok(&[&["timelapse", name], &SMALL[..], more].concat());
    fs::read(office.project.join(name)).unwrap()
}

/// Each frame as it is seen, and the length in hundredths of a second.
fn decode(gif: &[u8]) -> (Vec<Vec<u8>>, u16) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut decoder, mut frames, mut hundredths) = (options.read_info(gif).unwrap(), Vec::new(), 0);
    let mut screen = vec![[0; 3]; usize::from(decoder.width()) * usize::from(decoder.height())];
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let drawn = screen.iter_mut().zip(frame.buffer.chunks(4)).filter(|(_, new)| new[3] > 0);
        drawn.for_each(|(old, new)| old.copy_from_slice(&new[..3]));
        frames.push(screen.concat());
        hundredths += frame.delay;
    }
    (frames, hundredths)
}

/// In red, green and blue.
fn check_frames(frames: &[&[u8]]) {
    assert_eq!((frames.len(), frames[0].len()), (30, 640 * 360 * 3));
    let changed = |pair: &[&[u8]]| {
        pair[0].iter().zip(pair[1]).skip(640 * 24 * 3).filter(|(one, other)| one.abs_diff(**other) > 40).count()
    };
    assert!(frames[..24].windows(2).filter(|pair| changed(pair) > 300).count() > 18, "the floor moves");
    let light = |frame: &[u8]| frame.iter().map(|it| u64::from(*it)).sum::<u64>();
    assert!(light(frames[23]) < light(frames[1]) * 85 / 100, "night falls");
}

#[test]
fn a_gif_has_its_size_length_and_motion_and_needs_no_other_program() {
    let mut office = recorded("secret");
    office.env.push(("PATH", "/none".into()));
    let (frames, hundredths) = decode(&film(&office, "day.GIF", &[]));
    assert_eq!(hundredths, 600);
    check_frames(&frames.iter().map(Vec::as_slice).collect::<Vec<_>>());
    assert_has(office.fails(&["timelapse", "day.mp4"]), "needs ffmpeg, which is not installed");
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_has_its_size_length_and_motion_in_a_form_that_browsers_play() {
    let office = recorded("secret");
    for (name, codec) in [("-a: b.mp4", "h264"), ("day.webm", "vp9")] {
        let name = &format!("./{name}");
        film(&office, name, &["--follow", "ada"][..if codec == "vp9" { 2 } else { 0 }]);
        let facts = "stream=codec_name,width,height,pix_fmt:format=duration";
        let probe =
            office.program("ffprobe").args(["-v", "error", "-of", "csv=p=0", "-show_entries", facts, name]).output();
        assert_eq!(stdout_of(&probe.unwrap()), format!("{codec},640,360,yuv420p\n6.000000\n"));
        let raw =
            office.program("ffmpeg").args(["-i", name, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]).output().unwrap();
        check_frames(&raw.stdout.chunks(640 * 360 * 3).collect::<Vec<_>>());
    }
}

#[test]
fn the_frames_repeat_and_hold_nothing_that_anyone_wrote_unless_asked() {
    let [one, other] = ["swordfish", "marmalade"].map(recorded);
    assert!(film(&one, "a.gif", &[]) == film(&other, "a.gif", &[]));
    assert!(film(&one, "b.gif", &["--details"]) != film(&other, "b.gif", &["--details"]));
}

#[test]
fn what_is_wrong_is_reported_and_a_failure_leaves_and_replaces_nothing() {
    let office = recorded("secret");
    fs::write(office.project.join("mine.gif"), "mine").unwrap();
    office.script("ffmpeg", "head -c 1000 >/dev/null; echo 'Unknown encoder' >&2; exit 1");
    for (args, cause) in [
        (&["mine.gif"][..], "--force"),
        (&["mine.gif", "--force", "--from", "17:40", "--to", "18:40"], "nothing happened"),
        (&["x.gif", "--from", "2020-01-01", "--to", "2020-01-02"], "the log runs from"),
        (&["x.gif", "--follow", "Adda"], "the nearest is Ada"),
        (&["x.gif", "--length", "0"], "from 1 to 3600"),
        (&["x.avi"], "must end in"),
        (&["x.mp4", "--size", "641x360"], "must be even"),
        (&["x.mp4", "--size", "640x360"], "Unknown encoder"),
    ] {
        assert_has(office.fails(&[&["timelapse"], args].concat()), cause);
    }
    let files = || fs::read_dir(&office.project).unwrap().count();
    let export = office.command(&["timelapse", "x.gif", "--length", "3000"]).stderr(Stdio::piped()).spawn().unwrap();
    until("it has begun", || files() == 2);
    signal(export.id(), Signal::INT);
    assert_has(stderr_of(&export.wait_with_output().unwrap()), "cancelled");
    assert_eq!((files(), fs::read(office.project.join("mine.gif")).unwrap()), (1, b"mine".to_vec()));

    let mut log = File::options().append(true).open(office.hive.join("log.jsonl")).unwrap();
    log.write_all(
        [r#"{"at":"2027-01-04T22:00:00Z","kind":"teleported"}"#, r#"{"at":"2027-01-04T22:0"#].join("\n").as_bytes(),
    )
    .unwrap();
    let output =
        office.command(&["timelapse", "x.gif", "--last", "1h", "--size", "64x64", "--length", "1"]).output().unwrap();
    assert_has(stdout_of(&output), "21:00:00 to");
    assert_has(String::from_utf8_lossy(&output.stderr), "1 torn line, 1 event from a newer version");
    assert!(!office.hive.with_extension("local").exists());
}

#[test]
#[ignore = "needs Xvfb"]
fn a_replay_looks_as_a_timelapse_does_and_scrubs_into_the_night_and_exports() {
    let mut desktop = Desktop::new();
    desktop.office.env.push(("TZ", "UTC".into()));
    let office = &desktop.office;
    day::write(&office.hive, 6, 6000, "secret");
    let _window = desktop.open(&["replay"]);
    let (sign, day) = (sprite("props/sign_cafe.png", None), desktop.look());
    desktop.click((600, 706));
    until("night has fallen", || desktop.look().find(&sign).is_none());
    desktop.click((20, 706));
    until("it is day again", || desktop.look().find(&sign).is_some());

    office.ok(&["timelapse", "day.gif", "--to", "14:01", "--length", "1", "--fps", "1"]);
    // The side panel moves the window's floor to the left.
    let (frame, floor) = (Picture(decode(&fs::read(office.project.join("day.gif")).unwrap()).0.remove(0)), || {
        (100..680).flat_map(|y| (0..940).map(move |x| (x, y)))
    });
    let percent = |(right, down): (usize, usize)| {
        let is_like = |&(x, y): &_| {
            day.at(x, y).into_iter().zip(frame.at(x + right, y + down - 2)).all(|(one, other)| one.abs_diff(other) < 16)
        };
        floor().step_by(7).filter(is_like).count() * 700 / floor().count()
    };
    let percent = (166..171).flat_map(|right| (0..5).map(move |down| (right, down))).map(percent).max().unwrap();
    assert!(percent >= 92, "{percent}% of the floor is alike");

    desktop.xdotool(&["key", "t", "sleep", "1", "key", "Return"]);
    let drafts = || {
        fs::read_dir(&office.home)
            .unwrap()
            .flatten()
            .filter(|it| it.file_name().to_string_lossy().starts_with(".hivefloor-"))
            .count()
    };
    until("the export has begun", || drafts() == 1);
    desktop.xdotool(&["key", "alt+F4"]);
    until("closing the window has removed its draft", || drafts() == 0);
}
