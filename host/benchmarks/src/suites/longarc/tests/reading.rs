use longarc_timeline::{Audience, PermittedAction, Role, Sensitivity};
use serde_json::{Value, json};

use super::*;
use crate::input::Records;
use crate::longarc::narrator::stated_fact;
use crate::longarc::read::scenarios_of;

fn sample() -> Value {
    json!({
        "events": [
            { "known_at": "2024-03-01 10:00+01:00", "speaker": "Ana", "note": "unknown keys are fine",
              "statement": { "note": 1, "fact": { "attribute": "floor", "value": 3,
                  "valid-to": "2025-01-01", "sensitivity": "personal" } } },
            { "speaker": "Bo", "text": "Hello" },
            { "known_at": "2024-03-05", "statement": { "correction":
                { "corrects_event_id": "e1", "replacement": { "value": 4 } } } },
            { "known_at": "2024-02-01", "statement": { "consent":
                { "person": "Bo", "scope": "contact", "granted": true } } },
        ],
        "queries": [{
            "request": { "lookup": { "path": { "subject": "Ana", "attributes": ["floor"] } } },
            "gold": { "answer": 4, "evidence": ["e3"] },
        }],
    })
}

fn parse(text: String) -> anyhow::Result<Vec<Scenario>> {
    scenarios_of(vec![Records::from_bytes("mine.json", text)?]).collect()
}

#[test]
fn defaults_fill_in_all_that_is_left_out() {
    let scenario = parse(sample().to_string()).unwrap().remove(0);
    let outline: Vec<_> = (scenario.events.iter())
        .map(|event| (event.event_id.as_str(), event.speaker.as_str(), event.role, event.session))
        .collect();
    let expected = [
        ("e4", "Ana", Role::User, 1),
        ("e1", "Ana", Role::User, 2),
        ("e2", "Bo", Role::Person, 2),
        ("e3", "Ana", Role::User, 3),
    ];
    assert_eq!(outline, expected);
    assert_eq!(scenario.events[0].text, "You may contact Bo.");

    let replacement = stated_fact(&scenario.events[3]).unwrap();
    assert_eq!((replacement.subject.as_str(), replacement.value.as_str()), ("Ana", "4"));
    assert_eq!(replacement.valid_from.to_string(), "2024-03-01T09:00:00Z");
    assert_eq!(replacement.valid_to, Some("2025-01-01".parse().unwrap()));
    assert_eq!((replacement.sensitivity, replacement.confidence), (Sensitivity::Personal, 100));

    let question = &scenario.questions[0];
    assert_eq!((question.id.as_str(), question.family.as_str()), ("scenario-1-q1", "custom"));
    assert_eq!(question.query.as_of, scenario.events[3].known_at);
    assert_eq!(
        (&question.query.audience, &*question.query.text),
        (&Audience::User, "What is my floor now?")
    );
    assert_eq!(
        (gold(question).answer.as_deref(), gold(question).action),
        (Some("4"), PermittedAction::NoAction)
    );
}

fn changed(parent: &str, key: &str, value: Value) -> String {
    let mut scenario = sample();
    scenario.pointer_mut(parent).unwrap()[key] = value;
    serde_json::to_string_pretty(&scenario).unwrap()
}

#[test]
fn a_correction_can_remove_an_end() {
    let text = changed("/events/2/statement/correction/replacement", "valid_to", Value::Null);
    assert_eq!(stated_fact(&parse(text).unwrap()[0].events[3]).unwrap().valid_to, None);
}

#[test]
fn faults_are_named_with_their_place() {
    let (fact, correction) = ("/events/0/statement/fact", "/events/2/statement/correction");
    let (query, gold) = ("/queries/0", "/queries/0/gold");
    let act = json!({ "act": { "person": "Bo", "attribute": "birthday" } });
    for (parent, key, value, problem) in [
        ("", "format", json!(2), "format: format 2 is newer"),
        ("", "queries", json!([]), "queries: there is nothing to ask"),
        ("/events/0", "known_at", Value::Null, "events[0]: the first event needs"),
        (
            "/events/0",
            "known_at",
            json!("01/02/2024"),
            "events[0].known_at: \"01/02/2024\" is not a date",
        ),
        ("/events/1", "id", json!("e1"), "events[1].event_id: another event has the id"),
        ("/events/1", "event_id", json!("undelivered:x"), "are reserved"),
        ("/events/1", "text", Value::Null, "events[1]: there is nothing to make"),
        (
            "/events/1",
            "statement",
            json!({ "fcat": {} }),
            "events[1].statement: this needs exactly one",
        ),
        ("/events/3", "role", json!("person"), "a person needs a name"),
        (fact, "confidence", json!(101), "fact.confidence: 101 is not a confidence"),
        (fact, "confidence", json!(0.8), "fact.confidence: 0.8 is not a confidence"),
        (fact, "valid-to", json!("2024-03-01T09:00Z"), "fact.valid_to: the fact never holds"),
        (fact, "value", Value::Null, "this fact has no `value`"),
        (fact, "subject", json!(" "), "fact.subject: this is blank"),
        (fact, "sensitivity", json!("secret"), "expected one of `open`"),
        (correction, "corrects_event_id", json!("e9"), "no event has the id \"e9\""),
        (correction, "corrects_event_id", json!("e3"), "does not come before this event"),
        ("/events/2", "known_at", json!("2024-01-01"), "\"e1\" does not come before this event"),
        ("/events/3/statement/consent", "until", json!("2024-01-01"), "the consent never holds"),
        (query, "known_at", json!("2024-03-02"), "gold.evidence[0]: \"e3\" is not known until"),
        (query, "request", Value::Null, "there is no question to ask"),
        (query, "request", act, "an `act` has no answer"),
        (query, "gold", json!({}), "gold: this names no outcome"),
        (query, "gold", json!({ "action": "send_message" }), "only an `act` request"),
        (query, "gold", json!({ "abstained": false }), "this request needs an `answer`"),
        ("/queries/0/request/lookup/path", "attributes", json!([]), "name at least one"),
        (gold, "abstained", json!(true), "an abstention has no answer"),
        (gold, "action", json!("remind_user"), "an answer comes with `no_action`"),
        (gold, "evidence", json!(["e3", "e7"]), "gold.evidence[1]: no event has the id"),
    ] {
        let error = parse(changed(parent, key, value)).unwrap_err().to_string();
        assert!(error.starts_with("mine.json:") && error.contains(problem), "{problem}\n{error}");
    }
}

#[test]
fn ids_are_unique_across_a_file() {
    for (parent, problem) in [("", "an earlier scenario"), ("/queries/0", "an earlier query")] {
        let scenario = changed(parent, "id", json!(7));
        let error = parse(format!("{scenario}\n{scenario}")).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn a_newer_format_is_named_even_where_it_does_not_parse() {
    let error = parse(json!({ "events": 1, "format": 3, "queries": 2 }).to_string()).unwrap_err();
    assert!(error.to_string().contains("format 3 is newer"), "{error}");
}
