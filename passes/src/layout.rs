//! Structs that Rust and WGSL share, and the tests that their memory layouts agree.

/// Declares a `Pod` struct, and a test that the WGSL struct of its name has the same members at the same offsets.
///
/// The suffixes `Uniform` and `Record`, and fields whose names start with `padding`, are Rust's alone.
macro_rules! wgsl_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $ty:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $ty),* }

        #[test]
        #[allow(non_snake_case)]
        fn $name() {
            $crate::layout::tests::assert_layout!($name: $($field),*);
        }
    };
}
pub(crate) use wgsl_struct;

#[cfg(test)]
pub(crate) mod tests {
    use std::sync::LazyLock;

    use foldhash::HashMap;
    use specula_ecs::{
        DebugLine, SurfaceShader,
        components::Wave,
        extraction::{DeformationRecord, MorphRecord},
        records::{DecalRecord, LightRecord, MeshRecord, PaintRecord, ReflectiveRecord},
    };
    use wgpu::naga::TypeInner;

    use crate::shader::{GBUFFER, shader, with_surface};

    /// The size of a struct, and each member's name and offset.
    type Layout = (usize, Vec<(String, usize)>);

    /// Every struct of every built-in shader and of a material's own, as naga lays it out.
    static LAYOUTS: LazyLock<HashMap<String, Layout>> = LazyLock::new(|| {
        let mut layouts = HashMap::default();
        let (_, hooks) = specula_shaders::MODULES.iter().find(|(name, _)| *name == "custom").unwrap();
        let custom = with_surface(&GBUFFER, &SurfaceShader::new("custom", *hooks), Default::default());
        for shader in
            specula_shaders::PASSES.iter().map(|(name, source)| shader(name, source)).chain([custom])
        {
            let shader = shader.unwrap_or_else(|error| panic!("{error}"));
            for (_, ty) in shader.module().types.iter() {
                if let (Some(name), TypeInner::Struct { members, span }) = (&ty.name, &ty.inner) {
                    let members =
                        members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
                    layouts.insert(name.clone(), (*span as usize, members.collect()));
                }
            }
        }
        layouts
    });

    #[track_caller]
    pub(crate) fn check(name: &str, size: usize, fields: &[(&str, usize)]) {
        let bare = ["Uniform", "Record"].iter().find_map(|suffix| name.strip_suffix(suffix));
        let wgsl = LAYOUTS.get(name).or_else(|| LAYOUTS.get(bare?));
        let last = |path: &str| path.rsplit('.').next().unwrap().trim().to_owned();
        let members = fields
            .iter()
            .filter(|(path, _)| !path.starts_with("padding"))
            .map(|&(path, at)| (last(path), at));
        assert_eq!(wgsl, Some(&(size, members.collect())), "{name}");
    }

    macro_rules! assert_layout {
        ($name:ident: $($($field:ident).+),*) => {
            $crate::layout::tests::check(
                stringify!($name),
                size_of::<$name>(),
                &[$((stringify!($($field).+), std::mem::offset_of!($name, $($field).+))),*],
            )
        };
    }
    pub(crate) use assert_layout;

    #[test]
    fn extracted_records_are_laid_out_as_in_wgsl() {
        assert_layout!(LightRecord: position, range, cone, intensity, radius, highlight, shadow);
        assert_layout!(MeshRecord: pose, tags, reflectance.reflectivity, reflectance.environment_gain, deformation);
        assert_layout!(DeformationRecord: wave, skinned, first_joint, morphs, bounds);
        assert_layout!(Wave: swing, phase, lag, ripples);
        assert_layout!(DebugLine: start, width, end, depth_tested, color);
        assert_layout!(MorphRecord: number, weight);
        assert_layout!(DecalRecord: pose, color, opacity, softness, facing_cos, layers, image);
        assert_layout!(PaintRecord: pose, color, roughness, emissive, metallic, hides, flatten, normal_scale,
            opacity, softness, facing_cos, image, normal_image, layers, order, place);
        assert_layout!(ReflectiveRecord: pose, tint, strength, reach, thickness, steps, facing_cos, fresnel,
            roughness);
    }
}
