//! What stands in front of everything else: a question, a form, or the news that the office is gone.

mod forms;
mod hire;
mod limits;
mod palette;
mod report;
mod timelapse;
mod welcome;

use bevy_egui::egui::{Frame, Key, Modal, Response, TextEdit, Ui};
use jiff::SignedDuration;

use super::{
    past::Transport,
    session::State,
    shell::Shared,
    widgets::{self, faint, primary},
};
use crate::{
    model::{AgentId, Answer, Command, Office, Phase, Provider, READ_ONLY, Ticket, Timestamp, text},
    sim::extras::Candidate,
};

/// After this long away, the window opens with a report.
const ABSENCE: SignedDuration = SignedDuration::from_mins(30);

pub enum Dialog {
    Hire(Box<hire::Form>),
    Task(Box<forms::TaskForm>),
    Meeting(Box<forms::MeetingForm>),
    Limits(limits::Form),
    Report(Box<report::Sheet>),
    Palette(palette::Palette),
    Timelapse(Box<timelapse::Form>),
    Help,
    NoCli,
    Close,
}

impl Dialog {
    pub fn hire(candidate: &Candidate) -> Self {
        Self::Hire(Box::new(hire::Form::of(candidate)))
    }

    pub fn meeting(agents: Vec<AgentId>) -> Self {
        Self::Meeting(Box::new(forms::MeetingForm { agents, topic: String::new(), submit: Submit::default() }))
    }

    pub fn limits(office: &Office) -> Self {
        Self::Limits(limits::Form::of(office, None))
    }

    pub fn timelapse(shared: &Shared, from: Timestamp, to: Timestamp) -> Self {
        Self::Timelapse(Box::new(timelapse::Form::of(shared, from, to)))
    }

    /// Whether it changes the office, and so has no place in the past.
    pub fn is_form(&self) -> bool {
        matches!(self, Self::Hire(_) | Self::Task(_) | Self::Meeting(_) | Self::Limits(_))
    }

    pub fn report(since: Timestamp) -> Self {
        Self::Report(Box::new(report::Sheet { since, report: Default::default() }))
    }
}

/// Opens what the user should see unasked: the first run's choices, and a report on coming back.
#[derive(Default)]
pub struct Greeter {
    has_greeted: bool,
}

impl Greeter {
    pub fn greet(&mut self, ui: &Ui, shared: &mut Shared) {
        let (office, now) = (shared.office, Timestamp::now());
        if office.phase.pid().is_none() || office.demo || shared.focus.dialog.is_some() || shared.session.is_past() {
            return;
        }
        let is_new =
            office.members.iter().all(|it| it.agent.role.is_manager() && it.agent.provider == Provider::default());
        if !std::mem::replace(&mut self.has_greeted, true) {
            shared.focus.dialog = match () {
                () if is_new && !office.clis.iter().any(|it| it.is_installed) => Some(Dialog::NoCli),
                () => (!office.limits.confirmed)
                    .then(|| Dialog::Limits(limits::Form::of(office, is_new.then(Default::default)))),
            };
        } else if ui.input(|input| input.focused) {
            let away_since = shared.prefs.last_seen.filter(|seen| now.duration_since(*seen) > ABSENCE);
            let has_news =
                |since: &Timestamp| office.recent_mail.back().is_some_and(|last| last.mail.id.time() > *since);
            shared.focus.dialog = away_since.filter(has_news).map(Dialog::report);
            shared.prefs.last_seen = Timestamp::from_second(now.as_second() / 60 * 60).ok();
        }
    }
}

pub fn show(ui: &Ui, shared: &mut Shared) {
    let (live, is_past) = (shared.session.live(shared.office), shared.session.is_past());
    let (is_open, is_demo) =
        (matches!((&shared.session.state, live.phase), (State::Linked(_), Phase::Open { .. })), live.demo);
    match shared.focus.dialog.take() {
        // There is no team to ask about, and a demo ends with its window.
        Some(Dialog::Close) if !is_open || is_demo => shared.session.quit = true,
        Some(Dialog::Close) if is_past => {
            shared.session.transport(Transport::Leaving);
            shared.focus.dialog = Some(Dialog::Close);
        }
        Some(dialog) if is_past && dialog.is_form() => shared.session.error = Some(READ_ONLY.to_owned()),
        Some(mut dialog) if is_open || is_past => {
            let is_finished =
                modal(ui, if matches!(dialog, Dialog::Help) { 1080.0 } else { 410.0 }, |ui| match &mut dialog {
                    Dialog::Hire(form) => form.show(ui, shared),
                    Dialog::Task(form) => form.show(ui, shared),
                    Dialog::Meeting(form) => form.show(ui, shared),
                    Dialog::Limits(form) => form.show(ui, shared),
                    Dialog::Report(sheet) => sheet.show(ui, shared),
                    Dialog::Palette(palette) => palette.show(ui, shared),
                    Dialog::Timelapse(form) => form.show(ui, shared),
                    Dialog::Help => palette::help(ui),
                    Dialog::NoCli => welcome::no_cli(ui, shared),
                    Dialog::Close => close(ui, shared),
                });
            // One dialog may have opened the next.
            shared.focus.dialog = shared.focus.dialog.take().or((!is_finished).then_some(dialog));
        }
        // The first snapshot is still on its way.
        _ if is_open || is_past || shared.session.counts.links == 0 => {}
        _ => drop(modal(ui, 410.0, |ui| absence(ui, shared))),
    }
}

