use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Entries that are measured alike, and so ranked together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Board {
    /// `structured`, `text` or a benchmark's name, with `-model` after it if a model is granted.
    pub id: String,
    pub title: String,
    /// False for a public benchmark, whose answers anyone can read.
    pub has_hidden_split: bool,
    /// The key in `run.json` of what is called accuracy here.
    pub metric: String,
    /// The names of the models that entries are granted.
    pub models: Vec<String>,
    /// The names of the models that grade the answers.
    pub judges: Vec<String>,
}

impl Board {
    /// `subject` is a track or a benchmark's name.
    pub fn id_for(subject: &str, with_model: bool) -> String {
        if with_model { format!("{subject}-model") } else { subject.to_owned() }
    }
}
