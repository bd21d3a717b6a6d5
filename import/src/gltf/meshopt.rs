//! Buffer views that meshoptimizer has compressed.

use std::collections::HashMap;

use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::Deserialize;

use super::{Source, source::MESHOPT};
use crate::error::{Context, Outcome, in_parallel};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    filter: Option<Filter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// By their numbers.
pub(super) fn unpack_views(source: &Source) -> Outcome<HashMap<usize, Vec<u8>>> {
    let views = (0..source.document.views().len()).filter_map(|index| {
        let view = source.json().item("bufferViews", index);
        Some((index, MESHOPT.iter().find_map(|name| view.extension(name).some())?))
    });
    let views = in_parallel(views, |(index, packed)| {
        let bytes = packed.parse().and_then(|packed| unpack(source, &packed));
        Ok((index, bytes.within(format_args!("buffer view {index}"))?))
    })?;
    Ok(views.into_iter().collect())
}

fn unpack(source: &Source, packed: &Packed) -> Outcome<Vec<u8>> {
    let &Packed { count, byte_stride: stride, .. } = packed;
    let bytes = source.bytes(packed.buffer, packed.byte_offset, packed.byte_length);
    let bytes = bytes.ok_or("its meshopt data reaches past the end of its buffer")?;
    source.budget.spend(count, "elements", stride)?;
    let decode = match packed.mode {
        Mode::Attributes => codec::decode_vertex_buffer,
        Mode::Triangles => codec::decode_index_buffer,
        Mode::Indices => codec::decode_index_sequence,
    };
    let unfilter = match packed.filter {
        None | Some(Filter::None) => |_: &mut [u8], _, _, _: &mut Workspace| Ok(()),
        Some(Filter::Octahedral) => codec::decode_filter_oct,
        Some(Filter::Quaternion) => codec::decode_filter_quat,
        Some(Filter::Exponential) => codec::decode_filter_exp,
        Some(Filter::Color) => codec::decode_filter_color,
    };
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, ..Limits::default() });
    decode(count, stride, bytes, workspace)
        .and_then(|mut data| unfilter(&mut data, count, stride, workspace).map(|()| data))
        .within("its meshopt data is broken")
}
