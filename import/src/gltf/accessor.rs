//! A bounds-checked reader for every form of glTF accessor. The `gltf` crate's readers trust the file, and take only some types.

use std::{borrow::Cow, collections::BTreeMap};

use gltf::{Accessor, accessor::DataType, buffer::View};

use super::{
    json::{Json, nth},
    source::Source,
};
use crate::error::{Context, Outcome};

/// An accessor's elements, each decoded when it is asked for.
pub(super) struct Values<'s> {
    /// Charge the budget before allocating by this: an accessor with no data may claim any count.
    pub count: usize,
    pub components: usize,
    bytes: Cow<'s, [u8]>,
    stride: usize,
    kind: DataType,
    /// The integer that stands for 1, if the accessor is normalized.
    one: Option<f32>,
}

/// Accessors by attribute name, such as `POSITION`.
pub(super) type Attributes<'s> = BTreeMap<String, Values<'s>>;

/// Opens the `wanted` attributes that a JSON table has.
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
    let elements = (0..values.count).map(|index| &values.bytes[index * values.stride..]);
    // A loop for each type, so that none branches on it.
    Ok(match values.kind {
        DataType::U8 => elements.map(|bytes| unsigned(DataType::U8, bytes)).collect(),
        DataType::U16 => elements.map(|bytes| unsigned(DataType::U16, bytes)).collect(),
        _ => elements.map(|bytes| unsigned(DataType::U32, bytes)).collect(),
    })
}

impl<'s> Values<'s> {
    pub fn open(source: &'s Source, accessor: &Accessor<'_>) -> Outcome<Self> {
        Self::dense(source, accessor)
            .and_then(|values| values.with_sparse(source, accessor))
            .within(format_args!("accessor {}", accessor.index()))
    }

    /// The floats that Draco decoded for an accessor. They still need normalizing only if they were `whole` numbers.
    #[cfg(feature = "draco")]
    pub fn decompressed(declared: &Self, floats: &[f32], whole: bool) -> Self {
        let one = declared.one.filter(|_| whole);
        Self {
            count: floats.len() / declared.components,
            components: declared.components,
            bytes: floats.iter().flat_map(|&float| normalized(float, one).to_le_bytes()).collect(),
            stride: declared.components * size_of::<f32>(),
            kind: DataType::F32,
            one: None,
        }
    }

    /// An element's components, padded from `default`.
    #[inline]
    pub fn get<const N: usize>(&self, index: usize, mut default: [f32; N]) -> [f32; N] {
        let (element, values) = (&self.bytes[index * self.stride..], &mut default[..self.components.min(N)]);
        if self.kind == DataType::F32 {
            values
                .iter_mut()
                .zip(element.as_chunks().0)
                .for_each(|(value, &bytes)| *value = f32::from_le_bytes(bytes));
        } else {
            self.convert_integers(element, values);
        }
        default
    }

    fn convert_integers(&self, element: &[u8], values: &mut [f32]) {
        for (value, bytes) in values.iter_mut().zip(element.chunks(self.kind.size())) {
            let number = match self.kind {
                DataType::I8 => f32::from(bytes[0] as i8),
                DataType::I16 => f32::from(unsigned(DataType::U16, bytes) as i16),
                kind => unsigned(kind, bytes) as f32,
            };
            *value = normalized(number, self.one);
        }
    }

    fn dense(source: &'s Source, accessor: &Accessor<'_>) -> Outcome<Self> {
        let (kind, count) = (accessor.data_type(), accessor.count());
        let (bytes, stride) = match accessor.view() {
            Some(view) => elements(source, &view, accessor.offset(), accessor.size(), count)?,
            None => (Cow::Borrowed(&[0; 64][..]), 0),
        };
        let one = match kind {
            DataType::I8 => Some(127.0),
            DataType::U8 => Some(255.0),
            DataType::I16 => Some(32767.0),
            DataType::U16 => Some(65535.0),
            DataType::U32 | DataType::F32 => None,
        };
        let components = accessor.dimensions().multiplicity();
        Ok(Self { count, components, bytes, stride, kind, one: one.filter(|_| accessor.normalized()) })
    }

    fn with_sparse(self, source: &Source, accessor: &Accessor<'_>) -> Outcome<Self> {
        let Some(sparse) = accessor.sparse() else { return Ok(self) };
        let (size, indices, values) = (accessor.size(), sparse.indices(), sparse.values());
        let kind = match indices.index_type().size() {
            1 => DataType::U8,
            2 => DataType::U16,
            _ => DataType::U32,
        };
        let (targets, target_stride) =
            elements(source, &indices.view(), indices.offset(), kind.size(), sparse.count())?;
        let (values, value_stride) = elements(source, &values.view(), values.offset(), size, sparse.count())?;
        source.budget.spend(self.count.max(sparse.count()), "elements", size)?;
        let mut bytes = Vec::with_capacity(self.count * size);
        (0..self.count).for_each(|index| bytes.extend_from_slice(&self.bytes[index * self.stride..][..size]));
        for (target, new) in targets.chunks(target_stride).zip(values.chunks(value_stride)) {
            let old = bytes.chunks_mut(size).nth(unsigned(kind, target) as usize);
            old.ok_or("a sparse index is out of range")?.copy_from_slice(&new[..size]);
        }
        Ok(Self { bytes: bytes.into(), stride: size, ..self })
    }
}

/// The bytes of `count` elements in a buffer view, and their stride.
fn elements<'s>(
    source: &'s Source,
    view: &View<'_>,
    offset: usize,
    size: usize,
    count: usize,
) -> Outcome<(Cow<'s, [u8]>, usize)> {
    let stride = view.stride().unwrap_or(size);
    let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    let bytes = source.view_range(view.index(), offset..offset.saturating_add(needed))?;
    if stride < size || needed > bytes.len() {
        return Err(format!("its {count} elements do not fit buffer view {}", view.index()));
    }
    Ok((bytes, stride))
}

/// The unsigned integer at the start of `bytes`.
#[inline]
fn unsigned(kind: DataType, bytes: &[u8]) -> u32 {
    match kind {
        DataType::U8 => bytes[0].into(),
        DataType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    }
}

fn normalized(number: f32, one: Option<f32>) -> f32 {
    one.map_or(number, |one| (number / one).max(-1.0))
}
