// Every pass of a random graph. `model.rs` does the same sums on the CPU.

var first: texture_2d<u32>;
var second: texture_2d<u32>;
var<storage> third: array<u32>;
// The pass's number, and whether it leaves gaps.
var<uniform> step: vec2u;

var image: texture_storage_2d<r32uint, write>;
var<storage, read_write> list: array<u32>;

fn value(at: vec2u) -> u32 {
    let a = textureLoad(first, at % textureDimensions(first), 0).r;
    let b = textureLoad(second, at % textureDimensions(second), 0).r;
    let c = third[(at.x + at.y) % arrayLength(&third)];
    return 3 * a + 5 * b + 7 * c + 1000 * (step.x + 1) + 10 * at.y + at.x;
}

fn stores(at: vec2u) -> bool {
    return step.y == 0 || (at.x + at.y + step.x) % 3 == 0;
}

fn store_texel(at: vec2u) {
    if all(at < textureDimensions(image)) && stores(at) {
        textureStore(image, at, vec4u(value(at)));
    }
}

fn store_words(first: u32) {
    for (var index = first; index < arrayLength(&list); index += 64) {
        if stores(vec2u(index, 0)) {
            list[index] = value(vec2u(index, 0));
        }
    }
}

@fragment
fn draw(@builtin(position) at: vec4f) -> @location(0) u32 {
    if !stores(vec2u(at.xy)) {
        discard;
    }
    return value(vec2u(at.xy));
}

@compute @workgroup_size(8, 8)
fn to_image(@builtin(local_invocation_id) id: vec3u) {
    store_texel(id.xy);
}

@compute @workgroup_size(64)
fn to_list(@builtin(local_invocation_index) index: u32) {
    store_words(index);
}

@compute @workgroup_size(8, 8)
fn to_both(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    store_texel(id.xy);
    store_words(index);
}
