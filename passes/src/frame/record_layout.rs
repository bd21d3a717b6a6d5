//! Checks that a shader lays a kind's records out as Rust does.

use std::any::type_name;

use specula_ecs::{Field, Kind};
use specula_framegraph::Shader;
use wgpu::naga::{Module, StructMember, TypeInner};

/// Compares the record with the elements of a shader's storage array, if those are structs. The error is the first
/// difference. Of a kind that lists no fields, only the size is known.
pub(crate) fn check<K: Kind>(shader: &Shader, array: &str) -> Result<(), String> {
    let module = shader.module();
    let Some((members, size)) = element_of(module, array) else { return Ok(()) };
    let (record, rust_size) = (type_name::<K::Record>(), size_of::<K::Record>());
    let wgsl = members.iter().map(|member| {
        let size = module.types[member.ty].inner.size(module.to_ctx());
        (member.name.as_deref().unwrap_or_default(), member.offset as usize, size as usize)
    });
    for (name, offset, size) in wgsl.filter(|_| !K::FIELDS.is_empty()) {
        match K::FIELDS.iter().find(|field| field.name == name) {
            None => return Err(format!("WGSL's field `{name}` is not among the `FIELDS` of `{record}`")),
            Some(field) if (field.offset, field.size) != (offset, size) => {
                let Field { offset: rust_offset, size: rust_size, .. } = field;
                return Err(format!(
                    "the field `{name}` of `{record}` has {rust_size} bytes at offset {rust_offset} in Rust, \
                     and {size} at offset {offset} in WGSL"
                ));
            }
            Some(_) => {}
        }
    }
    match size == rust_size {
        true => Ok(()),
        false => Err(format!("`{record}` has {rust_size} bytes in Rust, and {size} in WGSL")),
    }
}

/// The members and the stride of an array of structs.
fn element_of<'m>(module: &'m Module, array: &str) -> Option<(&'m [StructMember], usize)> {
    let (_, global) =
        module.global_variables.iter().find(|(_, global)| global.name.as_deref() == Some(array))?;
    let TypeInner::Array { base, stride, .. } = module.types[global.ty].inner else { return None };
    let TypeInner::Struct { members, .. } = &module.types[base].inner else { return None };
    Some((members, stride as usize))
}
