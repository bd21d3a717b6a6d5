// Bricks on walls and slabs on the ground. The first parameters are a block's length and height.

import specula::math::ramp;
import specula::noise::{bump_noise, lattice_value};
import specula::surface::{Fragment, Surface};

fn surface(at: Fragment, plain: Surface) -> Surface {
    let level = abs(plain.normal.y) > 0.7;
    let along = select(vec3f(abs(plain.normal.z), 0, abs(plain.normal.x)), vec3f(1, 0, 0), level);
    let up = select(vec3f(0, 1, 0), vec3f(0, 0, 1), level);
    let metres = vec2f(dot(at.position, along), dot(at.position, up));
    let size = at.parameters[0].xy;
    let course = metres / size + vec2f(0.5 * floor(metres.y / size.y), 0);
    let pixel = fwidth(metres);

    // Joints fade into their mean where pixels are too coarse for them.
    let shown = saturate(1.5 - 3 * pixel / size);
    let inside = fract(course) - 0.5;
    let joints = mix(vec2f(0.15), saturate(1.5 - (0.5 - abs(inside)) * size / max(pixel, vec2f(0.008))), shown);
    let own = lattice_value(vec2i(floor(course))) * min(shown.x, shown.y);
    let damp = bump_noise(metres * vec2f(0.9, select(0.3, 0.9, level))).x;
    let slope = joints * sign(inside) * shown * 0.25 + own * vec2f(0.012, -0.02);

    var s = plain;
    s.color *= (1 + 0.35 * own) * (1 + 0.3 * damp) * (1 - 0.6 * max(joints.x, joints.y));
    s.roughness *= 1 + select(0.0, 0.35 * damp + 0.15 * own, level);
    s.normal = normalize(plain.normal + along * slope.x + up * slope.y);
    return s;
}
