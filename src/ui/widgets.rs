//! Small pieces that several panels use.

use std::{fmt::Debug, hash::Hash};

use bevy_egui::egui::{
    self, Button, Color32, ColorImage, Image, Label, Rect, Response, RichText, Sense, TextureId, Ui, UiBuilder, pos2,
    vec2,
};
use jiff::tz::TimeZone;

use super::theme;
use crate::{
    model::{Agent, Timestamp, text},
    sim::art::{Art, Icon},
};

/// Whoever paints egui's shapes has [`atlas`] under this id.
pub const ATLAS: TextureId = TextureId::User(0);

pub fn atlas(Art { atlas, .. }: &Art) -> ColorImage {
    ColorImage::from_rgba_unmultiplied(
        atlas.size().to_array().map(|it| it as usize),
        atlas.data.as_deref().unwrap_or_default(),
    )
}

#[derive(Clone, Copy)]
pub struct Pictures<'a> {
    pub art: &'a Art,
}

impl Pictures<'_> {
    pub fn icon(self, icon: Icon, size: f32) -> Image<'static> {
        self.part(self.art.icon(icon), size / 16.0)
    }

    pub fn portrait(self, agent: &Agent) -> Image<'static> {
        self.part(self.art.portrait(agent.look), 2.0)
    }

    /// `zoom` is in points to an art pixel.
    pub fn part(self, rect: bevy::math::Rect, zoom: f32) -> Image<'static> {
        Image::new((ATLAS, vec2(rect.width(), rect.height()) * zoom)).uv(self.uv(rect))
    }

    pub fn uv(self, rect: bevy::math::Rect) -> Rect {
        let [min, max] =
            [rect.min, rect.max].map(|corner| corner / self.art.atlas.size_f32()).map(|it| pos2(it.x, it.y));
        Rect::from_min_max(min, max)
    }
}

/// Of the cards in long lists, of which only those in view are laid out.
const ROW_HEIGHT: f32 = 50.0;

pub fn rows(ui: &mut Ui, name: &str, count: usize, when_empty: &str, mut row: impl FnMut(&mut Ui, usize)) {
    if count == 0 {
        return empty(ui, when_empty);
    }
    let scroll = egui::ScrollArea::vertical().id_salt(name).auto_shrink(false);
    scroll.show_rows(ui, ROW_HEIGHT, count, |ui, range| range.for_each(|index| row(ui, index)));
}

/// At the bottom of a panel. What is added afterwards gets the rest.
pub fn foot(ui: &mut Ui, name: &'static str, content: impl FnOnce(&mut Ui)) {
    egui::Panel::bottom(name).frame(egui::Frame::NONE).resizable(false).show_separator_line(false).show(ui, |ui| {
        ui.add_space(6.0);
        content(ui);
    });
}

pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::bold(13.0))
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(theme::FAINT)
}

/// The button that a form is there for.
pub fn primary(text: &str) -> Button<'static> {
    Button::new(strong(text).color(theme::WELL)).fill(theme::HONEY)
}

pub fn one_line(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text).truncate());
}

/// Text of a user's or an agent's, which can be selected and copied.
pub fn prose(ui: &mut Ui, text: &str) {
    ui.add(Label::new(text::block(text)).wrap().selectable(true));
}

pub fn problem(ui: &mut Ui, text: &str) {
    card(ui, theme::ALARM, |ui| prose(ui, text));
}

pub fn card(ui: &mut Ui, fill: Color32, content: impl FnOnce(&mut Ui)) {
    theme::card(fill).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        content(ui);
    });
}

/// A card that can be clicked anywhere.
pub fn card_button(ui: &mut Ui, id: impl Hash + Debug, is_marked: bool, content: impl FnOnce(&mut Ui)) -> Response {
    sensing_card(ui, id, is_marked, Sense::CLICK, content)
}

pub fn sensing_card(
    ui: &mut Ui,
    id: impl Hash + Debug,
    is_marked: bool,
    sense: Sense,
    content: impl FnOnce(&mut Ui),
) -> Response {
    let scope = ui.scope_builder(UiBuilder::new().id_salt(id).sense(sense), |ui| {
        let usual = if is_marked { theme::SELECTED } else { theme::CARD };
        card(ui, if ui.response().hovered() { theme::RAISED } else { usual }, content);
    });
    scope.response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// A line with something at each end. The left gives way.
pub fn ends(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui)) {
    egui::Sides::new().shrink_left().truncate().show(ui, left, right);
}

pub fn empty(ui: &mut Ui, text: &str) {
    ui.add_space(24.0);
    ui.vertical_centered(|ui| ui.label(faint(text)));
}

pub fn clock(time: Timestamp) -> RichText {
    faint(text::clock(time, Timestamp::now(), &TimeZone::system())).small()
}
