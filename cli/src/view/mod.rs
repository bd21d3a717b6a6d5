//! `specula view`: the window and its events.

mod frustum;
mod gui;
mod inspector;
mod models;
mod navigation;
mod panels;
mod playback;
mod reload;
mod selection;
mod settings;
mod viewer;

use std::{path::Path, sync::Arc, time::Instant};

use anyhow::{Context, Result};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use self::{reload::Reload, viewer::Viewer};
use crate::{
    animated::AnimatedScene, headless::Size, model_flags::ModelFlags, output, render, source::Source,
};

#[derive(clap::Args)]
pub struct Options {
    #[arg(help = Source::HELP)]
    scene: Source,
    /// The window's initial size
    #[arg(long, default_value_t, value_name = "WxH")]
    size: Size,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(options: &Options) -> Result<()> {
    view(
        options,
        open_display().context("there is no display to open a window on; `specula render` needs none")?,
    )
}

/// `specula` alone: the showcase in a window, or with no display in a new file.
pub fn showcase() -> Result<()> {
    let scene = Source::from(std::ffi::OsString::from("showcase"));
    if let Some(events) = open_display() {
        return view(&Options { scene, size: Size::default(), model: ModelFlags::default() }, events);
    }
    let drafts = tempfile::tempdir()?;
    let draft = drafts.path().join("showcase.png");
    render::run(&render::Options::still(scene, draft.clone()))?;
    let path = output::save_without_overwriting(Path::new("showcase.png"), &std::fs::read(draft)?)?;
    output::print(format_args!("There is no display, so the showcase is in {}", path.display()))
}

fn open_display() -> Option<EventLoop<Reload>> {
    EventLoop::with_user_event().build().ok()
}

fn view(options: &Options, events: EventLoop<Reload>) -> Result<()> {
    let animated = options.scene.load(&options.model, options.size.aspect())?;
    let proxy = events.create_proxy();
    let send = move |reload| proxy.send_event(reload).is_ok();
    if let Err(error) = reload::watch(
        options.scene.clone(),
        options.model.clone(),
        options.size.aspect(),
        &animated.scene.files,
        send,
    ) {
        output::print_error(format_args!("warning: a save will not reload the scene: {error}"));
    }
    let mut app = App { options, first_scene: Some(animated), viewer: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App<'o> {
    options: &'o Options,
    /// The scene, until winit allows a window to be opened.
    first_scene: Option<AnimatedScene>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl App<'_> {
    fn open(&self, events: &ActiveEventLoop, animated: AnimatedScene) -> Result<Viewer> {
        let Options { scene, size: Size(width, height), .. } = self.options;
        let attributes = Window::default_attributes()
            .with_title(format!("{scene} - Specula"))
            .with_inner_size(LogicalSize::new(*width, *height));
        Viewer::new(Arc::new(events.create_window(attributes)?), animated)
    }

    fn fail(&mut self, events: &ActiveEventLoop, error: anyhow::Error) {
        self.outcome = Err(error);
        events.exit();
    }
}

impl ApplicationHandler<Reload> for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.first_scene.take().map(|animated| self.open(events, animated)).transpose() {
            Ok(opened) => self.viewer = opened.or(self.viewer.take()),
            Err(error) => self.fail(events, error),
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(viewer)) = (cause, &self.viewer) {
            events.set_control_flow(ControlFlow::Wait);
            viewer.request_redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, reload: Reload) {
        if let Some(viewer) = &mut self.viewer {
            viewer.reload(reload);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => match viewer.redraw() {
                Ok(delay) => events.set_control_flow(
                    Instant::now().checked_add(delay).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
                ),
                Err(error) => self.fail(events, error),
            },
            event => viewer.take_input(&event),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must not outlive the connection to the display.
        self.viewer = None;
    }
}
