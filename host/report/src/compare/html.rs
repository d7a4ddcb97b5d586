//! A comparison as one page. Only searching and sorting need its script.

use anyhow::Result;
use serde::Serialize;

use super::{Compared, Comparison, Section, Table};
use crate::page::{Page, SHARED_SCRIPTS};
use crate::plot::{Measured, Plot};
use crate::wording::visible;

const LISTED_QUERIES: usize = 500;

#[derive(Serialize)]
struct Content<'a> {
    scope: String,
    metric: String,
    meaning: String,
    notes: &'a [String],
    overview: Table,
    plots: Vec<Plot>,
    sections: Vec<Section>,
    method: String,
}

impl Comparison {
    pub fn to_html(&self) -> Result<String> {
        let plots = [
            self.plot("fuel per query", |run| run.fuel_per_query),
            self.plot("tokens per query", |run| run.tokens_per_query),
        ];
        let content = Content {
            scope: self.scope(),
            metric: self.heading(&self.metric),
            meaning: self.benchmark.metric(&self.metric).map(|it| it.meaning).unwrap_or_default(),
            notes: &self.notes,
            overview: self.overview(),
            plots: plots.into_iter().flatten().collect(),
            sections: self.sections(LISTED_QUERIES),
            method: self.method(),
        };
        let page = Page::new(
            include_str!("../../templates/comparison.html"),
            &[include_str!("../../assets/comparison.css")],
            &[&SHARED_SCRIPTS[..], &[include_str!("../../assets/comparison.js")]].concat(),
        );
        let names: Vec<_> = self.runs.iter().map(|run| visible(&run.name)).collect();
        page.render(&format!("{} compared", names.join(", ")), &content)
    }

    fn plot(&self, name: &'static str, cost: fn(&Compared) -> Option<f64>) -> Option<Plot> {
        let measured = self.runs.iter().filter_map(|run| {
            let value = *run.summary.metrics.get(&self.metric)?;
            let interval = *run.intervals.metrics.get(&self.metric)?;
            Some(Measured { name: &run.name, cost: cost(run)?, value, interval })
        });
        Plot::new(&self.heading(&self.metric), name, &Vec::from_iter(measured))
    }
}
