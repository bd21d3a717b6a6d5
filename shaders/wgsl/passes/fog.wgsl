// Height fog in front of each opaque pixel and of the sky: in-scattered light and transmittance, to be blended over
// the colour.

import specula::fog::air_to;
import specula::math::storable;
import specula::surface::position_at;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let fog_segment = air_to(at.xy, position_at(vec2u(at.xy)));
    return vec4f(storable(fog_segment.inscatter), fog_segment.transmittance);
}
