// Traces the probes of the GI volume. A workgroup is one probe, and each invocation takes some of its rays.

import specula::gi_volume::{GiVolume, VOLUME_SIZE, VolumeProbe, pack_probe, probe_index, unpack_probe};
import specula::math::{PI, storable};
import specula::paths::{DIFFUSE_SPREAD, PathRay, trace_path};
import specula::random::{seed_random, stratified};
import specula::surface::depth_at;
import specula::view::{view, world_position};

struct VolumeUpdate {
    depths: vec2f,
    // For each invocation.
    rays: u32,
    // The weight of the last frame's probes.
    retention: f32,
}

var<uniform> volume_update: VolumeUpdate;
var last_probes: texture_2d<u32>;
var next_probes: texture_storage_2d<rgba32uint, write>;
var<storage, read_write> volume: GiVolume;

const INVOCATIONS = 32u;
var<workgroup> sums: array<VolumeProbe, INVOCATIONS>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) cell: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let fractions = vec3f(cell) / vec3f(VOLUME_SIZE - 1);
    let at = mix(vec2f(0.5), view.size - 0.5, fractions.xy);
    let depth = mix(volume_update.depths.x, volume_update.depths.y, fractions.z * fractions.z);
    // A probe behind a wall would light what is in front of that wall, so it moves to the eye's side.
    let opaque_depth = depth_at(vec2u(at));
    let position = world_position(at, min(depth, opaque_depth - 0.03 * abs(opaque_depth)));

    var sum = VolumeProbe();
    for (var ray = 0u; ray < volume_update.rays; ray++) {
        let sample = view.sample_index * volume_update.rays + ray;
        seed_random(vec2u(probe_index(cell), invocation), sample);
        let jitter = stratified(cell.xy, sample);
        let height = 1 - 2 * (f32(invocation) + jitter.x) / f32(INVOCATIONS);
        let azimuth = 2 * PI * (f32(invocation) * 0.618034 + jitter.y);
        let direction = vec3f(sqrt(saturate(1 - height * height)) * vec2f(cos(azimuth), sin(azimuth)), height).xzy;
        let radiance = storable(trace_path(PathRay(position, direction, DIFFUSE_SPREAD)).radiance) / f32(INVOCATIONS * volume_update.rays);
        sum = VolumeProbe(sum.mean + radiance, sum.direction + direction * dot(radiance, vec3f(1.0 / 3)));
    }
    sums[invocation] = sum;
    workgroupBarrier();

    if invocation == 0 {
        for (var other = 1u; other < INVOCATIONS; other++) {
            sum = VolumeProbe(sum.mean + sums[other].mean, sum.direction + sums[other].direction);
        }
        let texel = vec2u(cell.x + VOLUME_SIZE.x * cell.y, cell.z);
        let bits = textureLoad(last_probes, min(texel, textureDimensions(last_probes) - 1), 0);
        let retention = volume_update.retention * f32(bitcast<f32>(bits.w) == view.pre_exposure);
        let last = unpack_probe(bits);
        let packed = pack_probe(VolumeProbe(mix(sum.mean, last.mean, retention), mix(sum.direction, last.direction, retention)));
        textureStore(next_probes, texel, packed);
        volume.probes[probe_index(cell)] = packed;
        volume.depths = volume_update.depths;
    }
}
