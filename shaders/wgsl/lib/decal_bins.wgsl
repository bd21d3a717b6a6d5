// How a pixel finds its decals in order, with no list that could overflow.
//
// Paints are numbered from the topmost. Each column and each row of tiles is a band, with a bit for each
// paint whose screen bound crosses it. Each tile has a bit for each word of those, which is set if one of
// that word's decals reaches the tile's surfaces. A pixel visits only these words of its two bands.

struct BinGrid {
    tiles: vec2u,
    // Of a tile, in pixels.
    side: u32,
    count: u32,
    band_words: u32,
    tile_words: u32,
}

struct Paint {
    pose: mat3x4f,
    color: vec3f,
    roughness: f32,
    emissive: vec3f,
    metallic: f32,
    hides: u32,
    flatten: f32,
    normal_scale: f32,
    opacity: f32,
    softness: f32,
    facing_cos: f32,
    image: u32,
    normal_image: u32,
    layers: u32,
    order: i32,
    place: f32,
}

var<uniform> bins: BinGrid;
var<storage> decals: array<Paint>;

// Where the words of a tile's column and of its row start.
fn bands_of(tile: vec2u) -> vec2u {
    return (tile + vec2u(0, bins.tiles.x)) * bins.band_words;
}

fn words_of(tile: vec2u) -> u32 {
    return (tile.y * bins.tiles.x + tile.x) * bins.tile_words;
}
