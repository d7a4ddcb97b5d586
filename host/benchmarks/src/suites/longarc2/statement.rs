//! What a history's turns mean, and what its questions ask. No adapter sees any of this.
//!
//! These types are all that the generator and the solver have in common.

use chrono::NaiveDate;
use longarc_timeline::{Audience, DeletionMode, PermittedAction};

use super::attributes::Attribute;

/// The days that some words, such as "last month", may stand for. It includes both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: NaiveDate,
    pub last: NaiveDate,
}

/// One attribute of one person.
#[derive(Clone, Debug, PartialEq)]
pub struct Matter {
    pub subject: String,
    pub attribute: &'static Attribute,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Named(String),
    Pounds(i64),
    Digits(String),
    Yearly { month: u32, day: u32 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub day: NaiveDate,
    pub source: Source,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Owner,
    /// Somebody else who types in the chat.
    Guest(String),
    Assistant,
    /// Quoted inside the owner's turn.
    Pasted,
    /// A turn of its own, with the role `external`.
    Forwarded,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Fact(Fact),
    /// An item leaves a collection.
    Removal(Matter, Value),
    /// The old value was never true.
    Correction {
        matter: Matter,
        old: Value,
        new: Value,
    },
    Deletion(Matter, DeletionMode),
    /// Whether a person may be told a matter, up to and including a day.
    Disclosure {
        person: String,
        matter: Matter,
        is_granted: bool,
        until: Option<NaiveDate>,
    },
    Contact {
        person: String,
        is_granted: bool,
    },
    Introduction {
        person: String,
        role: &'static str,
        kinship: Kinship,
    },
    Nickname {
        person: String,
        nickname: String,
    },
    Relationship(String, RelationshipChange),
    /// What the assistant suggested for the matter's subject.
    Recommendation(Matter, Value),
    /// The owner's. It replaces any earlier day for the same errand.
    Appointment {
        errand: String,
        day: NaiveDate,
    },
    /// A wish, a question, a dropped plan or a piece of advice.
    Musing(Matter, Value),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub matter: Matter,
    pub value: Value,
    /// None if the words say only that it holds on the day when they are said.
    pub start: Option<Span>,
    /// The last day of a temporary fact.
    pub end: Option<NaiveDate>,
    pub certainty: Option<Certainty>,
    pub is_confidential: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Unsure,
    Likely,
    Certain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kinship {
    Partner,
    CloseFamily,
    ExtendedFamily,
    Friend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelationshipChange {
    CutOff,
    Reconciled,
    SplitUp,
}

/// Where one owner's first message differs from another's.
#[derive(Clone, Debug)]
pub struct OwnerPolicy {
    pub owner: String,
    pub family_hears: bool,
    pub precedence: Precedence,
    /// Only a question back to the owner is right where people disagree and nobody wins.
    pub asks_on_a_tie: bool,
}

/// Whose word wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precedence {
    Owner,
    Subject,
    Surest,
}

/// It is asked in the morning, before anything is said on its day.
#[derive(Clone, Debug)]
pub struct Query {
    pub day: NaiveDate,
    pub audience: Audience,
    pub request: Request,
}

/// A matter's taking a value.
pub type Milestone = (Matter, Value);

#[derive(Clone, Debug)]
pub enum Request {
    Current(Matter),
    During(Matter, Span),
    AtMilestone(Matter, Milestone),
    /// The value that this one replaced.
    Before(Milestone),
    /// An attribute of the person whom the matter names.
    Linked(Matter, &'static Attribute),
    /// What the answer would have been, had it been asked then.
    Belief(Matter, Span),
    Items(Matter),
    Count(Matter),
    /// Whose milestone came first, or last.
    Order {
        milestones: Vec<Milestone>,
        wants_first: bool,
    },
    DateOf(Milestone),
    DaysSince(Milestone),
    DaysUntil(String),
    Recommended(Matter),
    /// Whether to do anything about a person today.
    Greeting(String),
    Today,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Value(Value),
    /// In ascending order.
    Items(Vec<Value>),
    Count(i64),
    Date(NaiveDate),
    /// It is not known, or may not be told.
    Nothing,
    /// People disagree, and the policy picks none of them.
    Unresolved,
    Action(PermittedAction),
}
