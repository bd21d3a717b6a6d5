//! Decodes the buffer views of `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::Deserialize;

use super::{extensions::MESHOPT, json::Json, source::Source};
use crate::{
    error::{Context, Outcome},
    parallel::in_parallel,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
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

/// Decompresses every compressed view into the source.
pub(super) fn decompress_views(mut source: Source<'_>) -> Outcome<Source<'_>> {
    let views = source.document.as_json().buffer_views.iter().enumerate().filter_map(|(index, view)| {
        let extensions = &view.extensions.as_ref()?.others;
        Some((index, MESHOPT.iter().find_map(|&name| Json::or_null(extensions.get(name)).some())?))
    });
    let views = in_parallel(&views.collect::<Vec<_>>(), |&(index, extension)| {
        let bytes = extension.parse().and_then(|compressed| decompress(&source, &compressed));
        Ok((index, bytes.within(format_args!("buffer view {index}"))?))
    })?;
    source.decompressed.extend(views);
    Ok(source)
}

fn decompress(source: &Source, compressed: &Compressed) -> Outcome<Vec<u8>> {
    let &Compressed { count, byte_stride: stride, .. } = compressed;
    let buffer = source.buffer(compressed.buffer, compressed.byte_offset, compressed.byte_length)?;
    let buffer = buffer.ok_or("its meshopt data reaches past the end of its buffer")?;
    let bytes = buffer.read(compressed.byte_offset, compressed.byte_length)?;
    source.budget.spend(count, "elements", stride)?;
    let decode = match compressed.mode {
        Mode::Attributes => codec::decode_vertex_buffer,
        Mode::Triangles => codec::decode_index_buffer,
        Mode::Indices => codec::decode_index_sequence,
    };
    let unfilter = match compressed.filter {
        None | Some(Filter::None) => |_: &mut [u8], _, _, _: &mut Workspace| Ok(()),
        Some(Filter::Octahedral) => codec::decode_filter_oct,
        Some(Filter::Quaternion) => codec::decode_filter_quat,
        Some(Filter::Exponential) => codec::decode_filter_exp,
        Some(Filter::Color) => codec::decode_filter_color,
    };
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, ..Limits::default() });
    decode(count, stride, &bytes, workspace)
        .and_then(|mut data| unfilter(&mut data, count, stride, workspace).map(|()| data))
        .within("its meshopt data is broken")
}
