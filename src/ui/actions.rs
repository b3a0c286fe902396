//! The one table of what the user can do. Menus, shortcuts, the palette and the help sheet are all made from it.

use bevy_egui::egui::{Event, Key, KeyboardShortcut, ModifierNames, Modifiers, Ui};

use super::{
    deeds::{self, Deed, Meaning},
    dialogs::Dialog,
    floor::lenses::Lens,
    panels::{AgentTab, Mailbox, Panel},
    past::Transport,
    session::Session,
    shell::Shared,
    timeline,
};
use crate::{
    model::{Command, Cue, Member, Status, word_enum},
    sim::camera::Framing,
};

word_enum! {
    Menu, "a menu" {
        Office = "Office",
        Agent = "Agent",
        Panels = "Panels",
        View = "View",
        Rewind = "Rewind",
    }
}

pub struct Action {
    pub menu: Menu,
    pub label: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    /// Nothing, where it cannot be done now.
    effect: fn(&Shared) -> Option<Effect>,
}

impl Action {
    /// As they are printed on a keyboard.
    pub fn keys(&self) -> String {
        let keys = |it: KeyboardShortcut| {
            let held = ModifierNames::NAMES.format(&it.modifiers, cfg!(target_os = "macos"));
            [&held, it.logical_key.symbol_or_name()]
                .into_iter()
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
                .join("+")
        };
        self.shortcut.map(keys).unwrap_or_default()
    }

    pub fn effect(&self, shared: &Shared) -> Option<Effect> {
        let changes_office = |effect: &Effect| match effect {
            Effect::Deed(_) | Effect::Tell(_) => true,
            Effect::Toggle(panel) => panel.is_live_only(),
            Effect::Dialog(dialog) => dialog.is_form(),
            _ => false,
        };
        (self.effect)(shared).filter(|effect| !shared.session.is_past() || !changes_office(effect))
    }
}

/// For a button that does what the table has under this label.
pub fn perform(shared: &mut Shared, label: &str) {
    let action = ACTIONS.iter().find(|action| action.label == label).expect("the label is the table's");
    action.effect(shared).into_iter().for_each(|effect| effect.apply(shared));
}

