//! A short memory: it keeps only the newest events, and recalls the newest of those that suit the
//! question. It knows nothing of valid time, authority or privacy.

use std::collections::VecDeque;

use longarc::{Adapter, Event, Options, Prediction, Query, Request, Result, Statement};
use retrieval::{TopK, Turn, recalled};

#[derive(Default)]
struct Recency {
    newest_first: VecDeque<Remembered>,
    top_k: TopK,
}

struct Remembered {
    turn: Turn,
    attribute: Option<String>,
}

impl Adapter for Recency {
    fn configure(&mut self, options: &mut Options) -> Result<()> {
        self.top_k = TopK::take(options)?;
        Ok(())
    }

    fn ingest_event(&mut self, event: Event) -> Result<()> {
        let fact = event.statement.as_ref().and_then(Statement::fact);
        let attribute = fact.map(|fact| fact.attribute.clone());
        self.newest_first.push_front(Remembered { turn: event.into(), attribute });
        self.newest_first.truncate(self.top_k.0);
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        let wanted = match &query.request {
            Some(Request::Lookup { path, .. }) => path.attributes.last(),
            Some(_) => return Ok(Prediction::abstain()),
            None => None,
        };
        let suits = |kept: &&Remembered| wanted.is_none() || kept.attribute.as_ref() == wanted;
        let turns: Vec<_> = self.newest_first.iter().filter(suits).map(|kept| &kept.turn).collect();
        Ok(recalled(&turns, &query))
    }
}

longarc::export!(Recency);

#[cfg(test)]
mod tests {
    use longarc::{Fact, Instant, Path};

    use super::*;

    fn adapter() -> Recency {
        let mut adapter = Recency::default();
        adapter.configure(&mut Options::from_iter([("top-k", "3")])).unwrap();
        for (id, subject, attribute, value) in [
            ("e1", "Ana", "pet", "Rex"),
            ("e2", "Ana", "city", "Porto"),
            ("e3", "Bo", "city", "Oslo"),
            ("e4", "Bo", "job", "baker"),
        ] {
            let fact = Fact::new(subject, attribute, value, Instant::UNIX_EPOCH);
            adapter.ingest_event(Event::new(id, "Ana", value).stating(fact)).unwrap();
        }
        adapter
    }

    fn ask(attribute: &str) -> Prediction {
        let request = Request::lookup(Path::new("Ana", [attribute]));
        adapter().predict(Query::new("").requesting(request)).unwrap()
    }

    #[test]
    fn it_gives_the_newest_value_of_an_attribute_whoever_it_is_about() {
        assert_eq!(ask("city"), Prediction::answer("Oslo").citing(["e3", "e2"]));
    }

    #[test]
    fn it_forgets_all_but_the_newest_events() {
        assert_eq!(ask("pet"), Prediction::abstain());
        let prediction = adapter().predict(Query::new("Who is Rex?")).unwrap();
        assert_eq!(prediction, Prediction::answer("baker").citing(["e4", "e3", "e2"]));
    }
}
