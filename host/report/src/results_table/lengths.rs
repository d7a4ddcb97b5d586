//! How a figure changes with the length of history, where runs have the same stories in several tiers.

use std::collections::HashMap;

use longarc_benchmarks::Score;
use longarc_benchmarks::longarc2::Tier;
use longarc_scoring::{Difference, paired_difference};
use serde::Serialize;

use super::{CellResult, ResultsTable, TableColumn};
use crate::compare::tables::{points, points_range};
use crate::plot::{Measured, Plot};
use crate::wording::thousands;
use crate::{Cell, Table};

/// One system's figure in a longer tier less that in a shorter, on the queries that both asked.
#[derive(Serialize)]
pub(super) struct LengthEffect {
    system: String,
    metric: String,
    from: String,
    to: String,
    queries: usize,
    #[serde(flatten)]
    difference: Difference,
    /// The places of the system and of the two columns.
    #[serde(skip)]
    places: (usize, [usize; 2]),
}

/// Each tier against the next shorter one that has any of its queries.
pub(super) fn effects(systems: &[String], columns: &[TableColumn]) -> Vec<LengthEffect> {
    let mut tiered = Vec::from_iter((0..).zip(columns).filter(|it| it.1.tier.is_some()));
    tiered.sort_by_key(|(_, column)| column.tier);
    let mut effects = Vec::new();
    for (place, system) in systems.iter().enumerate() {
        for &(to, longer) in &tiered {
            let mut shorter = tiered
                .iter()
                .rev()
                .filter(|it| it.1.tier < longer.tier && it.1.metric == longer.metric);
            effects.extend(shorter.find_map(|&(from, shorter)| {
                let pairs =
                    paired(shorter.results[place].as_ref()?, longer.results[place].as_ref()?);
                Some(LengthEffect {
                    system: system.clone(),
                    metric: longer.metric.clone(),
                    from: shorter.dataset.clone(),
                    to: longer.dataset.clone(),
                    queries: pairs
                        .iter()
                        .filter(|it| it[1].measures.contains_key(&longer.metric))
                        .count(),
                    difference: paired_difference(&longer.metric, &pairs)?,
                    places: (place, [from, to]),
                })
            }));
        }
    }
    effects
}

/// Other seeds have the same ids, so the question and its gold must be the same too.
fn paired<'a>(shorter: &'a CellResult, longer: &'a CellResult) -> Vec<[&'a Score; 2]> {
    let by_id: HashMap<_, _> = longer.scores.iter().map(|it| (&it.query_id, it)).collect();
    let pairs =
        shorter.scores.iter().filter_map(|score| Some([score, *by_id.get(&score.query_id)?]));
    pairs.filter(|[a, b]| (&a.question, &a.gold) == (&b.question, &b.gold)).collect()
}

impl ResultsTable {
    /// None unless some system has run on two tiers.
    pub(super) fn lengths(&self) -> Option<Table> {
        let row = |effect: &LengthEffect| {
            let [from, to] = effect.places.1.map(|place| &self.columns[place]);
            let [from_tier, to_tier] = [from, to].map(|it| it.tier.map_or("", Tier::name));
            let is_ambiguous =
                self.columns.iter().any(|it| it.tier == from.tier && it.dataset != from.dataset);
            let step =
                format!("{} to {to_tier}", if is_ambiguous { &from.dataset } else { from_tier });
            let figures = [
                points(effect.difference.difference),
                points_range(&effect.difference),
                thousands(effect.queries as u64),
            ];
            [effect.system.clone(), from.metric_heading.clone(), step]
                .into_iter()
                .chain(figures)
                .map(Cell::from)
                .collect()
        };
        (!self.length_effects.is_empty()).then(|| Table {
            title: "Paired differences between tiers".into(),
            headings: ["system", "metric", "tiers", "points", "95%\ninterval", "queries"]
                .map(String::from)
                .into(),
            rows: self.length_effects.iter().map(row).collect(),
            text_columns: 3,
            omitted: 0,
        })
    }

    /// One for each metric, with a line for each paired difference.
    pub(super) fn length_plots(&self) -> Vec<Plot> {
        let metrics = super::distinct(self.length_effects.iter().map(|it| &it.metric));
        let plot = |metric: &String| {
            let effects =
                Vec::from_iter(self.length_effects.iter().filter(|it| it.metric == *metric));
            let measured = |system: usize, column: usize| {
                let column = &self.columns[column];
                let CellResult { value, interval, .. } = *column.results[system].as_ref()?;
                Some(Measured {
                    name: &self.systems[system],
                    cost: column.tier?.tokens() as f64,
                    value,
                    interval,
                })
            };
            let lines = effects.iter().filter_map(|it| {
                let (system, [from, to]) = it.places;
                Some([measured(system, from)?, measured(system, to)?])
            });
            let heading = &self.columns[effects.first()?.places.1[0]].metric_heading;
            Plot::of_lines(heading, "tokens of history", &Vec::from_iter(lines))
        };
        metrics.iter().filter_map(plot).collect()
    }
}
