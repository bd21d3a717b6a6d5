// A pose is the three rows of an affine matrix: a point moves to `vec4f(point, 1) * pose`.

// The view's visible entities: instance `i` is `records[instances[i]]`.
var<storage> instances: array<u32>;

fn translation(pose: mat3x4f) -> vec3f {
    return vec3f(pose[0].w, pose[1].w, pose[2].w);
}

// The determinant, which is negative if the pose mirrors.
fn volume(pose: mat3x4f) -> f32 {
    return dot(pose[0].xyz, cross(pose[1].xyz, pose[2].xyz));
}

// The cofactor matrix, for transforming normals: the inverse transpose times the determinant. Unlike the inverse, it
// exists at a scale of 0.
fn cofactors(pose: mat3x4f) -> mat3x3f {
    let x = pose[0].xyz;
    let y = pose[1].xyz;
    let z = pose[2].xyz;
    return mat3x3f(cross(y, z), cross(z, x), cross(x, y));
}
