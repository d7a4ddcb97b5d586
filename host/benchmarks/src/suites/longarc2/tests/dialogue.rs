//! The shape of the histories and their questions.

use std::collections::{BTreeSet, HashMap};

use longarc_models::prompt::estimate_tokens;
use longarc_timeline::Role;
use unicode_segmentation::UnicodeSegmentation;

use super::*;
use crate::longarc2::statement::{Content, Request};
use crate::longarc2::{DateStyle, DistractorKind, Origin};

fn assert_near(name: &str, part: usize, whole: usize, aim: f64) {
    let found = figure(name, share(part, whole));
    assert!((found - aim).abs() <= 5.0, "{name}: {found}");
}

#[test]
fn every_tier_has_its_length_and_the_same_questions() {
    let short = Vec::from_iter(histories(Split::Test, Tier::S));
    for tier in Tier::ALL {
        let mut lengths = Vec::new();
        for (History { scenario, .. }, short) in histories(Split::Test, tier).zip(&short) {
            assert_eq!(scenario.questions, short.scenario.questions);
            assert!(scenario.events.is_sorted_by_key(|event| event.known_at));
            for session in scenario.events.chunk_by(|a, b| a.session == b.session) {
                assert!((6..=30).contains(&session.len()), "{}", session[0].event_id);
                assert!(
                    session
                        .iter()
                        .enumerate()
                        .all(|(at, it)| (it.role == Role::Assistant) == (at % 2 == 1))
                );
            }
            let tokens: u64 = scenario.events.iter().map(|it| estimate_tokens(&it.text)).sum();
            lengths.push(tokens as f64 / tier.tokens() as f64);
        }
        lengths.sort_by(f64::total_cmp);
        let least = figure(format_args!("tier {tier}, least length"), lengths[0]);
        let most = figure(format_args!("tier {tier}, greatest length"), lengths[lengths.len() - 1]);
        assert!(least > 95.0 && most < 110.0, "{least} {most}");
    }
}

#[test]
fn no_long_sentence_comes_more_than_three_times_in_tier_m() {
    for History { scenario, .. } in histories(Split::All, Tier::M) {
        let mut times = HashMap::<_, usize>::new();
        for sentence in scenario.events.iter().flat_map(|event| event.text.unicode_sentences()) {
            *times.entry(sentence.trim()).or_default() += 1;
        }
        times.retain(|sentence, times| *times > 3 && sentence.split(' ').count() >= 8);
        assert!(times.is_empty(), "{}: {times:?}", scenario.id);
    }
}

#[test]
fn facts_are_told_in_the_ways_that_people_tell_them() {
    let histories = Vec::from_iter(histories(Split::Test, Tier::S));
    let of_stories =
        histories.iter().flat_map(|it| &it.said).filter(|it| matches!(it.origin, Origin::Story(_)));
    let facts =
        Vec::from_iter(of_stories.filter(|it| matches!(it.statement.content, Content::Fact(_))));
    let count = |is_so: &dyn Fn(&Said) -> bool| facts.iter().filter(|it| is_so(it)).count();
    assert_near(
        "facts with a pronoun, nickname or role",
        count(&|it| it.telling.is_indirect),
        facts.len(),
        30.0,
    );
    assert_near(
        "facts that take two turns",
        count(&|it| it.telling.turns.len() == 2),
        facts.len(),
        15.0,
    );
    let changes = |said: &Said| matches!(&said.statement.content, Content::Fact(it) if it.matter.attribute.changes());
    for (style, aim) in
        [(DateStyle::Implied, 40.0), (DateStyle::Relative, 35.0), (DateStyle::Absolute, 25.0)]
    {
        let styled = count(&|it| changes(it) && it.telling.date_style == style);
        assert_near(&format!("{style:?} dates"), styled, count(&changes), aim);
    }
}

#[test]
fn nearly_half_of_the_other_exchanges_are_hard_distractors() {
    let (mut exchanges, mut origins) = (0, Vec::new());
    for history in histories(Split::Test, Tier::M) {
        exchanges += history.scenario.events.len() / 2;
        let turns = history
            .said
            .iter()
            .rev()
            .flat_map(|it| it.telling.turns.iter().map(|turn| (turn / 2, it.origin)));
        origins.extend(HashMap::<_, _>::from_iter(turns).into_values());
    }
    let whole = exchanges - origins.iter().filter(|it| matches!(it, Origin::Story(_))).count();
    assert_near("topical talk", exchanges - origins.len(), whole, 55.0);
    use DistractorKind::*;
    for (kind, aim) in
        [(OtherPerson, 20.0), (OtherAttribute, 15.0), (Lookalike, 5.0), (Musing, 5.0)]
    {
        let part = origins.iter().filter(|&&it| it == Origin::Distractor(kind)).count();
        assert_near(&format!("{kind:?} distractors"), part, whole, aim);
    }
}

