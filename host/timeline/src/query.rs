use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Extras, Instant};

/// One thing that the memory is asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Query {
    /// When it is asked. Later events have not been delivered.
    pub known_at: Instant,
    /// The moment that it asks about.
    pub as_of: Instant,
    pub audience: Audience,
    pub policy: Policy,
    pub text: String,
    /// What `text` asks, on the structured track.
    pub request: Option<Request>,
    pub extras: Extras,
}

/// Who will read the answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    #[default]
    User,
    Person(String),
    Unverified,
}

/// Whether archived facts are in view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    #[default]
    Active,
    Audit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Lookup(Lookup),
    Elapsed(Elapsed),
    NextAnniversary(Path),
    /// The path leads to a UTC offset such as `+05:45`.
    LocalTime(Path),
    Act(Occasion),
    Other(Extras),
}

/// A chain of attributes: Ana, then `manager`, then `city`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Path {
    pub subject: String,
    pub attributes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lookup {
    pub path: Path,
    /// Replaces the query's `as_of`.
    pub when: Option<Milestone>,
}

/// The moment at which a subject's attribute took a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Milestone {
    pub subject: String,
    pub attribute: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Elapsed {
    pub since: Path,
    pub unit: CalendarUnit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CalendarUnit {
    Days,
    Months,
    Years,
}

/// A date that may call for contacting a person today.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Occasion {
    pub person: String,
    pub attribute: String,
    pub yearly: bool,
}
