// The opaque scene behind a transparent fragment, for surface shaders: soft particles, shorelines and heat haze.
// The passes that have no such scene, such as picking, get an infinite depth and black.

import specula::fog::air_to;
import specula::response::linear;
import specula::surface::{Fragment, depth_at};
import specula::view::{SKY_DEPTH, view};

// A copy of the colour before any transparent surface, in the texture's top left corner.
var backdrop_color: texture_2d<f32>;

// The linear depth of the opaque scene, at an offset in pixels from the fragment.
fn scene_depth(at: Fragment, offset: vec2f) -> f32 {
    var depth = SKY_DEPTH;
    @if(BACKDROP) depth = abs(depth_at(vec2u(clamp(at.pixel + offset, vec2f(0), view.size - 1))));
    return depth;
}

// The metres of depth from the fragment to the opaque scene behind it.
fn depth_behind(at: Fragment) -> f32 {
    return max(scene_depth(at, vec2f(0)) - at.depth, 0);
}

// The radiance of the opaque scene, in the scene's units, at an offset in pixels from the fragment.
fn scene_color(at: Fragment, offset: vec2f) -> vec3f {
    var color = vec3f(0);
    @if(BACKDROP) {
        let texel = clamp(at.pixel + offset, vec2f(0.5), view.size - 0.5);
        color = textureSampleLevel(backdrop_color, linear, texel / vec2f(textureDimensions(backdrop_color)), 0).rgb;
    }
    // The fragment is fogged later, so the fog in front of it is taken out.
    @if(FOGGED) {
        let fog = air_to(at.pixel, at.position - view.origin);
        color = (color - fog.inscatter) / max(fog.transmittance, 1e-3);
    }
    return color / view.pre_exposure;
}
