//! Times culling with no GPU: `cargo bench -p specula-ecs --bench cull -- WORD` runs the rows whose name has the word.
//! `RAYON_NUM_THREADS` sets the threads.

mod wide;

use std::time::Duration;

use specula_ecs::bench::{Layout, Path, Subject, Workload};

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let million = Workload::default();
    let workloads = [
        ("1M, still", million),
        ("1M, all moving", Workload { moving: 1.0, ..million }),
        ("1M, 6 views", Workload { views: 6, frames: 120, ..million }),
        ("1M, static", Workload { path: Path::Static, ..million }),
        ("1M, 5000 meshes", Workload { meshes: 5000, ..million }),
        ("1M, ten-node hierarchies", Workload { hierarchy: 10, frames: 120, ..million }),
        ("1M, scalar", Workload { path: Path::Scalar, frames: 60, ..million }),
        ("1M, clustered", Workload { layout: Layout::Clustered, ..million }),
        ("1M, city", Workload { layout: Layout::City, ..million }),
        ("1M multiply decals", Workload { subject: Subject::Decal, ..million }),
        ("1M deferred decals", Workload { subject: Subject::Paint, ..million }),
        ("1M reflective boxes", Workload { subject: Subject::Reflective, ..million }),
        ("100k, 6 views", Workload { entities: 100_000, views: 6, ..million }),
        ("10k, still", Workload { entities: 10_000, ..million }),
    ];
    println!(
        "{:<44}{:>12}{:>12}",
        format!("{} threads", rayon::current_num_threads()),
        "median ms",
        "minimum ms"
    );
    for (name, workload) in workloads.into_iter().filter(|(name, _)| wanted(name)) {
        let outcome = rayon::scope(|_| workload.run()).expect("the settings go together");
        assert_eq!(outcome.missed, 0, "{name}");
        print(name, outcome.times);
    }
    for (what, count, build) in wide::WORLDS {
        for count in [count / 10, count] {
            let name = format!("wide: {count} {what}");
            if wanted(&name) {
                print(&name, wide::time(build, count));
            }
        }
    }
}

fn print(name: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let [median, minimum] = [times.len() / 2, 0].map(|rank| times[rank].as_secs_f64() * 1e3);
    println!("{name:<44}{median:>12.4}{minimum:>12.4}");
}
