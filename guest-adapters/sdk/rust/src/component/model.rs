//! Calls the host's `model` and `rerank` imports.

use super::bindings::longarc::adapter::{model as wit, rerank};
use crate::Extras;
use crate::model::{
    ChatReply, ChatRequest, EmbedRequest, Message, ModelError, Purpose, ReplyFormat, RerankRequest,
    Tool, ToolCall,
};

pub fn chat(requests: Vec<ChatRequest>) -> Vec<Result<ChatReply, ModelError>> {
    let requests: Vec<_> = requests.into_iter().map(chat_request).collect();
    let explain = |error| model_error(error, ModelError::NoChatModel);
    wit::chat(&requests).into_iter().map(|reply| reply.map(chat_reply).map_err(explain)).collect()
}

pub fn embed(request: EmbedRequest) -> Result<Vec<Vec<f32>>, ModelError> {
    let request = wit::EmbedRequest {
        model: request.model,
        texts: request.texts,
        purpose: match request.purpose {
            Purpose::Document => wit::Purpose::Document,
            Purpose::Query => wit::Purpose::Query,
        },
        extras: request.extras.0,
    };
    wit::embed(&request).map_err(|error| model_error(error, ModelError::NoEmbedder))
}

pub fn rerank(
    RerankRequest { model, query, documents, extras }: RerankRequest,
) -> Result<Vec<f32>, ModelError> {
    let request = rerank::RerankRequest { model, query, documents, extras: extras.0 };
    rerank::score(&request).map_err(|error| model_error(error, ModelError::NoReranker))
}

fn chat_request(request: ChatRequest) -> wit::ChatRequest {
    wit::ChatRequest {
        model: request.model,
        messages: request.messages.into_iter().map(message).collect(),
        format: match request.format {
            ReplyFormat::Text => wit::ReplyFormat::Text,
            ReplyFormat::Json => wit::ReplyFormat::Json,
            ReplyFormat::JsonSchema(schema) => wit::ReplyFormat::JsonSchema(schema),
        },
        tools: request.tools.into_iter().map(tool).collect(),
        max_tokens: request.max_tokens,
        temperature: request.temperature,
        extras: request.extras.0,
    }
}

fn tool(Tool { name, description, parameters_schema }: Tool) -> wit::Tool {
    wit::Tool { name, description, parameters_schema }
}

fn message(message: Message) -> wit::Message {
    let call = |ToolCall { id, name, arguments }| wit::ToolCall { id, name, arguments };
    wit::Message {
        role: message.role,
        content: message.content,
        tool_calls: message.tool_calls.into_iter().map(call).collect(),
        tool_call_id: message.tool_call_id,
    }
}

fn chat_reply(reply: wit::ChatReply) -> ChatReply {
    let call = |wit::ToolCall { id, name, arguments }| ToolCall { id, name, arguments };
    ChatReply {
        text: reply.text,
        tool_calls: reply.tool_calls.into_iter().map(call).collect(),
        finish_reason: reply.finish_reason,
        extras: Extras(reply.extras),
    }
}

fn model_error(error: wit::ModelError, not_granted: ModelError) -> ModelError {
    match error {
        wit::ModelError::NotGranted => not_granted,
        wit::ModelError::Refused => ModelError::Refused,
        wit::ModelError::TooLong => ModelError::TooLong,
        wit::ModelError::BudgetSpent => ModelError::BudgetSpent,
        wit::ModelError::Invalid(reason) => ModelError::Invalid(reason),
    }
}
