// Coverage that falls from the middle of a quad to a ragged rim.

import specula::noise::bump_noise;
import specula::surface::{Fragment, Surface};

fn surface(at: Fragment, plain: Surface) -> Surface {
    var blot = plain;
    blot.alpha = 2.3 - 5.5 * distance(at.uv, vec2f(0.5)) + 0.4 * bump_noise(at.position.xz * 2.5).x;
    return blot;
}
