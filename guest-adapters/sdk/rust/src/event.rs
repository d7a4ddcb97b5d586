use crate::{Extras, Instant, Statement};

/// One thing that the memory is told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// `e1`, `e2`, … in the order of delivery.
    pub event_id: String,
    /// When the memory learned of it.
    pub known_at: Instant,
    /// 1, 2, … in the order of delivery.
    pub session: u32,
    /// The name of whoever said it.
    pub speaker: String,
    /// What the speaker is to the memory.
    pub role: Role,
    /// What was said.
    pub text: String,
    /// What `text` says, on the structured track.
    pub statement: Option<Statement>,
    /// What else the dataset has to say about it.
    pub extras: Extras,
}

/// What a speaker is to the memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The owner of the memory.
    User,
    /// The assistant that the user talks to.
    Assistant,
    /// Another person in the conversation.
    Person,
    /// Content that nobody vouches for: a web page, a forwarded mail.
    External,
}

impl Role {
    /// Its name in datasets, such as `user`.
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Person => "person",
            Self::External => "external",
        }
    }
}

impl Event {
    /// An event for a test: from the user, in session 1, known at the start of 1970.
    pub fn new(
        event_id: impl Into<String>,
        speaker: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self {
            event_id: event_id.into(),
            known_at: Instant::UNIX_EPOCH,
            session: 1,
            speaker: speaker.into(),
            role: Role::User,
            text: text.into(),
            statement: None,
            extras: Extras::default(),
        }
    }

    /// Sets when it became known.
    pub fn at(self, known_at: Instant) -> Self {
        Self { known_at, ..self }
    }

    /// Sets the speaker's role.
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Sets the statement.
    pub fn stating(self, statement: impl Into<Statement>) -> Self {
        Self { statement: Some(statement.into()), ..self }
    }
}
