//! The WGSL linker: resolves `import` statements with WESL.

use wesl::{
    CompileOptions, Mangler, ModulePath, VirtualResolver, Wesl,
    syntax::{GlobalDeclaration, PathOrigin, TranslationUnit},
};

/// The name and the source of each module under `specula::`: the files of `wgsl/lib`.
pub const MODULES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lib.rs"));

/// A shader does not parse, or imports what does not exist. The message shows the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(String);

/// Resolves a shader's imports, and returns WGSL with only what its entry points use.
pub fn link(source: &str) -> Result<String, LinkError> {
    Ok(compile(source, Mode::Plain)?.to_string())
}

/// Like [`link`], with the code under `@if(BINDING_ARRAYS)`, which needs a device with bindless textures.
pub fn link_bindless(source: &str) -> Result<String, LinkError> {
    Ok(compile(source, Mode::Bindless)?.to_string())
}

/// Like [`link`], with a material's own WGSL as `specula::custom`. Its names cannot clash with ours.
pub fn link_surface(source: &str, surface: &str) -> Result<String, LinkError> {
    Ok(compile(source, Mode::WithSurface(surface))?.to_string())
}

/// Plain WGSL that starts with the source, each line in its place, so that a compiler's messages fit the file.
pub fn unlinked(source: &str) -> Result<String, LinkError> {
    let own = declared_in(source).len();
    let imported = compile(source, Mode::KeepRoot)?.global_declarations.into_iter().skip(own);
    let mut importing = false;
    let lines = source.lines().map(|line| {
        let hidden = importing || line.trim_start().starts_with("import ");
        importing = hidden && !line.contains(';');
        if hidden { String::new() } else { line.to_owned() }
    });
    Ok(lines.chain(imported.map(|declaration| declaration.to_string())).collect::<Vec<_>>().join("\n"))
}

#[derive(Clone, Copy, PartialEq)]
enum Mode<'a> {
    Plain,
    Bindless,
    WithSurface(&'a str),
    /// Keeps the root's unused declarations too.
    KeepRoot,
}

fn compile(source: &str, mode: Mode<'_>) -> Result<TranslationUnit, LinkError> {
    let surface = if let Mode::WithSurface(surface) = mode { Some((CUSTOM, surface)) } else { None };
    let root = ModulePath::new(PathOrigin::Absolute, vec!["shader".into()]);
    let mut resolver = VirtualResolver::new();
    resolver.add_module(root.clone(), source.into());
    for (name, module) in MODULES.iter().copied().chain(surface) {
        resolver.add_module(
            ModulePath::new(PathOrigin::Package("specula".into()), vec![name.into()]),
            module.into(),
        );
    }
    let linked = Wesl::new("")
        .set_custom_resolver(resolver)
        .set_options(CompileOptions { keep_root: mode == Mode::KeepRoot, ..CompileOptions::default() })
        .set_feature("BINDING_ARRAYS", mode == Mode::Bindless)
        .set_custom_mangler(MangleOnClash(declared_in(source)))
        .compile(&root);
    linked
        .map(|linked| linked.syntax)
        .map_err(|error| LinkError(anstream::adapter::strip_str(&error.to_string()).to_string()))
}

const CUSTOM: &str = "custom";

/// A name for each declaration, which is empty where it has none.
fn declared_in(source: &str) -> Vec<String> {
    let declarations = source.parse::<TranslationUnit>().unwrap_or_default().global_declarations;
    let name = |declaration: &GlobalDeclaration| match declaration {
        GlobalDeclaration::Declaration(value) => value.ident.to_string(),
        GlobalDeclaration::Function(function) => function.ident.to_string(),
        GlobalDeclaration::Struct(structure) => structure.ident.to_string(),
        GlobalDeclaration::TypeAlias(alias) => alias.ident.to_string(),
        _ => String::new(),
    };
    declarations.iter().map(|declaration| name(declaration)).collect()
}

/// Passes bind by name, so a module's name is mangled only where the shader declares it too.
struct MangleOnClash(Vec<String>);

impl Mangler for MangleOnClash {
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        match path.last() {
            Some(module) if module == CUSTOM || self.0.iter().any(|own| own == item) => {
                format!("{module}_{item}")
            }
            _ => item.to_owned(),
        }
    }
}

#[test]
fn a_shader_may_have_a_name_that_a_module_uses_within() {
    let source = "import specula::view::sight;
        const View = 2.0;
        @fragment fn main() -> @location(0) vec4f { return vec4f(sight(vec2f(View)), 1); }";
    assert!(link(source).unwrap().contains("var<uniform> view: view_View"));
}
