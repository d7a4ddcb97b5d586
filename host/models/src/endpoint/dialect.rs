//! The forms in which a chat request can be sent, from the canonical one to the plainest.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::error_body::{ErrorBody, Part};
use crate::chat::{Body, Chat, Format, WireMessage};

const OPTIONAL_SETTINGS: [&str; 3] = ["seed", "top_p", "reasoning_effort"];

/// One departure from the canonical request. They are tried in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    NoTemperature,
    OtherStrictness,
    JsonMode,
    NoFormat,
    NoSetting(&'static str),
    NoReasoningState,
    MaxCompletionTokens,
}

impl Change {
    fn all() -> impl Iterator<Item = Self> {
        [Self::NoTemperature, Self::OtherStrictness, Self::JsonMode, Self::NoFormat]
            .into_iter()
            .chain(OPTIONAL_SETTINGS.map(Self::NoSetting))
            .chain([Self::NoReasoningState, Self::MaxCompletionTokens])
    }

    fn part(self) -> Part {
        match self {
            Self::NoTemperature => Part::Temperature,
            Self::OtherStrictness | Self::JsonMode | Self::NoFormat => Part::Schema,
            Self::NoSetting(_) => Part::Extras,
            Self::NoReasoningState => Part::ReasoningState,
            Self::MaxCompletionTokens => Part::MaxTokens,
        }
    }

    /// Another endpoint would reject the request because of this change.
    fn is_risky(self) -> bool {
        matches!(self, Self::NoReasoningState | Self::MaxCompletionTokens)
    }
}

/// How an endpoint wants a kind of request.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Dialect(BTreeSet<Change>);

impl Dialect {
    fn has(&self, change: Change) -> bool {
        self.0.contains(&change)
    }

    fn with(&self, changes: impl IntoIterator<Item = Change>) -> Self {
        Self(self.0.iter().copied().chain(changes).collect())
    }

    /// Those that would make a difference to `chat`.
    fn further_changes(&self, chat: &Chat) -> impl Iterator<Item = Change> {
        let Body { response_format: format, temperature, parameters, .. } = &chat.body;
        let sends_schema = matches!(format, Some(Format::JsonSchema { .. }))
            && !self.has(Change::JsonMode)
            && !self.has(Change::NoFormat);
        Change::all().filter(|&change| !self.has(change)).filter(move |change| match change {
            Change::NoTemperature => temperature.is_some(),
            Change::OtherStrictness | Change::JsonMode => sends_schema,
            Change::NoFormat => format.is_some(),
            Change::NoSetting(name) => parameters.contains_key(*name),
            Change::NoReasoningState => !chat.reasoning_states.is_empty(),
            Change::MaxCompletionTokens => parameters.contains_key("max_tokens"),
        })
    }

