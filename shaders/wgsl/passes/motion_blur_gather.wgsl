// Motion blur as scatter-as-gather: taps along the longest streak of the nearby tiles. A nearer tap counts if its own
// streak reaches the pixel, and a farther one shows through as far as the pixel's streak reaches.

import specula::math::{pixel_noise, storable};
import specula::motion_blur::{longer, shutter};
import specula::view::{center, on_screen, view};

var color: texture_2d<f32>;
// The streak in pixels, and the depth.
var streaks: texture_2d<f32>;
var tiles: texture_2d<f32>;
var blurred: texture_storage_2d<rgba16float, write>;

const MAX_PAIRS = 12.0;

struct Tap {
    radiance: vec3f,
    // The length of its streak.
    reach: f32,
    depth: f32,
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if !on_screen(id.xy) {
        return;
    }
    var streak = vec2f(0);
    for (var index = 0; index < 9; index++) {
        let tile = vec2i(id.xy / shutter.tile) + vec2i(index % 3, index / 3) - 1;
        streak = longer(streak, textureLoad(tiles, clamp(tile, vec2i(0), vec2i(textureDimensions(tiles)) - 1), 0).xy);
    }
    let own = tap_at(center(id.xy));
    let pairs = select(0, min(ceil(length(streak)) + 1, MAX_PAIRS), length(streak) > 0.5);
    // Noise hides the steps between taps.
    let phase = pixel_noise(center(id.xy)).x;
    var sum = vec4f(0);
    for (var pair = 0.0; pair < pairs; pair += 1) {
        let offset = streak * (pair + phase) / pairs;
        let a = tap_at(center(id.xy) + offset);
        let b = tap_at(center(id.xy) - offset);
        var weights = vec2f(tap_weight(own, a, length(offset)), tap_weight(own, b, length(offset)));
        // The background behind a moving thing is unknown, so the background on its other side stands in.
        let hides = vec2(a.depth < b.depth && a.reach > b.reach, b.depth < a.depth && b.reach > a.reach);
        weights = select(weights, weights.yx, hides.yx & vec2(own.reach > 0.5));
        sum += vec4f(a.radiance, 1) * weights.x + vec4f(b.radiance, 1) * weights.y;
    }
    sum /= max(2 * pairs, 1);
    textureStore(blurred, id.xy, vec4f(sum.rgb + (1 - sum.a) * own.radiance, 1));
}

fn tap_at(at: vec2f) -> Tap {
    let pixel = vec2u(clamp(at, vec2f(0), view.size - 1));
    let streak = textureLoad(streaks, pixel, 0);
    return Tap(storable(textureLoad(color, pixel, 0).rgb), length(streak.xy), streak.z);
}

fn tap_weight(own: Tap, tap: Tap, pixels: f32) -> f32 {
    let behind = saturate(0.5 + (tap.depth - own.depth) / (0.02 * abs(own.depth) + 1e-4));
    return mix(saturate(2 * (tap.reach - pixels) + 1), saturate(2 * (own.reach - pixels) + 1), behind);
}
