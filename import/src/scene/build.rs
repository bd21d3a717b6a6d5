//! A scene file's tables into a [`Scene`].

use std::path::Path;

use glam::Vec3;
use specula_ecs::{Bake, Camera, Name, Projection, Reflective, Settings, Sun, Transform};
use toml::Spanned;

use super::{
    Scene,
    format::{CameraTable, File, ProbeGridTable, ProbesTable},
    lens,
    objects::Objects,
    spelling::with_nearest,
    values::{Vector, overlay},
};
use crate::{
    Error, Options,
    error::{Context, Outcome},
    framing,
};

/// Unless `baked`, a saved bake that the text names is not read.
pub(super) fn scene(
    text: &str,
    path: &Path,
    aspect: f32,
    baked: bool,
    options: &Options,
) -> Result<Scene, Error> {
    let text = Text { text, path };
    let file: File = toml::from_str(text.text).map_err(|error| text.quoting(&error))?;
    let mut scene = Scene { settings: settings(&file), files: vec![path.to_owned()], ..Scene::default() };

    if text.text.trim_start_matches('\u{feff}').trim().is_empty() {
        scene.warnings.push(format!("{}: the file is empty", path.display()));
    }

    let folder = path.parent();
    let mut objects = Objects::new(folder.unwrap_or(Path::new("")), options);
    text.each("object", &file.object, |object, name| objects.spawn(&mut scene, object, name))?;
    text.each("decal", &file.decal, |table, name| objects.spawn_decal(&mut scene, table, name))?;
    text.each("paint", &file.paint, |table, name| objects.spawn_paint(&mut scene, table, name))?;
    text.each("reflective", &file.reflective, |table, name| {
        let pose = pose([table.center, table.half_extents, table.forward, table.up])?;
        let reflective = overlay!(Reflective::default(), table => strength, tint, reach, thickness, steps, facing_cos, fresnel, roughness);
        scene.world.spawn((pose, reflective, Name(table.name.clone().unwrap_or(name))));
        Ok(())
    })?;

    text.each("probe", &file.probe, |table, name| objects.spawn_probe(&mut scene, table, name))?;
    text.one("probe_grid", &file.probe_grid, |table| objects.spawn_grid(&mut scene, table))?;
    text.one("probes", &file.probes, |table| {
        probe_settings(&mut scene, table, file.probe_grid.as_ref(), folder.filter(|_| baked))
    })?;
    text.one("environment", &file.environment, |table| objects.spawn_sky(&mut scene, table))?;
    text.each("point_light", &file.point_light, |table, name| table.spawn_point(&mut scene.world, name))?;
    text.each("spot_light", &file.spot_light, |table, name| table.spawn_spot(&mut scene.world, name))?;
    text.one("sun", &file.sun, |table| {
        let sun = overlay!(Sun::default(), table => direction, color, illuminance, shadow_distance);
        sun.direction.try_normalize().ok_or("`direction` is zero")?;
        scene.world.spawn((sun, Name("sun".into())));
        Ok(())
    })?;
    scene.set_time(scene.settings.time);
    let unset = Spanned::new(0..0, toml::from_str("").expect("no key is required"));
    let table = file.camera.as_ref().unwrap_or(&unset);
    scene.camera = camera(table.get_ref(), &mut scene, aspect).map_err(|cause| text.at(table, &cause))?;
    lens::air_and_lens(&mut scene, &file);
    Ok(scene)
}

fn settings(file: &File) -> Settings {
    let mut settings = Settings::default();
    if let Some(side) = file.decals.as_ref().and_then(|table| table.atlas) {
        settings.decal_atlas = side.into();
    }
    if let Some(table) = &file.mirrors {
        settings.mirrors = overlay!(settings.mirrors, table => views, frames, depth);
    }
    if let Some(table) = &file.screen_space {
        settings.screen_space =
            overlay!(settings.screen_space, table => max_roughness, reach, thickness, steps, blur);
    }
    if let Some(table) = &file.lamp_shadows {
        settings.lamp_shadows = overlay!(settings.lamp_shadows, table => lamps, texels, atlas);
    }
    if let Some(table) = &file.sun {
        settings = overlay!(settings, table.get_ref() => shadow_texels, shadow_fade);
    }
    if let Some(table) = file.environment.as_ref().map(Spanned::get_ref) {
        settings.sky = overlay!(settings.sky, table => resolution, samples);
        settings.environment_reflections = table.reflections != Some(false);
    }
    if let Some(table) = &file.probe_grid {
        settings.probes = overlay!(settings.probes, table.get_ref() => bounces);
    }
    settings
}

