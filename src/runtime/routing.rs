//! Works off what the watcher has seen, a few files at a time.

use std::time::Duration;

use super::{Runtime, timers::Timer};
use crate::{
    hive::{
        Routed,
        watch::{Edit, Seen},
    },
    model::{AgentId, Concern},
};

impl Runtime {
    pub(super) fn enqueue(&mut self, seen: Seen) {
        if self.backlog.1.insert(seen.clone()) {
            self.backlog.0.push_back(seen);
        }
    }

    /// Makes up for any event that the watcher missed in this outbox.
    pub(super) fn scan_outbox(&mut self, agent: &AgentId) {
        for name in self.hive.outbox_files(agent) {
            self.enqueue(Seen::Outgoing(agent.clone(), name));
        }
    }

    pub(super) fn work_off_backlog(&mut self, limit: usize) {
        for _ in 0..limit {
            let Some(seen) = self.backlog.0.pop_front() else { return };
            self.backlog.1.remove(&seen);
            match seen {
                Seen::Outgoing(agent, name) => {
                    if let Routed::LookAgainIn(wait) = self.hive.route(&agent, &name) {
                        self.timers.set(Timer::Route(agent, name), wait);
                    }
                }
                Seen::Outbox(agent) if self.desks.contains_key(&agent) => self.watch(&agent),
                Seen::Outbox(_) => {}
                Seen::Edit(edit @ Edit::Inbox(..)) => self.hive.take_edit(edit),
                // An editor's save is several events, and the file is whole only after the last.
                Seen::Edit(edit) => self.timers.set_once(Timer::Edit(edit), Duration::from_millis(50)),
                Seen::Everything => {
                    self.reload_rules();
                    self.hive.take_all_edits();
                    self.desks.keys().cloned().collect::<Vec<_>>().iter().for_each(|agent| self.watch(agent));
                }
            }
        }
    }

    pub(super) fn watch(&mut self, agent: &AgentId) {
        let problem = self.watcher.add(agent).err();
        let problem = problem.map(|error| format!("{error}; its mail leaves only when its turns end"));
        self.hive.set_fault(&Concern::Watch.about(agent), problem);
        self.scan_outbox(agent);
    }
}
