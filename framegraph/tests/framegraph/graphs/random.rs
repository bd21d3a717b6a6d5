//! The compiler and the executor against the model, on seeded random graphs.

use std::{cell::RefCell, sync::LazyLock};

use proptest::test_runner::{Config, RngSeed, TestRunner};
use specula_framegraph::{
    Buffer, Compiler, Error, Exported, Graph, Input, Options, PassBuilder, Readback, Report, Shader, Texture,
    report,
};

use super::{
    model::{Kind, Model, Pass, Place, Resource, Shape, TEXTURE_COUNT, models},
    support::{contents, counts, executor, run, words},
};

static SHADERS: LazyLock<[Shader; 4]> = LazyLock::new(|| {
    ["draw", "to_image", "to_list", "to_both"]
        .map(|entry| Shader::with_entries(entry, include_str!("random.wgsl"), &[entry]).unwrap())
});

/// A model as a graph. Resources are named by their number, and passes end in theirs.
#[derive(Default)]
struct Declared {
    graph: Graph<'static>,
    /// By resource and version.
    textures: Vec<Vec<Texture>>,
    buffers: Vec<Vec<Buffer>>,
    readbacks: Vec<(Place, Readback)>,
    exports: Vec<(usize, Exported)>,
}

impl Declared {
    fn new(model: &Model) -> Self {
        let mut this = Self::default();
        for (index, &Resource { shape, clear, .. }) in model.resources.iter().enumerate() {
            let Shape { size: [width, height], mips, layers } = shape;
            if index < TEXTURE_COUNT {
                let desc = counts(width, height).mips(mips).layers(layers).cleared_to([clear as f32; 4]);
                this.textures.push(vec![this.graph.texture(index.to_string(), desc)]);
            } else {
                this.buffers.push(vec![this.graph.buffer(index.to_string(), 4 * u64::from(width))]);
            }
        }
        model.passes.iter().enumerate().for_each(|(number, pass)| this.add(number, pass));
        for index in (0..TEXTURE_COUNT).filter(|&index| model.resources[index].exported) {
            this.exports.push((index, this.graph.export(*this.textures[index].last().unwrap())));
        }
        this
    }

    fn input(&self, Place { resource, version, mip, layer }: Place) -> Input {
        match resource.checked_sub(TEXTURE_COUNT) {
            None => self.textures[resource][version].as_it_was().mip(mip).layer(layer).into(),
            Some(buffer) => self.buffers[buffer][version].as_it_was().into(),
        }
    }

    fn add(&mut self, number: usize, pass: &Pass) {
        let inputs = pass.reads.map(|read| read.map(|place| self.input(place)));
        if pass.kind == Kind::ReadBack {
            let readback = self.graph.group(number.to_string(), |graph| graph.read_back(inputs[0]));
            return self.readbacks.push((pass.reads[0].unwrap(), readback));
        }
        let (name, step) = (format!("pass.{number}"), [number as u32, pass.gaps.into()]);
        let [image, list] = pass.writes;
        let image = image.map(|at| next(&mut self.textures[at.resource]).layer_mut(at.layer).mip(at.mip));
        let list = list.map(|at| next(&mut self.buffers[at.resource - TEXTURE_COUNT]));
        if pass.kind == Kind::Draw {
            return reading(self.graph.raster(name, &SHADERS[0]), inputs, step)
                .color(image.unwrap())
                .fullscreen();
        }
        let shader = &SHADERS[usize::from(image.is_some()) + 2 * usize::from(list.is_some())];
        let mut builder = reading(self.graph.compute(name, shader), inputs, step);
        let outputs = [image.map(|image| ("image", image.into())), list.map(|list| ("list", list.into()))];
        for (name, output) in outputs.into_iter().flatten() {
            let output: specula_framegraph::Output = output;
            builder = if pass.kind == Kind::Fill {
                builder.fill(name, output)
            } else {
                builder.write(name, output)
            };
        }
        builder.dispatch([1; 3]);
    }
}

/// A copy of the newest handle, for a write to move on.
fn next<T: Copy>(versions: &mut Vec<T>) -> &mut T {
    versions.push_mut(versions[versions.len() - 1])
}

fn reading<'g, 'a, K>(
    pass: PassBuilder<'g, 'a, K>,
    [first, second, third]: [Option<Input>; 3],
    step: [u32; 2],
) -> PassBuilder<'g, 'a, K> {
    pass.read("first", first).read("second", second).read("third", third).uniform("step", &step)
}

fn number(name: &str) -> usize {
    name.rsplit('.').next().unwrap().parse().unwrap()
}

