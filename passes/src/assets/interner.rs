//! A cache that holds its values weakly.

use std::{
    hash::Hash,
    sync::{Arc, Weak},
};

use foldhash::HashMap;
use specula_framegraph::Error;

/// Shares a value among all who ask with the same key, for as long as one of them holds it.
pub(super) struct Interner<K, V>(HashMap<K, Weak<V>>);

impl<K: Clone + Eq + Hash, V> Interner<K, V> {
    pub fn new() -> Self {
        Self(HashMap::default())
    }

    pub fn get_or_create(
        &mut self,
        key: &K,
        create: impl FnOnce() -> Result<V, Error>,
    ) -> Result<Arc<V>, Error> {
        if let Some(shared) = self.0.get(key).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let value = Arc::new(create()?);
        self.0.insert(key.clone(), Arc::downgrade(&value));
        Ok(value)
    }

    /// Drops the keys of the values that nobody holds.
    pub fn prune(&mut self) {
        self.0.retain(|_, value| value.strong_count() > 0);
    }
}
