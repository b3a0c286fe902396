//! A timelapse being made beside the window.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::Instant,
};

use super::{
    film::{self, Order},
    session::Session,
};
use crate::model::Skipped;

pub struct Export {
    order: Order,
    /// Frames made, and whether to give up.
    shared: Arc<(AtomicU32, AtomicBool)>,
    thread: Option<JoinHandle<Result<Skipped, String>>>,
}

impl Export {
    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.shared.0.load(Relaxed) as f32 / self.order.frames() as f32
    }

    pub fn cancel(&self) {
        self.shared.1.store(true, Relaxed);
    }
}

/// So that closing the window leaves no half of a file.
impl Drop for Export {
    fn drop(&mut self) {
        self.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Session {
    pub fn export(&mut self, order: Order) {
        let (log, shared) = ((self.host.archive)(), Arc::<(AtomicU32, AtomicBool)>::default());
        let (own_order, own) = (order.clone(), shared.clone());
        let progress = move || {
            own.0.fetch_add(1, Relaxed);
            if own.1.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let thread = Some(thread::spawn(move || film::timelapse(log, &own_order, progress)));
        self.export = Some(Export { order, shared, thread });
    }

    pub(super) fn follow_export(&mut self) {
        let Some(mut export) = self.export.take_if(|it| it.thread.as_ref().is_some_and(JoinHandle::is_finished)) else {
            return;
        };
        match export.thread.take().and_then(|thread| thread.join().ok()).unwrap_or(Err("it crashed".to_owned())) {
            Ok(skipped) => {
                let words =
                    format!("Saved {}  {}", export.order.out.display(), skipped.complaint().unwrap_or_default());
                self.history.toast = Some((words, false, Instant::now()));
            }
            Err(_) if export.shared.1.load(Relaxed) => {}
            Err(problem) => self.error = Some(format!("No timelapse was made: {problem}")),
        }
    }
}
