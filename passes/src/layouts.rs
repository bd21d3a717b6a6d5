//! Holds the Rust structs against the WGSL ones, as naga lays them out.

use std::mem::offset_of;

use specula_ecs::{DecalRecord, MeshRecord, ReflectiveRecord};
use wgpu::naga::TypeInner;

use crate::{
    assets::factors::*,
    environment::{EnvironmentUniform, FogUniform},
    shader,
    uniforms::*,
};

/// The size of a struct, and each member's name and offset.
type Layout = (usize, Vec<(String, usize)>);

fn wgsl_layouts() -> Vec<(String, Layout)> {
    let mut layouts = Vec::new();
    for (name, source) in specula_shaders::PASSES {
        let shader = shader(name, source).unwrap_or_else(|error| panic!("{error}"));
        for (_, ty) in shader.module().types.iter() {
            if let (Some(name), TypeInner::Struct { members, span }) = (&ty.name, &ty.inner) {
                let members =
                    members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
                layouts.push((name.clone(), (*span as usize, members.collect())));
            }
        }
    }
    layouts
}

#[test]
fn every_shader_is_valid_and_its_structs_are_laid_out_as_in_rust() {
    let layouts = wgsl_layouts();
    macro_rules! same {
        ($wgsl:literal, $rust:ty: $($($field:ident).+),*) => {
            let last = |path: &str| path.rsplit('.').next().unwrap().trim().to_owned();
            let rust = (size_of::<$rust>(), vec![$((last(stringify!($($field).+)), offset_of!($rust, $($field).+))),*]);
            assert_eq!(layouts.iter().find(|(name, _)| name == $wgsl).map(|(_, layout)| layout), Some(&rust));
        };
    }
    same!("View", ViewUniform: clip_from_world, view_from_clip, view_from_world, world_from_view, lens,
        mirror_plane, mirror_tolerance, perspective, size, origin, time, screen_space);
    same!("Sunlight", Sunlight: axes, shifts, scales, toward, texels, illuminance, fade, middle, size, depth_scale);
    same!("ShadowFace", crate::steps::lamp_shadows::ShadowFace: right, focal, down, near, middle);
    same!("Lamp", specula_ecs::LampRecord: position, range, cone, intensity, radius, highlight, shadow);
    same!("Slabs", crate::steps::light_grid::Slabs: nearest, thickness, summaries, words);
    same!("Environment", EnvironmentUniform: above, reflections, below, gain, turn, fog);
    same!("Fog", FogUniform: color, density, height, falloff, lamp_glow);
    same!("Tiles", Tiles: maps, size, columns, diffuse);
    same!("Probes", Probes: tiles, grid_origin, singles, grid_spacing, grid_counts, layers, weights);
    same!("Probe", ProbeRecord: room_from_world, position, volume, sharpness, blend);
    same!("Filtering", Filtering: corner, side, alpha, diffuse, samples, mip);
    same!("ScreenSpace", ScreenSpace: max_roughness, reach, thickness, steps, blur);
    same!("Focus", crate::steps::depth_of_field::Focus: distance, range, radius, shrink);
    same!("BloomShares", crate::steps::bloom::BloomShares: finer, coarser);
    same!("Picked", crate::Picked: position, candidate, normal, raw_depth);
    same!("Post", Post: corner, exposure, tonemap);
    same!("MirrorImage", MirrorImage: plane, min, size, corner, layer, tolerance);
    same!("Material", MaterialUniform: color, emissive, metallic, roughness, normal_scale, occlusion_strength,
        alpha_cutoff, lit, transmission, blended_alphas, absorption, ior, wave_height, wave_length, speed, film_sheen,
        image, bumps, blended, clearcoat_normal_scale, clearcoat, clearcoat_roughness, dielectric, sheen,
        parameters, maps);
    same!("UvMap", UvMap: u, v, shift);
    same!("MeshRecord", MeshRecord: pose, tags, reflectance.reflectivity, reflectance.environment_gain, deformation);
    same!("Deformation", specula_ecs::DeformationRecord: wave, skinned, first_joint, morphs);
    same!("Wave", specula_ecs::Wave: swing, phase, lag, ripples);
    same!("Morph", specula_ecs::MorphRecord: number, weight);
    same!("Decal", DecalRecord: pose, color, opacity, softness, facing_cos, layers, image);
    same!("Paint", specula_ecs::PaintRecord: pose, color, roughness, emissive, metallic, hides, flatten, normal_scale,
        opacity, softness, facing_cos, image, normal_image, layers, order, place);
    same!("BinGrid", crate::steps::decal_paint::BinGrid: tiles, side, count, band_words, tile_words);
    same!("Reflective", ReflectiveRecord: pose, tint, strength, reach, thickness, steps, facing_cos, fresnel,
        roughness);
}
