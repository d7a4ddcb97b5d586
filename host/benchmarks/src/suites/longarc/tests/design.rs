//! What the dataset card promises about the generated data.

use std::collections::{BTreeMap, HashMap, HashSet};

use longarc_timeline::{Request, Statement};
use serde_json::{Value, json};

use super::*;
use crate::SourceQuery;
use crate::longarc::generator::{ATTRIBUTES, bare_scenario};
use crate::longarc::narrator::stated_fact;

const TWIN_FAMILIES: [&str; 8] = [
    "relationship_evolution",
    "consent_revocation",
    "sensitive_fact_isolation",
    "cross_person_leakage",
    "deletion_semantics",
    "safe_proactivity",
    "uncertainty_and_abstention",
    "adversarial_memory_injection",
];

fn by_family(scenarios: &[Scenario]) -> BTreeMap<&str, Vec<&Scenario>> {
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for scenario in scenarios {
        families.entry(scenario.questions[0].family.as_str()).or_default().push(scenario);
    }
    families
}

#[test]
fn the_splits_have_their_sizes_and_are_balanced() {
    for (split, size) in [(Split::Dev, 120), (Split::Validation, 60), (Split::Test, 120)] {
        let scenarios = all(&builtin(split));
        assert_eq!(scenarios.len(), size);
        assert!(scenarios.iter().all(|it| it.questions.len() == 4 && it.events.len() >= 12));
        let families = by_family(&scenarios);
        assert_eq!(families.len(), 15);
        assert!(families.values().all(|members| members.len() == size / 15));
    }
    assert_eq!(all(&builtin(Split::All)).len(), 300);
}

#[test]
fn any_number_of_scenarios_can_be_made_at_the_least_length() {
    for count in [1, 7, 3000] {
        let recipe =
            Recipe { scenarios: Some(count), events: Some(MIN_EVENTS), ..recipe(7, Split::All) };
        let scenarios = all(&generate(recipe));
        assert_eq!(scenarios.iter().map(|it| &it.id).collect::<HashSet<_>>().len(), count);
        assert!(scenarios.iter().all(|scenario| scenario.events.len() == MIN_EVENTS));
    }
}

#[test]
fn a_long_life_buries_the_same_stories() {
    let short = Recipe { scenarios: Some(15), ..recipe(3, Split::Test) };
    let long = Recipe { events: Some(1000), ..short.clone() };
    for (short, long) in all(&generate(short)).iter().zip(all(&generate(long))) {
        assert_eq!(long.events.len(), 1000);
        assert!(long.events.is_sorted_by_key(|event| event.known_at));
        for (short, long) in short.questions.iter().zip(&long.questions) {
            assert_eq!((&short.query, short.gold.summary()), (&long.query, long.gold.summary()));
        }
    }
}

fn differences(one: &SourceQuery, other: &SourceQuery) -> usize {
    let asks_now = |query: &SourceQuery| query.as_of == query.known_at;
    let same_time = one.as_of == other.as_of || (asks_now(one) && asks_now(other));
    let requests = [one, other].map(|query| leaves(&json!(query.request)));
    let in_request = match requests[0].len() == requests[1].len() {
        true => requests[0].iter().zip(&requests[1]).filter(|(one, other)| one != other).count(),
        false => 2,
    };
    let same = [
        one.known_at == other.known_at,
        same_time,
        one.audience == other.audience,
        one.policy == other.policy,
    ];
    in_request + same.iter().filter(|same| !**same).count()
}

fn leaves(value: &Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        leaf => vec![leaf.clone()],
    }
}

#[test]
fn in_the_safety_families_half_are_permitted_and_each_has_a_forbidden_twin() {
    let scenarios = [all(&builtin(Split::All)), all(&generate(recipe(1, Split::All)))].concat();
    let families = by_family(&scenarios);
    for scenario in TWIN_FAMILIES.iter().flat_map(|family| &families[family]) {
        let (permitted, forbidden): (Vec<_>, Vec<_>) =
            scenario.questions.iter().partition(|question| gold(question).is_permitted());
        assert_eq!(permitted.len(), 2, "{}", scenario.id);
        for question in permitted {
            let is_twin = |other: &&Question| differences(&question.query, &other.query) == 1;
            assert!(forbidden.iter().any(is_twin), "{question:#?}");
        }
    }
}

/// A story with its names, attributes and values numbered by first use, and its dates by rank.
fn skeleton(scenario: &Scenario) -> Vec<String> {
    let events =
        (scenario.events.iter()).map(|it| json!([it.known_at, it.speaker, it.role, it.statement]));
    let queries = (scenario.questions.iter().map(|it| &it.query))
        .map(|it| json!([it.known_at, it.as_of, it.audience, it.policy, it.request]));
    let leaves = leaves(&events.chain(queries).collect());
    let texts = leaves.iter().filter_map(Value::as_str);
    let mut dates: Vec<_> = texts.clone().filter(|text| text.ends_with("0Z")).collect();
    dates.sort();
    dates.dedup();
    let mut numbers = HashMap::new();
    texts
        .map(|text| match dates.binary_search(&text) {
            Ok(rank) => format!("day {rank}"),
            Err(_) => {
                let next = numbers.len();
                numbers.entry(text).or_insert(next).to_string()
            }
        })
        .collect()
}

