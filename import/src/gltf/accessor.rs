//! Reads any form of accessor. The `gltf` crate's readers trust the file, and take only some types.

use std::{borrow::Cow, collections::BTreeMap};

use gltf::{Accessor, accessor::DataType, buffer::View};

use super::{
    Source,
    json::{Json, nth},
};
use crate::error::{Context, Outcome};

/// An accessor's elements, each decoded when it is asked for.
pub(super) struct Values<'s> {
    /// Not to be trusted with memory: an accessor with no data may claim any.
    pub count: usize,
    pub components: usize,
    bytes: Cow<'s, [u8]>,
    stride: usize,
    kind: DataType,
    /// The number that stands for 1, if they are normalized.
    one: Option<f32>,
}

/// By name, such as `POSITION`.
pub(super) type Attributes<'s> = BTreeMap<String, Values<'s>>;

/// Opens those accessors in a table of attributes that are `wanted`.
pub(super) fn attributes<'s>(
    source: &'s Source,
    table: Json<'_>,
    wanted: &[&str],
) -> Outcome<Attributes<'s>> {
    let open = |name: &str| {
        let Some(index) = table.get(name)? else { return Ok(None) };
        let accessor = nth(source.document.accessors(), "accessor", index)?;
        Ok(Some((name.to_owned(), Values::open(source, &accessor)?)))
    };
    wanted.iter().filter_map(|name| open(name).transpose()).collect()
}

/// Checks that each attribute has a value for each of `count` `things`.
pub(super) fn expect_count(attributes: &Attributes<'_>, count: usize, things: &str) -> Outcome<()> {
    match attributes.iter().find(|(_, values)| values.count != count) {
        Some((name, values)) => Err(format!("{name} has {} values for {count} {things}", values.count)),
        None => Ok(()),
    }
}

pub(super) fn indices(source: &Source, accessor: &Accessor<'_>) -> Outcome<Vec<u32>> {
    let values = Values::open(source, accessor)?;
    if !matches!(values.kind, DataType::U8 | DataType::U16 | DataType::U32) || values.components != 1 {
        return Err(format!("accessor {}: indices must be unsigned scalars", accessor.index()));
    }
    source.budget.spend(values.count, "indices", size_of::<u32>())?;
    Ok((0..values.count).map(|index| values.number(index, 0) as u32).collect())
}

impl<'s> Values<'s> {
    pub fn open(source: &'s Source, accessor: &Accessor<'_>) -> Outcome<Self> {
        Self::dense(source, accessor)
            .and_then(|values| values.patched(source, accessor))
            .within(format_args!("accessor {}", accessor.index()))
    }

    /// What a codec gave in place of `declared`. Only `whole` numbers are still to be normalized.
    #[cfg(feature = "draco")]
    pub fn unpacked(declared: &Self, floats: &[f32], whole: bool) -> Self {
        Self {
            count: floats.len() / declared.components,
            components: declared.components,
            bytes: floats.iter().flat_map(|float| float.to_le_bytes()).collect(),
            stride: declared.components * size_of::<f32>(),
            kind: DataType::F32,
            one: declared.one.filter(|_| whole),
        }
    }

    /// An element's components, with those that it lacks taken from `default`.
    pub fn get<const N: usize>(&self, index: usize, mut default: [f32; N]) -> [f32; N] {
        for (component, value) in default.iter_mut().enumerate().take(self.components) {
            let number = self.number(index, component) as f32;
            *value = self.one.map_or(number, |one| (number / one).max(-1.0));
        }
        default
    }

    fn dense(source: &'s Source, accessor: &Accessor<'_>) -> Outcome<Self> {
        let (kind, count) = (accessor.data_type(), accessor.count());
        let (bytes, stride) = match accessor.view() {
            Some(view) => elements(source, &view, accessor.offset(), accessor.size(), count)?,
            None => (&[0; 64][..], 0),
        };
        let one = match kind {
            DataType::I8 => Some(127.0),
            DataType::U8 => Some(255.0),
            DataType::I16 => Some(32767.0),
            DataType::U16 => Some(65535.0),
            DataType::U32 | DataType::F32 => None,
        };
        let components = accessor.dimensions().multiplicity();
        Ok(Self {
            count,
            components,
            bytes: bytes.into(),
            stride,
            kind,
            one: one.filter(|_| accessor.normalized()),
        })
    }

    fn patched(self, source: &Source, accessor: &Accessor<'_>) -> Outcome<Self> {
        let Some(sparse) = accessor.sparse() else { return Ok(self) };
        let (size, places, news) = (accessor.size(), sparse.indices(), sparse.values());
        let kind = match places.index_type().size() {
            1 => DataType::U8,
            2 => DataType::U16,
            _ => DataType::U32,
        };
        let each = |view, offset, size| {
            let (bytes, stride) = elements(source, &view, offset, size, sparse.count())?;
            Outcome::Ok(bytes.chunks(stride).take(sparse.count()))
        };
        source.budget.spend(self.count.max(sparse.count()), "elements", size)?;
        let mut bytes = Vec::with_capacity(self.count * size);
        (0..self.count).for_each(|index| bytes.extend_from_slice(&self.bytes[index * self.stride..][..size]));
        for (place, new) in
            each(places.view(), places.offset(), kind.size())?.zip(each(news.view(), news.offset(), size)?)
        {
            let old = bytes.chunks_mut(size).nth(number(kind, place) as usize);
            old.ok_or("a sparse index is out of range")?.copy_from_slice(&new[..size]);
        }
        Ok(Self { bytes: bytes.into(), stride: size, ..self })
    }

    fn number(&self, index: usize, component: usize) -> f64 {
        number(self.kind, &self.bytes[index * self.stride + component * self.kind.size()..])
    }
}

/// The bytes from the first element on, and their stride.
fn elements<'s>(
    source: &'s Source,
    view: &View<'_>,
    offset: usize,
    size: usize,
    count: usize,
) -> Outcome<(&'s [u8], usize)> {
    let (bytes, stride) =
        (source.view(view.index())?.get(offset..).unwrap_or_default(), view.stride().unwrap_or(size));
    let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    if stride < size || needed > bytes.len() {
        return Err(format!("its {count} elements do not fit buffer view {}", view.index()));
    }
    Ok((bytes, stride))
}

fn number(kind: DataType, bytes: &[u8]) -> f64 {
    let (two, four) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
    match kind {
        DataType::I8 => (bytes[0] as i8).into(),
        DataType::U8 => bytes[0].into(),
        DataType::I16 => i16::from_le_bytes(two()).into(),
        DataType::U16 => u16::from_le_bytes(two()).into(),
        DataType::U32 => u32::from_le_bytes(four()).into(),
        DataType::F32 => f32::from_le_bytes(four()).into(),
    }
}
