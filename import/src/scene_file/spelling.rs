//! The right word that is nearest to a misspelt one.

/// Less alike than this, by Jaro's measure, a word is no help.
const ALIKE: f64 = 0.7;

/// Adds it to serde's "unknown field `a`, expected one of `b`, `c`", and to the same of a variant.
pub(super) fn with_nearest(message: &str) -> String {
    let hinted = || {
        let (unknown, known) = message.strip_prefix("unknown ")?.rsplit_once("`, expected ")?;
        let typed = unknown.split_once('`')?.1.to_lowercase();
        let words = known.split('`').skip(1).step_by(2).map(|word| (strsim::jaro(&typed, word), word));
        let (_, nearest) =
            words.filter(|&(likeness, _)| likeness > ALIKE).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!("unknown {unknown}`; did you mean `{nearest}`? Expected {known}"))
    };
    hinted().unwrap_or_else(|| message.to_owned())
}