    /// The JSON to send, and a note on each change.
    pub fn translate<'a>(
        &self,
        chat: &'a Chat,
        extra_body: &Map<String, Value>,
    ) -> serde_json::Result<(Cow<'a, str>, Vec<String>)> {
        let mut body = Cow::Borrowed(&chat.body);
        let mut notes = Vec::new();
        if !self.has(Change::NoReasoningState) {
            for (place, state) in &chat.reasoning_states {
                state.restore(&mut body.to_mut().messages[*place..]);
            }
        }
        if self.has(Change::MaxCompletionTokens)
            && let Some(cap) = body.to_mut().parameters.remove("max_tokens")
        {
            body.to_mut().parameters.insert("max_completion_tokens".into(), cap);
            notes.push("max_tokens was sent as max_completion_tokens".into());
        }
        if self.has(Change::NoTemperature) && body.to_mut().temperature.take().is_some() {
            notes.push("no temperature was sent, since the model takes none".into());
        }
        for name in OPTIONAL_SETTINGS.into_iter().filter(|name| self.has(Change::NoSetting(name))) {
            body.to_mut().parameters.remove(name);
            notes.push(format!("no {name} was sent, since the model takes none"));
        }
        notes.extend(self.weaken_format(&mut body).map(str::to_owned));
        extra_body.iter().for_each(|(name, value)| body.to_mut().set(name, value.clone()));
        Ok(match body {
            Cow::Borrowed(_) => (Cow::Borrowed(&chat.json), notes),
            Cow::Owned(body) => (serde_json::to_string(&body)?.into(), notes),
        })
    }

    fn weaken_format(&self, body: &mut Cow<'_, Body>) -> Option<&'static str> {
        let says_json = |message: &WireMessage| message.content.to_lowercase().contains("json");
        let weaker = (!self.has(Change::NoFormat)).then_some(Format::JsonObject);
        match body.response_format.clone()? {
            Format::JsonSchema { json_schema }
                if weaker.is_none() || self.has(Change::JsonMode) =>
            {
                let instruction = format!("Reply in JSON with this schema: {}", json_schema.schema);
                instruct(body.to_mut(), &instruction);
                body.to_mut().response_format = weaker;
                Some("the schema was sent in the prompt, since the model takes none")
            }
            Format::JsonSchema { mut json_schema } if self.has(Change::OtherStrictness) => {
                json_schema.strict = !json_schema.strict;
                body.to_mut().response_format = Some(Format::JsonSchema { json_schema });
                Some("the schema's `strict` was changed to suit the model")
            }
            Format::JsonObject if weaker.is_none() => {
                instruct(body.to_mut(), "Reply in JSON.");
                body.to_mut().response_format = None;
                Some("the prompt was made to ask for JSON, since the model has no JSON mode")
            }
            Format::JsonObject if !body.messages.iter().any(says_json) => {
                instruct(body.to_mut(), "Reply in JSON.");
                Some("the prompt was made to ask for JSON, as JSON mode requires")
            }
            _ => None,
        }
    }
}

/// Many chat templates allow a system message in the first place only.
fn instruct(body: &mut Body, instruction: &str) {
    match body.messages.first_mut().filter(|first| first.role == "system") {
        Some(first) => first.content = format!("{}\n\n{instruction}", first.content),
        None => {
            let (role, content) = ("system".into(), instruction.into());
            body.messages.insert(0, WireMessage { role, content, ..WireMessage::default() });
        }
    }
}

/// All of a request that a dialect is about. What is learnt holds for requests of the same kind
/// alone, so one adapter's bad schema does not change how the judge's is sent.
pub(super) fn kind_of(chat: &Chat) -> String {
    let Body { response_format, temperature, parameters, .. } = &chat.body;
    let format = serde_json::to_string(response_format).unwrap_or_default();
    let (names, effort) = (Vec::from_iter(parameters.keys()), parameters.get("reasoning_effort"));
    let with_tools = (chat.body.has_tools(), chat.reasoning_states.is_empty());
    format!("{format} {temperature:?} {names:?} {effort:?} {with_tools:?}")
}

/// The search for a dialect in which one request is taken.
pub(super) struct Negotiation<'a> {
    chat: &'a Chat,
    pub current: Dialect,
    /// With every change that the endpoint has asked for by name.
    base: Dialect,
    tried: Vec<Dialect>,
    /// Requests of this kind have been taken, so an error that names nothing is not about the form.
    is_known: bool,
}

impl<'a> Negotiation<'a> {
    pub fn new(chat: &'a Chat, known: Option<Dialect>) -> Self {
        let (is_known, base) = (known.is_some(), known.unwrap_or_default());
        Self { chat, current: base.clone(), base, tried: Vec::new(), is_known }
    }

    /// Moves on from a dialect that was rejected, unless none is left to try.
    pub fn advance(&mut self, error_body: &ErrorBody) -> bool {
        self.tried.push(self.current.clone());
        let named = self.current.further_changes(self.chat).find(|it| error_body.names(it.part()));
        if let Some(change) = named {
            self.base = self.current.with([change]);
            self.current = self.base.clone();
            return true;
        }
        let further = || self.base.further_changes(self.chat);
        let plainest = self.base.with(further().filter(|change| !change.is_risky()));
        let mut guesses = further().map(|change| self.base.with([change])).chain([plainest]);
        let guess = guesses.find(|guess| !self.is_known && !self.tried.contains(guess));
        drop(guesses);
        guess.map(|guess| self.current = guess).is_some()
    }
}
