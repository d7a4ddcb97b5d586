use serde::{Deserialize, Serialize};

/// What LoCoMo's scorer takes for a refusal, and so the right answer in category 5.
pub const LOCOMO_REFUSAL: &str = "Not mentioned in the conversation";
/// The LoCoMo category whose questions have no answer in the conversation.
pub const LOCOMO_ADVERSARIAL: u8 = 5;
/// The BEAM ability whose rubric lists events in their right order.
pub const BEAM_EVENT_ORDERING: &str = "event_ordering";

/// All that a scorer or a judge needs to know about a question, besides its text.
///
/// `evidence` holds event ids of the scenario, each once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "benchmark", rename_all = "lowercase")]
pub enum Gold {
    LoCoMo {
        /// 1 to 5, as in the file.
        category: u8,
        /// [`LOCOMO_REFUSAL`] in category 5.
        answer: String,
        /// The tempting wrong answer, in category 5.
        distractor: Option<String>,
        evidence: Vec<String>,
    },
    LongMemEval {
        question_type: LongMemEvalType,
        /// The history has no answer. For a judge this overrides the type.
        abstention: bool,
        /// A rubric for a preference question, and an explanation for an abstention.
        answer: String,
        evidence: Vec<String>,
        /// `answer_session_ids` as session numbers. Some of these have no turn in `evidence`.
        evidence_sessions: Vec<u32>,
    },
    Beam {
        ability: String,
        /// For people to read. The official judge sees the rubric alone.
        answer: String,
        /// Never empty.
        rubric: Vec<String>,
        evidence: Vec<String>,
    },
    Touchstone {
        dimension: String,
        answer: String,
    },
}

impl Gold {
    pub fn answer(&self) -> &str {
        match self {
            Self::LoCoMo { answer, .. }
            | Self::LongMemEval { answer, .. }
            | Self::Beam { answer, .. }
            | Self::Touchstone { answer, .. } => answer,
        }
    }

    pub fn summary(&self) -> String {
        self.answer().to_owned()
    }

    pub fn evidence(&self) -> &[String] {
        match self {
            Self::LoCoMo { evidence, .. }
            | Self::LongMemEval { evidence, .. }
            | Self::Beam { evidence, .. } => evidence,
            Self::Touchstone { .. } => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LongMemEvalType {
    SingleSessionUser,
    SingleSessionAssistant,
    SingleSessionPreference,
    MultiSession,
    TemporalReasoning,
    KnowledgeUpdate,
}

impl LongMemEvalType {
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
