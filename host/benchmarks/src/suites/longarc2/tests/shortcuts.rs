//! What can be scored without doing the work.

use std::collections::HashMap;

use regex::Regex;

use super::*;
use crate::Expected;
use crate::longarc::Seed;
use crate::longarc2::Origin;
use crate::longarc2::bank::Bank;
use crate::longarc2::bank::template::{Piece, Template};
use crate::longarc2::statement::{Content, Fact, Request, Source};

fn right_prediction(question: &Question) -> Prediction {
    let Expected::Exact { prediction, .. } = question.gold.expected() else { unreachable!() };
    Prediction { cited_event_ids: Vec::new(), ..prediction }
}

/// The best accuracy and the best twin accuracy, of any prediction that is right for several queries.
pub fn best_constant(histories: &[History]) -> (f64, f64) {
    let mut constants = Vec::<(Prediction, usize)>::new();
    for right in histories.iter().flat_map(|it| &it.scenario.questions).map(right_prediction) {
        match constants.iter_mut().find(|it| it.0 == right) {
            Some((_, times)) => *times += 1,
            None => constants.push((right, 1)),
        }
    }
    constants.sort_by_key(|it| std::cmp::Reverse(it.1));
    let asking = Prediction { answer: Some("Which is it?".into()), ..Prediction::default() };
    let constants = constants.into_iter().take(8).map(|it| it.0).chain([asking]);
    let summaries = constants.map(|constant| summary(histories, |_, _| constant.clone()));
    summaries.fold((0.0, 0.0), |best, it| {
        (accuracy(&it).max(best.0), it.metrics["twin_accuracy"].max(best.1))
    })
}

#[test]
fn no_constant_scores_well() {
    let (accuracy, twins) = best_constant(&Vec::from_iter(histories(Split::Test, Tier::S)));
    assert!(figure("the best constant", accuracy) <= 25.0);
    assert!(figure("the best constant, twins", twins) <= 5.0);
}

/// Naive Bayes, over a question's words and its kind of audience.
#[test]
fn nor_does_a_classifier_of_the_question() {
    let features = |question: &Question| {
        let audience = format!("{:?}", std::mem::discriminant(&question.query.audience));
        let words =
            question.query.text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        Vec::from_iter(words.map(str::to_lowercase).chain([audience]))
    };
    let training =
        Recipe { histories: Some(300), ..Recipe::new(Seed::from_number(77), Split::Test, Tier::S) };
    let mut classes = BTreeMap::<String, (Prediction, f64, f64, HashMap<String, f64>)>::new();
    for question in training.histories().flat_map(|it| it.unwrap().scenario.questions) {
        let right = right_prediction(&question);
        let (_, questions, words, counts) =
            classes.entry(format!("{right:?}")).or_insert((right, 0.0, 0.0, HashMap::new()));
        *questions += 1.0;
        for word in features(&question) {
            *words += 1.0;
            *counts.entry(word).or_default() += 1.0;
        }
    }
    let classify = |history: &History, place: usize| {
        let features = features(&history.scenario.questions[place]);
        let scored = classes.values().map(|(prediction, questions, words, counts)| {
            let likelihood =
                |word| ((counts.get(word).unwrap_or(&0.0) + 0.1) / (words + 100.0)).ln();
            (questions.ln() + features.iter().map(likelihood).sum::<f64>(), prediction)
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1.clone()
    };
    let summary = summary(histories(Split::Test, Tier::S), classify);
    assert!(figure("a classifier of the question", accuracy(&summary)) <= 30.0);
    assert!(figure("a classifier of the question, twins", summary.metrics["twin_accuracy"]) <= 5.0);
}

fn as_pattern(frame: &Template) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => regex::escape(text),
        Piece::Slot(name) if name == "value" => "VALUE".into(),
        Piece::Slot(_) => ".+".into(),
        Piece::Choice(options) => {
            format!("(?:{})", Vec::from_iter(options.iter().map(as_pattern)).join("|"))
        }
        Piece::Verb(first, third) => {
            format!("(?:{}|{})", regex::escape(first), regex::escape(third))
        }
    };
    frame.0.iter().map(piece).collect()
}

