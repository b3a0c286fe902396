//! Two small forms: a new task, and a meeting's topic.

use bevy_egui::egui::{ComboBox, Grid, Key, TextEdit, Ui};

use super::{Submit, field};
use crate::{
    model::{AgentId, Answer, Command, NewTask, TaskChange, text},
    ui::{
        panels::{Mailbox, Panel},
        shell::Shared,
        widgets::faint,
    },
};

#[derive(Default)]
pub struct TaskForm {
    title: String,
    description: String,
    after: String,
    assignee: Option<AgentId>,
    submit: Submit,
}

impl TaskForm {
    /// Tells whether the form is finished with.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let office = shared.office;
        ui.heading("Add a task");
        let mut is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        Grid::new("task").num_columns(2).spacing([12.0, 8.0]).show(ui, |ui| {
            self.submit.focus_first(&field(ui, "Title", &mut self.title, "one line"));
            let label = ui.label(faint("Details"));
            let details =
                TextEdit::multiline(&mut self.description).hint_text("the goal, the files, and how to check it");
            is_entered &= !ui.add(details.margin(5).desired_width(300.0)).labelled_by(label.id).has_focus();
            ui.end_row();
            field(ui, "After", &mut self.after, "optional: t1, t2");
            ui.label(faint("For"));
            ComboBox::from_id_salt("for")
                .selected_text(self.assignee.as_ref().map_or("the pool", |id| office.agent_name(id)))
                .show_ui(ui, |ui| {
                    ui.selectable_value(&mut self.assignee, None, "the pool");
                    for agent in office.members.iter().map(|member| &member.agent) {
                        ui.selectable_value(
                            &mut self.assignee,
                            Some(agent.id.clone()),
                            format!("{}, {}", agent.name, agent.role),
                        );
                    }
                });
            ui.end_row();
        });
        let command = || {
            let depends_on =
                self.after.split([',', ' ']).filter(|id| !id.is_empty()).map(str::parse).collect::<Result<_, _>>()?;
            let (title, description, assignee) =
                (self.title.clone(), self.description.clone(), self.assignee.as_ref().map(ToString::to_string));
            Ok(Command::Task(TaskChange::AddTask(NewTask { title, description, assignee, priority: None, depends_on })))
        };
        self.submit.show(ui, shared, ("Add", is_entered), command, |shared, _| shared.focus.open(Panel::Tasks))
    }
}

pub struct MeetingForm {
    pub agents: Vec<AgentId>,
    pub topic: String,
    pub submit: Submit,
}

impl MeetingForm {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        ui.heading(format!(
            "A meeting of {}",
            text::list(self.agents.iter().take(9).map(|id| shared.office.agent_name(id)))
        ));
        Grid::new("meeting")
            .show(ui, |ui| self.submit.focus_first(&field(ui, "Topic", &mut self.topic, "what they are to settle")));
        ui.label(faint("Each gives its view in one thread that all of them and you read."));
        let command = || Ok(Command::Meet { agents: self.agents.clone(), topic: self.topic.clone() });
        self.submit.show(
            ui,
            shared,
            ("Open the thread", ui.input(|input| input.key_pressed(Key::Enter))),
            command,
            |shared, answer| {
                if let Answer::Sent(mail) = answer {
                    shared.focus.open(Panel::Mail(Mailbox::Thread(mail)));
                }
            },
        )
    }
}
