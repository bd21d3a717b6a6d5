// The sRGB transfer function, for textures whose format does not apply it.

fn srgb_decode(stored: vec3f) -> vec3f {
    return select(pow((stored + 0.055) / 1.055, vec3f(2.4)), stored / 12.92, stored <= vec3f(0.04045));
}

fn srgb_encode(value: vec3f) -> vec3f {
    return select(1.055 * pow(value, vec3f(1 / 2.4)) - 0.055, value * 12.92, value <= vec3f(0.0031308));
}

// The luminance of linear sRGB.
fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}
