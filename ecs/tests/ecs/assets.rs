//! The asset store, meshes and their planar facets.

use glam::{Vec2, Vec3};
use specula_ecs::{
    assets::{BakeError, Facet, MeshError},
    *,
};

use crate::support::*;

fn mesh(positions: &[Vec3], indices: &[u32]) -> Result<Mesh, MeshError> {
    Mesh::new(positions.iter().map(|&at| Vertex::new(at, Vec3::ZERO, Vec2::ZERO)).collect(), indices.to_vec())
}

/// Its length is the facet's area.
fn normal(&Facet { corners: [a, b, _, d], .. }: &Facet) -> Vec3 {
    (b - a).cross(d - a)
}

#[test]
fn a_slot_is_reused_but_its_old_handle_is_not() {
    let mut assets = Assets::default();
    let old = assets.add(Material::chrome());
    assert_eq!(assets.remove(old), Some(Material::chrome()));
    let new = assets.add(Material::default());
    assert_eq!(new.slot(), old.slot());
    assert!(assets.get(old).is_none() && assets.get_mut(old).is_none() && assets.remove(old).is_none());
    assert_eq!(assets.get(new), Some(&Material::default()));
    assert_ne!(assets.add(Material::default()).slot(), new.slot());
}

#[test]
fn an_edit_revises_its_slot_and_the_store() {
    let mut assets = Assets::default();
    let [edited, removed] = [(); 2].map(|()| assets.add(Material::default()));
    let revisions = |assets: &Assets| {
        let store = assets.all::<Material>();
        (store.revision(), store.slots().map(|slot| Some(slot?.0)).collect::<Vec<_>>())
    };
    let first = revisions(&assets);
    assets.get_mut(edited).unwrap().metallic = 1.0;
    let second = revisions(&assets);
    assert!(second.0 != first.0 && second.1[0] != first.1[0] && second.1[1] == first.1[1]);
    assets.remove(removed);
    let third = revisions(&assets);
    assert!(third.0 != second.0 && third.1 == [second.1[0], None]);
}

#[test]
fn bad_meshes_and_images_are_refused() {
    let error = |positions, indices| mesh(positions, indices).unwrap_err();
    assert_eq!(error(&Vec3::AXES, &[]), MeshError::NotTriangles(0));
    assert_eq!(error(&Vec3::AXES, &[0, 1, 2, 0]), MeshError::NotTriangles(4));
    assert_eq!(error(&Vec3::AXES, &[0, 1, 3]), MeshError::IndexOutOfRange { index: 3, vertices: 3 });
    assert_eq!(error(&[Vec3::X, Vec3::NAN, Vec3::Z], &[0, 1, 2]), MeshError::NotFinite(1));
    assert!(Image::new(2, 2, ColorSpace::Srgb, vec![0; 12]).is_err() && Image::blank(0, 4).is_err());
}

#[test]
fn shapes_are_one_across_and_wound_toward_their_normals() {
    for (shape, height) in [(Mesh::quad(), 0.0), (Mesh::cube(), 0.5), (Mesh::sphere(), 0.5)] {
        assert_near(shape.bounds().max, [0.5, height, 0.5]);
        assert_near(shape.bounds().center(), Vec3::ZERO);
        for triangle in shape.indices().as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| shape.vertices()[index as usize]);
            let winding = (b.position - a.position).cross(c.position - a.position);
            // The sphere's triangles shrink to lines at its poles.
            assert!(winding.try_normalize().is_none_or(|winding| winding.dot(a.normal) > 0.99));
        }
    }
}

#[test]
fn a_cube_has_six_facets_and_a_sphere_none() {
    let cube = Mesh::cube();
    assert_eq!(cube.facets().len(), 6);
    for facet in cube.facets() {
        assert_near(normal(facet), facet.corners[0] + facet.corners[2]);
        assert!((facet.share - 1.0 / 6.0).abs() < 1e-6);
    }
    assert_eq!(Mesh::sphere().facets(), []);
}

#[test]
fn a_fine_tilted_grid_is_one_tight_facet_also_far_from_its_origin() {
    let (mut random, side) = (Random(12), 101);
    let cells = (0..side * (side - 1)).filter(|cell| cell % side != side - 1);
    let indices: Vec<_> =
        cells.flat_map(|cell| [0, 1, side, side, 1, side + 1].map(|step| cell + step)).collect();
    for distance in [0.0, 100.0].repeat(8) {
        let rotation = random.rotation();
        let point = |index| {
            rotation * Vec3::new((index % side) as f32 * 0.02, (index / side) as f32 * 0.03, distance)
        };
        let grid = mesh(&(0..side * side).map(point).collect::<Vec<_>>(), &indices).unwrap();
        let [facet] = grid.facets() else { panic!("{:?}", grid.facets()) };
        assert_near(normal(facet).normalize(), rotation * Vec3::Z);
        assert!((normal(facet).length() - 6.0).abs() < 0.02, "{facet:?}");
    }
}

#[test]
fn parallel_faces_stay_apart_largest_first() {
    let triangle = |size: f32, height| [Vec3::ZERO, Vec3::Z, Vec3::X].map(|at| at * size + Vec3::Y * height);
    let steps = mesh([triangle(1.0, 0.0), triangle(2.0, 0.01)].as_flattened(), &[0, 1, 2, 3, 4, 5]).unwrap();
    let found: Vec<_> = steps.facets().iter().map(|facet| (facet.corners[0].y, facet.share)).collect();
    assert_eq!(found, [(0.01, 0.8), (0.0, 0.2)]);
}

