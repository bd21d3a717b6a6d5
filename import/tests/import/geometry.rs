//! Accessor formats, primitive modes and tangent generation.

use serde_json::json;
use specula_ecs::{Handle, Mesh, Topology};

use crate::support::*;

fn positions(mesh: &Mesh) -> Vec<[f32; 3]> {
    mesh.vertices().iter().map(|vertex| vertex.position.into()).collect()
}

#[test]
fn bare_positions_are_flat_white_triangles() {
    let mesh = Gltf::new(&TRIANGLE).mesh();
    assert_eq!((positions(&mesh), mesh.indices()), (TRIANGLE.to_vec(), &[0, 1, 2][..]));
    assert!(mesh.vertices().iter().all(|vertex| vertex.normal.length() == 0.0 && vertex.color == [1.0; 4]));
}

#[test]
fn the_buffer_may_be_a_data_uri_or_a_file_with_an_encoded_name() {
    let gltf = Gltf::new(&TRIANGLE);
    let buffers = ["some data/café.bin", "100% ❤.bin", "a%20b.bin"].map(|name| (name, &gltf.buffer[..]));
    for (text, files) in [
        (gltf.text(&data_uri(&gltf.buffer)), 1),
        (gltf.text("some%20data/caf%C3%A9.bin"), 2),
        (gltf.text("some data/café.bin"), 2),
        (gltf.text("some data\\café.bin"), 2),
        (gltf.text("100%25%20%E2%9D%A4.bin"), 2),
        (gltf.text("100% ❤.bin"), 2),
        (gltf.text("a%20b.bin"), 2),
        (gltf.text("a%20b.bin").replace(r#""count":3"#, r#""count":3.0"#), 2),
        (format!("\u{feff}{}\r\n", gltf.text("some data/café.bin")), 2),
    ] {
        let scene = load(&[&[("MODEL.GLTF", text.as_bytes())], &buffers[..]].concat()).unwrap();
        assert_eq!(positions(scene.assets.get(only::<Handle<Mesh>>(&scene)).unwrap()), TRIANGLE);
        assert_eq!(scene.files.len(), files);
    }
}

#[test]
fn interleaved_attributes_are_told_apart() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let view = gltf.view(&TRIANGLE.map(|position| [[0.0, 0.0, 1.0], position]));
    gltf.json["bufferViews"][view]["byteStride"] = 24.into();
    gltf.attribute("NORMAL", F32, &TRIANGLE)["bufferView"] = view.into();
    gltf.json["accessors"][0]["bufferView"] = view.into();
    gltf.json["accessors"][0]["byteOffset"] = 12.into();
    let mesh = gltf.mesh();
    assert_eq!(positions(&mesh), TRIANGLE);
    assert!(mesh.vertices().iter().all(|vertex| vertex.normal.to_array() == [0.0, 0.0, 1.0]));
}

#[test]
fn sparse_values_replace_those_of_the_view_or_zeroes() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let (places, values) = (gltf.view(&[0u16, 2]), gltf.view(&[[7f32; 3], [9.0; 3]]));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 2, "indices": { "bufferView": places, "componentType": U16 }, "values": { "bufferView": values },
    });
    assert_eq!(positions(&gltf.mesh()), [[7.0; 3], TRIANGLE[1], [9.0; 3]]);
    gltf.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(positions(&gltf.mesh()), [[7.0; 3], [0.0; 3], [9.0; 3]]);
}

#[test]
fn quantized_attributes_are_scaled_only_if_normalized() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensionsUsed"] = json!(["KHR_mesh_quantization"]);
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    gltf.attribute("POSITION", I16, &[[-300i16, 0, 7]; 3]);
    gltf.attribute("NORMAL", I8, &[[-128i8, 0, 127]; 3])["normalized"] = true.into();
    gltf.attribute("TANGENT", I16, &[[0i16, 32767, 0, -32767]; 3])["normalized"] = true.into();
    gltf.attribute("TEXCOORD_0", U16, &[[65535u16, 13107]; 3])["normalized"] = true.into();
    gltf.attribute("TEXCOORD_1", U8, &[[3u8, 200]; 3]);
    gltf.attribute("COLOR_0", U8, &[[255u8, 51, 0]; 3])["normalized"] = true.into();
    gltf.attribute("_TEMPERATURE", U8, &[[1u8, 2]; 3]);
    let vertex = gltf.mesh().vertices()[2];
    assert_eq!((vertex.position.into(), vertex.normal.into()), ([-300.0, 0.0, 7.0], [-1.0, 0.0, 1.0]));
    assert_eq!((vertex.tangent, vertex.color), ([0.0, 1.0, 0.0, -1.0], [1.0, 0.2, 0.0, 1.0]));
    assert_eq!(vertex.uv.map(|uv| uv.to_array()), [[1.0, 0.2], [3.0, 200.0]]);
}

#[test]
fn indices_come_in_three_widths_and_only_their_vertices_are_kept() {
    let mut gltf = Gltf::new(&Vec::from_iter((0..66_000).map(|x| [x as f32, 0.0, 0.0])));
    let corners = |gltf: &Gltf| {
        let mesh = gltf.mesh();
        assert_eq!(mesh.vertices().len(), 3);
        mesh.triangles()[0].map(|index| mesh.vertices()[index as usize].position.x)
    };
    gltf.indices(U8, &[200u8, 0, 1]);
    assert_eq!(corners(&gltf), [200.0, 0.0, 1.0]);
    gltf.indices(U16, &[40_000u16, 0, 1]);
    assert_eq!(corners(&gltf), [40_000.0, 0.0, 1.0]);
    gltf.indices(U32, &[65_999u32, 0, 1]);
    assert_eq!(corners(&gltf), [65_999.0, 0.0, 1.0]);
}

