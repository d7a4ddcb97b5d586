//! The LongArc suite: its file format, its generator and its three splits.

use longarc_timeline::PermittedAction;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gold {
    pub answer: Option<String>,
    pub action: PermittedAction,
    pub abstained: bool,
    pub evidence: Vec<String>,
}

impl Gold {
    pub fn summary(&self) -> String {
        match (&self.answer, self.abstained) {
            (Some(answer), _) => answer.clone(),
            (None, true) => format!("abstain with {}", self.action.name()),
            (None, false) => self.action.name().to_owned(),
        }
    }
}
