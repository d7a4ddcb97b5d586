//! PersonaMem: after a long chat, choose which of four replies suits the user as they are now.

mod choice;
mod import;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::judging::JudgeRules;
use crate::text_scoring::score_each;
use crate::{
    AnswerKey, Attempt, Column, Confidence, Cutoffs, Dataset, Expected, Layout, PublishedResults,
    Reference, Scenario, Score, Source, Suite, SuiteInfo, retrieval,
};

pub struct PersonaMem;

const ACCURACY: Column = Column::quality("accuracy", "accuracy")
    .meaning("The share of answers that name the right option, and no other.");
const NO_CHOICE: Column = Column::fault("no_choice_rate", "answers that name no single option")
    .meaning("These count as wrong.");

static INFO: SuiteInfo = SuiteInfo {
    title: "PersonaMem",
    licence: Some("MIT for its repository, by Jiang and others"),
    layout: Layout {
        family_heading: "type",
        headline: ACCURACY.key,
        headline_without_judge: Some(ACCURACY.key),
        columns: &[ACCURACY],
        totals: &[NO_CHOICE],
        safety: &[],
    },
    retrieval_metrics: retrieval::no_metrics,
    has_tracks: false,
    is_bitemporal: false,
    opens_with_policy: false,
    has_oracle: false,
    takes_judge: false,
    query_extras: &[],
    reads_many_files: false,
    published: PublishedResults::PLAIN,
    downloads: &[],
};

impl Suite for PersonaMem {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        let is_ours = match source {
            Source::Folder(folder) => !import::context_files(folder)?.is_empty(),
            Source::File { path, .. } => {
                import::is_context_file(path)
                    || source.has_key("shared_context_id") && source.has_key("all_options")
            }
        };
        Ok(is_ours.then_some(Confidence::Certain))
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        import::open(source)
    }

    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>> {
        score_each(scenario, attempts, cutoffs, |score, gold: &PersonaMemGold, given| {
            let chosen = given.response.map(choice::chosen_options).unwrap_or_default();
            let is_right = chosen.contains(&gold.answer);
            score.score = Some(is_right.into());
            score.why = match chosen.first() {
                _ if is_right => format!("right: it chose {}", gold.answer),
                Some(other) => format!("wrong: it chose {other}"),
                None => "wrong: it names no option, or several".into(),
            };
            score.measure(ACCURACY.key, is_right);
            score.measure(NO_CHOICE.key, chosen.is_empty());
        })
    }

    fn judge(&self, _: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        bail!("PersonaMem is scored by the option that an answer names, not by a judge")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PersonaMemGold {
    /// Such as `(c)`.
    pub answer: String,
}

impl AnswerKey for PersonaMemGold {
    fn expected(&self) -> Expected<'_> {
        Expected::Text(Reference::plain(&self.answer))
    }

    fn evidence(&self) -> &[String] {
        &[]
    }
}
