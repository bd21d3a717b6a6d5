//! Fixed limits on the contents of a world.

/// The maximum number of probes, with the cells of the grid.
pub(crate) const MAX_PROBES: u64 = 4096;

/// The maximum number of entities with an `Ambient`. Records have 16 bits for the index, and 0 is none.
pub(crate) const MAX_AMBIENTS: usize = u16::MAX as usize;
