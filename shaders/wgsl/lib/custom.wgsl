// The default surface shader, which changes nothing. The linker puts a material's own WGSL in its place.

import specula::surface::{Fragment, Surface};

fn surface(at: Fragment, plain: Surface) -> Surface {
    return plain;
}
