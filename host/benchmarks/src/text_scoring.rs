//! What the scorers of free-text answers share.

use anyhow::{Context, Error, Result};

use crate::retrieval::{Corpus, Ranking};
use crate::{Attempt, Cutoffs, Gold, Question, Scenario, Score};

/// What LoCoMo's scorer takes for a refusal. It serves for any benchmark in English.
pub(crate) const REFUSAL: &str = "Not mentioned in the conversation";

/// What an adapter gave for one question. Both parts are empty if it failed.
pub(crate) struct Given<'a> {
    pub response: Option<&'a str>,
    pub ranking: Ranking<'a>,
}

/// Has `measure` fill in a score for each question. A score stays "not judged" unless `measure`
/// settles it, and is 0 where the attempt failed.
pub(crate) fn score_each<'a, G: 'a>(
    scenario: &'a Scenario,
    attempts: &[Attempt<'_>],
    cutoffs: &Cutoffs,
    measure: impl Fn(&mut Score, &G, Given),
) -> Result<Vec<Score>>
where
    &'a G: TryFrom<&'a Gold, Error = Error>,
{
    assert_eq!(attempts.len(), scenario.questions.len(), "every question needs an attempt");
    let corpus = Corpus::new(&scenario.events, cutoffs);
    let score = |(question, attempt): (&'a Question, &Attempt)| {
        let mut score = Score { why: "not judged".into(), ..Score::blank(scenario, question) };
        let reference = question.gold.reference().context("its gold is not text")?;
        let response = attempt.ok().map(|prediction| reference.response(prediction));
        let given = Given { response, ranking: corpus.ranking(attempt.ok()) };
        measure(&mut score, (&question.gold).try_into()?, given);
        if let Err(failure) = attempt {
            score.score = Some(0.0);
            score.why = format!("no prediction: {failure}");
        }
        Ok(score)
    };
    scenario.questions.iter().zip(attempts).map(score).collect()
}
