//! The data on which an adapter is audited.

use longarc_benchmarks::longarc::{Seed, Split};
use longarc_benchmarks::{BuiltinSuite, Dataset};

/// Replay ingests a history again for each query, and LongArc 2's histories are long.
const CHECKED_HISTORIES: usize = 4;

#[derive(Clone, Copy)]
pub struct AuditScope {
    pub(super) suite: BuiltinSuite,
    pub(super) split: Split,
    /// How many public scenarios are run, and how many fresh ones.
    scenarios: usize,
    /// How many of the public ones are run again with one thing changed.
    checked: usize,
}

impl AuditScope {
    pub fn whole(suite: BuiltinSuite) -> Self {
        let checked = if suite == BuiltinSuite::LongArc { usize::MAX } else { CHECKED_HISTORIES };
        Self { suite, split: Split::All, scenarios: usize::MAX, checked }
    }

    /// For a system that calls a model at every turn. It costs about two runs of that size.
    pub fn start_of_test(suite: BuiltinSuite, scenarios: usize) -> Self {
        Self { suite, split: Split::Test, scenarios, checked: 1 }
    }

    pub(super) fn public(self) -> Dataset {
        first(self.scenarios, self.suite.published(self.split))
    }

    pub(super) fn fresh(self, seed: u32) -> Dataset {
        first(self.scenarios, self.suite.fresh(Seed::from_number(seed.into()), self.split))
    }

    pub(super) fn checked(self) -> Dataset {
        first(self.checked, self.suite.published(self.split.parts()[0]))
    }
}

fn first(count: usize, dataset: Dataset) -> Dataset {
    let (benchmark, name) = (dataset.benchmark, dataset.name.clone());
    Dataset::new(benchmark, name, move || Ok(Box::new(dataset.scenarios()?.take(count))))
}
