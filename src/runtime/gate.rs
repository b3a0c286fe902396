//! Decides each tool call: a pause or ceiling first, then the breaker, the policy, and what the human has allowed.

use std::path::Path;

use super::Runtime;
use crate::{
    agents::hook::{Hook, Reply},
    guard::{self, Call, Judgement, Policy, Prices, Situation, Verdict},
    hive::locate,
    model::{Activity, AgentId, Breaker, Change, Matter},
};

const CONSTRAINED: &str = "The office has restricted your tools, because you seem to be stuck. For now you may read, \
                           write your memory and use ask_human. Note where you are, and end your turn.";
const MOVING: &str = "The office is moving your worktree. End your turn; you are mailed when it is ready.";
const CALLS_WHILE_CONSTRAINED: u32 = 10;
/// These open a dialog as their whole purpose.
const DIALOG_TOOLS: &[&str] = &["AskUserQuestion", "ExitPlanMode"];

impl Runtime {
    pub(super) fn reload_rules(&mut self) {
        self.reload_providers();
        self.policy.refresh(Policy::parse);
        self.prices.refresh(Prices::parse);
        for (file, problem) in [("policy.toml", self.policy.problem()), ("prices.toml", self.prices.problem())] {
            self.hive.set_fault(file, problem.map(|it| format!("{it}; the last good one stays in force")));
        }
    }

    /// Nothing if the office has no objection, which leaves the call to the CLI's own permissions.
    pub(super) fn gate(&mut self, id: &AgentId, hook: &Hook) -> Option<Reply> {
        // One that has just been dismissed may still be running.
        let Some(member) = self.hive.office().member(id) else {
            return Some(Reply::Halt("it has been dismissed".to_owned()));
        };
        let (level, name, is_unattended) =
            (member.breaker, member.agent.name.clone(), self.is_unattended(&member.agent));
        if let Some(reason) = self.halt(id) {
            self.ask_to_go_on(id, "You were halted");
            return Some(Reply::Halt(reason.to_owned()));
        }
        let (call, hash, layout) = (call_of(hook), hook.hash(), self.hive.layout());
        let is_mail = hook.tool().starts_with("mcp__hive__")
            || matches!(call, Call::Write(path) if Path::new(path).starts_with(layout.outbox(id)));
        let is_harmless = hook.activity() == Activity::Reading
            || ["mcp__hive__ask_human", "mcp__hive__remember", "mcp__hive__recall"].contains(&hook.tool())
            || (call == Call::Write(&layout.memory(id).to_string_lossy())
                && hook.payload.tool_input["file_paths"][1].is_null());
        self.run_of(id)?.signals.called(hook.has_input().then_some(hash), !is_mail);
        let run = self.run_of(id)?;
        run.constrained_calls = if level == Breaker::Constrained { run.constrained_calls + 1 } else { 0 };
        // A model that ignores refusals, or only reads, would otherwise pay for its loop until the ceiling.
        if run.constrained_calls > CALLS_WHILE_CONSTRAINED {
            return Some(Reply::Halt("it kept going while its tools were restricted".to_owned()));
        }
        if level == Breaker::Constrained && !is_harmless {
            return Some(Reply::Deny(CONSTRAINED.to_owned()));
        }

        if let Some(tree) = self.trees.get_mut(id).filter(|tree| tree.is_moving())
            && matches!(call, Call::Shell(_) | Call::Write(_))
            && !is_mail
            && !is_harmless
        {
            tree.was_in_the_way = true;
            return Some(Reply::Deny(MOVING.to_owned()));
        }

        let Judgement { verdict, rule, reason, always, is_covered, writes } = self.judge(id, hook)?;
        if verdict == Verdict::Allow {
            self.note_writes(id, writes);
        }
        let (office, reason) = (self.hive.office(), format!("{reason} [{}]", rule.unwrap_or_default()));
        match verdict {
            Verdict::Deny => {
                self.hive.notice(format!("the gate refused {name}: {reason}"));
                Some(Reply::Deny(format!("Refused by the office: {reason}")))
            }
            _ if office.permits.contains(&(id.clone(), hash)) => {
                self.hive.emit(Change::Permit { agent: id.clone(), call: hash, granted: false });
                Some(Reply::Allow)
            }
            Verdict::Ask => self.hold(id, hook, Matter::Call { call: hash, always }, &reason),
            Verdict::Allow => {
                (is_covered || (is_unattended && !DIALOG_TOOLS.contains(&hook.tool()))).then_some(Reply::Allow)
            }
        }
    }

