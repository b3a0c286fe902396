//! Words over the floor: captions, faults, the last thing done, and the strip of tools.

use std::time::Duration;

use bevy_egui::egui::{
    self, Align, Align2, Area, Color32, FontId, Frame, Id, LayerId, Layout, Order, Painter, Pos2, Rect, StrokeKind, Ui,
    UiBuilder, vec2,
};

use super::{Canvas, lenses::Lens};
use crate::{
    model::{Command, Member, Status, text},
    sim::camera::Framing,
    ui::{
        actions::Effect,
        dialogs::Dialog,
        panels::{Mailbox, Panel},
        past::Transport,
        shell::Shared,
        theme, timeline, widgets,
    },
};

const TOAST: Duration = Duration::from_secs(6);

pub fn outline(canvas: &Canvas, rect: Rect, colour: Color32) {
    canvas.painter.rect_stroke(rect, 2.0, (2.0, colour), StrokeKind::Inside);
}

/// A few words on a dark ground, kept inside what the painter may paint.
pub fn chip(painter: &Painter, at: Pos2, anchor: Align2, words: &str, font: FontId, ink: Color32) {
    let galley = painter.layout(words.to_owned(), font, ink, 420.0);
    let (rect, area) = (anchor.anchor_size(at, galley.size() + vec2(12.0, 6.0)), painter.clip_rect());
    let rect =
        rect.translate((area.min - rect.min).max(egui::Vec2::ZERO) + (area.max - rect.max).min(egui::Vec2::ZERO));
    painter.rect(rect, 2.0, theme::BAR, (1.0, ink.gamma_multiply(0.6)), StrokeKind::Inside);
    painter.galley(rect.min + vec2(6.0, 3.0), galley, ink);
}

/// Above the pointer, clear of whoever dangles from it.
pub fn caption(canvas: &Canvas, pointer: Pos2, words: &str, is_possible: bool) {
    let painter = canvas
        .ui
        .ctx()
        .layer_painter(LayerId::new(Order::Tooltip, Id::new("caption")))
        .with_clip_rect(canvas.response.rect);
    let (at, ink) = (
        pointer - vec2(0.0, 14.0 * canvas.projection.unit() + 6.0),
        if is_possible { theme::HONEY } else { theme::FAINT },
    );
    chip(&painter, at, Align2::CENTER_BOTTOM, &text::line(words, 200), theme::bold(13.0), ink);
}

pub fn show(ui: &mut Ui, shared: &mut Shared, area: Rect) {
    let office = shared.office;
    let top = &mut ui.new_child(UiBuilder::new().max_rect(area.shrink(12.0)));
    for (about, problem) in office.faults.iter().take(3) {
        widgets::problem(top, &format!("Fault in {about}: {}", text::line(problem, 400)));
    }
    let is_down = |it: &&Member| {
        matches!(it.status, Status::Exited | Status::Fault) && !shared.focus.selected.contains(&it.agent.id)
    };
    // Without a manager nothing happens, so that must not hide in the roster.
    if let Some(manager) = office.manager().filter(is_down) {
        widgets::problem(top, &format!("{}, the manager, is down: {}", manager.agent.name, manager.detail));
    }

    if let Some(past) = &shared.session.past {
        let painter = ui.painter_at(area);
        painter.rect_stroke(area, 0.0, (3.0, theme::CALM), StrokeKind::Inside);
        let news = past
            .player
            .news
            .as_ref()
            .filter(|_| past.motion != Transport::Playing || past.speed == 1)
            .map(|it| text::line(&it.1, 110));
        if let Some(words) = news
            .into_iter()
            .chain(past.player.skipped().complaint())
            .reduce(|news, complaint| format!("{news}\n{complaint}"))
        {
            chip(
                &painter,
                area.center_top() + vec2(0.0, 8.0),
                Align2::CENTER_TOP,
                &words,
                FontId::proportional(12.0),
                theme::TEXT,
            );
        }
    }

    let strip = Rect::from_min_max(area.left_bottom() + vec2(8.0, -27.0), area.max - vec2(8.0, 3.0));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(strip).layout(Layout::right_to_left(Align::Center)));
    (ui.spacing_mut().button_padding, ui.spacing_mut().item_spacing.x) = (vec2(8.0, 3.0), 4.0);
    if ui.button("?").on_hover_text("Help (F1)").clicked() {
        shared.focus.dialog = Some(Dialog::Help);
    }
    if !shared.session.is_past()
        && ui.button(if shared.focus.panel == Some(Panel::Build) { "Done building" } else { "Build" }).clicked()
    {
        Effect::Toggle(Panel::Build).apply(shared);
    }
    ui.menu_button(shared.focus.lens.map_or("Lens".to_owned(), |lens| format!("Lens: {lens}")), |ui| {
        ui.selectable_value(&mut shared.focus.lens, None, "None");
        Lens::ALL.iter().for_each(|lens| drop(ui.selectable_value(&mut shared.focus.lens, Some(*lens), lens.word())));
    });
    if shared.view.framing != Framing::Fit && ui.button("Fit the floor").clicked() {
        shared.view.framing = Framing::Fit;
    }
    if shared.focus.selected.len() == 1 && shared.view.framing != Framing::Follow && ui.button("Follow").clicked() {
        shared.view.follow();
    }
    if let Some(meeting) = office.meeting.as_ref().filter(|_| !shared.session.is_past()) {
        if ui.button("End the meeting").clicked() {
            shared.session.tell(Command::Adjourn);
        }
        if ui.button(format!("Meeting: {}", text::line(&meeting.topic, 24))).clicked()
            && let Ok(first) = meeting.conversation.0.parse()
        {
            shared.focus.open(Panel::Mail(Mailbox::Thread(first)));
        }
    }
    if let Some(export) = &shared.session.export {
        if ui.button("Cancel").clicked() {
            export.cancel();
        }
        let words = format!("Timelapse {:.0}%", export.progress() * 100.0);
        ui.add(
            egui::ProgressBar::new(export.progress())
                .desired_width(130.0)
                .corner_radius(2)
                .text(egui::RichText::new(words).color(theme::TEXT)),
        );
    }
    timeline::show(ui, shared);
}

/// A failure, until it is read; otherwise the last thing done, for a moment.
pub fn toasts(ui: &Ui, shared: &mut Shared) {
    let session = &mut *shared.session;
    session.history.toast.take_if(|(.., at)| at.elapsed() > TOAST);
    let (words, can_undo) = match (&session.error, &session.history.toast) {
        (Some(error), _) => (error.clone(), false),
        (_, Some((words, can_undo, _))) => (words.clone(), *can_undo),
        _ => return,
    };
    let middle = shared.view.area.center().x / ui.pixels_per_point();
    let area = Area::new("toast".into()).order(Order::Foreground).pivot(Align2::CENTER_TOP);
    area.fixed_pos(egui::pos2(middle, 54.0)).show(ui.ctx(), |ui| {
        let fill = if session.error.is_some() { theme::ALARM } else { theme::BAR };
        Frame::window(ui.style()).fill(fill).inner_margin(8).show(ui, |ui| {
            ui.set_max_width(if session.error.is_some() { 520.0 } else { 760.0 });
            if session.error.is_some() {
                widgets::prose(ui, &words.chars().take(1500).collect::<String>());
                session.error.take_if(|_| ui.button("OK").clicked());
            } else if ui
                .horizontal(|ui| {
                    (
                        ui.label(text::line(&words, if can_undo { 95 } else { 200 })),
                        can_undo && ui.button("Undo").clicked(),
                    )
                        .1
                })
                .inner
            {
                session.undo();
            }
        });
    });
}
