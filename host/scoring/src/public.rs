//! The public benchmarks' scores that need no model.

use longarc_suites::{Benchmark, Scenario};

use crate::{Attempt, Layout, Score};

pub(crate) fn layout(_benchmark: Benchmark) -> Layout {
    Layout { family_heading: "category", headline: "f1", columns: &[], totals: &[] }
}

pub(crate) fn score_scenario(scenario: &Scenario, _attempts: &[Attempt<'_>]) -> Vec<Score> {
    scenario.questions.iter().map(|question| Score::blank(scenario, question)).collect()
}
