//! Mirrors the slots of an asset store, by revision.

use std::sync::Arc;

use specula_ecs::{Handle, assets::Store};
use specula_framegraph::Error;

/// A `T` for each asset `A`. A clone is a cheap snapshot, which later changes leave alone.
pub(super) struct Slots<A, T> {
    entries: Arc<Vec<Option<Entry<A, T>>>>,
    /// The store's revision, if every entry is up to date with it.
    synced: Option<u64>,
}

struct Entry<A, T> {
    handle: Handle<A>,
    /// `None` once it is invalidated.
    revision: Option<u64>,
    /// `None` while its upload is pending.
    value: Option<Arc<T>>,
}

/// An asset whose value is missing or out of date.
pub(super) struct Outdated<'a, A, T> {
    pub handle: Handle<A>,
    pub revision: u64,
    pub asset: &'a A,
    /// Whether an earlier sync saw another revision of this asset.
    pub edited: bool,
    /// The slot's last value, which may be that of a removed asset.
    pub previous: Option<Arc<T>>,
}

impl<A, T> Slots<A, T> {
    /// Rebuilds the values that are outdated or stale, in one call of `build`. A `None` from it leaves the asset pending.
    ///
    /// Returns whether any slot has changed.
    pub fn sync<'a>(
        &mut self,
        store: &'a Store<A>,
        is_stale: impl Fn(&T) -> bool,
        build: impl FnOnce(Vec<Outdated<'a, A, T>>) -> Result<Vec<Option<T>>, Error>,
    ) -> Result<bool, Error> {
        if self.synced == Some(store.revision()) {
            return Ok(false);
        }
        self.synced = None;
        let entries = Arc::make_mut(&mut self.entries);
        let mut changed = entries.len() != store.slots().len();
        entries.resize_with(store.slots().len(), || None);
        for (entry, _) in entries.iter_mut().zip(store.slots()).filter(|(_, slot)| slot.is_none()) {
            changed |= entry.take().is_some();
        }

        let mut outdated = Vec::new();
        for ((handle, asset), (revision, _)) in store.iter().zip(store.slots().flatten()) {
            let entry =
                entries[handle.slot()].get_or_insert(Entry { handle, revision: Some(revision), value: None });
            let is_current = entry.revision == Some(revision);
            if !is_current || entry.value.as_deref().is_none_or(&is_stale) {
                let (edited, previous) = (entry.handle == handle && !is_current, entry.value.take());
                changed |= previous.is_some();
                outdated.push(Outdated { handle, revision, asset, edited, previous });
            }
        }

        let keys: Vec<_> = outdated.iter().map(|asset| (asset.handle, Some(asset.revision))).collect();
        let values = build(outdated)?;
        changed |= values.iter().any(Option::is_some);
        self.synced = values.iter().all(Option::is_some).then(|| store.revision());
        for ((handle, revision), value) in keys.into_iter().zip(values) {
            entries[handle.slot()] = Some(Entry { handle, revision, value: value.map(Arc::new) });
        }
        Ok(changed)
    }

    /// Drops one asset's value. The next sync treats the asset as edited.
    pub fn invalidate(&mut self, handle: Handle<A>) {
        let entry = Arc::make_mut(&mut self.entries).get_mut(handle.slot()).and_then(Option::as_mut);
        if let Some(entry) = entry.filter(|entry| entry.handle == handle) {
            (entry.revision, entry.value, self.synced) = (None, None, None);
        }
    }

    /// Makes the next sync test every value for staleness, even if the store has not changed.
    pub fn recheck(&mut self) {
        self.synced = None;
    }

    pub fn get(&self, slot: usize) -> Option<&T> {
        self.entries.get(slot)?.as_ref()?.value.as_deref()
    }

    /// Like [`get`](Self::get), but `None` if the slot has gone to another asset.
    pub fn get_exactly(&self, handle: Handle<A>) -> Option<&T> {
        self.entries.get(handle.slot())?.as_ref().filter(|entry| entry.handle == handle)?.value.as_deref()
    }

    /// Every slot, with `None` for the empty and the pending.
    pub fn slots(&self) -> impl Iterator<Item = Option<&T>> {
        (0..self.entries.len()).map(|slot| self.get(slot))
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots().flatten()
    }

    /// The assets that have no value yet.
    pub fn pending(&self) -> impl Iterator<Item = Handle<A>> {
        let entries = if self.synced.is_some() { &[] } else { &self.entries[..] };
        entries.iter().flatten().filter(|entry| entry.value.is_none()).map(|entry| entry.handle)
    }
}

// Deriving these would require the same traits of `A` and `T`.
impl<A, T> Default for Slots<A, T> {
    fn default() -> Self {
        Self { entries: Arc::default(), synced: None }
    }
}

impl<A, T> Clone for Slots<A, T> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), ..*self }
    }
}

impl<A, T> Clone for Entry<A, T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), ..*self }
    }
}
