//! A comparison as one page, which needs no script.

use anyhow::Result;
use serde::Serialize;

use super::{Compared, Comparison, Section, Table};
use crate::page::Page;
use crate::wording::{compact, percent, visible};

const LISTED_QUERIES: usize = 500;
const LABEL_CHARACTERS: usize = 20;
/// About the room of a label, in percent of a plot's width and height.
const LABEL_WIDTH: f64 = 35.0;
const LABEL_HEIGHT: f64 = 7.0;

#[derive(Serialize)]
struct Content<'a> {
    names: Vec<String>,
    scope: String,
    notes: &'a [String],
    overview: Table,
    plots: Vec<Plot>,
    sections: Vec<Section>,
    method: String,
}

/// The metric against a cost. Positions are in percent, from the top left.
#[derive(Serialize)]
struct Plot {
    metric: String,
    cost: &'static str,
    across: Vec<(f64, String)>,
    down: Vec<(f64, String)>,
    points: Vec<Point>,
}

#[derive(Serialize)]
struct Point {
    label: String,
    title: String,
    x: f64,
    y: f64,
    top: f64,
    bottom: f64,
    label_y: f64,
}

impl Comparison {
    pub fn to_html(&self) -> Result<String> {
        let plots = [
            self.plot("fuel per query", |run| run.fuel_per_query),
            self.plot("tokens per query", |run| run.tokens_per_query),
        ];
        let content = Content {
            names: self.runs.iter().map(|run| visible(&run.name)).collect(),
            scope: self.scope(),
            notes: &self.notes,
            overview: self.overview(),
            plots: plots.into_iter().flatten().collect(),
            sections: self.sections(LISTED_QUERIES),
            method: self.method(),
        };
        let template = include_str!("../../templates/comparison.html");
        let page = Page::new(template, &[include_str!("../../assets/comparison.css")], &[]);
        let mut html = Vec::new();
        page.open(&mut html, &format!("{} compared", content.names.join(", ")), &content)?;
        page.close(&mut html)?;
        Ok(String::from_utf8(html)?)
    }

    /// The cost is on a logarithmic axis, which starts with a place for zero if a run needs one.
    fn plot(&self, name: &'static str, cost: fn(&Compared) -> Option<f64>) -> Option<Plot> {
        let measured = self.runs.iter().filter_map(|run| {
            let value = *run.summary.metrics.get(&self.metric)?;
            Some((run, cost(run)?, value, *run.intervals.metrics.get(&self.metric)?))
        });
        let measured: Vec<_> = measured.collect();
        let powers = || measured.iter().filter(|it| it.1 > 0.0).map(|it| it.1.max(1.0).log10());
        let has_zero = measured.iter().any(|it| it.1 == 0.0);
        let least = powers().reduce(f64::min)?.floor() as i32 - i32::from(has_zero);
        let most = powers().reduce(f64::max)?.floor() as i32 + 1;
        let across = |power: f64| 4.0 + 92.0 * (power - f64::from(least)) / f64::from(most - least);
        let highest = measured.iter().map(|it| it.3.high).fold(0.0, f64::max);
        let ceiling =
            [0.04, 0.08, 0.2, 0.4, 0.6].into_iter().find(|&it| it >= highest).unwrap_or(1.0);
        let down = |fraction: f64| 100.0 * (1.0 - fraction / ceiling);

        let mut points = Vec::<Point>::new();
        for &(run, cost, value, interval) in &measured {
            let x = across(if cost > 0.0 { cost.max(1.0).log10() } else { least.into() });
            let is_free = |&y: &f64| {
                let collides = |it: &Point| {
                    (it.x - x).abs() < LABEL_WIDTH && (it.label_y - y).abs() < LABEL_HEIGHT - 0.01
                };
                (0.0..=100.0).contains(&y) && !points.iter().any(collides)
            };
            let places = [0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5, 2.0, -2.0, 3.0, -3.0];
            let label_y =
                places.map(|step| down(value) + step * LABEL_HEIGHT).into_iter().find(is_free);
            points.push(Point {
                label: visible(&run.name).chars().take(LABEL_CHARACTERS).collect(),
                title: format!("{}: {}, {} {name}", run.name, percent(value), compact(cost)),
                x,
                y: down(value),
                top: down(interval.high),
                bottom: down(interval.low),
                label_y: label_y.unwrap_or(down(value)),
            });
        }
        let power_tick = |power: i32| {
            let cost = if has_zero && power == least { 0.0 } else { 10f64.powi(power) };
            (across(power.into()), compact(cost).replace(".00", "").replace(".0", ""))
        };
        let share_tick = |quarter: u8| {
            let fraction = ceiling * f64::from(quarter) / 4.0;
            (down(fraction), format!("{:.0}%", 100.0 * fraction))
        };
        Some(Plot {
            metric: self.heading(&self.metric),
            cost: name,
            across: (least..=most).map(power_tick).collect(),
            down: (0..=4).map(share_tick).collect(),
            points,
        })
    }
}
