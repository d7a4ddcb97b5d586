//! What must be the same for runs to be compared, and what a reader must be told is not.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use longarc_runs::{Inputs, RunFolder, Selection, Settings};
use longarc_runtime::AdapterKind;

use crate::names::{self, OF_SYSTEM, READER, REPEAT, SEED};
use crate::wording::{self, thousands};

const HASH_CHARACTERS: usize = 8;

/// The adapters' names, with as much else as it takes to tell the runs apart.
pub fn names(runs: &[RunFolder]) -> Vec<String> {
    let all = Vec::from_iter(runs.iter().map(|run| &run.record.inputs));
    let traits = [&OF_SYSTEM[..], &[READER, SEED, REPEAT]].concat();
    let adapter = |run: &RunFolder| names::name(&run.record.inputs, &all, &traits);
    let path = |run: &RunFolder| run.path.display().to_string();
    let choices: [Vec<String>; 3] = [
        runs.iter().map(adapter).collect(),
        runs.iter().map(folder_name).collect(),
        runs.iter().map(path).collect(),
    ];
    let numbered = || (1..).zip(runs).map(|(n, run)| format!("{} ({n})", adapter(run))).collect();
    let are_distinct = |names: &Vec<String>| {
        names.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len() == runs.len()
    };
    choices.into_iter().find(are_distinct).unwrap_or_else(numbered)
}

/// Judgements by one judge all have the same name, so they go by that of their run.
pub fn folder_name(run: &RunFolder) -> String {
    let judgements = run.path.parent().filter(|parent| parent.ends_with("judgements"));
    let folder = judgements.and_then(Path::parent).unwrap_or(&run.path);
    folder.file_name().unwrap_or_default().display().to_string()
}

/// Refuses runs whose scores do not measure the same thing, and returns notes on the rest.
pub fn check(runs: &[RunFolder], names: &[String]) -> Result<Vec<String>> {
    runs.iter().try_for_each(|run| check_pair(&runs[0], run))?;
    let mut notes = Vec::new();
    for (subject, describe) in CIRCUMSTANCES {
        let values: Vec<_> = runs.iter().map(|run| describe(&run.record.inputs)).collect();
        if values.iter().any(|value| *value != values[0]) {
            let each = names.iter().zip(&values).map(|(name, value)| format!("{name} has {value}"));
            notes.push(format!("The {subject} differ: {}.", each.collect::<Vec<_>>().join("; ")));
        }
    }
    for (name, run) in names.iter().zip(runs).filter(|(_, run)| !run.record.rejections.is_empty()) {
        let models = listed(run.record.rejections.keys().cloned());
        notes.push(format!("{name} is no result: {models} rejected every request."));
    }
    let unverified = names.iter().zip(runs).filter(|(_, run)| run.record.unverified);
    notes.extend(unverified.map(|(name, run)| {
        let note = format!("{name} is unverified: its predictions did not come from the sandbox.");
        match run.record.inputs.adapter.kind {
            AdapterKind::Process => {
                note + " Any model calls that it made past the host are unknown."
            }
            _ => note,
        }
    }));
    Ok(notes)
}

fn check_pair(first: &RunFolder, other: &RunFolder) -> Result<()> {
    let (a, b) = (first.path.display(), other.path.display());
    let both = [&first.record.inputs, &other.record.inputs];
    let [data_a, data_b] =
        both.map(|it| format!("{} ({})", it.dataset.name, short(&it.dataset.hash)));
    ensure!(
        both[0].dataset.hash == both[1].dataset.hash,
        "the datasets differ, so the queries cannot be paired: {a} ran on {data_a} and {b} on \
         {data_b}; run both on the same data"
    );
    let [track_a, track_b] = both.map(|inputs| inputs.settings.track.name());
    ensure!(
        track_a == track_b,
        "the tracks differ, so the adapters were not given the same task: {a} ran on the \
         {track_a} track and {b} on the {track_b} track; run both with the same --track"
    );
    let [panel_a, panel_b] = both.map(|inputs| {
        let judge = inputs.settings.judge.as_ref()?;
        Some((judge.models.iter().collect::<HashSet<_>>(), &judge.prompt_hash))
    });
    if panel_a != panel_b {
        let [judge_a, judge_b] = both.map(JUDGES.1);
        bail!(
            "the judges differ, so the scores are on different scales: {a} has {judge_a} and {b} \
             has {judge_b}; `judge` both alike, and compare the folders under their judgements/"
        );
    }
    Ok(())
}

