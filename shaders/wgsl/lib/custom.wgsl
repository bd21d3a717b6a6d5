// The two functions that a material's shader may have. The linker puts the material's own WGSL in their place.

import specula::surface::{Fragment, Surface};
import specula::vertex::{MeshVertex, VertexInputs};

fn surface(at: Fragment, plain: Surface) -> Surface {
    return plain;
}

fn displace(at: VertexInputs, plain: MeshVertex) -> MeshVertex {
    return plain;
}
