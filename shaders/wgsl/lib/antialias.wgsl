// Where the true lines lie, of which a picture has only the stairs.
//
// Stairs are a line's height in each column, rounded. So the mean of their heights, as far to
// either side of a pixel as they run straight, is the line's own height there, at any slope.

import specula::math::ramp;

var luma: texture_2d<f32>;
var nearest: sampler;

const FAINTEST_EDGE = 0.04;
const FARTHEST_COLUMN = 12;
const NO_EDGE = 2;

struct Edges {
    across: vec2i,
    // The share of the pixel that belongs to its neighbour along `across`, and to the one against it.
    coverage: vec2f,
}

// The sampler clamps to the picture, for less than a checked load costs.
fn texel_at(picture: texture_2d<f32>, pixel: vec2i) -> vec4f {
    return textureSampleLevel(picture, nearest, (vec2f(pixel) + 0.5) / vec2f(textureDimensions(picture)), 0);
}

fn luma_at(pixel: vec2i) -> f32 {
    return texel_at(luma, pixel).r;
}

fn luma_row(pixel: vec2i) -> vec3f {
    return vec3f(luma_at(pixel - vec2i(1, 0)), luma_at(pixel), luma_at(pixel + vec2i(1, 0)));
}

fn find_edges(pixel: vec2i) -> Edges {
    let rows = mat3x3f(luma_row(pixel - vec2i(0, 1)), luma_row(pixel), luma_row(pixel + vec2i(0, 1)));
    let level = dot(abs(rows * vec3f(1, -2, 1)), vec3f(1, 2, 1)) >= dot(abs(vec3f(1, -2, 1) * rows), vec3f(1, 2, 1));
    var sides = select(rows[1].zx, vec2f(rows[2].y, rows[0].y), level) - rows[1].y;
    let flip = abs(sides.y) > abs(sides.x);
    sides = select(sides, sides.yx, flip);
    var edges = Edges(select(vec2i(1, 0), vec2i(0, 1), level) * select(1, -1, flip), vec2f(0));

    // A thin line has an edge on both sides.
    let count = i32(abs(sides.x) > FAINTEST_EDGE) + i32(abs(sides.y) > FAINTEST_EDGE && sides.x * sides.y > 0);
    for (var side = 0; side < count; side++) {
        let back = side == 1;
        let pair = select(sides, sides.yx, back);
        let across = select(edges.across, -edges.across, back);
        // What is already a slope, such as a blur, is left as it is.
        let beyond = luma_at(pixel + 2 * across) - rows[1].y - pair.x;
        let sharpness = 1 - ramp(0.3, 0.6, max(beyond / pair.x, -pair.y / pair.x));
        let covered = sharpness * edge_coverage(pixel, across, pair.x, select(0, FARTHEST_COLUMN, sharpness > 0));
        edges.coverage += select(vec2f(covered, 0), vec2f(0, covered), back);
        // The software driver would run the body once more before it left the loop.
        if side + 1 == count {
            break;
        }
    }
    return edges;
}

// Follows the edge between a pixel and its neighbour both ways: x is one, and y the other.
fn edge_coverage(pixel: vec2i, across: vec2i, contrast: f32, columns: i32) -> f32 {
    var heights = vec2i(0);
    var rises = vec2i(0);
    // A sum of running sums weighs the columns by a tent.
    var running = 0;
    var sum = 0;
    var column = 0;
    var bend = 0;
    while column < columns {
        let along = across.yx * (column + 1);
        let expected = heights + rises;
        let turns = vec2i(
            edge_near(pixel + along + across * expected.x, across, contrast),
            edge_near(pixel - along + across * expected.y, across, contrast),
        );
        let found = expected + turns;
        let lost = any(turns == vec2i(NO_EDGE));
        if lost || abs(found.x + found.y) > 1 {
            bend = select(sign(found.x + found.y), 0, lost);
            break;
        }
        rises += turns;
        heights = found;
        running += found.x + found.y;
        sum += running;
        column++;
    }
    // An arc that has left its tangent by 3/4 of a pixel has moved the mean by a sixth of that.
    let inside = f32(bend) / 8 - f32(sum) / f32((column + 1) * (column + 1));
    // Within this of the pixel's side, the line cuts off a corner.
    let lean = clamp(f32(abs(heights.x - heights.y)) / f32(4 * max(column, 1)), 1e-3, 0.5);
    let corner = clamp(inside + lean, 0, 2 * lean);
    return min(corner * corner / (4 * lean) + max(inside - lean, 0), 0.5);
}

// How many pixels off a like edge is: -1, 0 or 1.
fn edge_near(pixel: vec2i, across: vec2i, contrast: f32) -> i32 {
    let lumas = vec4f(luma_at(pixel - across), luma_at(pixel), luma_at(pixel + across), luma_at(pixel + 2 * across));
    let likeness = (lumas.yzw - lumas.xyz) / contrast;
    let best = max(likeness.y, max(likeness.x, likeness.z));
    return select(select(select(-1, 1, likeness.z == best), 0, likeness.y == best), NO_EDGE, best < 0.5);
}
