// Bins deferred decals: sets each decal's bits in the band and tile masks of `specula::decal_bins`. The invocations
// along x share one decal.

import specula::bind_pose::decal_box;
import specula::box::{box_bound, box_from_world};
import specula::decal_bins::{BinnedDecal, band_offsets, bins, decals, tile_offset};
import specula::pose::instances;
import specula::view::{clip_w, view};

// Each tile's depth range.
var depths: texture_2d<f32>;
var<storage, read_write> boxes: array<BinnedDecal>;
var<storage, read_write> bands: array<atomic<u32>>;
var<storage, read_write> tiles: array<atomic<u32>>;

@compute @workgroup_size(8, 32)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let decal = id.y;
    if decal >= bins.decal_count {
        return;
    }
    let record = instances[decal];
    let pose = decals[record].pose;
    let to_box = box_from_world(pose);
    if id.x == 0 {
        let own = decal_box(pose, decals[record].layers);
        boxes[decal] = BinnedDecal(box_from_world(own.pose), record, own.receiver);
    }
    let bound = box_bound(pose) / f32(bins.tile_size);
    let first = vec2u(bound.xy);
    let size = max(min(vec2u(ceil(bound.zw)), bins.tiles), first) - first;
    let word = decal / 32;
    let threads = 8 * groups.x;

    for (var band = id.x; band < size.x + size.y; band += threads) {
        let offsets = band_offsets(first + vec2u(band, band - size.x));
        atomicOr(&bands[select(offsets.y, offsets.x, band < size.x) + word], 1u << (decal % 32));
    }
    let from_view = mat3x4f(row_from_view(to_box[0]), row_from_view(to_box[1]), row_from_view(to_box[2]));
    for (var index = id.x; index < size.x * size.y; index += threads) {
        let tile = first + vec2u(index % size.x, index / size.x);
        if overlaps_tile(from_view, tile) {
            atomicOr(&tiles[tile_offset(tile) + word / 32], 1u << (word % 32));
        }
    }
}

// Converts a row of a matrix that takes world-space points to one that takes view-space points.
fn row_from_view(row: vec4f) -> vec4f {
    return view.world_from_view * row.xyz + vec4f(0, 0, 0, row.w);
}

// A separating-axis test, on the box's axes, between the box and the tile's frustum over its depth range.
fn overlaps_tile(from_view: mat3x4f, tile: vec2u) -> bool {
    let range = textureLoad(depths, tile, 0).xy;
    let half = 0.5 * f32(bins.tile_size);
    let ray = (vec2f(tile) * 2 + 1) * half * view.lens.xy + view.lens.zw;
    let columns = transpose(from_view);
    let spread = (abs(columns[0] * view.lens.x) + abs(columns[1] * view.lens.y)) * half;
    let scale = vec2f(clip_w(range.x), clip_w(range.y));
    let near = vec4f(ray * scale.x, -range.x, 1) * from_view;
    let far = vec4f(ray * scale.y, -range.y, 1) * from_view;
    let low = min(near - spread * scale.x, far - spread * scale.y);
    let high = max(near + spread * scale.x, far + spread * scale.y);
    // The margin covers rounding, which differs from that of the per-pixel test.
    return range.x <= range.y && all(low <= vec3f(1.01)) && all(high >= vec3f(-1.01));
}
