//! Memory stays level while entities, assets and sizes come and go.

// Metal has no report of its allocations.
#![cfg(not(target_vendor = "apple"))]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    collections::VecDeque,
};

use specula::wgpu;

use crate::{
    kit::*,
    strewn::{Dice, supple},
};

thread_local! {
    /// The bytes that this thread has taken, less those that it gave back.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Weighing;

#[global_allocator]
static ALLOCATOR: Weighing = Weighing;

// SAFETY: every request goes to the system's allocator unchanged. The default `realloc` calls these two.
unsafe impl GlobalAlloc for Weighing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `work` with a renderer on a device and a thread of their own. `work` is given what draws a
/// frame, and returns the picture and the bytes that the CPU and the GPU then hold.
fn weighed(work: impl FnOnce(&mut dyn FnMut(&Scene, [u32; 2]) -> (Vec<u8>, [isize; 2])) + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let (device, queue) = specula::DeviceProfile::WebGpu.open_headless().unwrap();
        let mut renderer = Renderer::new(&device, &queue, Settings::default()).unwrap();
        work(&mut |scene, [width, height]| {
            let target = Offscreen::new(&device, &queue, width, height).unwrap();
            renderer.settings = scene.settings;
            renderer.render(&scene.world, &scene.assets, &scene.camera, target.texture()).unwrap();
            let picture = target.read().unwrap().into_raw();
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            let gpu = device.generate_allocator_report().unwrap().total_allocated_bytes;
            (picture, [HELD.get(), gpu as isize])
        });
    });
}

/// Spawns some entities with assets of their own, and returns what takes all of them away.
fn visit(Scene { world, assets, .. }: &mut Scene, dice: &mut Dice) -> impl FnOnce(&mut Scene) + use<> {
    let image = assets.add(Image::blank(1 + dice.below(32), 1 + dice.below(32)).unwrap());
    let mesh = assets.add(supple());
    let material = assets.add(Material { color_texture: Some(image.into()), ..Material::default() });
    let pose = Transform { position: dice.three(-2.0, 2.0), ..Transform::IDENTITY };
    let joint = world.spawn((pose, Decal::image(image), Paint::image(image), PointLight::default()));
    let skin = Skin::new([(joint, Default::default())]);
    let entities = [joint, world.spawn((pose, Parent(joint), mesh, material, skin))];
    move |Scene { world, assets, .. }| {
        entities.into_iter().for_each(|entity| world.despawn(entity).unwrap());
        let _ = (assets.remove(image), assets.remove(mesh), assets.remove(material));
    }
}

/// The same frames come round in each lap, so at the end of each the same is held.
fn soak(laps: usize) {
    const LAP: u32 = 25;
    weighed(|draw| {
        let (mut scene, mut visitors) = (stage(BLUE), VecDeque::new());
        scene.settings.lamp_shadows.texels = 64;
        let mut held = Vec::with_capacity(laps);
        for _ in 0..laps {
            let (dice, mut least) = (&mut Dice(3), [isize::MAX; 2]);
            for _ in 0..LAP {
                visitors.push_back(visit(&mut scene, dice));
                visitors.drain(..visitors.len().saturating_sub(4)).for_each(|leave| leave(&mut scene));
                let (_, bytes) = draw(&scene, [1 + dice.below(32), 1 + dice.below(32)]);
                least = [0, 1].map(|side| least[side].min(bytes[side]));
            }
            held.push(least);
        }
        let [cpu, gpu] = [0, 1].map(|side| held[laps - 1][side] - held[2][side]);
        println!("held {:?}, then {cpu} more on the CPU and {gpu} more on the GPU", held[2]);
        assert!(cpu < 64 << 10 && gpu < 64 << 10, "{held:?}");
    });
}

#[test]
fn memory_is_level_over_150_frames() {
    soak(6);
}

#[test]
#[ignore = "takes minutes on a software driver"]
fn memory_is_level_over_10_000_frames() {
    soak(400);
}

/// What the driver allocates shows only in the size of the whole process. Mesa 22's software driver, for
/// one, has kept megabytes in every frame of some shaders.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "must have the process to itself"]
fn the_process_does_not_grow_while_every_feature_is_drawn() {
    let kibibytes = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse::<i64>().unwrap()
    };
    let scene = crate::strewn::strewn(0);
    let [before, after] = [20, 200].map(|frames| {
        (0..frames).for_each(|_| _ = crate::support::draw_with(&mut shared(), &scene, [31, 17]));
        kibibytes()
    });
    assert!(after - before < 8 << 10, "from {before} to {after} KiB");
}

#[test]
fn of_10_000_meshes_half_come_and_go_100_times_and_leave_the_picture_and_the_memory_as_they_were() {
    weighed(|draw| {
        let (mut scene, dice) = (stage(BLUE), &mut Dice(4));
        let (quad, looks) = (
            scene.assets.add(Mesh::quad()),
            [RED, GREEN].map(|color| scene.assets.add(Material::unlit(color))),
        );
        let parts = |number: usize| {
            let at =
                Transform::at((number % 100) as f32 * 0.08 - 4.0, 0.0, (number / 100) as f32 * 0.08 - 4.0);
            (at.scaled([0.07; 3]), quad, looks[number % 7 % 2])
        };
        let mut entities: Vec<_> = (0..10_000).map(|number| scene.world.spawn(parts(number))).collect();
        let (fresh, _) = draw(&scene, [32, 18]);
        let mut held = Vec::with_capacity(100);
        for _ in 0..100 {
            let half: Vec<_> = (0..5000).map(|pair| 2 * pair + dice.below(2) as usize).collect();
            half.iter().for_each(|&number| scene.world.despawn(entities[number]).unwrap());
            assert!(draw(&scene, [32, 18]).0 != fresh);
            half.iter().for_each(|&number| entities[number] = scene.world.spawn(parts(number)));
            let (picture, bytes) = draw(&scene, [32, 18]);
            assert!(picture == fresh);
            held.push(bytes);
        }
        assert!([0, 1].iter().all(|&side| held[99][side] - held[19][side] < 64 << 10), "{held:?}");
    });
}

#[test]
fn an_edited_shader_leaves_no_pipeline_behind() {
    weighed(|draw| {
        let mut scene = stage(BLUE);
        let shader = scene.assets.add(SurfaceShader::new("own", ""));
        floor(&mut scene, Material { shader: Some(shader), ..Material::unlit(WHITE) }, 100.0);
        let held = [1, 2, 3, 4].map(|edit| {
            scene.assets.get_mut(shader).unwrap().source = format!(
                "import specula::surface::{{Fragment, Surface}};
                fn surface(at: Fragment, plain: Surface) -> Surface {{ var s = plain; s.color /= {edit}; return s; }}"
            );
            // Bind groups take some frames to age.
            let (picture, [cpu, _]) = [(); 20].map(|()| draw(&scene, [1, 1]))[19].clone();
            assert!((from_srgb(picture[0]) - 1.0 / edit as f32).abs() < 0.01);
            cpu
        });
        assert!(held[3] - held[1] < 32 << 10, "{held:?}");
    });
}
