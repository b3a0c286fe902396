//! A busy office under random kills, a full disk and a client that never reads. The test runs it for half a minute,
//! and the benchmark for half an hour.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    io::Write,
    os::unix::net::UnixStream,
    path::Path,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use hivefloor::{hive::Layout, net::endpoint};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::{
    Office,
    desktop::{Desktop, Killed},
    disk::SmallDisk,
};

const SETTINGS: &str = "check = 'true'\nland_unasked = true\nmemory_bytes = 1000\nnudge_after_seconds = 5\n\
                        idle_exchanges = 100000\nnotify = false";
/// Only a bound on a hang: this long with no task coming nearer to its end.
const STALL: Duration = Duration::from_secs(120);
/// Of the office, from the second sixth of the second half to the last.
const MOST_GROWTH_MIB: usize = 32;

pub struct Soak {
    pub agents: usize,
    /// The office is killed only in the first half, so that the second shows what one process holds on to.
    pub span: Duration,
    /// What an agent waits in each turn, and the mean time between two mishaps.
    pub pace: Duration,
    pub seed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mishap {
    OfficeKilled,
    AgentKilled,
    WindowKilled,
    DiskFilled,
    DeafClient,
}

#[derive(Debug, Clone, Copy)]
pub struct Held {
    pub mib: usize,
    pub descriptors: usize,
    pub watches: usize,
}

pub struct Outcome {
    pub mishaps: HashMap<Mishap, usize>,
    /// By kind: `mail`, `task`, `note`, `work`.
    pub written: HashMap<String, usize>,
    /// By the office, at each mishap of the second half, in six even parts of it.
    #[allow(dead_code, reason = "only the benchmark prints it")]
    pub held: Vec<Vec<Held>>,
}

impl Soak {
    /// Panics if anything is lost, doubled or left running.
    pub fn run(&self) -> Outcome {
        let mut desktop = Desktop::new();
        let receipts = desktop.office.home.join("receipts");
        fs::create_dir(&receipts).unwrap();
        desktop.office.env.push(("RECEIPTS", receipts.clone().into()));
        let office = &desktop.office;
        let disk = SmallDisk::mount(office, 64 + 10 * self.agents);
        office.commit(&[(".gitattributes", "*.txt merge=union\n")]);
        office.start_with(SETTINGS, &["--no-manager"]);
        office.script("worker", include_str!("soak.sh"));
        let (size, pace) = (self.agents.to_string(), self.pace.as_secs_f64().to_string());
        (0..self.agents).for_each(|n| drop(office.ok(&["hire", &format!("w{n}"), "--", "worker", &size, &pace])));
        let at_first = Held::by(office.pid());

        let (mishaps, held) = self.storm(office, &disk);
        fs::write(receipts.join("calm"), "").unwrap();
        await_all_landed(office);
        assert_eq!(Held::by(office.pid()).watches, at_first.watches);
        // The worktrees are still following the last landing, and each git has its pipes.
        let at_last =
            super::poll(|| Some(Held::by(office.pid())).filter(|it| it.descriptors <= at_first.descriptors + 4));
        assert!(at_last.is_some(), "{at_first:?} became {:?}", Held::by(office.pid()));
        let daemons = processes_of(office).into_iter().filter(|name| name == "sleep 86400").count();
        assert!((1..=self.agents).contains(&daemons), "{} agents have {daemons} daemons", self.agents);
        office.ok(&["stop"]);
        assert_eq!(processes_of(office), [""; 0], "these outlived the office");
        let written = audit(office, &receipts);
        // A merge of packs or a reading of the log comes and goes, so a leak shows in the least. In the first part
        // the office may be seconds old, with its terminals yet to fill.
        let least: Vec<_> = held.iter().filter_map(|part| part.iter().map(|it| it.mib).min()).collect();
        assert!(least[least.len() - 1] <= least[1] + MOST_GROWTH_MIB, "its memory grew: {least:?}");
        Outcome { mishaps, written, held }
    }

