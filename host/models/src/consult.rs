//! The host's own questions to a model, whose replies must be understood.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use blake3::Hash;
use longarc_timeline::model::{ChatRequest, ModelError};

use crate::chat::Chat;
use crate::endpoint::Part;
use crate::recording::{Reply, Requester};
use crate::{Gateway, RequestExtras, Unavailable, Usage};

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

/// A judge or the reader.
#[derive(Clone, Copy)]
pub struct Consulted<'a> {
    pub name: &'a str,
    /// By model name.
    pub extras: &'a BTreeMap<String, RequestExtras>,
}

impl Gateway {
    /// Asks a judge until `parse` understands a whole reply, or the endpoint rejects this request.
    /// Else the error is [`Unavailable`].
    ///
    /// Useless replies are recorded like any other. Those that come from a recording do not count
    /// as tries, so a replay takes the same path and a resumed run gets fresh ones.
    pub fn consult<T>(
        &self,
        scenario: &str,
        model: Consulted<'_>,
        request: &ChatRequest,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<ParsedReply<Result<T, ModelError>>> {
        self.consult_for(Requester { scenario, is_judge: true }, model, request, parse)
    }

    pub(crate) fn consult_for<T>(
        &self,
        requester: Requester<'_>,
        Consulted { name, extras }: Consulted<'_>,
        request: &ChatRequest,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<ParsedReply<Result<T, ModelError>>> {
        let chat_of_try = |number: u32| {
            let max_tokens = OUTPUT_CAPS.get(number as usize).copied();
            let chat = Chat::new(name, ChatRequest { max_tokens, ..request.clone() })
                .map_err(|error| anyhow!("cannot ask model {name:?}: {error:?}"))?;
            anyhow::Ok(chat.with_extras(extras.get(name)))
        };
        let (mut usage, mut exchanges, mut paid) = (Usage::default(), Vec::new(), 0);
        let (mut number, mut chat) = (0, chat_of_try(0)?);
        loop {
            let (entry, fresh) = self.chat(requester, &chat, number)?;
            usage += self.bill(requester, name, entry.reply.tokens);
            exchanges.push(entry.id);
            let is_capped = (number as usize) < OUTPUT_CAPS.len();
            let value = match entry.reply.for_chat() {
                Ok(reply) if reply.finish_reason == "length" => None,
                Ok(reply) => reply.text.as_deref().and_then(&parse).map(Ok),
                Err(error) if is_capped && error == Part::MaxTokens.error() => None,
                Err(error) => Some(Err(error)),
            };
            number += 1;
            chat = chat_of_try(number)?;
            // A run of an earlier version, which understood less, must replay as it went.
            if let Some(value) = value
                && !self.was_used(requester.scenario, &chat, number)?
            {
                return Ok(ParsedReply { value, usage, exchanges });
            }
            paid += u32::from(fresh);
            if paid == MAX_TRIES {
                let last = describe(&entry.reply);
                let reason = format!("model {name:?} gave no usable reply in {paid} tries; {last}");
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
        Err(_) => format!("it rejected the request ({})", reply.notes.join("; ")),
    }
}
