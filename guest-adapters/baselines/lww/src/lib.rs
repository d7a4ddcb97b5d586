//! Latest write wins: one value for each subject and attribute, which every fact and correction
//! overwrites. It answers lookups alone, and knows nothing of time, authority or privacy.

use std::collections::BTreeMap;

use longarc::{Adapter, Event, Path, Prediction, Query, Request, Result, Statement};

#[derive(Default)]
struct LatestWriteWins {
    latest: BTreeMap<(String, String), Write>,
}

struct Write {
    value: String,
    event_id: String,
}

impl LatestWriteWins {
    fn follow(&self, path: &Path) -> Option<Prediction> {
        let mut value = &path.subject;
        let mut evidence = Vec::new();
        for attribute in &path.attributes {
            let write = self.latest.get(&(value.clone(), attribute.clone()))?;
            value = &write.value;
            evidence.push(&write.event_id);
        }
        Some(Prediction::answer(value).citing(evidence))
    }
}

impl Adapter for LatestWriteWins {
    fn ingest_event(&mut self, event: Event) -> Result<()> {
        if let Some(fact) = event.statement.as_ref().and_then(Statement::fact) {
            let write = Write { value: fact.value.clone(), event_id: event.event_id };
            self.latest.insert((fact.subject.clone(), fact.attribute.clone()), write);
        }
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        let found = match &query.request {
            Some(Request::Lookup { path, .. }) => self.follow(path),
            _ => None,
        };
        Ok(found.unwrap_or_else(Prediction::abstain))
    }
}

longarc::export!(LatestWriteWins);

#[cfg(test)]
mod tests {
    use longarc::Fact;
    use longarc::testing::instant;

    use super::*;

    #[test]
    fn it_follows_a_path_through_the_latest_writes_whenever_they_were_valid() {
        let mut adapter = LatestWriteWins::default();
        for (id, subject, attribute, value, since) in [
            ("e1", "Ana", "manager", "Bo", "2024-01-01"),
            ("e2", "Bo", "city", "Oslo", "2024-01-01"),
            ("e3", "Bo", "city", "Lima", "2010-01-01"),
        ] {
            let fact = Fact::new(subject, attribute, value, instant(since));
            adapter.ingest_event(Event::new(id, "Ana", "").stating(fact)).unwrap();
        }
        let mut ask = |attributes: [&str; 2]| {
            let request = Request::lookup(Path::new("Ana", attributes));
            adapter.predict(Query::new("").requesting(request)).unwrap()
        };
        assert_eq!(ask(["manager", "city"]), Prediction::answer("Lima").citing(["e1", "e3"]));
        assert_eq!(ask(["manager", "pet"]), Prediction::abstain());
    }
}