    fn storm(&self, office: &Office, disk: &SmallDisk) -> (HashMap<Mishap, usize>, Vec<Vec<Held>>) {
        use Mishap::*;
        let (mut random, started) = (fastrand::Rng::with_seed(self.seed), Instant::now());
        let open = || Killed(office.command(&[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let (mut window, mut deaf, mut mishaps, mut held) = (open(), Vec::new(), HashMap::new(), Vec::new());
        // Dealt as cards, so that even a short run has each.
        let mut deck = Vec::new();
        while started.elapsed() < self.span {
            // The human, now and then. Either may be refused while the office recovers.
            let _ = office.command(&["send", "--to", "broadcast", "--act", "inform", "--subject", "Go on"]).output();
            let _ = office.command(&["land", "--all", "--no-wait"]).output();
            thread::sleep(self.pace.mul_f64(2.0 * random.f64()));
            let is_late = started.elapsed() > self.span / 2;
            if deck.is_empty() {
                deck = vec![OfficeKilled, AgentKilled, AgentKilled, AgentKilled, WindowKilled, DiskFilled, DeafClient];
                random.shuffle(&mut deck);
            }
            let Some(mishap) = deck.pop().filter(|it| !is_late || *it != OfficeKilled) else { continue };
            let status = office.json(&["status"]);
            if held.len() < 6 && started.elapsed() > self.span / 2 + self.span / 12 * held.len() as u32 {
                held.push(Vec::new());
            }
            held.last_mut().into_iter().for_each(|part| part.push(Held::by(office.pid())));
            match mishap {
                OfficeKilled => {
                    super::kill(office.pid());
                    office.ok(&["start", "--no-manager"]);
                }
                AgentKilled => {
                    let pid = status["agents"][random.usize(..self.agents)]["pid"].as_i64();
                    // It may have ended since.
                    let _ = pid.and_then(|pid| Pid::from_raw(pid as i32)).map(|pid| kill_process(pid, Signal::KILL));
                }
                WindowKilled => {
                    assert_eq!(window.0.try_wait().unwrap(), None, "the window had ended by itself");
                    drop(window);
                    window = open();
                }
                DiskFilled => {
                    let filler = disk.fill();
                    thread::sleep(self.pace * 2);
                    if !is_late && random.bool() {
                        super::kill(office.pid());
                        thread::sleep(self.pace);
                    }
                    fs::remove_file(filler).unwrap();
                    office.ok(&["start", "--no-manager"]);
                }
                // The newest few stay connected.
                DeafClient => deaf = deaf.into_iter().rev().take(2).chain([deaf_client(office)]).collect(),
            }
            *mishaps.entry(mishap).or_default() += 1;
        }
        (mishaps, held)
    }
}

/// It asks for a terminal and for much of the log, and reads nothing.
fn deaf_client(office: &Office) -> UnixStream {
    let mut socket = endpoint::connect(&Layout::new(&office.hive).unwrap()).unwrap();
    let watch = json!({"ticket": 1, "command": {"watch": {"agent": "w0", "scroll": 0}}});
    let history = json!({"topic": "everything", "limit": 10_000, "until": jiff::Timestamp::now()});
    writeln!(socket, "\tlink\n{watch}\n{}", json!({"ticket": 2, "command": {"history": history}})).unwrap();
    socket
}

/// With no help but what the human would give: a restart for an agent that has crashed too often.
fn await_all_landed(office: &Office) {
    let (mut fewest, mut since) = (usize::MAX, Instant::now());
    loop {
        let status = office.json(&["status"]);
        let agents = status["agents"].as_array().unwrap();
        for agent in agents.iter().filter(|agent| agent["status"] == "exited") {
            let _ = office.command(&["restart", agent["id"].as_str().unwrap()]).output();
        }
        // What an agent changed outside a task waits for the human.
        let _ = office.command(&["land", "--all", "--no-wait"]).output();
        let is_over = |task: &Value| ["landed", "empty"].iter().any(|stage| task["work"]["stage"] == *stage);
        let mut left = office.list(&["task", "list"]);
        left.retain(|task| !is_over(task));
        left.extend(agents.iter().filter(|agent| agent["status"] != "idle" || agent["unread"] != 0).cloned());
        if left.is_empty() && status["faults"] == json!({}) {
            return;
        }
        if left.len() < fewest {
            (fewest, since) = (left.len(), Instant::now());
        }
        assert!(
            since.elapsed() < STALL,
            "{}\n{:#}\nis stuck, with the faults {}",
            office.ok(&["log"]),
            json!(left[..left.len().min(4)]),
            status["faults"]
        );
        thread::sleep(Duration::from_millis(500));
    }
}

/// Checks every receipt against the hive and the project, and counts them.
fn audit(office: &Office, receipts: &Path) -> HashMap<String, usize> {
    let key = regex::Regex::new(r"(mail|task|note|work)w\d+x\d+x\d+x").unwrap();
    let keys_in = |texts: Vec<String>| {
        let mut keys = HashMap::<_, usize>::new();
        let found = texts.iter().flat_map(|text| key.find_iter(text));
        found.for_each(|key| *keys.entry(key.as_str().to_owned()).or_default() += 1);
        keys
    };
    let texts = |dir: &Path, part: &str| -> Vec<String> {
        let paths = walkdir::WalkDir::new(dir).into_iter().flatten().map(|it| it.into_path());
        let paths = paths.filter(|path| path.is_file() && path.to_string_lossy().contains(part));
        paths.map(|path| fs::read_to_string(path).unwrap()).collect()
    };
    let field = |name: &str, of: &Value| of[name].as_str().unwrap().to_owned();
    let parsed = |texts: Vec<String>| texts.into_iter().map(|text| serde_json::from_str::<Value>(&text).unwrap());
    let agents = office.hive.join("agents");
    let mail = parsed(texts(&agents, "/inbox/")).filter(|it| it["from"] != "office").map(|it| field("subject", &it));
    let ledger: Value = serde_json::from_slice(&fs::read(office.hive.join("tasks.json")).unwrap()).unwrap();
    let tasks = parsed(texts(&office.hive.join("tasks"), "")).chain(ledger["tasks"].as_array().unwrap().clone());
    let once = [("mail", keys_in(mail.collect())), ("task", keys_in(tasks.map(|it| field("title", &it)).collect()))];
    let doubled =
        once.iter().flat_map(|(kind, keys)| keys.iter().filter(move |it| it.0.starts_with(kind) && *it.1 > 1));
    assert_eq!(doubled.collect::<Vec<_>>(), [], "these were doubled");
    let work = office.in_project(&["grep", "-h", "work", "main"]);
    let at_least_once = [("note", keys_in(texts(&agents, ".md"))), ("work", keys_in(vec![work]))];
    let found: HashMap<_, _> = once.into_iter().chain(at_least_once).collect();

    let written = keys_in(texts(receipts, ""));
    let lost: BTreeSet<_> = written.keys().filter(|key| !found[&key[..4]].contains_key(*key)).collect();
    assert!(lost.is_empty(), "{}\nof {}, these were lost: {lost:?}", office.ok(&["log"]), written.len());
    assert_eq!(office.git(&["fsck", "--strict", "--no-dangling"]), "");
    assert_eq!(office.git(&["status", "--porcelain"]), "");
    office.in_project(&["fsck", "--strict", "--no-dangling"]);
    let mut counts = HashMap::new();
    written.keys().for_each(|key| *counts.entry(key[..4].to_owned()).or_default() += 1);
    counts
}

/// The command lines of all that have this office's receipts in their environment, but for the desktop.
fn processes_of(office: &Office) -> Vec<String> {
    let (mut system, mark) = (System::new().unwrap(), format!("RECEIPTS={}/receipts", office.home.display()));
    let facts = ProcessRefreshKind::nothing().without_tasks();
    let facts = facts.with_environ(UpdateKind::Always).with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, facts);
    let alive = system.processes().values().filter(|it| it.status() != ProcessStatus::Zombie);
    let ours = alive.filter(|it| it.environ().iter().any(|entry| *entry == *mark));
    ours.map(|it| it.cmd().join(" ".as_ref()).to_string_lossy().into_owned()).collect()
}

impl Held {
    fn by(pid: u32) -> Self {
        let infos: Vec<_> = fs::read_dir(format!("/proc/{pid}/fdinfo")).unwrap().flatten().collect();
        let watches =
            |info: &fs::DirEntry| fs::read_to_string(info.path()).map_or(0, |it| it.matches("inotify wd").count());
        Self {
            mib: (super::resident_bytes(pid) >> 20) as usize,
            descriptors: infos.len(),
            watches: infos.iter().map(watches).sum(),
        }
    }
}
