// The coverage and the depth key of a transparent fragment, on which the two passes that draw it must agree.

import specula::k_buffer::{BLENDED_LIST, KEY_LOW_BITS, TRANSMISSIVE_LIST};
import specula::material::{MIN_TRANSMISSION, material};
import specula::math::ramp;
import specula::mesh::Varyings;
import specula::surface::Surface;
import specula::tint::unpack_tint;

// Whether the material transmits light, as glass and liquids do. Otherwise it is only blended.
override TRANSMISSIVE = false;
override FILM = false;

const PREMULTIPLIED = 1u;
const ADDITIVE = 2u;

fn own_list() -> u32 {
    return select(BLENDED_LIST, TRANSMISSIVE_LIST, TRANSMISSIVE);
}

// The fraction of the pixel that a surface covers. It is 0 for a fragment that is cut away, or that the G-buffer has.
// A tint's opacity is not in it.
fn coverage_of(in: Varyings, surface: Surface) -> f32 {
    // A film is solid from this alpha on.
    const FILM_ALPHA = 0.6;
    var coverage = select(1, saturate(surface.alpha), material.blended != 0);
    if FILM {
        coverage = ramp(0, FILM_ALPHA, surface.alpha);
    }
    let is_opaque = coverage > material.blended_alphas.y && surface.transmission < MIN_TRANSMISSION && unpack_tint(in.tint).opacity == 1;
    if material.blend_mode == PREMULTIPLIED {
        // A premultiplied colour shows even where alpha is 0.
        let glow = max(surface.color, min(surface.emissive, vec3f(1e-3)));
        coverage = max(coverage, max(glow.r, max(glow.g, glow.b)));
    }
    return select(coverage, 0, is_opaque || saturate(surface.alpha) < material.blended_alphas.x);
}

// A bound on the error of a raw depth, in units of its last place. Most of it comes from the vertices' subpixel snapping.
fn depth_error(raw_depth: f32) -> u32 {
    return 16 + bitcast<u32>(raw_depth + (abs(dpdxFine(raw_depth)) + abs(dpdyFine(raw_depth))) / 64) - bitcast<u32>(raw_depth);
}

fn depth_key(in: Varyings, front: bool) -> u32 {
    let error = min(firstLeadingBit(depth_error(in.at.z)) - 4, KEY_LOW_BITS);
    let order = (2 * in.draw_order + u32(front)) & KEY_LOW_BITS;
    return (bitcast<u32>(in.at.z) & ~KEY_LOW_BITS) | select(error, order, TRANSMISSIVE);
}

// The number of refracting meshes in front of this one, which the CPU puts above the draw order.
fn refractors_in_front(in: Varyings) -> u32 {
    return in.draw_order >> 30;
}
