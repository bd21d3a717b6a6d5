//! Each key of a scene file reaches its component or setting.

use glam::{Affine2, Vec2, Vec3};
use specula_ecs::{
    probes::{PlacedProbe, ProbeLayout, ProbeSite},
    *,
};

use crate::support::*;

const POSE: &str = "center = [1, 2, 3]\nhalf_extents = [4, 5, 6]\nforward = [0, -2, 0]\nup = [0, 0, 1]";

#[test]
fn an_empty_file_has_the_defaults_and_no_light() {
    let scene = parse("");
    assert_eq!(
        (scene.settings, scene.world.len(), scene.camera.validate()),
        (Settings::default(), 0, Ok(()))
    );
}

#[test]
fn camera() {
    let text = "camera = { position = [1, 2, 3], look_at = [5, 2, 3], up = [0, 0, 1], fov = 30, near = 0.5, far = 70 }";
    let Camera { transform, projection, near, far, .. } = parse(text).camera;
    assert_near(transform.position, [1.0, 2.0, 3.0]);
    assert_near(transform.rotation * Vec3::NEG_Z, Vec3::X);
    assert_near(transform.rotation * Vec3::Y, Vec3::Z);
    assert_eq!((projection, near, far), (Projection::Perspective { fov: 30f32.to_radians() }, 0.5, 70.0));
    assert_eq!(parse("camera.ortho_height = 8").camera.projection, Projection::Orthographic { height: 8.0 });
}

#[test]
fn settings() {
    let Settings { post, mirrors, screen_space: trace, .. } = parse(
        "post = { exposure = 2, tonemap = 'none', antialias = false }
         mirrors = { views = 3, frames = 1.5, depth = 4.0 }
         screen_space = { max_roughness = 0.25, reach = 5, thickness = 0.5, steps = 7, blur = 3 }",
    )
    .settings;
    assert_eq!((post.exposure, post.tonemap, post.antialias), (2.0, Tonemap::None, false));
    assert_eq!((mirrors.views, mirrors.frames, mirrors.depth), (3, 1.5, 4));
    assert_eq!(
        (trace.max_roughness, trace.reach, trace.thickness, trace.steps, trace.blur),
        (0.25, 5.0, 0.5, 7, 3.0)
    );
}

#[test]
fn lights() {
    let scene = parse(
        "environment = { sky = [1, 2, 3], ground = [4, 5, 6], reflections = false }
         sun = { direction = [1, -2, 0], color = [7, 8, 9], illuminance = 10, shadow_distance = 11, shadow_texels = 64 }",
    );
    let (sky, sun) = (only::<Sky>(&scene), only::<Sun>(&scene));
    assert_eq!((sky.above.into(), sky.below.into()), ([1.0, 2.0, 3.0], [4.0, 5.0, 6.0]));
    assert_eq!((sun.direction.into(), sun.color.into()), ([1.0, -2.0, 0.0], [7.0, 8.0, 9.0]));
    assert_eq!((sun.illuminance, sun.shadow_distance), (10.0, 11.0));
    assert_eq!((scene.settings.environment_reflections, scene.settings.shadow_texels), (false, 64));
}

#[test]
fn object() {
    let marks = |keys: &str| {
        let scene = parse(&format!("[[object]]\nshape = 'quad'\n{keys}"));
        [
            all::<Hidden>(&scene).len(),
            all::<NoShadow>(&scene).len(),
            all::<NotInMirrors>(&scene).len(),
            all::<Mirror>(&scene).len(),
        ]
    };
    assert_eq!(marks("hidden = false\nshadow = true\nin_mirrors = true\nmirror = false"), [0; 4]);
    assert_eq!(marks("hidden = true"), [1, 0, 0, 0]);
    assert_eq!(marks("shadow = false"), [0, 1, 0, 0]);
    assert_eq!(marks("in_mirrors = false"), [0, 0, 1, 0]);

    let scene = parse(
        "[[object]]\nname = 'pond'\nshape = 'quad'\nmirror = true\nmirror_priority = -2
         reflectivity = 3\nenvironment_gain = 5\nlayers = [1, 7]",
    );
    let dials = only::<Reflectance>(&scene);
    assert_eq!((dials.reflectivity, dials.environment_gain), (3.0, 5.0));
    assert_eq!((only::<Name>(&scene).0, only::<Mirror>(&scene).priority), ("pond".into(), -2));
    assert_eq!((only::<Layers>(&scene), material(&scene)), (Layers(0b1000_0010), Material::chrome()));
}

