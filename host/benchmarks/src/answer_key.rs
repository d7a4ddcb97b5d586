//! What the host may know of gold, whichever benchmark it is from.

use std::borrow::Cow;

use longarc_timeline::Prediction;

use crate::Gold;
use crate::text_scoring::REFUSAL;

pub trait AnswerKey {
    fn expected(&self) -> Expected<'_>;

    /// The dataset's ids of the events that support it, each once.
    fn evidence(&self) -> &[String];
}

pub enum Expected<'a> {
    /// Exactly this prediction, under the dataset's own ids.
    Exact {
        prediction: Prediction,
        /// Which of the benchmark's rules decides it, and how.
        rule: Option<&'a str>,
    },
    /// Any text that says the same.
    Text(Reference<'a>),
}

/// The right answer to a question that is answered in free text.
pub struct Reference<'a> {
    pub answer: &'a str,
    /// Answers that are just as right.
    pub other_answers: &'a [String],
    /// A response that every judge should accept.
    pub perfect_response: Cow<'a, str>,
    /// A tempting response that every judge should reject.
    pub distractor: Option<&'a str>,
    pub rubric: &'a [String],
    /// The right response is to say that the history has no answer.
    pub is_unanswerable: bool,
    /// An abstention, in words.
    pub refusal: &'static str,
}

impl<'a> Reference<'a> {
    /// One answer that the history gives, in English.
    pub(crate) fn plain(answer: &'a str) -> Self {
        Self {
            answer,
            other_answers: &[],
            perfect_response: answer.into(),
            distractor: None,
            rubric: &[],
            is_unanswerable: false,
            refusal: REFUSAL,
        }
    }

    pub fn accepted_answers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        [self.answer].into_iter().chain(self.other_answers.iter().map(String::as_str))
    }

    /// The answer as scorers and judges read it. An abstention becomes a refusal in words, whatever
    /// else the prediction says.
    pub fn response<'p>(&self, prediction: &'p Prediction) -> &'p str {
        if prediction.abstained { self.refusal } else { prediction.answer.as_deref().unwrap_or("") }
    }
}

impl Gold {
    pub fn expected(&self) -> Expected<'_> {
        self.key().expected()
    }

    pub fn evidence(&self) -> &[String] {
        self.key().evidence()
    }

    /// None unless the question is answered in free text.
    pub fn reference(&self) -> Option<Reference<'_>> {
        match self.expected() {
            Expected::Text(reference) => Some(reference),
            Expected::Exact { .. } => None,
        }
    }

    /// The right outcome, in a line for people.
    pub fn summary(&self) -> String {
        let prediction = match self.expected() {
            Expected::Text(reference) => {
                return Vec::from_iter(reference.accepted_answers()).join(" | ");
            }
            Expected::Exact { prediction, .. } => prediction,
        };
        let action = prediction.action_taken.name();
        match (prediction.answer, prediction.abstained) {
            (Some(answer), _) => answer,
            (None, true) => format!("abstain with {action}"),
            (None, false) => action.to_owned(),
        }
    }
}
