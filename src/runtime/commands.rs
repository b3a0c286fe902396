//! Serves links: the window and the command line alike.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use tokio::task::AbortHandle;

use super::{Runtime, processes::Desk, timers::Timer, trees::Waiter};
use crate::{
    agents::dialog,
    hive::{self, Layout, archive, now, watch::Edit},
    model::{AgentId, Answer, Change, Command, Event, Party, Request, Ticket, Update},
    net::server::{self, Client, ClientId},
    recall,
};

/// Between two frames of one terminal.
const FRAME_GAP: Duration = Duration::from_millis(12);

const SHOWN_HITS: usize = 40;

pub struct Viewer {
    pub client: Client,
    watching: HashMap<AgentId, Watching>,
}

struct Watching(AbortHandle);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Where a reply goes.
#[derive(Clone, Copy)]
pub struct Asker(pub ClientId, pub Ticket);

impl Runtime {
    pub(super) fn join(&mut self, id: ClientId, client: Client) {
        // What is pending is in the snapshot, and must not reach this client again as events.
        self.flush();
        let change = Change::Snapshot { office: Box::new(self.hive.office().clone()) };
        client.send(server::encode([Update::Event(Event { at: now(), change })]));
        self.viewers.insert(id, Viewer { client, watching: HashMap::new() });
    }

    pub(super) fn on_request(&mut self, id: ClientId, Request { ticket, command }: Request) {
        let asker = Asker(id, ticket);
        if let Some(outcome) = self.obey(asker, command).transpose() {
            self.replies.push((asker, outcome));
        }
    }

    pub(super) fn send_replies(&mut self) {
        for (Asker(id, ticket), result) in self.replies.drain(..) {
            if let Some(viewer) = self.viewers.get(&id) {
                viewer.client.send(server::encode([Update::Reply { ticket, result }]));
            }
        }
    }

