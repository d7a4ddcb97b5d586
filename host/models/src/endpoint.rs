//! The back end for OpenAI-compatible endpoints.

mod address;
mod connection;
mod dialect;
mod error_body;
mod fault;
mod reply;

use std::collections::HashMap;
use std::io;

use blake3::Hash;
use longarc_timeline::model::ChatRequest;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::backend::{Backend, Rejection, TextTask, TextValues};
use crate::call::Call;
use crate::chat::Chat;
use crate::prompt;
use crate::recording::Reply;
use crate::{EndpointConfig, Unavailable};
pub(crate) use address::{Address, read_secret};
use connection::Connection;
use dialect::{Dialect, Negotiation};
use error_body::ErrorBody;
pub(crate) use error_body::Part;

/// Any endpoint that works at all takes this, as a prompt or as a text to embed.
const PROBE: &str = "Reply with OK.";

/// One model at one address.
pub(crate) struct Endpoint {
    connection: Connection,
    /// By the kind of request.
    dialects: Mutex<HashMap<String, Dialect>>,
}

type Sent<T> = Result<Result<T, Box<ErrorBody>>, Unavailable>;

impl Endpoint {
    pub fn new(model: &str, address: &Address, config: &EndpointConfig) -> io::Result<Self> {
        Ok(Self {
            connection: Connection::new(model, address, config)?,
            dialects: Mutex::default(),
        })
    }

    fn send_chat(
        &self,
        chat: &Chat,
        key: Hash,
        dialect: &Dialect,
        call: &mut Call<'_>,
    ) -> Sent<Reply> {
        let Connection { address, .. } = &self.connection;
        let (body, notes) = (dialect.translate(chat, &address.extras.extra_body))
            .map_err(|error| self.connection.unavailable(&error.to_string(), ""))?;
        let read =
            |bytes: &[u8]| reply::chat(bytes, key, address).map(|it| (it.clone(), it.tokens));
        let sent = self.connection.send(call, (&body, chat.size(&body)), read)?;
        Ok(sent.map(|reply| Reply { notes, ..reply }))
    }

    fn send_texts(&self, task: &TextTask, texts: &[&str], call: &mut Call<'_>) -> Sent<TextValues> {
        let Connection { model, address, .. } = &self.connection;
        let mut body = match task {
            TextTask::Embed { dimensions: None } => json!({ "input": texts }),
            TextTask::Embed { dimensions } => json!({ "input": texts, "dimensions": dimensions }),
            TextTask::Rerank { query } => json!({ "query": query, "documents": texts }),
        };
        body["model"] = Value::from(model.as_str());
        address.extras.extra_body.iter().for_each(|(name, value)| body[name] = value.clone());
        self.connection.send(call, (&body.to_string(), task.size(texts)), |bytes| {
            let values = reply::values(bytes, texts.len(), address)?;
            let tokens = values.tokens;
            Ok((values, tokens))
        })
    }

    /// A rejection whose cause is unclear is the request's own only if the endpoint takes another.
    /// Else it is the operator's, as an unknown model is, and must not turn into a wrong answer.
    fn rejection(
        &self,
        error_body: &ErrorBody,
        takes_another: impl FnOnce() -> Result<bool, Unavailable>,
    ) -> Result<Rejection, Unavailable> {
        let message = self.connection.tidy(&error_body.to_string());
        match error_body.verdict() {
            Some(error) => Ok(Rejection { error, message }),
            None if takes_another()? => Ok(Rejection { error: error_body.blame(), message }),
            None => {
                Err(self.connection.unavailable(&message, "; it rejects even the plainest request"))
            }
        }
    }
}

impl Backend for Endpoint {
    fn chat(&self, chat: &Chat, key: Hash, call: &mut Call<'_>) -> Result<Reply, Unavailable> {
        let kind = dialect::kind_of(chat);
        let mut negotiation = Negotiation::new(chat, self.dialects.lock().get(&kind).cloned());
        let error_body = loop {
            match self.send_chat(chat, key, &negotiation.current, call)? {
                Ok(reply) => {
                    self.dialects.lock().insert(kind, negotiation.current);
                    return Ok(reply);
                }
                Err(it) if it.verdict().is_none() && negotiation.advance(&it) => {}
                Err(error_body) => break error_body,
            }
        };
        let takes_another = || {
            let messages = vec![prompt::message("user", PROBE)];
            let probe = Chat::new(&chat.body.model, ChatRequest { messages, ..Default::default() });
            let probe = probe.expect("the probe is a valid request");
            Ok(self.send_chat(&probe, key, &Dialect::default(), call)?.is_ok())
        };
        self.rejection(&error_body, takes_another).map(Reply::from)
    }

    fn evaluate(
        &self,
        task: &TextTask,
        texts: &[&str],
        call: &mut Call<'_>,
    ) -> Result<Result<TextValues, Rejection>, Unavailable> {
        let error_body = match self.send_texts(task, texts, call)? {
            Ok(values) => return Ok(Ok(values)),
            Err(error_body) => error_body,
        };
        let plainest = match task {
            TextTask::Embed { .. } => TextTask::Embed { dimensions: None },
            TextTask::Rerank { .. } => TextTask::Rerank { query: PROBE.to_owned() },
        };
        // With several texts, the gateway goes on to smaller batches by itself.
        let takes_another =
            || Ok(texts.len() > 1 || self.send_texts(&plainest, &[PROBE], call)?.is_ok());
        self.rejection(&error_body, takes_another).map(Err)
    }
}
