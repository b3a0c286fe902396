//! Frames the floor in the part of the window that the panels leave, always at a whole number of pixels to a pixel.

use bevy::{prelude::*, window::PrimaryWindow};

use super::{Fold, Selection, Spot, Step, art::BACKDROP, avatars::Avatar};
use crate::model::TILE;

const MAX_ZOOM: u32 = 12;

pub fn plugin(app: &mut App) {
    app.init_resource::<View>().insert_resource(ClearColor(BACKDROP));
    app.add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)));
    app.add_systems(Update, frame.in_set(Step::Draw));
}

/// All lengths on the screen are in physical pixels.
#[derive(Resource)]
pub struct View {
    /// The part of the window that shows the floor.
    pub area: Rect,
    /// The size that it has when no terminal is open. The zoom fits this, so selecting an agent does not change it.
    pub usual_size: Vec2,
    zoom: u32,
    /// The point of the floor that is in the middle of `area`.
    centre: Vec2,
    /// The user has panned or zoomed, and the view stays as they left it.
    pub is_steered: bool,
    /// The screen position of the floor's top left corner, in the frame being drawn.
    origin: Vec2,
}

impl Default for View {
    fn default() -> Self {
        Self {
            area: Rect::default(),
            usual_size: Vec2::ZERO,
            zoom: 1,
            centre: Vec2::NAN,
            is_steered: false,
            origin: Vec2::ZERO,
        }
    }
}

impl View {
    pub fn zoom(&self) -> f32 {
        self.zoom as f32
    }

    pub fn to_screen(&self, spot: Vec2) -> Vec2 {
        self.origin + spot.round() * self.zoom()
    }

    pub fn pan(&mut self, pixels: Vec2) {
        self.centre -= pixels / self.zoom();
        self.is_steered = true;
    }

    /// Keeps what is under `cursor` there.
    pub fn zoom_by(&mut self, steps: i32, cursor: Vec2) {
        let offset = cursor - self.area.center();
        let under_cursor = self.centre + offset / self.zoom();
        self.zoom = self.zoom.saturating_add_signed(steps).clamp(1, MAX_ZOOM);
        (self.centre, self.is_steered) = (under_cursor - offset / self.zoom(), true);
    }
}

fn frame(
    mut view: ResMut<View>,
    (fold, selection, time): (Res<Fold>, Res<Selection>, Res<Time>),
    avatars: Query<(&Avatar, &Spot)>,
    window: Single<&Window, With<PrimaryWindow>>,
    camera: Single<(&mut Transform, &mut Projection), With<Camera2d>>,
) {
    let floor = IVec2::new(fold.plan.width(), fold.plan.height()).as_vec2() * TILE as f32;
    if view.area.is_empty() || floor == Vec2::ZERO {
        return;
    }
    if view.is_steered {
        view.centre = view.centre.clamp(Vec2::ZERO, floor);
    } else {
        view.zoom = ((view.usual_size / floor).min_element() as u32).clamp(1, MAX_ZOOM);
        let selected = avatars.iter().find(|(avatar, _)| Some(&avatar.id) == selection.0.as_ref());
        let interest = selected.map_or(Vec2::ZERO, |(_, spot)| **spot);
        let half = (view.area.half_size() / view.zoom()).min(floor / 2.0);
        let target = interest.clamp(half, floor - half);
        let is_near = view.centre.is_nan() || view.centre.distance(target) < 0.5;
        view.centre = if is_near { target } else { view.centre.lerp(target, (time.delta_secs() * 10.0).min(1.0)) };
    }
    view.origin = (view.area.center() - view.centre * view.zoom()).round();

    let (mut transform, mut projection) = camera.into_inner();
    let middle = (window.physical_size().as_vec2() / 2.0 - view.origin) / view.zoom();
    transform.translation = Vec3::new(middle.x, -middle.y, 0.0);
    if let Projection::Orthographic(projection) = &mut *projection {
        projection.scale = window.scale_factor() / view.zoom();
    }
}
