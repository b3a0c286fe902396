//! The long form of the soak.

use std::time::Duration;

use hivefloor::model::text;

use crate::{row, support::soak::Soak};

pub fn half_an_hour() {
    let soak = Soak { agents: 100, span: Duration::from_secs(30 * 60), pace: Duration::from_secs(5), seed: 11 };
    let outcome = soak.run();
    row("Soak: written, and all found", format!("{:?}", outcome.written), "");
    row("  mishaps", format!("{:?}", outcome.mishaps), "");
    row("  the office's MiB through the second half", text::list(outcome.held.iter().map(|it| it.mib)), "flat");
    row("  its descriptors", text::list(outcome.held.iter().map(|it| it.descriptors)), "flat");
    row("  its watches", text::list(outcome.held.iter().map(|it| it.watches)), "flat");
}
