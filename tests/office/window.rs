//! The real window under Xvfb, driven with xdotool and judged by its pixels.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use image::{GenericImageView, RgbaImage};

use crate::support::{Office, is_alive, poll, stdout_of, until};

const SIZE: (usize, usize) = (1280, 720);
/// Screen pixels to an art pixel, at that size.
const ZOOM: usize = 2;
/// In the roster.
const FIRST_AGENT: [&str; 2] = ["1080", "115"];

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    office: Office,
    _manager: Killed,
    _server: Killed,
}

impl Desktop {
    fn new() -> Self {
        let mut office = Office::new();
        let mut server = office.program("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &format!("{}x{}x24", SIZE.0, SIZE.1)]);
        let mut server =
            Killed(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("scripts/test installs Xvfb"));
        let display = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        office
            .env
            .extend([("DISPLAY", format!(":{display}").into()), ("XDG_RUNTIME_DIR", office.scratch.path().into())]);
        // A window manager gives the window the focus and can ask it to close. With no frame, it fills the screen.
        let config = office.home.join("openbox.xml");
        let undecorated = r#"<applications><application class="*"><decor>no</decor></application></applications>"#;
        let close = r#"<keyboard><keybind key="A-F4"><action name="Close"/></keybind></keyboard>"#;
        std::fs::write(
            &config,
            format!(r#"<openbox_config xmlns="http://openbox.org/3.4/rc">{undecorated}{close}</openbox_config>"#),
        )
        .unwrap();
        let mut manager = office.program("openbox");
        manager
            .arg("--config-file")
            .arg(config)
            .args(["--startup", "touch ready"])
            .current_dir(&office.home)
            .stderr(Stdio::null());
        let manager = Killed(manager.spawn().expect("scripts/test installs openbox"));
        until("the window manager is up", || office.home.join("ready").exists());
        Self { office, _manager: manager, _server: server }
    }

    /// Returns once the floor is drawn.
    fn open(&self, args: &[&str]) -> Killed {
        let window = Killed(self.office.command(args).stdout(Stdio::null()).spawn().unwrap());
        let plant = sprite("props/plant_monstera.png", None);
        until("the floor is drawn", || self.look().find(&plant).is_some());
        window
    }

    fn xdotool(&self, args: &[&str]) {
        stdout_of(&self.office.program("xdotool").args(args).output().unwrap());
    }

    fn enter(&self, text: &str) {
        self.xdotool(&["type", text]);
        self.xdotool(&["key", "Return"]);
    }

    fn click(&self, [x, y]: [&str; 2]) {
        self.xdotool(&["mousemove", x, y, "sleep", "0.3", "click", "1"]);
    }

    /// Opens the first agent's terminal, and returns once the panel has set its size.
    fn open_terminal(&self) {
        self.click(FIRST_AGENT);
        until("the terminal is shown", || self.look().at(700, 600) == [0x1b, 0x13, 0x1a]);
    }

    /// The bar, under a dialog's shade.
    fn is_dimmed(&self) -> bool {
        (1..0x24).contains(&self.look().at(600, 4)[0])
    }

    fn look(&self) -> Picture {
        let display = &self.office.env.iter().find(|(name, _)| *name == "DISPLAY").unwrap().1;
        let mut grab = self.office.program("ffmpeg");
        grab.args([
            "-v",
            "error",
            "-f",
            "x11grab",
            "-draw_mouse",
            "0",
            "-video_size",
            &format!("{}x{}", SIZE.0, SIZE.1),
            "-i",
        ])
        .arg(display);
        let output = grab
            .args(["-frames:v", "1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
            .output()
            .expect("scripts/test installs ffmpeg");
        assert_eq!(output.stdout.len(), SIZE.0 * SIZE.1 * 3, "{}", String::from_utf8_lossy(&output.stderr));
        Picture(output.stdout)
    }
}

struct Picture(Vec<u8>);

/// The opaque pixels of a picture, or of a part of it.
type Sprite = Vec<(usize, usize, [u8; 3])>;

fn sprite(file: &str, part: Option<[u32; 4]>) -> Sprite {
    let sheet: RgbaImage = image::open(format!("{}/assets/sprites/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap().into();
    let [x, y, width, height] = part.unwrap_or([0, 0, sheet.width(), sheet.height()]);
    let view = sheet.view(x, y, width, height);
    view.pixels()
        .filter(|(.., it)| it[3] == 255)
        .map(|(x, y, it)| (x as usize, y as usize, [it[0], it[1], it[2]]))
        .collect()
}

impl Picture {
    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        *self.0[(y * SIZE.0 + x) * 3..].first_chunk().unwrap()
    }

    /// Where on the floor every pixel of the sprite shows.
    fn find(&self, sprite: &Sprite) -> Option<(usize, usize)> {
        let shows = |&(left, top): &(usize, usize)| {
            sprite
                .iter()
                .all(|&(x, y, colour)| top + y * ZOOM < SIZE.1 && self.at(left + x * ZOOM, top + y * ZOOM) == colour)
        };
        (48..SIZE.1).step_by(ZOOM).flat_map(|top| (0..896).step_by(ZOOM).map(move |left| (left, top))).find(shows)
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_demo_shows_people_walking_sitting_and_exchanging_envelopes_and_takes_keys() {
    let desktop = Desktop::new();
    let _window = desktop.open(&["demo", "--agents", "3"]);
    // Ada is the second row of the cast. Mid-stride frames show only in a walk, and a desk hides a sitter's legs.
    let frames = |columns: &[u32], height| {
        columns.iter().map(|it| sprite("cast.png", Some([it * 16, 32, 16, height]))).collect()
    };
    let envelopes = [0, 6].map(|icon| sprite("icons.png", Some([icon * 16, 0, 16, 16]))).into();
    let mut sights: [(&str, Vec<Sprite>, usize, Vec<_>); 3] = [
        ("walking", frames(&[1, 3, 5, 7, 9, 11], 32), 2, vec![]),
        ("sitting", frames(&[13, 14, 15], 21), 1, vec![]),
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
    desktop.click(["1000", "685"]);
    desktop.enter("Paint the fence");
    until("the job reaches the manager", || {
        office.unread("boss").first().is_some_and(|mail| mail["body"] == "Paint the fence")
    });
    drop(window);
    office.type_into("boss", "after the kill\r");
    office.await_letter("after the kill");

    let mut window = desktop.open(&[]);
    desktop.open_terminal();
    until("it shows what was printed before", || desktop.look().at(900, 116) == [1, 200, 3]);
    desktop.xdotool(&["key", "alt+F4"]);
    until("it asks", || desktop.is_dimmed());
    desktop.xdotool(&["key", "Return"]);
    until("the window closes", || window.0.try_wait().unwrap().is_some_and(|status| status.success()));
    assert!(is_alive(pid) && office.agent("boss")["pid"] == pid);
}
