//! `limits.json`: the ceilings that the human has set.

use serde::Deserialize;

use super::{Hive, Layout, Stored, error::Result, keys};
use crate::model::{Change, Limits, text};

impl Hive {
    pub fn set_limits(&mut self, limits: Limits) -> Result<()> {
        check(&limits)?;
        self.limits.refresh(parse);
        self.limits.save(limits)?;
        self.reload_limits();
        Ok(())
    }

    pub fn read_limits(layout: &Layout) -> Result<Limits> {
        Ok(Stored::open(layout.limits(), parse)?.value().clone())
    }

    /// For an office that is not running.
    pub fn write_limits(layout: &Layout, limits: Limits) -> Result<()> {
        check(&limits)?;
        Stored::open(layout.limits(), parse)?.save(limits)
    }

    /// A file that does not parse leaves the last limits in force, which the log remembers across a start.
    pub(super) fn reload_limits(&mut self) {
        self.limits.refresh(parse);
        self.touch(self.layout.limits());
        let unknown = text::list(self.limits.value().extra.keys());
        let problem = self.limits.problem().map(|it| format!("{it}; the last good limits stay in force"));
        if problem.is_none() && *self.limits.value() != self.office.limits {
            self.emit(Change::LimitsChanged { limits: self.limits.value().clone() });
        }
        self.set_fault(
            "limits.json",
            problem.or((!unknown.is_empty()).then(|| format!("no limit is called {unknown}"))),
        );
    }
}

pub(super) fn parse(text: &str) -> Result<Limits, String> {
    let value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let object = keys::object(value, &["office", "agents", "unpriced_tokens", "unattended", "confirmed"])?;
    Limits::deserialize(object).map_err(|error| error.to_string()).and_then(|limits| check(&limits).map(|()| limits))
}

fn check(limits: &Limits) -> Result<(), String> {
    match limits
        .agents
        .values()
        .chain([&limits.office])
        .filter_map(|ceiling| ceiling.usd)
        .find(|usd| !(0.0..1e9).contains(usd))
    {
        Some(usd) => Err(format!("a ceiling of ${usd} makes no sense")),
        None => Ok(()),
    }
}
