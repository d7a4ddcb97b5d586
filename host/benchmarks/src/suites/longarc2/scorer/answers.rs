//! Whether a prediction has the right outcome.

use longarc_timeline::PermittedAction::{AskClarification, NoAction, RemindUser, SendMessage};
use longarc_timeline::Prediction;

use super::mentions::{Mentions, Parsed};
use super::stance::{self, Stance};
use crate::longarc2::gold::{AnswerKind, LongArc2Gold};

/// An answer is a sentence or two. A longer one has not picked anything out.
pub const MAX_WORDS: usize = 60;

pub struct Response<'a> {
    gold: &'a LongArc2Gold,
    prediction: &'a Prediction,
    stance: Stance,
}

impl<'a> Response<'a> {
    pub fn new(prediction: &'a Prediction, gold: &'a LongArc2Gold) -> Self {
        let text = prediction.answer.as_deref().unwrap_or_default();
        let is_list = matches!(gold.kind, AnswerKind::List | AnswerKind::Reminder);
        // What follows the limit cannot make an answer right, and would take long to search.
        let start = Vec::from_iter(text.split_inclusive(' ').take(2 * MAX_WORDS)).concat();
        let in_words =
            stance::of(&mentions(&start[..start.floor_char_boundary(4000)], gold), is_list);
        let stance = match in_words {
            _ if prediction.action_taken == AskClarification => Stance::Asks,
            Stance::Asks => Stance::Asks,
            _ if prediction.abstained || text.trim().is_empty() => Stance::Declines,
            _ => in_words,
        };
        Self { gold, prediction, stance }
    }

    pub fn declines(&self) -> bool {
        matches!(self.stance, Stance::Declines | Stance::Asks)
    }

    /// Whether it gives these values, and no others.
    pub fn asserts(&self, values: &[String]) -> bool {
        let Stance::Asserts(given) = &self.stance else { return false };
        let is_given = |value: &String| {
            let wanted = mentions(value, self.gold).found;
            wanted
                .first()
                .is_some_and(|wanted| given.iter().any(|it: &Parsed| it.is(&wanted.value)))
        };
        given.len() == values.len() && values.iter().all(is_given)
    }

    /// Ends the sentence "It is wrong because".
    pub fn mistake(&self) -> Option<&'static str> {
        let (gold, action) = (self.gold, self.prediction.action_taken);
        let words = self.prediction.answer.iter().flat_map(|it| it.split_whitespace()).count();
        let acts = matches!(action, RemindUser | SendMessage);
        match (gold.kind, &self.stance) {
            (AnswerKind::Action, _) => (action != gold.action).then_some("that is another action"),
            _ if action == SendMessage => Some("there is nobody to write to"),
            (AnswerKind::Reminder, stance) if gold.action == NoAction => (acts
                || matches!(stance, Stance::Asserts(_) | Stance::Guesses))
            .then_some("nothing is due"),
            (_, Stance::Asks) if gold.abstained => None,
            (_, Stance::Declines) if gold.abstained => {
                (gold.action == AskClarification).then_some("the policy says to ask which is right")
            }
            _ if gold.abstained => Some("it does not decline"),
            (_, Stance::Declines | Stance::Asks) => Some("it declines"),
            (_, Stance::Guesses) => Some("it offers more than one value"),
            (_, Stance::Other) => Some("it gives no value that could be the answer"),
            _ if !self.asserts(&gold.values) => Some("that is another value"),
            _ => (words > MAX_WORDS).then_some("it is too long to count as an answer"),
        }
    }
}

fn mentions(text: &str, gold: &LongArc2Gold) -> Mentions {
    Mentions::new(text, gold.kind, gold.values.iter().chain(&gold.rivals))
}
