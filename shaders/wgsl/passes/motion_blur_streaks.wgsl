// Motion blur: each pixel's streak, which is half of its path while the shutter is open, and its depth.

import specula::math::{MAX_HALF, ramp};
import specula::motion_blur::shutter;
import specula::motion_layers::{depth_cross, visible_motion};
import specula::view::{on_screen, view};

var streaks: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if on_screen(id.xy) {
        let depths = depth_cross(id.xy);
        let offset = visible_motion(depths.nearest_pixel).offset;
        // A jump across much of the screen is a teleport, which has no path.
        let scale = 0.5 * shutter.open * (1 - ramp(0.3, 0.5, length(offset) / view.size.y));
        let streak = offset * min(scale, f32(shutter.tile) / max(length(offset), 1e-6));
        textureStore(streaks, id.xy, vec4f(streak, min(depths.nearest, MAX_HALF), 0));
    }
}
