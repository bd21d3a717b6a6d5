//! Per-view bit masks of the visible punctual lights.

use crate::simd::set_bits;

/// For each view, a bit for each light whose range touches it.
#[derive(Default)]
pub(crate) struct LightMasks {
    words: Vec<u32>,
    words_per_view: usize,
}

impl LightMasks {
    pub fn clear(&mut self, views: usize, lights: usize) {
        self.words_per_view = lights.div_ceil(32);
        self.words.clear();
        self.words.resize(views * self.words_per_view, 0);
    }

    pub fn insert(&mut self, view: usize, light: usize) {
        self.words[view * self.words_per_view + light / 32] |= 1 << (light % 32);
    }

    pub fn contains(&self, view: usize, light: usize) -> bool {
        self.words_of(view)[light / 32] >> (light % 32) & 1 == 1
    }

    pub fn words_of(&self, view: usize) -> &[u32] {
        &self.words[view * self.words_per_view..][..self.words_per_view]
    }

    pub fn lights_in(&self, view: usize) -> impl Iterator<Item = usize> {
        let words = self.words_of(view).iter().enumerate();
        words.flat_map(|(index, &word)| set_bits(word.into()).map(move |bit| 32 * index + bit))
    }
}
