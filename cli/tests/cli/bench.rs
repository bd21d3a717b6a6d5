//! `specula bench`.

use serde_json::Value;
use specula::ecs::culling::InstructionSet;

use crate::support::Folder;

fn cull(options: &str) -> Value {
    serde_json::from_str(
        &Folder::with(&[]).succeed(&format!("bench cull --frames 3 --json {options}")).stdout,
    )
    .unwrap()
}

#[test]
fn every_kind_sees_its_tenth_of_the_boxes_and_misses_none() {
    for kind in ["mesh", "decal", "paint", "reflective", "mesh --static"] {
        let figures = cull(&format!("--entities 10000 --kind {kind}"));
        assert!((977..=1074).contains(&figures["visible"].as_u64().unwrap()), "{figures}");
        assert!(
            figures["missed"] == 0 && figures["median_ms"].is_f64() && figures["p99_ms"].is_f64(),
            "{figures}"
        );
    }
}

#[test]
fn views_add_up_and_movers_are_not_missed() {
    let figures = cull("--entities 10000 --views 6 --moving 0.5 --threads 2");
    assert!(figures["visible"].as_u64().unwrap() > 5000 && figures["missed"] == 0, "{figures}");
}

#[test]
fn every_instruction_set_sees_the_same_in_each_world_and_is_named() {
    let sets: Vec<_> = InstructionSet::available().map(InstructionSet::name).collect();
    assert_eq!(cull("--entities 1")["instruction_set"], sets[0]);
    for (option, count) in [("meshes", 500), ("hierarchy", 10)] {
        let options = format!("--entities 5000,5000 --{option} {count} --instruction-set {}", sets.join(","));
        let study = cull(&options);
        for (index, &set) in sets.iter().enumerate() {
            let row = &study["rows"][2 * index];
            assert!(row["instruction_set"] == set && row[option] == count && row["missed"] == 0, "{row}");
            assert!(row["visible"].as_u64() > Some(300) && row["visible"] == study["rows"][0]["visible"]);
        }
    }
    let table = Folder::with(&[]).succeed("bench cull --frames 1 --entities 1,2").stdout;
    assert!(table.contains(sets[0]), "{table}");
}

#[test]
fn an_empty_world_has_nothing_visible() {
    assert_eq!(cull("--entities 0")["visible"], 0);
}

#[test]
fn all_paths_see_the_same_in_each_layout_and_a_study_saves_the_figures() {
    let folder = Folder::with(&[]);
    let lists =
        "--entities 300,3000 --moving 0.1 --layout uniform,clustered,city --path scalar,vector,static";
    let run = folder.succeed(&format!("bench cull --frames 1 {lists} -o a.md -o a.json -o a.svg"));
    assert_eq!((run.stdout.lines().count(), &run.stdout), (2 + 18, &folder.read("a.md")));
    let study: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    for layout in study["rows"].as_array().unwrap().chunks(6) {
        let visible: Vec<_> = layout.iter().map(|row| row["visible"].as_u64().unwrap()).collect();
        assert_eq!(visible, visible[..2].repeat(3));
        assert!(layout.iter().all(|row| row["missed"] == 0 && row["floors"].is_f64()));
    }
    let plot = folder.read("a.svg");
    assert!(
        plot.contains(">city, static<") && plot.contains(">one read<") && !plot.contains("NaN"),
        "{plot}"
    );
}

#[test]
fn a_static_decal_is_refused() {
    let run = Folder::with(&[]).run("bench cull --entities 1 --kind decal --static", &[]);
    assert!(run.status == Some(1) && run.stderr.contains("only meshes can be static"), "{}", run.stderr);
}
