//! The scene-file keys of transparency, material layers and surface shaders.

use glam::{Vec3, Vec4};
use specula_ecs::{BlendMode, Clearcoat, Film, Liquid, Material, Sheen, Specular, Water};

use crate::support::*;

fn file(keys: &str) -> String {
    format!("[[object]]\nshape = 'quad'\nmaterial = {{ {keys} }}")
}

fn read(keys: &str) -> Material {
    material(&parse(&file(keys)))
}

#[test]
fn an_alpha_blends_unless_it_cuts() {
    assert_eq!(read("alpha = 0.25"), Material { alpha: 0.25, blended: true, ..Material::default() });
    assert!(read("blended = true").blended && !read("alpha = 0.25, alpha_cutoff = 0.5").blended);
}

#[test]
fn glass_and_liquids_start_from_their_own_defaults() {
    assert_eq!(read("transmission = 1, ior = 2"), Material { ior: 2.0, ..Material::glass(Vec3::ONE) });
    assert_eq!(read("transmission = 0"), Material::default());
    assert_eq!(read("water = {}"), Liquid::Water(Water::default()).into());
    let water =
        Water { absorption: Vec3::new(1.0, 2.0, 3.0), wave_height: 4.0, wave_length: 5.0, speed: 6.0 };
    let keys = "water = { absorption = [1, 2, 3], wave_height = 4, wave_length = 5, speed = 6 }";
    assert_eq!(read(keys).liquid, Some(Liquid::Water(water)));
    let film = Liquid::Film(Film { sheen: 2.0, image: 0.5, bumps: 3.0 });
    assert_eq!(
        read("film = { sheen = 2, image = 0.5, bumps = 3 }, roughness = 0.25"),
        Material { roughness: 0.25, ..film.into() }
    );
    assert_refused(load(&[("a.toml", file("water = {}, film = {}").as_bytes())]), "not both");
}

#[test]
fn finishes() {
    let found = read(
        "specular = 0.5, specular_color = [1, 0, 0], clearcoat = 1, clearcoat_roughness = 0.25, sheen = [0, 1, 0], sheen_roughness = 0.75",
    );
    assert_eq!(found.specular, Specular { strength: 0.5, color: Vec3::X, ..Specular::default() });
    assert_eq!(found.clearcoat, Clearcoat { strength: 1.0, roughness: 0.25, ..Clearcoat::default() });
    assert_eq!(found.sheen, Sheen { color: Vec3::Y, roughness: 0.75, ..Sheen::default() });
}

#[test]
fn a_blend_mode_turns_blending_on() {
    let additive = Material { blended: true, blend_mode: BlendMode::Additive, ..Material::default() };
    assert_eq!(read("blend = 'additive'"), additive);
    assert_eq!(read("blend = 'premultiplied'").blend_mode, BlendMode::Premultiplied);
}

#[test]
fn volumes_films_anisotropy_and_diffuse_transmission() {
    let Material { volume, dispersion, .. } =
        read("thickness = 2, attenuation_color = [1, 0, 0], attenuation_distance = 3, dispersion = 4");
    assert_eq!((volume.thickness, volume.attenuation_color), (2.0, Vec3::X));
    assert_eq!((volume.attenuation_distance, dispersion), (3.0, 4.0));
    let film = read("iridescence = 1, iridescence_ior = 2, iridescence_thickness = 300").iridescence;
    assert_eq!((film.strength, film.ior, film.thickness), (1.0, 2.0, 300.0));
    let brushed = read("anisotropy = 0.5, anisotropy_rotation = 180").anisotropy;
    assert_eq!((brushed.strength, brushed.rotation), (0.5, std::f32::consts::PI));
    let leaf = read("color = [0, 1, 0], diffuse_transmission = 0.5").diffuse_transmission;
    assert_eq!((leaf.strength, leaf.color), (0.5, Vec3::Y));
    assert_eq!(read("diffuse_transmission_color = [0, 0, 1]").diffuse_transmission.color, Vec3::Z);
}

#[test]
fn a_shader_lies_beside_the_file_and_takes_parameters() {
    let text = file("shader = 'own.wgsl', parameters = [1, 2, 3, 4, 5]");
    let scene = load(&[("a.toml", text.as_bytes()), ("own.wgsl", "\u{feff}// own".as_bytes())]).unwrap();
    let Material { shader, parameters, .. } = material(&scene);
    assert_eq!(scene.assets.get(shader.unwrap()).unwrap().source, "// own");
    assert_eq!(parameters, [Vec4::new(1.0, 2.0, 3.0, 4.0), Vec4::X * 5.0, Vec4::ZERO, Vec4::ZERO]);
    assert!(scene.files[1].ends_with("own.wgsl"));
    assert_refused(load(&[("a.toml", file("parameters = [1]").as_bytes())]), "for a `shader`");
}
