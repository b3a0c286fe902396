//! Characters that are drawn and not typeset: lines and blocks, which must meet their neighbours, and the symbols of
//! Claude Code's that the built-in fonts lack.

use bevy_egui::egui::{Color32, Painter, Rect, Shape, Stroke, Vec2, emath::GuiRounding, vec2};

/// Each arm of a line character, by the characters that have it.
const ARMS: [(&str, Vec2); 4] = [
    ("─━┐┘┤┬┴┼╮╯╴", Vec2::LEFT),
    ("─━┌└├┬┴┼╭╰╶⎿", Vec2::RIGHT),
    ("│┃└┘├┤┴┼╯╰╵⎿", Vec2::UP),
    ("│┃┌┐├┤┬┼╭╮╷", Vec2::DOWN),
];
/// Each quarter of a cell, in reading order, by the characters that fill it.
const QUARTERS: [&str; 4] = ["▘▙▚▛▜", "▝▛▜▞▟", "▖▙▛▞▟", "▗▙▚▜▟"];

/// Tells whether `c` is one of these.
pub fn draw(painter: &Painter, c: char, cell: Rect, ink: Color32) -> bool {
    let snap = |rect: Rect| rect.round_to_pixels(painter.pixels_per_point());
    let part = |from: Vec2, to: Vec2, ink| {
        painter.rect_filled(
            snap(Rect::from_min_max(cell.min + from * cell.size(), cell.min + to * cell.size())),
            0.0,
            ink,
        );
    };
    let eighths = |first: char| (c as u32 - first as u32) as f32 / 8.0;
    match c {
        '▀' => part(Vec2::ZERO, vec2(1.0, 0.5), ink),
        '▁'..='█' => part(vec2(0.0, 1.0 - eighths('▀')), Vec2::ONE, ink),
        '▉'..='▏' => part(Vec2::ZERO, vec2(1.0 - eighths('█'), 1.0), ink),
        '▐' => part(vec2(0.5, 0.0), Vec2::ONE, ink),
        '░'..='▓' => part(Vec2::ZERO, Vec2::ONE, ink.gamma_multiply(2.0 * eighths('▐'))),
        '▖'..='▟' => {
            for (index, _) in QUARTERS.iter().enumerate().filter(|(_, filled_by)| filled_by.contains(c)) {
                let corner = vec2((index % 2) as f32, (index / 2) as f32) / 2.0;
                part(corner, corner + Vec2::splat(0.5), ink);
            }
        }
        '⏺' => drop(painter.circle_filled(cell.center(), cell.width() * 0.45, ink)),
        '⏸' => [0.15, 0.6].into_iter().for_each(|left| part(vec2(left, 0.28), vec2(left + 0.27, 0.75), ink)),
        '⏵' => {
            let corners = [vec2(0.15, 0.28), vec2(0.95, 0.52), vec2(0.15, 0.76)].map(|it| cell.min + it * cell.size());
            painter.add(Shape::convex_polygon(corners.into(), ink, Stroke::NONE));
        }
        _ if ARMS.iter().any(|(has_arm, _)| has_arm.contains(c)) => {
            let thickness = if "━┃".contains(c) { 2.0 } else { 1.0 };
            let middle =
                snap(Rect::from_min_size(cell.center() - Vec2::splat(thickness / 2.0), Vec2::splat(thickness)));
            for (_, direction) in ARMS.iter().filter(|(has_arm, _)| has_arm.contains(c)) {
                painter.rect_filled(middle.union(middle.translate(*direction * cell.size())).intersect(cell), 0.0, ink);
            }
        }
        _ => return false,
    }
    true
}
