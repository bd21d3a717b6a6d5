//! The default camera, lighting and exposure of a model that is loaded with no scene file.

use std::path::Path;

use glam::{Affine3A, Vec3};
use hecs::{Entity, EntityRef};
use specula_ecs::{
    Camera, Material, Mesh, Name, NoShadow, Panorama, PointLight, Poses, Projection, Sky, SpotLight, Sun,
    Tonemap, Topology, Transform,
};

use crate::{
    error::{Error, Outcome},
    framing,
    gltf::{Binding, Model},
    images,
    options::{Options, Staging},
    scene::Scene,
    studio,
};

/// The illuminance that shows a model well at an exposure of 1, in addition to the sky's light.
const KEY_LIGHT_LUX: f32 = 2.4;
/// The factor on all light that keeps a white surface below 1, where no tone map compresses it.
const HEADROOM: f32 = 0.62;
/// The number of times in its clip at which a model is measured for framing.
const CLIP_SAMPLES: u8 = 8;
/// The approximate number of points at which a model's own lights are metered.
const LIGHT_SAMPLES: usize = 256;
/// The approximate number of times that a point is tested against a bulb.
const MAX_BULB_TESTS: usize = 1 << 22;

impl Scene {
    /// A scene of one model in neutral light, with the settings' lengths scaled to its size.
    pub(crate) fn of_model(path: &Path, aspect: f32, options: &Options) -> Result<Self, Error> {
        let mut scene = Self::default();
        let model = scene.load_model(path, options)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let root = scene.world.spawn((Transform::IDENTITY, Name(name.into())));
        let duration =
            scene.stage(&model, root, &options.staging).map_err(|cause| Error::new(path, cause))?;

        let hull_points: Vec<_> =
            scene.over_clip(duration, |scene| framing::hull_points(&scene.world, &scene.assets)).concat();
        if hull_points.is_empty() && !scene.models[0].meshes.is_empty() {
            scene
                .warnings
                .push(format!("{}: it has nothing to draw: its meshes are all hidden", path.display()));
        }
        let (bounds, fov) = (framing::bounds(&hull_points), 35f32.to_radians());
        let (target, size) =
            (framing::balanced_target(&hull_points, fov, aspect), bounds.half_extents().length());
        let camera = Camera::looking_at(framing::eye(&hull_points, target, fov, aspect), target)
            .map_err(|_| Error::new(path, "it is too large to frame"))?;
        scene.camera = Camera { projection: Projection::Perspective { fov }, near: size / 100.0, ..camera };
        (scene.settings.screen_space.reach, scene.settings.screen_space.thickness) =
            (2.0 * size, size / 40.0);
        if let Some(camera) = scene.viewpoint {
            scene.look_through(camera);
        }

        let environment = options.staging.environment.as_ref();
        let panorama = environment.map(|path| images::read_panorama(options.reader(), path)).transpose()?;
        scene.files.extend(environment.cloned());
        let own_lux =
            scene.over_clip(duration, |scene| scene.own_light(&hull_points)).into_iter().fold(0.0, f32::max);
        // Any curve would change unlit colours. Without one, lit surfaces need less light to stay below white.
        let (tonemap, gain) =
            if scene.has_unlit_colors() { (Tonemap::None, HEADROOM) } else { (Tonemap::Shoulder, 1.0) };
        scene.settings.post.tonemap = tonemap;
        // The lights are scaled, since an exposure in `Post` would darken unlit and emissive materials.
        scene.scale_lights(gain * KEY_LIGHT_LUX / own_lux.max(KEY_LIGHT_LUX));
        let panorama = panorama.unwrap_or_else(|| scene.studio(gain * (KEY_LIGHT_LUX - own_lux)));
        let sky = Sky { intensity: gain, ..Sky::image(scene.assets.add(panorama)) };
        scene.world.spawn((sky, Name("environment".into())));
        let shadow_distance = 3.0 * (scene.camera.transform.position.distance(bounds.center()) + size);
        scene.world.query_mut::<&mut Sun>().into_iter().for_each(|sun| sun.shadow_distance = shadow_distance);
        Ok(scene)
    }

    /// Spawns the model with its chosen clip, variant and camera, and returns the clip's duration.
    fn stage(&mut self, model: &Model, root: Entity, staging: &Staging) -> Outcome<f32> {
        let world = &mut self.world;
        let mut instance = model.instantiate(world, root);
        instance.choose_variant(world, staging.variant.as_ref())?;
        self.viewpoint =
            staging.camera.as_ref().map(|choice| instance.chosen_camera(world, choice)).transpose()?;
        let clip = instance.chosen_clip(world, staging.clip.as_ref())?;
        let duration = instance.play(world, clip).map_or(0.0, |animation| animation.clip.duration());
        self.models.push(instance);
        Ok(duration)
    }

    /// Measures the model at several times in its clip. It leaves the time at 0.
    fn over_clip<T>(&mut self, duration: f32, measure: impl Fn(&Self) -> T) -> Vec<T> {
        let moments = if duration > 0.0 { CLIP_SAMPLES } else { 1 };
        let at = |moment| {
            self.set_time(duration * f32::from(moment) / f32::from(moments));
            measure(self)
        };
        (0..moments).rev().map(at).collect()
    }

