//! The long form of the soak.

use std::time::Duration;

use hivefloor::model::text;

use crate::{row, support::soak::Soak};

pub fn long() {
    let minutes = std::env::var("SOAK_MINUTES").map_or(30, |minutes| minutes.parse().unwrap());
    let soak = Soak { agents: 100, span: Duration::from_mins(minutes), pace: Duration::from_secs(5), seed: minutes };
    let outcome = soak.run();
    row("Soak: written, and all found", format!("{:?}", outcome.written), "");
    row("  mishaps", format!("{:?}", outcome.mishaps), "");
    row("  the office's MiB through the second half", text::list(outcome.held.iter().map(|it| it.mib)), "flat");
    row("  its descriptors", text::list(outcome.held.iter().map(|it| it.descriptors)), "flat");
    row("  its watches", text::list(outcome.held.iter().map(|it| it.watches)), "flat");
}
