//! Keyboard and mouse input.

use std::collections::HashSet;

use specula::prelude::*;
use winit::{
    event::{KeyEvent, WindowEvent},
    keyboard::{KeyCode, PhysicalKey},
    window::{CursorGrabMode, Window},
};

use crate::game::Controls;

const RADIANS_PER_COUNT: f32 = 0.002;
const RADIANS_PER_SECOND: f32 = 1.5;

#[derive(Default)]
pub struct Input {
    pub quit: bool,
    held: HashSet<KeyCode>,
    button: bool,
    /// Mouse look starts once the window has been clicked.
    grabbed: bool,
    motion: Vec2,
}

impl Input {
    pub fn handle_event(&mut self, window: &Window, event: &WindowEvent) {
        match *event {
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => {
                let _ = if state.is_pressed() { self.held.insert(key) } else { self.held.remove(&key) };
                self.quit |= key == KeyCode::Escape;
            }
            WindowEvent::MouseInput { state, .. } => {
                self.button = state.is_pressed();
                // Each platform supports one of the two grab modes.
                let modes = [CursorGrabMode::Locked, CursorGrabMode::Confined];
                self.grabbed = modes.into_iter().any(|mode| window.set_cursor_grab(mode).is_ok());
                window.set_cursor_visible(!self.grabbed);
            }
            WindowEvent::Focused(false) => {
                *self = Self::default();
                let _ = window.set_cursor_grab(CursorGrabMode::None);
                window.set_cursor_visible(true);
            }
            WindowEvent::CloseRequested => self.quit = true,
            _ => {}
        }
    }

    pub fn move_mouse(&mut self, counts: Vec2) {
        if self.grabbed {
            self.motion += counts;
        }
    }

    /// Takes the mouse's motion since the last call.
    pub fn controls(&mut self, dt: f32) -> Controls {
        let arrows =
            self.axes([KeyCode::ArrowLeft, KeyCode::ArrowRight, KeyCode::ArrowUp, KeyCode::ArrowDown]);
        Controls {
            heading: self
                .axes([KeyCode::KeyA, KeyCode::KeyD, KeyCode::KeyW, KeyCode::KeyS])
                .normalize_or_zero(),
            turn: std::mem::take(&mut self.motion) * RADIANS_PER_COUNT + arrows * RADIANS_PER_SECOND * dt,
            run: self.held.contains(&KeyCode::ShiftLeft),
            throw: self.button || self.held.contains(&KeyCode::Space),
            debug: self.held.contains(&KeyCode::Tab),
        }
    }

    fn axes(&self, keys: [KeyCode; 4]) -> Vec2 {
        let [left, right, up, down] = keys.map(|key| f32::from(self.held.contains(&key)));
        Vec2::new(right - left, down - up)
    }
}
