//! Puts each tool call before the gate, with the facts that it needs.

use std::path::Path;

use super::Runtime;
use crate::{
    agents::hook::{Hook, Reply},
    guard::{self, Call, Judgement, Policy, Situation, Verdict},
    hive::locate,
    model::{Activity, AgentId},
};

impl Runtime {
    pub(super) fn reload_policy(&mut self) {
        self.policy.refresh(Policy::parse);
        let problem = self.policy.problem().map(|it| format!("{it}; the last good policy stays in force"));
        self.hive.set_fault("policy.toml", problem);
    }

    /// Nothing if the gate has no objection, which leaves the call to the CLI's own permissions.
    pub(super) fn gate(&mut self, id: &AgentId, hook: &Hook) -> Option<Reply> {
        let (layout, desk) = (self.hive.layout(), self.desks.get(id)?);
        // One that has just been dismissed may still be running.
        let Some(agent) = self.hive.office().member(id).map(|member| &member.agent) else {
            return Some(Reply::Deny("You have been dismissed.".to_owned()));
        };
        let field = |key| hook.payload.tool_input[key].as_str();
        let call = match (
            hook.activity(),
            field("command"),
            ["file_path", "notebook_path", "path"].into_iter().find_map(field),
        ) {
            (Activity::Shell, Some(command), _) => Call::Shell(command),
            (Activity::Editing, _, Some(path)) => Call::Write(path),
            (Activity::Reading, _, Some(path)) => Call::Read(path),
            _ => Call::Tool(hook.tool()),
        };
        let mut own = vec![
            layout.memory(id),
            layout.outbox(id),
            layout.mailbox(&id.into()).inbox(),
            layout.agent(id).join("bounced"),
        ];
        own.extend(agent.role.is_manager().then(|| layout.board()));
        let workplace = locate::resolve(&agent.cwd);
        let situation = Situation {
            workplace: &workplace,
            cwd: hook.payload.cwd.as_deref().unwrap_or(&workplace),
            role: Some(&agent.role),
            office: &[layout.root().to_owned(), layout.local()],
            own: &own,
            variable: &|name| {
                Some(desk.run.as_ref()?.env.get(std::ffi::OsStr::new(name))?.to_string_lossy().into_owned())
            },
            resolve: &locate::resolve,
            is_file: &Path::is_file,
        };
        let Judgement { verdict, rule, reason } = guard::judge(call, self.policy.value(), &situation);
        let (rule, name) = (rule?, agent.name.clone());
        let held = if verdict == Verdict::Deny { "refused" } else { "held" };
        self.hive.notice(format!("the gate {held} a call of {name}'s [{rule}]: {}", hook.call()));
        let reason = format!("Hivefloor {held} this [{rule}]: {reason}.");
        Some(if verdict == Verdict::Deny { Reply::Deny(reason) } else { Reply::Ask(reason) })
    }
}
