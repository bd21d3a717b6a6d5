//! A map that forgets what recent frames have not asked for.

use std::hash::Hash;

use foldhash::HashMap;

/// How many runs an idle entry outlasts. Hosts run several graphs a frame, and mirrors come and go.
pub(super) const PATIENCE: u32 = 16;

pub(super) struct Cache<K, V> {
    entries: HashMap<K, Entry<V>>,
    pub created: usize,
}

struct Entry<V> {
    value: V,
    idle_runs: u32,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn get_or(&mut self, key: K, create: impl FnOnce(&K) -> V) -> V {
        let entry = self.entries.entry(key).or_insert_with_key(|key| {
            self.created += 1;
            Entry { value: create(key), idle_runs: 0 }
        });
        entry.idle_runs = 0;
        entry.value.clone()
    }

    /// Each key, and for how many runs it has been idle.
    pub fn ages(&self) -> impl Iterator<Item = (&K, u32)> {
        self.entries.iter().map(|(key, entry)| (key, entry.idle_runs))
    }

    /// Ends a run. A patience of 0 keeps only what that run used.
    pub fn age(&mut self, patience: Option<u32>) {
        self.entries.retain(|_, entry| {
            entry.idle_runs += 1;
            entry.idle_runs <= patience.unwrap_or(PATIENCE) + 1
        });
    }
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::default(), created: 0 }
    }
}
