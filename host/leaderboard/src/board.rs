use longarc_benchmarks::longarc2::Tier;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Entries that are measured alike, and so ranked together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Board {
    /// `longarc-2-` and a tier, `structured`, `text` or a benchmark's name. `-model` follows if
    /// models are granted, and `-reader` if a reader answers too.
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
    /// The name of the model that answers from what entries recall. Null if they answer themselves.
    pub reader: Option<String>,
    /// Null unless it is a board of LongArc 2.
    #[schemars(with = "Option<String>")]
    pub tier: Option<Tier>,
}

impl Board {
    /// `subject` is a track or a benchmark's name.
    pub fn id_for(subject: &str, with_model: bool) -> String {
        if with_model { format!("{subject}-model") } else { subject.to_owned() }
    }

    pub(crate) fn uses_models(&self) -> bool {
        !self.models.is_empty() || self.reader.is_some()
    }
}

/// As visitors see them. The API keeps its order, on which a program may rely.
pub(crate) fn longarc_2_first(mut boards: Vec<Board>) -> Vec<Board> {
    boards.sort_by_key(|it| match it.tier {
        Some(tier) => (false, it.reader.is_none(), it.models.is_empty(), Some(tier)),
        None => (true, false, false, None),
    });
    boards
}
