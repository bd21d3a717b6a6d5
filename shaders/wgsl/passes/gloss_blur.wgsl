// One axis of the filter that gathers a lobe's rays from the pixels around; see `gloss`.

import specula::gloss::{GRADES, Guide, tile_side, unpack_guide};
import specula::math::ramp;
import specula::view::{center, divisor, on_screen, view, view_position};

var rays: texture_2d<f32>;
var guide: texture_2d<u32>;
var blurred: texture_storage_2d<rgba16float, write>;

override VERTICAL = false;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if !on_screen(id.xy) {
        return;
    }
    let own = guide_at(id.xy);
    let position = view_position(center(id.xy), own.depth);
    let side = i32(tile_side(own.grade));
    // Toward the next tile size the tent turns into that one's, so that roughness shows no steps.
    let widening = f32(own.grade % GRADES) / f32(GRADES);
    let reach = select(side, 2 * side, widening > 0) * i32(own.weight > 0);
    let axis = select(vec2i(1, 0), vec2i(0, 1), VERTICAL);

    var sum = vec4f(0);
    var total = 0.0;
    for (var step = 1 - reach; step < reach; step++) {
        var pixel = vec2u(vec2i(id.xy) + axis * step);
        var weight = kinship(pixel, own, position);
        if weight == 0 {
            // Whole tiles further in, the same direction stands in for one that is lost past an edge.
            pixel = vec2u(vec2i(pixel) - axis * sign(step) * reach);
            weight = kinship(pixel, own, position);
        }
        if weight > 0 {
            weight *= mix(tent(step, side), tent(step, 2 * side), widening);
            sum += textureLoad(rays, pixel, 0) * weight;
            total += weight;
        }
    }
    textureStore(blurred, id.xy, sum / max(total, 1e-9));
}

fn guide_at(pixel: vec2u) -> Guide {
    return unpack_guide(textureLoad(guide, min(pixel, vec2u(view.size) - 1), 0).xy);
}

fn tent(step: i32, reach: i32) -> f32 {
    return f32(max(reach - abs(step), 0)) / f32(reach * reach);
}

// What a pixel counts for if it is of the same surface: near its plane, facing its way, and about as rough.
fn kinship(pixel: vec2u, own: Guide, position: vec3f) -> f32 {
    let other = guide_at(pixel);
    let offset = view_position(center(pixel), other.depth) - position;
    let near_plane = abs(dot(own.normal, offset)) < 3 * view.lens.x * divisor(own.depth) + 0.03 * length(offset);
    let alike = on_screen(pixel) && near_plane && abs(own.roughness - other.roughness) <= 1;
    // The rays' own weights count once, in the first pass.
    let lobe = select(other.weight, sign(other.weight), VERTICAL);
    return select(0.0, lobe * ramp(0.85, 0.95, dot(own.normal, other.normal)), alike);
}
