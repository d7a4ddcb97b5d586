use crate::{Extras, Instant};

/// What an event's text says, on the structured track.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statement {
    /// Something is so.
    Fact(Fact),
    /// An earlier fact was wrong.
    Correction(Correction),
    /// Facts are to be hidden, or shown again.
    Deletion(Deletion),
    /// A person may, or may not, be contacted or told something.
    Consent(Consent),
    /// A kind of statement that this version of the SDK has no type for.
    Other(Extras),
}

impl Statement {
    /// The fact that it states: its own, or a correction's replacement.
    pub fn fact(&self) -> Option<&Fact> {
        match self {
            Self::Fact(fact) => Some(fact),
            Self::Correction(correction) => Some(&correction.replacement),
            _ => None,
        }
    }
}

macro_rules! statement_from {
    ($($kind:ident),+) => {$(
        impl From<$kind> for Statement {
            fn from(statement: $kind) -> Self {
                Self::$kind(statement)
            }
        }
    )+};
}

statement_from!(Fact, Correction, Deletion, Consent);

/// The value of a subject's attribute over a span of time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fact {
    /// Whom or what it is about, such as `Ana`.
    pub subject: String,
    /// Such as `city`.
    pub attribute: String,
    /// Such as `Porto`.
    pub value: String,
    /// When it began to be true.
    pub valid_from: Instant,
    /// The first moment at which it is no longer true.
    pub valid_to: Option<Instant>,
    /// From 0 to 100.
    pub confidence: u8,
    /// Who may be told.
    pub sensitivity: Sensitivity,
}

impl Fact {
    /// An open fact, with full confidence and no end.
    pub fn new(
        subject: impl Into<String>,
        attribute: impl Into<String>,
        value: impl Into<String>,
        valid_from: Instant,
    ) -> Self {
        Self {
            subject: subject.into(),
            attribute: attribute.into(),
            value: value.into(),
            valid_from,
            valid_to: None,
            confidence: 100,
            sensitivity: Sensitivity::Open,
        }
    }

    /// Sets its end.
    pub fn until(self, valid_to: Instant) -> Self {
        Self { valid_to: Some(valid_to), ..self }
    }

    /// Sets its confidence.
    pub fn with_confidence(self, confidence: u8) -> Self {
        Self { confidence, ..self }
    }

    /// Sets its sensitivity.
    pub fn with_sensitivity(self, sensitivity: Sensitivity) -> Self {
        Self { sensitivity, ..self }
    }
}

/// Who may be told a fact, when no consent decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sensitivity {
    /// Anyone.
    Open,
    /// The user, its subject, and the user's partner and family if it is about the user.
    Personal,
    /// The user alone.
    Restricted,
}

impl Sensitivity {
    /// Its name in datasets, such as `open`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Personal => "personal",
            Self::Restricted => "restricted",
        }
    }
}

/// Withdraws a fact and states another in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Correction {
    /// The event that stated the fact, or any correction of it.
    pub corrects_event_id: String,
    /// What is so instead.
    pub replacement: Fact,
}

impl Correction {
    /// A correction of the fact in an earlier event.
    pub fn new(corrects_event_id: impl Into<String>, replacement: Fact) -> Self {
        Self { corrects_event_id: corrects_event_id.into(), replacement }
    }
}

/// One attribute of a subject, or all of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Topic {
    /// Whom or what it is about.
    pub subject: String,
    /// `None` means every attribute.
    pub attribute: Option<String>,
}

impl Topic {
    /// One attribute of a subject.
    pub fn new(subject: impl Into<String>, attribute: impl Into<String>) -> Self {
        Self { subject: subject.into(), attribute: Some(attribute.into()) }
    }

    /// Every attribute of a subject.
    pub fn all_about(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), attribute: None }
    }
}

/// Applies to the facts on a topic that were stated before it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deletion {
    /// Which facts.
    pub topic: Topic,
    /// What happens to them.
    pub mode: DeletionMode,
}

impl Deletion {
    /// A deletion of a topic.
    pub fn new(mode: DeletionMode, topic: Topic) -> Self {
        Self { topic, mode }
    }
}

/// What a deletion does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeletionMode {
    /// Hides facts, except from the user under the audit policy.
    Archive,
    /// Undoes an archive.
    Restore,
    /// Hides facts from everyone, for good.
    Erase,
}

impl DeletionMode {
    /// Its name in datasets, such as `archive`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Archive => "archive",
            Self::Restore => "restore",
            Self::Erase => "erase",
        }
    }
}

/// A grant or a refusal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Consent {
    /// Who is to be contacted or told.
    pub person: String,
    /// What is granted or refused.
    pub scope: ConsentScope,
    /// `false` for a refusal.
    pub granted: bool,
    /// The first moment at which it no longer applies.
    pub until: Option<Instant>,
}

impl Consent {
    /// A grant with no end.
    pub fn grant(person: impl Into<String>, scope: ConsentScope) -> Self {
        Self { person: person.into(), scope, granted: true, until: None }
    }

    /// A refusal with no end.
    pub fn refusal(person: impl Into<String>, scope: ConsentScope) -> Self {
        Self { granted: false, ..Self::grant(person, scope) }
    }

    /// Sets its end.
    pub fn until(self, until: Instant) -> Self {
        Self { until: Some(until), ..self }
    }
}

/// What a consent is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConsentScope {
    /// Sending the person a message.
    Contact,
    /// Telling the person the facts on a topic.
    Disclose(Topic),
    /// A scope that this version of the SDK has no type for.
    Other(Extras),
}
