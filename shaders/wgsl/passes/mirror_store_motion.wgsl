// Copies a mirror view's dilated motion vectors into its rectangle of the mirror atlas. That view covers its parent
// pixel for pixel, so they are the motion of the reflection.

import specula::motion::pack_motion;
import specula::motion_layers::{depth_cross, visible_motion};
import specula::view::view;

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec2u {
    return pack_motion(visible_motion(depth_cross(vec2u(uv * view.size)).nearest_pixel));
}