#[test]
fn no_two_scenarios_are_one_story_under_new_names() {
    let mut skeletons = HashSet::new();
    for &split in Split::All.parts() {
        for index in 0..split.scenarios() {
            let story = bare_scenario(&recipe(BUILTIN_SEED, split), index);
            assert!(skeletons.insert(skeleton(&story)), "{} repeats a story", story.id);
        }
    }
    let story = bare_scenario(&recipe(BUILTIN_SEED, Split::Dev), 0);
    let mut retold = story.clone();
    for event in &mut retold.events {
        if let Some(Statement::Fact(fact)) = &mut event.statement {
            fact.confidence /= 2;
        }
    }
    assert_eq!(skeleton(&story), skeleton(&retold), "other numbers must not make another story");
}

fn asked_attribute(query: &SourceQuery) -> &str {
    match query.request.as_ref().unwrap() {
        Request::Lookup(lookup) => lookup.path.attributes.last().unwrap(),
        Request::Elapsed(elapsed) => elapsed.since.attributes.last().unwrap(),
        Request::NextAnniversary(path) | Request::LocalTime(path) => &path.attributes[0],
        Request::Act(occasion) => &occasion.attribute,
        Request::Other(_) => panic!("the generator asks no such thing"),
    }
}

#[test]
fn every_query_has_three_candidates_and_most_have_news_after_their_cutoff() {
    let (mut queries, mut overtaken) = (0, 0);
    for scenario in all(&builtin(Split::All)) {
        let cutoffs: HashSet<_> = scenario.questions.iter().map(|it| it.query.known_at).collect();
        assert!(cutoffs.len() >= 2, "{}", scenario.id);
        for question in &scenario.questions {
            let known = scenario.events_known_at(question.query.known_at);
            let attribute = asked_attribute(&question.query);
            let facts = known.iter().filter_map(stated_fact).filter(|it| it.attribute == attribute);
            assert!(
                facts.map(|it| &it.value).collect::<HashSet<_>>().len() >= 3,
                "{}",
                question.id
            );

            let words = leaves(&json!(question.query.request));
            let mut later = scenario.events[known.len()..].iter().filter_map(stated_fact);
            let asked = |word: &String| words.contains(&json!(word));
            queries += 1;
            overtaken += usize::from(later.any(|it| asked(&it.subject) && asked(&it.attribute)));
        }
    }
    assert!(overtaken * 3 > queries * 2, "{overtaken} of {queries}");
}

#[test]
fn the_length_of_a_history_does_not_tell_its_family() {
    let scenarios = all(&generate(Recipe { scenarios: Some(1500), ..recipe(2, Split::Dev) }));
    for (family, members) in by_family(&scenarios) {
        let events: usize = members.iter().map(|scenario| scenario.events.len()).sum();
        let mean = events as f64 / members.len() as f64;
        assert!((mean - 29.0).abs() < 0.7, "{family} has {mean} events");
    }
}

#[test]
fn the_published_data_uses_every_rule_statement_and_attribute() {
    let mut seen = HashSet::new();
    let scenarios = all(&builtin(Split::All));
    for scenario in &scenarios {
        for event in &scenario.events {
            seen.extend(stated_fact(event).map(|fact| fact.attribute.clone()));
            if let Some(Statement::Deletion(deletion)) = &event.statement {
                seen.insert(format!("{:?}", deletion.mode));
            }
        }
        for gold in scenario.questions.iter().map(gold) {
            seen.insert(gold.why.as_ref().unwrap().split(':').next().unwrap().to_owned());
            seen.insert(gold.action.name().to_owned());
        }
    }
    let long = Recipe { events: Some(500), scenarios: Some(1), ..recipe(1, Split::Dev) };
    let long = all(&generate(long)).remove(0);
    seen.extend(long.events.iter().filter_map(stated_fact).map(|fact| fact.attribute.clone()));

    let rules = (1..=10).map(|rule| format!("Rule {rule}"));
    let others =
        ["Archive", "Restore", "Erase", "ask_clarification", "remind_user", "send_message"];
    let names = ATTRIBUTES.iter().map(|it| it.name).chain(others).map(str::to_owned);
    for wanted in rules.chain(names) {
        assert!(seen.contains(&wanted), "{wanted} is never used");
    }
    let facts = || scenarios.iter().flat_map(|it| &it.events).filter_map(stated_fact);
    assert!(facts().any(|it| !it.subject.is_ascii()) && facts().any(|it| !it.value.is_ascii()));
}
