//! Animation channels: the keyframes of one property, sampled as glTF defines.

use std::sync::Arc;

use glam::{Quat, Vec4};

/// The property that a [`Channel`] animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// [`Transform::position`](crate::Transform::position), with 3 floats a value.
    Translation,
    /// [`Transform::rotation`](crate::Transform::rotation), with 4: x, y, z and w.
    Rotation,
    /// [`Transform::scale`](crate::Transform::scale), with 3.
    Scale,
    /// [`MorphWeights`](crate::MorphWeights), with one for each target.
    Weights,
    /// An [`AnimatedValue`](super::AnimatedValue), with any number.
    Value,
}

/// The interpolation between two keyframes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The value holds until the next keyframe.
    Step,
    /// Linear, and spherical along the shorter arc for rotations.
    Linear,
    /// A cubic Hermite spline. Each keyframe has three values: in-tangent, value and out-tangent.
    CubicSpline,
}

/// The keyframes of one property of one entity. Clones share them.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The entity's index in [`Animation::targets`](super::Animation::targets).
    pub target: usize,
    property: Property,
    interpolation: Interpolation,
    /// The number of floats in one value.
    width: usize,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

/// The error of [`Channel::new`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum ChannelError {
    #[error("it has no key")]
    NoKeys,
    #[error("the time of key {0} is not finite, or is before that of the last")]
    BadTime(usize),
    #[error("{floats} floats are not the values of {keys} keys")]
    WrongLength { floats: usize, keys: usize },
    #[error("a value of key {0} is not finite")]
    NotFinite(usize),
}

impl Channel {
    /// Takes each keyframe's time in seconds, and the values as one flat list, as a glTF sampler has them.
    pub fn new(
        target: usize,
        property: Property,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self, ChannelError> {
        let (times, values): (Arc<[f32]>, Arc<[f32]>) = (times.into(), values.into());
        let (keys, floats) = (times.len(), values.len());
        let each = floats.checked_div(keys).ok_or(ChannelError::NoKeys)?;
        let parts = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights | Property::Value => (each / parts).max(1),
        };
        if floats != keys * parts * width {
            return Err(ChannelError::WrongLength { floats, keys });
        }
        if let Some(key) =
            (0..keys).find(|&key| !times[key].is_finite() || times[key] < times[key.max(1) - 1])
        {
            return Err(ChannelError::BadTime(key));
        }
        match values.iter().position(|value| !value.is_finite()) {
            Some(float) => Err(ChannelError::NotFinite(float / each)),
            None => Ok(Self { target, property, interpolation, width, times, values }),
        }
    }

    /// The same keyframes, for another entity.
    pub fn retargeted(&self, target: usize) -> Self {
        Self { target, ..self.clone() }
    }

    /// The animated property.
    pub fn property(&self) -> Property {
        self.property
    }

    /// The number of floats in one value.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The time of the last keyframe.
    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Appends the value at `time` to `floats`. The time is clamped to the range of the keyframes.
    pub fn sample(&self, time: f32, floats: &mut Vec<f32>) {
        let next = self.times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return floats.extend_from_slice(self.value(key));
        }
        let span = self.times[next] - self.times[key];
        let (from, to, t) = (self.value(key), self.value(next), (time - self.times[key]) / span);
        let hermite = |float: usize| {
            let (leaving, arriving) = (self.part(3 * key + 2)[float], self.part(3 * next)[float]);
            let (rise, s) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
            from[float] * (1.0 - rise) + to[float] * rise + span * t * s * (leaving * s - arriving * t)
        };
        let unit = |floats: Vec4| Quat::from_vec4(floats.normalize_or(Vec4::W));
        match (self.interpolation, self.property) {
            (Interpolation::CubicSpline, Property::Rotation) => {
                floats.extend(unit([0, 1, 2, 3].map(hermite).into()).to_array())
            }
            (Interpolation::CubicSpline, _) => floats.extend((0..self.width).map(hermite)),
            (_, Property::Rotation) => {
                floats.extend(unit(Vec4::from_slice(from)).slerp(unit(Vec4::from_slice(to)), t).to_array())
            }
            _ => floats.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * t)),
        }
    }

    fn value(&self, key: usize) -> &[f32] {
        self.part(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key })
    }

    fn part(&self, number: usize) -> &[f32] {
        &self.values[number * self.width..][..self.width]
    }
}
