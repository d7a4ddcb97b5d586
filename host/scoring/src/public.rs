//! The public benchmarks' scores that need no model.

mod errata;
mod layouts;
mod locomo;
mod ordering;
mod porter;
mod predictions;
mod retrieval;
#[cfg(test)]
mod tests;

use longarc_suites::public::{BEAM_EVENT_ORDERING, Gold, LOCOMO_ADVERSARIAL, LOCOMO_REFUSAL};
use longarc_suites::{Question, Scenario};
use longarc_timeline::Prediction;

use crate::{Attempt, Score};
use retrieval::Corpus;

pub use errata::Errata;
pub(crate) use layouts::layout;
pub use ordering::{EventOrdering, event_ordering};
pub use predictions::{Entry, ImportedPredictions};

/// The answer as scorers and judges read it. These benchmarks know only text, so an abstention
/// becomes a refusal in words, whatever else the prediction says.
pub fn response<'a>(gold: &Gold, prediction: &'a Prediction) -> &'a str {
    let answer = prediction.answer.as_deref().unwrap_or_default();
    match gold {
        _ if !prediction.abstained => answer,
        Gold::Touchstone { .. } => "对话里没有提到过，我不知道。",
        _ => LOCOMO_REFUSAL,
    }
}

/// Gives `score` a judge's verdict, from 0 to 1, under every key that it counts towards.
///
/// LoCoMo keeps its F1 as the `score`, because that is its official one.
pub fn record_verdict(score: &mut Score, verdict: f64) {
    let longarc_suites::Gold::Public(gold) = &score.gold else { return };
    let subsets: &[&str] = match *gold {
        Gold::LoCoMo { category: LOCOMO_ADVERSARIAL, .. } => &[],
        Gold::LoCoMo { .. } => &["answerable_judge_accuracy"],
        Gold::LongMemEval { abstention: true, .. } => {
            &["macro_judge_accuracy", "abstention_judge_accuracy"]
        }
        Gold::LongMemEval { .. } => &["macro_judge_accuracy"],
        Gold::Beam { .. } | Gold::Touchstone { .. } => &[],
    };
    if !matches!(gold, Gold::LoCoMo { .. }) {
        score.score = Some(verdict);
    }
    score.measure("judge_accuracy", verdict);
    subsets.iter().for_each(|&key| score.measure(key, verdict));
    errata::repeat_measures(score);
}

pub(crate) fn score_scenario(scenario: &Scenario, attempts: &[Attempt<'_>]) -> Vec<Score> {
    let corpus = Corpus::new(&scenario.events);
    (scenario.questions.iter().zip(attempts))
        .map(|(question, &attempt)| score(scenario, &corpus, question, attempt))
        .collect()
}

fn score(scenario: &Scenario, corpus: &Corpus, question: &Question, attempt: Attempt) -> Score {
    let mut score = Score::blank(scenario, question);
    let longarc_suites::Gold::Public(gold) = &question.gold else { return score };
    let answer = attempt.ok().map(|prediction| response(gold, prediction));
    score.why = "not judged".into();

    match gold {
        Gold::LoCoMo { category, answer: expected, .. } => {
            let f1 = answer.map_or(0.0, |answer| locomo::score(*category, expected, answer));
            score.score = Some(f1);
            score.why = locomo::explain(*category, f1);
            score.measure("f1", f1);
            let is_adversarial = *category == LOCOMO_ADVERSARIAL;
            score
                .measure(if is_adversarial { "adversarial_accuracy" } else { "answerable_f1" }, f1);
        }
        Gold::Beam { ability, rubric, .. } if ability == BEAM_EVENT_ORDERING => {
            let ordering = answer.map(|answer| ordering::verbatim(rubric, answer));
            let EventOrdering { tau_norm, f1, .. } = ordering.unwrap_or_default();
            score.measure("verbatim_ordering_tau_norm", tau_norm);
            score.measure("verbatim_ordering_f1", f1);
        }
        _ => {}
    }
    corpus.measure(&mut score, gold, attempt.ok());

    if let Err(failure) = attempt {
        score.score = Some(0.0);
        score.why = format!("no prediction: {failure}");
    }
    score
}