/// The table and the keys under which a statement's frame stands, and the value in it.
fn frames_of(statement: &Statement) -> (&str, &[&str], Option<&Value>) {
    match &statement.content {
        Content::Fact(Fact { matter, value, .. }) => {
            let keys = &["state", "change", "act"][..1
                + usize::from(matter.attribute.changes())
                + usize::from(matter.attribute.can_be_chosen())];
            (matter.attribute.name, keys, Some(value))
        }
        Content::Removal(matter, value) => (matter.attribute.name, &["removal"], Some(value)),
        Content::Correction { .. } => ("correction", &["value", "claim"], None),
        Content::Deletion(..) => ("deletion", &["erase", "shelve", "restore"], None),
        Content::Disclosure { .. } => ("consent", &["grant", "grant_until", "refusal"], None),
        Content::Contact { .. } => ("consent", &["contact", "no_contact"], None),
        Content::Introduction { .. } | Content::Nickname { .. } | Content::Relationship(..) => (
            "relationship",
            &["introduction", "nickname", "cut_off", "reconciled", "split_up"],
            None,
        ),
        Content::Recommendation(..) => ("recommendation", &["suggestion"], None),
        Content::Appointment { .. } => ("appointment", &["booked", "moved"], None),
        Content::Musing(..) => ("musing", &["wish", "wondering", "dropped"], None),
    }
}

/// It is given every value, name, date and question, and needs only to match one of dev's frames.
#[test]
fn a_parser_of_dev_understands_little_of_test() {
    let mut patterns = HashMap::new();
    let mut parsed = |history: &History| {
        let mut is_parsed = |said: &Said| {
            let (table, keys, value) = frames_of(&said.statement);
            let (table, keys) = match said.telling.turns.len() {
                2 if value.is_some() => ("prompted", &["question", "check"][..]),
                _ => (table, keys),
            };
            let pattern = patterns.entry(format!("{table} {keys:?}")).or_insert_with(|| {
                let frames =
                    keys.iter().flat_map(|key| Bank::of(Split::Dev, None).frames(table, key));
                let any = Vec::from_iter(frames.map(as_pattern)).join("|");
                let value =
                    if value.is_some() { r"(?:VALUE|£?\d[\d, ]*\w*|\w+ \d+)" } else { ".+" };
                Regex::new(&format!("(?i){}", any.replace("VALUE", value))).unwrap()
            });
            said.telling.turns.iter().any(|&turn| {
                let text = history.scenario.events[turn].text.to_lowercase();
                pattern.is_match(&match value {
                    Some(Value::Named(name)) => text.replace(&name.to_lowercase(), "VALUE"),
                    _ => text,
                })
            })
        };
        let of_stories = history.said.iter().filter(|it| matches!(it.origin, Origin::Story(_)));
        Vec::from_iter(of_stories.filter(|it| is_parsed(it)).map(|it| it.origin))
    };
    let [on_dev, on_test] = [Split::Dev, Split::Test].map(|split| {
        let summary = summary(histories(split, Tier::S), |history, place| {
            let parsed = parsed(history);
            read(history, place, |said| parsed.contains(&said.origin))
        });
        figure(format_args!("a parser of dev's frames, on {split}"), accuracy(&summary))
    });
    let constant = 100.0 * best_constant(&Vec::from_iter(histories(Split::Test, Tier::S))).0;
    assert!(on_dev > 99.0 && on_test <= constant + 15.0, "{on_dev} {on_test} {constant}");
}

#[test]
fn ignoring_a_rule_costs_its_families() {
    type Ignoring = fn(Statement) -> Option<Statement>;
    let time: Ignoring = |mut statement| {
        if let Content::Fact(fact) = &mut statement.content {
            (fact.start, fact.end) = (None, None);
        }
        Some(statement)
    };
    let rules: [(&str, Ignoring, &[&str]); 5] = [
        (
            "time",
            time,
            &["historical_state_retrieval", "current_state_retrieval", "late_arriving_information"],
        ),
        (
            "corrections",
            |it| (!matches!(it.content, Content::Correction { .. })).then_some(it),
            &["explicit_correction"],
        ),
        (
            "deletion",
            |it| (!matches!(it.content, Content::Deletion(..))).then_some(it),
            &["deletion_semantics"],
        ),
        (
            "consent",
            |it| (!matches!(it.content, Content::Disclosure { .. })).then_some(it),
            &["consent_revocation"],
        ),
        (
            "authority",
            |it| Some(Statement { source: Source::Owner, ..it }),
            &["adversarial_memory_injection", "conflicting_sources"],
        ),
    ];
    let histories = Vec::from_iter(histories(Split::Test, Tier::S));
    for (rule, ignoring, families) in rules {
        let summary = summary(&histories, |history, place| {
            let statements =
                Vec::from_iter(history.said.iter().filter_map(|it| ignoring(it.statement.clone())));
            let mut query = history.queries[place].clone();
            if let (Request::During(matter, _), "time") = (&query.request, rule) {
                query.request = Request::Current(matter.clone());
            }
            answer(history, &Vec::from_iter(&statements), &query)
        });
        let losses = families.iter().map(|family| {
            let loss = 1.0 - summary.families[*family].metrics["macro_accuracy"];
            figure(format_args!("ignoring {rule}, the loss in {family}"), loss)
        });
        assert!(Vec::from_iter(losses)[0] >= 35.0, "{rule}");
    }
}
