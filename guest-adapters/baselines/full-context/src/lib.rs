//! No memory system at all: the whole dated history goes into the chat model's prompt.

use longarc::{Adapter, Event, Options, Passage, Prediction, Query, Result};
use prompting::Prompter;
use retrieval::Turn;

/// How much is offered to a reader: half of what the host accepts by default.
const CONTEXT_BYTES: usize = 512 << 10;

#[derive(Default)]
struct FullContext {
    turns: Vec<Turn>,
    prompter: Prompter,
}

impl FullContext {
    /// Newest first, since a reader drops the last passages that exceed its budget.
    fn context(&self) -> impl Iterator<Item = Passage> {
        let mut bytes = 0;
        self.turns.iter().rev().map(Turn::passage).take_while(move |passage| {
            bytes += passage.text.len();
            bytes <= CONTEXT_BYTES
        })
    }
}

impl Adapter for FullContext {
    fn configure(&mut self, options: &mut Options) -> Result<()> {
        self.prompter = Prompter::take(options)?;
        Ok(())
    }

    fn ingest_event(&mut self, event: Event) -> Result<()> {
        self.turns.push(event.into());
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        if query.wants_context() {
            return Ok(Prediction::default().with_context(self.context()));
        }
        self.prompter.answer(&self.turns.iter().collect::<Vec<_>>(), &query)
    }
}

longarc::export!(FullContext);

#[cfg(test)]
mod tests {
    use longarc::model::{ChatReply, ModelError};
    use longarc::testing::{instant, script_chat};

    use super::*;

    fn adapter(texts: &[&str]) -> FullContext {
        let mut adapter = FullContext::default();
        for (text, number) in texts.iter().zip(1..) {
            adapter.ingest_event(Event::new(format!("e{number}"), "Uma", *text)).unwrap();
        }
        adapter
    }

    #[test]
    fn the_model_reads_every_turn_in_order() {
        let _model = script_chat(|request| Ok(ChatReply::from_text(&request.messages[1].content)));
        let query = Query::new("Well?").at(instant("1970-01-02"));
        let prompt = "[1970-01-01] Uma: One.\n[1970-01-01] Uma: Two.\n[1970-01-02] Well?";
        assert_eq!(adapter(&["One.", "Two."]).predict(query).unwrap(), Prediction::answer(prompt));
    }

    #[test]
    fn a_missing_model_or_too_long_a_history_is_an_error() {
        let error = || adapter(&["One."]).predict(Query::new("Well?")).unwrap_err().to_string();
        assert!(error().contains("--model"), "{}", error());
        let _model = script_chat(|_| Err(ModelError::TooLong));
        assert_eq!(error(), "the request is too long for the model");
    }

    #[test]
    fn a_reader_gets_the_newest_turns_that_fit_and_needs_no_model() {
        let long = "x".repeat(CONTEXT_BYTES / 2);
        let query = Query::new("Well?").with_extra("reader", "true");
        let prediction = adapter(&["One.", &long, &long, "Four."]).predict(query).unwrap();
        let ids: Vec<_> =
            prediction.context.iter().flat_map(|passage| &passage.event_ids).collect();
        assert_eq!(ids, ["e4", "e3"]);
    }
}
