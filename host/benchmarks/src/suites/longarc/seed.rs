use std::fmt;
use std::ops::RangeInclusive;

/// The 256 bits from which all of a dataset follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Seed {
    key: [u8; 32],
    number: Option<u64>,
}

impl Seed {
    pub fn from_number(number: u64) -> Self {
        let key = blake3::derive_key("LongArc scenarios from a number", &number.to_le_bytes());
        Self { key, number: Some(number) }
    }

    /// A secret seed. Nothing that is generated from it or written about it holds the key.
    pub fn from_key(key: [u8; 32]) -> Self {
        Self { key, number: None }
    }

    /// None for a secret seed.
    pub fn number(&self) -> Option<u64> {
        self.number
    }

    /// Each purpose has a stream of its own, so drawing more from one never changes another.
    pub(crate) fn rng(&self, purpose: &str) -> SeededRng {
        let stream = blake3::Hasher::new_keyed(&self.key).update(purpose.as_bytes()).finalize_xof();
        SeededRng { stream, block: [[0; 8]; BLOCK_WORDS], next: BLOCK_WORDS }
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Some(number) => write!(formatter, "seed {number}"),
            None => formatter.write_str("secret seed"),
        }
    }
}

const BLOCK_WORDS: usize = 64;

/// Random choices that are the same on every platform.
#[derive(Clone)]
pub(crate) struct SeededRng {
    stream: blake3::OutputReader,
    block: [[u8; 8]; BLOCK_WORDS],
    next: usize,
}

impl SeededRng {
    fn scaled(&mut self, bound: u64) -> u64 {
        if self.next == BLOCK_WORDS {
            self.stream.fill(self.block.as_flattened_mut());
            self.next = 0;
        }
        let word = u64::from_le_bytes(self.block[self.next]);
        self.next += 1;
        ((u128::from(word) * u128::from(bound)) >> 64) as u64
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.scaled(bound as u64) as usize
    }

    pub fn within(&mut self, range: RangeInclusive<i64>) -> i64 {
        assert!(!range.is_empty(), "nothing lies within {range:?}");
        range.start() + self.scaled(range.end().abs_diff(*range.start()) + 1) as i64
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn flip(&mut self) -> bool {
        self.one_in(2)
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn shuffled<T, Items: AsMut<[T]>>(&mut self, mut items: Items) -> Items {
        let slice = items.as_mut();
        for last in (1..slice.len()).rev() {
            slice.swap(last, self.below(last + 1));
        }
        items
    }
}
