//! The variance of a statistic, from resamples of whole scenarios.

use std::collections::BTreeMap;
use std::ops::{Add, Mul};

pub const RESAMPLES: u32 = 1_000;
/// Not the run's `--seed`: equal scores get equal intervals.
pub const SEED: u64 = 0;

/// One scenario's part in the sums that a statistic is made of.
#[derive(Clone, Copy, Debug)]
pub struct Cluster<T> {
    /// None if its queries are of several families.
    pub family: Option<u32>,
    pub terms: T,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ratio {
    pub above: f64,
    pub below: f64,
}

impl Ratio {
    pub fn value(self) -> f64 {
        self.above / self.below
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { above: self.above + other.above, below: self.below + other.below }
    }
}

impl Mul<f64> for Ratio {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { above: self.above * factor, below: self.below * factor }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub variance: f64,
    pub degrees_of_freedom: usize,
}

/// None for fewer than two clusters.
///
/// This is Rao and Wu's bootstrap: it draws one cluster fewer than a stratum has, which removes the
/// plain bootstrap's downward bias in small samples.
pub fn spread<T>(clusters: &[Cluster<T>], statistic: impl Fn(T) -> f64) -> Option<Spread>
where
    T: Copy + Default + Add<Output = T> + Mul<f64, Output = T>,
{
    if clusters.len() < 2 {
        return None;
    }
    let strata = strata(clusters);
    let mut random = SplitMix64(SEED);
    let mut resample = || {
        let mut whole = T::default();
        for stratum in &strata {
            let mut sum = T::default();
            for _ in 1..stratum.len() {
                sum = sum + stratum[random.below(stratum.len())];
            }
            whole = whole + sum * (stratum.len() as f64 / (stratum.len() - 1) as f64);
        }
        statistic(whole)
    };
    let values: Vec<f64> = (0..RESAMPLES).map(|_| resample()).collect();
    let mean = values.iter().sum::<f64>() / f64::from(RESAMPLES);
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    Some(Spread {
        variance: squares / f64::from(RESAMPLES - 1),
        degrees_of_freedom: clusters.len() - strata.len(),
    })
}

/// A dataset whose scenarios each test one family has a fixed number of each, so resamples keep
/// those numbers. That takes two scenarios of every family.
fn strata<T: Copy>(clusters: &[Cluster<T>]) -> Vec<Vec<T>> {
    let mut by_family = BTreeMap::<_, Vec<T>>::new();
    clusters.iter().for_each(|it| by_family.entry(it.family).or_default().push(it.terms));
    if by_family.iter().all(|(family, stratum)| family.is_some() && stratum.len() > 1) {
        by_family.into_values().collect()
    } else {
        vec![clusters.iter().map(|cluster| cluster.terms).collect()]
    }
}

/// Written out here because stored intervals must not change with a library's version.
pub struct SplitMix64(pub u64);

impl SplitMix64 {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (((mixed ^ (mixed >> 31)) as u128).wrapping_mul(bound as u128) >> 64) as usize
    }
}
