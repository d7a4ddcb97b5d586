//! The suites whose data the host has built in, and can also make afresh from any seed.

use crate::longarc::{self, Seed, Split};
use crate::longarc2::{self, Tier};
use crate::{Benchmark, Dataset};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BuiltinSuite {
    #[default]
    LongArc,
    LongArc2(Tier),
}

impl BuiltinSuite {
    pub fn benchmark(self) -> Benchmark {
        match self {
            Self::LongArc => Benchmark::LongArc,
            Self::LongArc2(_) => Benchmark::LongArc2,
        }
    }

    pub fn of_tier(tier: Option<Tier>) -> Self {
        tier.map_or(Self::LongArc, Self::LongArc2)
    }

    pub fn published(self, split: Split) -> Dataset {
        match self {
            Self::LongArc => longarc::builtin(split),
            Self::LongArc2(tier) => longarc2::builtin(split, tier),
        }
    }

    /// Other stories than the published ones, in the same words.
    pub fn fresh(self, seed: Seed, split: Split) -> Dataset {
        match self {
            Self::LongArc => longarc::generate(longarc::Recipe::new(seed, split)),
            Self::LongArc2(tier) => longarc2::generate(longarc2::Recipe::new(seed, split, tier)),
        }
    }

    /// The published data that a run folder knows by this name.
    pub fn named(dataset_name: &str) -> Option<(Self, Split)> {
        let suites = [Self::LongArc].into_iter().chain(Tier::ALL.map(Self::LongArc2));
        let splits = [Split::Dev, Split::Validation, Split::Test, Split::All];
        let mut all = suites.flat_map(|suite| splits.map(|split| (suite, split)));
        all.find(|(suite, split)| suite.published(*split).name == dataset_name)
    }
}
