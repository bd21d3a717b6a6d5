//! Animation channels: the keyframes of one property, sampled as glTF defines.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::keyframes::Cursor;

/// The property that a [`Channel`] animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

impl Property {
    /// Whether the property is a list of floats, and no part of a transform.
    #[inline]
    pub(super) fn is_list(self) -> bool {
        matches!(self, Self::Weights | Self::Value)
    }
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
    /// Whether the values are quaternions that need no normalising.
    unit_keys: bool,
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
        let is_unit = |&key: &[f32; 4]| (Vec4::from(key).length_squared() - 1.0).abs() < 1e-5;
        let unit_keys = property == Property::Rotation && values.as_chunks().0.iter().all(is_unit);
        match values.iter().position(|value| !value.is_finite()) {
            Some(float) => Err(ChannelError::NotFinite(float / each)),
            None => Ok(Self { target, property, interpolation, width, unit_keys, times, values }),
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
        self.append(&Cursor::new(&self.times, time), floats);
    }

    /// The time of each keyframe.
    pub(super) fn times(&self) -> &[f32] {
        &self.times
    }

    pub(super) fn append(&self, cursor: &Cursor, floats: &mut Vec<f32>) {
        match self.property {
            Property::Weights | Property::Value => floats.extend(self.floats(cursor)),
            Property::Rotation => floats.extend(self.vector(cursor).to_array()),
            Property::Translation | Property::Scale => {
                floats.extend(self.vector(cursor).truncate().to_array())
            }
        }
    }

    /// The value of a translation, a unit rotation or a scale.
    #[inline(always)]
    pub(super) fn vector(&self, cursor: &Cursor) -> Vec4 {
        let keys = [cursor.key, cursor.next];
        match (self.interpolation, self.property) {
            (Interpolation::Linear, Property::Rotation) if self.unit_keys => {
                let [from, to] = keys.map(|key| Vec4::from_array(self.values.as_chunks().0[key]));
                cursor.slerp(from, to)
            }
            (Interpolation::Linear, Property::Translation | Property::Scale) => {
                let [from, to] = keys.map(|key| Vec3::from_array(self.values.as_chunks().0[key]).extend(0.0));
                from + (to - from) * cursor.fraction
            }
            _ => self.uncommon_vector(cursor),
        }
    }

    fn uncommon_vector(&self, cursor: &Cursor) -> Vec4 {
        let unit = |rotation: Vec4| rotation.normalize_or(Vec4::W);
        let mut value = Vec4::ZERO;
        self.floats(cursor).enumerate().for_each(|(index, float)| value[index] = float);
        match (self.interpolation, self.property) {
            (Interpolation::Linear, Property::Rotation) => {
                let [from, to] = [cursor.key, cursor.next].map(|key| unit(Vec4::from_slice(self.value(key))));
                cursor.slerp(from, to)
            }
            (_, Property::Rotation) => unit(value),
            _ => value,
        }
    }

    /// The value, with each float interpolated by itself.
    pub(super) fn floats(&self, cursor: &Cursor) -> impl Iterator<Item = f32> + use<'_> {
        let &Cursor { key, next, fraction: t, span, .. } = cursor;
        self.value(key).iter().zip(self.value(next)).enumerate().map(move |(float, (&from, &to))| match self
            .interpolation
        {
            Interpolation::Step => from,
            Interpolation::Linear => from + (to - from) * t,
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (self.part(3 * key + 2)[float], self.part(3 * next)[float]);
                let (rise, s) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
                from * (1.0 - rise) + to * rise + span * t * s * (leaving * s - arriving * t)
            }
        })
    }

    fn value(&self, key: usize) -> &[f32] {
        self.part(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key })
    }

    fn part(&self, number: usize) -> &[f32] {
        &self.values[number * self.width..][..self.width]
    }
}
