//! The camera, the light and the exposure of a model that comes with no scene file.

use std::path::Path;

use glam::{Affine3A, Vec3};
use hecs::EntityRef;
use specula_ecs::{Camera, Name, PointLight, Poses, Projection, Sky, SpotLight, Sun, Transform};

use crate::{error::Error, framing, options::Options, scene::Scene};

/// The lux that show a model well at an exposure of 1, beside the sky's.
const KEY_LIGHT: f32 = 2.4;
/// At so many times in its clip a model is in the picture for certain.
const MOMENTS: u8 = 8;
/// At about so many points its own light is measured.
const METERS: usize = 256;

impl Scene {
    /// A model in neutral light, with the lengths in the settings scaled to it.
    pub(crate) fn of_model(path: &Path, aspect: f32, options: &Options) -> Result<Self, Error> {
        let mut scene = Self::default();
        let model = scene.load_model(path, options)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let root = scene.world.spawn((Transform::IDENTITY, Name(name.into())));
        let instance = model.instantiate(&mut scene.world, root);
        let duration = instance.playing(&scene.world).map_or(0.0, |clip| model.clips()[clip].duration());
        scene.models.push(instance);

        let outline = scene.outline_through(duration);
        let (bounds, fov) = (framing::bounds(&outline), 35f32.to_radians());
        let (eye, size) =
            (framing::eye(&outline, bounds.center(), fov, aspect), bounds.half_extents().length());
        let camera = Camera::looking_at(eye, bounds.center())
            .map_err(|_| Error::new(path, "it is too large to frame"))?;
        scene.camera = Camera { projection: Projection::Perspective { fov }, near: size / 100.0, ..camera };
        (scene.settings.screen_space.reach, scene.settings.screen_space.thickness) =
            (2.0 * size, size / 40.0);
        scene.light(&outline, 3.0 * (eye.distance(bounds.center()) + size));
        Ok(scene)
    }

    /// It leaves the time at 0.
    fn outline_through(&mut self, duration: f32) -> Vec<Vec3> {
        let moments = if duration > 0.0 { MOMENTS } else { 1 };
        let at = |moment| {
            self.set_time(duration * f32::from(moment) / f32::from(moments));
            framing::outline(&self.world, &self.assets)
        };
        (0..moments).rev().flat_map(at).collect()
    }

    /// Its own lights are dimmed to a key light's worth, and a sun makes up what they lack.
    fn light(&mut self, outline: &[Vec3], shadow_distance: f32) {
        let own = self.own_light(outline);
        // The exposure goes into the lights. In `Post` it would turn what is unlit or emissive black.
        let (world, exposure) = (&mut self.world, KEY_LIGHT / own.max(KEY_LIGHT));
        world.query_mut::<&mut PointLight>().into_iter().for_each(|point| point.intensity *= exposure);
        world.query_mut::<&mut SpotLight>().into_iter().for_each(|spot| spot.intensity *= exposure);
        // A world has one sun.
        if own < KEY_LIGHT && world.query_mut::<&Sun>().into_iter().next().is_none() {
            let sun = Sun {
                direction: Vec3::new(0.35, -1.0, -0.6),
                illuminance: KEY_LIGHT - own,
                ..Sun::default()
            };
            world.spawn((sun, Name("sun".into())));
        }
        for sun in world.query_mut::<&mut Sun>() {
            *sun = Sun { illuminance: sun.illuminance * exposure, shadow_distance, ..*sun };
        }
        world.spawn((
            Sky { above: Vec3::splat(0.7), below: Vec3::splat(0.25), ..Sky::default() },
            Name("sky".into()),
        ));
    }

    /// The median lux that the world's lights give to those points which they reach, if nothing is in the way.
    fn own_light(&self, points: &[Vec3]) -> f32 {
        let mut poses = Poses::default();
        poses.resolve(&self.world, Vec3::ZERO);
        let lights = self.models.iter().flat_map(|model| &model.lights).filter_map(|&light| {
            let light = self.world.entity(light).ok()?;
            Some((light, poses.place(light).ok().filter(|placed| !placed.is_hidden())?.pose))
        });
        let lights: Vec<_> = lights.collect();
        let at = |&point: &Vec3| lights.iter().map(|(light, pose)| lux(*light, pose, point)).sum::<f32>();
        let points = points.iter().step_by(1 + points.len() / METERS);
        let mut readings: Vec<_> = points.map(at).filter(|&lux| lux > 0.0 && lux.is_finite()).collect();
        readings.sort_by(f32::total_cmp);
        readings.get(readings.len() / 2).copied().unwrap_or(0.0)
    }
}

/// With hard edges to its range and its cone.
fn lux(light: EntityRef<'_>, pose: &Affine3A, point: Vec3) -> f32 {
    let offset = point - Vec3::from(pose.translation);
    let within =
        |spot: &SpotLight| pose.transform_vector3(Vec3::NEG_Z).angle_between(offset) < spot.outer_angle;
    let spot = light.get::<&SpotLight>().filter(|spot| within(spot)).map(|spot| spot.point());
    match spot
        .or(light.get::<&PointLight>().map(|bulb| *bulb))
        .filter(|bulb| offset.length() < bulb.effective_range())
    {
        Some(bulb) => bulb.color.max_element() * bulb.intensity / offset.length_squared(),
        None => light.get::<&Sun>().map_or(0.0, |sun| sun.color.max_element() * sun.illuminance),
    }
}
