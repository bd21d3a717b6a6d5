// Depth of field. Discs are gathered in a smaller picture, from every texel that they cover.

struct Focus {
    distance: f32,
    range: f32,
    // Of the full blur, in texels of the smaller picture.
    radius: f32,
    // The pixels along such a texel.
    downscale: u32,
}

var<uniform> focus: Focus;

// The side of a tile, which no blur exceeds.
const FOCUS_TILE = 8;

// The radius of a point's disc in texels, negative before the focus. It grows with depth.
fn blur_at(depth: f32) -> f32 {
    let off = depth - focus.distance;
    return sign(off) * focus.radius * saturate(min(abs(off) - focus.range, 1e9) / max(focus.range, 1e-6));
}

// How much of a point is left to the smaller picture, whose own texels are a blur of about 1.
fn blurred_share(blur: f32) -> f32 {
    return saturate(blur * blur);
}
