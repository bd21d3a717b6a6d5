//! An engine's own tables and object keys in a scene file.

use serde::Deserialize;
use specula_ecs::Name;
use specula_import::{Error, Extensions, Options, Scene};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Spawner {
    kind: String,
    wave: Option<Wave>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Wave {
    count: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Health(f32);

fn parse_with(text: &str, extensions: Extensions) -> Result<Scene, Error> {
    Scene::parse_with(text, "level.toml".as_ref(), 1.0, &Options { extensions, ..Options::default() })
}

fn level(text: &str) -> Result<Scene, Error> {
    let tables = Extensions::default().table::<Spawner>("spawner").table::<Wave>("first_wave");
    parse_with(text, tables.object_key::<Health>("health"))
}

fn named<C: hecs::Component + Clone>(scene: &Scene) -> Vec<(String, C)> {
    scene.world.query::<(&Name, &C)>().iter().map(|(name, value)| (name.0.clone(), value.clone())).collect()
}

#[test]
fn tables_become_entities_and_object_keys_become_components() {
    let text = "object = [{ shape = 'box' }, { shape = 'box', name = 'crate', health = 50 }]
        [first_wave]\ncount = 3\n[[spawner]]\nkind = 'bat'\n[[spawner]]\nkind = 'rat'";
    let scene = level(text).unwrap();
    let spawner = |kind: &str| Spawner { kind: kind.into(), wave: None };
    assert_eq!(named(&scene), [("crate".into(), Health(50.0))]);
    assert_eq!(named(&scene), [("first_wave".into(), Wave { count: Some(3) })]);
    assert_eq!(named(&scene), [("spawner 1".into(), spawner("bat")), ("spawner 2".into(), spawner("rat"))]);
    assert_refused(parse_with(text, Extensions::default()), "unknown field `first_wave`");
}

#[test]
fn typos_and_bad_values_are_errors_with_their_lines() {
    for (text, line, cause) in [
        ("\n[[spawnr]]", 2, "did you mean `spawner`?"),
        ("\n[[objects]]", 2, "did you mean `object`?"),
        ("[[object]]\nshape = 'box'\nhelth = 1", 3, "did you mean `health`?"),
        ("[[object]]\nshape = 'box'\nhealth = 'full'", 3, "`health = 'full'`: invalid type"),
        ("[camera]\nhealth = 1", 2, "unknown field `health`"),
        ("\n[[spawner]]\nkind = 'bat'\nwave = { cuont = 1 }", 2, "spawner: unknown field `wave.cuont`"),
        ("\n[[spawner]]", 2, "missing field `kind`"),
    ] {
        assert_eq!(assert_refused(level(text), cause).line, Some(line), "{text}");
    }
}

#[test]
fn a_key_cannot_be_added_twice_or_replace_one_of_specula_s() {
    let none = Extensions::default;
    for extensions in [
        none().table::<Wave>("sun"),
        none().object_key::<Health>("scale"),
        none().table::<Wave>("a").table::<Health>("a"),
    ] {
        assert_refused(parse_with("", extensions), "which is taken");
    }
}
