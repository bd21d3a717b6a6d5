//! Uploaded, imported, exported, persistent and history resources.

use specula_framegraph::{Executor, Graph, Input, TextureDesc};
use wgpu::{BufferUsages, TextureUsages};

use super::support::*;
use crate::GPU;

#[test]
fn an_imported_texture_keeps_what_a_viewport_leaves_out() {
    let own = own_texture(TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
    for (amount, min, size) in
        [(1u32, [0, 0], [2, 2]), (2, [1, 0], [1, 2]), (3, [0, 1], [1, 1]), (4, [2, 2], [0, 0])]
    {
        let mut graph = Graph::default();
        let mut target = graph.import_texture("target", &own);
        let pass = graph.raster("draw", &ADD).read("source", Input::Zero).uniform("amount", &amount);
        pass.color(&mut target).viewport(min, size).fullscreen();
        run(&mut executor(), graph);
    }
    assert_eq!(contents(&own, 0, 0), [1, 2, 3, 2]);
}

#[test]
fn uploads_of_two_graphs_in_one_encoder_both_arrive() {
    let own = own_buffer(&[100, 200, 300], BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let (mut executor, mut encoder) = (executor(), encoder());
    let readbacks = [([1u32, 2, 3], 5), ([10, 20, 30], 6)].map(|(terms, paint)| {
        let mut graph = Graph::default();
        let (terms, mut sums) = (graph.upload("terms", &terms[..]), graph.import_buffer("sums", &own));
        graph.compute("sum", &ACCUMULATE).read("terms", terms).write("sums", &mut sums).dispatch([3, 1, 1]);
        let color = painted(&mut graph, "color", paint);
        let readbacks = [graph.read_back(sums), graph.read_back(color)];
        executor.run(graph, &mut encoder).unwrap();
        readbacks
    });
    GPU.1.submit([encoder.finish()]);
    let found: Vec<_> = readbacks.as_flattened().iter().map(words).collect();
    assert_eq!(found, [vec![101, 202, 303], vec![5; 4], vec![111, 222, 333], vec![6; 4]]);
}

#[test]
fn uploads_take_turns_in_one_buffer_and_an_empty_one_reads_as_zero() {
    let pages: [&[u32]; 3] = [&[1], &[], &[2, 3]];
    let mut graph = Graph::default();
    let mut sums = graph.upload("sums", vec![100u32; 3]);
    let uploads = [
        graph.upload_pages("pages", pages.into_iter()),
        graph.upload("empty", Vec::<u32>::new()),
        graph.upload("short", vec![10u32, 20]),
    ];
    for terms in uploads {
        graph.compute("sum", &ACCUMULATE).read("terms", terms).write("sums", &mut sums).dispatch([3, 1, 1]);
    }
    let total = graph.read_back(sums);
    let report = graph.report().unwrap();
    assert_eq!(report.resource("pages").unwrap().allocation, report.resource("short").unwrap().allocation);
    let nothing = graph.upload("nothing", Vec::<u32>::new());
    let empty = graph.read_back(nothing);
    run(&mut executor(), graph);
    assert_eq!([words(&total), words(&empty)], [vec![111, 122, 113], vec![]]);
}

#[test]
fn an_export_outlasts_frames_that_do_not_name_it() {
    let (mut executor, mut graph) = (executor(), Graph::default());
    let color = painted(&mut graph, "color", 7);
    let exported = graph.export(color);
    assert!(exported.texture().is_none());
    run(&mut executor, graph);

    let mut graph = Graph::default();
    let color = painted(&mut graph, "color", 8);
    assert_eq!(result(&mut executor, graph, color), [8; 4]);
    assert_eq!(contents(exported.texture().unwrap(), 0, 0), [7; 4]);
}

#[test]
fn an_export_can_feed_the_next_of_its_name() {
    let (mut executor, mut last) = (executor(), None);
    for frame in 1..=5 {
        let mut graph = Graph::default();
        let before = last.map(|texture| graph.import_texture("before", &texture));
        let mut total = graph.texture("total", counts(2, 2));
        add(&mut graph, "count", before, 1, &mut total);
        let exported = graph.export(total);
        let created = run(&mut executor, graph).created;
        assert!(frame < 4 || created == 0);
        last = exported.texture().cloned();
    }
    assert_eq!(contents(&last.unwrap(), 0, 0), [5; 4]);
}

/// Adds 1 to a persistent texture, and returns it.
fn count_in_persistent(executor: &mut Executor, desc: TextureDesc, namesake: bool) -> u32 {
    let mut graph = Graph::default();
    let mut copy = graph.texture(if namesake { "total" } else { "copy" }, desc);
    let mut total = graph.persistent("total", desc);
    add(&mut graph, "copy", total, 0, &mut copy);
    add(&mut graph, "count", copy, 1, &mut total);
    result(executor, graph, total)[0]
}

#[test]
fn a_persistent_texture_lasts_until_it_is_resized_or_forgotten() {
    let (mut executor, small, large) = (executor(), counts(2, 2), counts(4, 4));
    let frames = [(small, false), (small, false), (small, true), (large, false), (large, false)];
    assert_eq!(
        frames.map(|(desc, namesake)| count_in_persistent(&mut executor, desc, namesake)),
        [1, 2, 3, 1, 2]
    );
    (0..40).for_each(|_| _ = run(&mut executor, Graph::default()));
    assert_eq!(count_in_persistent(&mut executor, large, false), 3);
    executor.forget("total");
    assert_eq!(count_in_persistent(&mut executor, large, false), 1);
}

/// Returns what the last frame left in a view's history, and leaves it 1 higher if it `writes`.
fn count_in_history(executor: &mut Executor, view: &'static str, side: u32, writes: bool) -> u32 {
    let mut graph = Graph::default();
    let mut trail = graph.group(view, |graph| graph.history("trail", counts(side, side)));
    if writes {
        add(&mut graph, "count", trail.previous, 1, &mut trail.current);
    }
    result(executor, graph, trail.previous)[0]
}

#[test]
fn a_history_swaps_after_each_frame_that_writes_it() {
    let mut executor = executor();
    let frames = [(2, true), (2, true), (2, false), (2, true), (2, true), (4, true), (4, true), (2, true)];
    let found = frames.map(|(side, writes)| count_in_history(&mut executor, "left", side, writes));
    assert_eq!(found, [0, 1, 2, 2, 3, 0, 1, 0]);
}

#[test]
fn each_group_has_its_own_history_to_forget() {
    let mut executor = executor();
    let found = ["left", "left", "right"].map(|view| count_in_history(&mut executor, view, 2, true));
    assert_eq!(found, [0, 1, 0]);
    executor.forget("trail.left");
    assert_eq!(["left", "right"].map(|view| count_in_history(&mut executor, view, 2, true)), [0, 1]);
}

#[test]
fn readbacks_of_frames_in_flight_arrive_with_nobody_waiting() {
    let mut executor = executor();
    let frames = [1, 2, 3].map(|value| {
        let (mut graph, mut encoder) = (Graph::default(), encoder());
        let color = painted(&mut graph, "color", value);
        let readback = graph.read_back(color);
        executor.run(graph, &mut encoder).unwrap();
        assert!(readback.get().is_none());
        GPU.1.submit([encoder.finish()]);
        (value, readback)
    });
    for (value, readback) in frames {
        while readback.get().is_none() {
            GPU.0.poll(wgpu::PollType::Poll).unwrap();
            std::thread::yield_now();
        }
        assert_eq!(readback.get().unwrap().unwrap(), bytemuck::bytes_of(&[value; 4]));
    }
}

#[test]
fn a_steady_frame_creates_nothing() {
    let mut executor = executor();
    let created = [0, 1, 2, 3, 4].map(|frame| {
        let mut graph = Graph::default();
        let (mut trail, mut out) = (graph.history("trail", counts(2, 2)), painted(&mut graph, "out", frame));
        add(&mut graph, "count", trail.previous, frame, &mut trail.current);
        add(&mut graph, "show", trail.current, 0, &mut out);
        graph.export(out);
        let (terms, mut sums) = (graph.upload("terms", vec![frame; 5]), graph.buffer("sums", 20));
        graph.compute("sum", &ACCUMULATE).read("terms", terms).write("sums", &mut sums).dispatch([5, 1, 1]);
        let readbacks: Vec<_> = (0..20).map(|_| graph.read_back(sums)).collect();
        let created = run(&mut executor, graph).created;
        readbacks.iter().for_each(|readback| assert_eq!(words(readback), [frame; 5]));
        created
    });
    // The second frame binds the history the other way round.
    assert!(created[0] > 0 && created[2..] == [0; 3], "{created:?}");
}

#[test]
fn idle_memory_outlasts_a_short_pause_and_is_freed_after_a_long_one() {
    let mut executor = executor();
    let idle =
        |executor: &mut Executor, runs| (0..runs).map(|_| run(executor, Graph::default()).held_bytes).min();
    let busy = |executor: &mut Executor| {
        let mut graph = Graph::default();
        let mut large = graph.texture("large", counts(256, 256));
        graph.clear(&mut large);
        let readback = graph.read_back(large);
        let stats = run(executor, graph);
        words(&readback);
        stats
    };
    let (empty, first) = (idle(&mut executor, 1).unwrap(), busy(&mut executor));
    assert_eq!(first.held_bytes, empty + 256 * 256 * 4);
    assert_eq!(idle(&mut executor, 4), Some(first.held_bytes));
    assert_eq!(busy(&mut executor).created, 0);
    assert_eq!(idle(&mut executor, 20), Some(empty));
    assert_eq!(busy(&mut executor).created, first.created);
}

#[test]
fn a_resize_does_not_pile_up_memory() {
    let mut executor = executor();
    for side in 4096..4108 {
        let mut graph = Graph::default();
        let [mut large, mut small] = [side, 1].map(|side| graph.texture("color", counts(side, side)));
        graph.clear(&mut large);
        add(&mut graph, "shrink", large, 0, &mut small);
        graph.export(small);
        // Never submitted, so the test stays quick.
        let held = executor.run(graph, &mut encoder()).unwrap().held_bytes;
        assert!(held < 6 * 4096 * 4096 * 4, "{held} bytes at a side of {side}");
    }
}

/// Returns the last frame's count in each owner's history, and adds 1. Groups are named by rank.
fn count_for_owners(executor: &mut Executor, owners: &[Option<u64>]) -> (Vec<u32>, u64) {
    let mut graph = Graph::default();
    let count = |(rank, &owner)| {
        graph.group(format!("view_{rank}"), |graph| {
            let mut trail = graph.owned_by(owner, |graph| graph.history("trail", counts(2, 2)));
            add(graph, "count", trail.previous, 1, &mut trail.current);
            graph.read_back(trail.previous)
        })
    };
    let readbacks: Vec<_> = owners.iter().enumerate().map(count).collect();
    let held = run(executor, graph).held_bytes;
    (readbacks.iter().map(|readback| words(readback)[0]).collect(), held)
}

#[test]
fn an_owned_history_follows_its_owner_and_is_freed_after_it_leaves() {
    let mut executor = executor();
    let [one, two] = [Some(1), Some(2)];
    assert_eq!(count_for_owners(&mut executor, &[one]).0, [0]);
    assert_eq!(count_for_owners(&mut executor, &[one, two]).0, [1, 0]);
    let (counts, held_by_both) = count_for_owners(&mut executor, &[two, one]);
    assert_eq!(counts, [1, 2]);
    let held_by_one = (0..17).map(|_| count_for_owners(&mut executor, &[two]).1).last().unwrap();
    // The other owner's two textures go, and so does the uniform buffer that two views needed.
    assert_eq!(held_by_both - held_by_one, 2 * 2 * 2 * 4 + 512);
    assert_eq!(count_for_owners(&mut executor, &[one, two, None]).0, [0, 19, 0]);
    assert_eq!(count_for_owners(&mut executor, &[None]).0, [0]);
}

#[test]
fn the_graph_tells_which_textures_are_blank_and_which_have_one_writer() {
    let mut graph = Graph::default();
    let mut texture = graph.texture("texture", counts(2, 2));
    assert!(graph.is_blank(texture));
    graph.clear(&mut texture);
    assert!(graph.is_blank(texture) && graph.sole_writer(texture).is_none());
    let mut drawn = painted(&mut graph, "drawn", 1);
    assert!(!graph.is_blank(drawn) && graph.sole_writer(drawn) == Some(&*ADD));
    add(&mut graph, "again", texture, 1, &mut drawn);
    assert!(graph.sole_writer(drawn).is_none());
    let kept = graph.persistent("kept", counts(2, 2));
    assert!(!graph.is_blank(kept));
}
