// 2D value noise with analytic derivatives, for liquids and for users' materials.

// A hash from -1 to 1, for each point of the integer lattice.
fn lattice_value(point: vec2i) -> f32 {
    let scrambled = bitcast<vec2u>(point) * vec2u(0x9e3779b1, 0x85ebca77);
    let hash = scrambled.x ^ scrambled.y;
    return f32(((hash ^ (hash >> 15)) * 0x2c1b3c6d) >> 8) / 8388608.0 - 1;
}

// Value noise with one bump a unit: its height from -1 to 1, and then its slope along x and y.
fn bump_noise(position: vec2f) -> vec3f {
    let cell = vec2i(floor(position));
    let f = fract(position);
    let ease = f * f * (3 - 2 * f);
    let low = vec2f(lattice_value(cell), lattice_value(cell + vec2i(0, 1)));
    let high = vec2f(lattice_value(cell + vec2i(1, 0)), lattice_value(cell + 1));
    let rows = mix(low, high, ease.x);
    let rise = high - low;
    return vec3f(mix(rows.x, rows.y, ease.y), vec2f(mix(rise.x, rise.y, ease.y), rows.y - rows.x) * 6 * f * (1 - f));
}
