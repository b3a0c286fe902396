//! A display of its own under Xvfb, driven with xdotool.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use super::{
    Office,
    picture::{Picture, SIZE, sprite},
    stdout_of, until,
};

pub const HONEY: [u8; 3] = [0xf5, 0xb9, 0x42];

/// On the screen.
pub type Point = (usize, usize);

pub struct Killed(pub Child);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    pub office: Office,
    _manager: Killed,
    _server: Killed,
}

impl Desktop {
    pub fn new() -> Self {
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
        let mut desktop = Self { office, _manager: manager, _server: server };
        // At any other time the sprites would be tinted.
        desktop.set_hour(12);
        desktop
    }

    /// Chooses the time zone in which it is that hour now.
    pub fn set_hour(&mut self, hour: i8) {
        let behind = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).hour() - hour;
        self.office.env.push(("TZ", format!("HERE{behind}").into()));
    }

    /// Returns once the floor is drawn.
    pub fn open(&self, args: &[&str]) -> Killed {
        let window = Killed(self.office.command(args).stdout(Stdio::null()).spawn().unwrap());
        let sign = sprite("props/sign_cafe.png", None);
        until("the floor is drawn", || self.look().find(&sign).is_some());
        window
    }

    pub fn xdotool(&self, args: &[&str]) {
        stdout_of(&self.office.program("xdotool").args(args).output().unwrap());
    }

    pub fn enter(&self, text: &str) {
        self.xdotool(&["type", text]);
        self.xdotool(&["key", "Return"]);
    }

    pub fn click(&self, (x, y): Point) {
        self.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "sleep", "0.3", "click", "1"]);
    }

    /// Lets go only once the window has lit the target, however slowly it draws.
    pub fn drag(&self, from: Point, to: Point) {
        let [from, to, aside] = [from, to, (to.0 - 3, to.1)].map(|(x, y)| [x.to_string(), y.to_string()]);
        self.xdotool(&["mousemove", &from[0], &from[1], "sleep", "0.5", "mousedown", "1", "sleep", "0.5"]);
        self.xdotool(&["mousemove", &aside[0], &aside[1], "sleep", "0.3", "mousemove", &to[0], &to[1]]);
        until("the target is lit", || self.look().line(HONEY, 80, 0..660).is_some());
        self.xdotool(&["mouseup", "1"]);
    }

    /// Opens the first agent's terminal, and returns once the panel has set its size.
    pub fn open_terminal(&self) {
        self.xdotool(&["key", "period", "sleep", "0.3", "key", "Return"]);
        until("the terminal is shown", || self.look().at(700, 600) == [0x1b, 0x13, 0x1a]);
    }

    /// The bar, under a dialog's shade.
    pub fn is_dimmed(&self) -> bool {
        (1..0x24).contains(&self.look().at(600, 4)[0])
    }

    pub fn look(&self) -> Picture {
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
