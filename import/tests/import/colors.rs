//! The forms of a colour in a scene file.

use specula_ecs::Sun;

use crate::support::*;

#[test]
fn a_hex_colour_is_srgb() {
    for (text, linear) in [
        ("'#ff8000'", [1.0, 0.215_861, 0.0]),
        ("'#F08'", [1.0, 0.0, 0.246_201]),
        ("[200.0, 9, 0]", [200.0, 9.0, 0.0]),
    ] {
        assert_near(only::<Sun>(&parse(&format!("sun.color = {text}"))).color, linear);
    }
    for text in ["'#ff80'", "'ff8000'", "'#gg0000'", "'#é00'"] {
        assert_refused(load(&[("a.toml", format!("sun.color = {text}").as_bytes())]), "such as \"#ff8000\"");
    }
}

#[test]
fn a_colour_in_bytes_is_refused_with_its_hex_form() {
    for key in [
        "sun.color = ?",
        "fog.color = ?",
        "environment.sky = ?",
        "point_light = [{ position = [0, 0, 0], color = ? }]",
        "object = [{ shape = 'box', material.color = ? }]",
        "object = [{ shape = 'box', material.emissive = ? }]",
    ] {
        let text = format!("\n{}", key.replace('?', "[255, 128, 0]"));
        let error = assert_refused(load(&[("a.toml", text.as_bytes())]), "from 0 to 1. Write \"#ff8000\"");
        assert_eq!(error.line, Some(2));
    }
    assert_refused(
        load(&[("a.toml", b"object = [{ shape = 'box', material.color = [40, 40, 40] }]")]),
        "#282828",
    );
    parse("environment = { sky = [200, 200, 200], ground = [45, 6, 14] }\nfog.color = [801, 255, 0]");
}
