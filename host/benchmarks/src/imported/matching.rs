//! Matches each entry of a file to a query.

use std::collections::HashMap;

use anyhow::Result;

use super::entries::{Entry, Place};
use super::fields;
use crate::query_index::{IndexedQuery, QueryIndex};

/// The query of each entry, and a note if ids alone did not settle that.
pub(super) fn match_all(
    entries: &[Entry],
    index: &QueryIndex,
    dataset: &str,
) -> Result<(Vec<usize>, Option<String>)> {
    let candidates: Vec<_> =
        entries.iter().map(|entry| candidates(entry, index, dataset)).collect::<Result<_>>()?;
    let certain: Vec<usize> = (0..entries.len()).filter(|&at| candidates[at].len() == 1).collect();
    let mut answered = HashMap::<usize, &Entry>::new();
    let mut queries = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let mut left = candidates[at].clone();
        let mut prefer = |is_better: &dyn Fn(usize, &IndexedQuery) -> bool| {
            if left.iter().any(|&query| is_better(query, &index[query])) {
                left.retain(|&query| is_better(query, &index[query]));
            }
        };
        prefer(&|_, query| entry.scenario.as_ref() == Some(&query.scenario_id));
        prefer(&|_, query| fields::gold_texts(entry).any(|text| query.is_in_key(text)));
        // Files keep a conversation's questions together, and in the dataset's order.
        let next = certain.partition_point(|&other| other < at);
        let mut neighbours = certain[next.saturating_sub(1)..certain.len().min(next + 1)].to_vec();
        neighbours.retain(|&other| entries[other].place.file == entry.place.file);
        neighbours
            .sort_by_key(|&other| std::cmp::Reverse(nearness(&entries[other].place, &entry.place)));
        for other in neighbours {
            prefer(&|_, query| query.scenario_id == index[candidates[other][0]].scenario_id);
        }
        prefer(&|query, _| !answered.contains_key(&query));

        let (query, key) = (left[0], entry.id.as_ref().map_or("", |(key, _)| key));
        let (id, scenario) = (&index[query].id, &index[query].scenario_id);
        if let Some(&other) = left.iter().find(|&&other| index[other].scenario_id != *scenario) {
            let other = &index[other].id;
            let problem = format!("this could be {id:?} or {other:?}; give it a `query_id`");
            return Err(entry.place.error("", problem));
        }
        if let Some(earlier) = answered.insert(query, entry) {
            let earlier = earlier.place.error("", "the first answer");
            let problem = format!("{id:?} was already answered ({earlier}); keep one answer");
            return Err(entry.place.error(key, problem));
        }
        queries.push(query);
    }

    let by_text =
        entries.iter().zip(&queries).filter(|(it, query)| by_id(it, index) != Some(**query));
    let (by_text, all, repeated) = (by_text.count(), entries.len(), entries.len() - certain.len());
    let note = (by_text > 0).then(|| {
        let note = format!("Records matched by their question's text: {by_text} of {all}.");
        let repeats = format!(
            " For {repeated} of them the text is repeated, and their gold or their order decided."
        );
        if repeated > 0 { note + &repeats } else { note }
    });
    Ok((queries, note))
}

fn by_id(entry: &Entry, index: &QueryIndex) -> Option<usize> {
    index.with_id(&entry.id.as_ref()?.1)
}

/// At least one. Text counts for more than an id, because a harness that skips some questions
/// numbers the others differently.
fn candidates(entry: &Entry, index: &QueryIndex, dataset: &str) -> Result<Vec<usize>> {
    let by_text = entry.question.as_ref().map_or(&[][..], |text| index.with_text(text));
    let (key, problem) = match (by_id(entry, index), &entry.id, &entry.question) {
        (Some(query), ..) if by_text.is_empty() || by_text.contains(&query) => {
            return Ok(vec![query]);
        }
        _ if !by_text.is_empty() => return Ok(by_text.to_vec()),
        (_, Some((key, id)), None) => {
            let example = index.queries().first().map_or("", |query| &query.id);
            (key.as_str(), format!("no query {id:?}; its ids look like {example:?}"))
        }
        (.., question) => {
            let question = question.as_deref().unwrap_or_default();
            ("", format!("no question {question:?}; give the --data that this file answers"))
        }
    };
    Err(entry.place.error(key, format!("{dataset} has {problem}")))
}

fn nearness(one: &Place, other: &Place) -> (bool, usize) {
    let shared = one.path.split(['.', '[']).zip(other.path.split(['.', '[']));
    (one.record == other.record, shared.take_while(|(a, b)| a == b).count())
}
