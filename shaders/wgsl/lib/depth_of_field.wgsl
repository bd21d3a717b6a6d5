// Depth of field: the circle of confusion (CoC), and the settings that its passes share.

struct Focus {
    distance: f32,
    range: f32,
    // The largest CoC radius, in texels of the downsampled image.
    radius: f32,
    // The downsampling factor.
    downscale: u32,
}

var<uniform> focus: Focus;

// The side of a tile, in texels. No CoC radius exceeds it.
const FOCUS_TILE = 8;

// The signed CoC radius in texels, negative in front of the focus. It grows with depth.
fn circle_of_confusion(depth: f32) -> f32 {
    let defocus = depth - focus.distance;
    return sign(defocus) * focus.radius * saturate(min(abs(defocus) - focus.range, 1e9) / max(focus.range, 1e-6));
}

// The weight of the downsampled image against the sharp one. Its own texels are a blur of radius about 1.
fn blur_weight(coc: f32) -> f32 {
    return saturate(coc * coc);
}
