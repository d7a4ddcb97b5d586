//! The `model` import.

use longarc_runtime::HostFault;
use longarc_timeline::Extras;
use longarc_timeline::model::{self as timeline, ModelReply, ModelRequest};

use super::generated::longarc::adapter::model as wit;
use crate::guest::store_data::StoreData;

impl wit::Host for StoreData {
    fn chat(
        &mut self,
        requests: Vec<wit::ChatRequest>,
    ) -> wasmtime::Result<Vec<Result<wit::ChatReply, wit::ModelError>>> {
        let ModelReply::Chat(replies) = self.ask_model(ModelRequest::Chat(convert(requests)))?
        else {
            return Err(wrong_reply());
        };
        Ok(replies.into_iter().map(|reply| reply.map(Into::into).map_err(Into::into)).collect())
    }

    fn embed(
        &mut self,
        request: wit::EmbedRequest,
    ) -> wasmtime::Result<Result<Vec<Vec<f32>>, wit::ModelError>> {
        match self.ask_model(ModelRequest::Embed(request.into()))? {
            ModelReply::Embed(vectors) => Ok(vectors.map_err(Into::into)),
            _ => Err(wrong_reply()),
        }
    }
}

pub(super) fn wrong_reply() -> wasmtime::Error {
    HostFault::new("a model request got the wrong kind of reply").into()
}

fn convert<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

impl From<wit::ChatRequest> for timeline::ChatRequest {
    fn from(request: wit::ChatRequest) -> Self {
        Self {
            model: request.model,
            messages: convert(request.messages),
            format: match request.format {
                wit::ReplyFormat::Text => timeline::ReplyFormat::Text,
                wit::ReplyFormat::Json => timeline::ReplyFormat::Json,
                wit::ReplyFormat::JsonSchema(schema) => timeline::ReplyFormat::JsonSchema(schema),
            },
            tools: convert(request.tools),
            max_tokens: request.max_tokens,
            temperature: request.temperature,
            extras: Extras(request.extras),
        }
    }
}

impl From<wit::Message> for timeline::Message {
    fn from(wit::Message { role, content, tool_calls, tool_call_id }: wit::Message) -> Self {
        Self { role, content, tool_calls: convert(tool_calls), tool_call_id }
    }
}

impl From<wit::Tool> for timeline::Tool {
    fn from(wit::Tool { name, description, parameters_schema }: wit::Tool) -> Self {
        Self { name, description, parameters_schema }
    }
}

impl From<wit::ToolCall> for timeline::ToolCall {
    fn from(wit::ToolCall { id, name, arguments }: wit::ToolCall) -> Self {
        Self { id, name, arguments }
    }
}

impl From<timeline::ToolCall> for wit::ToolCall {
    fn from(timeline::ToolCall { id, name, arguments }: timeline::ToolCall) -> Self {
        Self { id, name, arguments }
    }
}

impl From<timeline::ChatReply> for wit::ChatReply {
    fn from(reply: timeline::ChatReply) -> Self {
        Self {
            text: reply.text,
            tool_calls: convert(reply.tool_calls),
            finish_reason: reply.finish_reason,
            extras: reply.extras.0,
        }
    }
}

impl From<wit::EmbedRequest> for timeline::EmbedRequest {
    fn from(request: wit::EmbedRequest) -> Self {
        Self {
            model: request.model,
            texts: request.texts,
            purpose: match request.purpose {
                wit::Purpose::Document => timeline::Purpose::Document,
                wit::Purpose::Query => timeline::Purpose::Query,
            },
            extras: Extras(request.extras),
        }
    }
}

impl From<timeline::ModelError> for wit::ModelError {
    fn from(error: timeline::ModelError) -> Self {
        match error {
            timeline::ModelError::NotGranted => Self::NotGranted,
            timeline::ModelError::Refused => Self::Refused,
            timeline::ModelError::TooLong => Self::TooLong,
            timeline::ModelError::BudgetSpent => Self::BudgetSpent,
            timeline::ModelError::Invalid(reason) => Self::Invalid(reason),
        }
    }
}
