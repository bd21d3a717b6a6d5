//! Gives each batch key a small number, so that instances can be grouped by a counting sort.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

/// Numbers keys from 0, in the order in which they are first met.
pub(super) struct KeyNumbers<Key> {
    pub keys: Vec<Key>,
    numbers: HashMap<Key, u32>,
}

/// The batch keys of recent frames. It is only a numbering, so it cannot go stale.
///
/// Jobs share it read-only, and number the keys that it lacks on their own. In a steady scene there
/// are none, and no key is merged or sorted.
pub(super) struct BatchTable<Key> {
    known: KeyNumbers<Key>,
    /// Each key with its number, in the order of drawing.
    pub sorted: Vec<(Key, u32)>,
    /// A direct-mapped cache of `known`, which takes half the instructions of its hash map. Its length
    /// is a power of two, and every entry is a true pair: unused ones repeat another.
    cache: Vec<(Key, u32)>,
}

impl<Key: Copy + Eq + Hash> KeyNumbers<Key> {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.numbers.clear();
    }

    fn insert(&mut self, key: Key) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }
}

impl<Key: Copy + Ord + Hash> BatchTable<Key> {
    /// Unused keys up to this many are always kept.
    const SPARE_KEYS: usize = 1024;

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.known.keys.len()
    }

    /// A function from a key to its number. It adds an unknown key to `new`, with a provisional number from [`len`](Self::len) up.
    #[inline(always)]
    pub fn numbering(&self, new: &mut KeyNumbers<Key>) -> impl FnMut(Key) -> u32 {
        let cache = &self.cache[..];
        #[inline(always)]
        move |key| match cache.get(cache_index(key, cache.len())) {
            Some(&(cached, number)) if cached == key => number,
            _ => self.look_up(key, new),
        }
    }

    #[cold]
    #[inline(never)]
    fn look_up(&self, key: Key, new: &mut KeyNumbers<Key>) -> u32 {
        self.known.numbers.get(&key).copied().unwrap_or_else(|| self.len() as u32 + new.insert(key))
    }

    /// Adds a job's new keys, and returns their final numbers. Call [`sort`](Self::sort) after the last job.
    pub fn merge(&mut self, new: &KeyNumbers<Key>) -> impl Iterator<Item = u32> {
        new.keys.iter().map(|&key| self.known.insert(key))
    }

    pub fn sort(&mut self) {
        let sorted = self.sorted.len();
        if sorted < self.len() {
            self.sorted.extend(self.known.keys[sorted..].iter().copied().zip(sorted as u32..));
            self.sorted.sort_by_key(|&(key, _)| key);
            self.fill_cache(sorted);
        }
    }

    /// Enters the keys from number `first` on, or all of them if the cache must grow.
    fn fill_cache(&mut self, mut first: usize) {
        let size = (4 * self.len()).next_power_of_two().max(256);
        if size != self.cache.len() {
            self.cache.clear();
            self.cache.resize(size, self.sorted[0]);
            first = 0;
        }
        for (&key, number) in self.known.keys[first..].iter().zip(first as u32..) {
            self.cache[cache_index(key, size)] = (key, number);
        }
    }

    /// Starts afresh if most keys are no longer drawn, so that a changing world does not grow the table for ever.
    pub fn trim(&mut self, drawn: usize) {
        if self.len() > 4 * drawn + Self::SPARE_KEYS {
            self.known.clear();
            self.sorted.clear();
            self.cache.clear();
        }
    }
}

/// Fibonacci hashing, which spreads keys made of consecutive asset slots evenly. `size` is a power of two.
#[inline(always)]
fn cache_index(key: impl Hash, size: usize) -> usize {
    struct Fibonacci(u64);

    impl Hasher for Fibonacci {
        #[inline(always)]
        fn write_u64(&mut self, word: u64) {
            self.0 = (self.0.rotate_left(32) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }

        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            for chunk in bytes.chunks(8) {
                self.write_u64(chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
            }
        }

        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut hasher = Fibonacci(0);
    key.hash(&mut hasher);
    hasher.finish().wrapping_shr(u64::BITS - size.trailing_zeros()) as usize
}

impl<Key> Default for KeyNumbers<Key> {
    fn default() -> Self {
        Self { keys: Vec::new(), numbers: HashMap::default() }
    }
}

impl<Key> Default for BatchTable<Key> {
    fn default() -> Self {
        Self { known: KeyNumbers::default(), sorted: Vec::new(), cache: Vec::new() }
    }
}
