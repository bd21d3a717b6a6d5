//! The default camera, lighting and exposure of a model that is loaded with no scene file.

use std::path::Path;

use glam::{Affine3A, Vec3};
use hecs::EntityRef;
use specula_ecs::{Camera, Name, PointLight, Poses, Projection, Sky, SpotLight, Sun, Transform};

use crate::{error::Error, framing, options::Options, scene::Scene, studio};

/// The illuminance that shows a model well at an exposure of 1, in addition to the sky's light.
const KEY_LIGHT_LUX: f32 = 2.4;
/// The number of times in its clip at which a model is measured for framing.
const CLIP_SAMPLES: u8 = 8;
/// The approximate number of points at which a model's own lights are metered.
const LIGHT_SAMPLES: usize = 256;

impl Scene {
    /// A scene of one model in neutral light, with the settings' lengths scaled to its size.
    pub(crate) fn of_model(path: &Path, aspect: f32, options: &Options) -> Result<Self, Error> {
        let mut scene = Self::default();
        let model = scene.load_model(path, options)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let root = scene.world.spawn((Transform::IDENTITY, Name(name.into())));
        let instance = model.instantiate(&mut scene.world, root);
        let duration = instance.playing(&scene.world).map_or(0.0, |clip| model.clips()[clip].duration());
        scene.models.push(instance);

        let hull_points = scene.hull_points_over(duration);
        let (bounds, fov) = (framing::bounds(&hull_points), 35f32.to_radians());
        let (eye, size) =
            (framing::eye(&hull_points, bounds.center(), fov, aspect), bounds.half_extents().length());
        let camera = Camera::looking_at(eye, bounds.center())
            .map_err(|_| Error::new(path, "it is too large to frame"))?;
        scene.camera = Camera { projection: Projection::Perspective { fov }, near: size / 100.0, ..camera };
        (scene.settings.screen_space.reach, scene.settings.screen_space.thickness) =
            (2.0 * size, size / 40.0);
        scene.light(&hull_points, 3.0 * (eye.distance(bounds.center()) + size));
        Ok(scene)
    }

    /// The model's points at several times in its clip. It leaves the time at 0.
    fn hull_points_over(&mut self, duration: f32) -> Vec<Vec3> {
        let moments = if duration > 0.0 { CLIP_SAMPLES } else { 1 };
        let at = |moment| {
            self.set_time(duration * f32::from(moment) / f32::from(moments));
            framing::hull_points(&self.world, &self.assets)
        };
        (0..moments).rev().flat_map(at).collect()
    }

    /// Dims the model's own lights to the key light's level, or adds a sun to reach that level.
    fn light(&mut self, hull_points: &[Vec3], shadow_distance: f32) {
        let own = self.own_light(hull_points);
        // The exposure scales the lights. In `Post` it would turn unlit and emissive materials black.
        let (world, exposure) = (&mut self.world, KEY_LIGHT_LUX / own.max(KEY_LIGHT_LUX));
        world.query_mut::<&mut PointLight>().into_iter().for_each(|point| point.intensity *= exposure);
        world.query_mut::<&mut SpotLight>().into_iter().for_each(|spot| spot.intensity *= exposure);
        // A world has one sun.
        if own < KEY_LIGHT_LUX && world.query_mut::<&Sun>().into_iter().next().is_none() {
            let sun =
                Sun { direction: -studio::TOWARD_KEY, illuminance: KEY_LIGHT_LUX - own, ..Sun::default() };
            world.spawn((sun, Name("sun".into())));
        }
        for sun in world.query_mut::<&mut Sun>() {
            *sun = Sun { illuminance: sun.illuminance * exposure, shadow_distance, ..*sun };
        }
        world.spawn((Sky::image(self.assets.add(studio::panorama())), Name("studio".into())));
        self.settings.sky.resolution = studio::RESOLUTION;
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
        let points = points.iter().step_by(1 + points.len() / LIGHT_SAMPLES);
        let mut readings: Vec<_> = points.map(at).filter(|&lux| lux > 0.0 && lux.is_finite()).collect();
        readings.sort_by(f32::total_cmp);
        readings.get(readings.len() / 2).copied().unwrap_or(0.0)
    }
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
