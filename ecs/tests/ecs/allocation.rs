//! A steady scene allocates nothing.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use glam::Vec3;
use rayon::ThreadPoolBuilder;
use specula_ecs::*;

use crate::{
    random_worlds::{Cloud, scatter},
    support::*,
};

thread_local! {
    /// Set on the threads of a measured pool alone, so that other tests are not counted.
    static COUNTER: Cell<Option<&'static AtomicUsize>> = const { Cell::new(None) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged. The default `realloc` calls `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(counter) = COUNTER.get() {
            counter.fetch_add(1, Relaxed);
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The allocations of each frame after the first.
fn allocations(threads: usize) -> [usize; 9] {
    let mut scene = Scene::new();
    scatter(&mut scene, &mut Random(5), Vec3::ZERO, &[7000; 3]);
    crate::deform::crowd(&mut scene, 400);
    let set = Instances::new(crate::instances::random_instances(&mut scene, 1000)).unwrap();
    scene.world.spawn((Transform::IDENTITY, set));
    let counter: &AtomicUsize = Box::leak(Box::default());
    let pool =
        ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| COUNTER.set(Some(counter)));
    pool.build().unwrap().install(|| {
        let mut frame = Frame::default();
        frame.track::<Cloud>();
        let [first, rest @ ..] = [(); 10].map(|()| {
            scene.extract_into(&mut frame);
            counter.swap(0, Relaxed)
        });
        assert!(first > 0, "the allocator counts");
        assert!(
            frame.mirrors_in(0).count() == 2
                && frame.visible_sets().all(|visible| !visible.bytes()[0].is_empty())
        );
        rest
    })
}

#[test]
fn one_thread_allocates_nothing_after_the_first_frame() {
    assert_eq!(allocations(1), [0; 9]);
}

#[test]
fn several_threads_allocate_nothing_of_their_own() {
    // Now and then rayon's queues allocate as a thread steals. An allocation of the cull's would be in every
    // frame.
    let counts = allocations(3);
    assert!(counts.iter().filter(|&&count| count == 0).count() > counts.len() / 2, "{counts:?}");
}
