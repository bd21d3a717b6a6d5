// Tiled binning of deferred decals, in two levels of bit masks, so that no list can overflow.
//
// Decals are indexed from the topmost. Each column and each row of tiles is a band, with a bit for each decal whose
// screen bounds cross it. Each tile has a bit for each 32-bit word of a band, set if one of that word's decals
// reaches the tile's depth range. A pixel visits only those words, in the AND of its two bands.

struct BinGrid {
    tiles: vec2u,
    // In pixels.
    tile_size: u32,
    decal_count: u32,
    // The length of a band's mask and of a tile's, in words.
    band_words: u32,
    tile_words: u32,
}

// A deferred decal.
struct Paint {
    pose: mat3x4f,
    color: vec3f,
    roughness: f32,
    emissive: vec3f,
    metallic: f32,
    // The blend weights of base colour, roughness, metalness and emission, as unorm bytes.
    hides: u32,
    flatten: f32,
    normal_scale: f32,
    opacity: f32,
    softness: f32,
    facing_cos: f32,
    image: u32,
    normal_image: u32,
    // Above the 8 layers is the number of its sticky record.
    layers: u32,
    order: i32,
    place: f32,
}

// The part of a decal that a pixel tests first.
struct BinnedDecal {
    // From the world, or from the receiver's bind pose.
    to_box: mat3x4f,
    record: u32,
    receiver: u32,
}

var<uniform> bins: BinGrid;
var<storage> decals: array<Paint>;

// The offsets of the masks of a tile's column and of its row.
fn band_offsets(tile: vec2u) -> vec2u {
    return (tile + vec2u(0, bins.tiles.x)) * bins.band_words;
}

// The offset of a tile's own mask.
fn tile_offset(tile: vec2u) -> u32 {
    return (tile.y * bins.tiles.x + tile.x) * bins.tile_words;
}
