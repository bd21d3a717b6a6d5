//! `specula bench cull`: boxes strewn through a cube of 1 km, and views that turn in its middle.

use std::{collections::HashSet, num::NonZeroUsize, time::Instant};

use anyhow::Result;
use rayon::prelude::*;
use specula::{
    bytemuck,
    ecs::{self, Kind, Pose, Poses, Stage, Sweep, Verdict, View},
    hecs::DynamicBundle,
    prelude::*,
};

use super::{Figures, figures};
use crate::random::Random;

#[derive(clap::Args)]
pub struct Options {
    /// How many boxes there are
    #[arg(long, value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    entities: u32,
    /// What they are
    #[arg(long, default_value = "mesh")]
    kind: Subject,
    /// The share of them that move in every frame
    #[arg(long, default_value = "0", value_parser = fraction, value_name = "FRACTION")]
    moving: f64,
    /// How many views there are
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u32).range(1..=4096))]
    views: u32,
    /// How many threads cull [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// How many frames are timed
    #[arg(long, default_value = "360", value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Prints one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    Mesh,
    Decal,
    Reflective,
}

struct Moving;

const WARM_UP: u32 = 4;

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

pub fn run(options: &Options) -> Result<Figures> {
    let mut assets = Assets::default();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, usize::from)).build()?;
    let cube = Mesh::cube();
    let doubled = cube.vertices().iter().map(|&vertex| Vertex { position: 2.0 * vertex.position, ..vertex });
    let cube = assets.add(Mesh::new(doubled.collect(), cube.indices().to_vec())?);
    let materials: [_; 16] = std::array::from_fn(|_| assets.add(Material::default()));
    Ok(pool.install(|| match options.kind {
        Subject::Mesh => measure::<Handle<Mesh>>(
            options,
            &assets,
            strew(options, |pose, index| (pose, cube, materials[index % 16])),
        ),
        Subject::Decal => {
            measure::<Decal>(options, &assets, strew(options, |pose, _| (pose, Decal::default())))
        }
        Subject::Reflective => {
            measure::<Reflective>(options, &assets, strew(options, |pose, _| (pose, Reflective::default())))
        }
    }))
}

fn strew<B: DynamicBundle>(options: &Options, components: impl Fn(Transform, usize) -> B) -> World {
    let (mut world, mut random) = (World::new(), Random(1));
    for index in 0..options.entities as usize {
        let pose = Transform {
            position: random.vector(-500.0, 500.0),
            rotation: random.rotation(),
            scale: random.vector(0.25, 2.0),
        };
        let entity = world.spawn(components(pose, index));
        let movers = |count: usize| (count as f64 * options.moving).floor();
        if movers(index + 1) > movers(index) {
            world.insert_one(entity, Moving).expect("it was just spawned");
        }
    }
    world
}

fn measure<K: Kind>(options: &Options, assets: &Assets, mut world: World) -> Figures {
    let (mut sweep, mut poses, mut views) = (Sweep::<K>::default(), Poses::default(), Vec::new());
    let (mut times, mut visible, mut missed) = (Vec::new(), 0, 0);
    let last = WARM_UP.saturating_add(options.frames);
    for frame in 0..=last {
        step(&mut world, frame);
        let start = Instant::now();
        views.clear();
        views.extend((0..options.views).map(|index| view(frame + 60 * index)));
        poses.resolve(&world, Vec3::ZERO);
        let stage = Stage { world: &world, assets, poses: &poses, views: &views };
        sweep.run(&stage);
        times.extend((frame > WARM_UP).then(|| start.elapsed()));

        if frame == 0 {
            visible = (0..views.len()).map(|view| sweep.instances(view).len()).sum();
        }
        if frame == 0 || frame == last {
            missed += count_missed(&sweep, &stage);
        }
    }
    let mut figures = figures(times);
    figures.extend([("visible".into(), visible.into()), ("missed".into(), missed.into())]);
    figures
}

/// Moves the movers up and down on alternate frames.
fn step(world: &mut World, frame: u32) {
    let rise = if frame % 2 == 1 { 0.05 } else { -0.05 };
    for archetype in world.archetypes().filter(|archetype| frame > 0 && archetype.has::<Moving>()) {
        if let Some(mut poses) = archetype.get::<&mut Transform>() {
            poses.par_iter_mut().with_min_len(4096).for_each(|pose| pose.position.y += rise);
        }
    }
}

fn view(degrees: u32) -> View {
    let transform = Transform::IDENTITY.rotated(Quat::from_rotation_y((degrees as f32).to_radians()));
    let camera = Camera {
        transform,
        projection: Projection::Perspective { fov: 60f32.to_radians() },
        near: 0.1,
        far: 1000.0,
        ..Camera::default()
    };
    View::of_camera(&camera, [1920, 1080].into(), Vec3::ZERO)
}

/// What the scalar test keeps, and whose pose is in none of the view's records. Each record starts with its pose.
fn count_missed<K: Kind>(sweep: &Sweep<K>, stage: &Stage<'_>) -> usize {
    let records: Vec<_> =
        sweep.pages().flatten().map(|record| &bytemuck::bytes_of(record)[..size_of::<Pose>()]).collect();
    let in_view = |(index, view): (usize, &View)| {
        let listed: HashSet<_> =
            sweep.instances(index).iter().map(|&record| records[record as usize]).collect();
        let mut query = stage.world.query::<(Entity, &Transform)>();
        let kept = query
            .iter()
            .filter(|&(entity, _)| ecs::verdict::<K>(stage, view, entity) == Some(Verdict::Drawn));
        kept.filter(|(_, pose)| !listed.contains(bytemuck::bytes_of(&Pose::from(&pose.to_affine())))).count()
    };
    stage.views.par_iter().enumerate().map(in_view).sum()
}