/// With no `folder`, the saved bake is left alone.
fn probe_settings(
    scene: &mut Scene,
    table: &ProbesTable,
    grid: Option<&Spanned<ProbeGridTable>>,
    folder: Option<&Path>,
) -> Outcome<()> {
    if table.bounces.is_some() && grid.is_some_and(|grid| grid.get_ref().bounces.is_some()) {
        return Err("`bounces` is for all probes, and [probe_grid] has it too".into());
    }
    if table.faces_per_frame.is_none() && (table.crossfade == Some(true) || table.repeat == Some(true)) {
        return Err("`crossfade` and `repeat` are for a paced bake, which needs `faces_per_frame`".into());
    }
    let probes = &mut scene.settings.probes;
    *probes = overlay!(*probes, table => bounces, crossfade, repeat);
    probes.filter = overlay!(probes.filter, table => resolution, samples);
    probes.faces_per_frame = table.faces_per_frame.and_then(|faces| u32::from(faces).try_into().ok());
    if let Some(path) = folder.zip(table.file.as_ref()).map(|(folder, file)| folder.join(file)) {
        let bytes = std::fs::read(&path).within(path.display())?;
        probes.bake = Some(scene.assets.add(Bake::from_bytes(&bytes).within(path.display())?));
        scene.files.push(path);
    }
    Ok(())
}

pub(super) fn pose(vectors: [Vector; 4]) -> Outcome<Transform> {
    let [center, half_extents, forward, up] = vectors.map(Vec3::from);
    Transform::projecting(center, half_extents, forward, up).map_err(|error| error.to_string())
}

fn camera(table: &CameraTable, scene: &mut Scene, aspect: f32) -> Outcome<Camera> {
    if let Some(own) = scene.viewpoint {
        return table.through(scene, own);
    }
    let fov = table.fov.map_or(55.0, f32::from).to_radians();
    let (eye, target) = match (table.position, table.look_at.map(Vec3::from)) {
        (Some(eye), Some(target)) => (eye.into(), target),
        (Some(eye), None) => {
            (eye.into(), if Vec3::from(eye) == Vec3::ZERO { Vec3::NEG_Z } else { Vec3::ZERO })
        }
        (None, target) => {
            let outline = framing::outline(&scene.world, &scene.assets);
            let target = target.unwrap_or(framing::bounds(&outline).center());
            (framing::eye(&outline, target, fov, aspect), target)
        }
    };
    let mut camera =
        Camera::looking_at(eye, target).map_err(|_| "the camera's `position` and `look_at` are the same")?;
    if let Some(up) = table.up {
        let turned = Transform::facing(eye, target - eye, up.into());
        camera.transform = turned.map_err(|_| "the camera's `up` is zero, or along its line of sight")?;
    }
    let camera = match (table.fov, table.ortho_height) {
        (Some(_), Some(_)) => return Err("a camera has `fov` or `ortho_height`, not both".into()),
        (_, Some(height)) => camera.orthographic(height.into()),
        (_, None) => Camera {
            projection: Projection::Perspective { fov },
            near: camera.near.min(eye.distance(target) / 100.0),
            ..camera
        },
    };
    let camera = overlay!(camera, table => near, far);
    camera.validate().map(|()| camera).map_err(|error| error.to_string())
}

/// The file, for telling where a fault is.
struct Text<'t> {
    text: &'t str,
    path: &'t Path,
}

impl Text<'_> {
    /// Builds each table of an array, and gives it a default name such as `decal 3`.
    fn each<T>(
        &self,
        kind: &str,
        tables: &Option<Vec<Spanned<T>>>,
        mut build: impl FnMut(&T, String) -> Outcome<()>,
    ) -> Result<(), Error> {
        (1..).zip(tables.iter().flatten()).try_for_each(|(number, table): (u32, _)| {
            build(table.get_ref(), format!("{kind} {number}"))
                .map_err(|cause| self.at(table, &format!("{kind} {number}: {cause}")))
        })
    }

    fn one<T>(
        &self,
        name: &str,
        table: &Option<Spanned<T>>,
        build: impl FnOnce(&T) -> Outcome<()>,
    ) -> Result<(), Error> {
        let Some(table) = table else { return Ok(()) };
        build(table.get_ref()).map_err(|cause| self.at(table, &format!("{name}: {cause}")))
    }

    fn at<T>(&self, table: &Spanned<T>, cause: &str) -> Error {
        Error { line: Some(self.line(table.span().start)), ..Error::new(self.path, cause) }
    }

    /// Quotes the line, since serde's message does not name the key of a bad value.
    fn quoting(&self, error: &toml::de::Error) -> Error {
        let line = error.span().map(|span| self.line(span.start));
        let quote = line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default().trim_ascii();
        // Pasted from a page, a space may be none to TOML, and look like one in the message.
        let strange = quote.chars().find(|c| c.is_whitespace() && !c.is_ascii());
        let hint = strange.map_or(String::new(), |c| {
            format!("; the line has U+{:04X}, which is no plain space", u32::from(c))
        });
        let quote: String = quote.chars().filter(|c| !c.is_control()).take(120).collect();
        Error {
            line,
            ..Error::new(self.path, format_args!("`{quote}`: {}{hint}", with_nearest(error.message())))
        }
    }

    fn line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }
}
