//! Builds small glTF files, and looks into what was read.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use base64::prelude::*;
use bytemuck::Pod;
use glam::{Affine3A, Vec3};
use hecs::{Component, Entity};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};
use specula_ecs::{Handle, Material, Mesh, Name, Poses};
use specula_import::{Error, Options, Scene};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];

/// One node with one primitive, whose positions are accessor 0, and one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {} }] }],
            "accessors": [],
            "bufferViews": [],
            "animations": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.attribute("POSITION", F32, positions);
        gltf
    }

    /// One of the `.glb` files in `models`.
    pub fn read(name: &str) -> Self {
        let bytes = std::fs::read(sample(name)).unwrap();
        let glb = gltf::Glb::from_slice(&bytes).unwrap();
        Self { json: serde_json::from_slice(&glb.json).unwrap(), buffer: glb.bin.unwrap().into() }
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, data: &[impl Pod]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(data) });
        self.buffer.extend_from_slice(bytemuck::cast_slice(data));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Returns its accessor, to be changed.
    pub fn attribute<T: Pod, const N: usize>(
        &mut self,
        name: &str,
        kind: u32,
        data: &[[T; N]],
    ) -> &mut Value {
        let view = self.view(data);
        // Positions must have bounds, but nothing may rely on them.
        let accessor = json!({
            "bufferView": view, "componentType": kind, "count": data.len(), "type": format!("VEC{N}"),
            "min": [0, 0, 0], "max": [0, 0, 0],
        });
        let index = self.push("accessors", accessor);
        self.primitive()["attributes"][name] = index.into();
        &mut self.json["accessors"][index]
    }

    pub fn indices(&mut self, kind: u32, data: &[impl Pod]) {
        let view = self.view(data);
        let accessor =
            json!({ "bufferView": view, "componentType": kind, "count": data.len(), "type": "SCALAR" });
        self.primitive()["indices"] = self.push("accessors", accessor).into();
    }

    /// Returns the number of an accessor with `width` floats an element.
    pub fn floats(&mut self, kind: &str, width: usize, data: &[f32]) -> usize {
        let view = self.view(data);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": F32, "count": data.len() / width, "type": kind }),
        )
    }

    /// Each channel is a node, a property and its values. Returns the animation, to be changed.
    pub fn clip(&mut self, name: &str, times: &[f32], channels: &[(usize, &str, &[f32])]) -> &mut Value {
        let input = self.floats("SCALAR", 1, times);
        let channel = |(sampler, &(node, path, values)): (usize, &(usize, &str, &[f32]))| {
            let output = match path {
                "weights" => self.floats("SCALAR", 1, values),
                "rotation" => self.floats("VEC4", 4, values),
                _ => self.floats("VEC3", 3, values),
            };
            (
                json!({ "input": input, "output": output }),
                json!({ "sampler": sampler, "target": { "node": node, "path": path } }),
            )
        };
        let (samplers, channels): (Vec<_>, Vec<_>) = channels.iter().enumerate().map(channel).unzip();
        let index =
            self.push("animations", json!({ "name": name, "samplers": samplers, "channels": channels }));
        &mut self.json["animations"][index]
    }

    /// Gives the primitive a material, for which texture 0 is this image.
    pub fn material(&mut self, material: Value, image: Value) {
        self.json["materials"] = json!([material]);
        self.json["textures"] = json!([{ "source": 0 }]);
        self.json["images"] = json!([image]);
        self.primitive()["material"] = 0.into();
    }

    /// As a `.gltf` whose buffer lies at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len(), "uri": uri }]);
        json.to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json.as_object_mut()
            .unwrap()
            .entry("buffers")
            .or_insert(json!([{ "byteLength": self.buffer.len() }]));
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    pub fn load(&self) -> Result<Scene, Error> {
        load(&[("model.glb", &self.glb())])
    }

    /// As `a.glb`, the first object of a scene file that goes on with this text.
    pub fn as_object(&self, keys: &str) -> Result<Scene, Error> {
        load(&[("a.toml", format!("[[object]]\nmodel = 'a.glb'\n{keys}").as_bytes()), ("a.glb", &self.glb())])
    }

    pub fn mesh(&self) -> Mesh {
        let scene = self.load().unwrap();
        scene.assets.get(only::<Handle<Mesh>>(&scene)).unwrap().clone()
    }

    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }
}

/// Writes the files into a folder of their own, and reads the first.
pub fn load(files: &[(&str, &[u8])]) -> Result<Scene, Error> {
    load_with(files, &Options::default())
}

pub fn load_with(files: &[(&str, &[u8])], options: &Options) -> Result<Scene, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    Scene::load_with(folder.path().join(files[0].0), 1.0, options)
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/models").join(name)
}

pub fn parse(text: &str) -> Scene {
    Scene::parse(text, Path::new("scene.toml"), 1.0).unwrap()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A PNG of one texel.
pub fn png(texel: [u8; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_pixel(1, 1, Rgba(texel)).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn all<C: Component + Clone>(scene: &Scene) -> Vec<C> {
    scene.world.query::<&C>().iter().cloned().collect()
}

#[track_caller]
pub fn only<C: Component + Clone>(scene: &Scene) -> C {
    let mut found = all(scene);
    assert_eq!(found.len(), 1, "entities with a {}", std::any::type_name::<C>());
    found.remove(0)
}

#[track_caller]
pub fn material(scene: &Scene) -> Material {
    scene.assets.get(only::<Handle<Material>>(scene)).unwrap().clone()
}

/// The name and the world matrix of each mesh, by name.
pub fn placed(scene: &Scene) -> Vec<(String, Affine3A)> {
    let mut poses = Poses::default();
    poses.resolve(&scene.world, Vec3::ZERO);
    let pose = |entity| poses.place(scene.world.entity(entity).unwrap()).unwrap().pose;
    let mut query = scene.world.query::<(Entity, &Name)>().with::<&Handle<Mesh>>();
    let mut placed: Vec<_> = query.iter().map(|(entity, name)| (name.0.clone(), pose(entity))).collect();
    placed.sort_by(|a, b| a.0.cmp(&b.0));
    placed
}

/// The posed vertex positions of the first model's first mesh.
pub fn posed(scene: &Scene) -> Vec<Vec3> {
    let mut poses = Poses::default();
    poses.resolve(&scene.world, Vec3::ZERO);
    let entity = scene.world.entity(scene.models[0].meshes[0]).unwrap();
    poses.vertex_positions(&scene.world, &scene.assets, entity, 0.0).unwrap()
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, 1e-5), "found {found}, expected {expected}");
}

#[track_caller]
pub fn assert_warned(result: Result<Scene, Error>, cause: &str) {
    let warnings = result.unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.contains(cause)), "{warnings:?} do not say `{cause}`");
}

#[track_caller]
pub fn assert_refused(result: Result<Scene, Error>, cause: &str) -> Error {
    let Err(error) = result else { panic!("no error, where `{cause}` was expected") };
    assert!(error.cause.contains(cause), "`{error}` does not say `{cause}`");
    error
}
