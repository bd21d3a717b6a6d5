// The visibility of a point from a grid probe, which keeps light from leaking through walls, as in DDGI.
//
// The atlas's alpha is -1 over the distance to the probe's nearest occluder. Over a plane that is linear in the
// direction, so filtering keeps a wall in its place. The sharp map is a shadow map, and a prefiltered one has the first
// moment over a lobe. DDGI's Chebyshev bound would soften a shadow into the wall. This test softens it outward alone.

import specula::cube_maps::BURIED;
import specula::environment_data::environment;
import specula::math::{direction_or_zero, ramp};
import specula::probe_atlas::{PROBE_TILES, corner_of, probe_atlas, sample_map};
import specula::view::view;

struct ShadowTest {
    visibility: f32,
    // The sharp map's alpha. It is positive for a probe with no visibility: an imported one, or one of an old bake.
    alpha: f32,
}

// The weight of a probe for a point of a surface, from `least` to 1. A buried probe has only the square of `least`.
// `offset` is from the probe to the point. The probe may also see the point `view_bias` from there, which is clear of
// creases and contacts.
fn probe_visibility(probe: u32, offset: vec3f, view_bias: vec3f, normal: vec3f, least: f32) -> f32 {
    // A curved surface would have a hard terminator, so a probe fades over these cosines behind the surface.
    const FADE = vec2f(-0.3, 0.05);
    // It may still be the only probe in the room.
    const MIN_FACING = 0.01;
    var seen = shadow_test(probe, offset, normal);
    if seen.visibility < 1 && any(view_bias != vec3f(0)) {
        seen.visibility = max(seen.visibility, shadow_test(probe, offset + view_bias, normal).visibility);
    }
    let facing = select(max(ramp(FADE.x, FADE.y, -dot(direction_or_zero(offset), normal)), MIN_FACING), 1, seen.alpha > 0);
    return select(max(seen.visibility * facing, least), least * least, seen.alpha < 0.5 * BURIED);
}

fn shadow_test(probe: u32, offset: vec3f, normal: vec3f) -> ShadowTest {
    // The normal offset, in texels of the sharp map. A surface that faces the probe needs only the second.
    const BIAS = vec2f(1.5, 0.8);
    // Occluders count as this many texels nearer, since the map cuts off their corners.
    const MARGIN = 0.5;
    // The map whose GGX alpha is 1/8 comes this many before the irradiance map.
    const SOFT_MAP = 4;
    // That map has a plane's value times the mean cosine of its lobe, which is under this.
    const MEAN_COSINE = 0.95;
    // A surface's own clearance grows with the texels, so a shadow's edge needs this many to be as soft.
    const SOFTNESS = 32.0;
    let sharp_map = environment.probes.tiles[PROBE_TILES].maps[0];
    let soft_map = environment.probes.tiles[PROBE_TILES].maps[environment.probes.tiles[PROBE_TILES].diffuse - SOFT_MAP];
    let texel = 2 / sharp_map.z;
    let lift = texel * dot(BIAS, vec2f(length(cross(offset, normal)), length(offset)));
    let lifted = offset + normal * lift + 1e-6;
    let corner = corner_of(PROBE_TILES, probe);
    let sharp = sample_map(probe_atlas, corner, environment.probes.layers.x, sharp_map, lifted).a;
    let soft = sample_map(probe_atlas, corner, environment.probes.layers.x, soft_map, lifted).a;
    let clearance = sharp * (1 + MARGIN * texel) + inverseSqrt(dot(lifted, lifted));
    let penumbra = SOFTNESS * texel * (sharp - soft / MEAN_COSINE - horizon_excess(offset, normal));
    return ShadowTest(ramp(0, penumbra, clearance), sharp);
}

// The soft map's excess over the sharp one that the surface's own plane causes, where the lobe crosses its horizon.
fn horizon_excess(offset: vec3f, normal: vec3f) -> f32 {
    const LOBE_WIDTH = 0.3;
    let height = max(-dot(offset, normal), 0.5 * LOBE_WIDTH * length(offset) + 1e-6);
    let sine = height / max(length(offset), 1e-6);
    return (length(vec2f(sine, LOBE_WIDTH)) - sine) / (2 * height);
}

// The point that is `distance` nearer to the eye than a visible one, short of the eye and of the view's mirror.
fn along_sight(position: vec3f, distance: f32) -> vec3f {
    let to_eye = select(view.view_from_world[2].xyz * distance, vec4f(0, 0, 0, 1) * view.world_from_view - position, view.perspective > 0);
    let direction = direction_or_zero(to_eye);
    let approach = -dot(view.mirror_plane.xyz, direction);
    let to_mirror = select(distance, 0.9 * dot(view.mirror_plane, vec4f(position, 1)) / approach, approach > 0);
    return position + direction * min(distance, min(length(to_eye), to_mirror));
}
