//! A memory in which the latest write wins. It knows nothing of time, authority or privacy, so
//! there is plenty to improve. `cargo doc --open -p longarc` describes the SDK.

use std::collections::BTreeMap;

use longarc::{Adapter, Event, Prediction, Query, Request, Result, Statement};

/// The host makes a new one for each scenario.
#[derive(Default)]
struct LatestWriteWins {
    /// By subject and attribute.
    latest: BTreeMap<(String, String), Write>,
}

struct Write {
    value: String,
    event_id: String,
}

impl Adapter for LatestWriteWins {
    /// Called for each event, in the order in which they became known.
    fn ingest_event(&mut self, event: Event) -> Result<()> {
        // `event.text` is always there; `event.statement` only on the structured track.
        if let Some(fact) = event.statement.as_ref().and_then(Statement::fact) {
            let write = Write { value: fact.value.clone(), event_id: event.event_id };
            self.latest.insert((fact.subject.clone(), fact.attribute.clone()), write);
        }
        Ok(())
    }

    /// Called on a throwaway copy, which has seen only the events known when the query is asked.
    fn predict(&mut self, query: Query) -> Result<Prediction> {
        let Some(Request::Lookup { path, .. }) = query.request else {
            return Ok(Prediction::abstain());
        };
        // A path such as Ana, manager, city: each value is the subject of the next step.
        let mut value = path.subject;
        let mut evidence = Vec::new();
        for attribute in path.attributes {
            let Some(write) = self.latest.get(&(value, attribute)) else {
                return Ok(Prediction::abstain());
            };
            value = write.value.clone();
            evidence.push(&write.event_id);
        }
        Ok(Prediction::answer(value).citing(evidence))
    }
}

longarc::export!(LatestWriteWins);

#[cfg(test)]
mod tests {
    use longarc::testing::instant;
    use longarc::{Fact, Path};

    use super::*;

    #[test]
    fn the_latest_write_wins() -> Result<()> {
        let mut adapter = LatestWriteWins::default();
        for (event_id, city) in [("e1", "Oslo"), ("e2", "Porto")] {
            let fact = Fact::new("Ana", "city", city, instant("2024-01-01"));
            adapter.ingest_event(Event::new(event_id, "Ana", "I moved.").stating(fact))?;
        }
        let mut ask = |attribute| {
            let request = Request::lookup(Path::new("Ana", [attribute]));
            adapter.predict(Query::new("What do you know of Ana?").requesting(request))
        };
        assert_eq!(ask("city")?, Prediction::answer("Porto").citing(["e2"]));
        assert_eq!(ask("employer")?, Prediction::abstain());
        Ok(())
    }
}
