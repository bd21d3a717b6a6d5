//! Materials whose shaders move vertices.

use specula::ecs::Influence;

use crate::{kit::*, picking::pick};

/// A material whose `displace` function has this body.
pub fn displacing(
    scene: &mut Scene,
    body: &str,
    displacement: impl Into<Vec3>,
    material: Material,
) -> Material {
    let source = format!(
        "import specula::vertex::{{MeshVertex, VertexInputs}};
        fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex {{ var v = plain; {body} return v; }}"
    );
    let shader = Some(scene.assets.add(SurfaceShader::new("displace.wgsl", source)));
    Material { shader, displacement: displacement.into(), ..material }
}

#[test]
fn a_displaced_mesh_is_lit_shadowed_mirrored_and_picked_as_one_that_was_made_so() {
    let height = |x: f32| 0.6 + 0.5 * (6.0 * x).sin();
    let [(plain, plain_hit), (displaced, hit)] = [false, true].map(|displaced| {
        let mut scene = busy();
        scene.settings.lod_error = if displaced { 1.0 } else { 0.0 };
        scene
            .world
            .spawn((Transform::at(2.0, 3.0, 0.0), PointLight { shadows: true, ..PointLight::default() }));
        let (mut mesh, mut material) = (Mesh::sheet(24, 24), Material::color(BLUE));
        if displaced {
            let body =
                "v.position.y += 0.6 + 0.5 * sin(6 * v.position.x); v.normal.x = -3 * cos(6 * v.position.x);";
            material = displacing(&mut scene, body, [0.0, 1.1, 0.0], material);
        } else {
            mesh = edited(mesh, |vertex| {
                vertex.position.y = height(vertex.position.x);
                vertex.normal = Vec3::new(-3.0 * (6.0 * vertex.position.x).cos(), 1.0, 0.0).normalize();
            });
        }
        let hills = place(&mut scene, mesh, material, Transform::at(0.5, 0.1, 1.5).scaled([2.0, 1.0, 2.0]));
        let hit = pick(&scene, Aim::ahead(eye([0.7, 5.0, 3.0], [0.7, 0.0, 1.5]))).unwrap();
        assert_eq!(hit.entity, hills);
        (draw(&scene), hit)
    });
    assert_eq!(displaced.report.shader_errors, []);
    let differing =
        radiances(&displaced).zip(radiances(&plain)).filter(|(a, b)| a.distance(*b) > 0.03).count();
    assert!(differing < 10, "{differing} pixels differ");
    assert_near(hit.position, plain_hit.position, 2e-3);
}

#[test]
fn every_kind_of_mesh_is_drawn_where_only_its_displacement_brings_it() {
    for material in deferred_and_forward(Material::unlit(RED)) {
        let mut scene = stage(BLACK);
        // The offset is clamped to the bounds.
        let material = displacing(&mut scene, "v.position.x -= 100;", [20.0, 0.0, 0.0], material);
        let (mesh, material) = (scene.assets.add(Mesh::quad()), scene.assets.add(material));
        scene.world.spawn((Transform::at(20.0, 0.0, -3.0), mesh, material));
        let set = Instances::new([(Transform::at(20.0, 0.0, 0.0), mesh, material)]).unwrap();
        scene.world.spawn((Transform::IDENTITY, set));
        let skinned = Mesh::quad().with_influences(vec![Influence { joint: 0, weight: 1.0 }; 4]).unwrap();
        let joint = scene.world.spawn((Transform::at(20.0, 0.0, 3.0),));
        let skin = Skin::new([(joint, specula::glam::Affine3A::IDENTITY)]);
        scene.world.spawn((Transform::IDENTITY, scene.assets.add(skinned), material, skin));
        let picture = draw(&scene);
        [-3.0, 0.0, 3.0].into_iter().for_each(|z| assert_near(picture.at([0.0, 0.0, z]), RED, 5e-3));
    }
}

#[test]
fn a_transparent_sheet_that_folds_over_itself_is_ordered_in_each_pixel() {
    let mut scene = stage(BLACK);
    let glaze = Material { blended: true, alpha: 0.5, double_sided: true, ..Material::unlit(WHITE) };
    // The half that is drawn first goes on top.
    let body = "v.color = vec4f(step(v.position.z, 0), step(0, v.position.z), 0, 1); v.position.y = -v.position.z; v.position.z = abs(v.position.z);";
    let folded = displacing(&mut scene, body, [0.0, 0.5, 1.0], glaze);
    place(&mut scene, Mesh::sheet(1, 8), folded, Transform::IDENTITY.scaled([6.0; 3]));
    assert_near(draw(&scene).at([0.0, 0.0, 2.0]), [0.5, 0.25, 0.0], 3e-3);
}

#[test]
fn a_displace_function_with_no_bounds_is_an_error() {
    let mut scene = stage(BLACK);
    let unbounded = displacing(&mut scene, "v.position.x += 1;", Vec3::ZERO, Material::unlit(RED));
    floor(&mut scene, unbounded, 1.0);
    let picture = draw(&scene);
    assert_near(picture.at([0.0; 3]), RED, 1e-3);
    let [error] = &picture.report.shader_errors[..] else { panic!("{:?}", picture.report.shader_errors) };
    assert!(error.to_string().contains("`displacement` is zero"), "{error}");
}

#[test]
fn a_sheet_that_samples_a_height_map_with_the_default_sampler_has_no_cracks() {
    let source = "import specula::vertex::{MeshVertex, VertexInputs};
        var heights: texture_2d<f32>;
        var heights_sampler: sampler;
        fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex {
            var vertex = plain;
            vertex.position.y = textureSampleLevel(heights, heights_sampler, plain.uv, 0).r;
            return vertex;
        }";
    let mut scene = stage(RED);
    scene.camera = eye([0.0, 12.0, 12.0], [0.0; 3]).orthographic(10.0);
    let heights: Vec<_> = (0..64 * 64).map(|texel| (texel * texel % 17) as f32 / 17.0).collect();
    let heights = scene.assets.add(ShaderData::texture([64, 64, 1], Texels::Float16(&heights)).unwrap());
    let material = Material {
        shader: Some(scene.assets.add(SurfaceShader::new("terrain", source))),
        bindings: vec![Binding::new("heights", heights)],
        displacement: Vec3::Y,
        ..Material::unlit(GREEN)
    };
    place(&mut scene, Mesh::sheet(64, 64), material, Transform::IDENTITY.scaled([30.0, 0.4, 30.0]));
    assert_eq!(radiances(&draw(&scene)).filter(|&pixel| pixel != GREEN).count(), 0);
}
