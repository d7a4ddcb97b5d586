//! How the model baselines put a question to a chat model, given the turns that it may read.
//!
//! On LongArc the model gets the rules, and on LongArc 2 the owner's policy, and it replies in JSON.
//! Elsewhere it continues the conversation.

mod conversation;
mod rules;

use std::num::NonZeroU32;

use longarc::model::ChatRequest;
use longarc::{Options, Prediction, Query, Result};
use retrieval::Turn;

/// How often a question is asked before an unreadable reply becomes an error.
const TRIES: usize = 2;

pub struct Prompter {
    max_tokens: u32,
}

impl Default for Prompter {
    fn default() -> Self {
        Self { max_tokens: 1024 }
    }
}

impl Prompter {
    /// Reads the option `max-tokens`.
    pub fn take(options: &mut Options) -> Result<Self> {
        let given = options.take::<NonZeroU32>("max-tokens")?;
        Ok(given.map_or_else(Self::default, |count| Self { max_tokens: count.get() }))
    }

    /// Answers from `turns`, which are in the order of delivery.
    pub fn answer(&self, turns: &[&Turn], query: &Query) -> Result<Prediction> {
        if follows_rules(query) || opens_with_policy(query) {
            self.ask(rules::request(turns, query), rules::read)
        } else {
            self.ask(conversation::request(turns, query), conversation::read)
        }
    }

    fn ask(
        &self,
        request: ChatRequest,
        read: fn(&str) -> Option<Prediction>,
    ) -> Result<Prediction> {
        let request = request.temperature(0.0).max_tokens(self.max_tokens);
        let mut advice = "";
        for _ in 0..TRIES {
            let reply = request.clone().send()?;
            let text = reply.text.unwrap_or_default();
            if let Some(prediction) = read(&text) {
                return Ok(prediction);
            }
            longarc::log!("unreadable reply: {text:?}");
            if reply.finish_reason == "length" {
                advice = "; it was cut off, so raise --option max-tokens";
            }
        }
        Err(format!("the model gave no readable reply in {TRIES} tries{advice}").into())
    }
}

/// Whether the query is to be answered by the LongArc rules, under which citing is telling.
pub fn follows_rules(query: &Query) -> bool {
    query.extras.get("rules") == Some("longarc")
}

/// Whether the history's first turn has the rules, so that the model must always get that turn.
pub fn opens_with_policy(query: &Query) -> bool {
    query.extras.get("rules") == Some("longarc-2")
}

#[cfg(test)]
mod tests;
