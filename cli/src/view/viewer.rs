//! One frame of the viewer: the interface, then the scene, then the interface's pixels over it.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use specula::{Onscreen, prelude::*};
use winit::{event::WindowEvent, window::Window};

use super::{gui::Gui, reload::Reload, workbench::Workbench};
use crate::{source::Show, stage};

/// How soon a window that gave no frame is asked again.
const RETRY: Duration = Duration::from_millis(50);

pub struct Viewer {
    window: Arc<Window>,
    screen: Onscreen,
    gui: Gui,
    workbench: Workbench,
}

impl Viewer {
    pub fn new(window: Arc<Window>, show: Show) -> Result<Self> {
        let screen = Onscreen::open(window.clone())?;
        stage::exit_on_failure(&screen.device);
        let renderer = Renderer::new(&screen.device, &screen.queue, show.scene.settings)?;
        let workbench = Workbench::new(renderer, show)?;
        window.request_redraw();
        Ok(Self { gui: Gui::new(window.clone(), &screen), window, screen, workbench })
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn take_input(&mut self, event: &WindowEvent) {
        self.gui.take_input(event);
    }

    pub fn reload(&mut self, reload: Reload) {
        self.workbench.reload(reload);
        self.request_redraw();
    }

    /// Returns how long it can rest, if no event comes.
    pub fn redraw(&mut self) -> Result<Duration> {
        let Some(frame) = self.screen.next_frame(self.window.inner_size())? else { return Ok(RETRY) };
        let output = self.gui.lay_out(|ui| self.workbench.lay_out(ui));
        let unsettled = self.workbench.draw(&self.screen, &frame.texture);
        let rest = self.gui.paint(output, &self.screen, &frame.texture);
        self.window.pre_present_notify();
        self.screen.queue.present(frame);
        Ok(if unsettled { Duration::ZERO } else { rest })
    }
}
