// Evaluates a material: its factors, textures and surface shader give a `Surface`.

import specula::custom;
import specula::math::direction_or_zero;
import specula::mesh::{TAKES_NO_LIGHT, Varyings};
import specula::surface::{Fragment, Surface, matt_surface};
import specula::view::{pre_exposed, sight, view};

// A texture's UV transform: an affine map from both UV sets, so it also selects the set.
struct UvMap {
    u: vec4f,
    v: vec4f,
    shift: vec2f,
}

// The parameters that are not in the material table.
struct Material {
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    lit: u32,
    // The range of alpha that the transparent pass draws.
    blended_alphas: vec2f,
    transmission: f32,
    thickness: f32,
    // The Beer-Lambert coefficients of water or of a volume, per metre.
    absorption: vec3f,
    ior: f32,
    wave_height: f32,
    wave_length: f32,
    speed: f32,
    film_sheen: f32,
    image: f32,
    bumps: f32,
    blended: u32,
    clearcoat_normal_scale: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    // 0 for alpha blending, 1 for premultiplied and 2 for additive.
    blend_mode: u32,
    // 20 over the Abbe number.
    dispersion: f32,
    dielectric: vec4f,
    // The sheen's colour and roughness.
    sheen: vec4f,
    parameters: array<vec4f, 4>,
    maps: array<UvMap, 19>,
}

// A uniform, since on Mesa 22 the pixels that only help with derivatives read zeroes from storage.
@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_texture: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var roughness_texture: texture_2d<f32>;
@group(1) @binding(4) var roughness_sampler: sampler;
@group(1) @binding(5) var normal_texture: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_texture: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var transmission_texture: texture_2d<f32>;
@group(1) @binding(12) var transmission_sampler: sampler;
// The images of all materials, so that those which differ only in their images can share a draw call.
@if(BINDING_ARRAYS) @group(2) @binding(0) var bindless_textures: binding_array<texture_2d<f32>, 4096>;

// Below this transmission, a surface is opaque.
const MIN_TRANSMISSION = 0.001;

// Pipeline constants that compile out the features which a material does not use.
override COLOR_TEXTURE = false;
// The metallic-roughness texture and the normal map, which many materials have without the rest.
override DETAIL_TEXTURES = false;
override OTHER_TEXTURES = false;
override MASKED = false;
// Whether the textures come from `bindless_textures`. Group 1 then has only their samplers.
override BINDLESS = false;

fn texture_uv(uv: vec4f, texture: u32) -> vec2f {
    let map = material.maps[texture];
    return vec2f(dot(map.u, uv), dot(map.v, uv)) + map.shift;
}

fn sample_slot(in: Varyings, slot: u32, bound: texture_2d<f32>, filtering: sampler) -> vec4f {
    let uv = texture_uv(in.uv, slot);
    @if(BINDING_ARRAYS) if BINDLESS {
        return textureSample(bindless_textures[extractBits(in.textures[slot / 2], 16 * (slot % 2), 16)], filtering, uv);
    }
    return textureSample(bound, filtering, uv);
}

// The tangent and the bitangent: the directions of a texture's right and up on the surface.
fn tangents(in: Varyings, normal: vec3f, uv: vec2f, side: f32) -> mat2x3f {
    // Without vertex tangents, use the UV gradients from screen-space derivatives.
    let across = cross(dpdy(in.position), normal);
    let down = cross(normal, dpdx(in.position));
    let handedness = sign(dot(dpdx(in.position), across));
    let right = direction_or_zero((across * dpdx(uv.x) + down * dpdy(uv.x)) * handedness);
    let up = direction_or_zero((across * dpdx(uv.y) + down * dpdy(uv.y)) * -handedness);
    if in.tangent.w == 0 {
        return mat2x3f(right, up) * side;
    }
    let tangent = direction_or_zero(in.tangent.xyz);
    return mat2x3f(tangent * side, cross(normal, tangent) * sign(in.tangent.w));
}

// Normal mapping: perturbs a normal by a tangent-space texel.
fn normal_mapped(in: Varyings, front: bool, normal: vec3f, uv: vec2f, texel: vec3f, scale: f32) -> vec3f {
    let tangent_normal = texel * 2 - 1;
    return normalize(tangents(in, normal, uv, select(-1.0, 1.0, front)) * tangent_normal.xy * scale + normal * max(tangent_normal.z, 1e-3));
}

fn material_surface(in: Varyings, front: bool) -> Surface {
    var color = in.base_color * in.color;
    if COLOR_TEXTURE {
        color *= sample_slot(in, 0, color_texture, color_sampler);
    }

    let side = select(-1.0, 1.0, front);
    let face = direction_or_zero(cross(dpdy(in.position), dpdx(in.position)));
    let toward_eye = faceForward(face, sight(in.at.xy), face);
    let normal = select(toward_eye, direction_or_zero(in.normal) * side, dot(in.normal, in.normal) > 1e-6);

    var surface = matt_surface(color.rgb, normal);
    surface.metallic = in.factors.x;
    surface.roughness = in.factors.y;
    surface.emissive = in.emissive;
    surface.transmission = material.transmission;
    surface.thickness = material.thickness;
    if DETAIL_TEXTURES {
        let packed = sample_slot(in, 1, roughness_texture, roughness_sampler);
        let normal_texel = sample_slot(in, 2, normal_texture, normal_sampler).xyz;
        surface.roughness *= packed.g;
        surface.metallic *= packed.b;
        surface.normal = normal_mapped(in, front, normal, texture_uv(in.uv, 2), normal_texel, material.normal_scale);
    }
    if OTHER_TEXTURES {
        let occlusion = sample_slot(in, 3, occlusion_texture, occlusion_sampler).r;
        surface.occlusion = mix(1, occlusion, material.occlusion_strength);
        surface.emissive *= sample_slot(in, 4, emissive_texture, emissive_sampler).rgb;
        surface.transmission *= sample_slot(in, 5, transmission_texture, transmission_sampler).r;
    }
    surface.lit = material.lit != 0;
    surface.reflectivity = in.factors.z;
    surface.environment_gain = in.factors.w;
    surface.alpha = color.a;
    surface.dielectric = material.dielectric.rgb;
    surface.dielectric_edge = material.dielectric.a;
    surface.sheen = material.sheen.rgb;
    surface.sheen_roughness = material.sheen.a;
    surface.clearcoat = material.clearcoat;
    surface.clearcoat_roughness = material.clearcoat_roughness;

    let fragment_inputs = Fragment(in.position + view.origin, in.uv.xy, in.uv.zw, in.color, -sight(in.at.xy), view.time, material.parameters);
    surface = custom::surface(fragment_inputs, surface);
    // The tags belong to the entity, so a surface shader cannot change them.
    surface.layers = in.tags & 0xff;
    surface.mirror = (in.tags & 0x100) != 0;
    surface.ambient = in.tags >> 16;
    let unshaded = (in.tags & TAKES_NO_LIGHT) != 0;
    surface.emissive = pre_exposed(select(surface.color, surface.emissive + surface.color * f32(unshaded), surface.lit));
    surface.lit = surface.lit && !unshaded;
    // Packing into the G-buffer clamps these values, but a transparent surface is never packed.
    surface.color = saturate(surface.color);
    surface.metallic = saturate(surface.metallic);
    surface.roughness = saturate(surface.roughness);
    return surface;
}

// The alpha test. It also discards the transmissive texels, which the transparent pass draws.
fn is_cut_away(surface: Surface) -> bool {
    return MASKED && (surface.alpha < material.alpha_cutoff || surface.transmission > 2 * MIN_TRANSMISSION);
}
