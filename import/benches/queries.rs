//! Times spatial queries in a scene: `cargo bench -p specula-import --bench queries -- SCENE`.
//!
//! The path must be absolute. The rays go through random pixels of the scene's camera, and in random directions from it.

use std::{hint::black_box, time::Instant};

use glam::Vec3;
use specula_ecs::{Layers, Mesh, Ray, SceneBvh, Transform, bench::Random};
use specula_import::Scene;

const RAYS: usize = 20_000;

fn main() -> Result<(), specula_import::Error> {
    for path in std::env::args().skip(1).filter(|word| !word.starts_with('-')) {
        println!("{path}, on {} threads", rayon::current_num_threads());
        run(Scene::load(path, 16.0 / 9.0)?);
    }
    Ok(())
}

fn run(Scene { mut world, assets, camera, .. }: Scene) {
    let (mut bvh, mut random) = (SceneBvh::default(), Random(1));
    time("all meshes' BVHs", 1, |_| assets.build_bvhs());
    let bvhs = assets.all::<Mesh>().iter().map(|(_, mesh)| mesh.bvh());
    let (triangles, nodes) =
        bvhs.fold((0, 0), |sum, bvh| (sum.0 + bvh.primitives().len(), sum.1 + size_of_val(bvh.nodes())));
    println!(
        "{} entities; {triangles} triangles in {} KiB of BVHs",
        world.len(),
        (nodes + 4 * triangles) >> 10
    );

    time("a new top level", 9, |_| drop(SceneBvh::default().query(&world, &assets, 0.0)));
    time("an update, all still", 31, |_| drop(bvh.query(&world, &assets, 0.0)));
    time("an update, 1,000 moved", 31, |_| {
        let meshes = world.query_mut::<&mut Transform>().with::<&specula_ecs::Handle<Mesh>>();
        meshes.into_iter().take(1000).for_each(|transform| transform.position.y += 1e-3);
        drop(bvh.query(&world, &assets, 0.0));
    });

    let query = bvh.query(&world, &assets, 0.0);
    let through_pixel = |_| camera.ray([16, 9], [random.between(0.0, 16.0), random.between(0.0, 9.0)]);
    let camera_rays = Vec::from_iter((0..RAYS).map(through_pixel));
    let any_rays =
        Vec::from_iter((0..RAYS).map(|_| Ray::new(camera.transform.position, random.rotation() * Vec3::X)));
    let hits = Vec::from_iter(camera_rays.iter().filter_map(|&ray| Some((ray, query.cast(ray)?.position))));
    println!("{} of {RAYS} camera rays hit", hits.len());
    time("a camera ray that hits", hits.len(), |index| query.cast(hits[index].0));
    time("a ray in any direction", RAYS, |index| query.cast(any_rays[index]));
    time("a sphere of 5 m at a hit", hits.len(), |index| query.in_sphere(hits[index].1, 5.0, Layers::ALL));
}

fn time<T>(name: &str, runs: usize, mut work: impl FnMut(usize) -> T) {
    let timed = |run| {
        let start = Instant::now();
        black_box(work(run));
        start.elapsed()
    };
    let mut times = Vec::from_iter((0..runs).map(timed));
    times.sort_unstable();
    if let Some((median, slow)) = times.get(runs / 2).zip(times.get(runs * 99 / 100)) {
        println!("{name:<28}median {median:>10.2?}    p99 {slow:>10.2?}");
    }
}
