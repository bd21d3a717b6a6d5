//! `specula bench frame`, and the scenes that it is meant for.

use serde_json::Value;

use crate::support::Folder;

#[test]
fn it_times_the_picture_that_render_draws() {
    let folder = Folder::with(&[]);
    let printed = folder.succeed("bench frame mirrors --size 96x54 --frames 3 --png timed.png --json").stdout;
    let figures: Value = serde_json::from_str(&printed).unwrap();
    let time = |name: &str| figures[name].as_f64().unwrap();
    assert!(figures["frames"] == 3 && time("first_frame_ms") > 0.0, "{figures}");
    assert!(0.0 < time("median_ms") && time("median_ms") <= time("p99_ms"), "{figures}");

    folder.succeed("render mirrors --size 96x54 -o drawn.png");
    folder.succeed("bench frame mirrors --count 0 --size 96x54 --frames 1 --png none.png");
    let [timed, drawn, none] =
        ["timed.png", "drawn.png", "none.png"].map(|name| std::fs::read(folder.path(name)).unwrap());
    assert!(timed == drawn && timed != none);
}

#[test]
fn it_adds_up_each_kind_of_pass_over_the_views() {
    let run = Folder::with(&[]).succeed("bench frame mirrors --size 96x54 --frames 1 --passes --json");
    let figures: Value = serde_json::from_str(&run.stdout).unwrap();
    let opaque: Vec<_> = figures.as_object().unwrap().keys().filter(|key| key.contains("opaque")).collect();
    assert_eq!(opaque, ["opaque_ms"]);
    assert!(figures["planar_mirror_ms"].is_f64() && figures["decal_multiply_ms"].is_null(), "{figures}");
}

#[test]
fn an_option_that_a_scene_would_ignore_is_refused() {
    let folder = Folder::with(&[]);
    for (scene, option) in [("ssr", "--count"), ("decals", "--moving")] {
        let run = folder.run(&format!("bench frame {scene} {option} 1"), &[]);
        assert!(
            run.status == Some(1) && run.stderr.contains(&format!("takes no {option}")),
            "{}",
            run.stderr
        );
    }
}
