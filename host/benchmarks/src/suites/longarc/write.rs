use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use longarc_timeline::{Fact, Request, Statement};
use serde::Serialize;

use super::Counts;
use super::format::{
    ConsentEntry, CorrectionEntry, EventEntry, FORMAT, FactEntry, GoldEntry, LookupEntry,
    MilestoneEntry, OccasionEntry, QueryEntry, RequestEntry, ScenarioEntry, StatementEntry, Word,
};
use crate::{Dataset, Gold, Question, Scenario, SourceEvent};

/// Writes a LongArc dataset to a new file, a scenario to a line. The file appears whole or not
/// at all.
pub fn write_file(dataset: &Dataset, path: &Path) -> Result<Counts> {
    write_new_file(dataset, path, scenario_entry)
}

pub(crate) fn write_new_file<Line: Serialize>(
    dataset: &Dataset,
    path: &Path,
    line: impl Fn(Scenario) -> Result<Line>,
) -> Result<Counts> {
    let name = path.display();
    ensure!(!path.exists(), "{name} already exists; remove it or choose another path");
    let staging = staging_beside(path)?;
    let draft = staging.path().join("scenarios");
    let counts = write_as(dataset, &draft, line)?;
    fs::rename(&draft, path).with_context(|| format!("cannot write {name}"))?;
    Ok(counts)
}

/// A temporary folder from which a rename reaches `path`.
pub(super) fn staging_beside(path: &Path) -> Result<tempfile::TempDir> {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix(".longarc-").tempdir_in(parent))
        .with_context(|| format!("cannot write in {}", parent.display()))
}

pub(super) fn write_lines(dataset: &Dataset, path: &Path) -> Result<Counts> {
    write_as(dataset, path, scenario_entry)
}

fn write_as<Line: Serialize>(
    dataset: &Dataset,
    path: &Path,
    line: impl Fn(Scenario) -> Result<Line>,
) -> Result<Counts> {
    let failed = || format!("cannot write {}", path.display());
    let mut file = BufWriter::new(fs::File::create_new(path).with_context(failed)?);
    let mut counts = Counts::default();
    for scenario in dataset.scenarios()? {
        let scenario = scenario?;
        counts.add(&scenario);
        serde_json::to_writer(&mut file, &line(scenario)?).with_context(failed)?;
        file.write_all(b"\n").with_context(failed)?;
    }
    file.flush().with_context(failed)?;
    Ok(counts)
}

fn scenario_entry(scenario: Scenario) -> Result<ScenarioEntry> {
    Ok(ScenarioEntry {
        format: Some(FORMAT),
        id: Some(Word(scenario.id)),
        user: None,
        events: scenario.events.into_iter().map(event_entry).collect(),
        queries: scenario.questions.into_iter().map(query_entry).collect::<Result<_>>()?,
    })
}

fn event_entry(event: SourceEvent) -> EventEntry {
    EventEntry {
        event_id: Some(Word(event.event_id)),
        known_at: Some(event.known_at),
        session: Some(event.session),
        speaker: Some(event.speaker),
        role: Some(event.role),
        text: Some(event.text),
        statement: event.statement.map(statement_entry),
        extras: Some(event.extras).filter(|extras| !extras.is_empty()),
    }
}

fn statement_entry(statement: Statement) -> StatementEntry {
    let mut entry = StatementEntry::default();
    match statement {
        Statement::Fact(fact) => entry.fact = Some(Box::new(fact_entry(fact))),
        Statement::Correction(correction) => {
            // Left out, the end would be that of the corrected fact.
            let valid_to = Some(correction.replacement.valid_to);
            entry.correction = Some(Box::new(CorrectionEntry {
                corrects_event_id: Word(correction.corrects_event_id),
                replacement: FactEntry { valid_to, ..fact_entry(correction.replacement) },
            }));
        }
        Statement::Deletion(deletion) => entry.deletion = Some(Box::new(deletion)),
        Statement::Consent(consent) => {
            entry.consent = Some(Box::new(ConsentEntry {
                person: consent.person,
                scope: consent.scope,
                granted: consent.granted,
                until: consent.until,
            }));
        }
        Statement::Other(extras) => entry.other = Some(extras),
    }
    entry
}

fn fact_entry(fact: Fact) -> FactEntry {
    FactEntry {
        subject: Some(fact.subject),
        attribute: Some(fact.attribute),
        value: Some(Word(fact.value)),
        valid_from: Some(fact.valid_from),
        valid_to: fact.valid_to.map(Some),
        confidence: Some(fact.confidence.into()),
        sensitivity: Some(fact.sensitivity),
    }
}

fn query_entry(question: Question) -> Result<QueryEntry> {
    let Question { id, family, query, gold: Gold::LongArc(gold) } = question else {
        bail!("only LongArc scenarios can be written as a scenario file");
    };
    Ok(QueryEntry {
        query_id: Some(Word(id)),
        family: Some(family),
        known_at: Some(query.known_at),
        as_of: Some(query.as_of),
        audience: Some(query.audience),
        policy: Some(query.policy),
        text: Some(query.text),
        request: query.request.map(request_entry),
        extras: Some(query.extras).filter(|extras| !extras.is_empty()),
        gold: GoldEntry {
            answer: gold.answer.map(Word),
            action: Some(gold.action),
            abstained: Some(gold.abstained),
            evidence: Some(gold.evidence.into_iter().map(Word).collect()),
            why: gold.why,
        },
    })
}

fn request_entry(request: Request) -> RequestEntry {
    let mut entry = RequestEntry::default();
    match request {
        Request::Lookup(lookup) => {
            let when = lookup.when.map(|it| MilestoneEntry {
                subject: it.subject,
                attribute: it.attribute,
                value: Word(it.value),
            });
            entry.lookup = Some(LookupEntry { path: lookup.path, when });
        }
        Request::Elapsed(elapsed) => entry.elapsed = Some(elapsed),
        Request::NextAnniversary(path) => entry.next_anniversary = Some(path),
        Request::LocalTime(path) => entry.local_time = Some(path),
        Request::Act(it) => {
            let yearly = Some(it.yearly);
            entry.act = Some(OccasionEntry { person: it.person, attribute: it.attribute, yearly });
        }
        Request::Other(extras) => entry.other = Some(extras),
    }
    entry
}
