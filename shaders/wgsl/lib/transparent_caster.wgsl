// A transparent mesh as a light sees it, for the passes that draw transmittance maps.

import specula::depth::depth_clip_position;
import specula::material::{MASKED, is_cut_away, material, material_surface};
import specula::mesh::{Varyings, VertexAttributes, VertexPosition, place_vertex};
import specula::tint::unpack_tint;
import specula::transmittance_maps::TRANSMITTANCE_TEXEL;

// The same layer of the shadow maps.
var opaque_depth: texture_depth_2d;

// Whether opaque casters have penumbrae in this layer.
override SOFT_SHADOWS = false;

fn place_caster(vertex: VertexPosition, attributes: VertexAttributes) -> Varyings {
    var placed = place_vertex(vertex, attributes);
    placed.at = depth_clip_position(vertex.instance.w, placed.position);
    return placed;
}

// The light that a fragment lets through. It is discarded if it stops none, or if the shadow map has it or hides it.
fn caster_transmittance(in: Varyings, front: bool) -> vec3f {
    let surface = material_surface(in, front);
    // Light is absorbed once in a volume, where it enters.
    let absorbed = exp(-material.absorption * (surface.thickness * in.normal_scale * f32(front)));
    let transmitted = surface.color * absorbed * (1 - surface.dielectric) * ((1 - surface.metallic) * saturate(surface.transmission));
    let coverage = select(1, saturate(surface.alpha), material.blended != 0) * f32(surface.alpha >= material.blended_alphas.x) * unpack_tint(in.tint).opacity;
    let transmittance = mix(vec3f(1), transmitted, coverage);
    if all(transmittance > vec3f(0.999)) || (MASKED && !is_cut_away(surface)) || in.at.z < farthest_opaque(in.at.xy) {
        discard;
    }
    return transmittance;
}

// The farthest opaque depth around a texel. The penumbra of a nearer caster lets light by, which must be tinted too.
fn farthest_opaque(at: vec2f) -> f32 {
    let center = at * TRANSMITTANCE_TEXEL;
    let box = vec4u(clamp(center.xyxy + vec4f(-1, -1, 1, 1) * select(3.0, 16.0, SOFT_SHADOWS), vec4f(0), vec2f(textureDimensions(opaque_depth) - 1).xyxy));
    let corners = vec4f(
        textureLoad(opaque_depth, box.xy, 0),
        textureLoad(opaque_depth, box.zy, 0),
        textureLoad(opaque_depth, box.xw, 0),
        textureLoad(opaque_depth, box.zw, 0),
    );
    // An empty texel has no receiver.
    let depths = select(corners, vec4f(1), corners == vec4f(0));
    return min(min(min(depths.x, depths.y), min(depths.z, depths.w)), textureLoad(opaque_depth, vec2u(center), 0));
}
