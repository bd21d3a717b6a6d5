//! A frame's upload budget, and its statistics.

/// The bytes a frame for assets that no entity uses, where the settings have no budget.
const DEFAULT_BYTES: u64 = 4 << 20;

/// A frame's uploads, and the meshes, images and panoramas that are left for later frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uploads {
    /// The bytes of geometry and texels that the frame copied to the GPU.
    pub bytes: u64,
    /// The pending assets that entities use. Those entities are not drawn. It is 0 unless
    /// [`upload_budget`](specula_ecs::Settings::upload_budget) is set.
    pub pending_spawned: usize,
    /// The pending assets that no entity uses.
    pub pending_unspawned: usize,
}

/// The bytes that a frame may still upload.
#[derive(Default)]
pub(super) struct UploadBudget {
    total: u64,
    spent: u64,
}

impl UploadBudget {
    pub fn new(setting: Option<u64>) -> Self {
        Self { total: setting.unwrap_or(DEFAULT_BYTES), spent: 0 }
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// Spends for as many as fit of `count` items of `size` bytes each, and returns their number.
    ///
    /// A frame's first item may exceed the budget, or it would wait for ever.
    pub fn take(&mut self, count: u32, size: u64) -> u32 {
        let is_first = self.spent == 0 && self.total > 0;
        let taken = (self.total.saturating_sub(self.spent) / size).max(is_first.into()).min(count.into());
        self.spend(taken * size);
        taken as u32
    }

    /// Spends for work that has been done, even past the budget.
    pub fn spend(&mut self, bytes: u64) {
        self.spent += bytes;
    }
}
