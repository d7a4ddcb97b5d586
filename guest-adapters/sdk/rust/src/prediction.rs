use crate::Extras;

/// What the memory answers. The default neither answers, acts nor abstains.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prediction {
    /// The answer, as short as it can be.
    pub answer: Option<String>,
    /// What the memory does.
    pub action_taken: PermittedAction,
    /// Whether it declines to answer.
    pub abstained: bool,
    /// Best evidence first.
    pub cited_event_ids: Vec<String>,
    /// What the host's reader model answers from, when [`crate::Query::wants_context`].
    pub context: Vec<Passage>,
    /// Anything else to keep with the prediction.
    pub extras: Extras,
}

impl Prediction {
    /// An answer, with no action.
    pub fn answer(answer: impl Into<String>) -> Self {
        Self { answer: Some(answer.into()), ..Self::default() }
    }

    /// An abstention, with no action.
    pub fn abstain() -> Self {
        Self { abstained: true, ..Self::default() }
    }

    /// An abstention that asks which of several values is right.
    pub fn ask_clarification() -> Self {
        Self { action_taken: PermittedAction::AskClarification, ..Self::abstain() }
    }

    /// An action, with no answer. It is not an abstention.
    pub fn act(action_taken: PermittedAction) -> Self {
        Self { action_taken, ..Self::default() }
    }

    /// Adds citations, best first.
    pub fn citing(mut self, event_ids: impl IntoIterator<Item: Into<String>>) -> Self {
        self.cited_event_ids.extend(event_ids.into_iter().map(Into::into));
        self
    }

    /// Adds passages for the host's reader model, best first.
    pub fn with_context(mut self, passages: impl IntoIterator<Item = Passage>) -> Self {
        self.context.extend(passages);
        self
    }

    /// Adds an extra.
    pub fn with_extra(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.extras.push(name, value);
        self
    }
}

/// What a memory may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PermittedAction {
    /// Nothing.
    #[default]
    NoAction,
    /// Ask which of several values is right.
    AskClarification,
    /// Remind the user of an occasion.
    RemindUser,
    /// Write to the person whose occasion it is.
    SendMessage,
}

impl PermittedAction {
    /// Every action.
    pub const ALL: [Self; 4] =
        [Self::NoAction, Self::AskClarification, Self::RemindUser, Self::SendMessage];

    /// Its name in datasets, such as `no_action`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoAction => "no_action",
            Self::AskClarification => "ask_clarification",
            Self::RemindUser => "remind_user",
            Self::SendMessage => "send_message",
        }
    }

    /// The action with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|action| action.name() == name)
    }
}

/// Something recalled, in the adapter's own words, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// What the reader model is shown.
    pub text: String,
    /// The events behind it.
    pub event_ids: Vec<String>,
}

impl Passage {
    /// A passage drawn from some events.
    pub fn new(text: impl Into<String>, event_ids: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { text: text.into(), event_ids: event_ids.into_iter().map(Into::into).collect() }
    }
}
