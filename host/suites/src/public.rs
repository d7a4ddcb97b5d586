//! Importers for the public benchmarks.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "benchmark", rename_all = "lowercase")]
pub enum Gold {
    LoCoMo { answer: String, evidence: Vec<String> },
}

impl Gold {
    pub fn summary(&self) -> String {
        let Self::LoCoMo { answer, .. } = self;
        answer.clone()
    }

    pub fn evidence(&self) -> &[String] {
        let Self::LoCoMo { evidence, .. } = self;
        evidence
    }
}