/// Tells whether the dialog is finished with.
fn modal(ui: &Ui, width: f32, content: impl FnOnce(&mut Ui) -> bool) -> bool {
    let modal = Modal::new("dialog".into()).frame(Frame::window(ui.style()).inner_margin(18)).show(ui.ctx(), |ui| {
        ui.set_width(width.min(ui.ctx().viewport_rect().width() - 60.0));
        ui.spacing_mut().item_spacing.y = 10.0;
        content(ui)
    });
    modal.inner || modal.should_close()
}

/// A form's buttons, and its command on the way. What was typed stays until the office has taken it.
#[derive(Default)]
pub struct Submit {
    pending: Option<Ticket>,
    problem: Option<String>,
    was_shown: bool,
}

impl Submit {
    fn focus_first(&mut self, field: &Response) {
        self.was_shown |= field.has_focus();
        if !self.was_shown {
            field.request_focus();
        }
    }

    /// Tells whether the form is finished with.
    fn show(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        (label, is_entered): (&str, bool),
        command: impl FnOnce() -> Result<Command, String>,
        then: impl FnOnce(&mut Shared, Answer),
    ) -> bool {
        match shared.session.outcome(&mut self.pending) {
            Some(Ok(answer)) => {
                then(shared, answer);
                return true;
            }
            Some(Err(problem)) => self.problem = Some(problem),
            None => {}
        }
        self.problem.iter().for_each(|problem| widgets::problem(ui, problem));
        let buttons = ui.horizontal(|ui| {
            let button = ui.add_enabled(
                self.pending.is_none(),
                primary(if self.pending.is_some() { "One moment…" } else { label }),
            );
            if button.clicked() || (button.enabled() && is_entered) {
                self.problem = command().map(|command| self.pending = shared.session.ask(command)).err();
            }
            ui.button("Cancel").clicked()
        });
        buttons.inner
    }
}

/// A row of a form's grid.
fn field(ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> Response {
    let name = ui.label(faint(label));
    let response = ui.add(TextEdit::singleline(text).id_salt(label).hint_text(hint).margin(5).desired_width(340.0));
    ui.end_row();
    response.labelled_by(name.id)
}

fn close(ui: &mut Ui, shared: &mut Shared) -> bool {
    let working = shared.office.members.iter().filter(|member| member.status.is_working()).count();
    ui.heading("Leave the team working?");
    ui.label(format!(
        "{} here, {working} at work. If you leave them, they go on without the window, and spend as they work. \
         Run hivefloor again to come back.",
        text::count(shared.office.members.len(), "agent")
    ));
    let buttons = ui.horizontal(|ui| {
        shared.session.quit |=
            ui.add(primary("Leave them working")).clicked() || ui.input(|input| input.key_pressed(Key::Enter));
        if ui.button("Stop the office").clicked() {
            shared.session.tell(Command::Stop { now: false });
            shared.session.is_leaving = true;
        }
        ui.button("Cancel").clicked()
    });
    buttons.inner || shared.session.is_leaving
}

fn absence(ui: &mut Ui, shared: &mut Shared) -> bool {
    match &shared.session.state {
        State::Linked(_) => {
            ui.heading("The office is closing");
            ui.label(faint("Agents that are mid-turn are saving their notes."));
            if ui.button("Stop now").clicked() {
                shared.session.tell(Command::Stop { now: true });
            }
        }
        State::Reconnecting(_) | State::Recorded => drop(ui.heading("Reaching the office…")),
        State::Lost { reason, .. } => {
            widgets::prose(ui, reason);
            ui.horizontal(|ui| {
                if ui.add(primary("Open it again")).clicked() {
                    shared.session.reconnect(true);
                }
                shared.session.quit |= ui.button("Close the window").clicked();
            });
        }
    }
    false
}