pub enum Effect {
    Deed(Deed),
    Tell(Command),
    /// Closes it if it is open.
    Toggle(Panel),
    Dialog(Dialog),
    Other(Box<dyn FnOnce(&mut Shared)>),
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
/// The only shortcuts that work in a terminal or a text box.
const ANYWHERE: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
/// On macOS these keys log the user out.
const CLOSE: Option<(Modifiers, Key)> = if cfg!(target_os = "macos") { None } else { Some((ANYWHERE, Key::Q)) };

const fn action(
    menu: Menu,
    label: &'static str,
    keys: Option<(Modifiers, Key)>,
    effect: fn(&Shared) -> Option<Effect>,
) -> Action {
    let shortcut = match keys {
        Some((modifiers, key)) => Some(KeyboardShortcut::new(modifiers, key)),
        None => None,
    };
    Action { menu, label, shortcut, effect }
}

#[rustfmt::skip]
pub const ACTIONS: &[Action] = &[
    action(Menu::Office, "Find a command", Some((ANYWHERE, Key::P)), |_| Some(Effect::Dialog(Dialog::Palette(Default::default())))),
    action(Menu::Office, "Go to whoever has waited longest", Some((PLAIN, Key::Space)), longest_waiting),
    action(Menu::Office, "Give the manager a job", Some((PLAIN, Key::J)), |_| other(|it| { it.focus.open(Panel::Team); it.focus.wants_compose = true })),
    action(Menu::Office, "Hire", Some((PLAIN, Key::H)), |_| Some(Effect::Dialog(Dialog::Hire(Box::default())))),
    action(Menu::Office, "Add a task", Some((PLAIN, Key::N)), |_| Some(Effect::Dialog(Dialog::Task(Box::default())))),
    action(Menu::Office, "Land all that is ready", None, land_all),
    action(Menu::Office, "Pause everyone", None, |it| it.office.members.iter().any(|it| !it.paused).then_some(Effect::Tell(Command::Pause { agent: None, paused: true }))),
    action(Menu::Office, "Resume everyone", None, |it| it.office.members.iter().any(|it| it.paused).then_some(Effect::Tell(Command::Pause { agent: None, paused: false }))),
    action(Menu::Office, "End the meeting", None, |it| it.office.meeting.as_ref().map(|_| Effect::Tell(Command::Adjourn))),
    action(Menu::Office, "Redo", Some((ANYWHERE, Key::Z)), |it| other(|it| it.session.redo()).filter(|_| it.session.history.can_redo() && !it.session.is_past())),
    action(Menu::Office, "Undo", Some((CTRL, Key::Z)), |it| other(|it| it.session.undo()).filter(|_| it.session.history.can_undo() && !it.session.is_past())),
    action(Menu::Office, "The day's report", Some((PLAIN, Key::R)), |it| Some(Effect::Dialog(Dialog::report(it.session.now() - crate::model::WINDOW)))),
    action(Menu::Office, "Spending limits", None, |it| Some(Effect::Dialog(Dialog::limits(it.office)))),
    action(Menu::Office, "Help", Some((PLAIN, Key::F1)), |_| Some(Effect::Dialog(Dialog::Help))),
    action(Menu::Office, "Close the window", CLOSE, |_| Some(Effect::Dialog(Dialog::Close))),

    action(Menu::Agent, "Open its terminal", Some((PLAIN, Key::Enter)), |it| other(|it| it.focus.open(Panel::Agent(AgentTab::Terminal))).filter(|_| it.focus.selected.len() == 1)),
    action(Menu::Agent, "Pause", Some((PLAIN, Key::P)), |it| on_selected(it, |members| deeds::pause(members, true))),
    action(Menu::Agent, "Resume", Some((PLAIN, Key::P)), |it| on_selected(it, |members| deeds::pause(members, false))),
    action(Menu::Agent, "Compact its context", Some((PLAIN, Key::C)), |it| on_selected(it, |members| deeds::compact(it.office, members))),
    action(Menu::Agent, "Call a meeting", Some((PLAIN, Key::M)), |it| (it.focus.selected.len() > 1).then(|| Effect::Dialog(Dialog::meeting(it.focus.selected.clone())))),
    action(Menu::Agent, "Hand over its waiting mail", None, |it| on_selected(it, deeds::wake)),
    action(Menu::Agent, "Restart", None, |it| on_selected(it, |members| deeds::restart(members, it.session.environment()))),
    action(Menu::Agent, "Dismiss", None, |it| on_selected(it, |members| deeds::dismiss(members, it.session.environment()))),

    action(Menu::Panels, "Team", Some((PLAIN, Key::Num1)), |_| Some(Effect::Toggle(Panel::Team))),
    action(Menu::Panels, "Mail", Some((PLAIN, Key::Num2)), |_| Some(Effect::Toggle(Panel::Mail(Mailbox::Yours)))),
    action(Menu::Panels, "Tasks", Some((PLAIN, Key::Num3)), |_| Some(Effect::Toggle(Panel::Tasks))),
    action(Menu::Panels, "Review", Some((PLAIN, Key::Num4)), |_| Some(Effect::Toggle(Panel::Review(None)))),
    action(Menu::Panels, "Approvals", Some((PLAIN, Key::Num5)), |_| Some(Effect::Toggle(Panel::Approvals))),
    action(Menu::Panels, "Board", Some((PLAIN, Key::Num6)), |_| Some(Effect::Toggle(Panel::Board))),
    action(Menu::Panels, "Spend", Some((PLAIN, Key::Num7)), |_| Some(Effect::Toggle(Panel::Spend))),
    action(Menu::Panels, "Activity", Some((PLAIN, Key::Num8)), |_| Some(Effect::Toggle(Panel::Activity))),
    action(Menu::Panels, "Library", Some((PLAIN, Key::Slash)), |_| Some(Effect::Toggle(Panel::Library))),
    action(Menu::Panels, "Settings", Some((PLAIN, Key::Comma)), |_| Some(Effect::Toggle(Panel::Settings))),
    action(Menu::Panels, "Grid of terminals", Some((ANYWHERE, Key::G)), |_| Some(Effect::Toggle(Panel::Terminals))),
    action(Menu::Panels, "Fill the window with the panel", Some((ANYWHERE, Key::F)), |it| other(|it| it.focus.is_full ^= true).filter(|_| it.focus.panel.as_ref().is_some_and(Panel::is_wide))),
    action(Menu::Panels, "Back to the floor", Some((ANYWHERE, Key::W)), |_| other(|it| it.focus.go_back())),

    action(Menu::View, "Build", Some((PLAIN, Key::B)), |_| Some(Effect::Toggle(Panel::Build))),
    action(Menu::View, "Next lens", Some((PLAIN, Key::L)), |_| other(|it| it.focus.lens = Lens::after(it.focus.lens))),
    action(Menu::View, "Select the next agent", Some((PLAIN, Key::Period)), next_agent),
    action(Menu::View, "Select everyone", Some((CTRL, Key::A)), |_| other(|it| it.focus.selected = it.office.members.iter().map(|it| it.agent.id.clone()).collect())),
    action(Menu::View, "Follow the selected agent", Some((PLAIN, Key::F)), |it| other(|it| it.view.follow()).filter(|_| !it.focus.selected.is_empty())),
    action(Menu::View, "Fit the floor", Some((PLAIN, Key::Home)), |_| other(|it| it.view.framing = Framing::Fit)),
    action(Menu::View, "Zoom in", Some((PLAIN, Key::Equals)), |_| other(|it| it.view.zoom_by(1, it.view.area.center()))),
    action(Menu::View, "Zoom out", Some((PLAIN, Key::Minus)), |_| other(|it| it.view.zoom_by(-1, it.view.area.center()))),

    action(Menu::Rewind, "Previous event", Some((PLAIN, Key::OpenBracket)), |_| other(|it| it.session.rewind(it.office, Cue::Before(it.session.now())))),
    action(Menu::Rewind, "Next event", Some((PLAIN, Key::CloseBracket)), |it| timeline::in_past(it, |it| it.transport(Transport::Stepping(None)))),
    action(Menu::Rewind, "Play or pause the past", Some((PLAIN, Key::K)), |it| timeline::in_past(it, Session::play_or_pause)),
    action(Menu::Rewind, "Back to live", Some((PLAIN, Key::End)), |it| timeline::in_past(it, |it| it.transport(Transport::Leaving)).filter(|_| !it.session.is_recording())),
    action(Menu::Rewind, "Start or stop recording", Some((ANYWHERE, Key::R)), |_| other(timeline::record)),
    action(Menu::Rewind, "Make a timelapse", Some((PLAIN, Key::T)), |it| Some(Effect::Dialog(Dialog::timelapse(it, it.session.span().0, it.session.span().1)))),
];

fn other(run: impl FnOnce(&mut Shared) + 'static) -> Option<Effect> {
    Some(Effect::Other(Box::new(run)))
}

fn on_selected(shared: &Shared, meaning: impl FnOnce(&[&Member]) -> Meaning) -> Option<Effect> {
    Some(shared.selected())
        .filter(|members| !members.is_empty())
        .and_then(|members| meaning(&members).ok())
        .map(Effect::Deed)
}

/// A decision first, then a dialog in a terminal, then finished work, then mail.
pub fn longest_waiting(shared: &Shared) -> Option<Effect> {
    let office = shared.office;
    let in_terminal = office.members.iter().filter(|it| it.status == Status::NeedsYou);
    let in_terminal =
        in_terminal.filter(|it| office.approvals.iter().all(|approval| approval.agent.as_ref() != Some(&it.agent.id)));
    let panel = match (in_terminal.min_by_key(|it| it.since), office.approvals.first()) {
        (Some(member), first) if first.is_none_or(|first| member.since < first.asked_at) => {
            let id = member.agent.id.clone();
            return other(move |it| it.focus.talk_to(&id));
        }
        (_, Some(_)) => Panel::Approvals,
        _ if let Some((card, _)) = office.reviews().find(|(_, work)| work.stage.needs_human()) => {
            Panel::Review(Some(card.id))
        }
        _ => (office.human_unread > 0).then_some(Panel::Mail(Mailbox::Yours))?,
    };
    other(|it| it.focus.open(panel))
}

pub fn land_all(shared: &Shared) -> Option<Effect> {
    let tasks: Vec<_> = shared.office.landable().into_iter().map(|id| (id, None)).collect();
    (!tasks.is_empty()).then_some(Effect::Tell(Command::Land(tasks)))
}

fn next_agent(shared: &Shared) -> Option<Effect> {
    let members = &shared.office.members;
    let next =
        members.iter().position(|it| Some(&it.agent.id) == shared.focus.selected.last()).map_or(0, |index| index + 1);
    let id = members.get(next).or(members.first())?.agent.id.clone();
    other(|it| it.focus.selected = vec![id])
}

impl Effect {
    pub fn apply(self, shared: &mut Shared) {
        match self {
            Self::Deed(deed) => shared.session.perform(deed),
            Self::Tell(command) => shared.session.tell(command),
            Self::Toggle(panel) if shared.focus.panel.as_ref().is_some_and(|open| open.is_like(&panel)) => {
                shared.focus.go_back();
                shared.focus.has_chosen_panel = panel == Panel::Team;
            }
            Self::Toggle(panel) => shared.focus.open(panel),
            Self::Dialog(dialog) => shared.focus.dialog = Some(dialog),
            Self::Other(run) => run(shared),
        }
    }
}

/// Whether keys are meant for a terminal, a text box or a dialog.
pub fn is_typing(ui: &Ui, shared: &Shared) -> bool {
    shared.focus.dialog.is_some() || ui.memory(|memory| memory.focused().is_some())
}

pub fn obey_keys(ui: &Ui, shared: &mut Shared) {
    let (is_typing, pressed) = (is_typing(ui, shared), ui.input(|input| input.events.clone()));
    for event in pressed {
        let Event::Key { key, modifiers, pressed: true, .. } = event else { continue };
        // A plus sign is a shifted equals sign on many keyboards.
        let (key, modifiers) = if key == Key::Plus { (Key::Equals, PLAIN) } else { (key, modifiers) };
        let is_meant = |it: &KeyboardShortcut| {
            it.logical_key == key && modifiers.matches_exact(it.modifiers) && (!is_typing || it.modifiers == ANYWHERE)
        };
        let mut meant = ACTIONS.iter().filter(|action| action.shortcut.as_ref().is_some_and(is_meant));
        if let Some(effect) = meant.find_map(|action| action.effect(shared)) {
            effect.apply(shared);
            // Or the key would also be typed into what it has just opened.
            ui.input_mut(|input| input.events.retain(|it| *it != event && !matches!(it, Event::Text(_))));
        }
    }
}
