//! How `specula::box` wants its boxes drawn.

pub(super) const VERTICES: u32 = 14;

pub(super) fn back_faces() -> wgpu::PrimitiveState {
    let (topology, cull_mode) = (wgpu::PrimitiveTopology::TriangleStrip, Some(wgpu::Face::Front));
    wgpu::PrimitiveState { topology, cull_mode, ..Default::default() }
}
