//! The host's own questions to a model, whose replies must be understood.

use anyhow::{Result, anyhow};
use blake3::Hash;
use longarc_timeline::model::{ChatRequest, ModelError};

use crate::chat::Chat;
use crate::recording::{Reply, Requester};
use crate::{Gateway, Unavailable, Usage};

/// How many useless replies are paid for before the run stops.
const MAX_TRIES: u32 = 3;
/// The output caps of the first tries. Later ones have none, for models that reason at length.
const OUTPUT_CAPS: [u32; 2] = [1_024, 4_096];
const MAX_SHOWN_CHARS: usize = 80;

pub struct ParsedReply<T> {
    pub value: T,
    /// Of every try.
    pub usage: Usage,
    pub(crate) exchanges: Vec<Hash>,
}

impl Gateway {
    /// Asks a judge until `parse` understands a whole reply; else the error is [`Unavailable`].
    ///
    /// Useless replies are recorded like any other. Those that come from a recording do not count
    /// as tries, so a replay takes the same path and a resumed run gets fresh ones.
    pub fn consult<T>(
        &self,
        scenario: &str,
        model: &str,
        request: &ChatRequest,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<ParsedReply<T>> {
        self.consult_or(Requester { scenario, is_judge: true }, model, request, parse, None)
    }

    /// Like `consult`, but settles for `if_refused` when the model refuses.
    pub(crate) fn consult_or<T>(
        &self,
        requester: Requester<'_>,
        model: &str,
        request: &ChatRequest,
        parse: impl Fn(&str) -> Option<T>,
        mut if_refused: Option<T>,
    ) -> Result<ParsedReply<T>> {
        let (mut usage, mut exchanges, mut tries) = (Usage::default(), Vec::new(), 0);
        loop {
            let max_tokens = OUTPUT_CAPS.get(exchanges.len()).copied();
            let chat = Chat::new(model, ChatRequest { max_tokens, ..request.clone() })
                .map_err(|error| anyhow!("cannot ask model {model:?}: {error:?}"))?;
            let (entry, fresh) = self.chat(requester, &chat, exchanges.len().try_into()?)?;
            usage += self.bill(model, entry.reply.tokens);
            exchanges.push(entry.id);
            let value = match entry.reply.for_chat() {
                Ok(reply) if reply.finish_reason == "length" => None,
                Ok(reply) => reply.text.as_deref().and_then(&parse),
                Err(ModelError::Refused) => if_refused.take(),
                Err(_) => None,
            };
            if let Some(value) = value {
                return Ok(ParsedReply { value, usage, exchanges });
            }
            tries += u32::from(fresh);
            if tries == MAX_TRIES {
                let last = describe(&entry.reply);
                let reason =
                    format!("model {model:?} gave no usable reply in {tries} tries; {last}");
                return Err(Unavailable::new(reason).into());
            }
        }
    }
}

fn describe(reply: &Reply) -> String {
    match reply.for_chat() {
        Ok(reply) if reply.finish_reason == "length" => "the last was cut off".to_owned(),
        Ok(reply) => match reply.text.as_deref().unwrap_or_default().trim() {
            "" => "the last was empty".to_owned(),
            text => {
                let start: String = text.chars().take(MAX_SHOWN_CHARS).collect();
                format!("the last was not in the form asked for: {start:?}")
            }
        },
        Err(ModelError::TooLong) => "the prompt is longer than its context".to_owned(),
        Err(ModelError::Refused) => "it refused".to_owned(),
        Err(_) => format!("it rejected the request ({})", reply.notes.join("; ")),
    }
}
