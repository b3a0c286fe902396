//! Tells a crash from a stop, and ends what a crashed office left running.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::{
    agents::{
        reap::{self, Targets},
        worktree::await_landing,
    },
    hive::{Layout, log},
    model::{AgentId, Environment},
    net::{endpoint, relay::var},
};

/// Holds the run's token from its start until its last process is gone.
fn token_file(layout: &Layout) -> PathBuf {
    layout.local().join("run")
}

/// Exists from a start until the human asks for a stop.
fn wanted_dir(layout: &Layout) -> PathBuf {
    layout.local().join("wanted")
}

/// For a hive whose office does not answer: whether it was meant to be running.
pub fn has_crashed(layout: &Layout) -> bool {
    wanted_dir(layout).exists()
}

/// If the last run did not finish, ends its processes and returns the agents that were mid-turn.
pub fn clear_up(layout: &Layout) -> Result<Option<Vec<AgentId>>> {
    let Ok(token) = fs::read_to_string(token_file(layout)) else { return Ok(None) };
    // In a copy of a running office's hive, the token is that office's.
    if endpoint::connect(layout).is_ok() {
        return Ok(None);
    }
    let members = log::read(layout)?.members;
    let leaders = members.iter().filter_map(|member| member.process).collect();
    await_landing(&layout.landing_lock());
    // They lost their terminals when the office died, so there is little to wait for.
    reap::end(&Targets { mark: mark(&token), leaders, orphaned: None }, Duration::from_millis(300));
    Ok(Some(members.into_iter().filter(|member| member.mid_turn).map(|member| member.agent.id).collect()))
}

/// What `stop` does for an office that crashed: nothing revives it, and nothing of it keeps running.
pub fn lay_to_rest(layout: &Layout) -> Result<()> {
    stop_wanting(layout)?;
    layout.create_local()?;
    if let Some(_lock) = endpoint::lock(layout)? {
        clear_up(layout)?;
    }
    Ok(())
}

/// Returns the new run's token.
pub fn begin_run(layout: &Layout, is_demo: bool) -> Result<String> {
    let token = format!("{:016x}", fastrand::u64(..));
    let wanted = || if is_demo { Ok(()) } else { fs::create_dir_all(wanted_dir(layout)) };
    fs::write(token_file(layout), &token)
        .and_then(|()| wanted())
        .with_context(|| layout.local().display().to_string())?;
    Ok(token)
}

pub fn stop_wanting(layout: &Layout) -> io::Result<()> {
    if has_crashed(layout) { fs::remove_dir_all(wanted_dir(layout)) } else { Ok(()) }
}

/// A revival must not change whose key pays, so the variables of the office and of each agent are kept until a stop.
pub fn keep_environment(layout: &Layout, agent: Option<&AgentId>, env: &Environment) -> io::Result<()> {
    // Readable by the user alone.
    let keep = |mut file: NamedTempFile| {
        file.write_all(&serde_json::to_vec(env)?)?;
        file.persist(environment_file(layout, agent)).map_err(io::Error::from)
    };
    // A demo is never revived.
    if has_crashed(layout) { NamedTempFile::new_in(wanted_dir(layout)).and_then(keep).map(drop) } else { Ok(()) }
}

pub fn forget_environment(layout: &Layout, agent: &AgentId) {
    let _ = fs::remove_file(environment_file(layout, Some(agent)));
}

pub fn kept_environment(layout: &Layout, agent: Option<&AgentId>) -> Option<Environment> {
    serde_json::from_slice(&fs::read(environment_file(layout, agent)).ok()?).ok()
}

fn environment_file(layout: &Layout, agent: Option<&AgentId>) -> PathBuf {
    wanted_dir(layout).join(format!("{}.json", agent.map_or("office", AgentId::as_str)))
}

pub fn end_run(layout: &Layout) -> io::Result<()> {
    fs::remove_file(token_file(layout))
}

/// What marks the processes whose `HIVEFLOOR_RUN` has this token as a whole part. The dot keeps an empty token, as a
/// power loss can leave, from matching the agents of other offices.
pub fn mark(token: &str) -> String {
    format!("{}={}.", var::RUN, token.trim_end_matches('.'))
}