    /// A CLI whose turn no reply can end would only try something else, at a price. It is resumed, at rest.
    pub(super) fn see_halted(&mut self, id: &AgentId) {
        let Some(run) = self.run_of(id) else { return };
        run.session.end_turn();
        if !run.cli.halts && self.closing.is_none() {
            self.end_run(id, self.hive.office().member(id).is_some());
        }
    }

    /// The CLI's own prompt joins the queue. Its dialog stays open, and the first answer wins.
    pub(super) fn queue_prompt(&mut self, id: &AgentId, hook: &Hook) -> Option<Reply> {
        if hook.tool() == "AskUserQuestion" {
            return self.hold(id, hook, Matter::Dialog, "it asks you a question");
        }
        let always = self.judge(id, hook)?.always;
        self.hold(id, hook, Matter::Prompt { call: hook.hash(), always }, "its CLI asks for permission")
    }

    fn judge(&self, id: &AgentId, hook: &Hook) -> Option<Judgement> {
        let (layout, run, office) = (self.hive.layout(), self.desks.get(id)?.run.as_ref()?, self.hive.office());
        let agent = &office.member(id)?.agent;
        let mut own = vec![
            layout.memory(id),
            layout.outbox(id),
            layout.mailbox(&id.into()).inbox(),
            layout.agent(id).join("bounced"),
        ];
        own.extend(agent.role.is_manager().then(|| layout.board()));
        let worktree = agent.repository.as_ref().map(|_| layout.worktree(id));
        let workplace = locate::resolve(worktree.as_ref().unwrap_or(&agent.cwd));
        let read_only = || locate::checkout_of(&workplace).filter(|_| agent.role.is_manager());
        let checkout = agent.repository.as_deref().or_else(read_only).map(locate::resolve);
        let situation = Situation {
            workplace: &workplace,
            cwd: hook.payload.cwd.as_deref().unwrap_or(&agent.cwd),
            checkout: checkout.as_deref(),
            role: Some(&agent.role),
            office: &[layout.root().to_owned(), layout.local()],
            own: &own,
            standing: &office.standing,
            variable: &|name| Some(run.env.get(std::ffi::OsStr::new(name))?.to_string_lossy().into_owned()),
            resolve: &locate::resolve,
            is_file: &Path::is_file,
            is_dir: &Path::is_dir,
        };
        // A patch is judged by the worst of its files.
        let files = hook.payload.tool_input["file_paths"].as_array().filter(|_| hook.activity() == Activity::Editing);
        let calls = files.into_iter().flatten().filter_map(|it| it.as_str()).map(Call::Write).chain([call_of(hook)]);
        calls.map(|call| guard::judge(call, self.policy.value(), &situation)).reduce(|one, other| {
            let writes = [&one.writes[..], &other.writes].concat();
            Judgement { writes, ..std::cmp::max_by_key(one, other, |it| it.verdict) }
        })
    }
}

fn call_of(hook: &Hook) -> Call<'_> {
    let field = |key| hook.payload.tool_input[key].as_str();
    match (hook.activity(), field("command"), ["file_path", "notebook_path", "path"].into_iter().find_map(field)) {
        (Activity::Shell, Some(command), _) => Call::Shell(command),
        (Activity::Editing, _, Some(path)) => Call::Write(path),
        (Activity::Reading, _, Some(path)) => Call::Read(path),
        _ => Call::Tool(hook.tool()),
    }
}
