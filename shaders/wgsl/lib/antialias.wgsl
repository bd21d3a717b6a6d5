// Morphological anti-aliasing, like SMAA 1x: finds edges in luma, searches along them, and estimates coverage.
//
// A rasterised edge has the true line's height in each column, rounded. So the mean of those heights, taken as far to
// either side of a pixel as the edge runs straight, is the line's height there, at any slope.

import specula::math::ramp;

var luma: texture_2d<f32>;
var nearest: sampler;

const EDGE_THRESHOLD = 0.04;
const MAX_SEARCH_STEPS = 12;
const NO_EDGE = 2;

struct Edges {
    // The step to the next pixel across the edge.
    across: vec2i,
    // The pixel's coverage by its neighbour along `across`, and by the opposite neighbour.
    coverage: vec2f,
}

// The sampler clamps to the image, which costs less than a checked load.
fn texel_at(image: texture_2d<f32>, pixel: vec2i) -> vec4f {
    return textureSampleLevel(image, nearest, (vec2f(pixel) + 0.5) / vec2f(textureDimensions(image)), 0);
}

fn luma_at(pixel: vec2i) -> f32 {
    return texel_at(luma, pixel).r;
}

fn luma_row(pixel: vec2i) -> vec3f {
    return vec3f(luma_at(pixel - vec2i(1, 0)), luma_at(pixel), luma_at(pixel + vec2i(1, 0)));
}

fn find_edges(pixel: vec2i) -> Edges {
    let rows = mat3x3f(luma_row(pixel - vec2i(0, 1)), luma_row(pixel), luma_row(pixel + vec2i(0, 1)));
    let horizontal = dot(abs(rows * vec3f(1, -2, 1)), vec3f(1, 2, 1)) >= dot(abs(vec3f(1, -2, 1) * rows), vec3f(1, 2, 1));
    var sides = select(rows[1].zx, vec2f(rows[2].y, rows[0].y), horizontal) - rows[1].y;
    let flip = abs(sides.y) > abs(sides.x);
    sides = select(sides, sides.yx, flip);
    var edges = Edges(select(vec2i(1, 0), vec2i(0, 1), horizontal) * select(1, -1, flip), vec2f(0));

    // A thin line has an edge on both sides.
    let count = i32(abs(sides.x) > EDGE_THRESHOLD) + i32(abs(sides.y) > EDGE_THRESHOLD && sides.x * sides.y > 0);
    for (var side = 0; side < count; side++) {
        let back = side == 1;
        let pair = select(sides, sides.yx, back);
        let across = select(edges.across, -edges.across, back);
        // An edge that is already smooth, such as a blurred one, is left alone.
        let beyond = luma_at(pixel + 2 * across) - rows[1].y - pair.x;
        let sharpness = 1 - ramp(0.3, 0.6, max(beyond / pair.x, -pair.y / pair.x));
        let covered = sharpness * edge_coverage(pixel, across, pair.x, select(0, MAX_SEARCH_STEPS, sharpness > 0));
        edges.coverage += select(vec2f(covered, 0), vec2f(0, covered), back);
        // Without this break, lavapipe runs the body once more before it leaves the loop.
        if side + 1 == count {
            break;
        }
    }
    return edges;
}

// Searches both ways along the edge between a pixel and its neighbour. The vectors hold one direction each.
fn edge_coverage(pixel: vec2i, across: vec2i, contrast: f32, columns: i32) -> f32 {
    var heights = vec2i(0);
    var slopes = vec2i(0);
    // A sum of running sums weights the columns by a tent filter.
    var running_sum = 0;
    var sum = 0;
    var column = 0;
    var curvature = 0;
    while column < columns {
        let along = across.yx * (column + 1);
        let expected = heights + slopes;
        let offsets = vec2i(
            edge_offset(pixel + along + across * expected.x, across, contrast),
            edge_offset(pixel - along + across * expected.y, across, contrast),
        );
        let new_heights = expected + offsets;
        let lost = any(offsets == vec2i(NO_EDGE));
        if lost || abs(new_heights.x + new_heights.y) > 1 {
            curvature = select(sign(new_heights.x + new_heights.y), 0, lost);
            break;
        }
        slopes += offsets;
        heights = new_heights;
        running_sum += new_heights.x + new_heights.y;
        sum += running_sum;
        column++;
    }
    // An arc that has left its tangent by 3/4 of a pixel has moved the mean by a sixth of that.
    let inside = f32(curvature) / 8 - f32(sum) / f32((column + 1) * (column + 1));
    // A line within `half_slope` of the pixel's side cuts off a corner.
    let half_slope = clamp(f32(abs(heights.x - heights.y)) / f32(4 * max(column, 1)), 1e-3, 0.5);
    let corner = clamp(inside + half_slope, 0, 2 * half_slope);
    return min(corner * corner / (4 * half_slope) + max(inside - half_slope, 0), 0.5);
}

// The offset across the edge, -1, 0 or 1, of the nearest edge of similar contrast. Or `NO_EDGE`.
fn edge_offset(pixel: vec2i, across: vec2i, contrast: f32) -> i32 {
    let lumas = vec4f(luma_at(pixel - across), luma_at(pixel), luma_at(pixel + across), luma_at(pixel + 2 * across));
    let similarity = (lumas.yzw - lumas.xyz) / contrast;
    let best = max(similarity.y, max(similarity.x, similarity.z));
    return select(select(select(-1, 1, similarity.z == best), 0, similarity.y == best), NO_EDGE, best < 0.5);
}