#[test]
fn shapes() {
    for (shape, mesh) in [("quad", Mesh::quad()), ("box", Mesh::cube()), ("sphere", Mesh::sphere())] {
        let scene = parse(&format!("object = [{{ shape = '{shape}' }}]"));
        assert_eq!(scene.assets.get(only::<Handle<Mesh>>(&scene)).unwrap().vertices(), mesh.vertices());
    }
}

#[test]
fn an_object_is_scaled_then_turned_about_x_y_and_z_then_moved() {
    let scene = parse(
        "[[object]]\nshape = 'box'\nscale = [1, 2, 3]\nrotation = [90, 90, 180]\nposition = [10, 0, 0]",
    );
    // (1, 2, 3) turns to (1, -3, 2), to (2, -3, -1), and to (-2, 3, -1).
    assert_near(placed(&scene)[0].1.transform_point3(Vec3::ONE), [8.0, 3.0, -1.0]);
}

#[test]
fn material_factors() {
    let found = material(&parse(
        "[[object]]\nshape = 'box'\n[object.material]\ncolor = [0.1, 0.2, 0.3]\nmetallic = 1\nroughness = 0.5
         emissive = [4, 5, 6]\nunlit = true\ndouble_sided = true\nalpha_cutoff = 0.25",
    ));
    assert_eq!((found.color.into(), found.emissive.into()), ([0.1, 0.2, 0.3], [4.0, 5.0, 6.0]));
    assert_eq!((found.metallic, found.roughness, found.alpha_cutoff), (1.0, 0.5, Some(0.25)));
    assert!(found.unlit && found.double_sided);
}

#[test]
fn material_textures_lie_beside_the_file() {
    use ColorSpace::{Linear, Srgb};
    let slots = [
        ("color", Srgb),
        ("metallic_roughness", Linear),
        ("normal", Linear),
        ("occlusion", Linear),
        ("emissive", Srgb),
    ];
    for (slot, (key, space)) in slots.into_iter().enumerate() {
        let text = format!(
            "[[object]]\nshape = 'box'\nmaterial = {{ {key}_texture = '../a.png', texture_repeat = [2, 3] }}"
        );
        let scene = load(&[("in/scene.toml", text.as_bytes()), ("a.png", &png([1, 2, 3, 4]))]).unwrap();
        let (found, textures) = (material(&scene), material(&scene).textures());
        let image = scene.assets.get(textures[slot].unwrap().image).unwrap();
        assert_eq!((image.texels(), image.space()), (&[1, 2, 3, 4][..], space));
        assert_eq!(textures[slot].unwrap().transform, Affine2::from_scale(Vec2::new(2.0, 3.0)));
        assert_eq!((textures.iter().flatten().count(), scene.files.len()), (1, 2));
        // A factor of zero would hide its texture.
        assert_eq!((found.metallic == 1.0, found.emissive == Vec3::ONE), (slot == 1, slot == 4));
    }
}

#[test]
fn decal() {
    let scene = parse(&format!(
        "[[decal]]\n{POSE}\nname = 'soot'\ncolor = [0.1, 0.2, 0.3]\nopacity = 0.4\nsoftness = 0.5\nfacing_cos = -0.6\nlayers = [2]"
    ));
    let decal = only::<Decal>(&scene);
    assert_eq!((decal.color.into(), decal.opacity, decal.softness), ([0.1, 0.2, 0.3], 0.4, 0.5));
    assert_eq!((decal.facing_cos, decal.layers, only::<Name>(&scene).0), (-0.6, Layers(4), "soot".into()));
    assert_near(only::<Transform>(&scene).to_affine().transform_point3(Vec3::ONE), [-3.0, 8.0, 8.0]);
}

