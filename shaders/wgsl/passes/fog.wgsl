// The air in front of each opaque pixel and of the sky, to be blended over the colour.

import specula::fog::air_to;
import specula::math::storable;
import specula::surface::position_at;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let air = air_to(at.xy, position_at(vec2u(at.xy)));
    return vec4f(storable(air.glow), air.transmittance);
}
