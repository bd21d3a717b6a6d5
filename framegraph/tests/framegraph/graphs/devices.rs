//! Device profiles, and readbacks as futures.

use specula_framegraph::{DeviceProfile, Graph, open_device};

use super::support::*;
use crate::GPU;

#[test]
fn a_device_has_the_adapters_limits_unless_it_is_held_to_webgpus() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let (adapter, device, _) = open_device(&instance, None).unwrap();
    assert_eq!(device.limits(), adapter.limits());
    assert_eq!(device.features(), adapter.features() & DeviceProfile::USEFUL_FEATURES);
    assert_eq!((GPU.0.limits(), GPU.0.features()), (wgpu::Limits::default(), wgpu::Features::empty()));
}

#[test]
fn an_awaited_readback_arrives_though_nobody_else_polls_the_device() {
    let (device, queue) = DeviceProfile::WebGpu.open_headless().unwrap();
    let mut graph = Graph::default();
    let color = painted(&mut graph, "color", 7);
    let readback = graph.read_back(color);
    specula_framegraph::Executor::new(&device).submit(graph, &queue).unwrap();
    std::thread::scope(|threads| {
        for clone in [readback.clone(), readback.clone()] {
            threads.spawn(|| assert_eq!(as_words(&pollster::block_on(clone).unwrap()), [7; 4]));
        }
    });
}

#[test]
fn a_readback_fails_when_its_graph_or_its_encoder_is_dropped() {
    for recorded in [false, true] {
        let mut graph = Graph::default();
        let color = painted(&mut graph, "color", 7);
        let readback = graph.read_back(color);
        assert!(readback.get().is_none());
        if recorded {
            executor().run(graph, &mut encoder()).unwrap();
        } else {
            drop(graph);
        }
        assert!(pollster::block_on(readback).is_err());
    }
}
