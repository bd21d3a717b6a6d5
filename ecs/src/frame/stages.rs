//! The stages that fill a frame, once it has the views of its camera or probe.

use glam::Vec3;
use hecs::World;

use super::Frame;
use crate::{
    Ambient, Assets, Camera, MirrorBudget, Settings, Stage, Translucents, View, ViewKind, lights,
    records::MeshColumns, views::cascades,
};

impl Frame {
    pub(super) fn run_stages(
        &mut self,
        world: &World,
        assets: &Assets,
        origin: Vec3,
        focus: f32,
        settings: &Settings,
    ) {
        self.place_entities(world, assets, origin, settings.time);
        self.add_mirror_views(world, assets, &settings.mirrors);
        self.find_lights(world, assets);
        self.add_shadow_views(world, focus, settings);
        self.cull_from(settings.cull_from);
        self.sweep_kinds(world, assets);
        self.order_translucents(assets);
    }

    pub(super) fn place_entities(&mut self, world: &World, assets: &Assets, origin: Vec3, time: f32) {
        self.time = time;
        self.problems.clear();
        self.poses.resolve(world, origin);
        self.poses.deform(world, assets);
    }

    fn add_mirror_views(&mut self, world: &World, assets: &Assets, budget: &MirrorBudget) {
        self.mirrors.gather(world, assets, &self.poses, &mut self.problems);
        self.mirrors.plan(&mut self.views, budget, self.poses.origin());
    }

    fn find_lights(&mut self, world: &World, assets: &Assets) {
        let Self { poses, views, problems, .. } = self;
        self.lamps.gather(&Stage { world, assets, poses, views });
        Ambient::gather(world, &mut self.ambients, problems);
        self.sky = lights::brightest(world, assets, poses, problems).unwrap_or_default();
        self.fog = lights::brightest(world, assets, poses, problems);
        self.sun = lights::brightest(world, assets, poses, problems);
    }

    fn add_shadow_views(&mut self, world: &World, focus: f32, settings: &Settings) {
        let sun = self.sun.filter(|sun| sun.shadow_distance > 0.0);
        let cascades =
            sun.map(|sun| cascades::of(&sun, &self.views, self.origin(), focus, settings.shadow_texels));
        self.lamps.plan_shadows(world, &mut self.views, &settings.lamp_shadows);
        self.views.extend(cascades.into_iter().flatten());
    }

    /// Gives the camera's view the frustum of another camera.
    fn cull_from(&mut self, camera: Option<Camera>) {
        if let (Some(camera), view @ View { kind: ViewKind::Camera, .. }) = (camera, &mut self.views[0]) {
            view.frustum = View::of_camera(&camera, view.size, self.poses.origin()).frustum;
        }
    }

    fn sweep_kinds(&mut self, world: &World, assets: &Assets) {
        self.meshes_differ =
            world.archetypes().any(|archetype| !archetype.is_empty() && MeshColumns::vary_in(archetype));
        self.sweeps.run(&Stage { world, assets, poses: &self.poses, views: &self.views });
        self.deformations.extract(world, &self.poses, self.time, &mut self.sweeps.meshes);
    }

    fn order_translucents(&mut self, assets: &Assets) {
        self.translucents.resize_with(self.translucents.len().max(self.views.len()), Translucents::default);
        for (index, (order, view)) in self.translucents.iter_mut().zip(&self.views).enumerate() {
            order.sort(&self.sweeps.meshes, assets, index, view);
        }
    }
}
