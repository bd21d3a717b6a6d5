//! Range checks for settings.

use crate::numbers::all_non_negative;

/// A setting that is out of its range.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the setting `{name}` is {value}, and must be {expected}")]
pub struct SettingError {
    /// The setting's path in [`Settings`](crate::Settings).
    pub name: &'static str,
    /// The invalid value.
    pub value: f32,
    expected: &'static str,
}

pub(super) fn finite(name: &'static str, value: f32) -> Result<(), SettingError> {
    require(name, value, value.is_finite(), "finite")
}

pub(super) fn non_negative(name: &'static str, value: f32) -> Result<(), SettingError> {
    require(name, value, all_non_negative([value]), "finite and not negative")
}

pub(super) fn require(
    name: &'static str,
    value: f32,
    valid: bool,
    expected: &'static str,
) -> Result<(), SettingError> {
    if valid { Ok(()) } else { Err(SettingError { name, value, expected }) }
}
