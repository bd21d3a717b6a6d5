//! Reads a node's transform, and decomposes its matrix if it has one.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use gltf::{Node, scene::Transform as GltfTransform};
use specula_ecs::Transform;

pub(super) fn of(node: &Node<'_>) -> Transform {
    match node.transform() {
        GltfTransform::Matrix { matrix } => decompose(Mat4::from_cols_array_2d(&matrix)),
        GltfTransform::Decomposed { translation, rotation, scale } => Transform {
            rotation: Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)),
            position: translation.into(),
            scale: scale.into(),
        },
    }
}

/// Whether a node's matrix has shear, which glTF forbids and a [`Transform`] cannot hold.
pub(super) fn is_sheared(node: &Node<'_>) -> bool {
    let GltfTransform::Matrix { matrix } = node.transform() else { return false };
    let [x, y, z, _] = matrix.map(|column| Vec3::from_slice(&column).normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > 0.01)
}

/// Unlike glam's decomposition, this finds the rotation of a matrix that scales some axes to zero.
fn decompose(matrix: Mat4) -> Transform {
    let [a, b, c, position] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate());
    let across = || b.cross(c).normalize_or((b + c).normalize_or(Vec3::Z).any_orthonormal_vector());
    let x = a.try_normalize().unwrap_or_else(across);
    let y = b.reject_from_normalized(x).normalize_or(c.cross(x).normalize_or(x.any_orthonormal_vector()));
    let z = x.cross(y);
    let rotation = Quat::from_mat3(&Mat3::from_cols(x, y, z));
    Transform { rotation, position, scale: Vec3::new(a.dot(x), b.dot(y), c.dot(z)) }
}
