//! Multiple buffering for assets that are updated by regions.
//!
//! A GPU copy that an extracted frame still holds must not be written. The update then goes to an older copy that is
//! free again, or else to a new one.

use std::sync::Arc;

use specula_ecs::assets::{EditLog, Stamp};

/// A copy is dropped if no update has taken it within this many frames.
const EVICT_AFTER_FRAMES: u32 = 16;

/// Outdated GPU copies, oldest first.
pub(super) struct Spares<T>(Vec<Spare<T>>);

struct Spare<T> {
    copy: Arc<T>,
    stamp: Stamp,
    age: u32,
}

impl<T> Spares<T> {
    /// Trades an asset's outdated copy for the newest one that no frame holds, with the regions that it lacks.
    pub fn exchange<R: Clone>(
        &mut self,
        copy: Arc<T>,
        stamp: Stamp,
        edits: &EditLog<R>,
    ) -> Option<(T, Vec<R>)> {
        edits.since(stamp).map(drop)?;
        self.0.push(Spare { copy, stamp, age: 0 });
        let is_usable =
            |spare: &Spare<T>| Arc::strong_count(&spare.copy) == 1 && edits.since(spare.stamp).is_some();
        let Spare { copy, stamp, .. } = self.0.remove(self.0.iter().rposition(is_usable)?);
        Some((Arc::into_inner(copy)?, edits.since(stamp)?.cloned().collect()))
    }

    pub fn begin_frame(&mut self) {
        self.0.iter_mut().for_each(|spare| spare.age += 1);
        self.0.retain(|spare| spare.age < EVICT_AFTER_FRAMES);
    }
}

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
