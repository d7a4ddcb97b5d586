//! The strongest retriever that we could make of plain parts. It needs no model, and uses an
//! embedder and a reranker if the run has them. It knows nothing of authority or privacy.

mod dates;
mod keywords;
mod semantic;
#[cfg(test)]
mod tests;
mod weights;

use std::collections::BTreeSet;

use longarc::{Adapter, Event, Options, Prediction, Query, Result, Role};
use retrieval::{TopK, Turn, best_first, recalled};

use crate::dates::Period;
use crate::keywords::{Keywords, words};
use crate::semantic::Vectors;
use crate::weights::Weights;

#[derive(Default)]
struct Hybrid {
    turns: Vec<Turn>,
    /// The number of each turn's session, from 0.
    sessions: Vec<usize>,
    last_session: u32,
    speakers: BTreeSet<String>,
    keywords: Keywords,
    vectors: Vectors,
    weights: Weights,
    top_k: TopK,
}

impl Hybrid {
    fn rank(&self, question: &str) -> Result<Vec<usize>> {
        let (weights, asked) = (&self.weights, Vec::from_iter(words(question)));
        let is_named = |speaker: &&String| is_among(speaker, &asked);
        let named: Vec<&String> = self.speakers.iter().filter(is_named).collect();
        // People say each other's names, so as a keyword a name would find the wrong side's turns.
        let names = Vec::from_iter(named.iter().flat_map(|name| words(name)));
        let (mut matches, by_session) =
            self.keywords.scores(asked.iter().filter(|it| !names.contains(it)));
        for (own, similarity) in matches.iter_mut().zip(self.vectors.similarities(question)?) {
            *own += weights.embedding * similarity;
        }

        let is_about_the_user =
            named.is_empty() && asked.iter().any(|it| ["i", "me", "my"].contains(&it.as_str()));
        let period = Period::in_question(&asked);
        let score = |(position, turn): (usize, &Turn)| {
            let is_by_subject =
                named.contains(&&turn.speaker) || is_about_the_user && turn.role == Role::User;
            let is_in_period = period.as_ref().is_some_and(|it| it.may_be_told_at(turn.known_at));
            let evidence = self.with_neighbours(&matches, position)
                + weights.session * by_session[self.sessions[position]]
                + weights.date * f32::from(is_in_period);
            let prior =
                weights.speaker * f32::from(is_by_subject) + weights.length * substance(&turn.text);
            (evidence > 0.0 || named.contains(&&turn.speaker))
                .then_some((position, evidence + prior))
        };
        let mut scored: Vec<(usize, f32)> =
            self.turns.iter().enumerate().filter_map(score).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.truncate(self.top_k.0.max(weights.rerank_depth));

        let depth = weights.rerank_depth.min(scored.len());
        let candidates =
            Vec::from_iter(scored[..depth].iter().map(|&(position, _)| &self.turns[position]));
        for ((_, score), relevance) in
            scored.iter_mut().zip(semantic::relevances(question, &candidates)?)
        {
            *score += weights.reranker * relevance;
        }
        Ok(best_first(scored, self.top_k.0))
    }

    /// An answer often lacks the words of the question that it follows.
    fn with_neighbours(&self, matches: &[f32], position: usize) -> f32 {
        let Weights { previous, next, second_neighbours: second, .. } = self.weights;
        let credit = |(offset, weight): (isize, f32)| {
            let other = position.wrapping_add_signed(offset);
            let is_in_session = self.sessions.get(other) == Some(&self.sessions[position]);
            // A turn stands in for the neighbours that it lacks, or a session's first would lose.
            weight * matches[if is_in_session { other } else { position }]
        };
        [(-2, second), (-1, previous), (0, 1.0), (1, next), (2, second)].map(credit).iter().sum()
    }
}

/// Whether the question has the speaker's first name. Chinese sets it off by no spaces.
fn is_among(speaker: &str, asked: &[String]) -> bool {
    words(speaker).next().is_some_and(|name| {
        asked
            .iter()
            .any(|word| *word == name || keywords::is_unspaced(&name) && word.contains(&name))
    })
}

/// From 0 for an empty turn to 1 for one of a few sentences or more. A "Wow, thanks!" answers little.
fn substance(text: &str) -> f32 {
    (text.len() as f32 / 250.0).min(1.0)
}

impl Adapter for Hybrid {
    fn configure(&mut self, options: &mut Options) -> Result<()> {
        self.top_k = TopK::take(options)?;
        self.weights = Weights::take(options)?;
        Ok(())
    }

    fn ingest_event(&mut self, event: Event) -> Result<()> {
        let is_new = std::mem::replace(&mut self.last_session, event.session) != event.session;
        self.sessions.push(self.sessions.last().map_or(0, |last| last + usize::from(is_new)));
        self.keywords.add(&event.text, is_new);
        if !self.speakers.contains(&event.speaker) && event.speaker != event.role.name() {
            self.speakers.insert(event.speaker.clone());
        }
        self.turns.push(event.into());
        Ok(())
    }

    fn consolidate(&mut self) -> Result<()> {
        self.keywords.end_session();
        self.vectors.embed(&self.turns)
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        let best = self.rank(&query.text)?.into_iter().map(|position| &self.turns[position]);
        Ok(recalled(&Vec::from_iter(best), &query))
    }
}

longarc::export!(Hybrid);
