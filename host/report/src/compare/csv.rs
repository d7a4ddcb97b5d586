//! One long table, with a row for each figure, cost and changed query.

use anyhow::Result;
use longarc_scoring::{Difference, Interval};
use serde::Serialize;

use super::{Compared, Comparison};
use crate::wording::visible;

#[derive(Default, Serialize)]
struct Line {
    run: String,
    /// `metric`, `family`, `cost`, `trust`, `fixed`, `broken`, `new_violation` or `note`.
    kind: &'static str,
    metric: String,
    family: String,
    query_id: String,
    value: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    difference: Option<f64>,
    difference_low: Option<f64>,
    difference_high: Option<f64>,
    /// A changed query's prediction, the level of trust, or a note.
    text: String,
}

impl Line {
    fn figure(
        value: Option<&f64>,
        interval: Option<&Interval>,
        change: Option<&Difference>,
    ) -> Self {
        Self {
            value: value.copied(),
            low: interval.map(|it| it.low),
            high: interval.map(|it| it.high),
            difference: change.map(|it| it.difference),
            difference_low: change.map(|it| it.interval.low),
            difference_high: change.map(|it| it.interval.high),
            ..Self::default()
        }
    }
}

impl Comparison {
    pub fn to_csv(&self) -> Result<String> {
        let note = |note: &String| Line { kind: "note", text: inert(note), ..Line::default() };
        to_csv(self.runs.iter().flat_map(|run| self.lines(run)).chain(self.notes.iter().map(note)))
    }

    fn lines(&self, run: &Compared) -> Vec<Line> {
        let change = run.against_first.as_ref();
        let mut lines = Vec::new();
        for (key, value) in &run.summary.metrics {
            let difference = change.and_then(|change| change.differences.get(key));
            let figure = Line::figure(Some(value), run.intervals.metrics.get(key), difference);
            lines.push(Line { kind: "metric", metric: inert(key), ..figure });
        }
        let metric = || inert(&self.metric);
        for (name, family) in &run.summary.families {
            let interval = run.intervals.families.get(name).and_then(|it| it.get(&self.metric));
            let difference = change.and_then(|change| change.families.get(name));
            let figure = Line::figure(family.metrics.get(&self.metric), interval, difference);
            lines.push(Line { kind: "family", metric: metric(), family: inert(name), ..figure });
        }
        let costs = [
            ("fuel_per_query", run.fuel_per_query),
            ("tokens_per_query", run.tokens_per_query),
            ("peak_memory_bytes", run.peak_memory_bytes.map(|bytes| bytes as f64)),
            ("query_tokens_per_query", run.query_tokens_per_query),
            ("ingest_tokens", run.ingest_tokens.map(|tokens| tokens as f64)),
            ("predict_p50_ms", run.latency_ms.and_then(|it| it.predict).map(|times| times.p50)),
        ];
        lines.extend(costs.map(|(key, value)| Line {
            kind: "cost",
            metric: key.into(),
            value,
            ..Line::default()
        }));
        lines.push(Line { kind: "trust", text: run.trust.to_owned(), ..Line::default() });
        for (kind, queries) in change.iter().flat_map(|change| change.lists()) {
            lines.extend(queries.iter().map(|query| Line {
                kind,
                metric: metric(),
                family: inert(&query.family),
                query_id: inert(&query.query_id),
                value: query.after.score,
                difference: query.after.score.zip(query.before.score).map(|(to, from)| to - from),
                text: inert(&query.after.prediction),
                ..Line::default()
            }));
        }
        lines.iter_mut().for_each(|line| line.run = inert(&run.name));
        lines
    }
}

pub(crate) fn to_csv(lines: impl IntoIterator<Item: Serialize>) -> Result<String> {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    lines.into_iter().try_for_each(|line| writer.serialize(line))?;
    Ok(String::from_utf8(writer.into_inner()?)?.trim_end_matches('\n').to_owned())
}

/// Puts an apostrophe before whatever a spreadsheet could take for a formula: at the start, and
/// after a semicolon, where the spreadsheets of many countries split cells.
pub(crate) fn inert(text: &str) -> String {
    let guarded = |piece: &str| {
        let start = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    };
    visible(text).split(';').map(guarded).collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_text_stays_as_it_is() {
        let cells = ["=1+1", " @SUM(A1)", "a;-2", "\t=1", "＝1", "dev-001, 3 + 4"].map(inert);
        assert_eq!(cells, ["'=1+1", "' @SUM(A1)", "a;'-2", r"\t=1", "'＝1", "dev-001, 3 + 4"]);
    }
}