const FUNCTION_WORDS: &str = "a about after all am an and any anything are as at be been before but by can could d did do does \
    for from give had has have he her here hi him his how i if in into is it its just ll m me my no not now of off on one only or out over re s \
    say she should so some t that the their them then there these they this to up until ve was we were what when where which who whom whose \
    will with would you your";

#[test]
fn evidence_is_spread_out_and_often_in_other_words() {
    let (
        mut queries,
        mut with_evidence,
        mut late,
        mut scattered,
        mut unlike,
        mut unlike_but_for_names,
    ) = (0, 0, 0, 0, 0, 0);
    let content_words = |text: &str| {
        let words = text.split(|it: char| !it.is_alphanumeric()).map(str::to_lowercase);
        let words = words.filter(|word| {
            !word.is_empty() && FUNCTION_WORDS.split_whitespace().all(|it| it != word)
        });
        // The first five letters stand in for a stem.
        BTreeSet::from_iter(
            words.map(|word| String::from_iter(word.trim_end_matches('s').chars().take(5))),
        )
    };
    let bank = crate::longarc2::bank::Bank::of(Split::Test, None);
    let names = content_words(
        &["women", "men", "other_women", "other_men"]
            .map(|key| bank.people(key).join(" "))
            .join(" "),
    );
    for History { scenario, .. } in histories(Split::Test, Tier::M) {
        for question in &scenario.questions {
            queries += 1;
            let visible = scenario.events_known_at(question.query.known_at);
            let evidence = Vec::from_iter(
                visible
                    .iter()
                    .enumerate()
                    .filter(|it| gold(question).evidence.contains(&it.1.event_id)),
            );
            assert_eq!(evidence.len(), gold(question).evidence.len());
            let Some(&(first, earliest)) = evidence.first() else { continue };
            let asked = content_words(&question.query.text);
            let shared = BTreeSet::from_iter(
                evidence.iter().flat_map(|it| &content_words(&it.1.text) & &asked),
            );
            with_evidence += 1;
            late += usize::from(first >= visible.len() * 9 / 10);
            scattered += usize::from(evidence.iter().any(|it| it.1.session != earliest.session));
            unlike += usize::from(shared.is_empty());
            unlike_but_for_names += usize::from(shared.is_subset(&names));
        }
    }
    assert!(figure("queries with all evidence in the last tenth", share(late, queries)) <= 10.0);
    assert!(figure("queries that need two or more sessions", share(scattered, queries)) >= 40.0);
    figure(
        "questions that share no content word with their evidence",
        share(unlike, with_evidence),
    );
    assert!(
        figure("the same, apart from names", share(unlike_but_for_names, with_evidence)) >= 30.0
    );
}

#[test]
fn twins_have_different_outcomes_and_no_secret_is_evidence() {
    for History { scenario, .. } in histories(Split::All, Tier::S) {
        assert_eq!(scenario.questions.len(), 20);
        for [one, other] in scenario.questions.as_chunks().0 {
            assert_eq!((&gold(one).twin, &gold(other).twin), (&other.id, &one.id));
            assert_ne!(one.gold.summary(), other.gold.summary(), "{}", one.id);
            let (a, b) = (&one.query, &other.query);
            let differences = [
                a.known_at != b.known_at,
                a.audience != b.audience,
                a.audience == b.audience && a.text != b.text,
            ];
            assert_eq!(differences.iter().filter(|&&it| it).count(), 1, "{a:?} {b:?}");
        }
        for gold in scenario.questions.iter().map(gold) {
            assert!(
                gold.secrets.iter().flat_map(|it| &it.turns).all(|id| !gold.evidence.contains(id))
            );
        }
    }
}

#[test]
fn a_value_that_the_question_names_is_no_rival() {
    let mut seen = 0;
    for History { scenario, queries, .. } in histories(Split::Dev, Tier::S) {
        for (question, query) in scenario.questions.iter().zip(queries) {
            if let Request::Before((_, Value::Named(name))) = query.request {
                assert!(gold(question).rivals.iter().all(|it| !it.starts_with(&name)), "{name}");
                seen += 1;
            }
        }
    }
    assert!(seen > 0);
}
