//! How a suite has a model grade its answers.
//!
//! Its [`JudgeRules`] make a [`Plan`] for each answer: the [`Check`]s to put to every judge, and how
//! their marks make a score. Asking the judges and counting their votes is the panel's work.

mod check;
mod template;
mod whole_answer;

use anyhow::Result;
use longarc_models::prompt;

use crate::{Column, ColumnKind, Gold, Score};
pub(crate) use check::Scale;
pub use check::{Check, Verdict};
pub(crate) use template::{Fields, Templates};
pub(crate) use whole_answer::{UNANSWERABLE, WholeAnswerPrompt};

pub const JUDGED: Column = Column::new("judge_accuracy", "judged\naccuracy", ColumnKind::Judged)
    .meaning("How much of the answers a judge, which is a model, accepts.");
/// The share of checks on which all judges of a panel gave the same marks.
pub const AGREEMENT: Column = Column::quality("judge_agreement", "agreement among the judges")
    .meaning("The share of verdicts on which all the judges agree.");

/// Where a judge does not give the score, its reason follows the scorer's, from this `; ` on.
pub fn start_of_verdict(why: &str) -> Option<usize> {
    ["; judged", "; not judged"].iter().filter_map(|it| why.find(it)).min()
}

/// Goes up with any change to how a suite lays out its messages.
const LAYOUT: &str = "1";

pub trait JudgeRules: Send + Sync {
    /// It must cover every text that can reach a judge, besides the question and the answers.
    fn prompt_hash(&self) -> &str;

    /// `response` is None where the adapter failed.
    fn plan(&self, question: &str, gold: &Gold, response: Option<&str>) -> Result<Plan>;

    /// Puts the panel's grade into a score, under every key that it counts towards.
    fn record(&self, score: &mut Score, grade: Grade) -> Result<()>;

    /// Leaves a score without a grade. `why` begins with "not judged".
    fn withhold(&self, score: &mut Score, why: String) {
        (score.score, score.why) = (None, why);
    }
}

pub(crate) fn prompt_hash<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    prompt::hash([LAYOUT].into_iter().chain(texts))
}

/// Takes a verdict for each check.
type Grader = dyn Fn(&[Verdict]) -> Grade;

pub struct Plan {
    pub checks: Vec<Check>,
    pub grade: Box<Grader>,
}

#[derive(Clone)]
pub struct Grade {
    /// From 0 to 1.
    pub score: f64,
    /// Any further measures. Each key has the word `judge` in it.
    pub measures: Vec<(&'static str, f64)>,
    /// None where the scorer has already said why.
    pub why: Option<String>,
}

impl Grade {
    /// Makes it the query's score.
    pub(crate) fn settle(self, score: &mut Score) {
        score.score = Some(self.score);
        if let Some(why) = &self.why {
            score.why.clone_from(why);
        }
        self.measure(score);
    }

    /// Adds it beside a score that takes no judge.
    pub(crate) fn measure(&self, score: &mut Score) {
        score.measure(JUDGED.key, self.score);
        self.measures.iter().for_each(|&(key, value)| score.measure(key, value));
    }
}

impl Plan {
    /// Wrong without asking, for a `response` that is missing or blank. It is 0 in `measures` too.
    pub(crate) fn unanswered(response: Option<&str>, measures: &[&'static str]) -> Self {
        let grade = Grade {
            score: 0.0,
            measures: measures.iter().map(|&key| (key, 0.0)).collect(),
            why: response.map(|_| "wrong: the answer is empty".to_owned()),
        };
        Self { checks: Vec::new(), grade: Box::new(move |_| grade.clone()) }
    }

    /// The response is right if one of the checks says so.
    pub(crate) fn right_or_wrong(
        response: Option<&str>,
        checks: impl FnOnce(&str) -> Result<Vec<Check>>,
    ) -> Result<Self> {
        let Some(text) = response.filter(|text| !text.trim().is_empty()) else {
            return Ok(Self::unanswered(response, &[]));
        };
        let grade = |verdicts: &[Verdict]| {
            let passed = verdicts.iter().find(|verdict| verdict.marks[0] == 1.0);
            let Verdict { marks, reason } = passed.unwrap_or(&verdicts[0]);
            let word = if passed.is_some() { "right" } else { "wrong" };
            let why = if reason.is_empty() { word.into() } else { format!("{word}: {reason}") };
            Grade { score: marks[0], measures: Vec::new(), why: Some(why) }
        };
        Ok(Self { checks: checks(text)?, grade: Box::new(grade) })
    }
}
