//! Links a material's own WGSL into a pass that draws meshes.

use wesl::syntax::{DeclarationKind, GlobalDeclaration, TranslationUnit};

use crate::link::{LinkError, Options, compile, declared_in};

/// The start of the linked name of each declaration in a material's own WGSL.
pub const OWN_PREFIX: &str = "custom_";
/// The same for the WGSL of custom geometry.
pub const KIND_PREFIX: &str = "kind_";

/// The textures of `specula::material` with bindings of their own, less the `_texture` of their names.
pub const MATERIAL_TEXTURES: [&str; 6] =
    ["color", "roughness", "normal", "occlusion", "emissive", "transmission"];

const UNCHANGED_SURFACE: &str = "
fn surface(at: specula::surface::Fragment, plain: specula::surface::Surface) -> specula::surface::Surface { return plain; }";

/// The textures that a material lacks. Their bindings are freed for its shader's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AbsentTextures {
    /// For each of [`MATERIAL_TEXTURES`]. They all show white, so one binding serves them.
    pub bound: [bool; 6],
    /// Whether it has no texture of a material layer.
    pub layers: bool,
}

/// Like [`link`](crate::link), with a material's own WGSL as `specula::custom`, and that of custom geometry as
/// `specula::kind`. Their names cannot clash with ours.
///
/// `features` turn on the code under `@if`.
pub fn link_surface(
    source: &str,
    (surface, kind): (Option<&str>, Option<&str>),
    absent: AbsentTextures,
    features: &[&str],
) -> Result<String, LinkError> {
    let surface = surface.unwrap_or(UNCHANGED_SURFACE);
    let hooks = Hooks::of(surface);
    let surface = if hooks.surface { surface.to_owned() } else { format!("{surface}{UNCHANGED_SURFACE}") };
    let own = [
        ("CUSTOM", true),
        ("DISPLACED", hooks.displace),
        ("DRAWABLE", kind.is_some()),
        ("NO_LAYER_TEXTURES", absent.layers),
    ];
    let own = own.into_iter().filter_map(|(name, is_on)| is_on.then_some(name));
    let features: Vec<_> = own.chain(features.iter().copied()).collect();
    let mut linked = compile(
        source,
        Options { surface: Some(&surface), kind, features: &features, ..Options::default() },
    )?;
    for suffix in ["texture", "sampler"] {
        let names = MATERIAL_TEXTURES.iter().zip(absent.bound).filter(|&(_, is_absent)| is_absent);
        merge(&mut linked, &names.map(|(name, _)| format!("{name}_{suffix}")).collect::<Vec<_>>());
    }
    unnumber_own_bindings(&mut linked);
    Ok(linked.to_string())
}

/// The functions that a material's WGSL must have.
#[derive(Clone, Copy, Debug)]
pub struct Hooks {
    /// Only a shader that has `displace` may do without `surface`.
    pub surface: bool,
    /// Whether it moves vertices.
    pub displace: bool,
}

impl Hooks {
    /// The hooks of a material's WGSL.
    pub fn of(surface: &str) -> Self {
        let declared = declared_in(surface);
        let [surface, displace] =
            ["surface", "displace"].map(|hook| declared.iter().any(|name| name == hook));
        Self { surface: surface || !displace, displace }
    }
}

/// Keeps the first of some global variables, and points all uses of the others to it.
fn merge(unit: &mut TranslationUnit, names: &[String]) {
    let mut kept: Option<String> = None;
    unit.global_declarations.retain_mut(|declaration| match (declaration.node_mut(), &kept) {
        (GlobalDeclaration::Declaration(variable), None) if names.contains(&variable.ident.to_string()) => {
            kept = Some(variable.ident.to_string());
            true
        }
        (GlobalDeclaration::Declaration(variable), Some(kept))
            if names.contains(&variable.ident.to_string()) =>
        {
            variable.ident.rename(kept.clone());
            false
        }
        _ => true,
    });
}

/// Bindings go by name, and a material's own `@group` or `@binding` could clash with ours.
fn unnumber_own_bindings(unit: &mut TranslationUnit) {
    for declaration in &mut unit.global_declarations {
        if let GlobalDeclaration::Declaration(variable) = declaration.node_mut()
            && matches!(variable.kind, DeclarationKind::Var(_))
            && [OWN_PREFIX, KIND_PREFIX].iter().any(|prefix| variable.ident.to_string().starts_with(prefix))
        {
            variable.attributes.clear();
        }
    }
}
