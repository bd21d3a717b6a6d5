// A material's own shader takes the place of this module.

import specula::surface::{Fragment, Surface};

fn surface(at: Fragment, plain: Surface) -> Surface {
    return plain;
}