    /// No answer means that one comes later.
    fn obey(&mut self, asker: Asker, command: Command) -> Result<Option<Answer>, String> {
        if !command.is_query() && self.viewers.get(&asker.0).is_none_or(|it| it.client.is_agents) {
            return Err("that command is the human's; an agent uses its team tools or its outbox".to_owned());
        }
        if self.closing.is_some()
            && matches!(command, Command::Hire { .. } | Command::Rehire { .. } | Command::Restart { .. })
        {
            return Err("the office is closing".to_owned());
        }
        match command {
            Command::Hire { hire, env } => {
                let agent = self.hive.candidate(&hire)?;
                return self.hire(agent, env, asker).map(|()| None);
            }
            Command::Dismiss { agent } => return self.dismiss(&agent, asker).map(|()| None),
            Command::Restart { agent, env } => return self.restart(&agent, env, asker).map(|()| None),
            Command::Stop { now } => {
                self.close(Some(asker), now);
                return Ok(None);
            }
            Command::Send(draft) => return Ok(Some(Answer::Sent(self.hive.send(draft)?))),
            Command::Task(change) => {
                return Ok(Some(Answer::Task(self.hive.change_task(&Party::Human, change, None)?)));
            }
            Command::Checkpoint { agent, message } => {
                self.checkpoint(&agent, message, Waiter::Human(asker));
                return Ok(None);
            }
            Command::Review { task } => return Ok(Some(Answer::Review(Box::new(self.hive.review(task)?)))),
            Command::Screen { agent } => return Ok(Some(Answer::Text(self.desk(&agent)?.screen.text()))),
            Command::Meet { agents, topic } => return Ok(Some(Answer::Sent(self.hive.meet(agents, &topic)?))),
            Command::Settings => return Ok(Some(Answer::Settings(self.hive.settings().list()))),
            Command::Catalogue => return Ok(Some(Answer::Catalogue(self.hive.catalogue().to_vec()))),
            Command::Letters(mail) => {
                let letters = mail.into_iter().take(archive::MOST_LETTERS).map(|mail| self.hive.letter(mail));
                return Ok(Some(Answer::Letters(letters.collect::<Result<_, _>>()?)));
            }
            query @ (Command::History { .. }
            | Command::Extent
            | Command::Rewind(_)
            | Command::Reel(_)
            | Command::Survey { .. }
            | Command::Report { .. }
            | Command::Document(_)) => {
                self.look_up(asker, |layout| Ok(archive::answer(layout, query)?));
                return Ok(None);
            }
            Command::Search { query } => {
                let search =
                    move |layout: &Layout| recall::search(layout, &query, SHOWN_HITS).map_err(|it| it.to_string());
                self.look_up(asker, move |layout| search(layout).map(Answer::Found));
                return Ok(None);
            }
            Command::Inbox { limit } => {
                let office = self.hive.office().clone();
                self.look_up(asker, move |layout| {
                    Ok(Answer::Letters(layout.mailbox(&Party::Human).letters(limit, &office)?))
                });
                return Ok(None);
            }

            Command::Decide { approval, decision, note } => self.decide(approval, decision, &note)?,
            Command::Revoke(standing) => {
                self.hive
                    .office()
                    .standing
                    .iter()
                    .find(|it| it.id == standing)
                    .ok_or(format!("{standing} allowed nothing for good"))?;
                self.hive.emit(Change::Revoked { standing });
            }
            Command::Rehire { name, seat, env } => self.rehire(&name, seat, env)?,
            Command::Switch { agent, provider, model, command } => self.switch(&agent, provider, model, command)?,
            Command::Place(placements) => self.hive.place(&placements)?,
            Command::Compact { agent } => self.compact(&agent)?,
            Command::Adjourn => self.hive.adjourn(),
            Command::Alter { alteration, placements } => self.hive.alter(alteration, &placements)?,
            Command::WriteRole { role, text } => self.hive.write_role(&role, &text)?,
            Command::Configure { key, value } => {
                hive::configure(self.hive.layout(), &key, &value)?;
                self.on_timer(Timer::Edit(Edit::Settings));
            }
            Command::Land(_) if self.is_disk_full() => return Err("the disk is full, so nothing lands".to_owned()),
            Command::Land(tasks) => self.hive.land(&tasks)?,
            Command::SendBack { task, note } => self.hive.send_back(task, &note)?,
            Command::SetLimits(limits) => self.hive.set_limits(limits)?,
            Command::Pause { agent, paused } => self.set_paused(agent.as_ref(), paused),
            Command::MarkRead(mail) => self.hive.mark_read(&Party::Human, &mail)?,
            Command::Wake { agent } => self.force_wake(&agent)?,
            Command::Input { agent, bytes } => {
                let Desk { screen, run, .. } = self.desk(&agent)?;
                let run = run.as_mut().ok_or("it is not running; restart it")?;
                // An answer to a dialog leaves nothing on the prompt.
                if !run.session.is_asking() || dialog::on_screen(&screen.text()).is_none() {
                    run.draft.human_typed(&bytes, Instant::now(), screen.cursor_line());
                }
                run.pty.write(bytes);
            }
            Command::Resize { agent, size } => {
                let (desk, size) = (self.desk(&agent)?, size.within_limits());
                desk.screen.resize(size);
                desk.run.iter().for_each(|run| run.pty.resize(size));
            }
            Command::Watch { agent, scroll } => {
                let screen = self.desk(&agent)?.screen.clone();
                let viewer = self.viewers.get_mut(&asker.0).ok_or("the link is closed")?;
                let (frames, mut changes) = (viewer.client.frames.clone(), screen.changes());
                let history = screen.history();
                let task = tokio::spawn(async move {
                    while let Ok(slot) = frames.reserve().await {
                        changes.mark_unchanged();
                        // A viewer who has scrolled up stays on the same lines while more are printed.
                        let drift = if scroll == 0 { 0 } else { screen.history().saturating_sub(history) };
                        slot.send(screen.frame(scroll.saturating_add(drift)));
                        tokio::time::sleep(FRAME_GAP).await;
                        // The task holds the screen, so its changes never end.
                        let _ = changes.changed().await;
                    }
                });
                viewer.watching.insert(agent, Watching(task.abort_handle()));
            }
            Command::Unwatch { agent } => {
                drop(self.viewers.get_mut(&asker.0).map(|viewer| viewer.watching.remove(&agent)))
            }
        }
        Ok(Some(Answer::Done))
    }

    /// Answers from the files, beside the loop. A long answer is also encoded there.
    fn look_up(
        &mut self,
        Asker(id, ticket): Asker,
        find: impl FnOnce(&Layout) -> Result<Answer, String> + Send + 'static,
    ) {
        let reply = move |layout: &Layout| server::encode([Update::Reply { ticket, result: find(layout) }]);
        self.start_reader(reply, move |runtime, reply| _ = runtime.viewers.get(&id).map(|it| it.client.send(reply)));
    }

    fn desk(&mut self, agent: &AgentId) -> Result<&mut Desk, String> {
        self.desks.get_mut(agent).ok_or_else(|| format!("there is no agent {agent}"))
    }
}
