// The settings that the passes of motion blur share.

struct Shutter {
    // The fraction of a frame's time for which it is open.
    open: f32,
    // The side of a tile in pixels, which is also the longest reach of a streak.
    tile: u32,
}

var<uniform> shutter: Shutter;

fn longer(a: vec2f, b: vec2f) -> vec2f {
    return select(a, b, dot(b, b) > dot(a, a));
}
