//! What the last 24 hours cost, against the ceiling.

use bevy_egui::egui::Ui;
use egui_plot::{HLine, Line, LineStyle, Plot};

use crate::{
    model::{Member, WINDOW},
    ui::{
        dialogs::Dialog,
        shell::Shared,
        theme,
        widgets::{self, faint, one_line, strong},
    },
};

/// Of the office, or of one agent.
pub fn show(ui: &mut Ui, shared: &mut Shared, member: Option<&Member>) {
    let (office, now, whose) = (shared.office, shared.session.now(), member.map(|member| &member.agent.id));
    if member.is_some_and(|it| office.blind_spot(&it.agent).is_some() && !office.spend.contains_key(&it.agent.id)) {
        return widgets::empty(ui, "Its cost is unknown: its program reports none.");
    }
    let ceiling = whose.map_or(Some(&office.limits.office), |id| office.limits.agents.get(id)).and_then(|it| it.usd);
    let total = office.spent(whose, now);
    let of = ceiling.map(|usd| format!(" of ${usd:.2}")).unwrap_or_default();
    widgets::ends(
        ui,
        |ui| drop(ui.heading(format!("{total}{of} in 24 hours"))),
        |ui| {
            if ui.button("Limits…").clicked() {
                shared.focus.dialog = Some(Dialog::limits(office));
            }
        },
    );

    let spends = office.spend.iter().filter(|(id, _)| whose.is_none_or(|whose| whose == *id));
    let mut steps = std::collections::BTreeMap::<_, f64>::new();
    for (end, amount) in spends.flat_map(|(_, it)| it.steps()).filter(|(end, _)| now.duration_since(*end) < WINDOW) {
        *steps.entry(*end).or_default() += amount.usd;
    }
    let mut points = vec![[-24.0, 0.0]];
    for (end, usd) in steps {
        let (hours, before) = (end.duration_since(now).as_secs_f64().min(0.0) / 3600.0, points[points.len() - 1][1]);
        points.extend([[hours, before], [hours, before + usd]]);
    }
    points.push([0.0, total.usd]);
    let plot = Plot::new("spend")
        .height((ui.available_height() * 0.5).max(120.0))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false);
    plot.include_y(0.0)
        .include_y(ceiling.unwrap_or(1.0))
        .x_axis_formatter(|mark, _| if mark.value == 0.0 { "now".to_owned() } else { format!("{} h", mark.value) })
        .y_axis_formatter(|mark, _| format!("${}", (mark.value * 100.0).round() / 100.0))
        .y_axis_min_width(36.0)
        .show(ui, |plot| {
            plot.line(Line::new("spent", points).color(theme::HONEY).width(2.0).fill(0.0));
            ceiling.into_iter().for_each(|usd| {
                plot.hline(HLine::new("ceiling", usd).color(theme::BAD).style(LineStyle::dashed_loose()))
            });
        });

    let mut rows: Vec<_> = match whose {
        None => office
            .spend
            .iter()
            .map(|(id, it)| (office.agent_name(id).to_owned(), it.in_window(now), format!("{} in all", it.lifetime)))
            .collect(),
        Some(id) => {
            let tasks = office.tasks.iter().filter(|card| card.assignee.as_ref() == Some(id));
            tasks
                .filter_map(|card| {
                    Some((format!("{} {}", card.id, card.title), *office.task_spend.get(&card.id)?, card.state()))
                })
                .collect()
        }
    };
    rows.sort_by(|one, other| other.1.usd.total_cmp(&one.1.usd));
    widgets::rows(ui, "spenders", rows.len(), "Nothing has been spent.", |ui, index| {
        let (name, amount, note) = &rows[index];
        widgets::card(ui, theme::CARD, |ui| {
            widgets::ends(ui, |ui| one_line(ui, strong(name)), |ui| drop(ui.label(amount.to_string())));
            widgets::ends(
                ui,
                |ui| one_line(ui, faint(format!("{} tokens", amount.tokens))),
                |ui| drop(ui.label(faint(note))),
            );
        });
    });
}
