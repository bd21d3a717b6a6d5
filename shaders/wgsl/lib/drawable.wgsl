// The inputs of the `place` function of custom geometry.

// One copy of one entity's shape, and the vertex of it that is being placed.
struct Instance {
    // The index in the kind's `records`. For motion vectors `place` is called with the last frame's record too.
    record: u32,
    // The entity's index among this frame's visible ones, for the buffers that a compute pass has made for them.
    number: u32,
    copy: u32,
    // Counts the vertices of `Shape::Triangles`.
    vertex: u32,
    // The entity's, in absolute world coordinates.
    position: vec3f,
    // The entity's rotation and scale.
    world_from_mesh: mat3x3f,
    // One metre to the right, up and toward the eye of the view or the light, in the entity's space.
    mesh_from_view: mat3x3f,
    // For motion vectors it is the last frame's too.
    time: f32,
}
