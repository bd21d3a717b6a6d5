//! Translates every shader as wgpu would for Metal and for DX12.

use naga::{
    AddressSpace, ImageClass, TypeInner,
    back::{hlsl, msl, pipeline_constants::process_overrides},
    valid::{Capabilities, ValidationFlags, Validator},
};

use crate::shader::{BINDLESS_GBUFFER, GBUFFER, shader};

#[test]
fn every_shader_needs_only_core_webgpu_and_translates_to_msl_and_hlsl() {
    let core = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    for &(name, source) in specula_shaders::PASSES {
        let fail = |error: &dyn std::fmt::Debug| -> ! { panic!("{name}: {error:?}") };
        let shader = shader(name, source).unwrap_or_else(|error| fail(&error));
        let info = Validator::new(ValidationFlags::all(), core)
            .validate(shader.module())
            .unwrap_or_else(|error| fail(&error));
        let all_on = shader.module().overrides.iter().filter_map(|(_, each)| Some((each.name.clone()?, 1.0)));
        let (module, info) = process_overrides(shader.module(), &info, None, &all_on.collect())
            .unwrap_or_else(|error| fail(&error));

        let metal = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, for_metal) = msl::write_string(&module, &info, &metal, &Default::default())
            .unwrap_or_else(|error| fail(&error));
        for_metal.entry_point_names.iter().for_each(|entry| assert!(entry.is_ok(), "{name}: {entry:?}"));

        let (dx12, entries) = Default::default();
        let for_dx12 = hlsl::Writer::new(String::new(), &dx12, &entries)
            .write(&module, &info, None)
            .unwrap_or_else(|error| fail(&error));
        for_dx12.entry_point_names.iter().for_each(|entry| assert!(entry.is_ok(), "{name}: {entry:?}"));
    }
}

#[test]
fn only_the_bindless_g_buffer_shader_has_a_binding_array() {
    let has_array = |shader: &specula_framegraph::Shader| {
        shader.module().types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::BindingArray { .. }))
    };
    assert!(has_array(&BINDLESS_GBUFFER) && !has_array(&GBUFFER));
}

/// The budget of `docs/architecture.md`: textures and samplers at WebGPU's default limit, and buffers below it.
#[test]
fn no_shader_stage_exceeds_the_binding_budget() {
    for &(name, source) in specula_shaders::PASSES {
        let shader = shader(name, source).unwrap_or_else(|error| panic!("{error}"));
        let module = shader.module();
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap();
        for (index, entry) in module.entry_points.iter().enumerate() {
            let count = |is_kind: fn(AddressSpace, &TypeInner) -> bool| {
                let used = module
                    .global_variables
                    .iter()
                    .filter(|(global, _)| !info.get_entry_point(index)[*global].is_empty());
                used.filter(|(_, global)| is_kind(global.space, &module.types[global.ty].inner)).count()
            };
            let found = [
                count(
                    |_, ty| matches!(ty, TypeInner::Image { class, .. } if !matches!(class, ImageClass::Storage { .. })),
                ),
                count(|_, ty| matches!(ty, TypeInner::Sampler { .. })),
                count(|space, _| matches!(space, AddressSpace::Storage { .. })),
                count(|space, _| space == AddressSpace::Uniform),
            ];
            println!("{name} {:?}: {found:?}", entry.stage);
            let [textures, samplers, storage, uniforms] = found;
            assert!(
                textures <= 16 && samplers <= 16 && storage <= 7 && uniforms <= 3,
                "{name}, {:?}: {found:?}",
                entry.stage
            );
        }
    }
}
