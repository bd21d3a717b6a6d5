//! References to images from records.

use bytemuck::{Pod, Zeroable};

use crate::{
    assets::{Assets, Handle, Image},
    error::Fault,
};

/// An optional image in a record: 1 + its slot in the asset store, or 0 for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ImageSlot(u32);

impl ImageSlot {
    #[inline(always)]
    pub(super) fn new(image: Option<Handle<Image>>, assets: &Assets) -> Result<Self, Fault> {
        let Some(image) = image else { return Ok(Self(0)) };
        assets.get(image).map(|_| Self(image.slot() as u32 + 1)).ok_or(Fault::NoSuchImage)
    }

    /// The slot, if there is an image.
    pub fn get(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}