pub type Circumstance = (&'static str, fn(&Inputs) -> String);

pub const JUDGES: Circumstance = ("judges", |inputs| match &inputs.settings.judge {
    Some(it) => format!("{} (prompt {})", it.models.join(", "), short(&it.prompt_hash)),
    None => "no judge".to_owned(),
});

pub const READERS: Circumstance = ("readers", |inputs| {
    listed(inputs.settings.models.reader.iter().map(|reader| {
        let (tokens, prompt) = (thousands(reader.tokens), short(&reader.prompt_hash));
        format!("{} ({tokens} tokens, prompt {prompt})", reader.name)
    }))
});

/// What can move a figure without being the adapter's doing.
const CIRCUMSTANCES: [Circumstance; 10] = [
    ("additions to requests", |inputs| {
        let Settings { models, judge, .. } = &inputs.settings;
        let of_judges = judge.iter().flat_map(|judge| &judge.extras);
        let all = models
            .chat_extras
            .iter()
            .chain(&models.embedder_extras)
            .chain(&models.reranker_extras)
            .chain(of_judges);
        listed(all.map(|(name, extras)| format!("{} for {name}", extras.to_json())))
    }),
    READERS,
    ("models", |inputs| listed(inputs.settings.models.chat.values().cloned())),
    ("embedders", |inputs| {
        listed(inputs.settings.models.embedders.values().map(|it| {
            match (it.document_prefix.as_str(), it.query_prefix.as_str()) {
                ("", "") => it.name.clone(),
                prefixes => format!("{} with the prefixes {prefixes:?}", it.name),
            }
        }))
    }),
    ("rerankers", |inputs| listed(inputs.settings.models.rerankers.values().cloned())),
    ("options", |inputs| {
        listed(inputs.settings.options.0.iter().map(|(key, value)| format!("{key}={value}")))
    }),
    ("seeds", |inputs| inputs.settings.seed.to_string()),
    ("limits", |inputs| {
        let (limits, budget) = (inputs.settings.limits, inputs.settings.models.export_budget);
        format!(
            "fuel {}, memory {}, answer {}, citations {}, context {}, model calls {}, tokens {}",
            limits.fuel,
            limits.memory_bytes,
            limits.answer_bytes,
            limits.citations,
            limits.context_bytes,
            budget.calls,
            budget.tokens
        )
    }),
    ("errata", |inputs| if inputs.settings.errata.is_some() { "them" } else { "none" }.to_owned()),
    ("engines, which count the fuel,", |inputs| inputs.engine.clone()),
];

/// None if the run asked every query.
pub fn chosen_queries(settings: &Settings) -> Option<String> {
    let Selection { families, scenarios, queries, limit, sample } = &settings.selection;
    let lists = [("families", families), ("scenarios", scenarios), ("queries", queries)];
    let given = lists.into_iter().filter(|(_, names)| !names.is_empty());
    let parts = given
        .map(|(kind, names)| format!("{kind} {}", names.join(", ")))
        .chain(limit.map(|limit| format!("at most {limit}")))
        .chain(sample.map(|it| format!("a sample of {} with seed {}", it.size, it.seed)))
        .chain(settings.shard.map(|shard| format!("shard {shard}")));
    parts.reduce(|list, part| format!("{list}; {part}"))
}

pub fn selection(run: &RunFolder) -> String {
    let count = wording::queries(run.record.counts.queries);
    names::with_details(&count, &Vec::from_iter(chosen_queries(&run.record.inputs.settings)))
}

pub fn selection_note(runs: &[RunFolder], names: &[String], shared: u64) -> Option<String> {
    let counts = || runs.iter().map(|run| run.record.counts.queries);
    counts().any(|count| count != shared).then(|| {
        let each =
            names.iter().zip(counts()).map(|(name, n)| format!("{name} asked {}", thousands(n)));
        format!(
            "The selections differ: {}. Figures are over the {} in common, and costs over each \
             whole run.",
            each.collect::<Vec<_>>().join("; "),
            wording::queries(shared)
        )
    })
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| format!("{list}, {item}")).unwrap_or_else(|| "none".to_owned())
}

pub fn short(hash: &str) -> String {
    hash.chars().take(HASH_CHARACTERS).collect()
}
