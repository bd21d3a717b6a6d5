//! All that one camera needs of the world, copied out of it.

mod pixel;

use std::{any::Any, ops::Range};

use glam::{UVec2, Vec3};
use hecs::{Entity, World};

pub use self::pixel::Candidate;
use crate::{
    Ambient, AnySweep, Assets, Camera, CameraError, Decal, Deformations, DeniedMirror, Fog, Handle, Kind,
    LampLink, Lamps, Mesh, Poses, Problem, Reflective, Settings, Sky, Stage, Sun, Sweep, Translucents,
    Verdict, View, ViewKind, lights,
    views::{cascades, mirrors::MirrorPlanner},
};

/// A snapshot that no later edit of the world can change. Keep it: a steady scene allocates nothing.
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
    sweeps: Vec<Box<dyn AnySweep>>,
    translucents: Vec<Translucents>,
    poses: Poses,
    mirrors: MirrorPlanner,
    problems: Vec<Problem>,
}

impl Default for Frame {
    /// An empty frame that tracks meshes, decals and reflective boxes.
    fn default() -> Self {
        let mut frame = Self {
            views: Vec::new(),
            time: 0.0,
            sun: None,
            lamps: Lamps::default(),
            sky: Sky::default(),
            fog: None,
            ambients: Vec::new(),
            deformations: Deformations::default(),
            sweeps: Vec::new(),
            translucents: Vec::new(),
            poses: Poses::default(),
            mirrors: MirrorPlanner::default(),
            problems: Vec::new(),
        };
        frame.track::<Handle<Mesh>>();
        frame.track::<Decal>();
        frame.track::<crate::Paint>();
        frame.track::<Reflective>();
        frame
    }
}

impl Frame {
    /// Culls and extracts one more kind of component from now on.
    pub fn track<K: Kind>(&mut self) {
        if self.find::<K>().is_none() {
            self.sweeps.push(Box::<Sweep<K>>::default());
        }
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
        self.find().unwrap_or_else(|| panic!("the kind `{}` is not tracked; call `track` first", K::NAME))
    }

    /// The meshes that a view blends, in order.
    pub fn translucents(&self, view: usize) -> &Translucents {
        &self.translucents[view]
    }

    /// The visible entities of every kind.
    pub fn sweeps(&self) -> impl Iterator<Item = &dyn AnySweep> {
        self.sweeps.iter().map(Box::as_ref)
    }

    /// The point of the world that records and views are relative to: the camera's position.
    pub fn origin(&self) -> Vec3 {
        self.poses.origin()
    }

    /// The entities that are not drawn as they ask.
    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.problems
            .iter()
            .chain(self.sweeps().chain(self.lamps.sweeps()).flat_map(AnySweep::problems))
            .copied()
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
        let sweeps = self.sweeps().chain(self.lamps.sweeps());
        let verdicts = sweeps.filter_map(|sweep| {
            let verdict = sweep.explain(&stage, &self.views[view], entity)?;
            // Some faults show only as the record is made.
            let problem = sweep.problems().iter().find(|problem| problem.entity == entity);
            Some(problem.filter(|_| verdict == Verdict::Drawn).map_or(verdict, |it| Verdict::Fault(it.fault)))
        });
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

    fn run_stages(&mut self, world: &World, assets: &Assets, origin: Vec3, focus: f32, settings: &Settings) {
        self.place(world, assets, origin, settings.time);

        self.mirrors.gather(world, assets, &self.poses, &mut self.problems);
        self.mirrors.plan(&mut self.views, &settings.mirrors, origin);

        let receivers = self.views.len();

        self.lamps.gather(&Stage { world, assets, poses: &self.poses, views: &self.views });
        self.lamps.plan_shadows(world, &mut self.views, &settings.lamp_shadows);

        Ambient::gather(world, &mut self.ambients, &mut self.problems);
        self.sky = lights::brightest(world, assets, &self.poses, &mut self.problems).unwrap_or_default();
        self.fog = lights::brightest(world, assets, &self.poses, &mut self.problems);
        self.sun = lights::brightest(world, assets, &self.poses, &mut self.problems);
        if let Some(sun) = self.sun.filter(|sun| sun.shadow_distance > 0.0) {
            self.views.extend(cascades::of(
                &sun,
                &self.views[..receivers],
                origin,
                focus,
                settings.shadow_texels,
            ));
        }
        if let (Some(camera), View { kind: ViewKind::Camera, frustum, size, .. }) =
            (settings.cull_from, &mut self.views[0])
        {
            *frustum = View::of_camera(&camera, *size, origin).frustum;
        }

        let stage = Stage { world, assets, poses: &self.poses, views: &self.views };
        self.sweeps.iter_mut().for_each(|sweep| sweep.run(&stage));
        self.deformations.extract(world, &self.poses, self.time, Self::meshes(&mut self.sweeps));

        let mut translucents = std::mem::take(&mut self.translucents);
        translucents.resize_with(translucents.len().max(self.views.len()), Translucents::default);
        for (index, (order, view)) in translucents.iter_mut().zip(&self.views).enumerate() {
            order.sort(self.sweep(), assets, index, view);
        }
        self.translucents = translucents;
    }

    fn place(&mut self, world: &World, assets: &Assets, origin: Vec3, time: f32) {
        self.time = time;
        self.problems.clear();
        self.poses.resolve(world, origin);
        self.poses.deform(world, assets);
    }

    fn meshes(sweeps: &mut [Box<dyn AnySweep>]) -> &mut Sweep<Handle<Mesh>> {
        (sweeps[0].as_mut() as &mut dyn Any).downcast_mut().expect("meshes are tracked first")
    }

    fn find<K: Kind>(&self) -> Option<&Sweep<K>> {
        self.sweeps().find_map(|sweep| (sweep as &dyn Any).downcast_ref())
    }
}
