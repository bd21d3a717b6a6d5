// The G-buffer pass for material layers: draws the meshes with clearcoat, sheen or specular again, at equal depth.

import specula::finish::pack_material_layers;
import specula::material::{OTHER_TEXTURES, normal_mapped, texture_uv, material, material_surface};
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};

@group(1) @binding(13) var specular_texture: texture_2d<f32>;
@group(1) @binding(14) var specular_sampler: sampler;
@group(1) @binding(15) var specular_color_texture: texture_2d<f32>;
@group(1) @binding(16) var specular_color_sampler: sampler;
@group(1) @binding(17) var coat_texture: texture_2d<f32>;
@group(1) @binding(18) var coat_sampler: sampler;
@group(1) @binding(19) var coat_roughness_texture: texture_2d<f32>;
@group(1) @binding(20) var coat_roughness_sampler: sampler;
@group(1) @binding(21) var coat_normal_texture: texture_2d<f32>;
@group(1) @binding(22) var coat_normal_sampler: sampler;
@group(1) @binding(23) var sheen_texture: texture_2d<f32>;
@group(1) @binding(24) var sheen_sampler: sampler;
@group(1) @binding(25) var sheen_roughness_texture: texture_2d<f32>;
@group(1) @binding(26) var sheen_roughness_sampler: sampler;

@vertex
fn vertex(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    return place_vertex(vertex, attributes);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    var s = material_surface(in, front);
    if OTHER_TEXTURES {
        let specular = textureSample(specular_texture, specular_sampler, texture_uv(in.uv, 6)).a;
        let normal_texel = textureSample(coat_normal_texture, coat_normal_sampler, texture_uv(in.uv, 10)).xyz;
        s.dielectric *= specular * textureSample(specular_color_texture, specular_color_sampler, texture_uv(in.uv, 7)).rgb;
        s.dielectric_edge *= specular;
        s.clearcoat *= textureSample(coat_texture, coat_sampler, texture_uv(in.uv, 8)).r;
        s.clearcoat_roughness *= textureSample(coat_roughness_texture, coat_roughness_sampler, texture_uv(in.uv, 9)).g;
        s.clearcoat_normal = normal_mapped(in, front, s.clearcoat_normal, texture_uv(in.uv, 10), normal_texel, material.clearcoat_normal_scale);
        s.sheen *= textureSample(sheen_texture, sheen_sampler, texture_uv(in.uv, 11)).rgb;
        s.sheen_roughness *= textureSample(sheen_roughness_texture, sheen_roughness_sampler, texture_uv(in.uv, 12)).a;
    }
    return pack_material_layers(s);
}
