//! `--host`, through a real ssh and an sshd of the test's own, with scratch keys, settings and HOME.

use std::{fs, net::TcpListener};

use serde_json::json;

use crate::{
    support::{
        BIN, Office, assert_has,
        desktop::{Desktop, Killed},
        kill,
        picture::sprite,
        stderr_of, stdout_of, until,
    },
    window::chair,
};

/// `near` reaches `far` as `box`. Each ssh adds its process id to `ssh.pids`.
fn connect(near: &Office, far: &Office) -> Killed {
    let (dir, port) = (far.scratch.path(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    for key in ["host", "user"] {
        stdout_of(
            &far.program("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f"])
                .arg(dir.join(key))
                .output()
                .unwrap(),
        );
    }
    let (at, home) = (dir.display(), far.home.display());
    let server = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {at}/host\nAuthorizedKeysFile {at}/user.pub\nPidFile {at}/pid\nStrictModes no\n\
         PermitUserRC no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nSetEnv HOME={home}\n"
    );
    let client = format!(
        "Host box\nHostName 127.0.0.1\nPort {port}\nIdentityFile {at}/user\nIdentitiesOnly yes\nUserKnownHostsFile {at}/known\nBatchMode yes\n"
    );
    fs::write(dir.join("sshd_config"), server).unwrap();
    fs::write(dir.join("ssh_config"), client).unwrap();
    fs::write(dir.join("known"), format!("[127.0.0.1]:{port} {}", fs::read_to_string(dir.join("host.pub")).unwrap()))
        .unwrap();
    fs::write(far.home.join(".profile"), format!("PATH={}:/usr/bin:/bin", far.bin.display())).unwrap();
    near.script("ssh", &format!(r#"echo $$ >> "$HOME/ssh.pids"; exec /usr/bin/ssh -F {at}/ssh_config "$@""#));
    let mut sshd = far.program("env");
    if rustix::process::geteuid().is_root() {
        // For root, sshd wants an account and a folder of its own. It alone sees these.
        fs::write(dir.join("passwd"), format!("root:*:0:0::{home}:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\n"))
            .unwrap();
        let script = r#"mount --bind "$0" /etc/passwd && mount -t tmpfs none /run && mkdir /run/sshd && exec "$@""#;
        sshd.args(["unshare", "--mount", "sh", "-c", script]).arg(dir.join("passwd"));
    }
    sshd.arg(std::env::var("HIVEFLOOR_TEST_SSHD").expect("scripts/test unpacks sshd and names it"));
    let sshd =
        Killed(sshd.args(["-D", "-e", "-o", "LogLevel=ERROR", "-f"]).arg(dir.join("sshd_config")).spawn().unwrap());
    until("sshd listens", || dir.join("pid").exists());
    sshd
}

fn remotely(near: &Office, far: &Office, args: &[&str]) -> std::process::Command {
    let mut command = near.program(BIN);
    command
        .args(["--host", &format!("box:{}", far.project.display()), "--hive", far.hive.to_str().unwrap()])
        .args(args);
    command
}

#[test]
#[ignore = "needs sshd"]
fn subcommands_run_there_a_film_is_written_here_and_a_mismatch_is_explained() {
    let (near, far) = (Office::new(), Office::new());
    let _sshd = connect(&near, &far);
    let run = |args: &[&str]| remotely(&near, &far, args).output().unwrap();
    assert_has(stderr_of(&run(&["status"])), "install Hivefloor on box");
    far.script("hivefloor", "echo Welcome; echo 'hivefloor bridge 9.0.0 (protocol 9)'; cat");
    assert_has(stderr_of(&run(&["timelapse", "x.gif"])), "box has 9.0.0 (protocol 9), and this is 0.");

    far.script("hivefloor", &format!(r#"exec {BIN} "$@""#));
    assert_has(stderr_of(&run(&["status"])), "run `hivefloor start`");
    stdout_of(&run(&["start", "--no-manager"]));
    stdout_of(&run(&["hire", "Ada", "--", "cat"]));
    let words = "it's \"$(touch x)\" `y` *\n--host";
    stdout_of(&run(&["send", "--to", "Ada", "--body", words]));
    assert_eq!((&far.unread("ada")[0]["body"], &far.agent("ada")["cwd"]), (&json!(words), &json!(far.project)));
    stdout_of(&run(&["timelapse", "x.gif", "--length", "1", "--size", "128x72"]));
    assert!(near.project.join("x.gif").exists() && !near.hive.exists());
}

#[test]
#[ignore = "needs sshd and Xvfb"]
fn the_window_drags_types_and_rewinds_there_and_catches_up_after_a_drop() {
    let (mut desktop, far) = (Desktop::new(), Office::started());
    desktop.office.env.push(("NEAR_SECRET", "swordfish".into()));
    let near = &desktop.office;
    let _sshd = connect(near, &far);
    far.script("hivefloor", &format!(r#"exec {BIN} "$@""#));
    far.ok(&["budget", "--daily", "5"]);
    far.hire_puppet("Ada", "builder");
    let _window = Killed(remotely(near, &far, &[]).spawn().unwrap());
    until("the floor is drawn", || desktop.look().find(&sprite("props/sign_cafe.png", None)).is_some());
    desktop.drag(chair(5, 12), chair(13, 12));
    far.await_agent("ada", "became a reviewer", |it| it["role"] == "reviewer");

    let sessions = || {
        fs::read_to_string(near.home.join("ssh.pids"))
            .unwrap()
            .lines()
            .map(|it| it.parse().unwrap())
            .collect::<Vec<u32>>()
    };
    let before = sessions();
    before.iter().for_each(|pid| kill(*pid));
    far.ok(&["seat", "Ada", "desk-2"]);
    until("it has connected again", || sessions().len() > before.len());
    std::thread::sleep(std::time::Duration::from_secs(1));
    until("it has caught up", || !desktop.is_dimmed());
    desktop.drag(chair(8, 12), chair(5, 12));
    far.await_agent("ada", "moved", |it| it["seat"] == "desk-1");

    desktop.click((200, 706));
    until("it shows the past", || desktop.look().at(600, 4) == [0x1d, 0x33, 0x52]);
    desktop.xdotool(&["key", "End", "sleep", "1"]);
    desktop.open_terminal();
    desktop.enter("over the wire");
    far.await_screen("ada", "over the wire");
    desktop.xdotool(&["key", "ctrl+shift+p", "sleep", "1"]);
    desktop.enter("restart");
    let env = far.puppet("ada").env;
    assert!(env["HOME"] == far.home.to_str().unwrap() && !env.contains_key("NEAR_SECRET"));
}
