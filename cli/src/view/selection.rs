//! What was last clicked.

use std::task::Poll;

use egui::Ui;
use specula::{Hit, Pick, import::Scene, prelude::*};

use crate::warnings::name_of;

#[derive(Default)]
pub struct Selection {
    hit: Option<Hit>,
    asked: Option<Pick>,
    /// Whether the camera is to turn to the answer.
    centers: bool,
}

impl Selection {
    pub fn ask(&mut self, renderer: &mut Renderer, scene: &Scene, aim: Aim, centers: bool) {
        // What keeps a pick from being made shows as the frame's error.
        *self = Self { hit: None, asked: renderer.pick(&scene.world, &scene.assets, aim).ok(), centers };
    }

    /// Takes the answer once it is here. Returns the point that the camera is to turn to, if any.
    pub fn follow(&mut self, ui: &Ui) -> Option<Vec3> {
        let answer = self.asked.as_ref()?.poll();
        ui.ctx().request_repaint();
        let Poll::Ready(hit) = answer else { return None };
        (self.hit, self.asked) = (hit.ok().flatten(), None);
        self.hit.filter(|_| self.centers).map(|hit| hit.position)
    }

    pub fn describe(&self, ui: &mut Ui, world: &World) {
        if let Some(Hit { entity, position, normal }) = self.hit {
            ui.strong(name_of(world, entity));
            ui.label(format!("at {position:.3}\nfacing {normal:.2}"));
        }
    }
}