/// `check` returns whether a case exercised the property, which a tenth of them must.
fn for_all(cases: u32, check: impl FnMut(&Model) -> bool) {
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let state = RefCell::new((check, 0));
    let outcome = TestRunner::new(config).run(&models(), |model| {
        let (check, telling) = &mut *state.borrow_mut();
        *telling += u32::from(check(&model));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let telling = state.into_inner().1;
    println!("{telling} of {cases} cases were telling");
    assert!(telling >= cases / 10);
}

/// One compiler plans every graph, so a plan that it wrongly keeps shows too.
fn for_all_plans(cull_passes: bool, check: impl Fn(&Model, &Report) -> bool) {
    let mut compiler = Compiler::default();
    compiler.options.cull_passes = cull_passes;
    for_all(2000, |model| {
        model.order().is_some() && check(model, &compiler.report(&Declared::new(model).graph).unwrap())
    });
}

/// The positions in the execution order of the live passes that use a resource.
fn live_uses(model: &Model, report: &Report, resource: usize) -> Vec<usize> {
    let uses = |pass: &report::Pass| !pass.culled && model.passes[number(&pass.name)].uses(resource);
    (0..report.passes.len()).filter(|&place| uses(&report.passes[place])).collect()
}

#[test]
fn the_order_respects_every_edge_and_otherwise_the_declaration() {
    for_all_plans(true, |model, report| {
        let order: Vec<_> = report.passes.iter().map(|pass| number(&pass.name)).collect();
        for (place, &pass) in order.iter().enumerate() {
            assert!(order[place..].iter().all(|&later| !model.waits(later, pass)));
        }
        assert_eq!(model.order().as_ref(), Some(&order));
        !order.is_sorted()
    });
}

#[test]
fn exactly_the_unneeded_passes_are_culled() {
    for_all_plans(true, |model, report| {
        let needed = model.needed();
        for pass in &report.passes {
            assert_eq!(pass.culled, !needed[number(&pass.name)], "{}", pass.name);
        }
        needed.contains(&true) && needed.contains(&false)
    });
}

#[test]
fn live_resources_never_share_memory_and_no_more_is_taken_than_lives_at_once() {
    for_all_plans(true, |model, report| {
        let mut transients = Vec::new();
        for resource in &report.resources {
            let (index, uses) = (number(&resource.name), live_uses(model, report, number(&resource.name)));
            assert_eq!(resource.lifetime, uses.first().zip(uses.last()).map(|(&first, &last)| [first, last]));
            assert_eq!(resource.allocation.is_some(), !uses.is_empty() && !model.resources[index].exported);
            transients.extend(resource.allocation.map(|_| (resource, uses[0]..=uses[uses.len() - 1])));
        }
        let alike = |a: &report::Resource, b: &report::Resource| a.texture == b.texture && a.bytes == b.bytes;
        for (index, (resource, life)) in transients.iter().enumerate() {
            for (other, its) in
                transients[..index].iter().filter(|(other, _)| other.allocation == resource.allocation)
            {
                assert!(alike(resource, other) && (life.end() < its.start() || its.end() < life.start()));
            }
            let equals = || transients.iter().filter(|(other, _)| alike(resource, other));
            let at_once = |place| equals().filter(|(_, life)| life.contains(&place)).count();
            let taken: std::collections::BTreeSet<_> = equals().map(|(other, _)| other.allocation).collect();
            assert_eq!(Some(taken.len()), (0..report.passes.len()).map(at_once).max());
        }
        report.memory.with_reuse < report.memory.without_reuse
    });
}

#[test]
fn what_held_nothing_is_cleared_the_rest_loaded_and_what_is_seen_stored() {
    // A pass here has one attachment, so only one that culling would drop can discard it.
    for_all_plans(false, |model, report| {
        let mut loads = false;
        for (place, described) in report.passes.iter().enumerate().filter(|(_, pass)| !pass.culled) {
            let pass = &model.passes[number(&described.name)];
            assert_eq!(described.writes.len(), pass.writes.iter().flatten().count());
            for (write, at) in described.writes.iter().zip(pass.writes.iter().flatten()) {
                let load = match (model.values(at), pass.kind) {
                    (Some(_), _) => "load",
                    (None, Kind::Fill) => "none",
                    (None, _) => "clear",
                };
                assert_eq!(write.load.as_ref().unwrap().op, load);
                assert_eq!(
                    write.store.as_ref().map(|store| &*store.op),
                    (pass.kind == Kind::Draw).then(|| {
                        let used_later = live_uses(model, report, at.resource).last() > Some(&place);
                        if used_later || model.resources[at.resource].exported { "store" } else { "discard" }
                    })
                );
                loads |= load == "load";
            }
        }
        loads
    });
}

#[test]
fn a_cycle_is_found_exactly_when_there_is_one_and_its_path_is_real() {
    for_all(2000, |model| match Compiler::default().compile(&Declared::new(model).graph) {
        Err(Error::Cycle(path)) => {
            assert_eq!(model.order(), None);
            assert!(path.len() > 1);
            for ((from, resource), (to, _)) in path.iter().zip(path.iter().cycle().skip(1)) {
                assert!(model.waits_on(number(from), number(to), number(resource)), "{path:?}");
            }
            true
        }
        outcome => {
            assert_eq!((outcome, model.order().is_some()), (Ok(()), true));
            false
        }
    });
}

#[test]
fn the_picture_is_the_models_with_and_without_reuse_and_culling() {
    // One executor runs all, so each graph finds memory that others have left dirty.
    let mut executor = executor();
    for_all(200, |model| {
        if model.order().is_none() {
            return false;
        }
        for (reuse, cull_passes) in [(true, true), (true, false), (false, true), (false, false)] {
            *executor.options_mut() = Options { reuse, cull_passes };
            let Declared { graph, readbacks, exports, .. } = Declared::new(model);
            let expected = model.needed().iter().filter(|&&needed| needed || !cull_passes).count();
            assert_eq!(run(&mut executor, graph).passes, expected);
            for (place, readback) in &readbacks {
                assert_eq!(Some(&words(readback)), model.values(place), "{place:?}");
            }
            for (resource, exported) in exports {
                let last = model
                    .passes
                    .iter()
                    .rev()
                    .find_map(|pass| pass.writes[0].filter(|at| at.resource == resource));
                let place = last.map(|at| Place { version: at.version + 1, ..at }).unwrap();
                let found = contents(exported.texture().unwrap(), place.mip, place.layer);
                assert_eq!(Some(&found), model.values(&place), "{place:?}");
            }
        }
        let memory = Declared::new(model).graph.report().unwrap().memory;
        memory.with_reuse < memory.without_reuse
    });
}
