//! The window and its loop.

use std::{sync::Arc, time::Instant};

use specula::{Onscreen, glam::Vec2};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

use crate::{Result, game::Game, input::Input};

/// The longest time step, so that the game does not jump after a hitch.
const MAX_TIME_STEP: f32 = 0.1;

pub fn play() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}

struct Session {
    window: Arc<Window>,
    screen: Onscreen,
    game: Game,
    input: Input,
    last_frame: Instant,
}

impl Session {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes().with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(events.create_window(attributes.with_title("The mirror in the valley"))?);
        let screen = Onscreen::open(window.clone())?;
        let game = Game::new(&screen.device, &screen.queue)?;
        Ok(Self { window, screen, game, input: Input::default(), last_frame: Instant::now() })
    }

    fn frame(&mut self) -> Result {
        let dt = std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f32()
            .min(MAX_TIME_STEP);
        let controls = self.input.controls(dt);
        self.game.step(&controls, dt)?;
        if let Some(frame) = self.screen.next_frame(self.window.inner_size())? {
            self.game.draw(&controls, &frame.texture)?;
            self.screen.queue.present(frame);
        }
        Ok(())
    }
}

/// winit gives no window before its loop runs.
struct App(Option<Session>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0.get_or_insert_with(|| Session::new(events).expect("the game cannot start"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(session) = &mut self.0 else { return };
        session.input.handle_event(&session.window, &event);
        if session.input.quit {
            self.0 = None;
            events.exit();
        } else if event == WindowEvent::RedrawRequested {
            session.frame().expect("the game cannot go on");
            session.window.request_redraw();
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(session), DeviceEvent::MouseMotion { delta: (x, y) }) = (&mut self.0, event) {
            session.input.move_mouse(Vec2::new(x as f32, y as f32));
        }
    }
}
