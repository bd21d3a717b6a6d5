//! Poses, normals and sizes of meshes.

use std::sync::LazyLock;

use specula::{ecs::Topology, framegraph::Shader, passes::shader};

use crate::{kit::*, support::draw_with};

/// Shows `0.5 + 0.5 * normal` in place of the light.
pub fn normals(scene: &Scene) -> Picture {
    const SOURCE: &str = "
        import specula::surface::{is_sky, load_surface};
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return vec4f(select(0.5 + 0.5 * load_surface(vec2u(at.xy)).normal, vec3f(0), is_sky(vec2u(at.xy))), 1);
        }";
    static SHADER: LazyLock<Shader> = LazyLock::new(|| shader("normals", SOURCE).unwrap());
    let mut renderer = shared();
    renderer.recipe.remove(Step::SsrTrace).replace(Step::Lighting, |graph, view| {
        graph.raster("normals", &SHADER).with(view).color(&mut view.color).fullscreen();
    });
    draw_with(&mut renderer, scene, SIZE)
}

#[test]
fn a_mesh_without_normals_is_shaded_flat() {
    let mut scene = stage(BLACK);
    let octahedron = edited(Mesh::uv_sphere(4, 2), |vertex| vertex.normal = Vec3::ZERO);
    place(&mut scene, octahedron, Material::default(), Transform::IDENTITY.scaled([4.0; 3]));
    for camera in [scene.camera, eye([0.3, 5.0, 0.5], [0.0; 3])] {
        scene.camera = camera;
        let picture = normals(&scene);
        for point in [[0.3, 1.4, 0.3], [1.2, 0.4, 0.4], [-0.6, 0.8, 0.6], [0.6, 0.8, -0.6]].map(Vec3::from) {
            assert_near(picture.at(point) * 2.0 - 1.0, point.signum().normalize(), 0.01);
        }
    }
}

#[test]
fn normals_stay_perpendicular_under_an_uneven_scale() {
    let mut scene = stage(BLACK);
    let radii = Vec3::new(6.0, 1.0, 3.0);
    place(&mut scene, Mesh::sphere(), Material::default(), Transform::IDENTITY.scaled(radii * 2.0));
    let (x, z) = (4.05, -1.05);
    let point = Vec3::new(x, (1.0 - x * x / 36.0 - z * z / 9.0f32).sqrt(), z);
    assert_near(normals(&scene).at(point) * 2.0 - 1.0, (point / radii / radii).normalize(), 0.01);
}

#[test]
fn a_mirrored_mesh_is_lit_from_outside_and_so_is_its_image() {
    let mut scene = stage(BLACK);
    for sky in scene.world.query_mut::<&mut Sky>() {
        (sky.above, sky.below) = (BLUE, RED);
    }
    // The faces' colours tell a near one from a far one that shows through.
    let cube = edited(Mesh::cube(), |vertex| vertex.color[2] = 0.75 + 0.25 * vertex.normal.z);
    let cube = scene.assets.add(cube);
    for x in [-1.0, 1.0] {
        scene.world.spawn((Transform::at(x, 0.0, 0.0).scaled([x, 1.0, 1.0]), cube, DIFFUSE_ONLY));
    }
    wall_mirror(&mut scene);
    scene.camera = eye([0.0, 3.0, 4.0], [0.0, 0.0, -2.0]);
    let picture = draw(&scene);
    for x in [-1.0, 1.0] {
        assert_near(picture.at([x, 0.5, 0.0]), [0.0, 0.0, 0.75], 0.01);
        assert_near(picture.at([x, 0.0, 0.5]), [0.5, 0.0, 0.5], 0.01);
        assert_near(picture.at(behind_glass([x, 0.5, 0.0])), [0.0, 0.0, 0.75], 0.01);
        assert_near(picture.at(behind_glass([x, 0.0, -0.5])), [0.5, 0.0, 0.25], 0.01);
    }
}

