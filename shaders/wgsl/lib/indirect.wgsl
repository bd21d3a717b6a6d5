// The arguments of an indirect draw, for a compute pass that decides what custom geometry draws.

struct DrawArguments {
    // The indices of the mesh, or the vertices of `Shape::Triangles`.
    count: u32,
    // The copies. It starts at 0.
    instance_count: atomic<u32>,
    // The shape's place in the geometry pools. Leave these as they are.
    first: u32,
    base_vertex: i32,
    first_instance: u32,
}
