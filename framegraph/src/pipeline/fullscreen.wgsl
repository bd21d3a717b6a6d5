struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// A full-screen triangle.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 2, (index & 1) << 1));
    return Corner(vec4f(uv * vec2f(2, -2) + vec2f(-1, 1), 0, 1), uv);
}
