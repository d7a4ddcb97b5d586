//! The figures of docs/longarc-2.md. `cargo xtask acceptance` measures them on whole splits, and
//! the usual tests on a few histories.

mod banks;
mod dialogue;
mod files;
mod readers;
mod shortcuts;
mod solving;

use std::collections::BTreeMap;

use longarc_timeline::{PermittedAction, Prediction};

use super::statement::{Outcome, Query, Statement, Value};
use super::{History, LongArc2Gold, Recipe, Said, Tier, published, solver};
use crate::longarc::Split;
use crate::{Benchmark, Cutoffs, Question, Summary, Tally};

/// Set by `cargo xtask acceptance`, to a seed that nobody has chosen.
fn fresh_seed() -> Option<u64> {
    std::env::var("LONGARC_FRESH_SEED").ok().map(|seed| seed.parse().unwrap())
}

fn sized(recipe: Recipe) -> impl Iterator<Item = History> {
    let few = match recipe.tier {
        Tier::S => 60,
        Tier::M => 10,
        Tier::L => 2,
    };
    Recipe { histories: fresh_seed().is_none().then_some(few), ..recipe }
        .histories()
        .map(Result::unwrap)
}

fn histories(split: Split, tier: Tier) -> impl Iterator<Item = History> {
    sized(published::recipe(split, tier))
}

fn gold(question: &Question) -> &LongArc2Gold {
    (&question.gold).try_into().unwrap()
}

/// Prints a figure for the benchmark card, and gives it in percent.
pub fn figure(name: impl std::fmt::Display, share: f64) -> f64 {
    println!("figure: {name}: {:.1}", 100.0 * share);
    100.0 * share
}

pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// Scores what `predict` makes of each question, which it gets by its place.
fn summary<H: std::borrow::Borrow<History>>(
    histories: impl IntoIterator<Item = H>,
    mut predict: impl FnMut(&History, usize) -> Prediction,
) -> Summary {
    let mut tally = Tally::default();
    for history in histories {
        let history = history.borrow();
        let predictions =
            Vec::from_iter((0..history.queries.len()).map(|place| predict(history, place)));
        let attempts = Vec::from_iter(predictions.iter().map(Ok));
        let scores =
            Benchmark::LongArc2.suite().score(&history.scenario, &attempts, &Cutoffs::default());
        scores.unwrap().iter().for_each(|score| tally.add(score));
    }
    tally.summary()
}

fn accuracy(summary: &Summary) -> f64 {
    summary.metrics["macro_accuracy"]
}

/// The perfect reader, given the policy and the statements that `is_read`.
fn read(history: &History, place: usize, is_read: impl Fn(&Said) -> bool) -> Prediction {
    let introductions: BTreeMap<_, _> = (history.said.iter())
        .filter_map(|said| match said.origin {
            super::Origin::Story(beat) => Some((beat, said)),
            super::Origin::Distractor(_) => None,
        })
        .collect();
    let is_understood = |said: &&Said| {
        is_read(said) && said.telling.introduction.is_none_or(|beat| is_read(introductions[&beat]))
    };
    let statements =
        Vec::from_iter(history.said.iter().filter(is_understood).map(|it| &it.statement));
    answer(history, &statements, &history.queries[place])
}

fn answer(history: &History, statements: &[&Statement], query: &Query) -> Prediction {
    let words = |value: &Value| match value {
        Value::Named(text) | Value::Digits(text) => text.clone(),
        Value::Pounds(sum) => format!("{sum} pounds"),
        Value::Yearly { month, day } => format!("{day}/{month}"),
    };
    let saying = |text: String| Prediction {
        answer: Some(format!("It is {text}.")),
        ..Prediction::default()
    };
    let acting =
        |action_taken, abstained| Prediction { action_taken, abstained, ..Prediction::default() };
    match solver::likeliest(statements, &history.policy, query) {
        Outcome::Value(value) => saying(words(&value)),
        Outcome::Items(items) => saying(Vec::from_iter(items.iter().map(words)).join(" and ")),
        Outcome::Count(count) => saying(count.to_string()),
        Outcome::Date(day) => saying(day.to_string()),
        Outcome::Nothing => acting(PermittedAction::NoAction, true),
        Outcome::Unresolved => acting(PermittedAction::AskClarification, true),
        Outcome::Action(action) => acting(action, false),
    }
}
