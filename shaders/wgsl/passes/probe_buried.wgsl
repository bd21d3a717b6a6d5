// Marks the probes that are inside geometry, or on a surface: one of their faces shows mostly back faces.

// The `burial` of each face's texels, from `probe_face`.
var back_faces: texture_2d_array<f32>;
var<storage, read_write> buried: array<atomic<u32>>;

// The samples along each side of a face.
const SAMPLES = 8u;
// Back faces over three quarters of a face, or the corner of a wall that touches the probe.
const MAX_BURIAL = 0.75 * 0.25;

@compute @workgroup_size(6)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let step = textureDimensions(back_faces) / SAMPLES;
    var count = 0.0;
    for (var index = 0u; index < SAMPLES * SAMPLES; index++) {
        count += textureLoad(back_faces, vec2u(index % SAMPLES, index / SAMPLES) * step + step / 2, id.x, 0).r;
    }
    atomicOr(&buried[id.x / 6], u32(count > MAX_BURIAL * f32(SAMPLES * SAMPLES)));
}
