//! `specula bench`.

use serde_json::Value;

use crate::support::Folder;

fn cull(options: &str) -> Value {
    serde_json::from_str(
        &Folder::with(&[]).succeed(&format!("bench cull --frames 3 --json {options}")).stdout,
    )
    .unwrap()
}

#[test]
fn every_kind_sees_its_tenth_of_the_boxes_and_misses_none() {
    for kind in ["mesh", "decal", "reflective"] {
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
fn an_empty_world_has_nothing_visible() {
    assert_eq!(cull("--entities 0")["visible"], 0);
}
