//! The viewer's window and its frame: lays out the UI, draws the scene, then draws the UI over it.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use specula::{Onscreen, prelude::*};
use winit::{event::WindowEvent, window::Window};

use super::{gui::Gui, panels::Panels, reload::Reload};
use crate::{animated::AnimatedScene, headless};

/// The delay before another try, when the swapchain gave no frame.
const RETRY: Duration = Duration::from_millis(50);

pub struct Viewer {
    window: Arc<Window>,
    screen: Onscreen,
    gui: Gui,
    panels: Panels,
}

impl Viewer {
    pub fn new(window: Arc<Window>, animated: AnimatedScene) -> Result<Self> {
        let screen = Onscreen::open(window.clone())?;
        headless::exit_on_failure(&screen.device);
        let renderer = Renderer::new(&screen.device, &screen.queue, animated.scene.settings)?;
        let panels = Panels::new(renderer, animated)?;
        window.request_redraw();
        Ok(Self { gui: Gui::new(window.clone(), &screen), window, screen, panels })
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn take_input(&mut self, event: &WindowEvent) {
        self.gui.take_input(event);
    }

    pub fn reload(&mut self, reload: Reload) {
        self.panels.reload(reload);
        self.request_redraw();
    }

    /// Draws a frame. Returns the time until the next, if no event comes.
    pub fn redraw(&mut self) -> Result<Duration> {
        let Some(frame) = self.screen.next_frame(self.window.inner_size())? else { return Ok(RETRY) };
        let output = self.gui.lay_out(|ui| self.panels.lay_out(ui));
        let needs_redraw = self.panels.draw(&self.screen, &frame.texture);
        let delay = self.gui.paint(output, &self.screen, &frame.texture);
        self.window.pre_present_notify();
        self.screen.queue.present(frame);
        Ok(if needs_redraw { Duration::ZERO } else { delay })
    }
}
