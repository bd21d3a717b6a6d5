// A soft particle: a ragged puff that fades where it meets the opaque scene. The tint's data has its seed.

import specula::backdrop::depth_behind;
import specula::noise::bump_noise;
import specula::surface::{Fragment, Surface};

const FADE_DEPTH = 0.3;

fn surface(at: Fragment, plain: Surface) -> Surface {
    let uv = at.uv * 3 + at.data.x;
    let ragged = 0.7 + 0.3 * bump_noise(uv).x + 0.15 * bump_noise(uv * 2.3).x;
    let disc = 1 - smoothstep(0, 0.5, distance(at.uv, vec2f(0.5)));
    var puff = plain;
    puff.alpha *= saturate(disc * ragged) * saturate(depth_behind(at) / FADE_DEPTH);
    return puff;
}
