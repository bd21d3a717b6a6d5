// Sets each paint's bits in the bands and the tiles. The invocations along x share one paint.

import specula::decal_bins::{bands_of, bins, decals, words_of};
import specula::box::{box_bound, box_from_world};
import specula::pose::instances;
import specula::view::{divisor, view};

var depths: texture_2d<f32>;
var<storage, read_write> boxes: array<mat3x4f>;
var<storage, read_write> bands: array<atomic<u32>>;
var<storage, read_write> tiles: array<atomic<u32>>;

@compute @workgroup_size(8, 32)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let number = id.y;
    if number >= bins.count {
        return;
    }
    let pose = decals[instances[number]].pose;
    let to_box = box_from_world(pose);
    if id.x == 0 {
        boxes[number] = to_box;
    }
    let bound = box_bound(pose) / f32(bins.side);
    let first = vec2u(bound.xy);
    let size = max(min(vec2u(ceil(bound.zw)), bins.tiles), first) - first;
    let word = number / 32;
    let sharers = 8 * groups.x;

    for (var band = id.x; band < size.x + size.y; band += sharers) {
        let both = bands_of(first + vec2u(band, band - size.x));
        atomicOr(&bands[select(both.y, both.x, band < size.x) + word], 1u << (number % 32));
    }
    let from_view = mat3x4f(in_view(to_box[0]), in_view(to_box[1]), in_view(to_box[2]));
    for (var index = id.x; index < size.x * size.y; index += sharers) {
        let tile = first + vec2u(index % size.x, index / size.x);
        if reaches(from_view, tile) {
            atomicOr(&tiles[words_of(tile) + word / 32], 1u << (word % 32));
        }
    }
}

// A row of a matrix that takes the world's points, for the view's.
fn in_view(row: vec4f) -> vec4f {
    return view.world_from_view * row.xyz + vec4f(0, 0, 0, row.w);
}

// Whether no wall of a box parts it from the slice of the view that holds a tile's surfaces.
fn reaches(from_view: mat3x4f, tile: vec2u) -> bool {
    let range = textureLoad(depths, tile, 0).xy;
    let half = 0.5 * f32(bins.side);
    let ray = (vec2f(tile) * 2 + 1) * half * view.lens.xy + view.lens.zw;
    let columns = transpose(from_view);
    let spread = (abs(columns[0] * view.lens.x) + abs(columns[1] * view.lens.y)) * half;
    let scale = vec2f(divisor(range.x), divisor(range.y));
    let near = vec4f(ray * scale.x, -range.x, 1) * from_view;
    let far = vec4f(ray * scale.y, -range.y, 1) * from_view;
    let least = min(near - spread * scale.x, far - spread * scale.y);
    let most = max(near + spread * scale.x, far + spread * scale.y);
    // The margin is for rounding, which is not the same here as in a pixel's own test.
    return range.x <= range.y && all(least <= vec3f(1.01)) && all(most >= vec3f(-1.01));
}
