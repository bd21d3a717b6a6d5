//! All that one camera needs of the world, copied out of it.

use glam::{UVec2, Vec3};
use hecs::World;

use crate::{
    Assets, Camera, CameraError, Decal, DeniedMirror, Handle, Mesh, MirrorBudget, Poses, Problem, Reflective,
    Sky, Stage, Sun, Sweep, View, lights,
    views::{cascades, mirrors::MirrorPlanner},
};

/// What decides a frame's views, besides the world and the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewSettings {
    /// What mirrors may cost.
    pub mirrors: MirrorBudget,
    /// The side of each of the sun's shadow maps.
    pub shadow_texels: u32,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { mirrors: MirrorBudget::default(), shadow_texels: 2048 }
    }
}

/// A snapshot that no later edit of the world can change. Keep it: a steady scene allocates nothing.
#[derive(Default)]
pub struct Frame {
    /// The camera's view, then the mirrors', then the cascades.
    pub views: Vec<View>,
    /// The sun, with its direction in the world and of unit length.
    pub sun: Option<Sun>,
    /// The sky.
    pub sky: Sky,
    /// The visible meshes.
    pub meshes: Sweep<Handle<Mesh>>,
    /// The visible decals.
    pub decals: Sweep<Decal>,
    /// The visible reflective boxes.
    pub reflectives: Sweep<Reflective>,
    poses: Poses,
    mirrors: MirrorPlanner,
    problems: Vec<Problem>,
}

impl Frame {
    /// Culls and extracts for a camera whose picture has `size` pixels, on the current rayon pool.
    pub fn extract(
        &mut self,
        world: &World,
        assets: &Assets,
        camera: &Camera,
        size: UVec2,
        settings: &ViewSettings,
    ) -> Result<(), CameraError> {
        camera.validate()?;
        let origin = camera.transform.position;
        let camera = View::of_camera(camera, size, origin);
        self.problems.clear();
        self.views.clear();
        self.views.push(camera);

        self.poses.resolve(world, origin);

        self.mirrors.gather(world, assets, &self.poses, &mut self.problems);
        self.mirrors.plan(&mut self.views, &settings.mirrors, origin);

        self.sky = lights::brightest(world, &self.poses, &mut self.problems).unwrap_or_default();
        self.sun = lights::brightest(world, &self.poses, &mut self.problems);
        if let Some(sun) = self.sun.filter(|sun| sun.shadow_distance > 0.0) {
            self.views.extend(cascades::of(&sun, &camera, origin, settings.shadow_texels));
        }

        let stage = Stage { world, assets, poses: &self.poses, views: &self.views };
        self.meshes.run(&stage);
        self.decals.run(&stage);
        self.reflectives.run(&stage);
        Ok(())
    }

    /// The point of the world that records and views are relative to: the camera's position.
    pub fn origin(&self) -> Vec3 {
        self.poses.origin()
    }

    /// For sweeping further kinds, while the world is as it was extracted.
    pub fn stage<'a>(&'a self, world: &'a World, assets: &'a Assets) -> Stage<'a> {
        Stage { world, assets, poses: &self.poses, views: &self.views }
    }

    /// The entities that are not drawn as they ask.
    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let swept = self.meshes.problems().chain(self.decals.problems()).chain(self.reflectives.problems());
        self.problems.iter().copied().chain(swept)
    }

    /// The visible mirrors that the budget left without a view.
    pub fn denied_mirrors(&self) -> &[DeniedMirror] {
        &self.mirrors.denied
    }
}
