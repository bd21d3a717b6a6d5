//! Reads any form of accessor. The `gltf` crate's readers trust the file, and take only some types.

use gltf::{Accessor, accessor::DataType, buffer::View};

use super::Source;
use crate::error::{Context, Outcome};

/// An accessor with no buffer view claims its count with no bytes to back it.
const MOST_UNBACKED: usize = 1 << 24;

/// Each element's components, with those that it lacks taken from `default`.
pub(super) fn floats<const N: usize>(
    source: &Source,
    accessor: &Accessor<'_>,
    default: [f32; N],
) -> Outcome<Vec<[f32; N]>> {
    let (kind, components) = (accessor.data_type(), accessor.dimensions().multiplicity());
    let divisor = match (accessor.normalized(), kind) {
        (true, DataType::I8) => 127.0,
        (true, DataType::U8) => 255.0,
        (true, DataType::I16) => 32767.0,
        (true, DataType::U16) => 65535.0,
        _ => 1.0,
    };
    let least = if accessor.normalized() { -1.0 } else { f32::NEG_INFINITY };
    read(source, accessor, |bytes| {
        let value = |index: usize| {
            (number(kind, &bytes[index * kind.size()..]) as f32 / divisor).clamp(least, f32::INFINITY)
        };
        std::array::from_fn(|index| if index < components { value(index) } else { default[index] })
    })
}

pub(super) fn indices(source: &Source, accessor: &Accessor<'_>) -> Outcome<Vec<u32>> {
    let unsigned = matches!(accessor.data_type(), DataType::U8 | DataType::U16 | DataType::U32);
    if !unsigned || accessor.dimensions().multiplicity() != 1 {
        return Err(format!("accessor {}: indices must be unsigned scalars", accessor.index()));
    }
    read(source, accessor, |bytes| number(accessor.data_type(), bytes) as u32)
}

fn read<T: Clone>(source: &Source, accessor: &Accessor<'_>, decode: impl Fn(&[u8]) -> T) -> Outcome<Vec<T>> {
    let (size, count) = (accessor.size(), accessor.count());
    let all = || {
        let mut values: Vec<T> = match accessor.view() {
            Some(view) => elements(source, &view, accessor.offset(), size, count)?.map(&decode).collect(),
            None if count <= MOST_UNBACKED => vec![decode(&[0; 64]); count],
            None => return Err(format!("it has no data, and more than {MOST_UNBACKED} elements")),
        };
        if let Some(sparse) = accessor.sparse() {
            let (places, news) = (sparse.indices(), sparse.values());
            let kind = match places.index_type().size() {
                1 => DataType::U8,
                2 => DataType::U16,
                _ => DataType::U32,
            };
            let places = elements(source, &places.view(), places.offset(), kind.size(), sparse.count())?;
            for (place, new) in
                places.zip(elements(source, &news.view(), news.offset(), size, sparse.count())?)
            {
                *values.get_mut(number(kind, place) as usize).ok_or("a sparse index is out of range")? =
                    decode(new);
            }
        }
        Ok(values)
    };
    all().within(format_args!("accessor {}", accessor.index()))
}

fn elements<'s>(
    source: &'s Source,
    view: &View<'_>,
    offset: usize,
    size: usize,
    count: usize,
) -> Outcome<impl Iterator<Item = &'s [u8]> + use<'s>> {
    let (bytes, stride) =
        (source.view(view)?.get(offset..).unwrap_or_default(), view.stride().unwrap_or(size));
    let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    if stride < size || needed > bytes.len() {
        return Err(format!("its {count} elements do not fit buffer view {}", view.index()));
    }
    Ok(bytes.chunks(stride).take(count))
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
