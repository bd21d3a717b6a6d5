//! The draw state for `box_corner` in `specula::box`: the volumes of decals and reflective boxes.

/// A box is one triangle strip.
pub(crate) const VERTICES: u32 = 14;

/// Back faces stay visible when the camera is inside the box.
pub(crate) fn back_faces() -> wgpu::PrimitiveState {
    let (topology, cull_mode) = (wgpu::PrimitiveTopology::TriangleStrip, Some(wgpu::Face::Front));
    wgpu::PrimitiveState { topology, cull_mode, ..Default::default() }
}
