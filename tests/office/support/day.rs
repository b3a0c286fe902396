//! A generated working day, written as an office writes its log. All free text in it holds `private`.

use std::{fs, path::Path, sync::Arc};

use hivefloor::{
    hive::{building::Extent, map},
    model::{Change, Event, FIRST_NAMES, MessageId, Office, Timestamp},
};
use serde_json::{Value, json};

pub const HOURS: i64 = 8;
const SEGMENT_BYTES: usize = 2 << 20;

/// In UTC. So the day ends in the dark.
pub fn start() -> Timestamp {
    "2027-01-04T14:00:00Z".parse().unwrap()
}

struct Writer<'a> {
    hive: &'a Path,
    office: Office,
    text: Vec<u8>,
    /// Of the snapshot that the segment begins with.
    skip: usize,
    segments: usize,
    events: usize,
    at: Timestamp,
}

impl Writer<'_> {
    fn line(&mut self, change: Change) {
        let event = Event { at: self.at, change };
        serde_json::to_writer(&mut self.text, &event).unwrap();
        self.text.push(b'\n');
        self.office.apply(&event);
    }

    fn add(&mut self, change: Value) {
        if self.text.len() - self.skip > SEGMENT_BYTES {
            self.segments += 1;
            fs::write(self.hive.join(format!("log/{:05}.jsonl", self.segments)), std::mem::take(&mut self.text))
                .unwrap();
        }
        if self.text.is_empty() {
            self.line(Change::Snapshot { office: Box::new(self.office.clone()) });
            self.skip = self.text.len();
        }
        self.line(serde_json::from_value(change).unwrap());
        self.events += 1;
    }

    fn status(&mut self, agent: &str, status: Value, detail: &str) {
        self.add(
            json!({"kind": "status", "agent": agent, "status": status, "detail": detail, "mid_turn": status != "idle"}),
        );
    }

    fn task(&mut self, id: usize, status: &str, agent: &str, private: &str) {
        let task = json!({"id": format!("t{id}"), "title": format!("Mend {private}"), "status": status, "assignee": agent, "priority": 3, "blocked_by": []});
        self.add(json!({"kind": "task_changed", "task": task}));
    }
}

