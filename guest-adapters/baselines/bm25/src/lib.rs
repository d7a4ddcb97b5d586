//! Keyword retrieval over speaker and text. It knows nothing of time, authority or privacy.

use longarc::{Adapter, Event, Options, Prediction, Query, Result};
use retrieval::{History, TopK, recalled};

#[derive(Default)]
struct Bm25 {
    history: History,
    top_k: TopK,
}

impl Adapter for Bm25 {
    fn configure(&mut self, options: &mut Options) -> Result<()> {
        self.top_k = TopK::take(options)?;
        Ok(())
    }

    fn ingest_event(&mut self, event: Event) -> Result<()> {
        self.history.push(event);
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        let best = self.history.search(&query.text, self.top_k.0);
        Ok(recalled(&self.history.at(&best), &query))
    }
}

longarc::export!(Bm25);

#[cfg(test)]
mod tests {
    use longarc::testing::instant;
    use longarc::{Fact, Passage, Path, Request};

    use super::*;

    fn adapter() -> Bm25 {
        let day = instant("2024-02-29");
        let mut adapter = Bm25::default();
        for event in [
            Event::new("e1", "Bo", "I like Porto and its many bridges."),
            Event::new("e2", "Ana", "I live in Porto.")
                .stating(Fact::new("Ana", "city", "Porto", day)),
            Event::new("e3", "Cy", "Rain again."),
        ] {
            adapter.ingest_event(event.at(day)).unwrap();
        }
        adapter
    }

    #[test]
    fn it_quotes_the_best_turn_or_gives_its_value() {
        let query = Query::new("Is Ana in Porto?");
        let quoted = Prediction::answer("I live in Porto.").citing(["e2", "e1"]);
        assert_eq!(adapter().predict(query.clone()).unwrap(), quoted);
        let query = query.requesting(Request::lookup(Path::new("Ana", ["city"])));
        assert_eq!(adapter().predict(query).unwrap().answer.unwrap(), "Porto");
    }

    #[test]
    fn it_abstains_when_no_word_matches() {
        assert_eq!(adapter().predict(Query::new("Snow?")).unwrap(), Prediction::abstain());
    }

    #[test]
    fn a_reader_gets_the_top_k_turns_with_their_dates() {
        let mut adapter = adapter();
        adapter.configure(&mut Options::from_iter([("top-k", "1")])).unwrap();
        let prediction = adapter.predict(Query::new("Ana, Porto").with_extra("reader", "true"));
        let passage = Passage::new("[2024-02-29] Ana: I live in Porto.", ["e2"]);
        assert_eq!(prediction.unwrap().context, [passage]);
        assert!(adapter.configure(&mut Options::from_iter([("top-k", "0")])).is_err());
    }
}
