//! Portable vector helpers, and prefetching.

mod instruction_set;
mod lanes;
mod prefetch;

pub use instruction_set::InstructionSet;
pub(crate) use lanes::{
    Floats, GROUP, for_each_group, load_lanes, load_transposed, set_bits, shuffle, store_lanes,
    store_transposed, vector_starts,
};
pub(crate) use prefetch::{Prefetcher, prefetch_address, prefetch_row, prefetch_rows};
