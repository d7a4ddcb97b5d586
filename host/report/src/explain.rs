//! All that a run folder holds about one query.

use anyhow::{Result, bail};
use longarc_models::recording::Reader;
use longarc_runs::RunFolder;
use serde::Serialize;

use crate::detail::{Bounds, Index};
use crate::{EventView, Ingest, QueryDetail, rerun};

#[derive(Serialize)]
pub struct Explanation {
    pub scenario_id: String,
    #[serde(flatten)]
    pub detail: QueryDetail,
    /// Those that bear on the query, or all that the folder kept.
    pub events: Vec<EventView>,
    pub events_in_scenario: u64,
    pub ingest: Option<Ingest>,
    /// For a POSIX shell. None for predictions that were made elsewhere.
    pub command: Option<String>,
}

pub fn explain(run: &RunFolder, query_id: &str, all_events: bool) -> Result<Explanation> {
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
        let excerpt = Index::new(&scenario.excerpt);
        let detail = QueryDetail::new(&finished, index, &excerpt, &recording, Bounds::WHOLE)?;
        let events = scenario.excerpt.iter().map(EventView::new);
        let cutoff = scenario.cutoffs.iter().find(|it| it.visible_events == detail.visible_events);
        return Ok(Explanation {
            scenario_id: scenario.scenario_id.clone(),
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
