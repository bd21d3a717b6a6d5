//! Names and numbers as people read them.

/// A name on one line, with what would be invisible, or would upset a format, spelt as in Rust.
pub(super) fn visible(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    for letter in name.chars() {
        // Line separators and overrides of direction, then the two letters that XML forbids.
        let upsets =
            matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
        if letter.is_control() || upsets {
            text.extend(letter.escape_default());
        } else {
            text.push(letter);
        }
    }
    text
}