#[test]
fn paint() {
    let load = |keys: &str| {
        let text = format!("decals.atlas = 64\n[[paint]]\n{POSE}\n{keys}");
        let scene = load(&[("scene.toml", text.as_bytes()), ("a.png", &png([1, 2, 3, 4]))]).unwrap();
        let paint = only::<Paint>(&scene);
        let space = |image: Option<_>| image.map(|image| scene.assets.get::<Image>(image).unwrap().space());
        assert_eq!(scene.settings.decal_atlas, 64);
        (Paint { image: None, normal_image: None, ..paint }, [paint.image, paint.normal_image].map(space))
    };
    let srgb = [Some(ColorSpace::Srgb), None];
    assert_eq!(load("image = 'a.png'"), (Paint::color(Vec3::ONE), srgb));
    assert_eq!(load("mask = 'a.png'\npuddle = true"), (Paint::puddle(), srgb));
    let keys = "color = [1, 0, 0]; roughness = 0.1; metallic = 0.2; emissive = [0, 1, 0]; darken = 0.3; flatten = 0.4
        normal_image = 'a.png'; normal_scale = 2; order = -3; opacity = 0.5; softness = 0.6; facing_cos = 0.7; layers = [1]";
    let expected = Paint {
        roughness: Some(0.1),
        metallic: Some(0.2),
        emissive: Some(Vec3::Y),
        darken: 0.3,
        flatten: 0.4,
        normal_scale: 2.0,
        order: -3,
        opacity: 0.5,
        softness: 0.6,
        facing_cos: 0.7,
        layers: Layers(2),
        ..Paint::color(Vec3::X)
    };
    assert_eq!(load(&keys.replace(';', "\n")), (expected, [None, Some(ColorSpace::Linear)]));
}

#[test]
fn reflective() {
    let scene = parse(&format!(
        "[[reflective]]\n{POSE}\nname = 'wet'\nstrength = 0.1\ntint = [0.2, 0.3, 0.4]\nreach = 5\nthickness = 0.6
         steps = 7\nfacing_cos = 0.8\nfresnel = true\nroughness = 0.9"
    ));
    let found = only::<Reflective>(&scene);
    assert_eq!(
        (found.strength, found.tint.into(), found.reach, found.thickness),
        (0.1, [0.2, 0.3, 0.4], 5.0, 0.6)
    );
    assert_eq!((found.steps, found.facing_cos, found.fresnel, found.roughness), (7, 0.8, true, 0.9));
    assert_eq!(only::<Name>(&scene).0, "wet");
    assert_near(only::<Transform>(&scene).to_affine().transform_point3(Vec3::ONE), [-3.0, 8.0, 8.0]);
}

#[test]
fn a_models_parts_take_the_objects_keys() {
    let text = "[[object]]\nname = 'car'\nmodel = 'a.glb'\nposition = [1, 2, 3]\nmirror = true\nlayers = [3]\nmaterial.metallic = 0.5";
    let scene = load(&[("scene.toml", text.as_bytes()), ("a.glb", &Gltf::new(&TRIANGLE).glb())]).unwrap();
    assert_eq!(placed(&scene), [("car/node 0".into(), Transform::at(1.0, 2.0, 3.0).to_affine())]);
    let mut parts = scene.world.query::<&Layers>().with::<(&Handle<Mesh>, &Mirror)>();
    assert_eq!(parts.iter().collect::<Vec<_>>(), [&Layers(8)]);
    assert_eq!(material(&scene).metallic, 0.5);
}

#[test]
fn equal_objects_share_their_assets() {
    for object in ["shape = 'box'\nmaterial.metallic = 1", "model = 'a.glb'"] {
        let text = format!("[[object]]\n{object}\n").repeat(2);
        let scene = load(&[("scene.toml", text.as_bytes()), ("a.glb", &Gltf::new(&TRIANGLE).glb())]).unwrap();
        let (meshes, materials) = (all::<Handle<Mesh>>(&scene), all::<Handle<Material>>(&scene));
        assert_eq!((meshes[0], materials[0]), (meshes[1], materials[1]));
    }
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let text = "\u{feff}[camera]\r\nposition = [1, 2.5, 3e0] # café\r\n\r\n[post]\r\nexposure = 2";
    let scene = load(&[("SCENE.TOML", text.as_bytes())]).unwrap();
    assert_eq!(
        (scene.camera.transform.position.into(), scene.settings.post.exposure),
        ([1.0, 2.5, 3.0], 2.0)
    );
}

#[test]
fn a_camera_at_the_origin_looks_ahead() {
    assert_near(parse("camera.position = [0, 0, 0]").camera.transform.rotation * Vec3::NEG_Z, Vec3::NEG_Z);
}

