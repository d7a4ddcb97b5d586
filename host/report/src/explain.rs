//! All that a run folder holds about one query.

use anyhow::{Context, Result, bail};
use longarc_models::recording::Reader;
use longarc_runs::{RunFolder, RunRecord};
use serde::Serialize;

use crate::detail::{Bounds, Detailer, query_metrics};
use crate::{Correctness, EventView, Ingest, QueryDetail, QueryMetric, rerun};

#[derive(Serialize)]
pub struct Explanation {
    pub scenario_id: String,
    #[serde(flatten)]
    pub detail: QueryDetail,
    /// The one that was chosen, and what it makes of the query.
    pub metric: QueryMetric,
    pub metric_verdict: Correctness,
    /// Those that bear on the query, or all that the folder kept.
    pub events: Vec<EventView>,
    pub events_in_scenario: u64,
    pub ingest: Option<Ingest>,
    /// For a POSIX shell. None for predictions that were made elsewhere.
    pub command: Option<String>,
}

/// `metric` defaults to the one that the run leads with.
pub fn explain(
    run: &RunFolder,
    query_id: &str,
    metric: Option<&str>,
    all_events: bool,
) -> Result<Explanation> {
    let RunRecord { inputs, summary, .. } = &run.record;
    let metrics = query_metrics(inputs.dataset.benchmark, summary, &inputs.settings.cutoffs);
    let chosen =
        metrics.iter().find(|it| metric.is_none_or(|key| it.key == key)).with_context(|| {
            let keys = Vec::from_iter(metrics.iter().map(|it| it.key.as_str())).join(", ");
            format!(
                "{:?} is no metric of single queries in this run; choose from {keys}",
                metric.unwrap_or_default()
            )
        })?;
    let mut example = None;
    for finished in run.scenarios()? {
        let finished = finished?;
        let (scenario, queries) = (&finished.scenario, &finished.scenario.queries);
        let Some(index) = queries.iter().position(|asked| asked.query_id == query_id) else {
            if example.is_none() || scenario.scenario_id == query_id {
                example = queries.first().map(|asked| asked.query_id.clone());
            }
            continue;
        };
        let recording = Reader::open(&run.recording_path())?;
        let detailer = Detailer::new(&finished, &recording, &metrics);
        let detail = detailer.query(index, Bounds::WHOLE)?;
        let events = (0..scenario.excerpt.len()).map(|place| detailer.events.view(place));
        let cutoff = detailer.cutoff(detail.visible_events);
        return Ok(Explanation {
            scenario_id: scenario.scenario_id.clone(),
            metric: chosen.clone(),
            metric_verdict: Correctness::of_value(detail.measures.get(&chosen.key).copied()),
            events: events
                .filter(|it| all_events || detail.related.contains(&it.event_id))
                .collect(),
            events_in_scenario: scenario.events,
            ingest: cutoff.map(|it| Ingest::new(it, &recording, Bounds::WHOLE)).transpose()?,
            command: rerun::command(run, query_id),
            detail,
        });
    }
    bail!(
        "the run in {} did not ask a query {query_id:?}; give an id from its report{}",
        run.path.display(),
        example.map(|id| format!(", such as {id:?}")).unwrap_or_default()
    )
}
