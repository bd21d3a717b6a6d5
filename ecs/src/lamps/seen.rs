//! Which views each lamp's light may reach into.

use crate::cull::bits;

/// For each view, a bit for each lamp.
#[derive(Default)]
pub(super) struct Seen {
    words: Vec<u32>,
    words_a_view: usize,
}

impl Seen {
    pub fn clear(&mut self, views: usize, lamps: usize) {
        self.words_a_view = lamps.div_ceil(32);
        self.words.clear();
        self.words.resize(views * self.words_a_view, 0);
    }

    pub fn insert(&mut self, view: usize, lamp: usize) {
        self.words[view * self.words_a_view + lamp / 32] |= 1 << (lamp % 32);
    }

    pub fn contains(&self, view: usize, lamp: usize) -> bool {
        self.words_of(view)[lamp / 32] >> (lamp % 32) & 1 == 1
    }

    pub fn words_of(&self, view: usize) -> &[u32] {
        &self.words[view * self.words_a_view..][..self.words_a_view]
    }

    pub fn lamps_in(&self, view: usize) -> impl Iterator<Item = usize> {
        let words = self.words_of(view).iter().enumerate();
        words.flat_map(|(index, &word)| bits(word.into()).map(move |bit| 32 * index + bit))
    }
}
