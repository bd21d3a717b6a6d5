//! Keeps something for each slot of an asset store, by revision.

use std::sync::Arc;

use specula_ecs::assets::Store;
use specula_framegraph::Error;

/// A clone is a cheap snapshot, which later changes leave alone.
pub(super) struct Slots<T> {
    slots: Arc<Vec<Option<(u64, Arc<T>)>>>,
    /// The store's revision when all was last up to date.
    followed: Option<u64>,
}

impl<T> Slots<T> {
    /// Remakes each slot that changed or is `stale`, given what it held. Returns whether the store had changed.
    pub fn follow<A>(
        &mut self,
        store: &Store<A>,
        stale: impl Fn(&T) -> bool,
        mut make: impl FnMut(&A, Option<&T>) -> Result<T, Error>,
    ) -> Result<bool, Error> {
        self.follow_together(store, stale, |due| due.iter().map(|&(asset, was)| make(asset, was)).collect())
    }

    /// Like [`follow`](Self::follow), with one call for all of those slots.
    pub fn follow_together<A>(
        &mut self,
        store: &Store<A>,
        stale: impl Fn(&T) -> bool,
        make: impl FnOnce(&[(&A, Option<&T>)]) -> Result<Vec<T>, Error>,
    ) -> Result<bool, Error> {
        if self.followed == Some(store.revision()) {
            return Ok(false);
        }
        self.followed = None;
        let slots = Arc::make_mut(&mut self.slots);
        slots.resize_with(store.slots().len(), || None);
        let (mut places, mut due) = (Vec::new(), Vec::new());
        for (index, (ours, theirs)) in slots.iter_mut().zip(store.slots()).enumerate() {
            match theirs {
                Some((revision, _))
                    if ours.as_ref().is_some_and(|(made, kept)| *made == revision && !stale(kept)) => {}
                Some((revision, asset)) => {
                    places.push((index, revision));
                    due.push((asset, ours.as_ref().map(|(_, was)| &**was)));
                }
                None => *ours = None,
            }
        }
        for ((index, revision), made) in places.into_iter().zip(make(&due)?) {
            slots[index] = Some((revision, made.into()));
        }
        self.followed = Some(store.revision());
        Ok(true)
    }

    /// Makes the next `follow` make one slot anew.
    pub fn discard(&mut self, slot: usize) {
        Arc::make_mut(&mut self.slots).get_mut(slot).map(Option::take);
        self.check_again();
    }

    /// Makes the next `follow` look at every slot.
    pub fn check_again(&mut self) {
        self.followed = None;
    }

    pub fn get(&self, slot: usize) -> Option<&T> {
        self.slots.get(slot)?.as_ref().map(|(_, kept)| &**kept)
    }

    /// Every slot, the empty ones too.
    pub fn slots(&self) -> impl Iterator<Item = Option<&T>> {
        self.slots.iter().map(|slot| slot.as_ref().map(|(_, kept)| &**kept))
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten().map(|(_, kept)| &**kept)
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { slots: Arc::default(), followed: None }
    }
}

impl<T> Clone for Slots<T> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), followed: self.followed }
    }
}
