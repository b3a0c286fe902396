//! What the window remembers on this machine.

use std::{fs, path::PathBuf, thread};

use serde::{Deserialize, Serialize};

use crate::model::Timestamp;

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prefs {
    /// Of the panels. Nothing goes by the window's height.
    pub scale: Option<f32>,
    pub reduced_motion: bool,
    /// When the window last had the focus, to the minute.
    pub last_seen: Option<Timestamp>,
}

/// Writes the preferences whenever they have changed, beside the frame.
pub struct Keeper {
    saved: Prefs,
    changes: crossbeam_channel::Sender<Prefs>,
}

impl Keeper {
    /// They are conveniences, so a file that cannot be read or written means the defaults.
    pub fn open(file: PathBuf) -> (Self, Prefs) {
        let saved: Prefs =
            fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let (changes, changed) = crossbeam_channel::unbounded::<Prefs>();
        thread::spawn(move || {
            changed.iter().for_each(|prefs| drop(fs::write(&file, serde_json::json!(prefs).to_string())))
        });
        (Self { saved: saved.clone(), changes }, saved)
    }

    pub fn keep(&mut self, prefs: &Prefs) {
        if self.saved != *prefs {
            self.saved = prefs.clone();
            let _ = self.changes.send(prefs.clone());
        }
    }
}
