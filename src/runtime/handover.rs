//! Puts mail and news into a hook's reply, and takes the receipt for it.

use super::Runtime;
use crate::{
    agents::hook::Reply,
    model::{AgentId, Party, Pending, Urgency, text},
};

/// Claude Code replaces more than 10,000 characters of context with a preview.
const CONTEXT_BYTES: usize = 9000;
/// With less room than this left, further mail waits for the next hand-over.
const SMALLEST_SHARE: usize = 1000;

impl Runtime {
    pub(super) fn has_unoffered(&self, id: &AgentId, least: Urgency) -> bool {
        let run = self.desks.get(id).and_then(|desk| desk.run.as_ref());
        self.hive
            .unread(&id.into())
            .any(|(mail, urgency)| urgency >= least && run.is_none_or(|run| !run.courier.is_offered(mail)))
    }

    /// As much unread mail as fits, oldest first, and then whatever has changed about the agent or the team.
    pub(super) fn hand_over(&mut self, id: &AgentId, least: Urgency) -> Option<Reply> {
        let (hive, party) = (&self.hive, Party::from(id));
        let run = self.desks.get_mut(id)?.run.as_mut()?;
        let (mut text, mut shown, mut ids) = (String::new(), Vec::new(), Vec::new());
        let member = hive.office().member(id)?;
        let role_news =
            if member.pending.contains(&Pending::Role) { hive.new_role(&member.agent) } else { String::new() };
        let offered_before = hive.layout().mailbox(&party).cursor().offered;
        let due = || hive.unread(&party).filter(|(mail, urgency)| *urgency >= least && !run.courier.is_offered(*mail));
        // Announcements go last, so that a pile of them cannot cost turns by holding up what the agent was woken for.
        for (mail, _) in due().filter(|it| it.1 > Urgency::Quiet).chain(due().filter(|it| it.1 == Urgency::Quiet)) {
            let room = CONTEXT_BYTES.saturating_sub(text.len() + role_news.len());
            if room < SMALLEST_SHARE {
                break;
            }
            let message = hive.open_unread(&party, mail);
            text += if ids.is_empty() { "Hive mail\n\n" } else { "\n" };
            text += &hive.present(&party, &message, offered_before.contains(&mail), room);
            shown.push(format!("mail from {}: {}", hive.office().name(&message.from), message.headline()));
            ids.push(mail);
        }
        let news = [hive.briefing(&member.agent), hive.roster_text()];
        text += &role_news;
        for (told, news) in run.told.iter_mut().zip(news).filter(|(told, news)| *told != news) {
            if text.len() + news.len() < CONTEXT_BYTES {
                text += &format!("\n{news}");
                *told = news;
            }
        }
        text.extend(run.note.take().map(|note| format!("\n{note}")));
        run.courier.offer(&ids);
        // With no mail, a ring is dropped unseen.
        let is_heard = (least == Urgency::Urgent || !ids.is_empty()) && text.len() < CONTEXT_BYTES;
        text.extend(is_heard.then(|| self.hive.take_summary_request(id)).flatten());
        self.set_pending(id, Pending::Role, false);
        if !ids.is_empty() {
            // If this fails, a repeat after a crash only goes unmarked.
            let _ = self.hive.mark_offered(&party, &ids);
        }
        let shown = (!ids.is_empty()).then(|| text::line(&shown.join("; "), 300));
        (!text.is_empty()).then(|| Reply::Context { text: text.trim_start().to_owned(), shown, mail: ids })
    }

    pub(super) fn take_receipt(&mut self, id: &AgentId) {
        let Some(seen) = self.run_of(id).map(|run| run.courier.receipt()).filter(|seen| !seen.is_empty()) else {
            return;
        };
        let is_filed = self.hive.mark_read(&id.into(), &seen).is_ok();
        if let Some(run) = self.run_of(id).filter(|_| !is_filed) {
            // They stay offered until the next receipt, or each Stop would hand them over at the price of a request.
            run.courier.offer(&seen);
            run.courier.replied(&seen, true);
        }
    }
}
