//! Rings an agent that reports no events. Only its screen tells a prompt from a dialog, so Enter waits for the echo.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{Runtime, timers::Timer};
use crate::{
    agents::{
        dialog,
        typing::{DraftGuard, Prompt},
    },
    model::{Agent, AgentId},
};

/// A CLI at work repaints more often than this.
const STILL: Duration = Duration::from_secs(2);
/// Like the doorbell, it holds nothing that anyone wrote, and a shell would run none of it.
const HOW: &str =
    "Read the file $HIVEFLOOR_BRIEFING, then each file in $HIVEFLOOR_AGENT_DIR/inbox, and move it to inbox/.done";

pub enum Typing {
    Never,
    Free,
    /// This text is on its way to the prompt.
    Pasted(String),
}

impl Runtime {
    pub(super) fn briefing_file(&self, agent: &Agent) -> PathBuf {
        self.hive.layout().generated(&agent.id, &agent.provider).join("briefing.md")
    }

    /// Each message is rung for once, since no receipt comes and no cost is counted. Returns why it holds, if it does.
    pub(super) fn ring_unhooked(&mut self, id: &AgentId) -> Option<&'static str> {
        let (agent, is_tree_busy) = (self.hive.office().member(id)?.agent.clone(), self.is_tree_busy(id));
        let (briefing, desk, now) = (self.briefing_file(&agent), self.desks.get_mut(id)?, Instant::now());
        let (run, screen, modes) = (desk.run.as_mut()?, desk.screen.text(), desk.screen.modes());
        let mut look_again = |at| self.timers.set_at(Timer::Ring(id.clone()), at);
        // No hook says that a prompt was taken, so the human's Enter has to.
        run.draft.submitted();
        match &run.typing {
            Typing::Never => return Some("it reports no events, so it must read its inbox itself"),
            _ if is_tree_busy => return Some("the office is at work in its worktree"),
            _ if dialog::on_screen(&screen).is_some() => return Some("a dialog is open in its terminal"),
            // Without it, the letters of the ring could be taken as shortcuts.
            _ if !modes.bracketed_paste => return Some("its terminal shows no prompt that takes a paste"),
            _ if run.draft.prompt(now, &desk.screen.cursor_line()) != Prompt::Empty => {
                run.draft.decidable_at(now).into_iter().for_each(look_again);
                return Some("its terminal holds a draft; send or clear it");
            }
            _ if now < run.last_sign + STILL => look_again(run.last_sign + STILL),
            Typing::Pasted(ring) if !screen.contains(ring) => {
                return Some("the doorbell did not show at its prompt; see its terminal, then wake it");
            }
            Typing::Pasted(_) => {
                run.pty.write(b"\r".to_vec());
                let unread: Vec<_> = self.hive.unread(&id.into()).map(|(mail, _)| mail).collect();
                run.courier.withdraw();
                run.courier.offer(&unread);
                (run.typing, run.draft, run.last_sign) = (Typing::Free, DraftGuard::default(), now);
            }
            Typing::Free => {
                if fs::write(briefing, format!("{}\n{}", self.hive.briefing(&agent), self.hive.situation(&agent)))
                    .is_err()
                {
                    return Some("its briefing cannot be written");
                }
                // One from an earlier run may be on the screen, and would pass for the echo.
                let ring = std::iter::repeat_with(|| run.courier.ring(now)).find(|ring| !screen.contains(ring))?;
                run.pty.write(modes.paste(&format!("{ring} {HOW}")));
                (run.typing, run.last_sign) = (Typing::Pasted(ring), now);
                look_again(now + STILL);
            }
        }
        None
    }
}
