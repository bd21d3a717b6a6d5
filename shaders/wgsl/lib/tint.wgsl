// Per-entity colour, opacity, emission and shader data.

import specula::math::storable;
import specula::view::pre_exposed;

struct Tint {
    color: vec3f,
    opacity: f32,
    data: vec4f,
    emissive: vec3f,
}

// The number of mesh records; then for each of them 1 + the index of its tint, or 0; then the tints, with no padding.
var<storage> tints: array<u32>;

// Whether any instance of the draw has a tint.
override TINTED = false;

const NO_TINT = Tint(vec3f(1), 1, vec4f(0), vec3f(0));

fn load_tint(record: u32) -> Tint {
    const WORDS = 11u;
    var tint = NO_TINT;
    if TINTED {
        let number = tints[1 + record];
        if number > 0 {
            let at = 1 + tints[0] + WORDS * (number - 1);
            tint = Tint(tint_vector(at), bitcast<f32>(tints[at + 3]), vec4f(tint_vector(at + 4), bitcast<f32>(tints[at + 7])), tint_vector(at + 8));
        }
    }
    return tint;
}

fn tint_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(tints[at], tints[at + 1], tints[at + 2]));
}

// As half floats, in one inter-stage variable. It pre-exposes the emission, and leaves out the data.
fn pack_tint(tint: Tint) -> vec4u {
    let color = storable(tint.color);
    let emissive = storable(pre_exposed(tint.emissive));
    // The greatest half float below 1. A fading instance is in no opaque pass, so it must not round to opaque.
    const NEARLY_OPAQUE = 0.99951171875;
    let opacity = select(1, min(tint.opacity, NEARLY_OPAQUE), tint.opacity < 1);
    return vec4u(pack2x16float(color.rg), pack2x16float(vec2f(color.b, opacity)), pack2x16float(emissive.rg), pack2x16float(emissive.bb));
}

fn unpack_tint(bits: vec4u) -> Tint {
    var tint = NO_TINT;
    if TINTED {
        let color = vec4f(unpack2x16float(bits.x), unpack2x16float(bits.y));
        tint = Tint(color.rgb, color.a, vec4f(0), vec3f(unpack2x16float(bits.z), unpack2x16float(bits.w).x));
    }
    return tint;
}
