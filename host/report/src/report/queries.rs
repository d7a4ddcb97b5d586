//! The data behind a report's list of queries, within the room that the file has.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use longarc_models::recording::Reader;
use longarc_runs::{Finished, RunFolder};
use serde_json::json;

use crate::detail::{Bounds, Detailer, Ingest, QueryMetric};
use crate::page::{data_element, script_json};

/// Kept free for each query that is still to come, so that it can at least be listed.
const LISTING_BYTES: usize = 800;
/// More than the markup and the keys around a scenario's data.
const FRAME_BYTES: usize = 200;

/// Writes no more than `room` bytes, and one frame. Early queries get their details first.
pub(super) fn write(
    run: &RunFolder,
    metrics: &[QueryMetric],
    room: usize,
    out: &mut impl Write,
) -> Result<()> {
    let recording = &Reader::open(&run.recording_path())?;
    let mut budget =
        Budget { room, waiting: run.record.counts.queries as usize, abridged: 0, left_out: 0 };
    for finished in run.scenarios()? {
        out.write_all(scenario(&finished?, recording, metrics, &mut budget)?.as_bytes())?;
    }
    let cuts = json!({ "abridged": budget.abridged, "left_out": budget.left_out });
    Ok(out.write_all(data_element("cuts", &script_json(&cuts)?).as_bytes())?)
}

struct Budget {
    room: usize,
    /// The queries that have not had their turn.
    waiting: usize,
    abridged: usize,
    left_out: usize,
}

impl Budget {
    fn spare(&self) -> usize {
        self.room.saturating_sub(self.waiting.saturating_mul(LISTING_BYTES))
    }

    /// Takes room for all of `pieces` if they are within `limit`.
    fn take<'a>(&mut self, pieces: impl IntoIterator<Item = &'a String>, limit: usize) -> bool {
        let bytes = pieces.into_iter().map(|piece| piece.len() + 1).sum();
        self.room -= if bytes <= limit { bytes } else { 0 };
        bytes <= limit
    }
}

fn scenario(
    finished: &Finished,
    recording: &Reader,
    metrics: &[QueryMetric],
    budget: &mut Budget,
) -> Result<String> {
    let (line, detailer) = (&finished.scenario, Detailer::new(finished, recording, metrics));
    let event = |place| script_json(&detailer.events.view(place).within(Bounds::REPORT));
    let (mut queries, mut events, mut ingests) = (Vec::new(), Vec::new(), Vec::new());
    let (mut places, mut cutoffs) = (BTreeSet::new(), BTreeSet::new());
    budget.room = budget.room.saturating_sub(FRAME_BYTES);

    for (index, asked) in line.queries.iter().enumerate() {
        budget.waiting = budget.waiting.saturating_sub(1);
        if budget.spare() > 2 * LISTING_BYTES {
            let detail = detailer.query(index, Bounds::REPORT)?;
            let related = detail.related.iter().filter_map(|id| detailer.events.place_of(id));
            let new_places = Vec::from_iter(related.filter(|place| !places.contains(place)));
            let new_events =
                new_places.iter().map(|&place| event(place)).collect::<Result<Vec<_>>>()?;
            let cutoff = detailer
                .cutoff(asked.visible_events)
                .filter(|it| !cutoffs.contains(&it.visible_events));
            let ingest = cutoff
                .map(|it| script_json(&Ingest::new(it, recording, Bounds::REPORT)?))
                .transpose()?;
            let query = script_json(&detail)?;
            if budget.take(new_events.iter().chain(&ingest).chain([&query]), budget.spare()) {
                places.extend(new_places);
                cutoffs.insert(asked.visible_events);
                events.extend(new_events);
                ingests.extend(ingest);
                queries.push(query);
                continue;
            }
        }
        let listing = script_json(&detailer.query(index, Bounds::LIST_ONLY)?)?;
        if budget.take([&listing], budget.room) {
            budget.abridged += 1;
            queries.push(listing);
        } else {
            budget.left_out += 1;
        }
    }
    if queries.is_empty() {
        return Ok(String::new());
    }
    // A timeline can show the events that bear on no query, too.
    if line.excerpt.iter().any(|kept| kept.event.statement.is_some()) {
        let others = (0..line.excerpt.len()).filter(|place| !places.contains(place));
        let others = others.map(event).collect::<Result<Vec<_>>>()?;
        if budget.take(&others, budget.spare()) {
            events.extend(others);
        }
    }
    let [queries, events, ingests] = [queries, events, ingests].map(|pieces| pieces.join(","));
    let json = format!(
        r#"{{"events":{},"excerpt":[{events}],"ingests":[{ingests}],"queries":[{queries}]}}"#,
        line.events
    );
    Ok(data_element("scenario", &json))
}
