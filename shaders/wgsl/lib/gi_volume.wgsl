// Ray-traced indirect light for transparent surfaces: a coarse grid of probes that fills the view's frustum (froxels).

import specula::view::{project, view};

struct GiVolume {
    // The depths of the first and the last slice. Slices lie closer together near the eye.
    depths: vec2f,
    // From `pack_probe`.
    probes: array<vec4u>,
}

// Light as a linear function of direction.
struct VolumeProbe {
    mean: vec3f,
    // The mean of the directions times their brightness.
    direction: vec3f,
}

var<storage> gi_volume: GiVolume;

override GI_VOLUME = false;

const VOLUME_SIZE = vec3u(12, 8, 12);

fn pack_probe(probe: VolumeProbe) -> vec4u {
    return vec4u(pack2x16float(probe.mean.rg), pack2x16float(vec2f(probe.mean.b, probe.direction.x)), pack2x16float(probe.direction.yz), bitcast<u32>(view.pre_exposure));
}

fn unpack_probe(bits: vec4u) -> VolumeProbe {
    let middle = unpack2x16float(bits.y);
    return VolumeProbe(vec3f(unpack2x16float(bits.x), middle.x), vec3f(middle.y, unpack2x16float(bits.z)));
}

fn probe_index(cell: vec3u) -> u32 {
    return (cell.z * VOLUME_SIZE.y + cell.y) * VOLUME_SIZE.x + cell.x;
}

// The irradiance over pi at a point in the view, for a normal.
fn volume_irradiance(position: vec3f, normal: vec3f) -> vec3f {
    let in_view = vec4f(position, 1) * view.view_from_world;
    let depths = gi_volume.depths;
    let slice = sqrt(saturate((-in_view.z - depths.x) / max(depths.y - depths.x, 1e-20)));
    let at = vec3f(saturate(project(in_view) / view.size), slice) * vec3f(VOLUME_SIZE - 1);
    var sum = VolumeProbe();
    for (var corner = 0u; corner < 8; corner++) {
        let offset = (vec3u(corner) >> vec3u(0, 1, 2)) & vec3u(1);
        let shares = 1 - abs(vec3f(offset) - fract(at));
        let probe = unpack_probe(gi_volume.probes[probe_index(min(vec3u(at) + offset, VOLUME_SIZE - 1))]);
        sum.mean += shares.x * shares.y * shares.z * probe.mean;
        sum.direction += shares.x * shares.y * shares.z * probe.direction;
    }
    return sum.mean * max(1 + 2 * dot(sum.direction, normal) / max(dot(sum.mean, vec3f(1.0 / 3)), 1e-20), 0);
}