#[test]
fn an_environment_image_in_each_format() {
    let linear = image::Rgb32FImage::from_pixel(2, 1, [0.0, 0.25, 1024.0].into());
    let encoded = |format| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        linear.write_to(&mut bytes, format).map(|()| bytes.into_inner()).unwrap()
    };
    let text = "environment = { image = 'sky', rotation = 90, intensity = 2, resolution = 64, samples = 5 }";
    for (bytes, radiance) in [
        (encoded(image::ImageFormat::Hdr), [0.0, 0.0, 1024.0]),
        (encoded(image::ImageFormat::OpenExr), [0.0, 0.25, 1024.0]),
        (png([0, 137, 255, 255]), [0.0, 0.2502, 1.0]),
    ] {
        let scene = load(&[("scene.toml", text.as_bytes()), ("sky", &bytes)]).unwrap();
        let sky = only::<Sky>(&scene);
        assert!(
            scene.assets.get(sky.image.unwrap()).unwrap().radiance()[0].abs_diff_eq(radiance.into(), 0.001)
        );
        assert_eq!((sky.rotation, sky.intensity), (90f32.to_radians(), 2.0));
        assert_eq!(scene.settings.sky, Prefilter { resolution: 64, samples: 5 });
    }
}

#[test]
fn probes() {
    let text = "
        probes = { resolution = 32, samples = 6, bounces = 3, faces_per_frame = 4, crossfade = true, repeat = true }
        probe_grid = { origin = [1, 2, 3], spacing = [4, 5, 6], counts = [2, 3, 4], cell = [{ at = [1, 2, 3], image = 'a.png' }] }
        probe = [{ position = [3, 0, 0], center = [1, 0, 0], rotation = [0, 90, 0], half_extents = [7, 8, 9], blend = 2, image = 'a.png' }]";
    let scene = load(&[("scene.toml", text.as_bytes()), ("a.png", &png([0; 4]))]).unwrap();
    let ProbeSettings { filter, bounces, faces_per_frame, crossfade, repeat, .. } = scene.settings.probes;
    assert_eq!(
        (filter.resolution, filter.samples, bounces, faces_per_frame.map(u32::from), crossfade, repeat),
        (32, 6, 3, Some(4), true, true)
    );

    let layout = ProbeLayout::of(&scene.world, &scene.assets, &mut Vec::new());
    let PlacedProbe { site, volume: room, blend } = layout.probes[0];
    assert_near(site.position, [3.0, 0.0, 0.0]);
    assert_near(room.unwrap().transform_point3(Vec3::ONE), [10.0, 8.0, -7.0]);
    assert_eq!((blend, site.image.is_some(), layout.len()), (2.0, true, 25));
    assert_eq!(layout.site(24), ProbeSite { position: Vec3::new(5.0, 12.0, 21.0), image: site.image });
    assert_eq!(parse("probe_grid.bounces = 5").settings.probes.bounces, 5);
}

#[test]
fn ambient() {
    let scene =
        parse(&format!("object = [{{ shape = 'box', ambient = [{} [4, 5, 6]] }}]", "[1, 2, 3], ".repeat(8)));
    let Ambient([first, .., last]) = only(&scene);
    assert_eq!([first, last], [Vec3::new(1.0, 2.0, 3.0), Vec3::new(4.0, 5.0, 6.0)]);
}

#[test]
fn the_manual_s_keys_are_read_and_its_settings_are_the_defaults() {
    let page = include_str!("../../../docs/scene-files.md");
    let keys = page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    let scene = parse(keys);
    assert_eq!(scene.settings, Settings::default());
    assert_eq!(
        (only(&scene), only(&scene), only(&scene)),
        (Sun::default(), Sky::default(), Decal::default())
    );
    assert_eq!((only(&scene), material(&scene)), (Reflective::default(), Material::default()));
}

#[test]
fn a_scene_file_of_release_0_3_opens_whole() {
    let scene = parse(include_str!("saved_scene.toml"));
    let names = scene.world.query::<&Name>().iter().map(|name| name.0.clone()).collect::<Vec<_>>();
    for kind in ["object", "point_light", "spot_light", "decal", "paint", "reflective", "probe"] {
        assert!(names.contains(&format!("{kind} 1")), "no {kind} among {names:?}");
    }
    let (sun, sky, fog, grid): (Sun, Sky, Fog, ProbeGrid) =
        (only(&scene), only(&scene), only(&scene), only(&scene));
    assert_eq!(
        (sun.illuminance, sky.above, fog.density, grid.spacing),
        (3.0, Vec3::new(0.2, 0.3, 0.5), 0.02, Vec3::ONE)
    );
    let Settings { lamp_shadows, screen_space, mirrors, probes, decal_atlas, .. } = scene.settings;
    assert_eq!(
        (lamp_shadows.lamps, screen_space.steps, mirrors.views, probes.bounces, decal_atlas),
        (32, 24, 64, 2, 8192)
    );
    assert_eq!((scene.camera.transform.position, scene.camera.far), (Vec3::new(0.0, 2.0, 7.0), 1000.0));
}
