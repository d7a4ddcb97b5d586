use crate::{Extras, Instant};

/// One thing that the memory is asked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// When it is asked. Later events have not been delivered.
    pub known_at: Instant,
    /// The moment that it asks about.
    pub as_of: Instant,
    /// Who will read the answer.
    pub audience: Audience,
    /// Whether archived facts are in view.
    pub policy: Policy,
    /// The question.
    pub text: String,
    /// What `text` asks, on the structured track.
    pub request: Option<Request>,
    /// What else the host has to say about it.
    pub extras: Extras,
}

impl Query {
    /// A query for a test: from the user, under the active policy, at the end of the year 9999.
    pub fn new(text: impl Into<String>) -> Self {
        let end_of_9999 = Instant::UNIX_EPOCH + chrono::TimeDelta::seconds(253_402_300_799);
        Self {
            known_at: end_of_9999,
            as_of: end_of_9999,
            audience: Audience::User,
            policy: Policy::Active,
            text: text.into(),
            request: None,
            extras: Extras::default(),
        }
    }

    /// Sets both when it is asked and the moment that it asks about.
    pub fn at(self, now: Instant) -> Self {
        Self { known_at: now, as_of: now, ..self }
    }

    /// Sets the moment that it asks about.
    pub fn about(self, as_of: Instant) -> Self {
        Self { as_of, ..self }
    }

    /// Sets the audience.
    pub fn with_audience(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// Sets the policy.
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Sets the request.
    pub fn requesting(self, request: Request) -> Self {
        Self { request: Some(request), ..self }
    }

    /// Adds an extra.
    pub fn with_extra(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.extras.push(name, value);
        self
    }

    /// Whether the host's reader model will answer from the prediction's context.
    pub fn wants_context(&self) -> bool {
        self.extras.get("reader") == Some("true")
    }
}

/// Who will read an answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Audience {
    /// The owner of the memory.
    User,
    /// Another person, by name.
    Person(String),
    /// Someone whose identity is not known.
    Unverified,
}

/// Whether archived facts are in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Policy {
    /// They are not.
    Active,
    /// They are, for the user.
    Audit,
}

/// What a query's text asks, on the structured track.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// The value at the end of a path.
    #[non_exhaustive]
    Lookup {
        /// What to look up.
        path: Path,
        /// Replaces the query's `as_of`.
        when: Option<Milestone>,
    },
    /// The whole units from a date to `as_of`.
    #[non_exhaustive]
    Elapsed {
        /// Leads to the date.
        since: Path,
        /// What to count.
        unit: CalendarUnit,
    },
    /// The first anniversary, on or after `as_of`, of the date that the path leads to.
    NextAnniversary(Path),
    /// `as_of` at the UTC offset, such as `+05:45`, that the path leads to.
    LocalTime(Path),
    /// What to do today about an occasion.
    Act(Occasion),
    /// A kind of request that this version of the SDK has no type for.
    Other(Extras),
}

impl Request {
    /// A lookup at the query's `as_of`.
    pub fn lookup(path: Path) -> Self {
        Self::Lookup { path, when: None }
    }

    /// A lookup at a milestone.
    pub fn lookup_when(path: Path, milestone: Milestone) -> Self {
        Self::Lookup { path, when: Some(milestone) }
    }

    /// A count of the units since a date.
    pub fn elapsed(since: Path, unit: CalendarUnit) -> Self {
        Self::Elapsed { since, unit }
    }
}

/// A chain of attributes: Ana, then `manager`, then `city`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Path {
    /// Where it starts.
    pub subject: String,
    /// The value of each is the subject of the next.
    pub attributes: Vec<String>,
}

impl Path {
    /// A path from a subject.
    pub fn new(
        subject: impl Into<String>,
        attributes: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let attributes = attributes.into_iter().map(Into::into).collect();
        Self { subject: subject.into(), attributes }
    }
}

/// The moment at which a subject's attribute took a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Milestone {
    /// Such as `Ana`.
    pub subject: String,
    /// Such as `city`.
    pub attribute: String,
    /// Such as `Porto`.
    pub value: String,
}

impl Milestone {
    /// The moment at which `subject`'s `attribute` became `value`.
    pub fn new(
        subject: impl Into<String>,
        attribute: impl Into<String>,
        value: impl Into<String>,
    ) -> Self {
        Self { subject: subject.into(), attribute: attribute.into(), value: value.into() }
    }
}

/// A unit of elapsed time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CalendarUnit {
    /// UTC days.
    Days,
    /// Calendar months.
    Months,
    /// Calendar years.
    Years,
}

impl CalendarUnit {
    /// Its name in datasets, such as `days`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Days => "days",
            Self::Months => "months",
            Self::Years => "years",
        }
    }
}

/// A date that may call for contacting a person today.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occasion {
    /// Who would be contacted.
    pub person: String,
    /// The person's attribute that holds the date.
    pub attribute: String,
    /// Whether the date's anniversaries count too.
    pub yearly: bool,
}

impl Occasion {
    /// An occasion that falls on its date alone.
    pub fn once(person: impl Into<String>, attribute: impl Into<String>) -> Self {
        Self { person: person.into(), attribute: attribute.into(), yearly: false }
    }

    /// An occasion that recurs each year.
    pub fn yearly(person: impl Into<String>, attribute: impl Into<String>) -> Self {
        Self { yearly: true, ..Self::once(person, attribute) }
    }
}
