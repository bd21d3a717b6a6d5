//! A paintball gallery. W A S D walk, the mouse or the arrows look, its button or Space fires, Escape leaves.
//!
//!     cargo run --release --example game
//!
//! The world, the systems and the loop are the game's own. Specula draws the world once per frame, and picks the
//! surface that each shot hits.

mod input;
mod level;
mod paint;
mod player;

use std::{sync::Arc, time::Instant};

use specula::{Onscreen, prelude::*};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

use crate::{input::Input, paint::Gun};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The longest time step, so that the game does not jump after a hitch.
const MAX_TIME_STEP: f32 = 0.25;

struct Game {
    window: Arc<Window>,
    screen: Onscreen,
    renderer: Renderer,
    world: World,
    assets: Assets,
    player: Entity,
    gun: Gun,
    input: Input,
    last_frame: Instant,
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes().with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(events.create_window(attributes.with_title("Paintball"))?);
        let screen = Onscreen::open(window.clone())?;
        let (mut world, mut assets) = (World::new(), Assets::default());
        level::build(&mut world, &mut assets);
        let settings = Settings { ambient_occlusion: Some(Default::default()), ..Settings::default() };
        Ok(Self {
            renderer: Renderer::new(&screen.device, &screen.queue, settings)?,
            player: player::spawn(&mut world, &mut assets),
            gun: Gun::new(&mut assets)?,
            input: Input::default(),
            last_frame: Instant::now(),
            window,
            screen,
            world,
            assets,
        })
    }

    fn frame(&mut self) -> Result {
        let Self { world, assets, renderer, gun, .. } = self;
        let dt = std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f32()
            .min(MAX_TIME_STEP);

        player::walk(world, self.player, &mut self.input, dt)?;
        let camera = player::camera(world, self.player)?;
        gun.fire(world, assets, renderer, &camera, self.input.firing(), dt)?;
        gun.launch(world);
        if gun.fly(world, dt)? {
            self.window.set_title(&format!("Paintball: {} decals", gun.splats));
        }

        let Some(frame) = self.screen.next_frame(self.window.inner_size())? else { return Ok(()) };
        let report = renderer.render(world, assets, &camera, &frame.texture)?;
        report.problems.iter().for_each(|problem| eprintln!("{:?}: {}", problem.entity, problem.fault));
        self.screen.queue.present(frame);
        Ok(())
    }
}

/// winit gives no window before its loop runs.
struct App(Option<Game>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0.get_or_insert_with(|| Game::new(events).expect("the game cannot start"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.0 else { return };
        game.input.handle_event(&game.window, &event);
        if game.input.quit {
            self.0 = None;
            events.exit();
        } else if event == WindowEvent::RedrawRequested {
            game.frame().expect("the game cannot go on");
            game.window.request_redraw();
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(game), DeviceEvent::MouseMotion { delta: (x, y) }) = (&mut self.0, event) {
            game.input.move_mouse(Vec2::new(x as f32, y as f32));
        }
    }
}

fn main() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
