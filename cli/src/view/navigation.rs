//! Moves the camera: around what it looks at, or freely.

use egui::{Key, PointerButton, Response, Ui};
use specula::prelude::*;

const RADIANS_A_POINT: f32 = 0.005;
/// The wheel's travel, in points, that doubles a distance or a speed.
const DOUBLING: f32 = 300.0;
/// Keeps an upright camera from tipping over.
const STEEPEST: f32 = 89f32.to_radians();
/// No step is longer than this many seconds' worth, however slow the frame.
const LONGEST_STEP: f32 = 0.25;

const MOVES: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

#[derive(Default)]
pub struct Navigation {
    pub flying: bool,
    /// Until the user moves, the scene's own camera is in charge.
    own: Option<Camera>,
    /// Doublings of the speed, which starts at half the distance of the focus a second.
    gear: f32,
    /// Where a drag has been followed to.
    grip: Option<egui::Pos2>,
}

impl Navigation {
    pub fn camera(&self, home: &Camera) -> Camera {
        self.own.unwrap_or(*home)
    }

    pub fn go_home(&mut self) {
        (self.own, self.gear) = (None, 0.0);
    }

    /// Turns to a point, which it then orbits.
    pub fn look_at(&mut self, point: Vec3, home: &Camera) {
        let camera = self.camera(home);
        if let Ok(Camera { transform, focus, .. }) = Camera::looking_at(camera.transform.position, point) {
            self.own = Some(Camera { transform, focus, ..camera });
        }
    }

    pub fn controls(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.flying, false, "Orbit");
            ui.selectable_value(&mut self.flying, true, "Fly (F)");
            if ui.add_enabled(self.own.is_some(), egui::Button::new("Reset (Home)")).clicked() {
                self.go_home();
            }
        });
        ui.weak(match self.flying {
            true => "Drag to look, W A S D Q E to move. The wheel sets the speed.",
            false => "Drag to turn, right-drag to pan. The wheel zooms. Click a thing for its name, or twice to orbit it.",
        });
    }

    /// Follows what the user does in the picture.
    pub fn steer(&mut self, ui: &Ui, picture: &Response, home: &Camera) {
        let mut camera = self.camera(home);
        let drag = self.drag(ui, picture);
        let wheel =
            if picture.hovered() { ui.input(|input| input.smooth_scroll_delta().y) / DOUBLING } else { 0.0 };
        let typing = ui.ctx().egui_wants_keyboard_input();
        let held = MOVES.iter().filter(|(key, _)| !typing && ui.input(|input| input.key_down(*key)));
        let heading: Vec3 = held.map(|&(_, direction)| direction).sum();
        if (drag, wheel, heading) == (Vec2::ZERO, 0.0, Vec3::ZERO) {
            return;
        }

        camera.focus = if camera.focus > 0.0 { camera.focus } else { 1.0 };
        match (picture.dragged_by(PointerButton::Primary), self.flying) {
            (true, true) => turn(&mut camera, drag * RADIANS_A_POINT),
            (true, false) => orbit(&mut camera, drag * RADIANS_A_POINT),
            (false, _) => pan(&mut camera, drag / picture.rect.height()),
        }
        match self.flying {
            true => self.gear = (self.gear + wheel).clamp(-10.0, 10.0),
            false => zoom(&mut camera, (-wheel).exp2()),
        }
        let step =
            self.gear.exp2() * camera.focus / 2.0 * ui.input(|input| input.stable_dt.min(LONGEST_STEP));
        camera.transform.position += camera.transform.rotation * heading.normalize_or_zero() * step;
        if camera.validate().is_ok() {
            self.own = Some(camera);
        }
        ui.ctx().request_repaint();
    }

    /// egui's own delta leaves out all that comes before it knows a drag from a click, which in slow frames is much.
    fn drag(&mut self, ui: &Ui, picture: &Response) -> Vec2 {
        let from = self.grip.or(ui.input(|input| input.pointer.press_origin()));
        self.grip = picture.interact_pointer_pos().filter(|_| picture.dragged());
        from.zip(self.grip).map_or(Vec2::ZERO, |(from, to)| Vec2::new(to.x - from.x, to.y - from.y))
    }
}

/// From the eye to what it looks at.
fn gaze(camera: &Camera) -> Vec3 {
    camera.transform.rotation * Vec3::NEG_Z * camera.focus
}

/// To the right and down, by these angles.
fn turn(camera: &mut Camera, by: Vec2) {
    let (yaw, pitch, _) = camera.transform.rotation.to_euler(specula::glam::EulerRot::YXZ);
    let pitch = (pitch - by.y).clamp(-STEEPEST, STEEPEST);
    camera.transform.rotation = Quat::from_rotation_y(yaw - by.x) * Quat::from_rotation_x(pitch);
}

fn orbit(camera: &mut Camera, by: Vec2) {
    let pivot = camera.transform.position + gaze(camera);
    turn(camera, by);
    camera.transform.position = pivot - gaze(camera);
}

/// Drags what is in focus by these shares of the picture's height.
fn pan(camera: &mut Camera, by: Vec2) {
    let height = match camera.projection {
        Projection::Perspective { fov } => 2.0 * camera.focus * (fov / 2.0).tan(),
        Projection::Orthographic { height } => height,
    };
    camera.transform.position += camera.transform.rotation * Vec3::new(-by.x, by.y, 0.0) * height;
}

/// Shows this many times as much.
fn zoom(camera: &mut Camera, factor: f32) {
    if let Projection::Orthographic { height } = &mut camera.projection {
        *height *= factor;
    } else {
        let pivot = camera.transform.position + gaze(camera);
        camera.focus = (camera.focus * factor).max(camera.near);
        camera.transform.position = pivot - gaze(camera);
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    fn moved(by: impl FnOnce(&mut Camera)) -> Camera {
        let mut camera = Camera::looking_at([1.0, 0.0, 4.0], [1.0, 0.0, 0.0]).unwrap();
        camera.projection = Projection::Perspective { fov: FRAC_PI_2 };
        by(&mut camera);
        camera
    }

    #[test]
    fn each_gesture_leaves_the_eye_and_its_target_where_they_should_be() {
        let (sine, cosine) = STEEPEST.sin_cos();
        for (camera, eye, target) in [
            (moved(|camera| orbit(camera, Vec2::new(FRAC_PI_2, 0.0))), [-3.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
            (
                moved(|camera| orbit(camera, Vec2::new(0.0, 3.0))),
                [1.0, 4.0 * sine, 4.0 * cosine],
                [1.0, 0.0, 0.0],
            ),
            (moved(|camera| turn(camera, Vec2::new(FRAC_PI_2, 0.0))), [1.0, 0.0, 4.0], [5.0, 0.0, 4.0]),
            (moved(|camera| pan(camera, Vec2::new(0.5, 0.25))), [-3.0, 2.0, 4.0], [-3.0, 2.0, 0.0]),
            (moved(|camera| zoom(camera, 0.25)), [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]),
        ] {
            let position = camera.transform.position;
            assert!(position.abs_diff_eq(eye.into(), 1e-4), "{position}");
            assert!((position + gaze(&camera)).abs_diff_eq(target.into(), 1e-4), "{camera:?}");
        }
    }
}