/// With about that many events, among up to 15 agents. They rest from 17:30 to 19:00.
pub fn write(hive: &Path, agents: usize, events: usize, private: &str) -> usize {
    fs::create_dir_all(hive.join("log")).unwrap();
    let plan = Arc::new(map::load(None).unwrap().plan(Extent { is_full: true, wings: agents / 14 }));
    let office = Office { plan: plan.clone(), ..Office::default() };
    let mut log = Writer { hive, office, text: Vec::new(), skip: 0, segments: 0, events: 0, at: start() };
    log.add(json!({"kind": "opened", "pid": 1, "project": format!("/{private}"), "demo": false}));
    let (mut random, steps, mut tasks) = (fastrand::Rng::with_seed(7), events * 3 / 4, 0);
    let (mut waiting, mut looping) = (None::<(String, usize)>, None::<(String, usize)>);
    for step in 0..steps {
        // Working time, in which the rest takes none.
        let ms = (HOURS * 3600 - 5400) * 1000 * step as i64 / (steps as i64 - 1);
        let (was_early, ms) =
            (log.at.as_second() - start().as_second() < 12_600, if ms < 12_600_000 { ms } else { ms + 5_400_000 });
        for member in log.office.members.clone().iter().filter(|_| was_early && ms >= 12_600_000) {
            log.status(member.agent.id.as_str(), json!("idle"), "");
        }
        log.at = Timestamp::from_millisecond(start().as_millisecond() + ms).unwrap();
        let (hired, every) = (log.office.members.len(), |count: usize, shift: usize| {
            step % (steps / count).max(1) == steps / count * shift / 10
        });
        if hired < agents && (hired < 5 || step >= (hired - 4) * steps / 60) {
            let (name, seat) = (if hired == 0 { "Marlow" } else { FIRST_NAMES[hired - 1] }, &plan.seats[hired]);
            let role = plan.role_of(seat).map_or(json!("builder"), |role| json!(role));
            let agent = json!({"id": name.to_lowercase(), "name": name, "role": role, "seat": seat.id, "look": hired, "cwd": format!("/{private}")});
            log.add(json!({"kind": "hired", "agent": agent}));
            log.status(&name.to_lowercase(), json!("idle"), "");
            continue;
        }
        let [agent, other] = [0; 2].map(|_| log.office.members[random.usize(..hired)].agent.id.to_string());
        if every(5, 6) {
            let approval = json!({"id": format!("a{}", log.office.last_approval + 1), "agent": agent, "kind": "dialog", "summary": format!("rm {private}"), "reason": private, "asked_at": log.at, "parked": false});
            log.status(&agent, json!("needs_you"), private);
            log.add(json!({"kind": "asked", "approval": approval}));
            waiting = Some((agent.clone(), step + steps / 50));
        } else if waiting.take_if(|(_, until)| *until == step).is_some() {
            log.add(json!({"kind": "decided", "approval": format!("a{}", log.office.last_approval), "decision": "allowed", "note": ""}));
        } else if every(2, 5) {
            log.add(json!({"kind": "breaker", "agent": agent, "level": "constrained", "cause": private}));
            looping = Some((agent.clone(), step + steps / 30));
        } else if let Some((agent, _)) = looping.take_if(|(_, until)| *until == step) {
            log.add(json!({"kind": "breaker", "agent": agent, "level": "healthy"}));
        }
        if every(48, 3) {
            tasks += 1;
            log.task(tasks, "todo", &agent, private);
            for (age, status) in [(2, "doing"), (5, "review"), (6, "done")].into_iter().filter(|(age, _)| tasks > *age)
            {
                let author = log.office.tasks[tasks - age - 1].assignee.clone().unwrap();
                log.task(tasks - age, status, author.as_str(), private);
            }
            (tasks > 6).then(|| log.add(json!({"kind": "landed", "task": format!("t{}", tasks - 6), "onto": "main", "commit": "0".repeat(40)})));
        }
        match random.u8(..100) {
            _ if waiting.as_ref().is_some_and(|(who, _)| *who == agent) => {}
            0..4 if agent != other => {
                let (id, act) = (MessageId::at(log.at, step as u64), ["request", "inform", "done", "query"][step % 4]);
                let mail = json!({"id": id, "conversation": id, "from": other, "to": [agent], "act": act, "subject": private, "hops": 0, "requires_reply": false});
                log.add(json!({"kind": "delivered", "mail": mail}));
                log.add(json!({"kind": "read", "by": agent, "mail": [id]}));
                log.add(json!({"kind": "committed", "summary": private}));
            }
            4..29 => {
                let (amount, source) = (
                    json!({"usd": 200.0 / events as f64, "tokens": 900, "unpriced": 0}),
                    json!({"cli": {"total": 0, "rise": 0}}),
                );
                let charge = json!({"agent": agent, "model": "m", "session": agent, "time": log.at, "amount": amount, "tokens": {}, "source": source});
                log.add(json!({"kind": "spent", "charge": charge}));
                log.add(json!({"kind": "gauges", "agent": agent, "gauges": {"context": (ms / 60_000 + agent.len() as i64 * 17) % 90}}));
            }
            29..35 => log.status(&agent, json!("idle"), ""),
            roll => {
                let activity =
                    ["thinking", "editing", "thinking", "editing", "reading", "editing", "running", "browsing"]
                        [usize::from(roll) % 8];
                log.status(&agent, json!({"working": activity}), &format!("src/{private}/{step}.rs"));
            }
        }
    }
    fs::write(hive.join("log.jsonl"), log.text).unwrap();
    log.events
}
