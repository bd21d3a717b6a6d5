// The function that custom geometry must have. The linker puts the kind's own WGSL in its place.

import specula::drawable::Instance;
import specula::vertex::MeshVertex;

fn place(instance: Instance, plain: MeshVertex) -> MeshVertex {
    return plain;
}
