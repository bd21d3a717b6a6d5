//! Portable vector helpers, and prefetching.

mod instruction_set;
mod lanes;
mod prefetch;

pub use instruction_set::InstructionSet;
pub(crate) use lanes::{
    Floats, GROUP, for_each_group, from_blocks, lane_count, load_lanes, load_transposed, set_bits,
    store_lanes, store_transposed, transpose_blocks, vector_starts,
};
pub(crate) use prefetch::{ColumnAddress, Prefetcher, append_with, prefetch_row, prefetch_rows};