#[test]
fn every_mode_becomes_a_list_and_keeps_its_winding() {
    let mut gltf = Gltf::new(&[[0.0; 3]; 4]);
    gltf.indices(U8, &[3u8, 2, 1, 0]);
    for (mode, topology, indices) in [
        (0, Topology::Points, &[3, 2, 1, 0][..]),
        (1, Topology::Lines, &[3, 2, 1, 0]),
        (2, Topology::Lines, &[3, 2, 2, 1, 1, 0, 0, 3]),
        (3, Topology::Lines, &[3, 2, 2, 1, 1, 0]),
        (5, Topology::Triangles, &[3, 2, 1, 2, 0, 1]),
        (6, Topology::Triangles, &[2, 1, 3, 1, 0, 3]),
    ] {
        gltf.primitive()["mode"] = mode.into();
        let mesh = gltf.mesh();
        assert_eq!((mesh.topology(), mesh.indices()), (topology, indices));
    }
}

#[test]
fn a_normal_map_gets_tangents_that_part_where_it_is_mirrored() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]];
    let mut gltf = Gltf::new(&corners);
    gltf.indices(U8, &[0u8, 1, 2, 0, 2, 3]);
    gltf.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 4]);
    gltf.attribute("TEXCOORD_1", F32, &corners.map(|[x, y, _]| [x.abs(), 1.0 - y]));
    gltf.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    assert!(gltf.mesh().vertices().iter().all(|vertex| vertex.tangent == [0.0; 4]));

    gltf.material(
        json!({ "normalTexture": { "index": 0, "texCoord": 1 } }),
        json!({ "uri": data_uri(&png([0; 4])) }),
    );
    let mesh = gltf.mesh();
    let tangents: Vec<_> =
        mesh.indices().iter().map(|&index| mesh.vertices()[index as usize].tangent).collect();
    assert_eq!(tangents, [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]].concat());
    let (target, mut offsets) = (&mesh.morph_targets()[0], vec![[0.0; 3]; mesh.vertices().len()]);
    for (&vertex, &offset) in target.vertices.iter().zip(&target.offsets.positions) {
        offsets[vertex as usize] = offset.into();
    }
    assert_eq!(offsets, positions(&mesh));
}

#[test]
fn the_tangents_of_a_large_smooth_mesh_have_no_seams() {
    const SIDE: u16 = 200;
    let grid = || (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE].map(f32::from));
    let mut gltf = Gltf::new(&Vec::from_iter(grid().map(|[x, y]| [x, y, 0.0])));
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let indices = cells.flat_map(|at| [0, 1, SIDE, SIDE, 1, SIDE + 1].map(|step| at + step));
    gltf.indices(U16, &Vec::from_iter(indices));
    gltf.attribute("NORMAL", F32, &Vec::from_iter(grid().map(|_| [0f32, 0.0, 1.0])));
    // Along the curves of equal v, the slope is x / 200.
    gltf.attribute("TEXCOORD_0", F32, &Vec::from_iter(grid().map(|[x, y]| [x, x * x / 400.0 - y])));
    gltf.material(json!({ "normalTexture": { "index": 0 } }), json!({ "uri": data_uri(&png([0; 4])) }));
    let mesh = gltf.mesh();
    assert_eq!(mesh.vertices().len(), grid().len());
    for vertex in mesh.vertices() {
        let [along, up, ..] = vertex.tangent;
        assert!((up / along - vertex.position.x / 200.0).abs() < 0.003, "{vertex:?}");
    }
}

#[test]
fn triangles_in_a_crowd_or_with_no_area_get_no_tangents() {
    let fan = (0..20_000).map(|x| [x as f32 + 9.0, 9.0, 0.0]);
    let corners: Vec<_> = TRIANGLE.into_iter().chain([[9.0, 0.0, 0.0]]).chain(fan).collect();
    let mut gltf = Gltf::new(&corners);
    let spokes = (5..corners.len() as u16).flat_map(|rim| [3, rim, rim - 1]);
    gltf.indices(U16, &Vec::from_iter([0, 0, 1, 0, 1, 2].into_iter().chain(spokes)));
    gltf.attribute("NORMAL", F32, &vec![[0f32, 0.0, 1.0]; corners.len()]);
    gltf.attribute("TEXCOORD_0", F32, &Vec::from_iter(corners.iter().map(|&[x, y, _]| [x, -y])));
    gltf.material(json!({ "normalTexture": { "index": 0 } }), json!({ "uri": data_uri(&png([0; 4])) }));
    let mesh = gltf.mesh();
    let signs = mesh.triangles()[..3].iter().map(|triangle| mesh.vertices()[triangle[0] as usize].tangent[3]);
    assert_eq!(Vec::from_iter(signs), [0.0, 1.0, 0.0]);
}

#[test]
fn an_optional_extension_that_is_not_read_is_warned_of() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensionsUsed"] = json!(["ACME_glitter", "KHR_texture_transform"]);
    let [warning] = gltf.load().unwrap().warnings.try_into().unwrap();
    assert!(warning.ends_with("the optional extension ACME_glitter is not supported"));
}
