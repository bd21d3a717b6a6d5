// The parameters are the colour of the veins, and how close they lie.

import specula::noise::bump_noise;
import specula::surface::{Fragment, Surface};

fn surface(at: Fragment, plain: Surface) -> Surface {
    let p = at.position;
    var swirl = 0.0;
    for (var size = 1.5; size < 50; size *= 2) {
        swirl += (bump_noise(p.xy * size).x + bump_noise(p.yz * size).x) * 3 / size;
    }
    let vein = pow(1 - abs(sin(0.4 * (p.x + p.y + p.z) * at.parameters[0].w + swirl)), 5);
    var marble = plain;
    marble.color = mix(plain.color, at.parameters[0].rgb, vein);
    marble.roughness = mix(0.1, 0.4, vein);
    return marble;
}
