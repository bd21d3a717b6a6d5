//! Turns a source with imports into plain WGSL with the same lines, for a compiler's messages.

use wesl::syntax::{ImportContent, TranslationUnit};

use crate::link::{LinkError, Options, compile, declared_in};

/// Plain WGSL that starts with the source, each line in its place, so that a compiler's messages fit the file.
pub fn unlinked(source: &str) -> Result<String, LinkError> {
    let mut aliases = Vec::new();
    for import in source.parse::<TranslationUnit>().unwrap_or_default().imports {
        find_aliases(&import.content, &mut aliases);
    }
    let linked = compile(source, Options { keep_root: true, ..Options::default() })?;
    let imported = linked.global_declarations.into_iter().skip(declared_in(source).len());
    let imported = imported.map(|declaration| declaration.to_string());
    Ok(std::iter::once(without_imports(source, &aliases)).chain(imported).collect::<Vec<_>>().join("\n"))
}

/// Lists each item that is imported under another name, with that name.
fn find_aliases(content: &ImportContent, aliases: &mut Vec<(String, String)>) {
    match content {
        ImportContent::Item(item) => {
            aliases.extend(item.rename.as_ref().map(|alias| (item.ident.to_string(), alias.to_string())));
        }
        ImportContent::Collection(all) => {
            all.iter().for_each(|import| find_aliases(&import.content, aliases))
        }
    }
}

/// Puts spaces in the place of each `import` statement, and of the modules in a path such as `noise::bump_noise`.
/// An alias gets its item's own name back.
fn without_imports(source: &str, aliases: &[(String, String)]) -> String {
    let (mut plain, mut rest, mut importing) = (String::new(), source, false);
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        importing |= token == "import";
        match importing || token == "::" || rest.starts_with("::") {
            true => plain.extend(token.chars().map(|letter| if letter == '\n' { letter } else { ' ' })),
            false => plain
                .push_str(aliases.iter().find(|(_, alias)| alias == token).map_or(token, |(item, _)| item)),
        }
        importing &= token != ";";
    }
    plain
}

/// The length of the comment, word or sign that a text starts with.
fn token_length(text: &str) -> usize {
    let word = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
    match text {
        _ if text.starts_with("//") => text.find('\n').unwrap_or(text.len()),
        _ if text.starts_with("/*") => text.find("*/").map_or(text.len(), |end| end + 2),
        _ if text.starts_with("::") => 2,
        _ if word > 0 => word,
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}
