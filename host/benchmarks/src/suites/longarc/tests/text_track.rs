use longarc_timeline::Request;

use super::parser::Parser;
use super::*;
use crate::{Benchmark, Delivery, Track};

fn assert_solvable(recipe: Recipe, parser: &Parser) {
    for scenario in all(&generate(recipe)) {
        let [text, structured] = [Track::Text, Track::Structured]
            .map(|it| Delivery::new(&scenario, Benchmark::LongArc, it, false));
        let mut reader = parser.reader();
        for position in 0..scenario.events.len() {
            let event = text.event(position);
            assert_eq!(reader.event(&event), structured.event(position).statement, "{event:#?}");
        }
        for query in scenario.questions.iter().map(|question| &question.query) {
            let request = query.request.clone().unwrap();
            let acts = matches!(request, Request::Act(_));
            let expected = (request, if acts { query.known_at } else { query.as_of });
            let seen = text.query(query);
            assert_eq!(
                reader.query(&seen.text, &seen.audience, seen.known_at),
                expected,
                "{seen:#?}"
            );
        }
    }
}

#[test]
fn the_text_carries_every_statement_and_request() {
    let parser = Parser::new(Phrasings::builtin().source());
    assert_solvable(recipe(BUILTIN_SEED, Split::All), &parser);
    for seed in 1..=20 {
        assert_solvable(recipe(seed, Split::Validation), &parser);
    }
}

#[test]
fn it_does_so_in_a_long_life() {
    let long = Recipe { events: Some(10_000), scenarios: Some(2), ..recipe(4, Split::Dev) };
    assert_solvable(long, &Parser::new(Phrasings::builtin().source()));
}

#[test]
fn private_phrasings_change_the_words_and_nothing_else() {
    let source = Phrasings::builtin().source().replace("has been", "has remained");
    let usual = recipe(5, Split::Validation);
    let private = Recipe { phrasings: Phrasings::parse(&source).unwrap(), ..usual.clone() };
    assert_solvable(private.clone(), &Parser::new(&source));

    let (mut private, usual) = (all(&generate(private)), all(&generate(usual)));
    assert!(private != usual);
    for event in private.iter_mut().flat_map(|scenario| &mut scenario.events) {
        event.text = event.text.replace("has remained", "has been");
    }
    assert!(private == usual);
}