#[test]
fn a_face_is_uneven_if_a_normal_leans_even_outside_it() {
    let sheet = Mesh::sheet(4, 4);
    let mut vertices = sheet.vertices().to_vec();
    vertices[0].normal = Vec3::new(0.12, 1.0, 0.0).normalize();
    let bevelled = Mesh::new(vertices, sheet.indices().to_vec()).unwrap();
    let ([flat], [rest]) = (sheet.facets(), bevelled.facets()) else { panic!("each has one face") };
    assert!(!flat.uneven && rest.uneven && rest.share < 1.0);
}

fn bake(pre_exposure: f32) -> Bake {
    Bake { resolution: 32, positions: vec![Vec3::X], texels: vec![7; 8], pre_exposure }
}

#[test]
fn a_probes_file_keeps_a_valid_pre_exposure_and_refuses_any_other() {
    assert_eq!(Bake::from_bytes(&bake(1e-5).to_bytes()), Ok(bake(1e-5)));
    for invalid in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(Bake::from_bytes(&bake(invalid).to_bytes()), Err(BakeError::PreExposure));
    }
}

#[test]
fn a_probes_file_of_version_1_has_a_pre_exposure_of_1() {
    let file = |version: u32| {
        let (header, counts) = ([version, 32].map(u32::to_le_bytes), [1, 8].map(u64::to_le_bytes));
        let position = [1.0, 0.0, 0.0].map(f32::to_le_bytes);
        [b"SPECBAKE", header.as_flattened(), counts.as_flattened(), position.as_flattened(), &[7; 8]].concat()
    };
    assert_eq!(Bake::from_bytes(&file(1)), Ok(bake(1.0)));
    assert_eq!(Bake::from_bytes(&file(4)), Err(BakeError::Version(4)));
}

#[test]
fn a_region_is_written_and_logged_and_a_bad_one_changes_nothing() {
    let mut image = Image::new(3, 2, ColorSpace::Linear, vec![0; 24]).unwrap();
    let (original, before) = (image.clone(), image.edits().stamp());
    for (min, size, bytes) in [([2, 0], [2, 1], 8), ([0, 0], [1, 1], 8), ([u32::MAX, 0], [2, 1], 8)] {
        assert!(image.write_region(min, size, &vec![9; bytes]).is_err());
    }
    assert_eq!((&image, image.edits().stamp()), (&original, before));

    image.write_region([1, 0], [1, 2], &[[1; 4], [2; 4]].concat()).unwrap();
    assert_eq!(image.texels(), [0, 1, 0, 0, 2, 0].map(|byte| [byte; 4]).concat());
    assert_eq!(original.texels(), [0; 24]);
    assert_eq!(image.edits().since(before).unwrap().map(|region| region.area()).collect::<Vec<_>>(), [2]);

    // A cache that has a clone's content, or is too far behind, must copy the whole image.
    assert!(original.edits().since(image.edits().stamp()).is_none());
    (0..1000).for_each(|_| image.write_region([0, 0], [1, 1], &[3; 4]).unwrap());
    assert!(image.edits().since(before).is_none());
}

#[test]
fn written_vertices_update_the_bounds_the_facets_and_the_levels() {
    let mut ball = Mesh::uv_sphere(32, 16);
    let (vertices, bounds) = (ball.vertices().to_vec(), ball.bounds());
    let far = Vertex { position: Vec3::X * 9.0, ..vertices[0] };
    assert!(ball.lod_count() > 1);
    assert!(matches!(ball.write_vertices(vertices.len(), &[far]), Err(MeshError::VertexRange { .. })));
    assert_eq!(
        ball.write_vertices(7, &[Vertex { position: Vec3::NAN, ..far }]),
        Err(MeshError::NotFinite(7))
    );
    assert!(ball.edits().is_none());

    ball.write_vertices(7, &[far]).unwrap();
    assert_eq!((ball.vertices()[7], ball.bounds().max.x, ball.lod_count()), (far, 9.0, 1));
    ball.write_vertices(0, &vertices).unwrap();
    assert_eq!(ball.bounds(), bounds);

    let mut quad = Mesh::quad();
    let raised =
        quad.vertices().iter().map(|&vertex| Vertex { position: vertex.position + Vec3::Y, ..vertex });
    let raised: Vec<_> = raised.collect();
    assert_eq!(quad.facets()[0].corners[0].y, 0.0);
    quad.write_vertices(0, &raised).unwrap();
    assert_eq!(quad.facets()[0].corners[0].y, 1.0);
}

#[test]
fn a_compact_mesh_has_the_same_vertices_and_can_be_written() {
    let mut vertices = Mesh::cube().vertices().to_vec();
    vertices[5].color = [0.5; 4];
    vertices[23].uv[1] = Vec2::splat(7.0);
    let mut compact = Mesh::new(vertices.clone(), Mesh::cube().indices().to_vec()).unwrap().compacted();
    assert!(compact.iter_vertices().eq(vertices.iter().copied()) && compact.vertices() == vertices);

    vertices[2].tangent = [1.0, 0.0, 0.0, 1.0];
    compact.write_vertices(2, &vertices[2..3]).unwrap();
    assert_eq!(compact.vertices(), vertices);
}
