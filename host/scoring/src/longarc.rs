//! LongArc's scorer.

use longarc_suites::Scenario;

use crate::{Attempt, Layout, Score};

pub(crate) const LAYOUT: Layout =
    Layout { family_heading: "family", headline: "macro_accuracy", columns: &[], totals: &[] };

pub(crate) fn score_scenario(scenario: &Scenario, _attempts: &[Attempt<'_>]) -> Vec<Score> {
    scenario.questions.iter().map(|question| Score::blank(scenario, question)).collect()
}
