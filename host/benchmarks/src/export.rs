//! A dataset as an adapter would get it, in files, for a harness other than this one.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use longarc_timeline::{Event, Query};
use serde::Serialize;

use crate::longarc::Counts;
use crate::{Dataset, Delivery, Track};

const FORMAT: u32 = 1;
const FILES: [&str; 2] = ["events.jsonl", "questions.jsonl"];

#[derive(Serialize)]
struct EventLine<'a> {
    format: u32,
    scenario_id: &'a str,
    #[serde(flatten)]
    event: Event,
}

#[derive(Serialize)]
struct QuestionLine<'a> {
    format: u32,
    scenario_id: &'a str,
    query_id: String,
    /// How many of the scenario's events it may see.
    visible_events: usize,
    #[serde(flatten)]
    query: &'a Query,
}

/// A dataset's own ids can give gold away, as LongMemEval's `_abs` does.
pub(crate) fn exported_query_id(id: &str) -> String {
    opaque('q', id)
}

fn opaque(kind: char, id: &str) -> String {
    format!("{kind}-{}", &blake3::hash(format!("{kind}{id}").as_bytes()).to_hex()[..16])
}

/// Writes into a folder that is new or empty. Bad data leaves it empty.
pub fn export(dataset: &Dataset, track: Track, folder: &Path) -> Result<Counts> {
    let name = folder.display();
    let is_vacant = !folder.exists() || fs::read_dir(folder).is_ok_and(|it| it.count() == 0);
    ensure!(is_vacant, "{name} already exists and is not an empty folder; choose another path");
    let failed = || format!("cannot write in {name}");
    fs::create_dir_all(folder).with_context(failed)?;
    let drafts = tempfile::tempdir_in(folder).with_context(failed)?;
    let [events, questions] = FILES.map(|file| File::create(drafts.path().join(file)));
    let mut events = BufWriter::new(events.with_context(failed)?);
    let mut questions = BufWriter::new(questions.with_context(failed)?);

    let mut counts = Counts::default();
    for scenario in dataset.scenarios()? {
        let scenario = scenario?;
        let delivery = Delivery::new(&scenario, dataset.benchmark, track, false);
        let (format, scenario_id) = (FORMAT, &opaque('s', &scenario.id));
        counts.scenarios += 1;
        for cutoff in delivery.cutoffs() {
            for event in cutoff.new_events() {
                write_line(&mut events, &EventLine { format, scenario_id, event })
                    .with_context(failed)?;
                counts.events += 1;
            }
            let visible_events = cutoff.visible_events();
            let queries = cutoff.queries().iter().map(|it| (exported_query_id(it.id), &it.query));
            // A dataset's order of questions often gives their kind away.
            let mut queries: Vec<_> = queries.collect();
            queries.sort_by(|(one, _), (other, _)| one.cmp(other));
            for (query_id, query) in queries {
                let line = QuestionLine { format, scenario_id, query_id, visible_events, query };
                write_line(&mut questions, &line).with_context(failed)?;
                counts.queries += 1;
            }
        }
    }
    for (file, writer) in FILES.into_iter().zip([events, questions]) {
        writer.into_inner().with_context(failed)?;
        fs::rename(drafts.path().join(file), folder.join(file)).with_context(failed)?;
    }
    Ok(counts)
}

fn write_line(file: &mut impl Write, line: &impl Serialize) -> std::io::Result<()> {
    serde_json::to_writer(&mut *file, line)?;
    file.write_all(b"\n")
}
