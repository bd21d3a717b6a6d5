//! All that one camera needs of the world, copied out of it.

mod pixel;
mod stages;
mod sweeps;

use std::ops::Range;

use glam::{UVec2, Vec3};
use hecs::{Entity, World};

pub use self::pixel::Candidate;
use self::sweeps::Sweeps;
use crate::{
    Ambient, AnySweep, Assets, Camera, CameraError, Deformations, DeniedMirror, Fog, Kind, LampLink, Lamps,
    Poses, Problem, Settings, Sky, Stage, Sun, Sweep, Translucents, Verdict, View, ViewKind,
    views::mirrors::MirrorPlanner,
};

/// A snapshot that no later edit of the world can change. Keep it: a steady scene allocates nothing.
///
/// From the start it tracks meshes, decals, paint and reflective boxes.
#[derive(Default)]
pub struct Frame {
    /// The camera's view or the probe's faces, then the mirrors', then the lamps' shadows, then the cascades.
    pub views: Vec<View>,
    /// [`Settings::time`], as it was.
    pub time: f32,
    /// The sun, with its direction in the world and of unit length.
    pub sun: Option<Sun>,
    /// The point and spot lights.
    pub lamps: Lamps,
    /// The sky.
    pub sky: Sky,
    /// The fog.
    pub fog: Option<Fog>,
    /// As [`MeshRecord`](crate::MeshRecord)s number them.
    pub ambients: Vec<Ambient>,
    /// The wind, skins and morphs of the meshes in sight.
    pub deformations: Deformations,
    meshes_differ: bool,
    sweeps: Sweeps,
    translucents: Vec<Translucents>,
    poses: Poses,
    mirrors: MirrorPlanner,
    problems: Vec<Problem>,
}

impl Frame {
    /// Culls and extracts one more kind of component from now on.
    pub fn track<K: Kind>(&mut self) {
        self.sweeps.track::<K>();
    }

    /// Culls and extracts for a camera whose picture has `size` pixels, on the current rayon pool.
    pub fn extract(
        &mut self,
        world: &World,
        assets: &Assets,
        camera: &Camera,
        size: UVec2,
        settings: &Settings,
    ) -> Result<(), CameraError> {
        camera.validate()?;
        let origin = camera.transform.position;
        self.views.clear();
        self.views.push(View::of_camera(camera, size, origin));
        self.run_stages(world, assets, origin, camera.focus, settings);
        Ok(())
    }

    /// Like [`extract`](Self::extract), for some faces of a probe's cube, which share one sweep and the shadows.
    ///
    /// # Panics
    /// If `faces` is empty, or goes past 6.
    pub fn extract_faces(
        &mut self,
        world: &World,
        assets: &Assets,
        position: Vec3,
        faces: Range<u32>,
        side: u32,
        settings: &Settings,
    ) {
        self.views.clear();
        self.views.extend(faces.map(|face| View::of_probe_face(face, side)));
        self.run_stages(world, assets, position, 0.0, settings);
    }

    /// The visible entities of one kind.
    ///
    /// # Panics
    /// If the kind is not [`track`](Self::track)ed.
    pub fn sweep<K: Kind>(&self) -> &Sweep<K> {
        self.sweeps
            .of()
            .unwrap_or_else(|| panic!("the kind `{}` is not tracked; call `track` first", K::NAME))
    }

    /// Whether any mesh has [`Layers`](crate::Layers), a [`Reflectance`](crate::Reflectance) or an [`Ambient`].
    pub fn meshes_differ(&self) -> bool {
        self.meshes_differ
    }

    /// The meshes that a view blends, in order.
    pub fn translucents(&self, view: usize) -> &Translucents {
        &self.translucents[view]
    }

    /// The visible entities of every kind.
    pub fn sweeps(&self) -> impl Iterator<Item = &dyn AnySweep> {
        self.sweeps.iter()
    }

    /// The point of the world that records and views are relative to: the camera's position.
    pub fn origin(&self) -> Vec3 {
        self.poses.origin()
    }

    /// The entities that are not drawn as they ask.
    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.problems.iter().chain(self.sweeps_with_lamps().flat_map(AnySweep::problems)).copied()
    }

    /// The visible mirrors that the budget left without a view.
    pub fn denied_mirrors(&self) -> &[DeniedMirror] {
        &self.mirrors.denied
    }

    /// Whether every part of every mirror entity that a view sees has a mirror's view.
    pub fn mirrors_suffice(&self, view: usize) -> bool {
        self.mirrors.wholly_flat && self.mirrors.denied.iter().all(|denied| denied.view != view)
    }

    /// Why a view does or does not draw an entity, while the world is as it was extracted.
    /// `None` if the entity has nothing to draw.
    pub fn explain(&self, world: &World, assets: &Assets, view: usize, entity: Entity) -> Option<Verdict> {
        let stage = Stage { world, assets, poses: &self.poses, views: &self.views };
        let verdicts =
            self.sweeps_with_lamps().filter_map(|sweep| sweep.explain(&stage, &self.views[view], entity));
        verdicts.min_by_key(|&verdict| verdict != Verdict::Drawn)
    }

    /// `camera`, `mirror_1`, `mirror_1.mirror_2` for the second mirror in the first, or `cascade_0`.
    pub fn view_name(&self, view: usize) -> String {
        match self.views[view].kind {
            ViewKind::Camera => "camera".into(),
            ViewKind::ProbeFace(face) => format!("face_{face}"),
            ViewKind::Cascade(cascade) => format!("cascade_{cascade}"),
            ViewKind::LampShadow(LampLink { lamp, face: None, .. }) => format!("lamp_{lamp}"),
            ViewKind::LampShadow(LampLink { lamp, face: Some(face), .. }) => {
                format!("lamp_{lamp}.face_{face}")
            }
            ViewKind::Mirror(link) => {
                let number = self.mirrors_in(link.parent).take_while(|&sibling| sibling <= view).count();
                let within = if link.parent == 0 { String::new() } else { self.view_name(link.parent) + "." };
                format!("{within}mirror_{number}")
            }
        }
    }

    /// The views of the mirrors that a view sees.
    pub fn mirrors_in(&self, view: usize) -> impl Iterator<Item = usize> {
        (0..self.views.len())
            .filter(move |&other| self.views[other].mirror().is_some_and(|link| link.parent == view))
    }

    /// The sun's views, from the finest.
    pub fn cascades(&self) -> impl Iterator<Item = usize> {
        (0..self.views.len()).filter(|&view| matches!(self.views[view].kind, ViewKind::Cascade(_)))
    }

    /// The views of the lamps' shadow maps, with their numbers.
    pub fn lamp_shadows(&self) -> impl Iterator<Item = (usize, &View, LampLink)> {
        self.views.iter().enumerate().filter_map(|(index, view)| match view.kind {
            ViewKind::LampShadow(link) => Some((index, view, link)),
            _ => None,
        })
    }

    fn sweeps_with_lamps(&self) -> impl Iterator<Item = &dyn AnySweep> {
        self.sweeps().chain(self.lamps.sweeps())
    }
}
