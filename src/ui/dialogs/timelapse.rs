//! What a timelapse is to be like, and where it goes.

use bevy::math::{UVec2, uvec2};
use bevy_egui::egui::{Key, Slider, TextEdit, Ui};
use jiff::tz::TimeZone;

use crate::{
    model::{Timestamp, text},
    ui::{
        film::{Format, Order},
        shell::Shared,
        widgets::{faint, primary},
    },
};

const SIZES: [UVec2; 3] = [uvec2(640, 360), uvec2(1280, 720), uvec2(1920, 1080)];

pub struct Form {
    order: Order,
    format: Format,
    /// Without its extension.
    file: String,
    follows: bool,
}

impl Form {
    pub fn of(shared: &Shared, from: Timestamp, to: Timestamp) -> Self {
        let name = TimeZone::system().to_datetime(Timestamp::now()).strftime("hivefloor-%Y-%m-%d-%H%M%S").to_string();
        let seconds = (to.duration_since(from).as_secs_f64() / 2.0).clamp(5.0, 30.0).round();
        let follow = shared.selected().first().map(|member| member.agent.name.clone());
        let order = Order {
            out: Default::default(),
            replaces: false,
            from,
            to,
            seconds,
            size: SIZES[1],
            fps: 30,
            follow,
            has_details: false,
        };
        let (host, follows) = (&shared.session.host, false);
        Self {
            order,
            format: if host.has_ffmpeg { Format::Mp4 } else { Format::Gif },
            file: host.videos.join(name).display().to_string(),
            follows,
        }
    }

    /// Tells whether it is finished with.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let Self { order, format, file, follows } = self;
        let [from, to] = [order.from, order.to].map(|it| text::clock(it, Timestamp::now(), &TimeZone::system()));
        ui.heading("Make a timelapse");
        ui.label(faint(format!("From {from} to {to}. Idle stretches are squeezed.")));
        ui.horizontal(|ui| {
            for &choice in Format::ALL {
                let is_possible = choice == Format::Gif || shared.session.host.has_ffmpeg;
                ui.add_enabled_ui(is_possible, |ui| {
                    ui.selectable_value(format, choice, choice.word()).on_disabled_hover_text("It needs ffmpeg")
                });
            }
            ui.separator();
            SIZES.into_iter().for_each(|size| drop(ui.selectable_value(&mut order.size, size, format!("{}p", size.y))));
        });
        ui.add(Slider::new(&mut order.seconds, 5.0..=120.0).integer().text("seconds"));
        if let Some(name) = &order.follow {
            ui.checkbox(follows, format!("Follow {name}"));
        }
        ui.checkbox(&mut order.has_details, "Show task titles and commands in captions");
        ui.horizontal(|ui| {
            ui.add(TextEdit::singleline(file).margin(5).desired_width(350.0));
            ui.label(faint(format!(".{format}")));
        });
        let is_free = shared.session.export.is_none();
        let (exports, cancels) = ui
            .horizontal(|ui| (ui.add_enabled(is_free, primary("Export")).clicked(), ui.button("Cancel").clicked()))
            .inner;
        let exports = is_free && (exports || ui.input(|input| input.key_pressed(Key::Enter)));
        if exports {
            let (out, follow) = (format!("{}.{format}", file.trim()).into(), order.follow.clone().filter(|_| *follows));
            shared.session.export(Order { out, follow, ..order.clone() });
        }
        exports || cancels
    }
}
