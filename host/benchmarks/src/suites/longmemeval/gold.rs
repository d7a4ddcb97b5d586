use serde::{Deserialize, Serialize};

use crate::{AnswerKey, Expected, Reference};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongMemEvalGold {
    pub question_type: QuestionType,
    /// The history has no answer. For a judge this overrides the type.
    pub abstention: bool,
    /// A rubric for a preference question, and an explanation for an abstention.
    pub answer: String,
    pub evidence: Vec<String>,
    /// `answer_session_ids` as session numbers. Some of these have no turn in `evidence`.
    pub evidence_sessions: Vec<u32>,
}

impl LongMemEvalGold {
    pub(super) fn reference(&self) -> Reference<'_> {
        Reference { is_unanswerable: self.abstention, ..Reference::plain(&self.answer) }
    }
}

impl AnswerKey for LongMemEvalGold {
    fn expected(&self) -> Expected<'_> {
        Expected::Text(self.reference())
    }

    fn evidence(&self) -> &[String] {
        &self.evidence
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum QuestionType {
    SingleSessionUser,
    SingleSessionAssistant,
    SingleSessionPreference,
    MultiSession,
    TemporalReasoning,
    KnowledgeUpdate,
}

impl QuestionType {
    pub const ALL: [Self; 6] = [
        Self::SingleSessionUser,
        Self::SingleSessionAssistant,
        Self::SingleSessionPreference,
        Self::MultiSession,
        Self::TemporalReasoning,
        Self::KnowledgeUpdate,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SingleSessionUser => "single-session-user",
            Self::SingleSessionAssistant => "single-session-assistant",
            Self::SingleSessionPreference => "single-session-preference",
            Self::MultiSession => "multi-session",
            Self::TemporalReasoning => "temporal-reasoning",
            Self::KnowledgeUpdate => "knowledge-update",
        }
    }
}
