// Exposure, tone mapping and anti-aliasing, into the user's target.

struct Post {
    // Of the viewport in the target.
    corner: vec2f,
    exposure: f32,
    tonemap: u32,
}

var<uniform> post: Post;
var color: texture_2d<f32>;

override ANTIALIAS = false;
// For a target of 8 or 10 bits whose format does not encode by itself.
override ENCODE_SRGB = false;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy - post.corner);
    var shown = tone(pixel);
    if ANTIALIAS {
        let edge = find_edge(pixel);
        shown = mix(shown, tone(pixel + edge.across), edge.coverage);
    }
    if ENCODE_SRGB {
        shown = select(1.055 * pow(shown, vec3f(1 / 2.4)) - 0.055, 12.92 * shown, shown <= vec3f(0.0031308));
    }
    return vec4f(shown, 1);
}

fn exposed(pixel: vec2i) -> vec3f {
    let inside = clamp(pixel, vec2i(0), vec2i(textureDimensions(color)) - 1);
    return clamp(textureLoad(color, inside, 0).rgb * post.exposure, vec3f(0), vec3f(1e30));
}

fn tone(pixel: vec2i) -> vec3f {
    let radiance = exposed(pixel);
    // A bright edge can only be smoothed in the range that is shown.
    return select(select(radiance, saturate(radiance), ANTIALIAS), neutral(radiance), post.tonemap != 0);
}

// Khronos PBR Neutral: base colours come out as they went in, and highlights roll off to white.
fn neutral(radiance: vec3f) -> vec3f {
    const FRESNEL = 0.04;
    const KNEE = 0.8 - FRESNEL;
    const WHITENING = 0.15;
    let least = min(min(radiance.r, radiance.g), min(radiance.b, 2 * FRESNEL));
    let base = radiance - (least - least * least / (4 * FRESNEL));
    let peak = max(max(base.r, base.g), max(base.b, KNEE));
    let rolled = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    return mix(vec3f(rolled), base * (rolled / peak), 1 / (WHITENING * (peak - rolled) + 1));
}

struct Edge {
    // Toward the neighbour on its other side.
    across: vec2i,
    // How much of this pixel that side would cover.
    coverage: f32,
}

fn luma(pixel: vec2i) -> f32 {
    return sqrt(dot(saturate(exposed(pixel)), vec3f(0.3, 0.55, 0.15)));
}

// A jagged edge is a staircase. From where a pixel lies on its stair follows where the true line
// crosses it.
fn find_edge(pixel: vec2i) -> Edge {
    let own = luma(pixel);
    let sides = vec4f(luma(pixel - vec2i(1, 0)), luma(pixel + vec2i(1, 0)), luma(pixel - vec2i(0, 1)), luma(pixel + vec2i(0, 1)));
    let steps = abs(sides - own);
    if all(steps < vec4f(0.04)) {
        return Edge();
    }
    let corners = vec4f(luma(pixel - 1), luma(pixel + vec2i(1, -1)), luma(pixel + vec2i(-1, 1)), luma(pixel + 1));
    let curves_across = abs(corners.x + corners.y - 2 * sides.z) + 2 * abs(sides.x + sides.y - 2 * own) + abs(corners.z + corners.w - 2 * sides.w);
    let curves_down = abs(corners.x + corners.z - 2 * sides.x) + 2 * abs(sides.z + sides.w - 2 * own) + abs(corners.y + corners.w - 2 * sides.y);
    let level = curves_down >= curves_across;
    let pair = select(sides.xy, sides.zw, level);
    let forward = abs(pair.y - own) > abs(pair.x - own);
    let across = select(vec2i(1, 0), vec2i(0, 1), level) * select(-1, 1, forward);
    let other = select(pair.x, pair.y, forward);

    let before = stair_end(pixel, across, -abs(across.yx), own, other);
    let after = stair_end(pixel, across, abs(across.yx), own, other);
    let stair = before.x + after.x;
    return Edge(across, covered(before, stair) + covered(after, stair));
}

// The line runs from half a pixel in at a stair's end to nothing at its middle. A pixel at the
// middle holds just the tip of that triangle.
fn covered(end: vec2f, stair: f32) -> f32 {
    return select(0.0, end.y * max(0.5 - end.x / stair, 0.125 / stair), 2 * end.x <= stair);
}

// The distance to one end of a stair, and 1 if the other side takes over there.
fn stair_end(pixel: vec2i, across: vec2i, along: vec2i, own: f32, other: f32) -> vec2f {
    const LONGEST = 12;
    for (var step = 1; step <= LONGEST; step++) {
        let at = pixel + along * step;
        let drift = (luma(at) + luma(at + across) - own - other) / (other - own);
        if abs(drift) > 0.5 {
            // If it takes over in the row behind too, this is a corner, which stays sharp.
            let behind = (luma(at - across) - luma(at - across - along)) / (other - own);
            return vec2f(f32(step) - 0.5, f32(drift > 0 && behind < 0.5));
        }
    }
    return vec2f(LONGEST + 0.5, 0);
}
