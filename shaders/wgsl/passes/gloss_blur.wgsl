// One axis of the filter that gathers a lobe's rays from the pixels around; see `gloss`.

import specula::math::{ramp, unpack_direction};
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
    let own = textureLoad(guide, id.xy, 0).xy;
    let side = i32((own.y >> 16) & 15);
    let normal = unpack_direction(own.y);
    let position = view_position(center(id.xy), bitcast<f32>(own.x));
    let pixel_size = view.lens.x * divisor(-position.z);
    let axis = select(vec2i(1, 0), vec2i(0, 1), VERTICAL);

    var sum = vec4f(0);
    var total = 0.0;
    for (var step = 1 - side; step < side; step++) {
        var pixel = vec2u(vec2i(id.xy) + axis * step);
        var weight = kinship(pixel, own.y, position, normal, pixel_size);
        if weight < 0.5 {
            // A tile further in, the same direction stands in for one that is lost past an edge.
            pixel = vec2u(vec2i(pixel) - axis * sign(step) * side);
            weight = kinship(pixel, own.y, position, normal, pixel_size);
        }
        if weight > 0 {
            // The rays' own weights count once, in the first pass.
            let lobe = select(f32(textureLoad(guide, pixel, 0).y >> 24), 1.0, VERTICAL);
            weight *= f32(side - abs(step)) * lobe;
            sum += textureLoad(rays, pixel, 0) * weight;
            total += weight;
        }
    }
    textureStore(blurred, id.xy, sum / max(total, 1e-6));
}

// How much a pixel is of the same surface: near its plane, facing its way, and about as rough.
fn kinship(pixel: vec2u, own: u32, position: vec3f, normal: vec3f, pixel_size: f32) -> f32 {
    let other = textureLoad(guide, min(pixel, vec2u(view.size) - 1), 0).xy;
    let offset = view_position(center(pixel), bitcast<f32>(other.x)) - position;
    let near_plane = abs(dot(normal, offset)) < 3 * pixel_size + 0.03 * length(offset);
    let as_rough = abs(i32((own >> 20) & 15) - i32((other.y >> 20) & 15)) <= 1;
    let alike = on_screen(pixel) && other.y != 0 && near_plane && as_rough;
    return select(0.0, ramp(0.85, 0.95, dot(normal, unpack_direction(other.y))), alike);
}