    /// Whether the model has an unlit material, or lines or points with no normals, such as a scanned point cloud.
    fn has_unlit_colors(&self) -> bool {
        let takes_no_light =
            |mesh: &Mesh| mesh.topology() != Topology::Triangles && mesh.vertex(0).normal == Vec3::ZERO;
        self.assets.all::<Material>().iter().any(|(_, material)| material.unlit)
            || self.assets.all::<Mesh>().iter().any(|(_, mesh)| takes_no_light(mesh))
    }

    fn scale_lights(&mut self, gain: f32) {
        let world = &mut self.world;
        world.query_mut::<&mut PointLight>().into_iter().for_each(|point| point.intensity *= gain);
        world.query_mut::<&mut SpotLight>().into_iter().for_each(|spot| spot.intensity *= gain);
        world.query_mut::<&mut Sun>().into_iter().for_each(|sun| sun.illuminance *= gain);
        world.query_mut::<&mut Binding>().into_iter().for_each(|animated| animated.gain = gain);
    }

    /// Adds a key light of this illuminance, if it is positive, and returns the studio around it.
    fn studio(&mut self, illuminance: f32) -> Panorama {
        if illuminance > 0.0 {
            let key = Sun { direction: -studio::TOWARD_KEY, illuminance, ..Sun::default() };
            self.world.spawn((key, Name("sun".into())));
        }
        self.settings.sky.resolution = studio::RESOLUTION;
        studio::panorama()
    }

    /// The median illuminance from the model's lights, over the points that they reach, without shadows.
    fn own_light(&self, points: &[Vec3]) -> f32 {
        let mut poses = Poses::default();
        poses.resolve(&self.world, Vec3::ZERO);
        let lights = self.models.iter().flat_map(|model| &model.lights).filter_map(|&light| {
            let light = self.world.entity(light).ok()?;
            Some((light, poses.place(light).ok().filter(|placed| !placed.is_hidden())?.pose))
        });
        let lights: Vec<_> = lights.collect();
        let at = |&point: &Vec3| lights.iter().map(|(light, pose)| lux(*light, pose, point)).sum::<f32>();
        let points = outside_bulbs(points, &self.bulbs(&poses, &lights));
        let points = points.iter().step_by(1 + points.len() / LIGHT_SAMPLES);
        let mut readings: Vec<_> = points.map(at).filter(|&lux| lux > 0.0 && lux.is_finite()).collect();
        readings.sort_by(f32::total_cmp);
        readings.get(readings.len() / 2).copied().unwrap_or(0.0)
    }

    /// The centre and the radius of each light's own mesh. One that casts no shadow is a tube.
    fn bulbs(&self, poses: &Poses, lights: &[(EntityRef<'_>, Affine3A)]) -> Vec<(Vec3, f32)> {
        let tubes = self.world.iter().filter(|entity| entity.has::<NoShadow>());
        let tubes = tubes.filter_map(|tube| poses.mesh_bounds(&self.world, &self.assets, tube).ok());
        let spheres = lights.iter().filter_map(|(light, pose)| {
            let spot = light.get::<&SpotLight>().map(|spot| spot.radius);
            Some((pose.translation.into(), spot.or(light.get::<&PointLight>().map(|point| point.radius))?))
        });
        tubes
            .map(|tube| (tube.center(), tube.half_extents().length()))
            .chain(spheres)
            .filter(|bulb| bulb.1 > 0.0)
            .collect()
    }
}

/// A bulb may have most of a model's vertices, and shows nothing of its light.
fn outside_bulbs(points: &[Vec3], bulbs: &[(Vec3, f32)]) -> Vec<Vec3> {
    let is_outside =
        |point: &Vec3| bulbs.iter().all(|&(center, radius)| point.distance(center) > 1.01 * radius);
    points
        .iter()
        .copied()
        .step_by(1 + points.len() * bulbs.len() / MAX_BULB_TESTS)
        .filter(is_outside)
        .collect()
}

/// One light's illuminance at a point, with hard edges to its range and its cone.
fn lux(light: EntityRef<'_>, pose: &Affine3A, point: Vec3) -> f32 {
    let offset = point - Vec3::from(pose.translation);
    let within =
        |spot: &SpotLight| pose.transform_vector3(Vec3::NEG_Z).angle_between(offset) < spot.outer_angle;
    let spot = light.get::<&SpotLight>().filter(|spot| within(spot)).map(|spot| spot.point());
    let punctual = spot.or(light.get::<&PointLight>().map(|punctual| *punctual));
    match punctual.filter(|punctual| offset.length() < punctual.effective_range()) {
        Some(punctual) => punctual.color.max_element() * punctual.intensity / offset.length_squared(),
        None => light.get::<&Sun>().map_or(0.0, |sun| sun.color.max_element() * sun.illuminance),
    }
}
