//! "Did you mean" hints for misspelt keys.

/// The least Jaro similarity at which a word is suggested.
const MIN_SIMILARITY: f64 = 0.7;

/// Adds the nearest known word to serde's "unknown field `a`, expected one of `b`, `c`", and likewise for a variant.
pub(super) fn with_nearest(message: &str) -> String {
    let hinted = || {
        let (unknown, known) = message.strip_prefix("unknown ")?.rsplit_once("`, expected ")?;
        let typed = unknown.split_once('`')?.1.to_lowercase();
        let words = known.split('`').skip(1).step_by(2).map(|word| (strsim::jaro(&typed, word), word));
        let (_, nearest) = words
            .filter(|&(similarity, _)| similarity > MIN_SIMILARITY)
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!("unknown {unknown}`; did you mean `{nearest}`? Expected {known}"))
    };
    hinted().unwrap_or_else(|| message.to_owned())
}

/// The message that serde gives for a key which is not among the known.
pub(super) fn unknown_key<'k>(key: &str, known: impl Iterator<Item = &'k str>) -> String {
    format!("unknown field `{key}`, expected one of `{}`", Vec::from_iter(known).join("`, `"))
}
