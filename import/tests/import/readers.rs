//! Loading from bytes, and through a reader of the user's.

use std::{
    borrow::Cow,
    collections::HashMap,
    io,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use glam::Vec3;
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::json;
use specula_ecs::{Assets, ColorSpace, Image, Mesh, Panorama, SurfaceShader};
use specula_import::{Blob, ModelData, Options, Reader, Scene, decode_image, decode_panorama};

use crate::support::*;

fn in_memory(files: &[(&str, &[u8])]) -> Options {
    let files = files.iter().map(|&(name, bytes)| (PathBuf::from(name), bytes.to_vec()));
    Options::default().with_reader(files.collect::<HashMap<_, _>>())
}

fn positions(assets: &Assets) -> Vec<[f32; 3]> {
    let meshes = assets.all::<Mesh>().iter();
    meshes.flat_map(|(_, mesh)| mesh.vertices()).map(|vertex| vertex.position.into()).collect()
}

#[test]
fn a_model_decodes_from_bytes_on_another_thread_and_is_added_afterwards() {
    let glb = Gltf::new(&TRIANGLE).glb();
    let decoding = std::thread::spawn(move || ModelData::from_bytes(&glb, &Options::default()));
    let mut assets = Assets::default();
    let model = decoding.join().unwrap().unwrap().add_to(&mut assets);
    assert_eq!((positions(&assets), model.files), (TRIANGLE.to_vec(), vec![]));
    assert!(assets.all::<Mesh>().iter().all(|(_, mesh)| mesh.built_lods().is_some()));
}

#[test]
fn a_load_leaves_the_global_thread_pool_to_the_frames() {
    let on_own_thread = |_: specula_import::Progress<'_>| {
        assert!(std::thread::current().name().is_some_and(|name| name.starts_with("specula-load")));
    };
    ModelData::from_bytes(&Gltf::new(&TRIANGLE).glb(), &Options::default().with_progress(on_own_thread))
        .unwrap();
}

#[test]
fn an_image_stays_compressed_where_that_saves_memory() {
    let mut file = io::Cursor::new(Vec::new());
    RgbImage::from_pixel(64, 64, Rgb([1, 2, 3])).write_to(&mut file, ImageFormat::Png).unwrap();
    let [large, tiny] =
        [file.into_inner(), png([4; 4])].map(|file| decode_image(&file, ColorSpace::Linear).unwrap());
    assert!(large.is_compressed() && !tiny.is_compressed());
    assert_eq!((large.texels(), large.space()), (&[1, 2, 3, 255].repeat(64 * 64)[..], ColorSpace::Linear));
}

#[test]
fn bytes_reach_other_files_only_through_a_reader() {
    let gltf = Gltf::new(&TRIANGLE);
    // The working directory of a test has this file.
    let text = gltf.text("Cargo.toml");
    let error = ModelData::from_bytes(text.as_bytes(), &Options::default()).map(drop).unwrap_err();
    assert!(
        error.to_string().starts_with("(bytes): buffer 0: Cargo.toml: this load has no reader"),
        "{error}"
    );

    let (options, mut assets) = (in_memory(&[("Cargo.toml", &gltf.buffer)]), Assets::default());
    ModelData::from_bytes(text.as_bytes(), &options).unwrap().add_to(&mut assets);
    assert_eq!(positions(&assets), TRIANGLE);
}

#[test]
fn a_scene_file_takes_all_its_files_from_the_reader() {
    let (gltf, texel) = (Gltf::new(&TRIANGLE), png([255, 0, 0, 255]));
    let text = "[environment]\nimage = '../shared/red.png'
        [[object]]\nmodel = 'models/a.gltf'
        material = { color_texture = './../shared/red.png', shader = 'own.wgsl' }";
    let options = in_memory(&[
        ("level/a.toml", text.as_bytes()),
        ("level/models/a.gltf", gltf.text("data/../a%20b.bin").as_bytes()),
        ("level/models/a b.bin", &gltf.buffer),
        ("level/own.wgsl", "\u{feff}// own".as_bytes()),
        ("shared/red.png", &texel),
    ]);
    let Scene { assets, .. } = Scene::load_with("level/a.toml", 1.0, &options).unwrap();
    assert_eq!(positions(&assets), TRIANGLE);
    assert_eq!(assets.all::<Image>().iter().next().unwrap().1.texels(), [255, 0, 0, 255]);
    assert_eq!(assets.all::<Panorama>().iter().next().unwrap().1.radiance(), [Vec3::X]);
    assert_eq!(assets.all::<SurfaceShader>().iter().next().unwrap().1.source, "// own");
    assert_refused(
        Scene::parse_with("[probes]\nfile = 'lost.probes'", Path::new("a.toml"), 1.0, &options),
        "lost.probes",
    );
}

#[test]
fn a_reader_keeps_a_model_to_its_folder_too() {
    let gltf = Gltf::new(&TRIANGLE);
    for (model, uri, buffer) in [
        ("m/a.gltf", "../a.bin", "a.bin"),
        ("a.gltf", "../a.bin", "../a.bin"),
        ("a.gltf", "/a.bin", "/a.bin"),
    ] {
        let options = in_memory(&[(model, gltf.text(uri).as_bytes()), (buffer, &gltf.buffer)]);
        assert_refused(Scene::load_with(model, 1.0, &options), "outside the model's folder");
        assert!(Scene::load_with(model, 1.0, &Options { outside_files: true, ..options }).is_ok());
    }
}

/// One file that copies its bytes out, as a disk does, and logs the length of each read.
#[derive(Clone)]
struct Logged(Vec<u8>, Arc<Mutex<Vec<u64>>>);

impl Reader for Logged {
    fn open(&self, _: &Path) -> io::Result<Box<dyn Blob + '_>> {
        Ok(Box::new(self.clone()))
    }
}

impl Blob for Logged {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        self.1.lock().unwrap().push(range.end - range.start);
        Ok(self.0.read(range)?.into_owned().into())
    }
}

#[test]
fn a_model_is_read_in_ranges_unless_its_primitives_share_them() {
    let reads = |gltf: &Gltf| {
        let file = Logged(gltf.glb(), Arc::default());
        let options = Options::default().with_reader(file.clone());
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        one_thread.install(|| ModelData::load("a.glb", &options)).unwrap();
        file.1.lock().unwrap().iter().sum::<u64>() as f32 / file.size() as f32
    };
    let mut gltf = Gltf::new(&TRIANGLE.repeat(1000));
    let mut with_unused = gltf.clone();
    with_unused.view(&[0u8; 1 << 20]);
    assert!(reads(&with_unused) < 0.04);

    gltf.json["meshes"][0]["primitives"] = json!(vec![gltf.primitive().clone(); 20]);
    assert!(reads(&gltf) < 3.0);
}

#[test]
fn images_and_panoramas_decode_from_bytes() {
    let mut bytes = io::Cursor::new(Vec::new());
    let ramp = RgbImage::from_fn(3, 2, |x, y| Rgb([x as u8, y as u8, 188]));
    ramp.write_to(&mut bytes, ImageFormat::Png).unwrap();
    let image = decode_image(bytes.get_ref(), ColorSpace::Linear).unwrap();
    assert_eq!(image.texels().to_vec(), image::DynamicImage::from(ramp).into_rgba8().into_raw());
    assert_near(decode_panorama(bytes.get_ref()).unwrap().radiance()[0], [0.0, 0.0, 0.502_886]);
    assert!(decode_image(b"text", ColorSpace::Srgb).unwrap_err().cause.contains("not a PNG"));
}
