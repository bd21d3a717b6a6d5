//! Embeds Specula in a host program: it and egui record into the host's encoder, on the host's device.
//!
//!     cargo run --release --example with_egui

#[allow(dead_code, reason = "this one writes no picture")]
mod common;

use std::sync::Arc;

use common::Result;
use specula::{Onscreen, import::Scene, prelude::*, wgpu};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

struct Host {
    window: Arc<Window>,
    /// Any device and surface would do.
    screen: Onscreen,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    renderer: Renderer,
    scene: Scene,
    floor: Handle<Material>,
}

impl Host {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("With egui"))?);
        let screen = Onscreen::open(window.clone())?;
        let (mut scene, floor) = common::still_life(Material::metal([0.5; 3], 0.1));
        scene.world.insert_one(floor, Mirror::default())?;
        scene.camera = Camera::looking_at([1.0, 1.6, 4.5], [0.0, 0.4, 0.0])?.with_id(0);
        let floor = *scene.world.query_one_mut::<&Handle<Material>>(floor)?;
        Ok(Self {
            input: egui_winit::State::new(
                Default::default(),
                egui::ViewportId::ROOT,
                &window,
                None,
                None,
                None,
            ),
            painter: egui_wgpu::Renderer::new(&screen.device, screen.format(), Default::default()),
            renderer: Renderer::new(&screen.device, &screen.queue, Settings::default())?,
            window,
            screen,
            scene,
            floor,
        })
    }

    fn frame(&mut self) -> Result {
        let Some(frame) = self.screen.next_frame(self.window.inner_size())? else { return Ok(()) };
        let (Onscreen { device, queue, .. }, scene) = (&self.screen, &mut self.scene);
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            egui::Window::new("Floor").show(ui.ctx(), |ui| {
                let floor = scene.assets.get_mut(self.floor).expect("it is never removed");
                ui.add(egui::Slider::new(&mut floor.roughness, 0.0..=1.0).text("roughness"));
                ui.add(egui::Slider::new(&mut floor.metallic, 0.0..=1.0).text("metallic"));
            });
        });
        self.input.handle_platform_output(&self.window, output.platform_output);

        // Specula's half: `extract` is the last read of the world, and `record` submits nothing.
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.extract(&scene.world, &scene.assets, &[Shot::new(scene.camera, &frame.texture)])?;
        self.renderer.record(&mut encoder)?;

        // egui's half, over the same texture.
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        let size = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [frame.texture.width(), frame.texture.height()],
            pixels_per_point: output.pixels_per_point,
        };
        let shapes = context.tessellate(output.shapes, size.pixels_per_point);
        let callbacks = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &size);
        let view = frame.texture.create_view(&Default::default());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let over_the_scene =
            wgpu::RenderPassColorAttachment { view: &view, ops, depth_slice: None, resolve_target: None };
        let pass =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(over_the_scene)], ..Default::default() };
        self.painter.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &shapes, &size);

        queue.submit(callbacks.into_iter().chain([encoder.finish()]));
        queue.present(frame);
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
        Ok(())
    }
}

/// winit gives no window before its loop runs.
struct App(Option<Host>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0.get_or_insert_with(|| Host::new(events).expect("no window"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(host) = &mut self.0 else { return };
        let _ = host.input.on_window_event(&host.window, &event);
        match event {
            WindowEvent::CloseRequested => {
                self.0 = None;
                events.exit();
            }
            WindowEvent::RedrawRequested => {
                host.frame().expect("no frame");
                host.window.request_redraw();
            }
            _ => {}
        }
    }
}

fn main() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
