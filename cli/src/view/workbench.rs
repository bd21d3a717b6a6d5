//! What the window shows: the scene in the middle, and the panels around it.

use anyhow::Result;
use egui::{CentralPanel, CollapsingHeader, Key, Panel, ScrollArea, Sense, Ui};
use specula::{FrameReport, Onscreen, ecs::probes::FACES, glam::UVec2, import::Scene, prelude::*, wgpu};

use super::{
    inspector::Inspector, models, navigation::Navigation, outline, playback::Playback, reload::Reload,
    selection::Selection, settings,
};
use crate::{output, source::Show, warnings};

pub struct Workbench {
    renderer: Renderer,
    show: Show,
    navigation: Navigation,
    playback: Playback,
    inspector: Inspector,
    selection: Selection,
    panels: bool,
    /// The camera that culls, while another looks.
    frozen: Option<Camera>,
    /// The scene's part of the window: its first pixel, and the one past its last.
    corners: [UVec2; 2],
    /// Why the last save is not what is shown.
    broken: Option<String>,
    /// The share of a reload that is done.
    loading: Option<f32>,
    /// The first frame has only the panels, since the scene's shaders take a while.
    greeted: bool,
    last_frame: Option<Result<FrameReport, String>>,
}

impl Workbench {
    pub fn new(renderer: Renderer, show: Show) -> Result<Self> {
        let mut workbench = Self {
            renderer,
            show: Scene::default().into(),
            navigation: Navigation::default(),
            playback: Playback::default(),
            inspector: Inspector::default(),
            selection: Selection::default(),
            panels: true,
            frozen: None,
            corners: [UVec2::ZERO; 2],
            broken: None,
            loading: None,
            greeted: false,
            last_frame: None,
        };
        workbench.adopt(show)?;
        Ok(workbench)
    }

    pub fn reload(&mut self, reload: Reload) {
        let loaded = match reload {
            Reload::Loading(share) => return self.loading = Some(share),
            Reload::Finished(loaded) => loaded,
        };
        self.loading = None;
        self.broken = loaded.and_then(|show| self.adopt(*show)).err().map(|error| format!("{error:#}"));
        if let Some(error) = &self.broken {
            output::say(format_args!("error: {error}"));
        }
    }

