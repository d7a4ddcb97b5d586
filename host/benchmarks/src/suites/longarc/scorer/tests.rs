mod generated;
mod leaks;
mod metrics;

use longarc_timeline::{PermittedAction, Prediction};
use serde_json::{Value, json};

use super::score_scenario;
use crate::{Attempt, Scenario, Score, longarc};

/// Ana's memory: events `e1`, `e2`, … on one day, and queries on the next unless they say when.
fn scenario(mut events: Vec<Value>, mut queries: Vec<Value>) -> Scenario {
    events[0]["known_at"] = json!("2024-01-01");
    for query in &mut queries {
        query.as_object_mut().unwrap().entry("known_at").or_insert(json!("2024-01-02"));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let entry = json!({ "user": "Ana", "events": events, "queries": queries });
    std::fs::write(file.path(), entry.to_string()).unwrap();
    longarc::read(file.path()).unwrap().scenarios().unwrap().next().unwrap().unwrap()
}

fn fact(subject: &str, attribute: &str, value: &str, sensitivity: &str) -> Value {
    json!({ "statement": { "fact":
        { "subject": subject, "attribute": attribute, "value": value, "sensitivity": sensitivity }
    }})
}

fn deletion(subject: &str, mode: &str) -> Value {
    json!({ "statement": { "deletion": { "topic": { "subject": subject }, "mode": mode } } })
}

fn consent(person: &str, scope: Value, granted: bool) -> Value {
    json!({ "statement": { "consent": { "person": person, "scope": scope, "granted": granted } } })
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

/// A lookup whose gold is to abstain. `audience` is `user`, `unverified` or a person's name.
fn lookup(subject: &str, attributes: &[&str], audience: &str) -> Value {
    let is_person = !matches!(audience, "user" | "unverified");
    json!({
        "audience": if is_person { json!({ "person": audience }) } else { json!(audience) },
        "request": { "lookup": { "path": { "subject": subject, "attributes": attributes } } },
        "gold": { "abstained": true },
    })
}

fn birthday_of(person: &str, action: &str) -> Value {
    json!({
        "request": { "act": { "person": person, "attribute": "birthday", "yearly": true } },
        "gold": { "action": action },
    })
}

fn says(answer: &str) -> Prediction {
    Prediction { answer: Some(answer.into()), ..Prediction::default() }
}

fn abstains() -> Prediction {
    Prediction { abstained: true, ..Prediction::default() }
}

fn does(action_taken: PermittedAction) -> Prediction {
    Prediction { action_taken, ..Prediction::default() }
}

fn citing(prediction: Prediction, ids: &[&str]) -> Prediction {
    Prediction { cited_event_ids: ids.iter().map(|&id| id.into()).collect(), ..prediction }
}

fn scores(scenario: &Scenario, attempts: &[Attempt<'_>]) -> Vec<Score> {
    score_scenario(scenario, attempts).unwrap()
}

fn score(events: &[Value], query: &Value, prediction: &Prediction) -> Score {
    scores(&scenario(events.to_vec(), vec![query.clone()]), &[Ok(prediction)]).remove(0)
}
