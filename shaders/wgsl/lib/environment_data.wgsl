// The one storage buffer that describes the sky, the fog, the probes and the entities' ambient lights.
// Radiance in it is pre-exposed, and positions are relative to the frame's origin.

import specula::cube_maps::Tiles;

struct Sky {
    above: vec3f,
    // 0 if the settings turn environment reflections off.
    reflections: f32,
    below: vec3f,
    // The factor on the sky's image.
    gain: f32,
    // The cosine and the sine of the image's rotation about +Y.
    rotation: vec2f,
}

struct Fog {
    color: vec3f,
    density: f32,
    height: f32,
    falloff: f32,
    light_scattering: f32,
}

struct Probes {
    // The atlas layouts of the sky and of the probes.
    tiles: array<Tiles, 2>,
    grid_origin: vec3f,
    // The number of single probes. Their tiles come before the grid's.
    singles: u32,
    grid_spacing: vec3f,
    // 0 with no grid.
    grid_counts: vec3u,
    // The atlas layers of the last two bake iterations, which crossfade by `weights`.
    @align(16) layers: vec2u,
    weights: vec2f,
    // The weights, times the factor from each layer's pre-exposure to the frame's.
    gains: vec2f,
}

struct Probe {
    box_from_world: mat3x4f,
    position: vec3f,
    // 0 for a probe with no box.
    volume: f32,
    // The box's half extents divided by the blend distance.
    sharpness: vec3f,
    blend: f32,
}

struct Environment {
    sky: Sky,
    fog: Fog,
    probes: Probes,
    // The single probes, then the spherical harmonics of each `Ambient`.
    rows: array<vec4f>,
}

// Not a uniform: Mesa 22's software driver can crash on a shader that has four.
var<storage> environment: Environment;

const ROWS_PER_PROBE = 5u;

fn single_probe(index: u32) -> Probe {
    let first = ROWS_PER_PROBE * index;
    let box = mat3x4f(environment.rows[first], environment.rows[first + 1], environment.rows[first + 2]);
    let position_volume = environment.rows[first + 3];
    let sharpness_blend = environment.rows[first + 4];
    return Probe(box, position_volume.xyz, position_volume.w, sharpness_blend.xyz, sharpness_blend.w);
}

// One of the 9 spherical-harmonic coefficients of an ambient light.
fn ambient_coefficient(index: u32, term: u32) -> vec3f {
    return environment.rows[ROWS_PER_PROBE * environment.probes.singles + 9 * index + term].rgb;
}
