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

/// For XML text, or an attribute in double quotes.
pub(super) fn xml(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A name that fits a box. The middle goes, since both ends tell it from others.
pub(super) fn shortened(name: &str) -> String {
    const END: usize = 20;
    let letters: Vec<_> = visible(name).chars().collect();
    match letters.len() > 2 * END + 1 {
        true => letters[..END].iter().chain(&['…']).chain(&letters[letters.len() - END..]).collect(),
        false => letters.into_iter().collect(),
    }
}

/// Its width in a monospace font. East Asian scripts and emoji take about two columns.
pub(super) fn width(text: &str, font_size: f64) -> f64 {
    text.chars().map(|letter| if letter < '\u{2e80}' { 0.61 } else { 1.22 }).sum::<f64>() * font_size
}

pub(super) fn duration(microseconds: f64) -> String {
    match microseconds < 999.5 {
        true => format!("{microseconds:.0} µs"),
        false => format!("{:.2} ms", microseconds / 1e3),
    }
}

/// A name without its `#2`.
pub(super) fn stem(name: &str) -> &str {
    name.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(stem, _)| stem)
}