    pub fn lay_out(&mut self, ui: &mut Ui) {
        self.follow_keys(ui);
        if self.panels {
            Panel::bottom("playback").show(ui, |ui| self.playback.controls(ui, &self.show.scene.world));
            Panel::left("settings").default_size(270.0).show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.side_panel(ui));
            });
        }
        if self.inspector.open {
            Panel::right("graph").default_size(340.0).show(ui, |ui| self.inspector.panel(ui));
        }
        self.show.set_time(self.playback.advance(ui));
        CentralPanel::no_frame().show(ui, |ui| self.picture(ui));
    }

    /// Draws the scene into its part of the window. Returns whether that calls for another frame.
    pub fn draw(&mut self, screen: &Onscreen, target: &wgpu::Texture) -> bool {
        if !std::mem::replace(&mut self.greeted, true) {
            return true;
        }
        let [min, max] = self.corners.map(|corner| corner.min(UVec2::new(target.width(), target.height())));
        if min.cmpge(max).any() {
            return false;
        }
        let shot = Shot::new(self.camera(), target).within(min, max - min);
        let summary = |frame: &Result<FrameReport, String>| {
            frame.clone().map(|report| (report.problems, report.bake, report.instances, report.draws))
        };
        let frame = self.draw_shot(screen, shot).map_err(|error| error.to_string());
        // The panels were laid out before this frame, so they tell of the one before.
        let news = Some(summary(&frame)) != self.last_frame.as_ref().map(summary);
        self.last_frame = Some(frame);
        news
    }

    fn draw_shot(&mut self, screen: &Onscreen, shot: Shot) -> Result<FrameReport, specula::Error> {
        let scene = &self.show.scene;
        self.renderer.settings = Settings { cull_from: self.frozen, ..scene.settings };
        // A whole bake in one frame would freeze the window.
        let pace = &mut self.renderer.settings.probes.faces_per_frame;
        *pace = pace.or(std::num::NonZeroU32::new(FACES));
        self.renderer.extract(&scene.world, &scene.assets, &[shot])?;
        self.inspector.draw(&mut self.renderer, screen)
    }

    /// Shows another scene, unless its saved bake does not fit it.
    fn adopt(&mut self, show: Show) -> Result<()> {
        self.renderer.settings = show.scene.settings;
        self.renderer.bake(&show.scene.world, &show.scene.assets, 0)?;
        self.renderer.rebake();
        (self.show, self.last_frame, self.selection) = (show, None, Selection::default());
        Ok(())
    }

    fn camera(&self) -> Camera {
        self.navigation.camera(&self.show.scene.camera)
    }

    fn freeze(&mut self, frozen: bool) {
        self.frozen = frozen.then(|| self.camera());
    }

    fn follow_keys(&mut self, ui: &Ui) {
        let typing = ui.ctx().egui_wants_keyboard_input();
        let pressed = |key| !typing && ui.input(|input| input.key_pressed(key));
        self.panels ^= pressed(Key::H);
        self.inspector.open ^= pressed(Key::G);
        self.playback.playing ^= pressed(Key::Space);
        self.navigation.flying ^= pressed(Key::F);
        if pressed(Key::C) {
            self.freeze(self.frozen.is_none());
        }
        if pressed(Key::Home) {
            self.navigation.go_home();
        }
    }

    fn side_panel(&mut self, ui: &mut Ui) {
        CollapsingHeader::new("Camera").default_open(true).show(ui, |ui| {
            self.navigation.controls(ui);
            self.selection.describe(ui, &self.show.scene.world);
        });
        CollapsingHeader::new("Frame").default_open(true).show(ui, |ui| self.frame_controls(ui));
        if let Some(camera) = models::controls(ui, &mut self.show.scene) {
            self.show.scene.look_through(camera);
            self.navigation.go_home();
        }
        settings::controls(ui, &mut self.show.scene, &mut self.renderer);
        ui.separator();
        ui.weak("H hides the panels.");
    }

    fn frame_controls(&mut self, ui: &mut Ui) {
        ui.checkbox(&mut self.inspector.open, "Frame graph (G)");
        let mut frozen = self.frozen.is_some();
        if ui.checkbox(&mut frozen, "Freeze culling (C)").changed() {
            self.freeze(frozen);
        }
        let Some(Ok(report)) = &self.last_frame else { return };
        ui.label(format!("{} meshes, {} draws, {} views", report.instances, report.draws, report.views));
        if report.bake.done < report.bake.faces {
            ui.add(
                egui::ProgressBar::new(report.bake.done as f32 / report.bake.faces as f32)
                    .text("baking probes"),
            );
        }
        for warning in warnings::of(&self.show.scene, report) {
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
    }

    /// Leaves the rest of the window to the scene, and marks it up.
    fn picture(&mut self, ui: &mut Ui) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let pixel =
            |point: egui::Pos2| (Vec2::new(point.x, point.y) * ui.pixels_per_point()).round().as_uvec2();
        self.corners = [area.min, area.max].map(pixel);
        self.navigation.steer(ui, &response, &self.show.scene.camera);
        if let Some(click) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let [min, max] = self.corners;
            let aim = Aim::new(self.camera(), max - min, pixel(click).saturating_sub(min));
            self.selection.ask(&mut self.renderer, &self.show.scene, aim, response.double_clicked());
        }
        if let Some(pivot) = self.selection.follow(ui) {
            self.navigation.look_at(pivot, &self.show.scene.camera);
        }
        if let Some(frozen) = &self.frozen {
            outline::frustum(&ui.painter_at(area), area, frozen, &self.camera());
        }
        self.inspector.overlay(ui, area);

        let failed = self.last_frame.as_ref().and_then(|frame| frame.as_ref().err());
        let notice = match (self.loading, self.broken.as_ref().or(failed)) {
            (Some(share), _) => egui::RichText::new(format!("Loading: {:.0}%", 100.0 * share)),
            (None, Some(error)) => egui::RichText::new(error).color(ui.visuals().error_fg_color),
            (None, None) if !self.greeted => egui::RichText::new("Compiling shaders"),
            (None, None) => return,
        };
        let mut banner = ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(8.0)));
        egui::Frame::popup(ui.style()).show(&mut banner, |ui| ui.label(notice));
    }
}
