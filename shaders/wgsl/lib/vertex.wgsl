// The inputs and the result of a material's `displace` function, which moves vertices.

// The inputs of a material's `displace` function.
struct VertexInputs {
    // Before the displacement, in absolute world coordinates.
    position: vec3f,
    // The entity's rotation and scale, with any skinning.
    world_from_mesh: mat3x3f,
    // For motion vectors the function is called with the last frame's time too.
    time: f32,
    parameters: array<vec4f, 4>,
    // The `data` of the entity's tint.
    data: vec4f,
}

// A vertex in the mesh's own space, after morph targets and before skinning and wind.
struct MeshVertex {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
    uv: vec2f,
    second_uv: vec2f,
    color: vec4f,
    // Any values for the `surface` function, which gets them in its `Fragment`.
    interpolated: vec4f,
}

// The part of a material that the vertex stage reads.
struct Displacement {
    parameters: array<vec4f, 4>,
    // The greatest offset along each axis. Culling relies on it, so offsets are clamped to it.
    bounds: vec3f,
}

var<uniform> displacement: Displacement;
