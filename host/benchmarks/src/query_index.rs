//! Finds the query that another harness's file means, by an id or by the question's text.

use std::collections::HashMap;
use std::ops::Index;

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use crate::Dataset;
use crate::export::exported_query_id;

/// The keys under which files give a query's id.
pub(crate) const ID_KEYS: &[&str] = &["query_id", "question_id", "qa_id", "qid", "id"];

/// A dataset's queries, each known by its place in the dataset.
#[derive(Default)]
pub(crate) struct QueryIndex {
    queries: Vec<IndexedQuery>,
    by_id: HashMap<String, usize>,
    /// None where two queries would share the name.
    by_other_id: HashMap<String, Option<usize>>,
    by_text: HashMap<String, Vec<usize>>,
}

pub(crate) struct IndexedQuery {
    pub id: String,
    pub scenario_id: String,
    pub family: String,
    /// The [`letters`] of each text that the answer key has for it.
    key_texts: Vec<String>,
}

impl IndexedQuery {
    pub fn is_in_key(&self, text: &str) -> bool {
        let text = letters(text);
        !text.is_empty() && self.key_texts.contains(&text)
    }
}

impl QueryIndex {
    pub fn of(dataset: &Dataset) -> Result<Self> {
        let (mut index, published) = (Self::default(), &dataset.benchmark.info().published);
        for (scenario_position, scenario) in dataset.scenarios()?.enumerate() {
            let scenario = scenario?;
            for (position, question) in scenario.questions.into_iter().enumerate() {
                let (id, place) = (question.id, index.queries.len());
                index.by_id.insert(id.clone(), place);
                index.by_id.entry(exported_query_id(&id)).or_insert(place);
                let others = (published.query_id)(scenario_position, position);
                for other in others.iter().chain([&id]).map(|other| loosely(other)) {
                    index
                        .by_other_id
                        .entry(other)
                        .and_modify(|it| *it = None)
                        .or_insert(Some(place));
                }
                index.by_text.entry(letters(&question.query.text)).or_default().push(place);

                let mut key_texts = vec![letters(&question.gold.summary())];
                if let Some(reference) = question.gold.reference() {
                    key_texts.extend(
                        reference.accepted_answers().chain(reference.distractor).map(letters),
                    );
                }
                let (scenario_id, family) = (scenario.id.clone(), question.family);
                index.queries.push(IndexedQuery { id, scenario_id, family, key_texts });
            }
        }
        Ok(index)
    }

    pub fn queries(&self) -> &[IndexedQuery] {
        &self.queries
    }

    /// Takes the dataset's id, an exported one, or one that other harnesses make up.
    pub fn with_id(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied().or_else(|| *self.by_other_id.get(&loosely(id))?)
    }

    pub fn with_text(&self, question: &str) -> &[usize] {
        let letters = Some(letters(question)).filter(|letters| !letters.is_empty());
        letters.and_then(|letters| self.by_text.get(&letters)).map_or(&[], Vec::as_slice)
    }
}

impl Index<usize> for QueryIndex {
    type Output = IndexedQuery;

    fn index(&self, place: usize) -> &IndexedQuery {
        &self.queries[place]
    }
}

/// What identifies a text, however its case, spaces, quotes and accents were saved.
fn letters(text: &str) -> String {
    text.nfkd().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Makes `conv-1_q0` the same as `conv-1-q0`.
fn loosely(id: &str) -> String {
    id.trim().to_lowercase().replace(|it: char| !it.is_alphanumeric(), "-")
}