#[test]
fn a_kilometre_of_beam_and_a_room_around_the_camera_are_drawn() {
    let mut scene = stage(BLACK);
    let beam = Transform::at(480.0, 0.0, -4.0).scaled([1000.0, 0.5, 0.5]);
    place(&mut scene, Mesh::cube(), Material::unlit(RED), beam);
    let walls = Material { double_sided: true, ..Material::unlit(GREEN) };
    place(&mut scene, Mesh::cube(), walls, Transform::at(0.0, 0.0, 2.0).scaled([30.0, 8.0, 20.0]));
    for camera in [Camera::default(), Camera::default().orthographic(6.0)] {
        scene.camera = camera;
        let picture = draw(&scene);
        for x in 0..SIZE[0] {
            for (y, expected) in [(0, GREEN), (45, RED), (89, GREEN)] {
                assert_near(picture.pixel(x, y), expected, 1e-3);
            }
        }
    }
}

#[test]
fn lines_and_points_are_a_pixel_wide_and_take_light_only_with_normals() {
    let glowing = Material { emissive: BLUE, ..Material::color(RED) };
    let blended_glow = Material { blended: true, alpha: 0.5, double_sided: true, ..glowing.clone() };
    let sky = Vec3::new(0.25, 0.0, 0.0);
    for (normal, material, expected) in [
        (Vec3::ZERO, &glowing, RED + BLUE),
        (Vec3::Y, &glowing, sky + BLUE),
        (Vec3::ZERO, &blended_glow, (RED + BLUE + sky) / 2.0),
    ] {
        for (topology, pixels) in [(Topology::Lines, 40), (Topology::Points, 2)] {
            let mut scene = stage(sky);
            scene.world.spawn((Sun { color: GREEN, ..Sun::default() },));
            let ends = [-1.97, 2.03].map(|x| Vertex::new(Vec3::new(x, 0.0, 1.05), normal, Vec2::ZERO));
            let mesh = Mesh::of(topology, ends.into(), vec![0, 1]).unwrap();
            let entity = place(&mut scene, mesh, material.clone(), Transform::IDENTITY);
            add(&mut scene, entity, DIFFUSE_ONLY);
            let picture = draw(&scene);
            let drawn: Vec<_> = radiances(&picture).filter(|pixel| pixel.z > 0.0).collect();
            assert!(drawn.len().abs_diff(pixels) <= pixels / 40, "{} pixels of {topology:?}", drawn.len());
            drawn.into_iter().for_each(|pixel| assert_near(pixel, expected, 0.01));
        }
    }
}

#[test]
fn a_plain_mesh_hides_the_glow_of_one_behind_it() {
    let mut scene = stage(BLACK);
    floor(&mut scene, Material { emissive: RED, ..Material::default() }, 8.0);
    place(&mut scene, Mesh::cube(), Material::default(), Transform::at(0.0, 0.5, 0.0));
    let picture = draw(&scene);
    assert_near(picture.at([0.0, 1.0, 0.0]), BLACK, 1e-3);
    assert_near(picture.at([2.0, 0.0, 0.0]), RED, 1e-3);
}

#[test]
fn meshes_that_share_buffers_keep_their_own_vertices_and_index_widths() {
    let mut scene = stage(BLACK);
    let tiles = [(1, RED), (300, GREEN), (2, BLUE), (1, WHITE), (1, RED + GREEN)];
    let middle = |number: usize| Vec3::X * (number as f32 - 2.0);
    for (number, (cells, color)) in tiles.into_iter().enumerate() {
        let tile = edited(Mesh::sheet(cells, cells), |vertex| vertex.position += middle(number));
        place(&mut scene, tile, Material::unlit(color), Transform::IDENTITY);
    }
    let picture = draw(&scene);
    for (number, (_, color)) in tiles.into_iter().enumerate() {
        assert_near(picture.at(middle(number) + 0.35 * Vec3::Z), color, 1e-3);
    }
}
